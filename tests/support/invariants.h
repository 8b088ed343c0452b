/* What the kernels take for granted of any scene, whatever file it came from. */
#ifndef RS_TESTS_INVARIANTS_H
#define RS_TESTS_INVARIANTS_H

#include "rastrum.h"

/* What is wrong with the scene, or NULL. */
const char *find_flaw(const rs_scene *scene);

#endif
