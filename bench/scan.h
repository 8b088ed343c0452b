/* A point cloud like an aerial scan's. */
#ifndef RS_BENCH_SCAN_H
#define RS_BENCH_SCAN_H

#include "scene/scene.h"

/* Coloured points on rough hills, from -1 to 1 in X and Z, in no order. Call rs_scene_finish. */
rs_mesh scan_create(rs_scene *scene, uint32_t count, rs_error *err);

#endif
