#include "render/outputs.h"

#include <stdlib.h>

static const struct {
    const char *name;
    size_t pixel_bytes;
} KINDS[RS_OUTPUT_KINDS] = {{"colour", 4}, {"depth", 4},          {"normals", 12},
                            {"ids", 8},    {"linear colour", 16}, {"albedo", 12}};

enum { ALIGNMENT = 256 }; /* that DLPack's consumers expect */

static size_t bytes_of(const rs_outputs *self, int kind) {
    return KINDS[kind].pixel_bytes * self->width * self->height * self->views; /* under 2^53 */
}

static void deal(rs_outputs *self, uint32_t kinds) {
    self->pool.used = 0;
    uint8_t *block = NULL;
    size_t offsets[RS_OUTPUT_KINDS + 1] = {0};
    for (int kind = 0; kind < RS_OUTPUT_KINDS; kind++) {
        const size_t bytes = kinds >> kind & 1 ? bytes_of(self, kind) : 0;
        offsets[kind + 1] = offsets[kind] + (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    if (kinds) block = rs_pool_take(&self->pool, offsets[RS_OUTPUT_KINDS] + ALIGNMENT, 1);
    if (block) block += -(uintptr_t)block % ALIGNMENT;
    for (int kind = 0; kind < RS_OUTPUT_KINDS; kind++)
        self->images[kind] = block ? block + offsets[kind] : NULL;
}

bool rs_outputs_lay_out(rs_outputs *self, rs_heap *heap, const rs_view *view, uint32_t views,
                        rs_error *err) {
    *self = (rs_outputs){self->pool, heap->device->loose, .width = view->width,
                         .height = view->height, .views = views};
    deal(self, view->outputs);
    if (!rs_pool_fit(&self->pool, heap, err))
        return rs_fail_in(err, "cannot hold %u image%s of %ux%u", views, views == 1 ? "" : "s",
                          view->width, view->height);
    deal(self, view->outputs);
    return true;
}

static void *start_of(const rs_outputs *self, uint32_t output, size_t pixel) {
    if (!output) return NULL;
    const int kind = rs_lowest_bit(output);
    return self->images[kind] + pixel * KINDS[kind].pixel_bytes;
}

void rs_outputs_aim(const rs_outputs *self, uint32_t kinds, uint32_t view, uint32_t row,
                    rs_frame *frame) {
    const size_t pixel = ((size_t)view * self->height + row) * self->width;
    frame->colors.color = start_of(self, kinds & RS_OUTPUT_COLOR, pixel);
    frame->attributes.depth = start_of(self, kinds & RS_OUTPUT_DEPTH, pixel);
    frame->attributes.normals = start_of(self, kinds & RS_OUTPUT_NORMALS, pixel);
    frame->attributes.ids = start_of(self, kinds & RS_OUTPUT_IDS, pixel);
    frame->colors.radiance = start_of(self, kinds & RS_OUTPUT_LINEAR, pixel);
    frame->attributes.albedo = start_of(self, kinds & RS_OUTPUT_ALBEDO, pixel);
}

static bool can_reuse(const rs_heap *heap, const rs_outputs *spent) {
    const rs_loose_memory *own = &heap->device->loose;
    return spent->loose.release == own->release && spent->loose.index == own->index &&
           (!own->settle || own->settle(own->index, NULL));
}

rs_outputs *rs_outputs_take(rs_outputs *self, rs_heap *heap, rs_outputs *spent, rs_error *err) {
    rs_outputs *taken = NULL;
    if (self->kinds)
        taken = rs_duplicate(self, 1, sizeof *self, err);
    else
        rs_error_set(err, RS_ERR_ARGUMENT, "there are no outputs to take; render a frame first");
    if (taken) {
        const size_t capacity = self->pool.capacity;
        *self = (rs_outputs){0};
        if (spent && spent->pool.capacity <= capacity && can_reuse(heap, spent)) {
            self->pool = spent->pool;
            spent->pool = (rs_pool){0};
        }
        heap->in_use -= capacity - self->pool.capacity;
    }
    rs_outputs_destroy(spent);
    return taken;
}

bool rs_outputs_get(const rs_outputs *outputs, rs_output output, rs_buffer *buffer, rs_error *err) {
    if (!rs_given(outputs, err) || !rs_given(buffer, err)) return false;
    if (rs_bit_count(output) != 1 || output >> RS_OUTPUT_KINDS)
        return rs_fail(err, RS_ERR_ARGUMENT, "output is %u; use one rs_output", (unsigned)output);
    const int kind = rs_lowest_bit(output);
    if (!(outputs->kinds & output))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the last frame has no %s; ask for it in rs_view.outputs", KINDS[kind].name);
    *buffer = (rs_buffer){.data = outputs->images[kind],
                          .bytes = bytes_of(outputs, kind),
                          .width = outputs->width,
                          .height = outputs->height,
                          .on_device = outputs->loose.settle != NULL,
                          .views = outputs->views,
                          .batch_of_one = outputs->batch_of_one};
    return true;
}

bool rs_outputs_wait(const rs_outputs *outputs, rs_error *err) {
    return rs_given(outputs, err);
}

bool rs_outputs_use_on_stream(rs_outputs *outputs, void *stream, rs_error *err) {
    (void)stream;
    return rs_given(outputs, err);
}

static bool check_destination(const rs_buffer *buffer, const void *destination, size_t bytes,
                              rs_error *err) {
    return rs_given(destination, err) &&
           (bytes >= buffer->bytes ||
            rs_fail(err, RS_ERR_ARGUMENT, "the output has %zu bytes, and the destination %zu",
                    buffer->bytes, bytes));
}

bool rs_outputs_check_read(const rs_outputs *self, rs_output output, const void *destination,
                           size_t bytes, rs_buffer *buffer, rs_error *err) {
    return rs_outputs_get(self, output, buffer, err) &&
           check_destination(buffer, destination, bytes, err);
}

bool rs_outputs_read(const rs_outputs *outputs, rs_output output, void *destination, size_t bytes,
                     rs_error *err) {
    rs_buffer buffer;
    return rs_outputs_check_read(outputs, output, destination, bytes, &buffer, err) &&
           outputs->loose.read(outputs->loose.index, destination, buffer.data, buffer.bytes, err);
}

static bool find_views(const rs_outputs *self, rs_output output, uint32_t first, uint32_t count,
                       rs_buffer *buffer, rs_error *err) {
    if (!rs_outputs_get(self, output, buffer, err)) return false;
    if (count == 0 || (uint64_t)first + count > self->views)
        return rs_fail(err, RS_ERR_ARGUMENT, "cannot take %u views from view %u on: there are %u",
                       count, first, self->views);
    buffer->data = start_of(self, output, (size_t)first * self->width * self->height);
    buffer->bytes = buffer->bytes / self->views * count;
    return true;
}

bool rs_outputs_read_views(const rs_outputs *outputs, rs_output output, uint32_t first,
                           uint32_t count, void *destination, size_t bytes, rs_error *err) {
    rs_buffer views;
    return find_views(outputs, output, first, count, &views, err) &&
           check_destination(&views, destination, bytes, err) &&
           outputs->loose.read(outputs->loose.index, destination, views.data, views.bytes, err);
}

rs_outputs *rs_outputs_copy_views(const rs_outputs *outputs, rs_output output, uint32_t first,
                                  uint32_t count, rs_error *err) {
    rs_buffer views;
    if (!find_views(outputs, output, first, count, &views, err)) return NULL;
    const rs_loose_memory loose = outputs->loose;
    rs_outputs *copy = rs_alloc(1, sizeof *copy, err);
    if (!copy) return NULL;
    *copy = (rs_outputs){.loose = loose,
                         .kinds = output,
                         .width = views.width,
                         .height = views.height,
                         .views = count,
                         .batch_of_one = outputs->batch_of_one};
    deal(copy, output);
    copy->pool.capacity = copy->pool.used;
    copy->pool.memory = loose.allocate(loose.index, copy->pool.capacity, err);
    deal(copy, output);
    if (copy->pool.memory &&
        loose.read(loose.index, start_of(copy, output, 0), views.data, views.bytes, err))
        return copy;
    rs_outputs_destroy(copy);
    return NULL;
}

void rs_outputs_destroy(rs_outputs *outputs) {
    if (outputs && outputs->pool.memory)
        outputs->loose.release(outputs->loose.index, outputs->pool.memory);
    free(outputs);
}
