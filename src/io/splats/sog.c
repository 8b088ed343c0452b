/* SOG's images, from beside meta.json or from a ZIP archive, to splats. */
#include "io/splats/sog.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "io/common/json.h"
#include "io/common/little_endian.h"
#include "io/files/open.h"
#include "io/files/package.h"
#include "io/files/path.h"
#include "io/image/read.h"
#include "io/splats/decode.h"

enum { PALETTE_COLUMNS = 64, FIRST_ROTATION_TAG = 252 };

typedef struct sog_file {
    const rs_reader *reader;
    rs_package *package;   /* NULL if the files are loose */
    const char *meta_name; /* within it */
    rs_sog_meta meta;
    rs_image_job images[RS_SOG_IMAGES];
    uint32_t degree;
} sog_file;

/* ---- Images --------------------------------------------------------------------------------- */

static bool open_image(sog_file *file, const char *name, rs_bytes *bytes) {
    rs_error *err = file->reader->err;
    if (!file->package) return rs_reader_search(file->reader, name, bytes, NULL, err);
    char *path = rs_resolve_reference(file->meta_name, name, err);
    uint32_t part;
    const bool ok = path && rs_package_find(file->package, path, &part, err) &&
                    rs_package_read(file->package, part, bytes, err);
    free(path);
    return ok;
}

static uint64_t pixels_of(const rs_image_data *image) {
    return (uint64_t)image->width * image->height;
}

/* The palette's width tells the degree, in every version. */
static bool check_size(sog_file *file, rs_sog_image which, const rs_image_data *size) {
    rs_error *err = file->reader->err;
    if (which != RS_SOG_PALETTE)
        return pixels_of(size) >= file->meta.count ||
               rs_fail(err, RS_ERR_FORMAT, "its %ux%u pixels are too few for %u splats",
                       size->width, size->height, file->meta.count);
    return (size->width % PALETTE_COLUMNS == 0 &&
            rs_degree_for(size->width / PALETTE_COLUMNS, &file->degree)) ||
           rs_fail(err, RS_ERR_FORMAT, "it is %u pixels wide; a palette has 192, 512, 960 or 1536",
                   size->width);
}

static bool open_images(sog_file *file) {
    rs_error *err = file->reader->err;
    uint64_t packed = 0, unpacked = 0;
    for (uint32_t i = 0; i < file->meta.image_count; i++) {
        rs_bytes *bytes = &file->images[i].encoded;
        rs_image_data size = {0};
        if (!open_image(file, file->meta.files[i], bytes)) return false;
        if (!rs_read_image_size(*bytes, &size, err) || !check_size(file, (rs_sog_image)i, &size))
            return rs_fail_in(err, "%s", file->meta.files[i]);
        packed += bytes->size;
        unpacked += 4 * pixels_of(&size);
    }
    return rs_check_expansion(unpacked, file->package ? file->reader->bytes.size : packed, err);
}

static void decode_image(void *context, size_t index) {
    rs_image_job *job = (rs_image_job *)context + index;
    (void)rs_decode_first_level(job->encoded, &job->image, &job->error); /* the job has the error */
}

static bool decode_images(sog_file *file) {
    const rs_reader *reader = file->reader;
    if (!rs_parallel_step(0, file->meta.image_count, decode_image, file->images,
                          rs_percent(reader->progress, 20), reader->err))
        return false;
    for (uint32_t i = 0; i < file->meta.image_count; i++) {
        if (file->images[i].image.texels) continue;
        *reader->err = file->images[i].error;
        return rs_fail_in(reader->err, "%s", file->meta.files[i]);
    }
    return true;
}

/* ---- Splats --------------------------------------------------------------------------------- */

static const uint8_t *pixel(const sog_file *file, rs_sog_image image, size_t index) {
    return file->images[image].image.texels + 4 * index;
}

static size_t label_of(const sog_file *file, size_t index) {
    return rs_le32(pixel(file, RS_SOG_LABELS, index)) &
           (file->meta.version < 3 ? 0xFFFF : 0xFFFFFF);
}

static bool check_labels(const sog_file *file) {
    const size_t entries = (size_t)PALETTE_COLUMNS * file->images[RS_SOG_PALETTE].image.height;
    for (size_t i = 0; file->degree && i < file->meta.count; i++)
        if (label_of(file, i) >= entries)
            return rs_fail(file->reader->err, RS_ERR_FORMAT,
                           "%s: splat %zu has the label %zu, but the palette has %zu entries",
                           file->meta.files[RS_SOG_LABELS], i, label_of(file, i), entries);
    return true;
}

/* Version 3 has the exponential map. In the others, alpha says which component is left out. */
static void decode_rotation(uint32_t version, const uint8_t *bytes, float out[4]) {
    float v[3];
    if (version < 3) {
        for (int i = 0; i < 3; i++) v[i] = (bytes[i] / 255.0F - 0.5F) * (float)M_SQRT2;
        rs_complete_quaternion(v, bytes[3] % 4, out);
        if (bytes[3] < FIRST_ROTATION_TAG) out[0] = NAN;
        return;
    }
    for (int i = 0; i < 3; i++) v[i] = (bytes[i] - 128) / 127.0F;
    const float length = sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    const float half_angle = length * (float)M_PI_2;
    const float factor = length > 0 ? sinf(half_angle) / length : 0;
    out[0] = cosf(half_angle);
    for (int i = 0; i < 3; i++) out[i + 1] = factor * v[i];
}

static void decode(const void *source, size_t index, rs_splat_values *values) {
    const sog_file *file = source;
    const rs_sog_meta *meta = &file->meta;
    const uint8_t *low = pixel(file, RS_SOG_MEANS_LOW, index);
    const uint8_t *high = pixel(file, RS_SOG_MEANS_HIGH, index);
    const uint8_t *scale = pixel(file, RS_SOG_SCALES, index);
    const uint8_t *color = pixel(file, RS_SOG_COLORS, index);
    for (int i = 0; i < 3; i++) {
        const double share = (256 * high[i] + low[i]) / 65535.0;
        const float logarithm = (float)(meta->low[i] + share * (meta->high[i] - meta->low[i]));
        values->position[i] = copysignf(expm1f(fabsf(logarithm)), logarithm);
        values->scale[i] = meta->scales[i][scale[i]];
        values->harmonics[0][i] = meta->colors[i][color[i]];
    }
    values->opacity = meta->opacities[color[3]];
    decode_rotation(meta->version, pixel(file, RS_SOG_ROTATIONS, index), values->rotation);
    if (file->degree == 0) return;
    const uint8_t *entry =
        pixel(file, RS_SOG_PALETTE, label_of(file, index) * rs_higher_coefficients(file->degree));
    const uint32_t higher = rs_higher_coefficients(rs_umin(file->degree, RS_MAX_SPLAT_DEGREE));
    for (uint32_t k = 0; k < higher; k++)
        for (int i = 0; i < 3; i++) values->harmonics[k + 1][i] = meta->harmonics[entry[4 * k + i]];
}

static bool add_splats(const sog_file *file) {
    rs_splat_set *set = rs_begin_splats(file->reader, file->meta.count, file->degree);
    if (!set) return false;
    if (file->meta.antialiased) rs_mark_antialiased(set);
    set->up = RS_Y_DOWN;
    return rs_finish_splats(file->reader, set, decode, file);
}

/* ---- Files ---------------------------------------------------------------------------------- */

static bool read_sog(sog_file *file, rs_bytes text) {
    rs_error *err = file->reader->err;
    json_t *root = rs_json_parse_typed(text, err);
    bool ok = root && rs_sog_read_meta(root, &file->meta, err);
    if (!ok && file->package) rs_error_prefix(err, "%s", file->meta_name);
    ok = ok && open_images(file) && decode_images(file) && check_labels(file) && add_splats(file);
    for (int i = 0; i < RS_SOG_IMAGES; i++) {
        if (file->package)
            free((void *)file->images[i].encoded.data);
        else
            rs_file_free(&file->images[i].encoded);
        rs_free_large(file->images[i].image.texels);
    }
    json_decref(root);
    return ok;
}

bool rs_read_loose_sog(const rs_reader *reader) {
    return read_sog(&(sog_file){.reader = reader}, reader->bytes);
}

/* It belongs at the top, but an archive that was made of a folder has it in there. */
static bool find_meta(const rs_package *package, uint32_t *part) {
    if (rs_package_find(package, RS_SOG_META, part, NULL)) return true;
    uint32_t found = 0;
    for (uint32_t i = 0; i < package->members.count; i++) {
        const char *name = rs_package_name(package, i);
        if (strcmp(name + rs_folder_length(name), RS_SOG_META) == 0) *part = i, found++;
    }
    return found == 1 ||
           rs_fail(package->reader->err, RS_ERR_FORMAT,
                   "the archive has %u files named " RS_SOG_META "; SOG has one", found);
}

bool rs_read_zipped_sog(const rs_reader *reader) {
    rs_package package;
    rs_bytes text = {0};
    uint32_t part = 0;
    const bool ok =
        rs_package_open(&package, reader, "SOG") && find_meta(&package, &part) &&
        rs_package_read(&package, part, &text, reader->err) &&
        read_sog(&(sog_file){reader, &package, .meta_name = rs_package_name(&package, part)}, text);
    free((void *)text.data);
    rs_package_close(&package);
    return ok;
}
