#include "io/path.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "io/fence.h"
#include "io/text.h"

/* Respells the last name in `path`, which starts at `name`, as its folder has it. Of several
 * spellings the first in byte order wins, so that the order of the folder does not matter. */
static bool respell_name(const rs_fence *fence, char *path, char *name) {
    if (!rs_fence_allows(fence, path)) return false;
    if (access(path, F_OK) == 0) return true;
    const char initial = *name;
    *name = '\0';
    DIR *folder = opendir(name == path ? "." : path);
    *name = initial;
    if (!folder) return false;
    const rs_text wanted = {name, name + strlen(name)};
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!rs_text_is_any_case(wanted, entry->d_name)) continue;
        if (!found || strcmp(entry->d_name, name) < 0)
            memcpy(name, entry->d_name, rs_text_size(wanted));
        found = true;
    }
    closedir(folder);
    return found && rs_fence_allows(fence, path);
}

/* Respells each name in `path` from `name` on. */
static bool respell(const rs_fence *fence, char *path, char *name) {
    for (char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        const bool found = slash == name || respell_name(fence, path, name);
        *slash = '/';
        if (!found) return false;
    }
    return respell_name(fence, path, name);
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
    return respell(reader->fence, whole, whole + folder) &&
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
