#include "io/png_write.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>

#include "io/output_file.h"

enum { CHANNELS = 4, FASTEST_LEVEL = 1 };

_Static_assert((CHANNELS * RS_MAX_IMAGE_SIZE + 1LL) * RS_MAX_IMAGE_SIZE < INT_MAX / 4 * 3,
               "stb holds the size of the filtered rows, and of their zlib stream, in an int");

/* stb forgets the stream if its last allocation fails, and its hook takes no context. */
static _Thread_local unsigned char *last_stream;

/* A zlib stream, which stb frees. Ten times as fast as stb's own, and smaller. */
static unsigned char *compress_rows(const unsigned char *rows, int size, int *compressed_size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    if (!compressor) return NULL;
    const size_t room = libdeflate_zlib_compress_bound(compressor, (size_t)size);
    unsigned char *stream = last_stream = malloc(room);
    if (stream)
        *compressed_size =
            (int)libdeflate_zlib_compress(compressor, rows, (size_t)size, stream, room);
    libdeflate_free_compressor(compressor);
    return stream;
}

/* PNG's Sub filter suits renders, and trying all five on each row would triple the time. stb takes
 * the choice from a global. The macro makes it read this one, which is never written, and leaves
 * its own default to a variable that nothing reads. */
static int sub_filter = 1;
#define stbi_write_force_png_filter sub_filter, unread_filter __attribute__((unused))

#define STBIW_ZLIB_COMPRESS(rows, size, compressed_size, level)                                    \
    compress_rows(rows, size, compressed_size)
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, (size_t)(size))
#define STBIW_ASSERT(condition) ((void)0)
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include <stb_image_write.h>
#pragma GCC diagnostic pop

bool rs_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height,
                  rs_error *err) {
    int size = 0;
    last_stream = NULL;
    uint8_t *png = stbi_write_png_to_mem(rgba, 0, (int)width, (int)height, CHANNELS, &size);
    if (!png) {
        free(last_stream);
        return rs_fail(err, RS_ERR_MEMORY, "cannot write %s: out of memory", path);
    }
    const bool ok = rs_write_file(path, &(rs_bytes){png, (size_t)size}, 1, err);
    free(png);
    return ok;
}
