/* The shade and ROP stages on the CPU, a row at a time. */
#include "cpu/steps.h"
#include "rop/resolve.h"
#include "shade/attributes.h"
#include "shade/fragment.h"

RS_CPU_HOT static void shade_row(const rs_frame *frame, int32_t y) {
    for (int32_t x = 0; x < frame->width; x++) {
        rs_pixel_ids pixel = rs_load_pixel_ids(frame, x, y);
        for (int32_t place = 0; place == 0 || pixel.covered; place++) {
            const uint32_t samples = rs_take_fragment(&pixel);
            rs_shade_fragment(frame, rs_shader_of(frame), x, y, place, samples, pixel.covered);
        }
    }
}

RS_CPU_HOT static void attribute_row(const rs_frame *frame, int32_t y) {
    for (int32_t x = 0; x < frame->width; x++) rs_write_attributes(frame, x, y);
}

RS_CPU_HOT static void resolve_row(const rs_frame *frame, int32_t y) {
    for (int32_t x = 0; x < frame->width; x++) rs_resolve_pixel(frame, x, y);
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
