/* The shade stage on the CPU: fragments are sorted by material into bundles. */
#include "device/cpu/packet.h"
#include "kernels/shade/attributes.h"
#include "kernels/shade/fragment.h"

enum {
    TRAYS = 16,  /* materials that can wait at once */
    STRETCH = 64 /* pixels whose ids are compared together */
};

/* Fragments that wait for enough others of their material. */
typedef struct tray {
    rs_spots spots;
    uint32_t places[RS_PACKET]; /* in the frame's fragments, or its veils */
} tray;

typedef struct sorter {
    bool veils;
    tray trays[TRAYS];
    rs_packet packet;

    /* The ids of the last fragment's instance, which is often the next one's too. */
    uint64_t first_id, id_count;
    const rs_instance_record *instance;
} sorter;

RS_SHARED void deliver(const rs_frame *frame, const sorter *held, uint32_t place, rs_vec4 color) {
    if (held->veils) {
        frame->veil_colors[place] = rs_veil_color(color);
    } else {
        frame->fragments[place].light = rs_xyz(color);
    }
}

RS_BULKY void empty_tray(const rs_frame *frame, sorter *held, tray *full) {
    if (full->spots.count == 0) return;
    rs_packet *packet = &held->packet;
    const bool lit = frame->mode != RS_MODE_UNLIT && !full->spots.material->unlit;
    packet->spots = full->spots;
    rs_find_hits(frame, packet);
    rs_apply_maps(packet, lit);
    if (lit) rs_light_packet(frame, packet);
    const rs_lanes3 *light = lit ? &packet->light : &packet->base_color.xyz;
    for (int lane = 0; lane < full->spots.count; lane++)
        deliver(frame, held, full->places[lane],
                rs_extend(rs_get3(light, lane), packet->base_color.w[lane]));
    full->spots.count = 0;
}

static void empty_trays(const rs_frame *frame, sorter *held) {
    for (int i = 0; i < TRAYS; i++) empty_tray(frame, held, &held->trays[i]);
}

RS_BULKY void shade_stroke(const rs_frame *frame, const sorter *held, uint32_t place, uint64_t key,
                           rs_point at) {
    const rs_hit hit = rs_hit_at(frame, key, at.x, at.y);
    deliver(frame, held, place, rs_shade_hit(frame, rs_shader_of(frame), &hit));
}

RS_SHARED const rs_instance_record *instance_of(const rs_frame *frame, sorter *held, uint64_t id) {
    if (id - held->first_id >= held->id_count) {
        const rs_scene_tables *scene = &frame->scene;
        const uint32_t index = rs_instance_with_id(scene, id);
        held->instance = &scene->instances[index];
        held->first_id = held->instance->first_id;
        held->id_count =
            (index + 1 < scene->instance_count ? held->instance[1].first_id : UINT64_MAX) -
            held->first_id;
    }
    return held->instance;
}

RS_SHARED void add_spot(const rs_frame *frame, sorter *held, uint32_t place, uint64_t key,
                        rs_point at) {
    const rs_instance_record *instance = instance_of(frame, held, rs_key_id(frame, key));
    if (instance->primitive != RS_PRIMITIVE_TRIANGLE) {
        shade_stroke(frame, held, place, key, at);
        return;
    }
    tray *own = &held->trays[(uintptr_t)instance->material / sizeof(rs_material_record) % TRAYS];
    rs_spots *spots = &own->spots;
    if (spots->material != instance->material || spots->count == RS_PACKET)
        empty_tray(frame, held, own);
    const int32_t lane = spots->count++;
    spots->material = instance->material;
    spots->keys[lane] = key;
    spots->x[lane] = at.x;
    spots->y[lane] = at.y;
    own->places[lane] = place;
}

RS_BULKY void shade_edge_pixel(const rs_frame *frame, sorter *held, rs_pixel at) {
    rs_pixel_ids pixel = rs_load_pixel_ids(frame, at);
    for (int32_t nth = 0; pixel.covered; nth++) {
        const uint32_t samples = rs_take_fragment(&pixel), place = rs_sample_index(frame, at, nth);
        frame->fragments[place] =
            (rs_fragment){{0, 0, 0}, (uint16_t)samples, (uint16_t)pixel.covered};
        add_spot(frame, held, place,
                 frame->keys[rs_sample_index(frame, at, rs_lowest_bit(samples))],
                 rs_centroid(frame, at.x, at.y, samples));
    }
}

/* Most pixels are empty, or all of one triangle, and need no grouping of their samples. */
RS_CPU_HOT static void shade_stretch(const rs_frame *frame, sorter *held, rs_pixel at) {
    const int32_t length = rs_imin(STRETCH, frame->width - at.x);
    const uint32_t start = rs_sample_index(frame, at, 0), all = (1U << frame->samples) - 1;
    const uint64_t *firsts = &frame->keys[start];
    uint64_t differences[STRETCH] = {0};
    for (int32_t sample = 1; sample < frame->samples; sample++) {
        const uint64_t *keys = &frame->keys[rs_sample_index(frame, at, sample)];
        for (int32_t i = 0; i < length; i++) differences[i] |= keys[i] ^ firsts[i];
    }
    rs_point center = rs_centroid(frame, at.x, at.y, all);
    for (int32_t i = 0; i < length; i++, at.x++, center.x += RS_PIXEL) {
        const uint32_t place = start + (uint32_t)i;
        const bool covered = rs_key_id(frame, firsts[i]);
        frame->fragments[place] = (rs_fragment){.samples = (uint16_t)(covered ? all : 0)};
        if (rs_key_id(frame, differences[i])) {
            shade_edge_pixel(frame, held, at);
        } else if (covered) {
            add_spot(frame, held, place, firsts[i], center);
        }
    }
}

RS_CPU_HOT static void inspect_row(const rs_frame *frame, uint32_t row) {
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, at);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(frame, RS_SHADER_INSPECT, at, place, samples, pixel.covered);
        }
    }
}

void rs_cpu_shade(const void *run, uint32_t first, uint32_t end) {
    const rs_frame *frame = ((const rs_cpu_run *)run)->frame;
    if (rs_shader_of(frame) == RS_SHADER_INSPECT) {
        for (uint32_t row = first; row < end; row++) inspect_row(frame, row);
        return;
    }
    sorter held = {.veils = false};
    for (uint32_t row = first; row < end; row++)
        for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x += STRETCH)
            shade_stretch(frame, &held, at);
    empty_trays(frame, &held);
}

RS_CPU_HOT static void shade_veils(const rs_frame *frame, uint32_t first, uint32_t end) {
    sorter held = {.veils = true};
    for (uint32_t place = first; place < end; place++) {
        const rs_veil veil = frame->veils[place];
        add_spot(frame, &held, place, rs_triangle_at(frame, veil.triangle)->tag,
                 rs_centroid(frame, (int32_t)(veil.pixel & 0xFFFF), (int32_t)(veil.pixel >> 16),
                             veil.samples));
    }
    empty_trays(frame, &held);
}

void rs_cpu_shade_veils(const void *run, uint32_t first, uint32_t end) {
    shade_veils(((const rs_cpu_run *)run)->frame, first, end);
}

RS_CPU_HOT static void attribute_row(const rs_frame *frame, uint32_t row) {
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++)
        rs_write_attributes(frame, at);
}

void rs_cpu_attributes(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++)
        attribute_row(((const rs_cpu_run *)run)->frame, row);
}
