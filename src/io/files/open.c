#include "io/files/open.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/files/placeholder.h"
#include "io/files/references.h"
#include "io/files/sandbox.h"
#include "io/files/utf16.h"

enum { READ_PERCENT = 2 };

size_t rs_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

bool rs_is_url(const char *reference) {
    size_t scheme = 0;
    while (isalnum((unsigned char)reference[scheme])) scheme++;
    return scheme > 1 && strncmp(reference + scheme, "://", 3) == 0; /* one letter is a drive */
}

char *rs_resolve_reference(const char *from, const char *reference, rs_error *err) {
    const size_t folder = reference[0] == '/' ? 0 : rs_folder_length(from);
    const size_t size = folder + strlen(reference) + 1;
    char *path = rs_alloc(size, 1, err);
    if (path) (void)snprintf(path, size, "%.*s%s", (int)folder, from, reference);
    return path;
}

/* ---- Refusals ------------------------------------------------------------------------------- */

static void report_breach(rs_sandbox *sandbox, const char *reference, rs_error *err) {
    rs_error_set(err, RS_ERR_IO,
                 "cannot read %s: references are confined to the model's folder, and this one %s",
                 reference, *reference == '/' ? "is absolute" : "leads outside");
    if (sandbox->breach.status == RS_OK) sandbox->breach = *err;
}

bool rs_check_confined(const rs_reader *reader, const char *reference, const char *path,
                       rs_error *err) {
    char real[PATH_MAX];
    if (!reader->sandbox->confined ||
        rs_sandbox_check(reader->sandbox, path, 0, real) != RS_PATH_BREACH)
        return true;
    if (reference) report_breach(reader->sandbox, reference, err);
    return false;
}

/* `real` is as rs_sandbox_check gives it. */
static void report_outside(const char *reference, char *real, rs_error *err) {
    if (real[1]) real[strlen(real) - 1] = '\0';
    const size_t folder = rs_folder_length(real);
    real[folder > 1 ? folder - 1 : 1] = '\0';
    const char *quote = strpbrk(real, " ()&;$") ? "'" : "";
    rs_error_set(err, RS_ERR_IO,
                 "cannot read %s: it leads outside the model's folder; to look there, pass "
                 "--allow %s%s%s (allow= in Python)",
                 reference, quote, real, quote);
}

/* ---- Opening -------------------------------------------------------------------------------- */

static rs_reference_state list_unopened(const rs_reader *reader, const char *path,
                                        rs_reference_state state, rs_error *err) {
    (void)rs_references_add(reader->references, path, state, NULL, err); /* a failure either way */
    return state;
}

static rs_reference_state open_at(const rs_reader *reader, rs_file_place place,
                                  rs_progress progress, rs_bytes *file, rs_error *err) {
    struct stat status;
    const bool ok = rs_file_read_at(place, progress, file, &status, err) &&
                    rs_check_not_placeholder(*file, place.path, err);
    if (!status.st_mode) return list_unopened(reader, place.path, RS_REFERENCE_MISSING, err);
    const rs_reference_state state = ok ? RS_REFERENCE_READ : RS_REFERENCE_UNUSABLE;
    if (rs_references_add(reader->references, place.path, state, &status, err) && ok) return state;
    rs_file_free(file);
    return RS_REFERENCE_UNUSABLE;
}

static rs_reference_state open_in_sandbox(const rs_reader *reader, const char *reference,
                                          const char *path, unsigned flags, rs_bytes *file,
                                          rs_error *err) {
    rs_sandbox *sandbox = reader->sandbox;
    char real[PATH_MAX];
    const rs_verdict verdict = sandbox->confined && *reference == '/'
                                   ? RS_PATH_BREACH
                                   : rs_sandbox_check(sandbox, path, flags, real);
    if (verdict == RS_PATH_BREACH) report_breach(sandbox, reference, err);
    if (verdict == RS_PATH_OUTSIDE) report_outside(reference, real, err);
    if (verdict == RS_PATH_BREACH || verdict == RS_PATH_OUTSIDE)
        return list_unopened(reader, path, RS_REFERENCE_REFUSED, err);

    rs_file_place place = {.folder = -1, .path = path};
    if (verdict == RS_PATH_INSIDE)
        place.folder = rs_sandbox_open_parent(sandbox, real, &place.name);
    if (place.folder < 0) {
        rs_error_set(err, RS_ERR_IO, "cannot read %s: %s", path, strerror(errno));
        return list_unopened(reader, path, RS_REFERENCE_MISSING, err);
    }
    const rs_reference_state state = open_at(reader, place, RS_NO_PROGRESS, file, err);
    close(place.folder);
    return state;
}

rs_reference_state rs_open_reference(const rs_reader *reader, const char *reference, unsigned flags,
                                     rs_bytes *file, char **path, rs_error *err) {
    *file = (rs_bytes){0};
    if (path) *path = NULL;
    if (rs_is_url(reference)) {
        rs_error_set(err, RS_ERR_IO, "cannot read %s: only local files are opened, not URLs",
                     reference);
        return RS_REFERENCE_MISSING;
    }
    char *resolved = rs_resolve_reference(reader->path, reference, err);
    if (!resolved) return RS_REFERENCE_MISSING;
    rs_reference_state state =
        rs_sandbox_is_active(reader->sandbox)
            ? open_in_sandbox(reader, reference, resolved, flags, file, err)
            : open_at(reader, rs_file_at_path(resolved), RS_NO_PROGRESS, file, err);
    const bool is_text = reader->has_text_references && !(flags & RS_PATH_IMAGE);
    if (state == RS_REFERENCE_READ && is_text && !rs_decode_utf16(file, err)) {
        rs_error_prefix(err, "%s", resolved);
        rs_file_free(file);
        rs_reader_reject(reader, resolved);
        state = RS_REFERENCE_UNUSABLE;
    }
    if (state == RS_REFERENCE_READ && path)
        *path = resolved;
    else
        free(resolved);
    return state;
}

bool rs_reader_open(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                    rs_error *err) {
    return rs_open_reference(reader, reference, 0, file, path, err) == RS_REFERENCE_READ;
}

bool rs_open_named_file(rs_reader *reader) {
    const rs_progress reading = rs_percent(reader->progress, READ_PERCENT);
    reader->progress = rs_percent(reader->progress, 100 - READ_PERCENT);
    return open_at(reader, rs_file_at_path(reader->path), reading, &reader->bytes, reader->err) ==
           RS_REFERENCE_READ;
}

void rs_reader_reject(const rs_reader *reader, const char *path) {
    if (path) rs_references_mark_unusable(reader->references, path);
}
