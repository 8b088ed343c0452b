/* A frame's outputs: one block of the back end's memory, which the caller may take away. */
#ifndef RS_RENDER_OUTPUTS_H
#define RS_RENDER_OUTPUTS_H

#include "render/arena.h"
#include "render/frame.h"

enum { RS_OUTPUT_KINDS = 18 };
_Static_assert(RS_OUTPUT_ATTRIBUTE == 1 << (RS_OUTPUT_KINDS - 1), "the last output's bit");

/* It starts zeroed, and ends with rs_outputs_release. */
struct rs_outputs {
    rs_block *block;
    bool acquired;  /* by passes that have been neither signalled nor waited for */
    uint32_t kinds; /* the rs_output bits of those that hold a finished frame */
    uint32_t width, height, views, attribute_channels;
    uint32_t worlds;  /* 0 for a frame that has none */
    uint32_t *faults; /* rs_fault bits, for each of them */
    bool batch_of_one;
    uint8_t *images[RS_OUTPUT_KINDS]; /* by the number of their bit */
};

/* Makes room for what a view asks for, so many times over, and for the worlds' faults. */
bool rs_outputs_lay_out(rs_outputs *self, rs_allocator *allocator, const rs_view *view,
                        uint32_t views, uint32_t worlds, uint32_t attribute_channels,
                        rs_error *err);

void rs_outputs_release(rs_outputs *self, rs_allocator *allocator);

/* Has a frame write the given kinds and no others, from a row of one view on. */
void rs_outputs_aim(const rs_outputs *self, uint32_t kinds, uint32_t view, uint32_t row,
                    rs_frame *frame);

/* As rs_renderer_take. */
rs_outputs *rs_outputs_take(rs_outputs *self, rs_allocator *allocator, rs_outputs *spent,
                            rs_error *err);

/* Finds an output, and checks that `bytes` at `destination` can take it. */
bool rs_outputs_check_read(const rs_outputs *self, rs_output output, const void *destination,
                           size_t bytes, rs_buffer *buffer, rs_error *err);

#endif
