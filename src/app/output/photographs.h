/* Keeps outputs off the photographs that a views file names. */
#ifndef RASTRUM_APP_OUTPUT_PHOTOGRAPHS_H
#define RASTRUM_APP_OUTPUT_PHOTOGRAPHS_H

#include "app/cli/destinations.h"
#include "app/scene/cameras.h"

/* The output that would be written to the file at `path`, or NULL. */
typedef const destination *output_finder(void *outputs, const char *path);

/* Reports an output that is an existing photograph of any view, whether that is drawn or not. */
bool photographs_are_spared(const views_file *views, output_finder *find, void *outputs);

#endif
