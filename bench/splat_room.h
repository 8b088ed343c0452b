/* A room of Gaussian splats, 20 by 6 by 20, with 64 balls on its floor. */
#ifndef RS_BENCH_SPLAT_ROOM_H
#define RS_BENCH_SPLAT_ROOM_H

#include "scene/scene.h"

/* The same on any number of cores. */
rs_mesh splat_room_create(rs_scene *scene, uint32_t count, rs_error *err);

#endif
