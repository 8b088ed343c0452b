/* A frame's outputs, or any bytes, to files. */
#include <stdlib.h>

#include "base/memory.h"
#include "io/npy_write.h"
#include "io/output_file.h"
#include "io/png_write.h"

static bool write_output(const char *path, rs_output output, const void *pixels, uint32_t width,
                         uint32_t height, rs_error *err) {
    switch (output) {
    case RS_OUTPUT_COLOR: return rs_write_png(path, pixels, width, height, err);
    case RS_OUTPUT_DEPTH: return rs_write_npy(path, pixels, RS_NPY_FLOAT32, width, height, 1, err);
    case RS_OUTPUT_LINEAR: return rs_write_npy(path, pixels, RS_NPY_FLOAT32, width, height, 4, err);
    case RS_OUTPUT_ALBEDO:
    case RS_OUTPUT_NORMALS:
        return rs_write_npy(path, pixels, RS_NPY_FLOAT32, width, height, 3, err);
    case RS_OUTPUT_IDS: return rs_write_npy(path, pixels, RS_NPY_INT32, width, height, 2, err);
    }
    return rs_fail(err, RS_ERR_ARGUMENT, "%d is not one rs_output", (int)output);
}

static bool check_path(const char *path, rs_error *err) {
    return (path && *path) || rs_fail(err, RS_ERR_ARGUMENT, "the path to save to is empty");
}

bool rs_renderer_save(rs_renderer *renderer, rs_output output, const char *path, rs_error *err) {
    if (!check_path(path, err)) return false;
    rs_buffer buffer;
    if (!rs_renderer_output(renderer, output, &buffer, err)) return false;
    buffer.height *= buffer.views;
    if (!buffer.on_device)
        return write_output(path, output, buffer.data, buffer.width, buffer.height, err);

    void *copy = rs_alloc(buffer.bytes, 1, err);
    const bool ok = copy && rs_renderer_read(renderer, output, copy, buffer.bytes, err) &&
                    write_output(path, output, copy, buffer.width, buffer.height, err);
    free(copy);
    return ok;
}

bool rs_save_bytes(const void *data, size_t bytes, const char *path, rs_error *err) {
    if (!check_path(path, err) || (bytes && !rs_given(data, err))) return false;
    return rs_write_file(path, &(rs_bytes){data, bytes}, bytes ? 1 : 0, err);
}
