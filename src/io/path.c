#include "io/path.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/fence.h"
#include "io/letters.h"

/* Respells the last name in `path`, which starts at `name`, as its folder has it. Of several
 * spellings the first in byte order wins, so that the order of the folder does not matter. */
static bool respell_name(const rs_fence *fence, char path[PATH_MAX], char *name) {
    if (!rs_fence_allows(fence, path)) return false;
    if (access(path, F_OK) == 0) return true;
    const char initial = *name;
    *name = '\0';
    DIR *folder = opendir(name == path ? "." : path);
    *name = initial;
    if (!folder) return false;
    char best[NAME_MAX + 1] = "";
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (rs_names_match(name, entry->d_name) && (!*best || strcmp(entry->d_name, best) < 0))
            (void)snprintf(best, sizeof best, "%s", entry->d_name);
    closedir(folder);
    if (!*best || (size_t)(name - path) + strlen(best) >= PATH_MAX) return false;
    memcpy(name, best, strlen(best) + 1);
    return rs_fence_allows(fence, path);
}

/* Respells each name in `path` from `start` on. */
static bool respell(const rs_fence *fence, char path[PATH_MAX], size_t start) {
    char names[PATH_MAX];
    (void)snprintf(names, sizeof names, "%s", path + start);
    for (char *rest = names; rest; start = strlen(path) + 1) {
        if (rest != names) path[start - 1] = '/';
        const char *name = strsep(&rest, "/");
        if (start + strlen(name) >= PATH_MAX) return false;
        memcpy(path + start, name, strlen(name) + 1);
        if ((*name || !rest) && !respell_name(fence, path, path + start)) return false;
    }
    return true;
}

static bool open_respelled(const rs_reader *reader, const char *reference, bool as_written,
                           rs_bytes *file, char **path, rs_error *err) {
    const char *slash = strrchr(reader->path, '/');
    const bool absolute = *reference == '/';
    const int folder = slash && !absolute ? (int)(slash + 1 - reader->path) : 0;
    char whole[PATH_MAX];
    const int length = snprintf(whole, sizeof whole, "%.*s%s", folder, reader->path, reference);
    if (length < 0 || length >= (int)sizeof whole) return false;
    for (char *backslash = whole + folder; (backslash = strchr(backslash, '\\'));) *backslash = '/';
    if (as_written && !rs_fence_allows(reader->fence, whole))
        return rs_fence_refuse(reader->fence, reference, err);
    return respell(reader->fence, whole, (size_t)folder) &&
           rs_reader_open(reader, whole + folder, file, path, err);
}

bool rs_reader_search(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                      rs_error *err) {
    if (rs_reader_open(reader, reference, file, path, err)) return true;
    if (strlen(reference) >= PATH_MAX) return false;
    for (const char *rest = reference; *rest;) {
        if (err->status == RS_ERR_MEMORY || rs_fence_has_refused(reader->fence)) break;
        /* A leading backslash is a Windows root or share, which means nothing here. */
        if (*rest != '\\' && open_respelled(reader, rest, rest == reference, file, path, err))
            return true;
        rest += strcspn(rest, "/\\");
        rest += strspn(rest, "/\\");
    }
    return false;
}
