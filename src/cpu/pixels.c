/* The shade and ROP stages on the CPU, a row at a time. */
#include "cpu/steps.h"
#include "rop/blend.h"
#include "shade/attributes.h"
#include "shade/fragment.h"

RS_CPU_HOT static void shade_row(const rs_frame *frame, int32_t y) {
    const rs_shader shader = rs_shader_of(frame);
    for (int32_t x = 0; x < frame->width; x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, x, y);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(frame, shader, x, y, place, samples, pixel.covered);
        }
    }
}

RS_CPU_HOT static void attribute_row(const rs_frame *frame, int32_t y) {
    for (int32_t x = 0; x < frame->width; x++) rs_write_attributes(frame, x, y);
}

RS_CPU_HOT static void resolve_row(const rs_frame *frame, int32_t y) {
    uint64_t ranks[RS_WINDOW];
    for (int32_t x = 0; x < frame->width; x++) {
        rs_resolve_pixel(frame, x, y);
        rs_blend_pixel(frame, (rs_window){ranks, 1}, x, y);
    }
}

RS_CPU_HOT static void shade_veils(const rs_cpu_run *run, size_t batch) {
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++)
        rs_shade_veil(run->frame, rs_shader_of(run->frame), (uint32_t)i);
}

void rs_cpu_shade_veils(void *run, size_t batch) {
    shade_veils(run, batch);
}

void rs_cpu_shade_row(void *run, size_t y) {
    shade_row(((const rs_cpu_run *)run)->frame, (int32_t)y);
}

void rs_cpu_attribute_row(void *run, size_t y) {
    attribute_row(((const rs_cpu_run *)run)->frame, (int32_t)y);
}

void rs_cpu_resolve_row(void *run, size_t y) {
    resolve_row(((const rs_cpu_run *)run)->frame, (int32_t)y);
}
