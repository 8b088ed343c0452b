/* OpenEXR, through its core library: the largest level of the first part. The library decompresses
 * a chunk, and its channels are taken from the layout that "OpenEXR File Layout" gives, since the
 * library's own unpacking of a subset of them crashes in some releases. */
#include "io/image/exr_read.h"

#include <string.h>

#include "io/image/decoder.h"

bool rs_is_exr(rs_bytes file) {
    return file.size >= 4 && memcmp(file.data, "v/1\1", 4) == 0;
}

#ifdef RS_WITH_OPENEXR

#include <errno.h>
#include <openexr.h>
#include <stdlib.h>
#include <strings.h>

#include "kernels/core/array.h"

enum { PART = 0, ALPHA = 3, ABSENT = -1, OFFSET_BYTES = 8 };

typedef struct exr_reader {
    exr_context_t context;
    rs_bytes file;
    rs_error *err;

    exr_attr_box2i_t data, display;
    exr_compression_t compression;
    bool tiled;
    int32_t chunk_width, chunk_height, columns, rows;

    const exr_attr_chlist_t *channels;
    int chosen[4];     /* the channels of R, G, B and A, or ABSENT */
    size_t offsets[4]; /* the bytes in a pixel of the channels before each */
    size_t pixel_bytes;
} exr_reader;

static int64_t read_at(exr_const_context_t context, void *user, void *out, uint64_t size,
                       uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    const rs_bytes *file = user;
    if (offset >= file->size) return 0;
    if (size > file->size - offset) size = file->size - offset;
    if (size) memcpy(out, file->data + offset, size);
    return (int64_t)size;
}

static int64_t size_of(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const rs_bytes *)user)->size;
}

/* The default handler prints. */
static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context;
    (void)code;
    (void)message;
}

static bool check(const exr_reader *reader, exr_result_t result) {
    if (result == EXR_ERR_SUCCESS) return true;
    /* The library gives this code for some damage too. */
    if (result == EXR_ERR_OUT_OF_MEMORY && errno == ENOMEM)
        return rs_image_out_of_memory(reader->err);
    return rs_fail(reader->err, RS_ERR_FORMAT, "the OpenEXR image is damaged or truncated (%s)",
                   exr_get_default_error_message(result));
}

static bool not_read(const exr_reader *reader, const char *what) {
    return rs_fail(reader->err, RS_ERR_FORMAT,
                   "OpenEXR with %s is not read; save the image as RGB, with ZIP or PIZ", what);
}

/* ---- Channels ------------------------------------------------------------------------------- */

static const char *name_of(const exr_reader *reader, int channel) {
    return reader->channels->entries[channel].name.str;
}

/* The length of "diffuse." in "diffuse.R". */
static size_t layer_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot + 1 - name) : 0;
}

/* The channel called `part` in the layer of the channel called `sibling`. */
static int find_channel(const exr_reader *reader, const char *sibling, const char *part) {
    const size_t length = layer_length(sibling);
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const char *name = name_of(reader, i);
        if (strncmp(name, sibling, length) == 0 && strcasecmp(name + length, part) == 0) return i;
    }
    return ABSENT;
}

/* A channel of the layer to read: the unnamed one, or else the only one with colours. */
static bool choose_layer(const exr_reader *reader, const char **sibling) {
    *sibling = "";
    if (find_channel(reader, "", "R") != ABSENT || find_channel(reader, "", "Y") != ABSENT)
        return true;
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const char *name = name_of(reader, i);
        if (strcasecmp(name + layer_length(name), "R") != 0) continue;
        if (**sibling)
            return rs_fail(reader->err, RS_ERR_FORMAT,
                           "the OpenEXR image has several layers of colour, as in %s and %s; save "
                           "one of them by itself",
                           *sibling, name);
        *sibling = name;
    }
    return true;
}

static bool choose_channels(exr_reader *reader) {
    static const char *const parts[] = {"R", "G", "B", "A"};
    const char *layer;
    int *chosen = reader->chosen;
    if (!choose_layer(reader, &layer)) return false;
    for (int c = 0; c < 4; c++) chosen[c] = find_channel(reader, layer, parts[c]);
    if (reader->channels->num_channels == 1) {
        chosen[0] = chosen[1] = chosen[2] = 0;
    } else if (chosen[0] == ABSENT) {
        if (find_channel(reader, layer, "RY") != ABSENT) return not_read(reader, "chroma channels");
        chosen[0] = chosen[1] = chosen[2] = find_channel(reader, layer, "Y");
    }
    return chosen[0] != ABSENT || not_read(reader, "neither R nor Y among its channels");
}

/* Before 3.3 the library has no DWA, or gives wrong values for floats and for named layers. */
static bool misreads(const exr_reader *reader, const exr_attr_chlist_entry_t *channel) {
    if (reader->compression != EXR_COMPRESSION_DWAA && reader->compression != EXR_COMPRESSION_DWAB)
        return false;
    int major, minor, patch;
    const char *extra;
    exr_get_library_version(&major, &minor, &patch, &extra);
    return major == 3 && minor < 3 &&
           (channel->pixel_type != EXR_PIXEL_HALF || layer_length(channel->name.str));
}

static bool library_is_too_old(const exr_reader *reader) {
    return rs_fail(reader->err, RS_ERR_FORMAT,
                   "DWA compression needs a build with OpenEXR 3.3 or newer, such as the Python "
                   "wheel; or save the image with ZIP or PIZ");
}

static bool read_channels(exr_reader *reader) {
    if (!check(reader, exr_get_channels(reader->context, PART, &reader->channels)) ||
        !choose_channels(reader))
        return false;
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &reader->channels->entries[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1)
            return not_read(reader, "subsampled channels");
        if (misreads(reader, channel)) return library_is_too_old(reader);
        for (int c = 0; c < 4; c++)
            if (reader->chosen[c] == i) reader->offsets[c] = reader->pixel_bytes;
        reader->pixel_bytes += channel->pixel_type == EXR_PIXEL_HALF ? 2 : 4;
    }
    return true;
}

/* ---- Windows and chunks --------------------------------------------------------------------- */

static int64_t width_of(exr_attr_box2i_t box) {
    return (int64_t)box.max.x - box.min.x + 1;
}

static int64_t height_of(exr_attr_box2i_t box) {
    return (int64_t)box.max.y - box.min.y + 1;
}

static bool check_size(const exr_reader *reader, int64_t width, int64_t height) {
    if (width < 1 || height < 1) return rs_image_damaged("it has no pixels", reader->err);
    return (width <= RS_MAX_IMAGE_SIZE && height <= RS_MAX_IMAGE_SIZE) ||
           rs_fail(reader->err, RS_ERR_LIMIT,
                   "the image is %lldx%lld; the limit is %d pixels a side", (long long)width,
                   (long long)height, RS_MAX_IMAGE_SIZE);
}

static bool read_layout(exr_reader *reader) {
    exr_const_context_t context = reader->context;
    exr_storage_t storage;
    if (!check(reader, exr_get_storage(context, PART, &storage)) ||
        !check(reader, exr_get_compression(context, PART, &reader->compression)) ||
        !check(reader, exr_get_data_window(context, PART, &reader->data)) ||
        !check(reader, exr_get_display_window(context, PART, &reader->display)) ||
        !check_size(reader, width_of(reader->display), height_of(reader->display)) ||
        !check_size(reader, width_of(reader->data), height_of(reader->data)))
        return false;
    reader->tiled = storage == EXR_STORAGE_TILED;
    if (!reader->tiled && storage != EXR_STORAGE_SCANLINE) return not_read(reader, "deep pixels");

    const int32_t width = (int32_t)width_of(reader->data),
                  height = (int32_t)height_of(reader->data);
    int32_t *across = &reader->chunk_width, *down = &reader->chunk_height;
    *across = width;
    if (!check(reader, reader->tiled ? exr_get_tile_sizes(context, PART, 0, 0, across, down)
                                     : exr_get_scanlines_per_chunk(context, PART, down)) ||
        !check_size(reader, *across, *down))
        return false;
    reader->columns = (width + *across - 1) / *across;
    reader->rows = (height + *down - 1) / *down;
    return (size_t)reader->columns * reader->rows * OFFSET_BYTES <= reader->file.size ||
           rs_image_truncated(reader->err);
}

/* HTJ2K's decoder prints when its data is damaged. The attribute is looked up here because the
 * library replaces a value that it does not know. */
static bool check_compression(const exr_reader *reader) {
    static const char start[] = "compression\0compression\0\1\0\0"; /* name, type and size */
    const rs_bytes file = reader->file;
    const uint8_t *found = memmem(file.data, file.size - 1, start, sizeof start);
    return !found || found[sizeof start] <= EXR_COMPRESSION_DWAB ||
           not_read(reader, "HTJ2K or a later compression");
}

/* The caller finishes the context, even on failure. */
static bool open_exr(exr_reader *reader) {
    exr_context_initializer_t stream = EXR_DEFAULT_CONTEXT_INITIALIZER;
    stream.error_handler_fn = ignore_message;
    stream.read_fn = read_at;
    stream.size_fn = size_of;
    stream.user_data = &reader->file;
    errno = 0;
    return check_compression(reader) &&
           check(reader, exr_start_read(&reader->context, "image", &stream)) &&
           read_layout(reader) && read_channels(reader);
}

/* A chunk, and where it lies in the display window. */
typedef struct placed_chunk {
    exr_chunk_info_t info;
    int64_t left, top;
} placed_chunk;

static bool find_chunk(const exr_reader *reader, int index, placed_chunk *chunk) {
    const int column = index % reader->columns, row = index / reader->columns;
    const int x = reader->data.min.x + column * reader->chunk_width;
    const int y = reader->data.min.y + row * reader->chunk_height;
    *chunk = (placed_chunk){.left = (int64_t)x - reader->display.min.x,
                            .top = (int64_t)y - reader->display.min.y};
    exr_chunk_info_t *info = &chunk->info;
    if (!check(reader,
               reader->tiled
                   ? exr_read_tile_chunk_info(reader->context, PART, column, row, 0, 0, info)
                   : exr_read_scanline_chunk_info(reader->context, PART, y, info)))
        return false;
    const size_t size = reader->file.size;
    if (info->data_offset > size || info->packed_size > size - info->data_offset)
        return rs_image_truncated(reader->err);
    const uint64_t bytes = (uint64_t)info->width * (uint64_t)info->height * reader->pixel_bytes;
    const uint64_t least = reader->compression == EXR_COMPRESSION_NONE ? bytes : 1;
    return (info->width <= reader->chunk_width && info->unpacked_size == bytes &&
            info->packed_size >= least) ||
           rs_image_damaged("a chunk has the wrong size", reader->err);
}

bool rs_read_exr_info(rs_bytes file, rs_exr_info *info, rs_error *err) {
    exr_reader reader = {.file = file, .err = err};
    bool ok = open_exr(&reader);
    placed_chunk chunk;
    for (int i = 0; ok && i < reader.columns * reader.rows; i++)
        ok = find_chunk(&reader, i, &chunk);
    if (ok) {
        exr_envmap_t map = EXR_ENVMAP_LATLONG;
        (void)exr_attr_get_envmap(reader.context, PART, "envmap", &map);
        *info =
            (rs_exr_info){(uint32_t)width_of(reader.display), (uint32_t)height_of(reader.display),
                          reader.chosen[ALPHA] != ABSENT, map == EXR_ENVMAP_CUBE};
    }
    (void)exr_finish(&reader.context);
    return ok;
}

/* ---- Pixels --------------------------------------------------------------------------------- */

static float value_at(const uint8_t *values, size_t x, exr_pixel_type_t type) {
    if (type == EXR_PIXEL_HALF) return rs_half_to_float(rs_little_endian(values + 2 * x, 2));
    const uint32_t bits = rs_little_endian(values + 4 * x, 4);
    return type == EXR_PIXEL_FLOAT ? rs_bits_float(bits) : (float)bits;
}

/* A line holds all of one channel, then all of the next. */
static void unpack_line(const exr_reader *reader, const uint8_t *line, size_t width,
                        float (*rgba)[4]) {
    for (int c = 0; c < 4; c++) {
        if (reader->chosen[c] == ABSENT) {
            for (size_t x = 0; x < width; x++) rgba[x][c] = c == ALPHA ? 1 : 0;
            continue;
        }
        const exr_pixel_type_t type = reader->channels->entries[reader->chosen[c]].pixel_type;
        const uint8_t *values = line + width * reader->offsets[c];
        for (size_t x = 0; x < width; x++) rgba[x][c] = value_at(values, x, type);
    }
}

typedef struct destination {
    rs_exr_sink *sink;
    void *context;
    float (*rgba)[4]; /* room for one line of a chunk */
} destination;

static void deliver(const exr_reader *reader, const placed_chunk *chunk, const uint8_t *lines,
                    const destination *to) {
    const int64_t width = chunk->info.width, shown = width_of(reader->display);
    const int64_t left = chunk->left > 0 ? chunk->left : 0;
    const int64_t right = chunk->left + width < shown ? chunk->left + width : shown;
    for (int64_t line = 0; left < right && line < chunk->info.height; line++) {
        const int64_t y = chunk->top + line;
        if (y < 0 || y >= height_of(reader->display)) continue;
        unpack_line(reader, lines + line * width * reader->pixel_bytes, (size_t)width, to->rgba);
        to->sink(to->context, (size_t)(y * shown + left), (size_t)(right - left),
                 to->rgba + (left - chunk->left));
    }
}

static bool decompress(const exr_reader *reader, const exr_chunk_info_t *chunk,
                       exr_decode_pipeline_t *decoder) {
    exr_const_context_t context = reader->context;
    exr_result_t result = (decoder->context ? exr_decoding_update : exr_decoding_initialize)(
        context, PART, chunk, decoder);
    if (!result) result = exr_decoding_choose_default_routines(context, PART, decoder);
    decoder->unpack_and_convert_fn = NULL;
    if (!result) result = exr_decoding_run(context, PART, decoder);
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED) return library_is_too_old(reader);
    return check(reader, result);
}

static bool read_chunks(const exr_reader *reader, const destination *to) {
    exr_decode_pipeline_t decoder = {0};
    bool ok = true;
    for (int i = 0; ok && i < reader->columns * reader->rows; i++) {
        placed_chunk chunk;
        ok = find_chunk(reader, i, &chunk);
        if (ok && chunk.info.packed_size == chunk.info.unpacked_size) /* it is stored as it is */
            deliver(reader, &chunk, reader->file.data + chunk.info.data_offset, to);
        else if (ok && (ok = decompress(reader, &chunk.info, &decoder)))
            deliver(reader, &chunk, decoder.unpacked_buffer, to);
    }
    (void)exr_decoding_destroy(reader->context, &decoder);
    return ok;
}

bool rs_read_exr_pixels(rs_bytes file, rs_exr_sink *sink, void *context, rs_error *err) {
    exr_reader reader = {.file = file, .err = err};
    destination to = {sink, context, NULL};
    if (open_exr(&reader)) to.rgba = rs_alloc((size_t)reader.chunk_width, sizeof *to.rgba, err);
    const bool ok = to.rgba && read_chunks(&reader, &to);
    free(to.rgba);
    (void)exr_finish(&reader.context);
    return ok;
}

#else

bool rs_read_exr_info(rs_bytes file, rs_exr_info *info, rs_error *err) {
    (void)file;
    (void)info;
    return rs_fail(err, RS_ERR_FORMAT,
                   "this build has no OpenEXR, which needs libopenexr-dev 3.1 or newer");
}

bool rs_read_exr_pixels(rs_bytes file, rs_exr_sink *sink, void *context, rs_error *err) {
    (void)sink;
    (void)context;
    return rs_read_exr_info(file, NULL, err);
}

#endif
