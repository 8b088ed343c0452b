#include "app/batch/models.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/skipped_files.h"
#include "app/cli/destinations.h"
#include "app/util/paths.h"
#include "app/util/text.h"

#define OUTSIDE "_outside"

typedef struct search {
    model_list *list;
    char here[PATH_MAX], root[PATH_MAX]; /* like all tidy paths, "" for the top */
    char *allowed[1 + MAX_REPEATS];      /* real paths of the folders that links may lead into */
    size_t allowed_count;
    skipped_files *others;
} search;

/* The folders that lead to the one being read. */
typedef struct ancestor {
    struct stat status;
    const struct ancestor *parent;
} ancestor;

/* Where a link leads decides what is above it, so the file system is asked. */
static void step_up(char path[PATH_MAX]) {
    char real[PATH_MAX];
    if (*path && realpath(path, real)) memcpy(path, real, strlen(real) + 1);
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
}

/* An absolute path with no empty, "." or ".." parts. Links keep their names. */
static bool tidy_path(const char *here, const char *path, char tidy[PATH_MAX]) {
    (void)snprintf(tidy, PATH_MAX, "%s", *path == '/' ? "" : here);
    for (const char *part = path; *(part += strspn(part, "/"));) {
        const int size = (int)strcspn(part, "/"), used = (int)strlen(tidy);
        if (size == 2 && strncmp(part, "..", 2) == 0)
            step_up(tidy);
        else if ((size != 1 || *part != '.') && snprintf(tidy + used, (size_t)(PATH_MAX - used),
                                                         "/%.*s", size, part) >= PATH_MAX - used)
            return fail("the path is too long: %.200s...", path);
        part += size;
    }
    return true;
}

static void name_model(const char *root, const char *path, char *name) {
    const size_t length = strlen(root);
    if (strncmp(path, root, length) == 0 && path[length] == '/')
        path += length + 1;
    else
        name = stpcpy(name, OUTSIDE);
    json_t *as_text = json_string(path);
    for (; *path; path++)
        name += as_text || (uint8_t)*path < 128 ? sprintf(name, "%c", *path)
                                                : sprintf(name, "%%%02X", (uint8_t)*path);
    *name = '\0';
    json_decref(as_text);
}

static bool add_model(const search *self, const char *path, bool refused) {
    model_list *list = self->list;
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        model *items = reallocarray(list->items, capacity, sizeof *items);
        if (!items) return fail("there is no memory for the list of models");
        list->items = items;
        list->capacity = capacity;
    }
    char name[3 * (size_t)PATH_MAX + sizeof OUTSIDE], *both;
    name_model(self->root, path, name);
    if (asprintf(&both, "%s%c%s", name, '\0', path) < 0)
        return fail("there is no memory for the list of models");
    list->items[list->count++] = (model){both, both + strlen(name) + 1, 0, refused};
    return true;
}

static bool is_model_name(const char *name) {
    return rs_can_load(name) && strncasecmp(extension_of(name), ".json", strlen(".json")) != 0;
}

/* Data sets have files named meta.json for other purposes too. */
static bool is_loose_sog(const char *path, const char *name) {
    char image[PATH_MAX];
    return strcmp(name, "meta.json") == 0 &&
           snprintf(image, sizeof image, "%.*smeans_l.webp", (int)(strlen(path) - strlen(name)),
                    path) < PATH_MAX &&
           access(image, F_OK) == 0;
}

static bool is_folder(const char *path, struct stat *status) {
    return stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

static bool was_entered(const ancestor *folder) {
    for (const ancestor *above = folder->parent; above; above = above->parent)
        if (above->status.st_dev == folder->status.st_dev &&
            above->status.st_ino == folder->status.st_ino)
            return true;
    return false;
}

static void note_unreadable(const search *self, const char *path, int cause) {
    say("cannot read the folder %s: %s", path, strerror(cause));
    self->list->unreadable++;
}

/* A dangling link leads nowhere, and its model fails when it is opened. */
static bool is_outside_link(const search *self, const char *path, const struct dirent *entry) {
    char real[PATH_MAX];
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) return false;
    if (!realpath(path, real)) return errno == ENAMETOOLONG;
    for (size_t i = 0; i < self->allowed_count; i++)
        if (is_within(real, self->allowed[i])) return false;
    return true;
}

static bool search_folder(const search *self, char path[PATH_MAX], const ancestor *folder);

static bool search_entry(const search *self, char path[PATH_MAX], const struct dirent *entry,
                         const ancestor *folder) {
    ancestor inner = {.parent = folder};
    if (entry->d_type == DT_REG || !is_folder(path, &inner.status)) {
        if (is_model_name(entry->d_name) || is_loose_sog(path, entry->d_name))
            return add_model(self, path, is_outside_link(self, path, entry));
        skipped_files_note(self->others, path);
        return true;
    }
    if (was_entered(&inner)) return true;
    if (!is_outside_link(self, path, entry)) return search_folder(self, path, &inner);
    say("skipped the folder %s: " LINK_REFUSAL, path);
    self->list->unreadable++;
    return true;
}

static bool search_folder(const search *self, char path[PATH_MAX], const ancestor *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(*path ? path : "/", &entries, NULL, NULL);
    if (count < 0) note_unreadable(self, path, errno);
    const size_t length = strlen(path);
    bool ok = true;
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        if (!ok || *name == '.') continue;
        if (snprintf(path + length, PATH_MAX - length, "/%s", name) >= (int)(PATH_MAX - length))
            note_unreadable(self, path, ENAMETOOLONG);
        else
            ok = search_entry(self, path, entries[i], folder);
    }
    free((void *)entries);
    return ok;
}

static bool allow_folder(search *self, const char *path) {
    char *real = realpath(path, NULL);
    if (!real) return fail("cannot read the folder %s: %s", path, strerror(errno));
    self->allowed[self->allowed_count++] = real;
    return true;
}

static bool search_input(search *self, const options *opts, char path[PATH_MAX],
                         const ancestor *top) {
    skipped_files others = {0};
    bool ok = allow_folder(self, opts->files[0]);
    for (size_t i = 0; ok && i < opts->allow.count; i++)
        ok = allow_folder(self, opts->allow.items[i]);
    self->others = &others;
    ok = ok && search_folder(self, path, top);
    self->others = NULL;
    while (self->allowed_count > 0) free(self->allowed[--self->allowed_count]);
    skipped_files_report(&others);
    self->list->skipped_files = others.count;
    return ok;
}

/* Without a byte order mark, space around it, or the quotes that a file manager copies. */
static char *path_on_line(char *line) {
    if (strncmp(line, "\xEF\xBB\xBF", 3) == 0) line += 3;
    line += strspn(line, " \t");
    char *end = line + strlen(line);
    while (end > line && strchr(" \t\r\n", end[-1])) *--end = '\0';
    if (end - line < 2 || *line != '"' || end[-1] != '"') return line;
    end[-1] = '\0';
    return line + 1;
}

static bool read_list(const search *self, const char *list_path) {
    if (rs_can_load(list_path))
        return fail(
            "%s is a model or JSON; batch takes a folder, or a list with a path on each line",
            list_path);
    FILE *stream = is_standard_output(list_path) ? stdin : fopen(list_path, "re");
    if (!stream) return fail("cannot read %s: %s", list_path, strerror(errno));
    char *line = NULL, path[PATH_MAX];
    size_t capacity = 0;
    bool ok = true;
    for (ssize_t size; ok && (size = getline(&line, &capacity, stream)) >= 0;) {
        if (memchr(line, '\0', (size_t)size))
            ok = fail("%s has NUL bytes; save it as UTF-8, with a path on each line", list_path);
        for (char *rest = line; ok && rest;) { /* a lone CR ends a line too */
            const char *typed = path_on_line(strsep(&rest, "\r"));
            if (*typed) ok = tidy_path(self->here, typed, path) && add_model(self, path, false);
        }
    }
    if (ok && !feof(stream)) ok = fail("cannot read %s: %s", list_path, strerror(errno));
    free(line);
    if (stream != stdin) (void)fclose(stream);
    return ok;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const model *)a)->name, ((const model *)b)->name);
}

/* Drops repeats, and the models of other shards. */
static bool keep_shard(model_list *list, const uint32_t shard[2]) {
    qsort(list->items, list->count, sizeof *list->items, by_name);
    for (const model *each = list->items + 1; each < list->items + list->count; each++)
        if (by_name(each - 1, each) == 0 && strcmp(each[-1].path, each->path) != 0)
            return fail("%s and %s would both be named %s; choose another --root", each[-1].path,
                        each->path, each->name);
    size_t kept = 0, place = 0;
    for (size_t i = 0; i < list->count; i++) {
        const model each = list->items[i];
        const bool repeats = i + 1 < list->count && by_name(&each, &list->items[i + 1]) == 0;
        if (!repeats && place++ % shard[1] == shard[0] % shard[1])
            list->items[kept++] = each;
        else
            free(each.name);
    }
    list->count = kept;
    return true;
}

bool models_find(const options *opts, model_list *list) {
    *list = (model_list){0};
    search self = {.list = list};
    const char *input = opts->files[0];
    char path[PATH_MAX];
    if (!realpath(".", path)) return fail("cannot find the current folder: %s", strerror(errno));
    ancestor outputs = {0}, top = {0};
    const bool in_folder = is_folder(input, &top.status);
    const char *usual_root = in_folder ? input : ".", *root = opts->root ? opts->root : usual_root;
    if (!is_folder(root, &outputs.status)) return fail("--root %s is not a folder", root);
    if (same_file(root, opts->folder))
        return fail(
            "-o %s is the root, where each model's outputs would take its own place; choose "
            "another folder",
            opts->folder);
    if (is_folder(opts->folder, &outputs.status)) top.parent = &outputs; /* so it is not searched */
    if (!tidy_path("", path, self.here) || !tidy_path(self.here, root, self.root) ||
        !tidy_path(self.here, input, path))
        return false;
    memcpy(list->folder, in_folder ? path : self.root, PATH_MAX);
    if (!(in_folder ? search_input(&self, opts, path, &top) : read_list(&self, input)))
        return false;
    return list->count > 0 ? keep_shard(list, opts->shard)
                           : fail("there are no models in %s", input);
}

model *models_named(const model_list *list, const char *name) {
    const model key = {.name = (char *)name};
    return bsearch(&key, list->items, list->count, sizeof key, by_name);
}

void models_free(model_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i].name);
    free(list->items);
    *list = (model_list){0};
}
