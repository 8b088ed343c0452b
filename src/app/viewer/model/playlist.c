#include "app/viewer/model/playlist.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "app/util/paths.h"
#include "app/util/text.h"

static bool is_model(DIR *folder, const char *name) {
    struct stat status;
    return name[0] != '.' && rs_can_load(name) && fstatat(dirfd(folder), name, &status, 0) == 0 &&
           S_ISREG(status.st_mode);
}

/* Whether `a` comes sooner than `b`, going round from `from` in the direction of `sign`. */
static bool is_sooner(const char *a, const char *b, const char *from, int sign) {
    const bool a_wraps = sign * strverscmp(a, from) < 0, b_wraps = sign * strverscmp(b, from) < 0;
    return a_wraps != b_wraps ? b_wraps : sign * strverscmp(a, b) < 0;
}

static bool step_in_folder(playlist *self, int sign) {
    DIR *folder = opendir(self->folder);
    if (!folder) return false;
    const char *from = basename(self->current);
    char best[NAME_MAX + 1] = "";
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strcmp(name, from) != 0 && (!*best || is_sooner(name, best, from, sign)) &&
            is_model(folder, name))
            (void)snprintf(best, sizeof best, "%s", name);
    }
    (void)closedir(folder);
    errno = 0;
    if (!*best || strlen(self->folder) + strlen(best) >= sizeof self->current) return false;
    (void)stpcpy(stpcpy(self->current, strcmp(self->folder, "./") == 0 ? "" : self->folder), best);
    return true;
}

static void set_folder(playlist *self, const char *path) {
    const bool has_slash = *path && path[strlen(path) - 1] == '/';
    (void)snprintf(self->folder, sizeof self->folder, "%.*s%s", PATH_MAX - 2, path,
                   has_slash ? "" : "/");
}

bool playlist_start(playlist *self, const char *const *paths, size_t count, bool confined) {
    *self = (playlist){0};
    struct stat status;
    if (count > 1) {
        self->named = paths;
        self->named_count = self->place = count;
    } else if (count == 1 && stat(paths[0], &status) == 0 && S_ISDIR(status.st_mode)) {
        self->folder_was_named = true;
        set_folder(self, paths[0]);
        if (!step_in_folder(self, 1))
            return fail("%s: %s", paths[0], errno ? strerror(errno) : "the folder has no models");
    } else if (count == 1 && !confined) {
        char folder[PATH_MAX];
        set_folder(self, folder_of(paths[0], folder));
        (void)snprintf(self->current, sizeof self->current, "%s", paths[0]);
    }
    return true;
}

bool playlist_can_step(const playlist *self) {
    return self->named || *self->folder;
}

bool playlist_step(playlist *self, bool backwards) {
    if (!self->named) return *self->folder && step_in_folder(self, backwards ? -1 : 1);
    if (backwards)
        self->place = (self->place ? self->place : self->named_count) - 1;
    else
        self->place = self->place + 1 < self->named_count ? self->place + 1 : 0;
    (void)snprintf(self->current, sizeof self->current, "%s", self->named[self->place]);
    return true;
}
