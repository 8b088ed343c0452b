/* SOG's meta.json. Version 1 has ranges where the later ones have codebooks. */
#include <float.h>
#include <string.h>

#include "io/common/json.h"
#include "io/scene_file/fields.h"
#include "io/splats/decode.h"
#include "io/splats/sog.h"

enum { NEWEST_VERSION = 3, CODES = 256 };

bool rs_is_sog_meta(rs_bytes file) {
    static const char key[] = "\"means\"";
    if (!memmem(file.data, file.size, key, sizeof key - 1)) return false;
    json_t *root = rs_json_parse_typed(file, &(rs_error){0});
    const bool is_meta =
        !root || json_object_get(root, "means"); /* its reader says what is amiss */
    json_decref(root);
    return is_meta;
}

static bool read_member(const rs_json *object, rs_field field) {
    const rs_json member = rs_json_member(object, field.key);
    return field.read(&field, &member);
}

static bool read_files(const rs_json *section, size_t count, const char **names) {
    const rs_json files = rs_json_member(section, "files");
    for (size_t i = 0; i < count; i++) {
        const rs_json name = rs_json_element(&files, i);
        if (!rs_read_text(&(rs_field)RS_TEXT("", &names[i]), &name)) return false;
    }
    return true;
}

/* Of `count` channels, or of all alike if that is 0. */
static bool read_range(const rs_json *section, size_t count, double *low, double *high) {
    return read_member(section,
                       (rs_field){"mins", rs_read_doubles, {low}, RS_ANY, .count = count}) &&
           read_member(section,
                       (rs_field){"maxs", rs_read_doubles, {high}, RS_ANY, .count = count});
}

static void spread(double low, double high, float table[CODES]) {
    for (int i = 0; i < CODES; i++) table[i] = (float)(low + (high - low) * i / (CODES - 1));
}

/* Early writers left null for a first entry of minus infinity. PlayCanvas extrapolates it. */
static bool read_codebook(const rs_json *section, float table[CODES]) {
    const rs_json codebook = rs_json_member(section, "codebook");
    const size_t count = json_array_size(codebook.json);
    if (count == 0 || count > CODES)
        return rs_json_fail(&codebook, "expected an array of %d numbers", CODES);
    const bool lacks_first = count > 1 && json_is_null(json_array_get(codebook.json, 0));
    for (size_t i = lacks_first; i < CODES; i++) {
        const rs_json entry = rs_json_element(&codebook, i < count ? i : count - 1);
        const rs_field field = RS_FLOAT("", &table[i], RS_BETWEEN(-FLT_MAX, FLT_MAX));
        if (!rs_read_float(&field, &entry)) return false;
    }
    if (lacks_first) table[0] = table[1] - (table[CODES - 1] - table[1]) / (CODES - 1);
    return true;
}

/* `logits`, unless NULL, receives the fourth channel of version 1. */
static bool read_tables(const rs_json *section, uint32_t version, float tables[3][CODES],
                        float *logits) {
    if (version > 1) {
        if (!read_codebook(section, tables[0])) return false;
        for (int i = 1; i < 3; i++) memcpy(tables[i], tables[0], sizeof tables[0]);
        return true;
    }
    double low[4] = {0}, high[4] = {0};
    if (!read_range(section, logits ? 4 : 3, low, high)) return false;
    for (int i = 0; i < 3; i++) spread(low[i], high[i], tables[i]);
    if (logits) spread(low[3], high[3], logits);
    return true;
}

static void activate(rs_sog_meta *meta) {
    for (int i = 0; i < CODES; i++) {
        for (int axis = 0; axis < 3; axis++)
            meta->scales[axis][i] = meta->flat && axis == 2 ? 0 : expf(meta->scales[axis][i]);
        meta->opacities[i] = meta->version == 1   ? rs_sigmoid(meta->opacities[i])
                             : meta->version == 2 ? i / 255.0F
                                                  : i * i / (204.0F * 204);
    }
}

static bool read_higher_harmonics(const rs_json *section, rs_sog_meta *meta) {
    const bool is_there = section->json && !json_is_null(section->json);
    meta->image_count = is_there ? RS_SOG_IMAGES : RS_SOG_PALETTE;
    if (!is_there) return true;
    if (!read_files(section, 2, &meta->files[RS_SOG_PALETTE])) return false;
    if (meta->version > 1) return read_codebook(section, meta->harmonics);
    double low = 0, high = 0;
    if (!read_range(section, 0, &low, &high)) return false;
    spread(low, high, meta->harmonics);
    return true;
}

static bool read_version_and_count(const rs_json *root, const rs_json *means, rs_sog_meta *meta) {
    const rs_range whole = RS_BETWEEN(0, UINT32_MAX);
    meta->version = 1;
    if (rs_json_has(root, "version") &&
        !read_member(root, (rs_field)RS_INTEGER("version", &meta->version, whole)))
        return false;
    if (meta->version < 1 || meta->version > NEWEST_VERSION)
        return rs_json_fail(root, "this is SOG version %u; 1 to %d are read", meta->version,
                            NEWEST_VERSION);
    const rs_json shape = rs_json_member(means, "shape");
    const rs_json count =
        meta->version > 1 ? rs_json_member(root, "count") : rs_json_element(&shape, 0);
    return rs_read_integers(&(rs_field)RS_INTEGER("", &meta->count, whole), &count);
}

bool rs_sog_read_meta(json_t *json, rs_sog_meta *meta, rs_error *err) {
    const rs_json root = {.json = json, .err = err};
    const rs_json means = rs_json_member(&root, "means"), scales = rs_json_member(&root, "scales");
    const rs_json quats = rs_json_member(&root, "quats"), sh0 = rs_json_member(&root, "sh0");
    const rs_json higher = rs_json_member(&root, "shN");
    const char *model = json_string_value(json_object_get(json, "model"));
    meta->antialiased = json_is_true(json_object_get(json, "antialias")) ||
                        (model && strcmp(model, "antialiased") == 0);
    meta->flat = model && strcmp(model, "2dgs") == 0;
    const bool ok = read_version_and_count(&root, &means, meta) &&
                    read_range(&means, 3, meta->low, meta->high) &&
                    read_files(&means, 2, &meta->files[RS_SOG_MEANS_LOW]) &&
                    read_tables(&scales, meta->version, meta->scales, NULL) &&
                    read_files(&scales, 1, &meta->files[RS_SOG_SCALES]) &&
                    read_files(&quats, 1, &meta->files[RS_SOG_ROTATIONS]) &&
                    read_tables(&sh0, meta->version, meta->colors, meta->opacities) &&
                    read_files(&sh0, 1, &meta->files[RS_SOG_COLORS]) &&
                    read_higher_harmonics(&higher, meta);
    if (ok) activate(meta);
    return ok;
}
