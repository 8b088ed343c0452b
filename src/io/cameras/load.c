/* Finds a file of cameras, and the reader for it. */
#include <stdlib.h>
#include <string.h>

#include "io/cameras/colmap.h"
#include "io/cameras/views.h"
#include "io/common/json.h"

static size_t undefined_word_at(rs_bytes text, size_t at) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < RS_COUNT_OF(words); i++) {
        const size_t size = strlen(words[i]);
        if (text.size - at >= size && memcmp(text.data + at, words[i], size) == 0) return size;
    }
    return 0;
}

/* Python's json module writes NaN and Infinity, which JSON lacks. In quotes they parse. Returns the
 * size of the result, and stores that unless `out` is NULL. */
static size_t quote_undefined(rs_bytes text, uint8_t *out) {
    size_t size = 0;
    bool in_string = false;
    for (size_t at = 0, taken; at < text.size; at += taken) {
        const uint8_t first = text.data[at];
        const size_t word = in_string ? 0 : undefined_word_at(text, at);
        const bool escapes = in_string && first == '\\' && at + 1 < text.size;
        taken = word ? word : (size_t)1 + escapes;
        in_string ^= first == '"';
        if (out && word) out[size] = out[size + 1 + word] = '"';
        if (out) memcpy(out + size + (word > 0), text.data + at, taken);
        size += taken + (word ? 2 : 0);
    }
    return size;
}

static json_t *parse(rs_bytes file, rs_error *err) {
    if (!memmem(file.data, file.size, "NaN", 3) && !memmem(file.data, file.size, "Infinity", 8))
        return rs_json_parse_typed(file, err);
    uint8_t *quoted = rs_alloc(quote_undefined(file, NULL), 1, err);
    json_t *root =
        quoted ? rs_json_parse_typed((rs_bytes){quoted, quote_undefined(file, quoted)}, err) : NULL;
    free(quoted);
    return root;
}

static bool read_root(const rs_json *root, rs_views *views) {
    const bool nerf = rs_json_has(root, "frames") && !rs_json_has(root, "views");
    const bool splatting = json_is_array(root->json);
    const size_t count = json_array_size(
        splatting ? root->json : json_object_get(root->json, nerf ? "frames" : "views"));
    if (count == 0)
        return rs_json_fail(root,
                            "there are no cameras; a views file is a JSON object with \"version\": "
                            "%d and an array of \"views\", or has NeRF's \"frames\"",
                            RS_VIEWS_VERSION);
    if (!rs_check_view_count(count, root->err)) return false;
    if (splatting) return rs_read_splatting_views(root, views);
    return (nerf ? rs_read_nerf_views : rs_read_native_views)(root, views);
}

static bool read_json(const char *path, rs_bytes file, rs_views *views, rs_error *err) {
    views->files[0] = path;
    const rs_json root = {.json = parse(file, err), .err = err};
    const bool ok = root.json && read_root(&root, views);
    json_decref(root.json);
    return ok || rs_fail_in(err, "%s", path);
}

/* `views` may point to `found` and `partner` afterwards. */
static bool read_views(const char *path, char found[PATH_MAX], char partner[PATH_MAX],
                       rs_views *views, rs_error *err) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        if (!rs_find_colmap_model(path, found, err)) return false;
        path = found;
    }
    rs_bytes file;
    if (!rs_read_camera_file(path, &file, err)) return false;
    const bool ok = rs_is_colmap_file(path, file, partner)
                        ? rs_read_colmap(path, file, partner, views, err)
                        : read_json(path, file, views, err);
    rs_file_free(&file);
    return ok;
}

bool rs_camera_list_load(const char *path, uint32_t width, uint32_t height, rs_camera_list *list,
                         rs_error *err) {
    if (!rs_given(path, err) || !rs_given(list, err)) return false;
    *list = (rs_camera_list){0};
    if ((width == 0) != (height == 0))
        return rs_fail(err, RS_ERR_ARGUMENT, "give both a width and a height, or neither");
    rs_views views = {width, height, .sized_by_caller = width != 0};
    rs_error cause;
    char found[PATH_MAX], partner[PATH_MAX];
    const bool ok =
        read_views(path, found, partner, &views, &cause) &&
        (rs_views_finish(&views, list, &cause) || rs_fail_in(&cause, "%s", views.files[0]));
    rs_views_free(&views);
    if (ok) return true;
    rs_camera_list_free(list);
    return rs_fail(err, cause.status == RS_ERR_ARGUMENT ? RS_ERR_FORMAT : cause.status, "%s",
                   cause.message);
}
