#include "app/output/render_files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "app/cli/destinations.h"
#include "app/cli/pattern.h"
#include "app/output/photographs.h"
#include "app/output/side_files.h"
#include "app/scene/cameras.h"
#include "app/scene/moment.h"
#include "app/util/text.h"

enum { FILE_COUNT = OUTPUT_COUNT + 2 };

static const views_file NO_FILE;

/* Where one view of one frame goes, and then the side files. */
typedef struct shot_files {
    destination list[FILE_COUNT];
    char paths[OUTPUT_COUNT][PATH_MAX];
    side_files sides;
} shot_files;

/* A descriptor of a regular file is written from its start each time, unless it is standard output.
 */
static bool takes_many_images(const char *path) {
    struct stat status;
    return is_stream(path) && (is_standard_output(path) || stat(path, &status) != 0 ||
                               !S_ISREG(status.st_mode) || same_file(path, "/dev/stdout"));
}

shot_names render_names(const options *opts, const views_file *file, uint32_t frame) {
    return (shot_names){"", opts->paths, file, frame};
}

static bool has_photo_name(const char *pattern) {
    return pattern && pattern_has(pattern, "name");
}

bool render_uses_photo_names(const options *opts) {
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (has_photo_name(opts->paths[i])) return true;
    return false;
}

bool render_streams(const options *opts) {
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (opts->paths[i] && is_stream(opts->paths[i])) return true;
    return false;
}

static void list_side_files(const options *opts, shot_files *files) {
    files->sides = side_files_name(opts);
    const char *cameras = files->sides.cameras, *instances = files->sides.instances;
    files->list[OUTPUT_COUNT] =
        (destination){"--save-cameras", *cameras ? cameras : NULL, ".json", .binary = false};
    files->list[OUTPUT_COUNT + 1] =
        (destination){"the table of ids", *instances ? instances : NULL, ".json", .binary = false};
}

static bool list_images(const options *opts, const views_file *file, uint32_t frame, uint32_t view,
                        shot_files *files) {
    const shot_names names = render_names(opts, file, frame);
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
    if (opts->views_path && !opts->given[FLAG_VIEW])
        (void)rs_camera_list_load(opts->views_path, opts->size[0], opts->size[1], &list, NULL);
    const bool several = list.count > 1 || opts->turntable > 1;
    rs_camera_list_free(&list);
    return several;
}

static bool check_pattern(const options *opts, const char *flag, const char *pattern) {
    if (!pattern || takes_many_images(pattern)) return true;
    if (has_many_frames(opts) && !pattern_has(pattern, "frame"))
        return fail(
            "%s %s would be overwritten by each frame; put {frame} or {frame:04} in the name", flag,
            pattern);
    if (has_photo_name(pattern) && !opts->views_path)
        return fail("%s %s needs --views, whose photographs {name} stands for", flag, pattern);
    if (!pattern_has(pattern, "view") && !has_photo_name(pattern) && has_second_view(opts))
        return fail(
            "%s %s would be overwritten by each view; put {view} or {view:03} in the name%s", flag,
            pattern, opts->views_path ? ", or {name} for its photograph's" : "");
    return !has_many_frames(opts) ||
           !(strstr(pattern, "{frame}{view}") || strstr(pattern, "{view}{frame}")) ||
           fail("%s %s runs two numbers together; pad them, or put a _ between", flag, pattern);
}

bool render_files_check_usage(const options *opts) {
    if (opts->given[FLAG_BLENDER_CAMERAS] && !*side_files_name(opts).cameras)
        return fail("--blender-cameras needs --save-cameras, or many views saved to files");
    if (!outputs_named(opts->paths))
        return fail("render needs an output: -o OUT.png, --depth, --ids or another that "
                    "'rastrum render --help' lists");
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (!check_pattern(opts, output_kinds[i].flag, opts->paths[i])) return false;
    shot_files first;
    list_side_files(opts, &first);
    return list_images(opts, &NO_FILE, 0, 0, &first) &&
           destinations_check_usage(first.list, FILE_COUNT, opts) &&
           shots_check_usage(opts, opts->paths);
}

/* With one view of a file, the names may or may not have a field. */
static bool is_numbered(const options *opts) {
    for (int i = 0; opts->views_path && i < OUTPUT_COUNT; i++) {
        const char *pattern = opts->paths[i];
        if (has_photo_name(pattern) || (pattern && pattern_has(pattern, "view"))) return true;
    }
    return has_many_frames(opts) || has_many_views(opts);
}

bool render_files_check_early(const options *opts) {
    shot_files first;
    list_side_files(opts, &first);
    return side_files_spare_others(opts) &&
           (is_numbered(opts) || (list_images(opts, &NO_FILE, 0, 0, &first) &&
                                  destinations_check_access(first.list, FILE_COUNT)));
}

/* A compact record of one output file, since a run may write millions. */
typedef struct planned_file {
    uint64_t identity;
    uint32_t frame, view;
    int index; /* in shot_files.list */
} planned_file;

typedef struct file_plan {
    const options *opts;
    const views_file *views;
    shot_files files;
    planned_file *items;
    size_t count;
} file_plan;

static int by_identity(const void *a, const void *b) {
    const uint64_t x = ((const planned_file *)a)->identity, y = ((const planned_file *)b)->identity;
    return (x > y) - (x < y);
}

/* It lasts until the next call. */
static const destination *path_of(file_plan *plan, const planned_file *file) {
    (void)list_images(plan->opts, plan->views, file->frame, file->view, &plan->files);
    return &plan->files.list[file->index];
}

/* The side files, and a stream that takes every image, are listed once. */
static bool plan_shot(file_plan *plan, uint32_t frame, uint32_t view) {
    const options *opts = plan->opts;
    const bool first = frame == 0 && view == 0;
    const int count = first ? FILE_COUNT : OUTPUT_COUNT;
    if (!list_images(opts, plan->views, frame, view, &plan->files) ||
        !destinations_check_usage(plan->files.list, (size_t)count, opts))
        return false;
    for (int i = 0; i < count; i++) {
        const destination *output = &plan->files.list[i];
        if (!output->path || (!first && strcmp(output->path, opts->paths[i]) == 0 &&
                              takes_many_images(output->path)))
            continue;
        plan->items[plan->count++] =
            (planned_file){file_identity(target_of(output)), frame, view, i};
    }
    return true;
}

static uint64_t write_order(const planned_file *file) {
    return (uint64_t)file->frame << 32 | file->view;
}

/* Links can give two outputs one file, and so can digits beside a field: "1{view}" at 0 is "{view}"
 * at 10. The earliest clash is reported, so that the message does not depend on hashes. */
static bool check_files_differ(file_plan *plan) {
    const planned_file *clash = NULL;
    for (const planned_file *file = plan->items + 1; file < plan->items + plan->count; file++)
        if (file->identity && file[-1].identity == file->identity &&
            (!clash || write_order(file) < write_order(clash)))
            clash = file;
    if (!clash) return true;
    char one[PATH_MAX];
    (void)snprintf(one, sizeof one, "%s", path_of(plan, clash - 1)->path);
    const char *other = path_of(plan, clash)->path;
    if (strcmp(one, other) != 0) return fail("the outputs %s and %s are one file", one, other);
    return fail("two images would both be %s; pad the numbers, as {view:03} does", one);
}

static const planned_file *find_planned(const file_plan *plan, const char *path) {
    const planned_file key = {.identity = file_identity(path)};
    return key.identity ? bsearch(&key, plan->items, plan->count, sizeof key, by_identity) : NULL;
}

static bool check_is_spared(file_plan *plan, const char *input) {
    const planned_file *file = find_planned(plan, input);
    return !file || refuse_reference(path_of(plan, file)->flag, input);
}

static bool check_inputs_are_spared(file_plan *plan, const rs_scene *scene) {
    rs_reference_info input;
    for (uint32_t i = 0; rs_scene_reference(scene, i, &input); i++)
        if (!check_is_spared(plan, input.path)) return false;
    for (const char *const *path = plan->views->list.files; path && *path; path++)
        if (!check_is_spared(plan, *path)) return false;
    return true;
}

static const destination *find_output(void *plan, const char *path) {
    const planned_file *file = find_planned(plan, path);
    return file ? path_of(plan, file) : NULL;
}

static bool make_room(file_plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        const destination *output = path_of(plan, &plan->items[i]);
        if (is_numbered(plan->opts) && !make_folders_for(output->path))
            return fail("cannot write %s: %s", output->path, strerror(errno));
        if (!destinations_check_access(output, 1)) return false;
    }
    return true;
}

bool render_files_prepare(const options *opts, const rs_scene *scene, const views_file *file,
                          uint32_t frames, uint32_t views) {
    const size_t outputs = (size_t)__builtin_popcount(outputs_named(opts->paths));
    file_plan plan = {
        opts, file,
        .items = calloc((size_t)frames * views * outputs + FILE_COUNT, sizeof *plan.items)};
    if (!plan.items) return fail("there is no memory for the names of the images");
    list_side_files(opts, &plan.files);
    bool ok = true;
    for (uint32_t frame = 0; ok && frame < frames; frame++)
        for (uint32_t view = 0; ok && view < views; view++) ok = plan_shot(&plan, frame, view);
    qsort(plan.items, plan.count, sizeof *plan.items, by_identity);
    ok = ok && check_files_differ(&plan) && check_inputs_are_spared(&plan, scene) &&
         photographs_are_spared(file, find_output, &plan) && make_room(&plan);
    free(plan.items);
    return ok;
}
