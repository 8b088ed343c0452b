#include "app/util/paths.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/digest.h"

enum { MAX_LINKS = 40 }; /* as in Linux */

const char *extension_of(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    if (!dot) return strchr(name, '\0');
    const char *inner =
        strcasecmp(dot, ".gz") == 0 ? memrchr(name, '.', (size_t)(dot - name)) : NULL;
    return inner ? inner : dot;
}

const char *folder_of(const char *path, char folder[PATH_MAX]) {
    const int length = (int)(basename(path) - path);
    (void)snprintf(folder, PATH_MAX, "%.*s", length, path);
    return length ? folder : ".";
}

static bool append(char path[PATH_MAX], const char *text, size_t size) {
    const size_t used = strlen(path);
    if (used + size >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    *(char *)mempcpy(path + used, text, size) = '\0';
    return true;
}

static void drop_last_part(char *path) {
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
}

/* During the loop, the root folder is spelt "". */
bool resolve_path(const char *path, char resolved[PATH_MAX]) {
    char pending[PATH_MAX] = "", target[PATH_MAX];
    if (*path != '/' && !getcwd(resolved, PATH_MAX)) return false;
    if (*path == '/' || !resolved[1]) *resolved = '\0';
    for (int links = 0; *(path += strspn(path, "/"));) {
        const char *part = path;
        const size_t size = strcspn(part, "/");
        path += size;
        if (size <= 2 && strncmp(part, "..", size) == 0) {
            if (size == 2) drop_last_part(resolved);
            continue;
        }
        if (!append(resolved, "/", 1) || !append(resolved, part, size)) return false;
        const ssize_t length = readlink(resolved, target, sizeof target - 1);
        if (length < 0) continue;
        target[length] = '\0';
        errno = ELOOP;
        if (++links > MAX_LINKS || !append(target, path, strlen(path))) return false;
        path = memcpy(pending, target, sizeof pending);
        drop_last_part(resolved);
        if (*path == '/') *resolved = '\0';
    }
    return *resolved || append(resolved, "/", 1);
}

static uint64_t digest_inode(const struct stat *status) {
    return digest_number(digest_number(DIGEST_START, status->st_dev), status->st_ino);
}

uint64_t file_identity(const char *path) {
    struct stat status;
    char resolved[PATH_MAX], folder[PATH_MAX];
    bool exists = stat(path, &status) == 0;
    if (!exists && resolve_path(path, resolved)) {
        path = resolved;
        exists = stat(path, &status) == 0;
    }
    if (exists) return S_ISCHR(status.st_mode) ? 0 : digest_inode(&status);
    if (stat(folder_of(path, folder), &status) != 0) return digest_of(path);
    return digest_more(digest_inode(&status), basename(path), strlen(basename(path)));
}

bool same_file(const char *a, const char *b) {
    const uint64_t identity = file_identity(a);
    return identity != 0 && identity == file_identity(b);
}

bool is_within(const char *path, const char *folder) {
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

bool make_folders_for(const char *path) {
    char folder[PATH_MAX];
    if (access(folder_of(path, folder), F_OK) == 0) return true;
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) return false;
        *slash = '/';
    }
    return true;
}
