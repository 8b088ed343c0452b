#include "app/output/side_files.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "app/cli/destinations.h"
#include "app/cli/pattern.h"
#include "app/scene/cameras.h"
#include "app/util/text.h"

/* "out/chair_{view}.png" gives "out/chair_NAME", and so does "out/chair.png". */
static void name_beside(const char *pattern, const char *name, char path[PATH_MAX]) {
    static const char *const fields[] = {"view", "frame", "name"};
    size_t kept = strlen(pattern);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (pattern_find(pattern, fields[i]) < kept) kept = pattern_find(pattern, fields[i]);
    const char *dot = strrchr(basename(pattern), '.');
    if (!pattern[kept] && dot) kept = (size_t)(dot - pattern);
    const bool joined = kept > 0 && !strchr("/_-.", pattern[kept - 1]);
    (void)snprintf(path, PATH_MAX, "%.*s%s%s", (int)kept, pattern, joined ? "_" : "", name);
}

side_files side_files_name(const options *opts) {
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

/* The lines that rastrum writes, as patterns for fnmatch. A file that another program has written
 * or saved again is laid out differently. */
static const char *const cameras_layout[] = {
    "{\"version\": 1, \"views\": \\[\n",
    "{\"version\": 1, \"width\": *, \"height\": *, \"views\": \\[\n",
    "  {\"eye\": \\[*], \"target\": \\[*\"world_to_camera\": \\[\\[*", "]}\n", NULL};
static const char *const instances_layout[] = {
    "{\n",
    "  \"version\": 1,\n",
    "  \"instance_list\": \\[\n",
    "    {\"id\": *, \"triangles\": *, \"file\": *, \"name\": *, \"material\": *",
    "  ]\n",
    "}\n",
    NULL};

static bool has_layout(const char *path, const char *const *layout) {
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!stream) return false;
    char *line = NULL;
    size_t capacity = 0;
    while (*layout && getline(&line, &capacity, stream) > 0) {
        while (*layout && fnmatch(*layout, line, 0) != 0) layout++;
        if (strstr(line, "\"comment\":")) break;
    }
    const bool matches = *layout && feof(stream);
    free(line);
    (void)fclose(stream);
    return matches;
}

/* Each view is spelt twice, so one that was edited by hand no longer loads. */
static bool is_saved_cameras(const char *path) {
    rs_camera_list list = {0};
    const bool saved =
        has_layout(path, cameras_layout) && rs_camera_list_load(path, 0, 0, &list, NULL);
    rs_camera_list_free(&list);
    return saved;
}

static bool exists(const char *path) {
    return stat(path, &(struct stat){0}) == 0;
}

bool side_files_spare_others(const options *opts) {
    const side_files sides = side_files_name(opts);
    if (!opts->cameras_path && exists(sides.cameras) && !is_saved_cameras(sides.cameras))
        return fail("the cameras would overwrite %s, which rastrum did not write; move it, or name "
                    "a file with --save-cameras",
                    sides.cameras);
    if (exists(sides.instances) && !has_layout(sides.instances, instances_layout))
        return fail("the table of ids would overwrite %s, which rastrum did not write; move it, or "
                    "give --ids another name",
                    sides.instances);
    return true;
}
