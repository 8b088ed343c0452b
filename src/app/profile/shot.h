/* What each frame of a run shows: its camera, its size and its pose. */
#ifndef RASTRUM_APP_PROFILE_SHOT_H
#define RASTRUM_APP_PROFILE_SHOT_H

#include "app/profile/record.h"
#include "app/scene/setup.h"

enum { PLAY_FPS = 60 };

/* The frames to an orbit, or to a round of the views. */
size_t shot_period(const record *run);

/* The frames so far, less those that repeat an earlier one. */
size_t shot_count(const record *run);

double shot_seconds(const setup *job, const record *run, size_t frame);

/* The first sets the job's view and pose, and the second also draws. They report their failure. */
bool shot_set_up(setup *job, const record *run, size_t frame);
bool shot_draw(setup *job, const record *run, size_t frame, rs_frame_report *report);

#endif
