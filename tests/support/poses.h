/* Checks of where a scene has things in a pose. */
#ifndef RS_TESTS_POSES_H
#define RS_TESTS_POSES_H

#include "support/gltf_fixture.h"

/* The file must load without a warning or a flaw. */
rs_scene *load_sound(const char *path);

void pose_at(rs_scene *scene, uint32_t animation, double seconds);

void assert_vector(const double vector[3], double x, double y, double z);

/* `corner` counts through the instance's triangles. */
void assert_corner(const rs_scene *scene, size_t instance, size_t corner, double x, double y,
                   double z);

#endif
