/* From a path to a scene: finds the file, picks its reader and reports what went wrong. */
#include "io/load.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/common/text.h"
#include "io/files/gzip.h"
#include "io/files/open.h"
#include "io/files/placeholder.h"
#include "io/files/references.h"
#include "io/files/sandbox.h"
#include "io/files/utf16.h"
#include "io/image/environment_read.h"
#include "io/stl/model.h"

enum { GZIP_RATIO = 3 }; /* typical of models */

typedef struct file_format {
    const char *extensions; /* with spaces between them */
    bool (*read)(const rs_reader *reader);
    bool is_model;                    /* must hold geometry, and may be included by a scene file */
    double byte_cost, reference_cost; /* rough nanoseconds for a byte, and for the files it names */
    bool (*is_built)(void);           /* NULL if every build reads it */
} file_format;

static const file_format formats[] = {
    {".gltf", rs_read_gltf, true, 5, 2e8, NULL},
    {".glb .vrm", rs_read_gltf, true, 10, 0, NULL},
    {".obj", rs_read_obj, true, 8, 0, NULL},
    {".ply", rs_read_ply, true, 12, 0, NULL},
    {".stl", rs_read_stl, true, 8, 0, NULL},
    {".off", rs_read_off, true, 15, 0, NULL},
    {".3mf", rs_read_3mf, true, 150, 0, NULL},
    {".xyz .xyzn .xyzrgb .pts", rs_read_xyz, true, 10, 0, NULL},
    {".pcd", rs_read_pcd, true, 10, 0, NULL},
    {".las", rs_read_las, true, 5, 0, NULL},
    {".laz", rs_read_las, true, 100, 0, rs_built_with_laszip},
    {".splat", rs_read_splat, true, 6, 0, NULL},
    {".spz", rs_read_spz, true, 20, 0, NULL},
    {".sog", rs_read_zipped_sog, true, 30, 0, NULL},
    {".json", rs_read_scene_file, false, 50, 2e8, NULL},
    {".fbx .zae .zgl .blend", rs_read_with_assimp, true, 200, 0, rs_built_with_assimp},
    {".dae .amf .3ds .ase .dxf .ifc .x3d .x .lwo .lxo .ac .ac3d .b3d .cob .iqm .md2 "
     ".md3 .md5mesh .mdc .mdl .ms3d .nff .pmx .q3o .q3s .sib .smd .xgl",
     rs_read_with_assimp, true, 50, 0, rs_built_with_assimp},
};

/* It is told from a scene file by its content. */
static const file_format loose_sog = {".json", rs_read_loose_sog, true, 50, 2e8, NULL};

static bool has_extension(const char *path, rs_text extension) {
    const size_t length = rs_length_without_gz(path), size = rs_text_size(extension);
    char own[16] = "";
    if (length >= size && size < sizeof own) memcpy(own, path + length - size, size);
    return rs_text_is_any_case(extension, own);
}

static const file_format *find_format(const char *path, rs_error *err) {
    for (size_t i = 0; i < RS_COUNT_OF(formats); i++) {
        rs_text known = {formats[i].extensions, strchr(formats[i].extensions, 0)};
        while (rs_text_skip_blanks(&known))
            if (has_extension(path, rs_text_word(&known))) return &formats[i];
    }
    static const char e57[] = ".e57";
    rs_error_set(err, RS_ERR_FORMAT, "%s",
                 has_extension(path, (rs_text){e57, e57 + sizeof e57 - 1})
                     ? "E57 is not read; convert it to LAS or PLY, as CloudCompare and PDAL can"
                     : "unknown kind of file; the name must end in .gltf, .glb, .obj, .ply, .stl, "
                       ".off, .3mf, .json, .xyz, .pts, .pcd, .las, .laz, .splat, .spz, .sog "
                       "or, for Assimp, an extension such as .fbx or .dae");
    return NULL;
}

bool rs_can_load(const char *path) {
    const file_format *format = path ? find_format(path, NULL) : NULL;
    return format && (!format->is_built || format->is_built());
}

static bool is_gzipped(const char *path) {
    return path[rs_length_without_gz(path)] != '\0';
}

rs_bytes rs_skip_byte_order_mark(rs_bytes text) {
    const bool marked = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? (rs_bytes){text.data + 3, text.size - 3} : text;
}

static double cost_of_file(const char *path) {
    const file_format *format = path ? find_format(path, NULL) : NULL;
    struct stat status;
    if (!format || stat(path, &status) != 0) return 0;
    const double size = (double)status.st_size * (is_gzipped(path) ? GZIP_RATIO : 1);
    return format->byte_cost * size + format->reference_cost;
}

/* False if `room` cannot hold the path. */
static bool name_sog_meta(const char *folder, char room[PATH_MAX]) {
    const size_t length = folder ? strlen(folder) : 0;
    return length && snprintf(room, PATH_MAX, "%s%s" RS_SOG_META, folder,
                              folder[length - 1] == '/' ? "" : "/") < PATH_MAX;
}

/* A folder that holds a loose SOG stands for its meta.json. */
static const char *file_named_by(const char *path, char room[PATH_MAX]) {
    return name_sog_meta(path, room) && access(room, F_OK) == 0 ? room : path;
}

/* Likewise, for a reference. It does not look outside a confined folder. */
static const char *file_referred_to(const rs_reader *reader, const char *reference,
                                    char room[PATH_MAX]) {
    if (!name_sog_meta(reference, room)) return reference;
    char *path = rs_resolve_reference(reader->path, room, NULL);
    const bool is_there =
        path && rs_check_confined(reader, NULL, path, NULL) && access(path, F_OK) == 0;
    free(path);
    return is_there ? room : reference;
}

double rs_reader_cost(const rs_reader *reader, const char *reference) {
    char room[PATH_MAX];
    reference = file_referred_to(reader, reference, room);
    char *path = rs_resolve_reference(reader->path, reference, NULL);
    const double cost =
        path && rs_check_confined(reader, NULL, path, NULL) ? cost_of_file(path) : 0;
    free(path);
    return cost;
}

void rs_warn(const rs_reader *reader, const char *format, ...) {
    if (!reader->options->on_warning || reader->sandbox->breach.status) return;
    rs_error warning; /* so that it is one clean line, as an error is */
    char text[sizeof warning.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rs_error_set(&warning, RS_OK, "%s", text);
    rs_error_prefix(&warning, "%s", reader->whole_path);
    reader->options->on_warning(reader->options->user, warning.message);
}

static bool no_geometry(rs_error *err) {
    return rs_fail(
        err, RS_ERR_FORMAT,
        "there is no geometry to draw: the file places no triangles, lines, points or splats; "
        "the export may have had nothing selected");
}

/* A model is kept to its own folder. The caller's file also sets the folder for `confine`. */
static bool read_in_sandbox(const rs_reader *reader, const file_format *format) {
    rs_folder folder;
    if (!rs_folder_open(&folder, reader->path, reader->err)) return false;
    rs_sandbox *sandbox = reader->sandbox;
    const rs_folder *confined_before = sandbox->confined;
    if (reader->options->confine && !confined_before) sandbox->confined = &folder;
    sandbox->model = format->is_model ? &folder : NULL;
    const bool ok = format->read(reader);
    sandbox->model = NULL;
    sandbox->confined = confined_before;
    rs_folder_close(&folder);
    return ok;
}

/* Binary formats start with a signature, except STL, whose header may be any text, and .splat,
 * which has none. Most SPZ files are a gzip stream. */
static bool unpack(rs_reader *reader, const file_format *format) {
    if (is_gzipped(reader->whole_path) && !rs_gunzip(&reader->bytes, reader->err)) return false;
    if (format->read == rs_read_spz) return rs_gunzip(&reader->bytes, reader->err);
    if (format->read == rs_read_splat) return true;
    if (reader->bytes.size && format->read == rs_read_stl && rs_stl_is_binary(reader->bytes))
        return true;
    return rs_decode_utf16(&reader->bytes, reader->err);
}

static bool read_contents(rs_reader *reader, bool models_only) {
    const file_format *format = find_format(reader->whole_path, reader->err);
    if (!format || !unpack(reader, format)) return false;
    if (reader->bytes.size == 0)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "the file is empty; its export or download may have failed");
    if (format->read == rs_read_scene_file && rs_is_sog_meta(reader->bytes)) format = &loose_sog;
    if (models_only && !format->is_model)
        return rs_fail(reader->err, RS_ERR_FORMAT, "a scene file cannot be placed as a model");
    if (format->read != rs_read_with_assimp && format->read != rs_read_3mf &&
        format->read != rs_read_zipped_sog && rs_is_archive(reader->bytes))
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "this is a ZIP or gzip archive, not the model itself; unpack it, or "
                       "add .gz to the name of a gzip file");

    reader->has_text_references =
        format->read == rs_read_obj || format->read == rs_read_with_assimp;
    rs_scene *scene = reader->scene;
    const char *outer_file = scene->current_file;
    const size_t instances_before = scene->instances.count;
    scene->current_file = rs_scene_keep_string(scene, reader->whole_path, reader->err);
    const bool ok = scene->current_file && read_in_sandbox(reader, format);
    scene->current_file = outer_file;
    if (ok && reader->sandbox->breach.status)
        return rs_fail(reader->err, RS_ERR_IO, "%s", reader->sandbox->breach.message);
    if (ok && format->is_model && scene->instances.count == instances_before)
        return no_geometry(reader->err);
    return ok;
}

/* Reads the file that `reader` holds, and frees it. */
static bool read_and_close(rs_reader *reader, bool models_only) {
    const char *whole = reader->whole_path = reader->path;
    char *path = rs_text_copy((rs_text){whole, whole + rs_length_without_gz(whole)}, reader->err);
    reader->path = path;
    const bool ok = path && read_contents(reader, models_only);
    reader->path = whole;
    free(path);
    rs_file_free(&reader->bytes);
    return ok || rs_fail_in(reader->err, "%s", reader->path);
}

bool rs_reader_include(const rs_reader *reader, const char *reference) {
    rs_reader inner = *reader;
    char *path = NULL, room[PATH_MAX];
    reference = file_referred_to(reader, reference, room);
    if (!rs_reader_open(reader, reference, &inner.bytes, &path, reader->err)) return false;
    inner.path = path;
    const bool ok = read_and_close(&inner, true);
    free(path);
    return ok;
}

static bool finish(const rs_reader *reader) {
    if (reader->scene->instances.count == 0) return no_geometry(reader->err);
    return rs_scene_check_variant(reader->scene, reader->options->variant, reader->err) &&
           rs_check_gltf_scene(reader) &&
           rs_scene_build_clusters(reader->scene, rs_progress_rest(reader->progress),
                                   reader->err) &&
           rs_progress_end(reader->progress, reader->err);
}

static bool read_files(rs_reader *reader, const char *const *paths, size_t count) {
    if (!paths || count == 0) return rs_fail(reader->err, RS_ERR_ARGUMENT, "no file was named");
    const rs_progress whole = reader->progress;
    if (!rs_progress_spend(rs_percent(whole, 0), reader->err)) return false;
    double cost = 0;
    char room[PATH_MAX];
    for (size_t i = 0; i < count; i++) cost += cost_of_file(file_named_by(paths[i], room));

    for (size_t i = 0; i < count; i++) {
        reader->path = file_named_by(paths[i], room);
        if (!reader->path) return rs_fail(reader->err, RS_ERR_ARGUMENT, "a file's path is NULL");
        reader->progress = rs_progress_part(whole, cost_of_file(reader->path), cost);
        const bool ok = rs_open_named_file(reader) && read_and_close(reader, false);
        reader->path = reader->whole_path = paths[i];
        if (!ok) return false;
    }
    return finish(reader) || rs_fail_in(reader->err, "%s", paths[0]);
}

bool rs_scene_fill(rs_scene *scene, const char *const *paths, size_t count,
                   const rs_load_options *options, rs_error *err) {
    static const rs_load_options default_options = {0};
    rs_error unread;
    rs_references references;
    rs_sandbox sandbox = {0};
    rs_reader reader = {.scene = scene,
                        .options = options ? options : &default_options,
                        .references = &references,
                        .sandbox = &sandbox,
                        .err = err ? err : &unread};
    rs_meter meter;
    reader.progress = rs_progress_begin(&meter, reader.options->on_progress, reader.options->user);
    rs_thread_pool pool = {0}, *outer = rs_parallel_use(&pool);
    const bool ok = rs_references_create(&references, scene, reader.err) &&
                    rs_sandbox_create(&sandbox, reader.options, reader.err) &&
                    read_files(&reader, paths, count);
    (void)rs_parallel_use(outer);
    rs_thread_pool_stop(&pool);
    rs_sandbox_destroy(&sandbox);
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
    if (!rs_given(path, err) || !rs_file_read(path, &file, err)) return NULL;
    rs_environment *environment =
        rs_check_not_placeholder(file, path, err) ? rs_read_environment(file, path, err) : NULL;
    rs_file_free(&file);
    return environment;
}
