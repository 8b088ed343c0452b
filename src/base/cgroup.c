/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * which part of each hierarchy is mounted where. See cgroups(7) and proc(5). */
#include "base/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A hierarchy is named here by a controller that it has in v1, or by "" for that of v2. */
typedef struct hierarchy {
    const char *controller;
    void (*tighten)(const char *folder, rs_cgroup_limits *limits);
} hierarchy;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && length < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Word `index` of a file, or 0 unless it is a positive number: no limit is "max" or -1. */
static uint64_t read_number(const char *folder, const char *name, int index) {
    FILE *file = open_in(folder, name);
    if (!file) return 0;
    char word[32] = "";
    bool found = true;
    for (int i = 0; i <= index && found; i++) found = fscanf(file, "%31s", word) == 1;
    (void)fclose(file);
    return found && !word[strspn(word, "0123456789")] ? strtoull(word, NULL, 10) : 0;
}

static void lower(uint64_t *limit, uint64_t value) {
    if (value && value < *limit) *limit = value;
}

static uint64_t cores_of(uint64_t quota, uint64_t period) {
    return quota && period ? (quota - 1) / period + 1 : 0;
}

static void tighten_v2(const char *folder, rs_cgroup_limits *limits) {
    lower(&limits->cores,
          cores_of(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1)));
    lower(&limits->memory_bytes, read_number(folder, "memory.max", 0));
    lower(&limits->memory_bytes, read_number(folder, "memory.high", 0));
}

static void tighten_v1_cpu(const char *folder, rs_cgroup_limits *limits) {
    lower(&limits->cores, cores_of(read_number(folder, "cpu.cfs_quota_us", 0),
                                   read_number(folder, "cpu.cfs_period_us", 0)));
}

static void tighten_v1_memory(const char *folder, rs_cgroup_limits *limits) {
    lower(&limits->memory_bytes, read_number(folder, "memory.limit_in_bytes", 0));
}

/* Whether a comma-separated list has the item. An empty list has "". */
static bool list_has(char *list, const char *item) {
    for (const char *each; (each = strsep(&list, ","));)
        if (strcmp(each, item) == 0) return true;
    return false;
}

/* Lines are "ID:CONTROLLERS:GROUP". The result points into `line`, or is NULL. */
static const char *find_group(const char *root, const char *controller, char line[PATH_MAX]) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) return NULL;
    const char *group = NULL;
    while (!group && fgets(line, PATH_MAX, file)) {
        char *rest = line;
        (void)strsep(&rest, ":");
        if (list_has(strsep(&rest, ":"), controller)) group = strsep(&rest, "\n");
    }
    (void)fclose(file);
    return group;
}

/* mountinfo writes a blank or a backslash in a path as \ and three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; from++) {
        const bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ = (char)(escaped ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        if (escaped) from += 3;
    }
    *to = '\0';
    return path;
}

typedef struct mount {
    const char *top;   /* the group that is mounted */
    const char *point; /* where */
} mount;

/* Lines are "ID PARENT DEVICE TOP POINT FLAGS [TAG...] - TYPE SOURCE OPTIONS". False for one that
 * does not mount the controller's hierarchy. */
static bool parse_mount(char *line, const char *controller, mount *found) {
    char *fields[5], *rest = line;
    for (int i = 0; i < 5; i++) fields[i] = strsep(&rest, " ");
    const char *type = *controller ? " - cgroup " : " - cgroup2 ";
    if (!rest || !(rest = strstr(rest, type))) return false;
    rest = strrchr(rest, ' ') + 1;
    if (*controller && !list_has(strsep(&rest, "\n"), controller)) return false;
    *found = (mount){unescape(fields[3]), unescape(fields[4])};
    return true;
}

/* What follows `top` in `group`, or NULL if the group lies elsewhere. One that lies outside the
 * cgroup namespace starts with "/..". */
static const char *path_below(const char *top, const char *group) {
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, length) != 0) return NULL;
    const char *below = group + length;
    const bool leaves = strcmp(below, "/..") == 0 || strncmp(below, "/../", 4) == 0;
    return (*below == '/' || !*below) && !leaves ? below : NULL;
}

static void walk_up(const char *root, mount at, const char *group, const hierarchy *kind,
                    rs_cgroup_limits *limits) {
    const char *below = path_below(at.top, group);
    if (!below) return;
    char folder[PATH_MAX];
    const int length = snprintf(folder, sizeof folder, "%s%s%s", root, at.point, below);
    if (length < 0 || length >= PATH_MAX) return;
    char *const within = folder + length - strlen(below);
    for (char *end = folder + length; end; end = strrchr(within, '/')) {
        *end = '\0';
        kind->tighten(folder, limits);
    }
}

static void read_hierarchy(const char *root, const hierarchy *kind, rs_cgroup_limits *limits) {
    char group_line[PATH_MAX];
    const char *group = find_group(root, kind->controller, group_line);
    FILE *mounts = group ? open_in(root, "proc/self/mountinfo") : NULL;
    if (!mounts) return;
    /* A longer line, such as an overlay's, comes in pieces that parse_mount rejects. */
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, mounts);) {
        mount at;
        if (parse_mount(line, kind->controller, &at)) walk_up(root, at, group, kind, limits);
    }
    (void)fclose(mounts);
}

rs_cgroup_limits rs_cgroup_read(const char *root) {
    rs_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    read_hierarchy(root, &(hierarchy){"", tighten_v2}, &limits);
    read_hierarchy(root, &(hierarchy){"cpu", tighten_v1_cpu}, &limits);
    read_hierarchy(root, &(hierarchy){"memory", tighten_v1_memory}, &limits);
    return limits;
}
