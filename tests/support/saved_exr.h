/* Reads back OpenEXR files of the scratch folder, without the library that wrote them. */
#ifndef RS_TESTS_SAVED_EXR_H
#define RS_TESTS_SAVED_EXR_H

#include "support/saved.h"

enum { EXR_UINT = 0, EXR_FLOAT = 2 };

void skip_without_exr(void);

/* Checks the size, and that the channels are those of `names`, such as "R G B", and of this type.
 * Returns their values, with each pixel's in the order of `names`, for free(). */
void *read_saved_exr(const char *name, int width, int height, const char *names, int type);

#endif
