/* A stamp is a series of strings, each ended by a NUL: a digest of the settings, the sources and
 * the outputs; the manifest's line; the model's path; and the paths of the sources. */
#include "app/batch/output_dir.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/destinations.h"
#include "app/digest.h"
#include "app/text.h"

#define STAMP_FILE ".stamp"

enum { ROOM_FOR_A_FILE = 64 }; /* the name of any in the folder */

bool output_dir_locate(output_dir *self, const char *folder, const model *item,
                       const char *settings) {
    *self = (output_dir){item, settings, .key = digest_of(item->name)};
    (void)snprintf(self->draft, PATH_MAX, "%s.draft-%016" PRIx64 "/", folder, self->key);
    (void)snprintf(self->retired, PATH_MAX, "%s.retired-%016" PRIx64 "/", folder, self->key);
    return snprintf(self->path, PATH_MAX, "%s%s/", folder, item->name) <
               PATH_MAX - ROOM_FOR_A_FILE ||
           fail("the path of its outputs is too long");
}

static const char *join(char path[PATH_MAX], const char *folder, const char *name) {
    return snprintf(path, PATH_MAX, "%s%s", folder, name) < PATH_MAX ? path : "";
}

static bool is_dots(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static bool is_output(const char *name) {
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const size_t length = strlen(output_kinds[i].name);
        if (strncmp(name, output_kinds[i].name, length) != 0 || name[length] != '_' ||
            !isdigit((unsigned char)name[length + 1]))
            continue;
        const char *rest = name + length + 1;
        rest += strspn(rest, "0123456789");
        return strcmp(rest, ".png") == 0 || strcmp(rest, ".jpg") == 0 || strcmp(rest, ".npy") == 0;
    }
    return strcmp(name, CAMERAS_FILE) == 0 || strcmp(name, INSTANCES_FILE) == 0;
}

typedef struct contents {
    int cause;                   /* an errno value, if the folder cannot be read */
    uint64_t digest;             /* of the outputs' names and sizes, in any order */
    char stranger[NAME_MAX + 1]; /* some entry that a batch does not write */
} contents;

static contents survey(const char *path) {
    contents found = {0};
    DIR *folder = opendir(path);
    if (!folder) return (contents){.cause = errno};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat status;
        if (is_output(name) && fstatat(dirfd(folder), name, &status, 0) == 0)
            found.digest += digest_number(digest_of(name), (uint64_t)status.st_size);
        else if (!is_dots(name) && strcmp(name, STAMP_FILE) != 0)
            (void)snprintf(found.stranger, sizeof found.stranger, "%s", name);
    }
    closedir(folder);
    return found;
}

static uint64_t digest_source(uint64_t digest, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return digest;
    digest = digest_number(digest, (uint64_t)status.st_size);
    digest = digest_number(digest, (uint64_t)status.st_mtim.tv_sec);
    return digest_number(digest, (uint64_t)status.st_mtim.tv_nsec);
}

uint64_t sources_digest(const rs_scene *scene) {
    uint64_t digest = DIGEST_START;
    const char *path;
    for (uint32_t i = 0; (path = rs_scene_file(scene, i)); i++)
        digest = digest_source(digest, path);
    return digest;
}

static uint64_t seal(const output_dir *self, uint64_t sources, uint64_t outputs, const char *line) {
    const uint64_t made_from = digest_number(digest_of(self->settings), sources);
    return digest_number(digest_number(made_from, outputs), digest_of(line));
}

typedef struct stamp {
    char *seal, *line, *model_path;
    uint64_t sources; /* as they are now */
} stamp;

static bool read_string(FILE *stream, char **text) {
    size_t capacity = 0;
    free(*text);
    *text = NULL;
    return getdelim(text, &capacity, '\0', stream) > 0;
}

static bool read_stamp(const output_dir *self, stamp *found) {
    char path[PATH_MAX], *source = NULL;
    FILE *stream = fopen(join(path, self->path, STAMP_FILE), "re");
    if (!stream) return false;
    const bool whole = read_string(stream, &found->seal) && read_string(stream, &found->line) &&
                       read_string(stream, &found->model_path);
    found->sources = DIGEST_START;
    while (whole && read_string(stream, &source))
        found->sources = digest_source(found->sources, source);
    free(source);
    (void)fclose(stream);
    return whole;
}

static output_dir_state judge(const output_dir *self, const contents *held, const stamp *found) {
    const bool same_model = found && same_file(found->model_path, self->item->path);
    if (same_model &&
        strtoull(found->seal, NULL, 16) == seal(self, found->sources, held->digest, found->line))
        return OUTPUT_DIR_DONE;
    if (found && !same_model && access(found->model_path, F_OK) == 0)
        say("%s has the outputs of %s; use another folder, or a --root above both", self->path,
            found->model_path);
    else if (*held->stranger)
        say("cannot replace %s, which also holds %s", self->path, held->stranger);
    else
        return OUTPUT_DIR_STALE;
    return OUTPUT_DIR_BLOCKED;
}

output_dir_state output_dir_inspect(const output_dir *self, char **line) {
    *line = NULL;
    const contents held = survey(self->path);
    if (held.cause == ENOENT) return OUTPUT_DIR_EMPTY;
    if (held.cause) {
        say("cannot write %s: %s", self->path, strerror(held.cause));
        return OUTPUT_DIR_BLOCKED;
    }
    stamp found = {0};
    const output_dir_state state = judge(self, &held, read_stamp(self, &found) ? &found : NULL);
    if (state == OUTPUT_DIR_DONE)
        *line = found.line;
    else
        free(found.line);
    free(found.seal);
    free(found.model_path);
    return state;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!is_dots(entry->d_name)) (void)unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    (void)rmdir(path);
}

void output_dir_sweep(const output_dir *self) {
    remove_folder(self->draft);
    remove_folder(self->retired);
}

static bool cannot_write(const char *path, rs_error *err) {
    return fail_with(err, errno == ENAMETOOLONG ? RS_ERR_LIMIT : RS_ERR_IO, "cannot write %s: %s",
                     path, strerror(errno));
}

bool output_dir_start_draft(const output_dir *self, rs_error *err) {
    return mkdir(self->draft, ACCESSPERMS) == 0 || cannot_write(self->draft, err);
}

static bool write_stamp(const output_dir *self, const rs_scene *scene, uint64_t sources,
                        const char *line, rs_error *err) {
    char path[PATH_MAX];
    const uint64_t sealed = seal(self, sources, survey(self->draft).digest, line);
    FILE *stream = fopen(join(path, self->draft, STAMP_FILE), "we");
    if (!stream) return cannot_write(path, err);
    (void)fprintf(stream, "%016" PRIx64 "%c%s%c%s%c", sealed, 0, line, 0, self->item->path, 0);
    const char *source;
    for (uint32_t i = 0; (source = rs_scene_file(scene, i)); i++)
        (void)fprintf(stream, "%s%c", source, 0);
    const bool written = !ferror(stream);
    return (fclose(stream) == 0 && written) || cannot_write(path, err);
}

bool output_dir_publish(const output_dir *self, const rs_scene *scene, uint64_t sources,
                        const char *line, rs_error *err) {
    char bare[PATH_MAX];
    (void)snprintf(bare, sizeof bare, "%.*s", (int)strlen(self->path) - 1, self->path);
    return write_stamp(self, scene, sources, line, err) &&
           ((make_folders_for(bare) &&
             (rename(self->path, self->retired) == 0 || errno == ENOENT) &&
             rename(self->draft, self->path) == 0) ||
            cannot_write(self->path, err));
}
