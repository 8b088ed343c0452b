#include "ray_blend.h"

#include <stdlib.h>

static const double LEEWAY = 1.0 / 64; /* pixels */
static const double BYTE_TOLERANCE = 0.75;

typedef struct rgba {
    double v[4];
} rgba;

typedef struct layer {
    triangle face;
    rgba color;   /* straight */
    double depth; /* along the last ray */
} layer;

typedef struct stack {
    const rs_view *view;
    layer *layers, *hits;
    size_t count;
} stack;

static layer layer_of(const rs_scene *scene, pixel_id id) {
    const rs_instance_data *instance = &scene->instances.items[id.instance];
    const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
    const rs_material_desc *material = &scene->materials.items[instance->material.id - 1];
    layer result = {.face = world_triangle(scene, id)};
    for (int c = 0; c < 4; c++)
        result.color.v[c] =
            material->base_color[c] *
            (mesh->colors ? mesh->colors[4 * mesh->indices[3 * id.triangle] + c] : 1);
    if (material->alpha_mode == RS_ALPHA_OPAQUE) result.color.v[3] = 1;
    return result;
}

static stack stack_of(const rs_scene *scene, const rs_view *view) {
    const size_t count = rs_scene_describe(scene).triangles;
    stack all = {view, test_array(count, sizeof(layer)), test_array(count, sizeof(layer)), 0};
    for (size_t i = 0; i < scene->instances.count; i++)
        for (uint32_t t = 0; t < rs_mesh_of(scene, &scene->instances.items[i])->triangle_count; t++)
            all.layers[all.count++] = layer_of(scene, (pixel_id){(int32_t)i, (int32_t)t});
    return all;
}

static int farthest_first(const void *a, const void *b) {
    const double left = ((const layer *)a)->depth, right = ((const layer *)b)->depth;
    return (left < right) - (left > right);
}

/* Premultiplied light. */
static rgba blend_along(const stack *all, ray sight) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const plane_hit hit = hit_plane(sight, &all->layers[i].face);
        if (hit.weights[0] < 0 || hit.weights[1] < 0 || hit.weights[2] < 0) continue;
        if (hit.depth < all->view->camera.near_distance) continue;
        all->hits[count] = all->layers[i];
        all->hits[count++].depth = hit.depth;
    }
    qsort(all->hits, count, sizeof *all->hits, farthest_first);

    rgba sum = {{0, 0, 0, all->view->background == RS_BACKGROUND_COLOR}};
    for (int c = 0; c < 3; c++) sum.v[c] = sum.v[3] * srgb_decode(all->view->background_color[c]);
    for (size_t i = 0; i < count; i++) {
        const double *over = all->hits[i].color.v;
        for (int c = 0; c < 4; c++) sum.v[c] += over[3] * ((c < 3 ? over[c] : 1) - sum.v[c]);
    }
    return sum;
}

/* Returns whether that is certain. */
static bool blend_at(const stack *all, double x, double y, rgba *light) {
    *light = blend_along(all, ray_through(all->view, x, y));
    for (int corner = 0; corner < 4; corner++) {
        const double dx = corner & 1 ? LEEWAY : -LEEWAY, dy = corner & 2 ? LEEWAY : -LEEWAY;
        const rgba beside = blend_along(all, ray_through(all->view, x + dx, y + dy));
        for (int c = 0; c < 4; c++)
            if (fabs(beside.v[c] - light->v[c]) > 1e-4) return false;
    }
    return true;
}

/* Samples are encoded and then averaged, each counting as much as its alpha. */
static bool expect_pixel(const stack *all, uint32_t x, uint32_t y, rgba *bytes) {
    const uint32_t samples = all->view->samples;
    rgba sum = {{0}};
    for (uint32_t s = 0; s < samples; s++) {
        const screen_point at = sample_position(samples, s);
        rgba light;
        if (!blend_at(all, x + at.x, y + at.y, &light)) return false;
        const double alpha = light.v[3];
        for (int c = 0; c < 3 && alpha > 0; c++)
            sum.v[c] += alpha * srgb_encode(light.v[c] / alpha);
        sum.v[3] += alpha;
    }
    for (int c = 0; c < 3; c++) bytes->v[c] = sum.v[3] > 0 ? sum.v[c] / sum.v[3] : 0;
    bytes->v[3] = 255 * sum.v[3] / samples;
    return true;
}

void check_blend_by_rays(const rs_scene *scene, rs_view view) {
    const frame image = draw(scene, view);
    const stack all = stack_of(scene, &view);
    size_t checked = 0;
    for (uint32_t p = 0; p < image.pixels; p++) {
        const uint32_t x = p % image.width, y = p / image.width;
        rgba wanted;
        if (!expect_pixel(&all, x, y, &wanted)) continue;
        checked++;
        const uint8_t *got = image.color[p];
        for (int c = 0; c < 4; c++)
            if (!(fabs(got[c] - wanted.v[c]) <= BYTE_TOLERANCE))
                fail_msg("pixel (%u, %u), of %u samples, is %d %d %d %d, not %.1f %.1f %.1f %.1f",
                         x, y, view.samples, got[0], got[1], got[2], got[3], wanted.v[0],
                         wanted.v[1], wanted.v[2], wanted.v[3]);
    }
    assert_in_range(checked, image.pixels / 2, image.pixels);
}
