/* The shade and ROP stages on the CPU, a row at a time. */
#include "cpu/steps.h"
#include "rop/blend.h"
#include "shade/attributes.h"
#include "shade/fragment.h"

RS_CPU_HOT static void shade_row(const rs_frame *frame, uint32_t row) {
    const rs_shader shader = rs_shader_of(frame);
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, at);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(frame, shader, at, place, samples, pixel.covered);
        }
    }
}

RS_CPU_HOT static void attribute_row(const rs_frame *frame, uint32_t row) {
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++)
        rs_write_attributes(frame, at);
}

RS_CPU_HOT static void resolve_row(const rs_frame *frame, uint32_t row) {
    uint64_t ranks[RS_WINDOW];
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++) {
        rs_resolve_pixel(frame, at);
        rs_blend_pixel(frame, (rs_window){ranks, 1}, at);
    }
}

RS_CPU_HOT static void shade_veils(const rs_frame *frame, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) rs_shade_veil(frame, rs_shader_of(frame), i);
}

void rs_cpu_shade_veils(const void *run, uint32_t first, uint32_t end) {
    shade_veils(((const rs_cpu_run *)run)->frame, first, end);
}

void rs_cpu_shade(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++) shade_row(((const rs_cpu_run *)run)->frame, row);
}

void rs_cpu_attributes(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++)
        attribute_row(((const rs_cpu_run *)run)->frame, row);
}

void rs_cpu_resolve(const void *run, uint32_t first, uint32_t end) {
    for (uint32_t row = first; row < end; row++) resolve_row(((const rs_cpu_run *)run)->frame, row);
}
