/* Instances, groups and lights, taken from the world to this frame's camera. It is done in doubles
 * and relative to the eye, so a scene far from the origin is drawn as exactly as one at it. */
#ifndef RS_GEOMETRY_TRANSFORM_H
#define RS_GEOMETRY_TRANSFORM_H

#include "kernels/geometry/geometry.h"
#include "kernels/scene/screen_space.h"

RS_SHARED double rs_dot_wide(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

RS_SHARED rs_vec4 rs_compose_row(const double row[3], double axes[3][3], const double origin[3],
                                 double constant) {
    return rs_v4((float)rs_dot_wide(row, axes[0]), (float)rs_dot_wide(row, axes[1]),
                 (float)rs_dot_wide(row, axes[2]), (float)(rs_dot_wide(row, origin) + constant));
}

/* A bound on the rounding error of a row, applied to any point of a box and to the box itself. */
RS_SHARED float rs_row_slack(rs_vec4 row, const rs_node *box) {
    const rs_vec3 reach =
        rs_v3(fabsf(box->center[0]) + box->extent[0], fabsf(box->center[1]) + box->extent[1],
              fabsf(box->center[2]) + box->extent[2]);
    return 0x1p-21F * (rs_dot(rs_abs(rs_xyz(row)), reach) + fabsf(row.w));
}

/* Finds the eye in the mesh's space, and whether the transform mirrors. A flattened instance has
 * no such space: its eye is not finite, and no cone test passes with that. */
RS_SHARED void rs_locate_eye(const rs_projection *camera, bool perspective, double axes[3][3],
                             const double origin[3], rs_view_instance *result) {
    const double backward[3] = {camera->backward.x, camera->backward.y, camera->backward.z};
    double eye[3], determinant = 0;
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        const double *u = axes[(i + 1) % 3], *v = axes[(i + 2) % 3];
        const double cofactor[3] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                                    u[0] * v[1] - u[1] * v[0]};
        if (i == 0) determinant = rs_dot_wide(cofactor, axes[0]);
        eye[i] = perspective ? -rs_dot_wide(cofactor, origin) : rs_dot_wide(cofactor, backward);
    }
    const double inverse = 1 / determinant;
    result->eye = rs_v4((float)(eye[0] * inverse), (float)(eye[1] * inverse),
                        (float)(eye[2] * inverse), perspective ? 1.0F : 0.0F);
    result->mirrored = determinant < 0;
}

/* The part of a view instance that projects a space, in which all lies within `box`. */
RS_SHARED rs_view_instance rs_view_transform(const rs_draw *draw, uint32_t view, double axes[3][3],
                                             const double origin[3], const rs_node *box) {
    const rs_projection *camera = rs_camera_of(draw, view);
    rs_view_instance result;
    memset(&result, 0, sizeof result);
    result.x = rs_compose_row(camera->to_x, axes, origin, 0);
    result.y = rs_compose_row(camera->to_y, axes, origin, 0);
    result.d = rs_compose_row(camera->to_d, axes, origin, camera->d_at_eye);
    result.origin = rs_v3((float)origin[0], (float)origin[1], (float)origin[2]);
    result.first_id = rs_id_in_view(&draw->target.layout, view, 0);
    result.slack_xy = rs_max(rs_row_slack(result.x, box), rs_row_slack(result.y, box));
    result.slack_d = rs_row_slack(result.d, box);
    return result;
}

/* Squares of 1.5 times the spacing close a grid at any angle, and cover 93% of a random cloud. */
RS_SHARED float rs_reach_for_spacing(const rs_projection *camera,
                                     const rs_instance_record *instance) {
    const rs_vec3 *axes = instance->axes;
    const float squared = rs_max(rs_max(rs_dot(axes[0], axes[0]), rs_dot(axes[1], axes[1])),
                                 rs_dot(axes[2], axes[2]));
    return 0.75F * instance->mesh->bvh.spacing * rs_exact_sqrt(squared) *
           rs_screen_per_world(camera);
}

RS_SHARED void rs_place_from_eye(const rs_projection *camera, const rs_instance_record *instance,
                                 double axes[3][3], double origin[3]) {
    RS_UNROLL
    for (int i = 0; i < 3; i++) {
        axes[i][0] = instance->axes[i].x;
        axes[i][1] = instance->axes[i].y;
        axes[i][2] = instance->axes[i].z;
        origin[i] = instance->origin[i] - camera->eye[i];
    }
}

RS_SHARED rs_view_instance rs_view_instance_of(const rs_draw *draw, const rs_draw_state *state,
                                               uint32_t view, uint32_t index) {
    const rs_projection *camera = rs_camera_of(draw, view);
    const rs_instance_record *instance = rs_instance_in(draw, view, index);
    double axes[3][3], origin[3];
    rs_place_from_eye(camera, instance, axes, origin);
    rs_view_instance result =
        rs_view_transform(draw, view, axes, origin, rs_bvh_root(&instance->mesh->bvh));
    result.first_id |= instance->first_id;
    result.primitive = instance->primitive;
    result.packed = instance->mesh->bvh.packed != NULL;
    const bool hidden = instance->pass == RS_RENDER_PASSES ||
                        (state->hides_transmissive && instance->material->transmits);
    result.pass =
        (uint8_t)(hidden ? RS_RENDER_PASSES : rs_drawn_pass(state, (rs_render_pass)instance->pass));
    result.two_sided = state->faces == RS_FACES_AS_MATERIAL ? instance->material->two_sided
                                                            : state->faces == RS_FACES_BOTH;
    result.two_sided |= instance->primitive != RS_PRIMITIVE_TRIANGLE;
    rs_locate_eye(camera, draw->target.perspective, axes, origin, &result);
    if (instance->primitive == RS_PRIMITIVE_POINT)
        result.point_reach = rs_reach_for_spacing(camera, instance);
    return result;
}

RS_SHARED void rs_set_up_instance(const rs_draw *draw, const rs_draw_state *state, uint32_t view,
                                  uint32_t index) {
    draw->view_instances[view * draw->scene.instance_count + index] =
        rs_view_instance_of(draw, state, view, index);
}

/* The items of the begin pass: ungrouped instances and lights, each numbered through all views. */
RS_EVERYWHERE uint32_t rs_transform_items(const rs_draw *draw) {
    const uint32_t instances = draw->scene.ungrouped_count, lights = draw->scene.light_count;
    return (instances > lights ? instances : lights) * draw->target.views;
}

RS_SHARED void rs_transform_item(const rs_begin_args *begin, uint32_t item) {
    const rs_draw *draw = &begin->draw;
    const rs_scene_tables *scene = &draw->scene;
    if (item < scene->ungrouped_count * draw->target.views) {
        const uint32_t index = item % scene->ungrouped_count;
        rs_set_up_instance(draw, &begin->state, item / scene->ungrouped_count,
                           scene->ungrouped ? scene->ungrouped[index] : index);
    }
    if (item < scene->light_count * draw->target.views) {
        const uint32_t view = item / scene->light_count;
        const double *position = rs_lights_in(draw, view)[item % scene->light_count].position;
        const double *eye = rs_camera_of(draw, view)->eye;
        begin->light_positions[item] =
            rs_v4((float)(position[0] - eye[0]), (float)(position[1] - eye[1]),
                  (float)(position[2] - eye[2]), 1);
    }
}

#endif
