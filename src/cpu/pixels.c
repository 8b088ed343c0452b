/* The shade and ROP stages on the CPU, a row at a time. */
#include "cpu/steps.h"
#include "rop/blend.h"
#include "shade/attributes.h"
#include "shade/fragment.h"

RS_CPU_HOT static void shade_row(const rs_frame *frame, size_t row) {
    const rs_shader shader = rs_shader_of(frame);
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, at);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(frame, shader, at, place, samples, pixel.covered);
        }
    }
}

RS_CPU_HOT static void attribute_row(const rs_frame *frame, size_t row) {
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++)
        rs_write_attributes(frame, at);
}

RS_CPU_HOT static void resolve_row(const rs_frame *frame, size_t row) {
    uint64_t ranks[RS_WINDOW];
    for (rs_pixel at = rs_cpu_row_start(frame, row); at.x < frame->width; at.x++) {
        rs_resolve_pixel(frame, at);
        rs_blend_pixel(frame, (rs_window){ranks, 1}, at);
    }
}

RS_CPU_HOT static void shade_veils(const rs_cpu_run *run, size_t batch) {
    for (size_t i = batch * RS_CPU_BATCH; i < rs_cpu_batch_end(run, batch); i++)
        rs_shade_veil(run->frame, rs_shader_of(run->frame), (uint32_t)i);
}

void rs_cpu_shade_veils(void *run, size_t batch) {
    shade_veils(run, batch);
}

void rs_cpu_shade_row(void *run, size_t row) {
    shade_row(((const rs_cpu_run *)run)->frame, row);
}

void rs_cpu_attribute_row(void *run, size_t row) {
    attribute_row(((const rs_cpu_run *)run)->frame, row);
}

void rs_cpu_resolve_row(void *run, size_t row) {
    resolve_row(((const rs_cpu_run *)run)->frame, row);
}
