#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { CHUNK_BYTES = 4 << 20 }; /* per task: about a millisecond's work */
/* The allocator reuses a smaller file's pages, and a shorter span is not worth a system call. */
enum { LARGE_FILE_BYTES = 8 << 20, LONG_SPAN_BYTES = 64 << 10 };
enum { ENDED_EARLY = -1 };

static bool cannot_read(const char *path, rs_error *err) {
    return rs_fail(err, errno == ENOMEM ? RS_ERR_MEMORY : RS_ERR_IO, "cannot read %s: %s", path,
                   strerror(errno));
}

static bool check_regular(const struct stat *status, const char *path, rs_error *err) {
    return S_ISREG(status->st_mode) ||
           rs_fail(err, RS_ERR_IO, "cannot read %s: it is %s", path,
                   S_ISDIR(status->st_mode) ? "a folder" : "not a regular file");
}

typedef struct transfer {
    int descriptor;
    uint8_t *data;
    size_t size;
    atomic_int failure; /* an errno, or ENDED_EARLY */
} transfer;

static void read_chunk(void *context, size_t chunk) {
    transfer *self = context;
    size_t at = chunk * CHUNK_BYTES;
    const size_t end = self->size - at < CHUNK_BYTES ? self->size : at + CHUNK_BYTES;
    while (at < end && !self->failure) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(self->descriptor, self->data + at, end - at, (off_t)at));
        if (got > 0)
            at += (size_t)got;
        else
            self->failure = got < 0 ? errno : ENDED_EARLY;
    }
}

static bool check_complete(const transfer *done, const struct stat *before, const char *path,
                           rs_error *err) {
    struct stat after;
    errno = done->failure;
    if (done->failure > 0 || fstat(done->descriptor, &after) != 0) return cannot_read(path, err);
    return (!done->failure && after.st_size == before->st_size &&
            after.st_mtim.tv_sec == before->st_mtim.tv_sec &&
            after.st_mtim.tv_nsec == before->st_mtim.tv_nsec) ||
           rs_fail(err, RS_ERR_IO,
                   "cannot read %s: it changed while it was read; is it still being written?",
                   path);
}

static bool read_whole(int descriptor, const struct stat *status, const char *path,
                       rs_progress progress, rs_bytes *file, rs_error *err) {
    const size_t size = (size_t)status->st_size;
    if (size == 0) {
        file->data = (const uint8_t *)"";
        return true;
    }
    /* The allocation could succeed, and filling it would have the process killed. */
    if (size > rs_host_memory_bytes())
        return rs_fail(err, RS_ERR_MEMORY, "cannot read %s: its %.1f GB do not fit in memory", path,
                       (double)size / 1e9);
    transfer job = {.descriptor = descriptor, .data = rs_alloc(size, 1, err), .size = size};
    if (!job.data) return rs_fail_in(err, "cannot read %s", path);
    *file = (rs_bytes){job.data, size};
    if (rs_parallel_step(0, (size - 1) / CHUNK_BYTES + 1, read_chunk, &job, progress, err) &&
        check_complete(&job, status, path, err))
        return true;
    rs_file_free(file);
    return false;
}

rs_file_place rs_file_at_path(const char *path) {
    return (rs_file_place){.folder = AT_FDCWD, .name = path, .follow_link = true, .path = path};
}

bool rs_file_read_at(rs_file_place place, rs_progress progress, rs_bytes *file, struct stat *status,
                     rs_error *err) {
    *file = (rs_bytes){0};
    *status = (struct stat){0};
    /* Check before opening, since opening a device can have side effects. */
    if (fstatat(place.folder, place.name, status, place.follow_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return cannot_read(place.path, err);
    if (!check_regular(status, place.path, err)) return false;
    /* Without O_NONBLOCK, a pipe that has since taken the file's place would wait for a writer. */
    const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | (place.follow_link ? 0 : O_NOFOLLOW);
    const int descriptor = openat(place.folder, place.name, flags);
    if (descriptor < 0) return cannot_read(place.path, err);
    const bool ok = (fstat(descriptor, status) == 0 || cannot_read(place.path, err)) &&
                    check_regular(status, place.path, err) &&
                    read_whole(descriptor, status, place.path, progress, file, err);
    close(descriptor);
    return ok;
}

bool rs_file_read(const char *path, rs_bytes *file, rs_error *err) {
    return rs_file_read_at(rs_file_at_path(path), RS_NO_PROGRESS, file, &(struct stat){0}, err);
}

void rs_file_free(rs_bytes *file) {
    if (file->size) rs_free_large((void *)file->data);
    *file = (rs_bytes){0};
}

void rs_file_release(rs_bytes file, const void *start, const void *end) {
    const ptrdiff_t size = (const char *)end - (const char *)start;
    if (file.size >= LARGE_FILE_BYTES && size >= LONG_SPAN_BYTES)
        rs_drop_pages(start, (size_t)size);
}
