#include "io/files/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/files/listing.h"
#include "io/files/open.h"
#include "io/files/references.h"
#include "io/files/sandbox.h"

/* Each folder of each spelling is checked from the start, so their number needs a bound. */
enum { MAX_RESPELLED_FOLDERS = 32 };

/* ---- Spellings ------------------------------------------------------------------------------ */

/* The places to try for a reference: all of it, then with one leading folder less each time. */
typedef struct spellings {
    const rs_reader *reader;
    const char *reference, *rest;
    unsigned flags;
    rs_error *err; /* set only if memory is exhausted, which ends the spellings */
    bool failed;
    bool is_whole; /* the current one has lost no folder */
    size_t folder; /* bytes of `path` that come from the referring file */
    char path[PATH_MAX];
} spellings;

static bool may_look_at(const rs_reader *reader, const char *path, unsigned flags) {
    char real[PATH_MAX];
    return !rs_sandbox_is_active(reader->sandbox) ||
           rs_sandbox_check(reader->sandbox, path, flags | RS_PATH_NO_FOLLOW, real) ==
               RS_PATH_INSIDE;
}

static bool exists(const char *path) {
    return lstat(path, &(struct stat){0}) == 0;
}

/* Respells the last name in the path, which starts at `name`, as its folder has it. A name outside
 * the sandbox stays as it is, so that no outcome tells what is there. False if it is missing. */
static bool respell_name(spellings *self, char *name) {
    if (!may_look_at(self->reader, self->path, self->flags) || exists(self->path)) return true;
    char folder[PATH_MAX], found[NAME_MAX + 1];
    const size_t start = (size_t)(name - self->path);
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)start, self->path);
    self->failed = !rs_folder_find(folder, name, found, self->err);
    if (!*found || start + strlen(found) >= PATH_MAX) return false;
    memcpy(name, found, strlen(found) + 1);
    return true;
}

/* Appends the names of `tail` to the folder, each respelled up to the first that is missing. */
static bool respell(spellings *self, const char *tail) {
    bool present = true;
    for (size_t length = self->folder;; tail++) {
        const size_t size = strcspn(tail, "/\\");
        if (length + size + 2 > PATH_MAX) return false;
        *(char *)mempcpy(self->path + length, tail, size) = '\0';
        if (present && size) present = respell_name(self, self->path + length);
        tail += size;
        if (!*tail) return true;
        length += strlen(self->path + length);
        self->path[length++] = '/';
    }
}

static bool is_shallow(const char *tail) {
    size_t folders = 0;
    for (; *tail && folders <= MAX_RESPELLED_FOLDERS; tail++)
        folders += *tail == '/' || *tail == '\\';
    return folders <= MAX_RESPELLED_FOLDERS;
}

static bool next_spelling(spellings *self) {
    while (*self->rest && !self->failed) {
        const char *tail = self->rest;
        self->rest += strcspn(self->rest, "/\\");
        self->rest += strspn(self->rest, "/\\");
        /* A leading backslash is a Windows root or share, which means nothing here. */
        if (*tail == '\\' || !is_shallow(tail)) continue;
        self->is_whole = tail == self->reference;
        self->folder = *tail == '/' ? 0 : rs_folder_length(self->reader->path);
        memcpy(self->path, self->reader->path, self->folder);
        if (respell(self, tail)) return !self->failed;
    }
    return false;
}

/* ---- Searching ------------------------------------------------------------------------------ */

/* A file that is there, or a way out that the reference or a link really takes, is a better
 * explanation than a file that is missing. */
static void explain(const spellings *place, rs_reference_state state, const rs_error *cause,
                    rs_reference_state *explained, rs_error *err) {
    const bool climbs = strncmp(place->path + place->folder, "..", 2) == 0;
    const bool matters = state == RS_REFERENCE_UNUSABLE ||
                         (state == RS_REFERENCE_REFUSED && (place->is_whole || !climbs));
    if (cause->status == RS_ERR_MEMORY || (matters && *explained == RS_REFERENCE_MISSING)) {
        *err = *cause;
        *explained = state;
    } else if (state == RS_REFERENCE_UNUSABLE && *explained == RS_REFERENCE_REFUSED) {
        const rs_error refusal = *err;
        rs_error_set(err, cause->status, "%s; %s", cause->message, refusal.message);
        *explained = state;
    }
}

/* Whether the reference leaves the confined folder once its backslashes are slashes. */
static bool breaches(const rs_reader *reader, const char *reference, rs_error *err) {
    if (!reader->sandbox->confined || *reference == '\\') return false;
    char path[PATH_MAX];
    const size_t folder = rs_folder_length(reader->path);
    if (snprintf(path, PATH_MAX, "%.*s%s", (int)folder, reader->path, reference) >= PATH_MAX)
        return false;
    for (char *backslash = path + folder; (backslash = strchr(backslash, '\\'));) *backslash = '/';
    return !rs_check_confined(reader, reference, path, err);
}

static rs_reference_state try_spellings(const rs_reader *reader, const char *reference,
                                        unsigned flags, rs_bytes *file, char **path,
                                        rs_error *err) {
    rs_reference_state explained = rs_open_reference(reader, reference, flags, file, path, err);
    if (explained == RS_REFERENCE_READ) return explained;
    if (err->status == RS_ERR_MEMORY || reader->sandbox->breach.status ||
        breaches(reader, reference, err))
        return explained;
    spellings place = {reader, reference, reference, flags, .err = err};
    while (err->status != RS_ERR_MEMORY && next_spelling(&place)) {
        /* Our own guess at a place does not fail a confined load. */
        if (!rs_check_confined(reader, NULL, place.path, NULL)) continue;
        rs_error cause;
        const rs_reference_state state =
            rs_open_reference(reader, place.path + place.folder, flags, file, path, &cause);
        if (state == RS_REFERENCE_READ) return state;
        explain(&place, state, &cause, &explained, err);
    }
    return explained;
}

rs_reference_state rs_search_reference(const rs_reader *reader, const char *reference,
                                       unsigned flags, rs_bytes *file, char **path, rs_error *err) {
    rs_error cause; /* a success leaves `err` alone */
    const rs_reference_state state = try_spellings(reader, reference, flags, file, path, &cause);
    if (state != RS_REFERENCE_READ) *err = cause;
    return state;
}

bool rs_reader_search(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                      rs_error *err) {
    return rs_search_reference(reader, reference, 0, file, path, err) == RS_REFERENCE_READ;
}

bool rs_reader_search_image(const rs_reader *reader, const char *reference, rs_bytes *file,
                            char **path, rs_error *err) {
    return rs_search_reference(reader, reference, RS_PATH_IMAGE, file, path, err) ==
           RS_REFERENCE_READ;
}

static bool list_unused(const rs_reader *reader, const char *path) {
    return rs_references_add(reader->references, path, RS_REFERENCE_UNUSED, NULL, reader->err);
}

bool rs_reader_mention(const rs_reader *reader, const char *reference) {
    if (!*reference || rs_is_url(reference)) return true;
    char *written = rs_resolve_reference(reader->path, reference, reader->err);
    const bool listed = written && list_unused(reader, written);
    const bool found = listed && rs_check_confined(reader, NULL, written, NULL) && exists(written);
    free(written);
    if (!listed || found) return listed;
    spellings place = {reader, reference, reference, RS_PATH_IMAGE, .err = reader->err};
    while (next_spelling(&place))
        if (rs_check_confined(reader, NULL, place.path, NULL) && exists(place.path))
            return list_unused(reader, place.path);
    return !place.failed;
}
