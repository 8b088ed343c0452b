#include "app/batch/output_dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/file_set.h"
#include "app/batch/manifest_line.h"
#include "app/util/digest.h"
#include "app/util/paths.h"
#include "app/util/text.h"

enum { ROOM_FOR_A_FILE = NAME_MAX }; /* the name of any in the folder */

static bool cannot_write(const char *path, rs_error *err) {
    const bool of_the_disk = errno == ENOSPC || errno == EDQUOT || errno == EIO;
    return fail_with(err, of_the_disk ? RS_ERR_IO : RS_ERR_ARGUMENT, "cannot write %s: %s", path,
                     strerror(errno));
}

/* Whether a part of `path`, from `start` on, is a link or is on another device. */
static bool crosses_link_or_device(char *path, size_t start, dev_t device) {
    for (char *end = path + start; *end;) {
        end = strchrnul(end + 1, '/');
        const char after = *end;
        struct stat status;
        *end = '\0';
        const bool exists = lstat(path, &status) == 0;
        *end = after;
        if (!exists) break;
        if (S_ISLNK(status.st_mode) || status.st_dev != device) return true;
    }
    return false;
}

/* A rename neither follows a link nor crosses file systems, so where there is either, the hidden
 * folders stand beside the real one. */
bool output_dir_locate(output_dir *self, const char *folder, dev_t device, const model *item,
                       const batch_config *config, rs_error *err) {
    *self = (output_dir){item, config, .key = digest_of(item->name)};
    char resolved[PATH_MAX], parent[PATH_MAX];
    const char *place = self->named;
    const int length = snprintf(self->named, PATH_MAX, "%s%s", folder, item->name);
    if (crosses_link_or_device(self->named, strlen(folder), device)) {
        if (!resolve_path(self->named, resolved)) return cannot_write(self->named, err);
        place = resolved;
        folder = folder_of(resolved, parent);
    }
    const int most = PATH_MAX - ROOM_FOR_A_FILE;
    return (length < most && snprintf(self->path, PATH_MAX, "%s/", place) < most &&
            snprintf(self->draft, PATH_MAX, "%s.draft-%016" PRIx64 "/", folder, self->key) < most &&
            snprintf(self->retired, PATH_MAX, "%s.retired-%016" PRIx64 "/", folder, self->key) <
                most) ||
           fail_with(err, RS_ERR_LIMIT, "the path of its outputs is too long");
}

void output_dir_close(output_dir *self) {
    stamp_free(&self->stamp);
}

static bool is_dots(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

typedef struct contents {
    int cause;                  /* an errno value, if the folder cannot be read */
    uint64_t digest;            /* of the outputs' names and sizes, in any order */
    char foreign[NAME_MAX + 1]; /* some entry that the batch did not write */
} contents;

/* `line` and `labels` are those of the folder's stamp, or NULL. A link in an output's place, as
 * git-annex makes, counts as that output, but is not ours to remove. */
static contents list_contents(const char *path, const char *line, const char *labels) {
    contents found = {0};
    DIR *folder = opendir(path);
    if (!folder) return (contents){.cause = errno};
    file_set written;
    if (!file_set_open(&written, line, labels)) {
        closedir(folder);
        return (contents){.cause = ENOMEM};
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (is_dots(name) || (line && strcmp(name, STAMP_FILE) == 0)) continue;
        struct stat status;
        const bool is_output = file_set_has(&written, name) &&
                               fstatat(dirfd(folder), name, &status, 0) == 0 &&
                               S_ISREG(status.st_mode);
        if (is_output) found.digest += digest_number(digest_of(name), (uint64_t)status.st_size);
        if (!is_output || entry->d_type == DT_LNK)
            (void)snprintf(found.foreign, sizeof found.foreign, "%s", name);
    }
    closedir(folder);
    file_set_close(&written);
    return found;
}

output_dir_state output_dir_inspect(output_dir *self) {
    const stamp *found = &self->stamp;
    stamp_read(&self->stamp, self->path);
    if (!found->text) return OUTPUT_DIR_EMPTY;
    if (strcmp(found->model_path, self->item->path) != 0 &&
        !same_file(found->model_path, self->item->path)) {
        if (access(found->model_path, F_OK) != 0) return OUTPUT_DIR_STALE;
        say("%s has the outputs of %s; use another folder, or a --root above both", self->path,
            found->model_path);
        return OUTPUT_DIR_TAKEN;
    }
    self->outputs = list_contents(self->path, found->line, found->labels).digest;
    if (!stamp_is_current(found, self->config, self->outputs)) return OUTPUT_DIR_STALE;
    return stamp_needs_load(found, self->config) ? OUTPUT_DIR_UNCERTAIN : OUTPUT_DIR_DONE;
}

bool output_dir_check_replaceable(const output_dir *self, rs_error *err) {
    const contents held = list_contents(self->path, self->stamp.line, self->stamp.labels);
    errno = held.cause;
    if (held.cause && held.cause != ENOENT) return cannot_write(self->path, err);
    return !*held.foreign ||
           fail_with(err, RS_ERR_ARGUMENT, "cannot replace %s, which %s %s; move that away",
                     self->path, self->stamp.text ? "also holds" : "has no stamp and holds",
                     held.foreign);
}

bool output_dir_spares(const output_dir *self, const char *input, rs_error *err) {
    char resolved[PATH_MAX], folder[PATH_MAX];
    return !input || !resolve_path(input, resolved) ||
           !same_file(folder_of(resolved, folder), self->path) ||
           fail_with(err, RS_ERR_ARGUMENT,
                     "cannot replace %s, which holds the input %s; move that away", self->path,
                     input);
}

/* It does not follow a link, for which the final slash has to go. */
static void remove_folder(const char *path) {
    char bare[PATH_MAX];
    *(char *)mempcpy(bare, path, strlen(path) - 1) = '\0';
    const int file = open(bare, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0) return;
    DIR *folder = fdopendir(file);
    if (!folder) {
        (void)close(file);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!is_dots(entry->d_name)) (void)unlinkat(file, entry->d_name, 0);
    closedir(folder);
    (void)rmdir(bare);
}

void output_dir_sweep(const output_dir *self) {
    remove_folder(self->draft);
    remove_folder(self->retired);
}

/* Folders are made by the name as given, so that none is made where a dangling link points: that
 * may be a disk which is not mounted. */
bool output_dir_start_draft(const output_dir *self, rs_error *err) {
    return mkdir(self->draft, ACCESSPERMS) == 0 ||
           (errno == ENOENT && make_folders_for(self->named) &&
            mkdir(self->draft, ACCESSPERMS) == 0) ||
           cannot_write(self->path, err);
}

/* A file may have been put there during the render, so the folder is checked again. */
static bool replace(const output_dir *self, rs_error *err) {
    if (!output_dir_check_replaceable(self, err)) return false;
    if (rename(self->path, self->retired) != 0 && errno != ENOENT)
        return cannot_write(self->path, err);
    const bool ok = rename(self->draft, self->path) == 0 || cannot_write(self->path, err);
    if (ok)
        remove_folder(self->retired);
    else
        (void)rename(self->retired, self->path);
    return ok;
}

bool output_dir_publish(const output_dir *self, const loaded_model *source, const char *line,
                        rs_error *err) {
    const uint64_t outputs = list_contents(self->draft, line, self->config->labels).digest;
    if (!stamp_write(self->draft, self->config, source, outputs, line, err)) return false;
    if (!make_folders_for(self->named)) return cannot_write(self->path, err);
    if (self->stamp.text) return replace(self, err);
    /* This replaces an empty folder, and no other. */
    return rename(self->draft, self->path) == 0 || cannot_write(self->path, err);
}
