/* Small models for rastrum batch, and checks on what it leaves. */
#ifndef RS_TESTS_BATCH_H
#define RS_TESTS_BATCH_H

#include <jansson.h>

#include "support/process.h"

#define QUICK " --shading unlit --samples 1 "
#define TINY QUICK "--size 1x1 --eye 0,0,0 --target 0,0,-1 --outputs depth "

/* It lasts until the next call but one. */
__attribute__((format(printf, 1, 2))) const char *formatted(const char *format, ...);

/* An OBJ across the -Z axis, so that its depth under TINY tells which file was drawn. */
const char *write_triangle(const char *name, int distance);
void assert_drawn_from(const char *folder, int distance);

/* Its lines by name, each of which must be there once. */
json_t *read_manifest(const char *folder);
void assert_listed(const char *folder, const char *name, const char *key, const char *part);

void assert_sums(outcome result, int status, const char *sums);

#endif
