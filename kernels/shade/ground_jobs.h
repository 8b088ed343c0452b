/* The ground's shadow behind each pixel, as the share of its light that it loses. */
#ifndef RS_SHADE_GROUND_JOBS_H
#define RS_SHADE_GROUND_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/rays.h"
#include "kernels/light/ground.h"
#include "kernels/shade/light.h"

/* An item is a pixel. */
typedef struct rs_ground_args {
    rs_shade_args shade;
    rs_ground_tables ground;
    float *shadow; /* for rs_display */
} rs_ground_args;

/* Where an orthographic camera's ray starts, along one axis of the screen. */
RS_SHARED rs_vec3 rs_across_screen(const double row[3], int32_t from_center) {
    const rs_dvec3 axis = rs_dvec3_load(row);
    return rs_narrow(rs_dscale(axis, from_center / rs_ddot(axis, axis)));
}

/* Where a pixel's ray comes down on a plane that is `height` above the eye, from the eye. */
RS_SHARED bool rs_meet_ground(const rs_draw *draw, rs_pixel at, rs_vec3 up, float height,
                              rs_vec3 *point) {
    const rs_target *target = &draw->target;
    const rs_projection *camera = rs_camera_of(draw, at.view);
    rs_vec3 origin = rs_splat(0), ray = rs_pinhole_ray(target, camera, at);
    if (rs_has_lens(target)) {
        const rs_pixel_ray own = rs_central_ray(target, at);
        if (!own.exists) return false;
        ray = rs_combine(camera->right, camera->up, camera->backward,
                         rs_v3(own.center.x, -own.center.y, -own.center.z));
    } else if (!target->perspective) {
        origin = rs_add(
            rs_across_screen(camera->to_x, at.x * RS_PIXEL + RS_PIXEL / 2 - rs_center_x(target)),
            rs_across_screen(camera->to_y, at.y * RS_PIXEL + RS_PIXEL / 2 - rs_center_y(target)));
    }
    const float descent = -rs_dot(ray, up);
    if (!(descent > 1e-6F) || (target->perspective && height >= 0)) return false;
    *point = rs_add_scaled(origin, ray, (rs_dot(origin, up) - height) / descent);
    return true;
}

RS_SHARED float rs_ground_shadow(const rs_ground_args *args, rs_pixel at) {
    const rs_shade_args *shade = &args->shade;
    const rs_environment_tables *environment = &shade->lighting.environment;
    const rs_projection *camera = rs_camera_of(&shade->draw, at.view);
    const rs_sky_world *world = &args->ground.worlds[camera->world];
    const rs_vec3 up = environment->axes[1], eye = rs_eye_from_center(camera, world);
    rs_surface surface;
    surface.view = at.view;
    if (!rs_meet_ground(&shade->draw, at, up, world->ground_height - rs_dot(eye, up),
                        &surface.position))
        return 0;

    float whole = world->ground_lux * environment->intensity, lost = 0;
    if (args->ground.texels) {
        const rs_vec3 place =
            rs_scale(rs_into_environment(environment, rs_add(eye, surface.position)),
                     1 / world->ground_unit);
        lost = environment->intensity *
               rs_ground_texture_at(&args->ground, camera->world, rs_v2(place.x, place.z));
    }
    const rs_light_record *lights = rs_lights_in(&shade->draw, at.view);
    const rs_light_cell cell = rs_light_cell_of(shade, &surface);
    RS_EACH_LIGHT(i, shade, cell) {
        const rs_light_sample sample = rs_sample_light(shade, lights, i, &surface);
        const float lux =
            rs_luminance(lights[i].color) * sample.strength * rs_dot(sample.to_light, up);
        if (!(lux > 0)) continue;
        whole += lux;
        lost += lux * (1 - rs_light_reaching(&shade->draw, &args->ground.shadows, at.view, i,
                                             surface.position, up));
    }
    /* The sum of a filter's weights is 1 only to within rounding. */
    return lost > 1e-5F * whole ? rs_saturate(lost / whole) : 0;
}

RS_SHARED void rs_shade_ground(const rs_ground_args *args, uint32_t pixel) {
    args->shadow[pixel] = rs_ground_shadow(args, rs_nth_pixel(&args->shade.draw.target, pixel));
}

RS_JOB(shade_ground, rs_ground_args)

#endif
