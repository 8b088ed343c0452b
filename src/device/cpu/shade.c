/* The shade stage on the CPU: fragments are sorted by material into bundles. */
#include "device/cpu/shade.h"

#include "device/cpu/packet.h"
#include "kernels/shade/attributes.h"

enum {
    TRAYS = 16,  /* materials that can wait at once */
    STRETCH = 64 /* pixels whose ids are compared together */
};

/* Fragments that wait for enough others of their material. */
typedef struct tray {
    rs_spots spots;
    uint32_t places[RS_CPU_PACKET]; /* in the frame's fragments, or in `points` */
} tray;

typedef struct sorter {
    rs_shading_point *points; /* that take the results, unless NULL */
    tray trays[TRAYS];

    /* The ids of the last fragment's instance, which is often the next one's too. */
    uint64_t first_id, id_count;
    const rs_instance_record *instance;
} sorter;

RS_SHARED void deliver(const rs_shade_args *shade, const sorter *held, uint32_t place,
                       rs_vec4 color) {
    if (held->points) {
        held->points[place].color = color;
    } else {
        shade->fragments[place].light = rs_xyz(color);
    }
}

RS_BULKY void empty_tray(const rs_shade_args *shade, sorter *held, tray *full) {
    if (full->spots.count == 0) return;
    rs_vec4 colors[RS_CPU_PACKET];
    rs_shade_spots(shade, &full->spots, colors);
    for (int lane = 0; lane < full->spots.count; lane++)
        deliver(shade, held, full->places[lane], colors[lane]);
    full->spots.count = 0;
}

static void empty_trays(const rs_shade_args *shade, sorter *held) {
    for (int i = 0; i < TRAYS; i++) empty_tray(shade, held, &held->trays[i]);
}

RS_BULKY void shade_stroke(const rs_shade_args *shade, const sorter *held, uint32_t place,
                           uint64_t key, rs_point at) {
    const rs_hit hit = rs_hit_at(&shade->draw, key, at.x, at.y);
    deliver(shade, held, place, rs_shade_hit(shade, rs_shader_of(shade), &hit));
}

RS_SHARED const rs_instance_record *instance_of(const rs_shade_args *shade, sorter *held,
                                                uint64_t id) {
    if (id - held->first_id >= held->id_count) {
        const rs_scene_tables *scene = &shade->draw.scene;
        const uint32_t index = rs_instance_with_id(scene, id);
        held->instance = &scene->instances[index];
        held->first_id = held->instance->first_id;
        held->id_count =
            (index + 1 < scene->instance_count ? held->instance[1].first_id : UINT64_MAX) -
            held->first_id;
    }
    return held->instance;
}

RS_SHARED void add_spot(const rs_shade_args *shade, sorter *held, uint32_t place, uint64_t key,
                        rs_point at) {
    const rs_instance_record *instance =
        instance_of(shade, held, rs_key_id(&shade->draw.target.layout, key));
    if (instance->primitive != RS_PRIMITIVE_TRIANGLE) {
        shade_stroke(shade, held, place, key, at);
        return;
    }
    tray *own = &held->trays[(uintptr_t)instance->material / sizeof(rs_material_record) % TRAYS];
    rs_spots *spots = &own->spots;
    if (spots->material != instance->material || spots->count == RS_CPU_PACKET)
        empty_tray(shade, held, own);
    const int32_t lane = spots->count++;
    spots->material = instance->material;
    spots->keys[lane] = key;
    spots->x[lane] = at.x;
    spots->y[lane] = at.y;
    own->places[lane] = place;
}

RS_BULKY void shade_edge_pixel(const rs_shade_args *shade, sorter *held, rs_pixel at) {
    rs_pixel_ids pixel = rs_load_pixel_ids(&shade->draw.target, at);
    for (int32_t nth = 0; pixel.covered; nth++) {
        const uint32_t samples = rs_take_fragment(&pixel),
                       place = rs_sample_index(&shade->draw.target, at, nth);
        shade->fragments[place] =
            (rs_fragment){{0, 0, 0}, (uint16_t)samples, (uint16_t)pixel.covered};
        add_spot(shade, held, place,
                 shade->draw.target
                     .keys[rs_sample_index(&shade->draw.target, at, rs_lowest_bit(samples))],
                 rs_centroid(&shade->draw.target, at.x, at.y, samples));
    }
}

/* Most pixels are empty, or all of one triangle, and need no grouping of their samples. */
RS_CPU_HOT static void shade_stretch(const rs_shade_args *shade, sorter *held, rs_pixel at) {
    const int32_t length = rs_imin(STRETCH, shade->draw.target.width - at.x);
    const uint32_t start = rs_sample_index(&shade->draw.target, at, 0),
                   all = (1U << shade->draw.target.samples) - 1;
    const uint64_t *firsts = &shade->draw.target.keys[start];
    uint64_t differences[STRETCH] = {0};
    for (int32_t sample = 1; sample < shade->draw.target.samples; sample++) {
        const uint64_t *keys =
            &shade->draw.target.keys[rs_sample_index(&shade->draw.target, at, sample)];
        for (int32_t i = 0; i < length; i++) differences[i] |= keys[i] ^ firsts[i];
    }
    rs_point center = rs_centroid(&shade->draw.target, at.x, at.y, all);
    for (int32_t i = 0; i < length; i++, at.x++, center.x += RS_PIXEL) {
        const uint32_t place = start + (uint32_t)i;
        const bool covered = rs_key_id(&shade->draw.target.layout, firsts[i]);
        shade->fragments[place] = (rs_fragment){.samples = (uint16_t)(covered ? all : 0)};
        if (rs_key_id(&shade->draw.target.layout, differences[i])) {
            shade_edge_pixel(shade, held, at);
        } else if (covered) {
            add_spot(shade, held, place, firsts[i], center);
        }
    }
}

RS_CPU_HOT static void inspect_row(const rs_shade_args *shade, uint32_t row) {
    for (rs_pixel at = rs_row_start(&shade->draw.target, row); at.x < shade->draw.target.width;
         at.x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(&shade->draw.target, at);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(shade, RS_SHADER_INSPECT, at, place, samples, pixel.covered);
        }
    }
}

static void shade_rows(const void *arguments, uint32_t first, uint32_t end) {
    const rs_shade_args *shade = arguments;
    if (rs_shader_of(shade) == RS_SHADER_INSPECT) {
        for (uint32_t row = first; row < end; row++) inspect_row(shade, row);
        return;
    }
    sorter held = {.points = NULL};
    for (uint32_t row = first; row < end; row++)
        for (rs_pixel at = rs_row_start(&shade->draw.target, row); at.x < shade->draw.target.width;
             at.x += STRETCH)
            shade_stretch(shade, &held, at);
    empty_trays(shade, &held);
}

void rs_cpu_shade(rs_cpu_threads *threads, const void *arguments) {
    const rs_shade_args *shade = arguments;
    rs_cpu_for(threads, shade_rows, shade, rs_row_count(&shade->draw.target), 1);
}

void rs_shade_points(const rs_shade_args *shade, rs_shading_point *points, size_t count) {
    sorter held = {.points = points};
    for (uint32_t i = 0; i < count; i++) add_spot(shade, &held, i, points[i].key, points[i].at);
    empty_trays(shade, &held);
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
