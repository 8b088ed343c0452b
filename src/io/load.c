/* From a path to a scene: finds the file, picks its reader and reports what went wrong. */
#include "io/load.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "io/fence.h"
#include "io/image/hdr_read.h"
#include "io/reader.h"
#include "io/references.h"
#include "io/stand_in.h"
#include "io/text.h"

typedef struct file_format {
    const char *extensions; /* with spaces between them */
    bool (*read)(const rs_reader *reader);
    bool is_model;                    /* must hold geometry, and may be included by a scene file */
    double byte_cost, reference_cost; /* rough nanoseconds for a byte, and for the files it names */
} file_format;

static const file_format formats[] = {
    {".gltf", rs_read_gltf, true, 5, 2e8},
    {".glb", rs_read_gltf, true, 10, 0},
    {".obj", rs_read_obj, true, 8, 0},
    {".ply", rs_read_ply, true, 12, 0},
    {".stl", rs_read_stl, true, 8, 0},
    {".json", rs_read_scene_file, false, 50, 2e8},
    {".fbx .3mf .zae .zgl .blend", rs_read_with_assimp, true, 200, 0},
    {".dae .off .amf .3ds .ase .dxf .ifc .x3d .x .lwo .lxo .ac .ac3d .b3d .cob .iqm .md2 "
     ".md3 .md5mesh .mdc .mdl .ms3d .nff .pmx .q3o .q3s .sib .smd .xgl",
     rs_read_with_assimp, true, 50, 0},
};

static const file_format *find_format(const char *path, rs_error *err) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < RS_COUNT_OF(formats); i++) {
        rs_text known = {formats[i].extensions, strchr(formats[i].extensions, 0)};
        while (rs_text_skip_blanks(&known))
            if (rs_text_is_any_case(rs_text_word(&known), extension)) return &formats[i];
    }
    rs_error_set(err, RS_ERR_FORMAT,
                 "unknown kind of file; the name must end in .gltf, .glb, .obj, .ply, .stl, .json "
                 "or, for Assimp, an extension such as .fbx, .dae, .3mf or .off");
    return NULL;
}

bool rs_can_load(const char *path) {
    const file_format *format = path ? find_format(path, NULL) : NULL;
    return format && (format->read != rs_read_with_assimp || rs_built_with_assimp());
}

rs_bytes rs_skip_byte_order_mark(rs_bytes text) {
    const bool marked = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? (rs_bytes){text.data + 3, text.size - 3} : text;
}

static bool map_genuine_file(const char *path, rs_bytes *file, struct stat *status, rs_error *err) {
    if (!rs_file_map_with_status(path, file, status, err)) return false;
    const char *stand_in = rs_describe_stand_in(*file);
    if (!stand_in) return true;
    rs_file_unmap(file);
    return rs_fail(err, RS_ERR_FORMAT, "%s: %s", path, stand_in);
}

static bool open_file(const rs_reader *reader, const char *path, rs_bytes *file, rs_error *err) {
    struct stat status;
    const bool ok = map_genuine_file(path, file, &status, err);
    const rs_reference_state state = ok               ? RS_REFERENCE_READ
                                     : status.st_mode ? RS_REFERENCE_UNUSABLE
                                                      : RS_REFERENCE_MISSING;
    if (rs_references_add(reader->references, path, state, status.st_mode ? &status : NULL, err) &&
        ok)
        return true;
    rs_file_unmap(file);
    return false;
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static bool is_url(const char *reference) {
    size_t scheme = 0;
    while (isalnum((unsigned char)reference[scheme])) scheme++;
    return scheme > 1 && strncmp(reference + scheme, "://", 3) == 0; /* one letter is a drive */
}

static bool is_allowed(const rs_reader *reader, const char *reference, const char *path) {
    return !reader->fence || (reference[0] != '/' && rs_fence_allows(reader->fence, path));
}

static char *resolve_reference(const char *from, const char *reference, rs_error *err) {
    const size_t folder = reference[0] == '/' ? 0 : folder_length(from);
    const size_t size = folder + strlen(reference) + 1;
    char *path = rs_alloc(size, 1, err);
    if (path) (void)snprintf(path, size, "%.*s%s", (int)folder, from, reference);
    return path;
}

bool rs_reader_open(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                    rs_error *err) {
    *file = (rs_bytes){0};
    if (path) *path = NULL;
    if (is_url(reference))
        return rs_fail(err, RS_ERR_IO, "cannot read %s: only local files are opened, not URLs",
                       reference);
    char *resolved = resolve_reference(reader->path, reference, err);
    if (!resolved) return false;
    const bool ok = is_allowed(reader, reference, resolved)
                        ? open_file(reader, resolved, file, err)
                        : rs_fence_refuse(reader->fence, reference, err);
    if (ok && path)
        *path = resolved;
    else
        free(resolved);
    return ok;
}

static double cost_of_file(const char *path) {
    const file_format *format = path ? find_format(path, NULL) : NULL;
    struct stat status;
    if (!format || stat(path, &status) != 0) return 0;
    return format->byte_cost * (double)status.st_size + format->reference_cost;
}

double rs_reader_cost(const rs_reader *reader, const char *reference) {
    char *path = resolve_reference(reader->path, reference, NULL);
    const double cost = path && is_allowed(reader, reference, path) ? cost_of_file(path) : 0;
    free(path);
    return cost;
}

void rs_warn(const rs_reader *reader, const char *format, ...) {
    if (!reader->options->on_warning || rs_fence_has_refused(reader->fence)) return;
    rs_error warning; /* so that it is one clean line, as an error is */
    char text[sizeof warning.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rs_error_set(&warning, RS_OK, "%s", text);
    rs_error_prefix(&warning, "%s", reader->path);
    reader->options->on_warning(reader->options->user, warning.message);
}

static bool no_geometry(rs_error *err) {
    return rs_fail(err, RS_ERR_FORMAT,
                   "there is no geometry to draw: the file places no triangles, lines or points; "
                   "the export may have had nothing selected");
}

static bool read_contents(const rs_reader *reader, bool models_only) {
    const file_format *format = find_format(reader->path, reader->err);
    if (!format) return false;
    if (models_only && !format->is_model)
        return rs_fail(reader->err, RS_ERR_FORMAT, "a scene file cannot be placed as a model");
    if (reader->bytes.size == 0)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "the file is empty; its export or download may have failed");
    if (format->read != rs_read_with_assimp && rs_is_archive(reader->bytes))
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "this is a ZIP or gzip archive, not the model itself; unpack it");

    rs_scene *scene = reader->scene;
    const char *outer_file = scene->current_file;
    const size_t instances_before = scene->instances.count;
    scene->current_file = rs_scene_keep_string(scene, reader->path, reader->err);
    const bool ok = scene->current_file && format->read(reader);
    scene->current_file = outer_file;
    if (ok && rs_fence_has_refused(reader->fence))
        return rs_fail(reader->err, RS_ERR_IO, "%s", reader->fence->refusal.message);
    if (ok && format->is_model && scene->instances.count == instances_before)
        return no_geometry(reader->err);
    return ok;
}

/* Reads the file that `reader` holds, and unmaps it. */
static bool read_and_close(rs_reader *reader, bool models_only) {
    const bool ok = read_contents(reader, models_only);
    rs_file_unmap(&reader->bytes);
    return ok || rs_fail_in(reader->err, "%s", reader->path);
}

bool rs_reader_include(const rs_reader *reader, const char *reference) {
    rs_reader inner = *reader;
    char *path = NULL;
    if (!rs_reader_open(reader, reference, &inner.bytes, &path, reader->err)) return false;
    inner.path = path;
    const bool ok = read_and_close(&inner, true);
    free(path);
    return ok;
}

static bool finish(const rs_reader *reader) {
    if (reader->scene->instances.count == 0) return no_geometry(reader->err);
    return rs_scene_check_variant(reader->scene, reader->options->variant, reader->err) &&
           rs_scene_build_clusters(reader->scene, rs_progress_rest(reader->progress),
                                   reader->err) &&
           rs_progress_end(reader->progress, reader->err);
}

static bool read_files(rs_reader *reader, const char *const *paths, size_t count) {
    if (!paths || count == 0) return rs_fail(reader->err, RS_ERR_ARGUMENT, "no file was named");
    const rs_progress whole = reader->progress;
    if (!rs_progress_spend(rs_percent(whole, 0), reader->err)) return false;
    double cost = 0;
    for (size_t i = 0; i < count; i++) cost += cost_of_file(paths[i]);

    for (size_t i = 0; i < count; i++) {
        reader->path = paths[i];
        if (!reader->path) return rs_fail(reader->err, RS_ERR_ARGUMENT, "a file's path is NULL");
        reader->progress = rs_progress_part(whole, cost_of_file(paths[i]), cost);
        if (reader->fence) reader->fence->folder_length = folder_length(reader->path);
        if (!open_file(reader, reader->path, &reader->bytes, reader->err) ||
            !read_and_close(reader, false))
            return false;
    }
    return finish(reader) || rs_fail_in(reader->err, "%s", paths[0]);
}

bool rs_scene_fill(rs_scene *scene, const char *const *paths, size_t count,
                   const rs_load_options *options, rs_error *err) {
    static const rs_load_options default_options = {0};
    rs_error unread;
    rs_references references;
    rs_reader reader = {.scene = scene,
                        .options = options ? options : &default_options,
                        .references = &references,
                        .err = err ? err : &unread};
    rs_fence fence = {0};
    if (reader.options->confine) reader.fence = &fence;
    rs_meter meter;
    reader.progress = rs_progress_begin(&meter, reader.options->on_progress, reader.options->user);
    rs_team team = {0}, *outer = rs_parallel_use(&team);
    const bool ok =
        rs_references_create(&references, scene, reader.err) && read_files(&reader, paths, count);
    (void)rs_parallel_use(outer);
    rs_team_dismiss(&team);
    rs_references_destroy(&references);
    return ok;
}

rs_scene *rs_scene_load_many(const char *const *paths, size_t count, const rs_load_options *options,
                             rs_error *err) {
    rs_scene *scene = rs_scene_create(err);
    if (scene && rs_scene_fill(scene, paths, count, options, err)) return scene;
    rs_scene_destroy(scene);
    return NULL;
}

rs_scene *rs_scene_load(const char *path, const rs_load_options *options, rs_error *err) {
    return rs_scene_load_many(&path, 1, options, err);
}

rs_environment *rs_environment_load(const char *path, rs_error *err) {
    rs_bytes file;
    if (!rs_given(path, err) || !map_genuine_file(path, &file, &(struct stat){0}, err)) return NULL;
    rs_environment *environment = rs_read_hdr(file, path, err);
    rs_file_unmap(&file);
    return environment;
}
