/* Each view's camera, with the pose and the intrinsics of the caller's arrays. */
#ifndef RS_GEOMETRY_WORLDS_CAMERA_JOBS_H
#define RS_GEOMETRY_WORLDS_CAMERA_JOBS_H

#include "kernels/core/job.h"
#include "kernels/geometry/worlds/part.h"
#include "kernels/scene/camera_pose.h"
#include "kernels/scene/projection.h"

/* An item is a view of a run. */
typedef struct rs_place_camera_args {
    rs_world_part part;
    uint32_t first_view, views_per_world; /* the former counts from the call's first */
    const rs_view_volume *given;          /* the host's cameras, which the views take in turn */
    uint32_t given_count;
    rs_array_ref poses, intrinsics;
    bool camera_to_world, opengl_axes;
    rs_view_volume *volumes;
} rs_place_camera_args;

RS_SHARED bool rs_take_camera_pose(const rs_place_camera_args *args, uint32_t world,
                                   uint32_t camera, rs_view_volume *volume) {
    rs_affine_map map;
    if (!rs_affine_map_at(&args->poses, world, camera, &map)) return false;
    const rs_dvec3 x = map.columns[0], y = map.columns[1], z = map.columns[2];
    const rs_camera_pose to_camera = {{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                                      map.columns[3]};
    const rs_dvec3 *axes = args->camera_to_world ? map.columns : to_camera.rows;
    if (!rs_is_rotation(axes)) return false;
    const double side = args->opengl_axes ? -1 : 1;
    volume->eye = args->camera_to_world ? map.columns[3] : rs_eye_of(&to_camera);
    volume->target = rs_dadd_scaled(volume->eye, axes[2], side);
    volume->up = rs_dscale(axes[1], -side);
    return rs_dlength(rs_dsub(volume->target, volume->eye)) > 0.5; /* so far out, it is lost */
}

/* As rs_camera_from_opencv. The limits keep every product finite. */
RS_SHARED bool rs_take_intrinsics(const rs_array_ref *intrinsics, uint32_t world, uint32_t camera,
                                  rs_view_volume *volume) {
    double k[3][3];
    for (uint32_t i = 0; i < 9; i++)
        k[i / 3][i % 3] = rs_number_at(intrinsics, world, camera, i / 3, i % 3);
    const double fx = k[0][0], fy = k[1][1], width = volume->width, height = volume->height;
    const double right = k[0][2] + 0.5 - width / 2, down = k[1][2] + 0.5 - height / 2;
    const double off_form = fabs(k[1][0]) + fabs(k[2][0]) + fabs(k[2][1]) + fabs(k[2][2] - 1);
    if (!(fx > 1e-12 && fy > 1e-12 && fx + fy + fabs(k[0][1]) + fabs(right) + fabs(down) < 1e12 &&
          off_form <= 1e-4))
        return false;
    volume->stretch = fx / fy;
    volume->skew = k[0][1] / fy;
    if (volume->ortho_height == 0) {
        volume->tan_half_fov = height / 2 / fy;
        volume->shift[0] = right / width;
        volume->shift[1] = down / height;
        return true;
    }
    const rs_camera_axes axes = rs_axes_towards(rs_dsub(volume->target, volume->eye), volume->up);
    const rs_dvec3 aside = rs_dadd_scaled(rs_dscale(axes.up, down / fy), axes.right,
                                          (volume->skew * down - right) / fx);
    volume->ortho_height = height / fy;
    volume->eye = rs_dadd(volume->eye, aside);
    volume->target = rs_dadd(volume->target, aside);
    return true;
}

RS_SHARED void rs_place_camera(const rs_place_camera_args *args, uint32_t item) {
    const uint32_t view = args->first_view + item;
    const uint32_t world = view / args->views_per_world, camera = view % args->views_per_world;
    const rs_view_volume *given = &args->given[view % args->given_count];
    rs_view_volume volume = *given;
    if ((args->poses.data && !rs_take_camera_pose(args, world, camera, &volume)) ||
        (args->intrinsics.data && !rs_take_intrinsics(&args->intrinsics, world, camera, &volume))) {
        rs_report_fault(&args->part, world - args->part.first, RS_BAD_CAMERA);
        volume = *given;
        volume.sees_nothing = true;
    }
    args->volumes[item] = volume;
}

RS_JOB(place_camera, rs_place_camera_args)

#endif
