#include "render/outputs.h"

#include <stdlib.h>

/* By the number of their bit. */
static const struct {
    const char *name;
    size_t pixel_bytes; /* of the attribute, for each channel */
    rs_attribute_level level;
} KINDS[RS_OUTPUT_KINDS] = {{"colour", 4, RS_ATTRIBUTES_NONE},
                            {"depth", 4, RS_ATTRIBUTES_VISIBILITY},
                            {"normals", 12, RS_ATTRIBUTES_GEOMETRY},
                            {"ids", 8, RS_ATTRIBUTES_VISIBILITY},
                            {"linear colour", 16, RS_ATTRIBUTES_NONE},
                            {"albedo", 12, RS_ATTRIBUTES_MATERIAL},
                            {"position", 12, RS_ATTRIBUTES_GEOMETRY},
                            {"UV", 8, RS_ATTRIBUTES_GEOMETRY},
                            {"barycentrics", 12, RS_ATTRIBUTES_GEOMETRY},
                            {"roughness", 4, RS_ATTRIBUTES_MATERIAL},
                            {"metallic", 4, RS_ATTRIBUTES_MATERIAL},
                            {"emission", 12, RS_ATTRIBUTES_MATERIAL},
                            {"mask", 1, RS_ATTRIBUTES_VISIBILITY},
                            {"mapped normals", 12, RS_ATTRIBUTES_MATERIAL},
                            {"camera normals", 12, RS_ATTRIBUTES_GEOMETRY},
                            {"camera mapped normals", 12, RS_ATTRIBUTES_MATERIAL},
                            {"flow", 8, RS_ATTRIBUTES_NONE},
                            {"attribute", 4, RS_ATTRIBUTES_GEOMETRY}};

static size_t pixel_bytes_of(const rs_outputs *self, int kind) {
    const bool has_channels = 1 << kind == RS_OUTPUT_ATTRIBUTE;
    return KINDS[kind].pixel_bytes * (has_channels ? self->attribute_channels : 1);
}

static size_t bytes_of(const rs_outputs *self, int kind) {
    return pixel_bytes_of(self, kind) * self->width * self->height * self->views; /* up to 2^60 */
}

static size_t room_for(const rs_outputs *self, uint32_t kinds, int kind) {
    const size_t bytes = kinds >> kind & 1 ? bytes_of(self, kind) : 0;
    return (bytes + RS_BLOCK_ALIGNMENT - 1) / RS_BLOCK_ALIGNMENT * RS_BLOCK_ALIGNMENT;
}

void rs_outputs_release(rs_outputs *self, rs_allocator *allocator) {
    if (!self->block) return;
    allocator->in_use -= self->block->bytes;
    self->block->functions->release(self->block);
    self->block = NULL;
}

static bool fit_block(rs_outputs *self, rs_allocator *allocator, size_t bytes, rs_error *err) {
    if (self->block && self->block->bytes >= bytes && !self->block->captured) return true;
    rs_outputs_release(self, allocator);
    if (!rs_allocator_charge(allocator, bytes, err)) return false;
    self->block = allocator->device->create_block(allocator->device, bytes, err);
    if (!self->block) allocator->in_use -= bytes;
    return self->block != NULL;
}

bool rs_outputs_lay_out(rs_outputs *self, rs_allocator *allocator, const rs_view *view,
                        uint32_t views, uint32_t worlds, uint32_t attribute_channels,
                        rs_error *err) {
    *self = (rs_outputs){self->block,
                         .width = view->width,
                         .height = view->height,
                         .views = views,
                         .attribute_channels = attribute_channels,
                         .worlds = worlds};
    if (!view->outputs && !worlds) return true;
    if (view->outputs & RS_OUTPUT_ATTRIBUTE && !attribute_channels)
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the attribute output has no values to show; set the attribute of a mesh");
    size_t offsets[RS_OUTPUT_KINDS + 1] = {0};
    for (int kind = 0; kind < RS_OUTPUT_KINDS; kind++)
        offsets[kind + 1] = offsets[kind] + room_for(self, view->outputs, kind);
    if (!fit_block(self, allocator, offsets[RS_OUTPUT_KINDS] + worlds * sizeof *self->faults, err))
        return rs_fail_in(err, "cannot hold %u image%s of %ux%u", views, views == 1 ? "" : "s",
                          view->width, view->height);
    if (!allocator->device->acquire(allocator->device, self->block, err)) return false;
    for (int kind = 0; kind < RS_OUTPUT_KINDS; kind++)
        self->images[kind] = self->block->memory + offsets[kind];
    self->faults = (uint32_t *)(self->block->memory + offsets[RS_OUTPUT_KINDS]);
    self->acquired = true;
    return true;
}

static void *start_of(const rs_outputs *self, uint32_t output, size_t pixel) {
    if (!output) return NULL;
    const int kind = rs_lowest_bit(output);
    return self->images[kind] + pixel * pixel_bytes_of(self, kind);
}

static rs_attribute_level level_of(uint32_t kinds) {
    rs_attribute_level level = RS_ATTRIBUTES_NONE;
    for (int kind = 0; kind < RS_OUTPUT_KINDS; kind++)
        if (kinds >> kind & 1 && KINDS[kind].level > level) level = KINDS[kind].level;
    return level;
}

void rs_outputs_aim(const rs_outputs *self, uint32_t kinds, uint32_t view, uint32_t row,
                    rs_frame *frame) {
    const size_t pixel = ((size_t)view * self->height + row) * self->width;
    frame->colors.color = start_of(self, kinds & RS_OUTPUT_COLOR, pixel);
    frame->colors.radiance = start_of(self, kinds & RS_OUTPUT_LINEAR, pixel);
    frame->attributes = (rs_attribute_outputs){
        .level = level_of(kinds),
        .channels = self->attribute_channels,
        .depth = start_of(self, kinds & RS_OUTPUT_DEPTH, pixel),
        .ids = start_of(self, kinds & RS_OUTPUT_IDS, pixel),
        .mask = start_of(self, kinds & RS_OUTPUT_MASK, pixel),
        .position = start_of(self, kinds & RS_OUTPUT_POSITION, pixel),
        .barycentrics = start_of(self, kinds & RS_OUTPUT_BARYCENTRICS, pixel),
        .normals = start_of(self, kinds & RS_OUTPUT_NORMALS, pixel),
        .camera_normals = start_of(self, kinds & RS_OUTPUT_CAMERA_NORMALS, pixel),
        .uv = start_of(self, kinds & RS_OUTPUT_UV, pixel),
        .attribute = start_of(self, kinds & RS_OUTPUT_ATTRIBUTE, pixel),
        .albedo = start_of(self, kinds & RS_OUTPUT_ALBEDO, pixel),
        .emission = start_of(self, kinds & RS_OUTPUT_EMISSION, pixel),
        .mapped_normals = start_of(self, kinds & RS_OUTPUT_MAPPED_NORMALS, pixel),
        .camera_mapped_normals = start_of(self, kinds & RS_OUTPUT_CAMERA_MAPPED_NORMALS, pixel),
        .roughness = start_of(self, kinds & RS_OUTPUT_ROUGHNESS, pixel),
        .metallic = start_of(self, kinds & RS_OUTPUT_METALLIC, pixel),
        .flow = start_of(self, kinds & RS_OUTPUT_FLOW, pixel)};
}

/* A larger block could pass the renderer's memory limit. */
static bool recycle(rs_block *spent, const rs_block *last) {
    return spent->bytes <= last->bytes && spent->backend == last->backend &&
           spent->device == last->device && !spent->captured && spent->functions->recycle(spent);
}

rs_outputs *rs_outputs_take(rs_outputs *self, rs_allocator *allocator, rs_outputs *spent,
                            rs_error *err) {
    if (!self->kinds) {
        rs_error_set(err, RS_ERR_ARGUMENT, "there are no outputs to take; render a frame first");
        rs_outputs_destroy(spent);
        return NULL;
    }
    rs_outputs *taken = spent ? spent : rs_alloc(1, sizeof *taken, err);
    if (!taken) return NULL;
    rs_block *next = spent && recycle(spent->block, self->block) ? spent->block : NULL;
    if (spent && !next) spent->block->functions->release(spent->block);
    allocator->in_use -= self->block->bytes - (next ? next->bytes : 0);
    *taken = *self;
    *self = (rs_outputs){.block = next};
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
    *buffer =
        (rs_buffer){.data = outputs->images[kind],
                    .bytes = bytes_of(outputs, kind),
                    .width = outputs->width,
                    .height = outputs->height,
                    .on_device = outputs->block->backend == RS_BACKEND_CUDA,
                    .views = outputs->views,
                    .batch_of_one = outputs->batch_of_one,
                    .channels = output == RS_OUTPUT_ATTRIBUTE ? outputs->attribute_channels : 0};
    return true;
}

bool rs_outputs_wait(const rs_outputs *outputs, rs_error *err) {
    return rs_given(outputs, err) && outputs->block->functions->wait(outputs->block, err);
}

bool rs_outputs_use_on_stream(rs_outputs *outputs, void *stream, rs_error *err) {
    return rs_given(outputs, err) &&
           outputs->block->functions->use_on_stream(outputs->block, stream, err);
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
           outputs->block->functions->read(outputs->block, destination, buffer.data, buffer.bytes,
                                           err);
}

bool rs_outputs_faults(const rs_outputs *outputs, rs_buffer *buffer, rs_error *err) {
    if (!rs_given(outputs, err) || !rs_given(buffer, err)) return false;
    if (!outputs->worlds) return rs_fail(err, RS_ERR_ARGUMENT, "the frame has no worlds");
    *buffer = (rs_buffer){.data = outputs->faults,
                          .bytes = outputs->worlds * sizeof *outputs->faults,
                          .width = 1,
                          .height = 1,
                          .on_device = outputs->block->backend == RS_BACKEND_CUDA,
                          .views = outputs->worlds};
    return true;
}

bool rs_outputs_read_faults(const rs_outputs *outputs, uint32_t *faults, uint32_t count,
                            rs_error *err) {
    rs_buffer buffer;
    return rs_outputs_faults(outputs, &buffer, err) &&
           check_destination(&buffer, faults, count * sizeof *faults, err) &&
           outputs->block->functions->read(outputs->block, faults, buffer.data, buffer.bytes, err);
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
           outputs->block->functions->read(outputs->block, destination, views.data, views.bytes,
                                           err);
}

rs_outputs *rs_outputs_copy_views(const rs_outputs *outputs, rs_output output, uint32_t first,
                                  uint32_t count, rs_error *err) {
    rs_buffer views;
    if (!find_views(outputs, output, first, count, &views, err)) return NULL;
    rs_outputs *copy = rs_alloc(1, sizeof *copy, err);
    if (!copy) return NULL;
    rs_block *block = outputs->block->functions->copy(outputs->block, views.data, views.bytes, err);
    if (!block) {
        free(copy);
        return NULL;
    }
    *copy = (rs_outputs){.block = block,
                         .kinds = output,
                         .width = views.width,
                         .height = views.height,
                         .views = count,
                         .attribute_channels = views.channels,
                         .batch_of_one = outputs->batch_of_one};
    copy->images[rs_lowest_bit(output)] = block->memory;
    return copy;
}

void rs_outputs_destroy(rs_outputs *outputs) {
    if (outputs) outputs->block->functions->release(outputs->block);
    free(outputs);
}
