#include "splat_reference.h"

#include <stdlib.h>

#include "lens_rays.h"

static const double HARMONIC_0 = 0.28209479177387814;

splat_cloud random_cloud(uint64_t seed, uint32_t count, double reach, double size) {
    const splat_cloud cloud = {test_array(count, sizeof(splat)), count, .degree = 3};
    for (splat *one = cloud.splats; one < cloud.splats + count; one++) {
        one->opacity = (float)random_between(&seed, 0.02, 1);
        for (int i = 0; i < 4; i++) one->rotation[i] = (float)random_between(&seed, -2, 2);
        for (int i = 0; i < 3; i++) {
            one->position[i] = (float)random_between(&seed, -reach, reach);
            one->scale[i] = (float)(size * exp(random_between(&seed, -2, 1.2)));
            for (int k = 0; k < 16; k++)
                one->harmonics[k][i] = (float)(random_between(&seed, -1, 1) * (k ? 0.3 : 1.5));
        }
    }
    return cloud;
}

splat round_splat(rs_dvec3 position, double deviation, double opacity, rs_dvec3 color) {
    splat one = {.rotation = {1}, .opacity = (float)opacity};
    double at[3], channels[3];
    rs_dvec3_store(at, position);
    rs_dvec3_store(channels, color);
    for (int i = 0; i < 3; i++) {
        one.position[i] = (float)at[i];
        one.scale[i] = (float)deviation;
        one.harmonics[0][i] = (float)((channels[i] - 0.5) / HARMONIC_0);
    }
    return one;
}

static rs_array member(const void *first, int64_t row) {
    return (rs_array){first, .strided = true, .strides = {sizeof(splat) / sizeof(float), row, 1}};
}

rs_splats_desc describe_cloud(const splat_cloud *cloud) {
    const splat *first = cloud->splats;
    return (rs_splats_desc){.count = cloud->count,
                            .degree = cloud->degree,
                            .positions = member(first->position, 1),
                            .scales = member(first->scale, 1),
                            .rotations = member(first->rotation, 1),
                            .opacities = member(&first->opacity, 1),
                            .harmonics = member(first->harmonics, 3),
                            .antialiased = cloud->antialiased,
                            .linear = cloud->linear};
}

void place_cloud(rs_scene *scene, const splat_cloud *cloud) {
    rs_error err;
    const rs_splats_desc desc = describe_cloud(cloud);
    const rs_mesh mesh = rs_scene_add_splats(scene, &desc, &err);
    assert_ok(mesh.id, &err);
    place(scene, mesh, rs_default_material(), cloud->transform);
}

/* ---- Drawing -------------------------------------------------------------------------------- */

typedef struct projected {
    screen_point at;
    double xx, xy, yy, opacity, depth, color[3];
    pixel_id id;
} projected;

static void shade(const splat *one, uint32_t degree, rs_dvec3 direction, double color[3]) {
    const double x = direction.x, y = direction.y, z = direction.z;
    const double xx = x * x, yy = y * y, zz = z * z;
    const double basis[16] = {HARMONIC_0,
                              -0.4886025 * y,
                              0.4886025 * z,
                              -0.4886025 * x,
                              1.0925484 * x * y,
                              -1.0925484 * y * z,
                              0.3153916 * (2 * zz - xx - yy),
                              -1.0925484 * x * z,
                              0.5462742 * (xx - yy),
                              -0.5900436 * y * (3 * xx - yy),
                              2.8906114 * x * y * z,
                              -0.4570458 * y * (4 * zz - xx - yy),
                              0.3731763 * z * (2 * zz - 3 * xx - 3 * yy),
                              -0.4570458 * x * (4 * zz - xx - yy),
                              1.4453057 * z * (xx - yy),
                              -0.5900436 * x * (xx - 3 * yy)};
    for (int i = 0; i < 3; i++) {
        double sum = 0.5;
        for (uint32_t k = 0; k < (degree + 1) * (degree + 1); k++)
            sum += basis[k] * one->harmonics[k][i];
        color[i] = fmax(sum, 0);
    }
}

/* The coordinates of a world's vector in the axes of a transform, by Cramer's rule. */
static rs_dvec3 in_axes(const rs_transform *transform, rs_dvec3 v) {
    const double *m = transform->m;
    const rs_dvec3 a = rs_dvec3_load(m), b = rs_dvec3_load(m + 4), c = rs_dvec3_load(m + 8);
    const rs_dvec3 sums = {rs_ddot(v, rs_dcross(b, c)), rs_ddot(v, rs_dcross(c, a)),
                           rs_ddot(v, rs_dcross(a, b))};
    return rs_dscale(sums, 1 / rs_ddot(a, rs_dcross(b, c)));
}

static rs_dvec3 forward_of(const rs_camera *camera) {
    return rs_dnormalize(rs_dsub(rs_dvec3_load(camera->target), rs_dvec3_load(camera->eye)));
}

/* With x right, y down and z forward. */
static rs_dvec3 to_view(const rs_camera *camera, rs_dvec3 v) {
    const rs_dvec3 forward = forward_of(camera);
    const rs_dvec3 right = rs_dnormalize(rs_dcross(forward, rs_dvec3_load(camera->up)));
    return (rs_dvec3){rs_ddot(v, right), rs_ddot(v, rs_dcross(forward, right)),
                      rs_ddot(v, forward)};
}

static bool is_panorama(const rs_view *view) {
    return view->camera.lens && view->camera.lens->model == RS_LENS_EQUIRECTANGULAR;
}

/* Sets where a centre shows, and returns the Jacobian there times `step`. */
static screen_point project(const rs_view *view, rs_dvec3 center, rs_dvec3 step, screen_point *at) {
    const rs_camera *camera = &view->camera;
    const double width = view->width, height = view->height, small = 1e-5;
    if (camera->lens) {
        const screen_point near = project_through_lens(view, rs_dadd_scaled(center, step, small));
        *at = project_through_lens(view, center);
        return (screen_point){remainder(near.x - at->x, width) / small, (near.y - at->y) / small};
    }
    const rs_dvec3 v = to_view(camera, rs_dsub(center, rs_dvec3_load(camera->eye)));
    const rs_dvec3 d = to_view(camera, step);
    if (camera->ortho_height > 0) {
        const double scale = height / camera->ortho_height;
        *at = (screen_point){width / 2 + scale * v.x, height / 2 + scale * v.y};
        return (screen_point){scale * d.x, scale * d.y};
    }
    const double focal = height / 2 / tan(rs_radians(camera->fov_degrees) / 2);
    const double cx = width * (0.5 + camera->shift[0]), cy = height * (0.5 + camera->shift[1]);
    *at = (screen_point){cx + focal * v.x / v.z, cy + focal * v.y / v.z};
    const double x =
        fmin(fmax(v.x / v.z, (-0.15 * width - cx) / focal), (1.15 * width - cx) / focal);
    const double y =
        fmin(fmax(v.y / v.z, (-0.15 * height - cy) / focal), (1.15 * height - cy) / focal);
    return (screen_point){focal * (d.x - x * d.z) / v.z, focal * (d.y - y * d.z) / v.z};
}

static projected project_splat(const splat_cloud *cloud, const splat *one, const rs_view *view) {
    const rs_camera *camera = &view->camera;
    const rs_transform to_world = cloud->transform.m[15] == 0 ? RS_IDENTITY : cloud->transform;
    const float *p = one->position, *q = one->rotation, *s = one->scale;
    const rs_transform shape =
        after(to_world, rs_transform_compose((double[3]){p[0], p[1], p[2]},
                                             (double[4]){q[1], q[2], q[3], q[0]},
                                             (double[3]){s[0], s[1], s[2]}));
    const rs_dvec3 center = rs_dvec3_load(shape.m + 12);
    const rs_dvec3 offset = rs_dsub(center, rs_dvec3_load(camera->eye));
    projected out = {.opacity = one->opacity,
                     .depth = is_panorama(view) ? rs_dlength(offset) : to_view(camera, offset).z};
    for (size_t i = 0; i < 3; i++) {
        const screen_point axis = project(view, center, rs_dvec3_load(shape.m + 4 * i), &out.at);
        out.xx += axis.x * axis.x;
        out.xy += axis.x * axis.y;
        out.yy += axis.y * axis.y;
    }
    const double sharp = out.xx * out.yy - out.xy * out.xy;
    out.xx += 0.3;
    out.yy += 0.3;
    if (cloud->antialiased)
        out.opacity *= sqrt(fmax(sharp, 0) / (out.xx * out.yy - out.xy * out.xy));
    const rs_dvec3 ray = camera->ortho_height > 0 ? forward_of(camera) : offset;
    shade(one, cloud->degree, rs_dnormalize(in_axes(&to_world, ray)), out.color);
    return out;
}

static int nearest_first(const void *left, const void *right) {
    const projected *a = left, *b = right;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return a->id.instance != b->id.instance ? a->id.instance - b->id.instance
                                            : a->id.triangle - b->id.triangle;
}

static reference_pixel blend(const projected *sorted, size_t count, double x, double y,
                             double period) {
    reference_pixel pixel = {.id = {-1, -1}};
    double transmittance = 1;
    for (const projected *one = sorted; one < sorted + count; one++) {
        const double dy = y - one->at.y;
        if (dy * dy > 12 * one->yy) continue; /* alpha is then under 1/255 */
        const double dx = period > 0 ? remainder(x - one->at.x, period) : x - one->at.x;
        const double squared = (one->yy * dx * dx - 2 * one->xy * dx * dy + one->xx * dy * dy) /
                               (one->xx * one->yy - one->xy * one->xy);
        const double alpha = squared > 12 ? 0 : fmin(0.99, one->opacity * exp(-squared / 2));
        if (!(alpha >= 1 / 255.0)) continue;
        if (transmittance * (1 - alpha) < 1e-4) break;
        for (int i = 0; i < 3; i++) pixel.color[i] += one->color[i] * alpha * transmittance;
        transmittance *= 1 - alpha;
        if (transmittance > 0.5 || pixel.id.instance >= 0) continue;
        pixel.depth = one->depth;
        pixel.id = one->id;
    }
    pixel.alpha = 1 - transmittance;
    return pixel;
}

reference_pixel *draw_reference(const splat_cloud *clouds, uint32_t count, const rs_view *view,
                                double limit) {
    size_t total = 0, kept = 0;
    for (uint32_t i = 0; i < count; i++) total += clouds[i].count;
    projected *sorted = test_array(total, sizeof *sorted);
    const double nearest = view->camera.near_distance > 0 ? view->camera.near_distance : 0.01;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < clouds[i].count; j++) {
            sorted[kept] = project_splat(&clouds[i], &clouds[i].splats[j], view);
            sorted[kept].id = (pixel_id){(int32_t)i, (int32_t)j};
            kept += sorted[kept].depth > nearest && sorted[kept].depth <= limit;
        }
    qsort(sorted, kept, sizeof *sorted, nearest_first);
    reference_pixel *image = test_array((size_t)view->width * view->height, sizeof *image);
    for (uint32_t y = 0; y < view->height; y++)
        for (uint32_t x = 0; x < view->width; x++)
            image[y * view->width + x] =
                blend(sorted, kept, x + 0.5, y + 0.5, is_panorama(view) ? view->width : 0);
    return image;
}
