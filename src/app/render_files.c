#include "app/render_files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "app/cameras.h"
#include "app/destinations.h"
#include "app/digest.h"
#include "app/pattern.h"
#include "app/text.h"

enum { FILE_COUNT = OUTPUT_COUNT + 2 };

/* Where one view of one frame goes, and then the side files. */
typedef struct shot_files {
    destination list[FILE_COUNT];
    char paths[OUTPUT_COUNT][PATH_MAX];
    side_files sides;
} shot_files;

static bool is_animated(const options *opts) {
    return opts->given[FLAG_IMAGES] || opts->given[FLAG_FPS];
}

static bool is_stream(const char *path) {
    struct stat status;
    return is_standard_output(path) || strncmp(path, "/dev/fd/", 8) == 0 ||
           strcmp(path, "/dev/stdout") == 0 ||
           (stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)));
}

shot_names render_names(const options *opts, uint32_t frame) {
    return (shot_names){"", opts->paths, frame};
}

bool render_streams(const options *opts) {
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (opts->paths[i] && is_stream(opts->paths[i])) return true;
    return false;
}

/* "out/chair_{view}.png" gives "out/chair_NAME", and so does "out/chair.png". */
static void name_beside(const char *pattern, const char *name, char path[PATH_MAX]) {
    const size_t before_view = pattern_find(pattern, "view");
    const size_t before_frame = pattern_find(pattern, "frame");
    size_t kept = before_view < before_frame ? before_view : before_frame;
    const char *dot = strrchr(basename(pattern), '.');
    if (!pattern[kept] && dot) kept = (size_t)(dot - pattern);
    const bool joined = kept > 0 && !strchr("/_-.", pattern[kept - 1]);
    (void)snprintf(path, PATH_MAX, "%.*s%s%s", (int)kept, pattern, joined ? "_" : "", name);
}

side_files render_side_files(const options *opts) {
    side_files sides = {"", ""};
    const char *ids = opts->paths[OUTPUT_IDS], *first = NULL;
    if (ids && !is_stream(ids)) name_beside(ids, "instances.json", sides.instances);
    for (int i = 0; i < OUTPUT_COUNT && !first; i++)
        if (opts->paths[i] && !is_stream(opts->paths[i])) first = opts->paths[i];
    if (opts->cameras_path) {
        (void)snprintf(sides.cameras, PATH_MAX, "%s", opts->cameras_path);
    } else if (first && has_many_views(opts)) {
        name_beside(first, "cameras.json", sides.cameras);
        if (opts->views_path && same_file(sides.cameras, opts->views_path))
            name_beside(first, "cameras_used.json", sides.cameras);
    }
    return sides;
}

static void list_side_files(const options *opts, shot_files *files) {
    files->sides = render_side_files(opts);
    const char *cameras = files->sides.cameras, *instances = files->sides.instances;
    files->list[OUTPUT_COUNT] =
        (destination){"--save-cameras", *cameras ? cameras : NULL, ".json", .binary = false};
    files->list[OUTPUT_COUNT + 1] =
        (destination){"the table of ids", *instances ? instances : NULL, ".json", .binary = false};
}

static bool list_images(const options *opts, uint32_t frame, uint32_t view, shot_files *files) {
    const shot_names names = render_names(opts, frame);
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        char *path = opts->paths[i] ? files->paths[i] : NULL;
        if (path && !shot_path(&names, i, view, path)) return false;
        files->list[i] = (destination){output_kinds[i].flag, path, .binary = true};
    }
    return true;
}

/* A views file that cannot be read is reported later. */
static bool has_second_view(const options *opts) {
    rs_camera_list list = {0};
    if (opts->views_path)
        (void)rs_camera_list_load(opts->views_path, opts->size[0], opts->size[1], &list, NULL);
    const bool several = list.count > 1 || opts->turntable > 1;
    rs_camera_list_free(&list);
    return several;
}

static bool check_pattern(const options *opts, const char *flag, const char *pattern) {
    if (!pattern || is_stream(pattern)) return true;
    if (is_animated(opts) && !pattern_has(pattern, "frame"))
        return fail(
            "%s %s would be overwritten by each frame; put {frame} or {frame:04} in the name", flag,
            pattern);
    if (!pattern_has(pattern, "view") && has_second_view(opts))
        return fail("%s %s would be overwritten by each view; put {view} or {view:03} in the name",
                    flag, pattern);
    return !is_animated(opts) ||
           !(strstr(pattern, "{frame}{view}") || strstr(pattern, "{view}{frame}")) ||
           fail("%s %s runs two numbers together; pad them, or put a _ between", flag, pattern);
}

bool render_files_check_usage(const options *opts) {
    if (!outputs_named(opts->paths))
        return fail("render needs an output: -o OUT.png, --depth, --normals, --ids, --linear or "
                    "--albedo");
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (!check_pattern(opts, output_kinds[i].flag, opts->paths[i])) return false;
    shot_files first;
    list_side_files(opts, &first);
    return list_images(opts, 0, 0, &first) &&
           destinations_check_usage(first.list, FILE_COUNT, opts) &&
           shots_check_formats(opts, opts->paths);
}

static bool is_numbered(const options *opts) {
    return is_animated(opts) || has_many_views(opts);
}

bool render_files_check_early(const options *opts) {
    shot_files first;
    list_side_files(opts, &first);
    return is_numbered(opts) ||
           (list_images(opts, 0, 0, &first) && destinations_check_access(first.list, FILE_COUNT));
}

static bool prepare(const options *opts, const rs_scene *scene, const destination *list,
                    size_t count) {
    if (!destinations_check_usage(list, count, opts) ||
        !destinations_spare_scene(list, count, scene))
        return false;
    for (size_t i = 0; i < count && is_numbered(opts); i++)
        if (list[i].path && !make_folders_for(list[i].path))
            return fail("cannot write %s: %s", list[i].path, strerror(errno));
    return destinations_check_access(list, count);
}

/* An image's name in brief: a run may have millions. */
typedef struct brief_name {
    uint64_t digest;
    uint32_t frame, view;
    int output;
} brief_name;

static int by_digest(const void *a, const void *b) {
    const uint64_t x = ((const brief_name *)a)->digest, y = ((const brief_name *)b)->digest;
    return (x > y) - (x < y);
}

static bool spell(const options *opts, brief_name name, char path[PATH_MAX]) {
    const shot_names names = render_names(opts, name.frame);
    return shot_path(&names, name.output, name.view, path);
}

static bool list_names(const options *opts, int output, uint32_t frames, uint32_t views,
                       brief_name **end) {
    char path[PATH_MAX];
    for (brief_name name = {.output = output}; name.frame < frames; name.frame++)
        for (name.view = 0; name.view < views; name.view++) {
            if (!spell(opts, name, path)) return false;
            name.digest = digest_of(path);
            *(*end)++ = name;
        }
    return true;
}

/* Digits beside a field can give two images one name: "1{view}" at 0 is "{view}" at 10. */
static bool check_names_differ(const options *opts, uint32_t frames, uint32_t views) {
    bool is_file[OUTPUT_COUNT];
    size_t files = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        files += is_file[i] = opts->paths[i] && !is_stream(opts->paths[i]);
    if (files == 0) return true;
    brief_name *names = calloc((size_t)frames * views, files * sizeof *names), *end = names;
    if (!names) return fail("there is no memory for the names of the images");
    bool ok = true;
    for (int i = 0; ok && i < OUTPUT_COUNT; i++)
        ok = !is_file[i] || list_names(opts, i, frames, views, &end);
    qsort(names, (size_t)(end - names), sizeof *names, by_digest);
    char one[PATH_MAX], other[PATH_MAX];
    for (const brief_name *name = names + 1; ok && name < end; name++)
        if (name[-1].digest == name->digest && spell(opts, name[-1], one) &&
            spell(opts, *name, other) && strcmp(one, other) == 0)
            ok = fail("two images would both be %s; pad the numbers, as {view:03} does", one);
    free(names);
    return ok;
}

bool render_files_prepare(const options *opts, const rs_scene *scene, uint32_t frames,
                          uint32_t views) {
    if (!check_names_differ(opts, frames, views)) return false;
    shot_files files;
    list_side_files(opts, &files);
    for (uint32_t frame = 0; frame < frames; frame++)
        for (uint32_t view = 0; view < views; view++)
            if (!list_images(opts, frame, view, &files) ||
                !prepare(opts, scene, files.list, frame || view ? OUTPUT_COUNT : FILE_COUNT))
                return false;
    return true;
}
