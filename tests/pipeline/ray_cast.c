#include "ray_cast.h"

#include "lens_rays.h"

static const double LEEWAY = 1.0 / 64;      /* pixels */
static const double DEPTH_TOLERANCE = 1e-4; /* relative */

enum { BOUNDARIES = 5 }; /* three edges, the near plane and the far plane */

/* How four rays around a pixel's centre meet a triangle. */
typedef struct meeting {
    bool possible, certain;
    double nearest, farthest;
} meeting;

typedef struct placed_triangle {
    pixel_id id;
    triangle face;
    int visible_side; /* 1 for counter-clockwise, -1 for clockwise, 0 for both */
} placed_triangle;

ray ray_through(const rs_view *view, double x, double y) {
    const rs_camera *camera = &view->camera;
    const rs_dvec3 eye = rs_dvec3_load(camera->eye);
    if (camera->lens) return (ray){eye, direction_through_lens(view, x, y)};
    const rs_dvec3 forward = rs_dnormalize(rs_dsub(rs_dvec3_load(camera->target), eye));
    const rs_dvec3 right = rs_dnormalize(rs_dcross(forward, rs_dvec3_load(camera->up)));
    const rs_dvec3 across =
        rs_dadd(rs_dscale(right, (x - view->width / 2.0) / view->height),
                rs_dscale(rs_dcross(right, forward), (view->height / 2.0 - y) / view->height));
    if (camera->ortho_height > 0)
        return (ray){rs_dadd(eye, rs_dscale(across, camera->ortho_height)), forward};
    const double height = 2 * tan(rs_radians(camera->fov_degrees) / 2);
    return (ray){eye, rs_dadd(forward, rs_dscale(across, height))};
}

static ray ray_beside_centre(const rs_view *view, size_t pixel, double dx, double dy) {
    const size_t row = pixel / view->width, column = pixel % view->width;
    return ray_through(view, column + 0.5 + dx, row + 0.5 + dy);
}

ray ray_of_pixel(const rs_view *view, size_t pixel) {
    return ray_beside_centre(view, pixel, 0, 0);
}

static rs_dvec3 area_normal(const triangle *face) {
    const rs_dvec3 *c = face->corners;
    return rs_dcross(rs_dsub(c[1], c[0]), rs_dsub(c[2], c[0]));
}

plane_hit hit_plane(ray sight, const triangle *face) {
    const rs_dvec3 normal = area_normal(face);
    plane_hit hit = {.depth = rs_ddot(normal, rs_dsub(face->corners[0], sight.origin)) /
                              rs_ddot(normal, sight.direction)};
    rs_dvec3 to_corner[3];
    for (int i = 0; i < 3; i++)
        to_corner[i] =
            rs_dsub(rs_dsub(face->corners[i], sight.origin), rs_dscale(sight.direction, hit.depth));
    for (int i = 0; i < 3; i++)
        hit.weights[i] =
            rs_ddot(normal, rs_dcross(to_corner[(i + 1) % 3], to_corner[(i + 2) % 3])) /
            rs_ddot(normal, normal);
    return hit;
}

triangle world_triangle(const rs_scene *scene, pixel_id id) {
    const rs_instance_data *instance = &scene->instances.items[id.instance];
    const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
    triangle face;
    for (int i = 0; i < 3; i++) {
        const float *p = &mesh->positions[3 * mesh->indices[3 * id.triangle + i]];
        face.corners[i] = rs_transform_point(&instance->transform, (rs_dvec3){p[0], p[1], p[2]});
    }
    return face;
}

static int visible_side(const rs_scene *scene, const rs_instance_data *instance, rs_cull cull) {
    const bool is_two_sided = scene->materials.items[instance->material.id - 1].two_sided;
    if (cull == RS_CULL_NONE || (cull == RS_CULL_AUTO && is_two_sided)) return 0;
    const double *m = instance->transform.m;
    const double determinant =
        rs_ddot(rs_dvec3_load(m), rs_dcross(rs_dvec3_load(m + 4), rs_dvec3_load(m + 8)));
    return determinant < 0 ? -1 : 1;
}

static placed_triangle *list_triangles(const rs_scene *scene, rs_cull cull, size_t *count) {
    placed_triangle *list = test_array(rs_scene_describe(scene).triangles, sizeof *list);
    *count = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_instance_data *instance = &scene->instances.items[i];
        for (uint32_t t = 0; t < rs_mesh_of(scene, instance)->triangle_count; t++) {
            const pixel_id id = {(int32_t)i, (int32_t)t};
            list[(*count)++] = (placed_triangle){id, world_triangle(scene, id),
                                                 visible_side(scene, instance, cull)};
        }
    }
    return list;
}

/* With `only_if_certain`, it gives up at the first ray that misses. */
static meeting meet(const rs_camera *camera, const ray rays[4], const placed_triangle *placed,
                    bool only_if_certain) {
    const double far = camera->far_distance > 0 ? camera->far_distance : INFINITY;
    meeting result = {.certain = true, .nearest = INFINITY, .farthest = -INFINITY};
    bool ever_inside[BOUNDARIES] = {false}, ever_facing = false;
    for (int r = 0; r < 4 && (result.certain || !only_if_certain); r++) {
        const plane_hit hit = hit_plane(rays[r], &placed->face);
        const bool inside[BOUNDARIES] = {hit.weights[0] >= 0, hit.weights[1] >= 0,
                                         hit.weights[2] >= 0, hit.depth >= camera->near_distance,
                                         hit.depth <= far};
        const bool facing =
            placed->visible_side * rs_ddot(area_normal(&placed->face), rays[r].direction) <= 0;
        ever_facing |= facing;
        result.certain &= facing;
        for (int i = 0; i < BOUNDARIES; i++) {
            ever_inside[i] |= inside[i];
            result.certain &= inside[i];
        }
        result.nearest = fmin(result.nearest, hit.depth * (1 - DEPTH_TOLERANCE));
        result.farthest = fmax(result.farthest, hit.depth * (1 + DEPTH_TOLERANCE));
    }
    result.possible = ever_facing;
    for (int i = 0; i < BOUNDARIES; i++) result.possible &= ever_inside[i];
    return result;
}

static void check_pixel(const rs_view *view, const frame *image, size_t pixel,
                        const placed_triangle *list, size_t count) {
    ray rays[4];
    for (int r = 0; r < 4; r++)
        rays[r] =
            ray_beside_centre(view, pixel, r & 1 ? LEEWAY : -LEEWAY, r & 2 ? LEEWAY : -LEEWAY);
    int missing = 0;
    for (int r = 0; r < 4; r++) missing += isnan(rays[r].direction.x) != 0;
    if (missing % 4) return; /* it is at the very end of a lens's domain */

    const pixel_id id = image->ids[pixel];
    const double depth = image->depth[pixel];
    meeting shown = {.possible = id.instance == -1 && id.triangle == -1};
    pixel_id front = {-1, -1};
    double front_depth = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const bool is_shown =
            list[i].id.instance == id.instance && list[i].id.triangle == id.triangle;
        const meeting met = meet(&view->camera, rays, &list[i], !is_shown);
        if (is_shown) shown = met;
        if (met.certain && met.farthest < front_depth) {
            front = list[i].id;
            front_depth = met.farthest;
        }
    }
    const bool hides_something = front_depth < (id.instance < 0 ? INFINITY : shown.nearest);
    if (shown.possible && !hides_something && depth >= shown.nearest && depth <= shown.farthest)
        return;
    fail_msg("pixel (%zu, %zu) shows %d:%d at depth %.7g (rays %s it at %.7g to %.7g); "
             "the nearest sure hit is %d:%d at %.7g",
             pixel % image->width, pixel / image->width, id.instance, id.triangle, depth,
             shown.possible ? "hit" : "miss", shown.nearest, shown.farthest, front.instance,
             front.triangle, front_depth);
}

frame draw_and_check_by_rays(const rs_scene *scene, rs_view view) {
    const frame image = draw(scene, view);
    size_t count = 0;
    const placed_triangle *list = list_triangles(scene, view.cull, &count);
    for (size_t pixel = 0; pixel < image.pixels; pixel++)
        check_pixel(&view, &image, pixel, list, count);
    return image;
}
