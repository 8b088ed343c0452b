/* The scene's lights, and after them one that the view adds. */
#ifndef RS_LIGHT_EXTRA_LIGHT_JOBS_H
#define RS_LIGHT_EXTRA_LIGHT_JOBS_H

#include "kernels/core/job.h"
#include "kernels/scene/tables.h"

/* An item is a light of a world. */
typedef struct rs_extra_light_args {
    rs_scene_tables scene;
    rs_light_record extra;
    rs_light_record *lights;
} rs_extra_light_args;

RS_SHARED void rs_append_light(const rs_extra_light_args *args, uint32_t item) {
    const uint32_t own = args->scene.light_count, light = item % (own + 1);
    args->lights[item] =
        light < own ? rs_lights_of_world(&args->scene, item / (own + 1))[light] : args->extra;
}

RS_JOB(append_light, rs_extra_light_args)

#endif
