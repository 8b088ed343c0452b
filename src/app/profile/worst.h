/* The worst frame of a run, and why it is slow. */
#ifndef RASTRUM_APP_PROFILE_WORST_H
#define RASTRUM_APP_PROFILE_WORST_H

#include "app/profile/record.h"
#include "app/scene/setup.h"

/* Draws the slowest frames again, and fills in run->worst, or reports why not. */
bool worst_examine(setup *job, record *run);

/* The flags with which render, view and profile show that frame, quoted for a shell. The caller
 * frees them. NULL if memory is exhausted. */
char *worst_flags(const options *opts, const worst_frame *worst);

#endif
