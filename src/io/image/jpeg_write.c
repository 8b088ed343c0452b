#include "io/image/jpeg_write.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/output_file.h"

#define STBIW_ASSERT(condition) ((void)0)
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

typedef struct jpeg_stream {
    RS_LIST(uint8_t) bytes;
    bool failed;
} jpeg_stream;

static void append(void *context, void *data, int size) {
    jpeg_stream *stream = context;
    const size_t total = stream->bytes.count + (size_t)size;
    if (total > stream->bytes.capacity && !RS_LIST_RESERVE(&stream->bytes, total, NULL)) {
        stream->failed = true;
        return;
    }
    memcpy(stream->bytes.items + stream->bytes.count, data, (size_t)size);
    stream->bytes.count = total;
}

static bool is_opaque(const uint8_t *rgba, size_t pixels) {
    uint8_t alpha = UINT8_MAX;
    for (size_t i = 0; i < pixels; i++) alpha &= rgba[4 * i + 3];
    return alpha == UINT8_MAX;
}

bool rs_write_jpeg(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                   uint32_t quality, rs_error *err) {
    if (!is_opaque(rgba, (size_t)width * height))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "cannot write %s: JPEG has no transparency; use PNG, or a background colour",
                       path);
    jpeg_stream stream = {0};
    const bool made =
        stbi_write_jpg_to_func(append, &stream, (int)width, (int)height, 4, rgba, (int)quality);
    const bool ok =
        made && !stream.failed
            ? rs_write_file(path, &(rs_bytes){stream.bytes.items, stream.bytes.count}, 1, err)
            : rs_fail(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    free(stream.bytes.items);
    return ok;
}
