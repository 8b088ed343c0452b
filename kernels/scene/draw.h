/* A scene, its views and their target: what it takes to turn an instance into keys, and a key back
 * into its triangle. */
#ifndef RS_SCENE_DRAW_H
#define RS_SCENE_DRAW_H

#include "kernels/core/target.h"
#include "kernels/scene/tables.h"

/* A camera. It projects a point to (x, y, d), which raster/snap.h describes. With a lens, those
 * are the point in view space, in units of the near distance. */
typedef struct rs_projection {
    double eye[3];
    double to_x[3], to_y[3], to_d[3], d_at_eye; /* from the world, relative to the eye */
    bool perspective;
    bool idle;                            /* its view is neither cleared nor drawn */
    bool has_lens, ray_depth;             /* the latter is of the depth output */
    uint32_t world;                       /* that it sees */
    rs_vec4 screen_x, screen_y, screen_d; /* the same in floats */
    rs_vec3 right, up, backward;
    rs_vec3 ray;                  /* through the image's centre */
    rs_vec3 ray_per_x, ray_per_y; /* its change over a unit of the screen */
    float far_d;
    float predicted_depth; /* beyond which RS_PREDICT_BY_DEPTH takes all to be occluded */
    float distance_per_d, distance_at_zero;
    float nearest_distance, farthest_distance; /* of the scene's box */
    uint64_t far_key;                          /* the far plane's depth, and no id */
    double unit;                               /* `distance_per_d`, unrounded */
    float splat_near, splat_far;               /* distances, which no box has moved */
} rs_projection;

/* An instance as one view's camera sees it. */
typedef struct RS_ALIGNED rs_view_instance {
    rs_vec4 x, y, d;   /* the rows that project its vertices */
    uint64_t first_id; /* with the view in its upper bits */
    bool mirrored, two_sided;
    uint8_t pass; /* its rs_render_pass, or RS_RENDER_PASSES if it is left out */
    uint8_t primitive : 7, packed : 1;
    float slack_d; /* a bound on the rounding error of d */
    union {
        rs_vec4 eye; /* in the mesh's space; w is 0 for an eye at infinity */
        float
            point_reach; /* of a cloud, which has no back faces: in x and y, as its spacing asks */
    };
    rs_vec3 origin; /* in the world, from the eye */
    float slack_xy;
} rs_view_instance;

typedef struct rs_draw {
    rs_target target;
    rs_scene_tables scene;
    rs_projection camera;             /* of the first view, if the host knows it */
    rs_projection *cameras;           /* of all views; NULL if `camera` is the only one */
    rs_view_instance *view_instances; /* [view][instance] */
    bool has_clip_plane;
    rs_vec3 clip_normal; /* a unit vector, towards the side that is kept */
    double clip_point[3];
} rs_draw;

RS_SHARED const rs_projection *rs_camera_of(const rs_draw *draw, uint32_t view) {
    return draw->cameras ? &draw->cameras[view] : &draw->camera;
}

/* An instance as a view's world has it. */
RS_SHARED const rs_instance_record *rs_instance_in(const rs_draw *draw, uint32_t view,
                                                   uint32_t index) {
    const rs_world_tables *worlds = &draw->scene.worlds;
    const uint32_t slot = worlds->slots ? worlds->slots[index] : RS_NOT_VARYING;
    if (slot == RS_NOT_VARYING) return &draw->scene.instances[index];
    return &worlds->instances[draw->cameras[view].world * worlds->instances_per_world + slot];
}

RS_SHARED const rs_light_record *rs_lights_in(const rs_draw *draw, uint32_t view) {
    const rs_scene_tables *scene = &draw->scene;
    return rs_lights_of_world(scene, scene->worlds.lights ? draw->cameras[view].world : 0);
}

/* Its rows are zero, which puts everything before the near plane, where it is culled. */
RS_SHARED rs_projection rs_idle_camera(void) {
    rs_projection camera;
    memset(&camera, 0, sizeof camera);
    camera.idle = true;
    return camera;
}

/* Through a pixel's centre, in the world. A step of it is one unit along the view axis. */
RS_SHARED rs_vec3 rs_pinhole_ray(const rs_target *target, const rs_projection *camera,
                                 rs_pixel at) {
    const int32_t across = at.x * RS_PIXEL + RS_PIXEL / 2 - rs_center_x(target);
    const int32_t down = at.y * RS_PIXEL + RS_PIXEL / 2 - rs_center_y(target);
    return rs_combine(camera->ray_per_x, camera->ray_per_y, camera->ray,
                      rs_v3((float)across, (float)down, 1));
}

/* From a mesh's space to (x, y, d). */
RS_SHARED rs_vec3 rs_project(const rs_view_instance *instance, rs_vec3 position) {
    return rs_v3(rs_affine(instance->x, position), rs_affine(instance->y, position),
                 rs_affine(instance->d, position));
}

#endif
