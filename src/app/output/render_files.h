/* The files that rastrum render writes: their names, and checks on them. Failures are reported. */
#ifndef RASTRUM_APP_OUTPUT_RENDER_FILES_H
#define RASTRUM_APP_OUTPUT_RENDER_FILES_H

#include "app/output/shots.h"

shot_names render_names(const options *opts, const views_file *file, uint32_t frame);

/* Whether some output is named after its photograph. */
bool render_uses_photo_names(const options *opts);

/* Whether some output takes image after image, as standard output does. */
bool render_streams(const options *opts);

bool render_files_check_usage(const options *opts);
bool render_files_check_early(const options *opts); /* what can be found before loading */

/* Checks every name against the input files, and makes the folders of numbered ones. */
bool render_files_prepare(const options *opts, const rs_scene *scene, const views_file *file,
                          uint32_t frames, uint32_t views);

#endif
