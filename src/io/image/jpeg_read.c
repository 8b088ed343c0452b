/* JPEG, through libjpeg-turbo. */
#include <string.h>

#include "io/image/decoder.h"
#include "io/image/jpeg_errors.h"

enum { TEM = 0x01, SOI = 0xd8, SOS = 0xda, FILL = 0xff }; /* markers */

/* Encoders write about ten. Each costs a pass over the image, and can be a few bytes long. */
enum { MAX_SCANS = 100 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct codec;
    rs_jpeg_errors errors;
    rs_bytes file;
    rs_image_data *image;
} jpeg_reader;

/* What follows the reading of the header. libjpeg may leave it by longjmp. */
typedef bool jpeg_step(jpeg_reader *reader, rs_error *err);

/* libjpeg allows fill bytes before every marker but the first. */
static rs_bytes skip_fill(rs_bytes file) {
    while (file.size >= 2 && file.data[0] == FILL && file.data[1] == FILL)
        file = (rs_bytes){file.data + 1, file.size - 1};
    return file;
}

static bool recognizes(rs_bytes file) {
    file = skip_fill(file);
    return file.size >= 2 && file.data[0] == FILL && file.data[1] == SOI;
}

static bool describe_failure(jpeg_reader *reader, rs_error *err) {
    if (reader->errors.manager.msg_code == JERR_OUT_OF_MEMORY) return rs_image_out_of_memory(err);
    if (reader->errors.passed_end) return rs_image_truncated(err);
    char message[JMSG_LENGTH_MAX];
    reader->errors.manager.format_message((j_common_ptr)&reader->codec, message);
    return rs_image_damaged(message, err);
}

static bool try_step(jpeg_reader *reader, jpeg_step *step, rs_error *err) {
    if (setjmp(reader->errors.on_failure)) return describe_failure(reader, err);
    jpeg_create_decompress(&reader->codec);
    jpeg_mem_src(&reader->codec, reader->file.data, reader->file.size);
    (void)jpeg_read_header(&reader->codec, TRUE);
    return step(reader, err);
}

static bool run_step(rs_bytes file, jpeg_step *step, rs_image_data *image, rs_error *err) {
    jpeg_reader reader = {.file = skip_fill(file), .image = image};
    reader.codec.err = rs_jpeg_errors_init(&reader.errors);
    const bool ok = try_step(&reader, step, err);
    jpeg_destroy_decompress(&reader.codec);
    return ok;
}

static bool take_size(jpeg_reader *reader, rs_error *err) {
    reader->image->width = reader->codec.image_width;
    reader->image->height = reader->codec.image_height;
    /* In such a file, data that ends early cannot be told from data that is whole. */
    return !reader->codec.arith_code ||
           rs_fail(err, RS_ERR_FORMAT, "JPEG with arithmetic coding is not read");
}

static size_t count_scans(rs_bytes file) {
    size_t scans = 0;
    for (size_t at = 0; at + 3 < file.size;) {
        const uint8_t *fill = memchr(file.data + at, FILL, file.size - 3 - at);
        if (!fill || fill[1] == JPEG_EOI) break;
        const int marker = fill[1];
        const bool has_length =
            marker > TEM && marker != FILL && (marker < JPEG_RST0 || marker > SOI);
        at = (size_t)(fill - file.data) + (has_length ? 2 + (fill[2] << 8 | fill[3]) : 1);
        scans += marker == SOS;
    }
    return scans;
}

/* Whether every bit of every component has had its scan. */
static bool has_all_scans(const struct jpeg_decompress_struct *codec) {
    for (int c = 0; c < codec->num_components; c++) {
        if (!codec->comp_info[c].quant_table) return false; /* the first scan sets it */
        for (int i = 0; codec->progressive_mode && i < DCTSIZE2; i++)
            if (codec->coef_bits[c][i] != 0) return false;
    }
    return true;
}

/* Files store the inks inverted, as Photoshop does: 255 is none. */
static void cmyk_to_rgba(uint8_t *texel, uint32_t count) {
    for (uint32_t i = 0; i < count; i++, texel += 4) {
        for (int c = 0; c < 3; c++)
            texel[c] = rs_scale_to_byte(texel[c] * texel[3], UINT8_MAX * UINT8_MAX);
        texel[3] = UINT8_MAX;
    }
}

static bool read_rgba(jpeg_reader *reader, rs_error *err) {
    struct jpeg_decompress_struct *codec = &reader->codec;
    rs_image_data *image = reader->image;
    if (jpeg_has_multiple_scans(codec) && count_scans(reader->file) > MAX_SCANS)
        return rs_fail(err, RS_ERR_LIMIT, "the JPEG image has more scans than the limit of %d",
                       MAX_SCANS);
    const size_t least_bits = (size_t)image->width * image->height / DCTSIZE2; /* one to a block */
    if (!rs_allocate_texels(reader->file, least_bits / 8, image, err)) return false;

    const bool cmyk = codec->out_color_space == JCS_CMYK; /* YCCK too */
    if (!cmyk) codec->out_color_space = JCS_EXT_RGBA;
    (void)jpeg_start_decompress(codec); /* reads all the scans, if there are several */
    if (reader->errors.passed_end && !has_all_scans(codec)) return rs_image_truncated(err);
    for (size_t y = 0; y < image->height; y++) {
        uint8_t *row = image->texels + 4 * y * image->width;
        (void)jpeg_read_scanlines(codec, &row, 1);
        if (cmyk) cmyk_to_rgba(row, image->width);
    }
    return true;
}

static bool read_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    return run_step(file, take_size, image, err);
}

static bool decode(rs_bytes file, rs_image_data *image, rs_error *err) {
    return run_step(file, read_rgba, image, err);
}

const rs_image_decoder rs_jpeg_decoder = {recognizes, read_size, decode};
