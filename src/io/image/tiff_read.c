/* TIFF and BigTIFF, through libtiff. Of several pages, the first. libtiff's own RGBA interface is
 * not used: it reads no floats, premultiplies alpha, and does not transpose. */
#include <string.h>

#include "io/image/decoder.h"

static bool recognizes(rs_bytes file) {
    static const char signatures[][4] = {
        {'I', 'I', 42, 0}, {'M', 'M', 0, 42}, {'I', 'I', 43, 0}, {'M', 'M', 0, 43}};
    for (size_t i = 0; file.size >= 4 && i < RS_COUNT_OF(signatures); i++)
        if (memcmp(file.data, signatures[i], 4) == 0) return true;
    return false;
}

#ifdef RS_WITH_TIFF

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tiffio.h>

#include "io/image/orientation.h"
#include "io/image/tiff_pixels.h"

/* Unused samples and a tile's padding are decompressed too, so these keep the work near the size of
 * the picture. */
enum { MAX_SAMPLES = 16, MAX_TILE_PADDING = 4096 };

typedef struct tiff_reader {
    TIFF *tiff;
    rs_bytes file;
    uint64_t position;
    bool passed_end;
    char reason[128]; /* libtiff's last error */
    rs_error *err;

    uint32_t width, height; /* as stored */
    rs_orientation orientation;
    rs_tiff_format format;

    /* A chunk is a strip or a tile, of one plane. */
    bool tiled;
    uint32_t chunk_width, chunk_height;
    size_t chunk_bytes, row_bytes;
} tiff_reader;

/* ---- The file, in memory -------------------------------------------------------------------- */

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t size) {
    tiff_reader *reader = handle;
    if (reader->position > reader->file.size ||
        (uint64_t)size > reader->file.size - reader->position) {
        reader->passed_end = true;
        return 0;
    }
    memcpy(out, reader->file.data + reader->position, (size_t)size);
    reader->position += (uint64_t)size;
    return size;
}

static tmsize_t write_nothing(thandle_t handle, void *data, tmsize_t size) {
    (void)handle;
    (void)data;
    (void)size;
    return -1;
}

static toff_t size_of(thandle_t handle) {
    return ((const tiff_reader *)handle)->file.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    tiff_reader *reader = handle;
    if (whence == SEEK_CUR) offset += reader->position;
    if (whence == SEEK_END) offset += reader->file.size;
    return reader->position = offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

/* True keeps the message from the process's handlers, which print. Warnings have no `user`. */
__attribute__((format(printf, 4, 0))) static int
on_message(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments) {
    (void)tiff;
    (void)module;
    tiff_reader *reader = user;
    if (reader) (void)vsnprintf(reader->reason, sizeof reader->reason, format, arguments);
    return true;
}

static bool describe_failure(const tiff_reader *reader) {
    if (reader->passed_end) return rs_image_truncated(reader->err);
    return rs_image_damaged(*reader->reason ? reader->reason : "libtiff cannot read it",
                            reader->err);
}

static uint32_t short_tag(const tiff_reader *reader, uint32_t tag, uint16_t otherwise) {
    (void)TIFFGetField(reader->tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_tag(const tiff_reader *reader, uint32_t tag, uint32_t otherwise) {
    (void)TIFFGetField(reader->tiff, tag, &otherwise);
    return otherwise;
}

/* The caller closes it, even on failure. */
static bool open_tiff(tiff_reader *reader) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return rs_image_out_of_memory(reader->err);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    reader->tiff = TIFFClientOpenExt("TIFF", "r", reader, read_bytes, write_nothing, seek,
                                     close_nothing, size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    /* libtiff goes on without a tag that is cut off, even a palette. */
    if (!reader->tiff || reader->passed_end) return describe_failure(reader);
    reader->width = long_tag(reader, TIFFTAG_IMAGEWIDTH, 0);
    reader->height = long_tag(reader, TIFFTAG_IMAGELENGTH, 0);
    reader->orientation = rs_orientation_of_tag(short_tag(reader, TIFFTAG_ORIENTATION, 0));
    return true;
}

static void close_tiff(const tiff_reader *reader) {
    if (reader->tiff) TIFFClose(reader->tiff);
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    tiff_reader reader = {.file = file, .err = err};
    const bool ok = open_tiff(&reader);
    image->width = reader.orientation.swap ? reader.height : reader.width;
    image->height = reader.orientation.swap ? reader.width : reader.height;
    close_tiff(&reader);
    return ok;
}

/* ---- Tags ----------------------------------------------------------------------------------- */

static bool not_read(const tiff_reader *reader, const char *tag, uint32_t value) {
    return rs_fail(reader->err, RS_ERR_FORMAT,
                   "TIFF with a %s of %u is not read; save the image as RGB, with LZW or ZIP", tag,
                   value);
}

/* Entries have 16 bits, but some writers store bytes in them. */
static bool read_palette(tiff_reader *reader) {
    rs_tiff_format *format = &reader->format;
    const uint16_t **palette = format->palette;
    if (format->floats || format->bits > 16 ||
        !TIFFGetField(reader->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return rs_image_damaged("it has no palette", reader->err);
    for (size_t i = 0; i < (size_t)3 << format->bits; i++)
        if (palette[i % 3][i / 3] > UINT8_MAX) format->palette_shift = 8;
    return true;
}

static bool read_color(tiff_reader *reader, uint32_t samples) {
    static const struct {
        uint32_t photometric;
        rs_tiff_color color;
        uint32_t colors;
    } known[] = {{PHOTOMETRIC_MINISBLACK, RS_TIFF_GRAY, 1},
                 {PHOTOMETRIC_MINISWHITE, RS_TIFF_INVERTED_GRAY, 1},
                 {PHOTOMETRIC_PALETTE, RS_TIFF_PALETTE, 1},
                 {PHOTOMETRIC_RGB, RS_TIFF_RGB, 3},
                 {PHOTOMETRIC_SEPARATED, RS_TIFF_CMYK, 4}};
    uint32_t photometric = short_tag(reader, TIFFTAG_PHOTOMETRIC,
                                     samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (photometric == PHOTOMETRIC_YCBCR && !reader->format.planar &&
        short_tag(reader, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
        TIFFSetField(reader->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;
    for (size_t i = 0; i < RS_COUNT_OF(known); i++) {
        if (known[i].photometric != photometric) continue;
        reader->format.color = known[i].color;
        reader->format.colors = reader->format.channels = known[i].colors;
        if (samples < known[i].colors) return not_read(reader, "SamplesPerPixel", samples);
        return photometric != PHOTOMETRIC_PALETTE || read_palette(reader);
    }
    return not_read(reader, "PhotometricInterpretation", photometric);
}

/* Returns whether the alpha is only presumed: Photoshop saves an alpha channel with no stated
 * meaning, so the one sample after the colours is taken for it. */
static bool find_alpha(tiff_reader *reader, uint32_t samples) {
    rs_tiff_format *format = &reader->format;
    uint16_t count = 0;
    const uint16_t *meanings = NULL;
    (void)TIFFGetField(reader->tiff, TIFFTAG_EXTRASAMPLES, &count, &meanings);
    for (uint32_t i = 0; i < count && format->colors + i < samples; i++) {
        if (meanings[i] == EXTRASAMPLE_UNSPECIFIED) continue;
        format->alpha_sample = format->colors + i;
        format->premultiplied = meanings[i] == EXTRASAMPLE_ASSOCALPHA;
        format->channels++;
        return false;
    }
    if (samples != format->colors + 1) return false;
    format->alpha_sample = format->channels++;
    return true;
}

static bool read_format(tiff_reader *reader, bool *presumed_alpha) {
    const uint32_t samples = short_tag(reader, TIFFTAG_SAMPLESPERPIXEL, 1);
    const uint32_t bits = short_tag(reader, TIFFTAG_BITSPERSAMPLE, 1);
    const uint32_t type = short_tag(reader, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const bool floats = type == SAMPLEFORMAT_IEEEFP;
    reader->format = (rs_tiff_format){.bits = bits,
                                      .step = samples,
                                      .planar = short_tag(reader, TIFFTAG_PLANARCONFIG, 0) ==
                                                PLANARCONFIG_SEPARATE,
                                      .floats = floats};
    if (!floats && type != SAMPLEFORMAT_UINT && type != SAMPLEFORMAT_VOID)
        return not_read(reader, "SampleFormat", type);
    if (bits != 32 && (floats ? bits != 16 && bits != 64 : bits == 0 || bits > 16))
        return not_read(reader, "BitsPerSample", bits);
    if (samples > MAX_SAMPLES)
        return rs_fail(reader->err, RS_ERR_LIMIT, "a pixel has %u samples; the limit is %d",
                       samples, MAX_SAMPLES);
    if (!read_color(reader, samples)) return false;
    *presumed_alpha = find_alpha(reader, samples);
    return true;
}

/* The most bytes that one compressed byte stands for, or 0 for a scheme that is not read. JBIG's
 * library, for one, aborts when it runs out of memory. */
static size_t best_ratio(uint32_t compression) {
    switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_JPEG:
    case COMPRESSION_LZW: return 4096;
    case COMPRESSION_CCITTRLE:
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
    case COMPRESSION_LZMA:
    case COMPRESSION_WEBP:
    case COMPRESSION_ZSTD: return 32768;
    default: return 0;
    }
}

static bool read_layout(tiff_reader *reader) {
    TIFF *tiff = reader->tiff;
    reader->tiled = TIFFIsTiled(tiff);
    if (reader->tiled) {
        reader->chunk_width = long_tag(reader, TIFFTAG_TILEWIDTH, 0);
        reader->chunk_height = long_tag(reader, TIFFTAG_TILELENGTH, 0);
        if (reader->chunk_width > reader->width + MAX_TILE_PADDING ||
            reader->chunk_height > reader->height + MAX_TILE_PADDING)
            return rs_fail(reader->err, RS_ERR_LIMIT,
                           "a tile is %ux%u; the limit is %d pixels a side more than the image",
                           reader->chunk_width, reader->chunk_height, MAX_TILE_PADDING);
    } else {
        const uint32_t rows = long_tag(reader, TIFFTAG_ROWSPERSTRIP, reader->height);
        reader->chunk_width = reader->width;
        reader->chunk_height = rows < reader->height ? rows : reader->height;
    }
    reader->row_bytes = (size_t)(reader->tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff));
    reader->chunk_bytes = (size_t)(reader->tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
    return (reader->row_bytes && reader->chunk_height &&
            reader->chunk_bytes / reader->row_bytes >= reader->chunk_height) ||
           describe_failure(reader);
}

/* Allocates the texels, if every chunk is in the file and the file can hold them all. */
static bool allocate(const tiff_reader *reader, rs_image_data *image) {
    TIFF *tiff = reader->tiff;
    const uint32_t compression = short_tag(reader, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    const size_t ratio = best_ratio(compression), size = reader->file.size;
    if (!ratio || !TIFFIsCODECConfigured((uint16_t)compression))
        return not_read(reader, "Compression", compression);
    const uint32_t count = reader->tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        if (offset > size || TIFFGetStrileByteCount(tiff, i) > size - offset)
            return rs_image_truncated(reader->err);
    }
    /* The last strip of a plane may be short, but strips are over half full on average. */
    const double bytes = (double)reader->chunk_bytes * count / (reader->tiled ? 1 : 2);
    const size_t least_size = (size_t)fmin(bytes / (double)ratio, (double)size + 1);
    return rs_allocate_texels(reader->file, least_size, image, reader->err);
}

/* ---- Pixels --------------------------------------------------------------------------------- */

static bool read_chunk(const tiff_reader *reader, uint32_t left, uint32_t top, uint32_t channel,
                       uint8_t *out) {
    TIFF *tiff = reader->tiff;
    const rs_tiff_format *format = &reader->format;
    const uint16_t plane = (uint16_t)(channel < format->colors ? channel : format->alpha_sample);
    const tmsize_t size =
        reader->tiled ? TIFFReadTile(tiff, out, left, top, 0, plane)
                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), out, -1);
    return size > 0 || describe_failure(reader);
}

static uint8_t *texel_of(const tiff_reader *reader, size_t x, size_t y,
                         const rs_image_data *image) {
    if (reader->orientation.mirror_x) x = reader->width - 1 - x;
    if (reader->orientation.mirror_y) y = reader->height - 1 - y;
    return image->texels +
           4 * (reader->orientation.swap ? x * image->width + y : y * image->width + x);
}

static void convert_chunk(const tiff_reader *reader, const uint8_t *planes, size_t left, size_t top,
                          const rs_image_data *image) {
    const rs_tiff_format *format = &reader->format;
    for (size_t y = 0; y < reader->chunk_height && top + y < reader->height; y++) {
        const uint8_t *rows[RS_TIFF_MAX_CHANNELS];
        for (size_t c = 0; c < format->channels; c++)
            rows[c] =
                planes + (format->planar ? c * reader->chunk_bytes : 0) + y * reader->row_bytes;
        for (size_t x = 0; x < reader->chunk_width && left + x < reader->width; x++)
            rs_tiff_convert(format, rows, x, image->linear,
                            texel_of(reader, left + x, top + y, image));
    }
}

static bool read_pixels(const tiff_reader *reader, const rs_image_data *image) {
    const uint32_t count = reader->format.planar ? reader->format.channels : 1;
    uint8_t *planes = rs_alloc(count, reader->chunk_bytes, reader->err);
    bool ok = planes != NULL;
    for (uint32_t top = 0; ok && top < reader->height; top += reader->chunk_height)
        for (uint32_t left = 0; ok && left < reader->width; left += reader->chunk_width) {
            for (uint32_t c = 0; ok && c < count; c++)
                ok = read_chunk(reader, left, top, c, planes + c * reader->chunk_bytes);
            if (ok) convert_chunk(reader, planes, left, top, image);
        }
    free(planes);
    return ok;
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    tiff_reader reader = {.file = file, .err = err};
    bool presumed_alpha = false;
    const bool ok = open_tiff(&reader) && read_format(&reader, &presumed_alpha) &&
                    read_layout(&reader) && allocate(&reader, image) && read_pixels(&reader, image);
    if (ok && presumed_alpha) rs_make_opaque_if_alpha_is_zero(image);
    close_tiff(&reader);
    return ok;
}

const rs_image_decoder rs_tiff_decoder = {recognizes, read_size, decode};

#else

static bool refuse(rs_bytes file, rs_image_data *image, rs_error *err) {
    (void)file;
    (void)image;
    return rs_fail(err, RS_ERR_FORMAT,
                   "this build reads no TIFF, which needs libtiff-dev 4.5 or newer");
}

const rs_image_decoder rs_tiff_decoder = {recognizes, refuse, refuse};

#endif
