/* The shade stage on the CPU: fragments are sorted by material into SIMD packets. */
#include "device/cpu/shade.h"

#include "device/cpu/packet.h"
#include "kernels/shade/attributes.h"

enum {
    BINS = 16, /* materials that can have a pending batch */
    SPAN = 64  /* pixels whose ids are compared together */
};

/* Fragments of one material, held until they fill a packet. */
typedef struct material_bin {
    rs_fragment_batch batch;
    uint32_t indices[RS_CPU_PACKET]; /* in the frame's fragments, or in `points` */
} material_bin;

typedef struct batcher {
    rs_shading_point *points; /* receive the results; if NULL, the frame's fragments do */
    material_bin bins[BINS];

    /* The last fragment's instance and its id range, which the next fragment often shares. */
    uint64_t first_id, id_count;
    uint32_t instance;
} batcher;

RS_SHARED void store_color(const rs_shade_args *shade, const batcher *state, uint32_t index,
                           const rs_material_record *material, rs_vec4 color) {
    if (state->points) {
        state->points[index].color = color;
    } else {
        rs_color_fragment(shade, RS_SHADER_FULL, material, color, &shade->fragments[index]);
    }
}

RS_BULKY void flush_bin(const rs_shade_args *shade, batcher *state, material_bin *bin) {
    if (bin->batch.count == 0) return;
    rs_vec4 colors[RS_CPU_PACKET];
    rs_shade_batch(shade, &bin->batch, colors);
    for (int lane = 0; lane < bin->batch.count; lane++)
        store_color(shade, state, bin->indices[lane], bin->batch.material, colors[lane]);
    bin->batch.count = 0;
}

static void flush_bins(const rs_shade_args *shade, batcher *state) {
    for (int i = 0; i < BINS; i++) flush_bin(shade, state, &state->bins[i]);
}

RS_BULKY void shade_stroke(const rs_shade_args *shade, const batcher *state, uint32_t index,
                           uint64_t key, rs_point at) {
    rs_hit hit = rs_hit_at(&shade->draw, key, at.x, at.y);
    if (shade->lighting.ao.texels)
        hit.ambient_visibility =
            rs_ambient_visibility(&shade->lighting.ao, &shade->draw.target, key, at.x, at.y);
    store_color(shade, state, index, hit.source.instance->material,
                rs_shade_hit(shade, rs_shader_of(shade), false, &hit));
}

RS_SHARED const rs_instance_record *instance_of(const rs_draw *draw, batcher *state, uint64_t key) {
    const uint64_t id = rs_key_id(&draw->target.layout, key);
    if (id - state->first_id >= state->id_count) {
        const rs_scene_tables *scene = &draw->scene;
        const uint32_t index = state->instance = rs_instance_with_id(scene, id);
        state->first_id = scene->instances[index].first_id;
        state->id_count = (index + 1 < scene->instance_count ? scene->instances[index + 1].first_id
                                                             : UINT64_MAX) -
                          state->first_id;
    }
    return rs_instance_in(draw, rs_view_of(&draw->target.layout, key), state->instance);
}

RS_SHARED void add_fragment(const rs_shade_args *shade, batcher *state, uint32_t index,
                            uint64_t key, rs_point at) {
    const rs_instance_record *instance = instance_of(&shade->draw, state, key);
    if (instance->primitive != RS_PRIMITIVE_TRIANGLE) {
        shade_stroke(shade, state, index, key, at);
        return;
    }
    material_bin *bin =
        &state->bins[(uintptr_t)instance->material / sizeof(rs_material_record) % BINS];
    rs_fragment_batch *batch = &bin->batch;
    if (batch->material != instance->material || batch->count == RS_CPU_PACKET)
        flush_bin(shade, state, bin);
    const int32_t lane = batch->count++;
    batch->material = instance->material;
    batch->keys[lane] = key;
    batch->x[lane] = at.x;
    batch->y[lane] = at.y;
    bin->indices[lane] = index;
}

RS_BULKY void shade_edge_pixel(const rs_shade_args *shade, batcher *state, rs_pixel at) {
    rs_pixel_ids pixel = rs_load_pixel_ids(&shade->draw.target, at);
    for (int32_t nth = 0; pixel.covered; nth++) {
        const uint32_t samples = rs_take_fragment(&pixel),
                       index = rs_sample_index(&shade->draw.target, at, nth);
        shade->fragments[index] =
            (rs_fragment){{0, 0, 0}, (uint8_t)samples, (uint8_t)pixel.covered, 0};
        add_fragment(shade, state, index,
                     shade->draw.target
                         .keys[rs_sample_index(&shade->draw.target, at, rs_lowest_bit(samples))],
                     rs_centroid(&shade->draw.target, at.x, at.y, samples));
    }
}

/* Most pixels are empty, or all of one triangle, and need no grouping of their samples. */
RS_CPU_HOT static void shade_span(const rs_shade_args *shade, batcher *state, rs_pixel at) {
    const int32_t length = rs_imin(SPAN, shade->draw.target.width - at.x);
    const uint32_t start = rs_sample_index(&shade->draw.target, at, 0),
                   all = (1U << shade->draw.target.samples) - 1;
    const uint64_t *firsts = &shade->draw.target.keys[start];
    uint64_t differences[SPAN] = {0};
    for (int32_t sample = 1; sample < shade->draw.target.samples; sample++) {
        const uint64_t *keys =
            &shade->draw.target.keys[rs_sample_index(&shade->draw.target, at, sample)];
        for (int32_t i = 0; i < length; i++) differences[i] |= keys[i] ^ firsts[i];
    }
    rs_point center = rs_centroid(&shade->draw.target, at.x, at.y, all);
    for (int32_t i = 0; i < length; i++, at.x++, center.x += RS_PIXEL) {
        const uint32_t index = start + (uint32_t)i;
        const bool covered = rs_key_id(&shade->draw.target.layout, firsts[i]);
        shade->fragments[index] = (rs_fragment){.samples = (uint8_t)(covered ? all : 0)};
        if (rs_key_id(&shade->draw.target.layout, differences[i])) {
            shade_edge_pixel(shade, state, at);
        } else if (covered) {
            add_fragment(shade, state, index, firsts[i], center);
        }
    }
}

RS_CPU_HOT static void inspect_row(const rs_shade_args *shade, uint32_t row) {
    for (rs_pixel at = rs_row_start(&shade->draw.target, row); at.x < shade->draw.target.width;
         at.x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(&shade->draw.target, at);
        for (int32_t index = 0; index == 0 || pixel.covered; index++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            shade->fragments[rs_sample_index(&shade->draw.target, at, index)] =
                samples
                    ? rs_shade_fragment(shade, RS_SHADER_INSPECT, false, at, samples, pixel.covered)
                    : (rs_fragment){0};
        }
    }
}

static void shade_rows(const void *arguments, uint32_t first, uint32_t end) {
    const rs_shade_args *shade = arguments;
    if (rs_shader_of(shade) == RS_SHADER_INSPECT) {
        for (uint32_t row = first; row < end; row++) inspect_row(shade, row);
        return;
    }
    batcher state = {.points = NULL};
    for (uint32_t row = first; row < end; row++)
        for (rs_pixel at = rs_row_start(&shade->draw.target, row); at.x < shade->draw.target.width;
             at.x += SPAN)
            shade_span(shade, &state, at);
    flush_bins(shade, &state);
}

void rs_cpu_shade(rs_cpu_threads *threads, const void *arguments) {
    const rs_shade_args *shade = arguments;
    rs_cpu_for(threads, shade_rows, shade, rs_row_count(&shade->draw.target), 1);
}

void rs_shade_points(const rs_shade_args *shade, rs_shading_point *points, size_t count) {
    batcher state = {.points = points};
    for (uint32_t i = 0; i < count; i++)
        add_fragment(shade, &state, i, points[i].key, points[i].at);
    flush_bins(shade, &state);
    for (size_t i = 0; shade->draw.has_clip_plane && i < count; i++) {
        const rs_hit hit = rs_hit_at(&shade->draw, points[i].key, points[i].at.x, points[i].at.y);
        if (rs_hit_is_clipped(&shade->draw, &hit)) points[i].color = rs_v4(0, 0, 0, 0);
    }
}

RS_CPU_HOT static void attribute_rows(const void *arguments, uint32_t first, uint32_t end) {
    const rs_attribute_args *attributes = arguments;
    const rs_target *target = &attributes->draw.target;
    for (uint32_t row = first; row < end; row++)
        for (rs_pixel at = rs_row_start(target, row); at.x < target->width; at.x++)
            rs_write_attributes(attributes, at);
}

void rs_cpu_attributes(rs_cpu_threads *threads, const void *arguments) {
    const rs_attribute_args *attributes = arguments;
    rs_cpu_for(threads, attribute_rows, attributes, rs_row_count(&attributes->draw.target), 1);
}
