/* The small valid files of tests/samples: one or more of each format, and all that they refer to.
 */
#ifndef RS_TESTS_SAMPLES_H
#define RS_TESTS_SAMPLES_H

#include <stddef.h>

typedef struct sample {
    const char *name;
    const char *model; /* the file to load in order to read it; often itself */
} sample;

extern const sample samples[];
extern const size_t sample_count;

/* Files of cameras, up to a NULL. */
extern const char *const camera_samples[];

/* The path of one, from the project's root. It lasts until the next call. */
const char *sample_path(const char *name);

#endif
