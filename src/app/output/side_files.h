/* The files that rastrum render writes beside the images, to describe them. */
#ifndef RASTRUM_APP_OUTPUT_SIDE_FILES_H
#define RASTRUM_APP_OUTPUT_SIDE_FILES_H

#include <limits.h>

#include "app/cli/options.h"

/* A path is empty if that file is not written. */
typedef struct side_files {
    char cameras[PATH_MAX], instances[PATH_MAX];
} side_files;

side_files side_files_name(const options *opts);

/* Reports one whose name the user did not choose, if a file that rastrum did not write is there. */
bool side_files_spare_others(const options *opts);

#endif
