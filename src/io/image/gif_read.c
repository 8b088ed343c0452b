/* GIF, through giflib. Of an animation, the first frame. */
#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

#include "io/image/decoder.h"

enum { BEST_LZW_RATIO = 4096 }; /* pixels to a byte */

typedef struct gif_reader {
    GifFileType *gif;
    rs_bytes rest;
    bool passed_end;
    int transparent; /* an index, or NO_TRANSPARENT_COLOR */
    rs_error *err;
} gif_reader;

static bool recognizes(rs_bytes file) {
    return file.size >= 4 && memcmp(file.data, "GIF8", 4) == 0;
}

static int read_bytes(GifFileType *gif, GifByteType *out, int size) {
    gif_reader *reader = gif->UserData;
    if ((size_t)size > reader->rest.size) {
        reader->passed_end = true;
        return 0;
    }
    memcpy(out, reader->rest.data, (size_t)size);
    reader->rest = (rs_bytes){reader->rest.data + size, reader->rest.size - (size_t)size};
    return size;
}

static bool describe_failure(const gif_reader *reader, int code) {
    if (reader->passed_end) return rs_image_truncated(reader->err);
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM) return rs_image_out_of_memory(reader->err);
    const char *reason = GifErrorString(code);
    return rs_image_damaged(reason ? reason : "giflib cannot read it", reader->err);
}

static bool check(const gif_reader *reader, int result) {
    return result == GIF_OK || describe_failure(reader, reader->gif->Error);
}

static bool read_extension(gif_reader *reader) {
    int code;
    GifByteType *block = NULL; /* its length, then its bytes */
    if (!check(reader, DGifGetExtension(reader->gif, &code, &block))) return false;
    GraphicsControlBlock control;
    if (block && code == GRAPHICS_EXT_FUNC_CODE &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK)
        reader->transparent = control.TransparentColor;
    while (block)
        if (!check(reader, DGifGetExtensionNext(reader->gif, &block))) return false;
    return true;
}

/* Reads up to the pixels of the first frame. The caller closes `gif`, even on failure. */
static bool open_frame(gif_reader *reader) {
    int code = 0;
    reader->transparent = NO_TRANSPARENT_COLOR;
    reader->gif = DGifOpen(reader, read_bytes, &code);
    if (!reader->gif) return describe_failure(reader, code);
    for (;;) {
        GifRecordType record;
        if (!check(reader, DGifGetRecordType(reader->gif, &record))) return false;
        if (record == IMAGE_DESC_RECORD_TYPE) return check(reader, DGifGetImageDesc(reader->gif));
        if (record != EXTENSION_RECORD_TYPE)
            return rs_image_damaged("it has no frame", reader->err);
        if (!read_extension(reader)) return false;
    }
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    gif_reader reader = {.rest = file, .err = err};
    const bool ok = open_frame(&reader);
    if (ok) { /* some encoders state a screen that is smaller than the frame */
        const GifFileType *gif = reader.gif;
        const int right = gif->Image.Left + gif->Image.Width;
        const int bottom = gif->Image.Top + gif->Image.Height;
        image->width = (uint32_t)(right > gif->SWidth ? right : gif->SWidth);
        image->height = (uint32_t)(bottom > gif->SHeight ? bottom : gif->SHeight);
    }
    (void)DGifCloseFile(reader.gif, NULL); /* accepts NULL */
    return ok;
}

static bool read_row(const gif_reader *reader, GifPixelType *indices, uint8_t *texel) {
    GifFileType *gif = reader->gif;
    const ColorMapObject *palette = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    if (!palette) return rs_image_damaged("it has no palette", reader->err);
    if (!check(reader, DGifGetLine(gif, indices, gif->Image.Width))) return false;
    for (int x = 0; x < gif->Image.Width; x++, texel += 4) {
        /* The transparent index may lie past the palette. */
        if (indices[x] < palette->ColorCount) memcpy(texel, &palette->Colors[indices[x]], 3);
        texel[3] = indices[x] == reader->transparent ? 0 : UINT8_MAX;
    }
    return true;
}

/* What the frame does not cover stays transparent. */
static bool read_frame(const gif_reader *reader, const rs_image_data *image) {
    static const struct {
        int first, step;
    } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}}; /* plain, then the interlaced four */
    const GifImageDesc *frame = &reader->gif->Image;
    if (!frame->Width || !frame->Height) return rs_image_damaged("it has no pixels", reader->err);
    GifPixelType *indices = rs_alloc((size_t)frame->Width, 1, reader->err);
    bool ok = indices != NULL;
    for (int pass = frame->Interlace; pass <= 4 * frame->Interlace; pass++)
        for (int y = passes[pass].first; ok && y < frame->Height; y += passes[pass].step) {
            const size_t first = (size_t)(frame->Top + y) * image->width + (size_t)frame->Left;
            ok = read_row(reader, indices, image->texels + 4 * first);
        }
    free(indices);
    return ok;
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    gif_reader reader = {.rest = file, .err = err};
    const size_t least_size = (size_t)image->width * image->height / BEST_LZW_RATIO;
    const bool ok = rs_allocate_texels(file, least_size, image, err) && open_frame(&reader) &&
                    read_frame(&reader, image);
    (void)DGifCloseFile(reader.gif, NULL);
    return ok;
}

const rs_image_decoder rs_gif_decoder = {recognizes, read_size, decode};
