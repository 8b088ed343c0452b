#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* Reading a mapping raises SIGBUS once another program has shortened the file. A copy is safe from
 * that, and up to this size costs a few milliseconds. */
enum { MAX_COPIED_BYTES = 8 << 20 };

static bool cannot_read(const char *path, rs_error *err) {
    return rs_fail(err, errno == ENOMEM ? RS_ERR_MEMORY : RS_ERR_IO, "cannot read %s: %s", path,
                   strerror(errno));
}

static bool check_regular(const struct stat *status, const char *path, rs_error *err) {
    return S_ISREG(status->st_mode) ||
           rs_fail(err, RS_ERR_IO, "cannot read %s: it is %s", path,
                   S_ISDIR(status->st_mode) ? "a folder" : "not a regular file");
}

static bool read_fully(int descriptor, const char *path, uint8_t *to, size_t size, rs_error *err) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, to + done, size - done));
        if (got < 0) return cannot_read(path, err);
        if (got == 0)
            return rs_fail(err, RS_ERR_IO, "cannot read %s: it changed while it was read", path);
        done += (size_t)got;
    }
    return true;
}

static bool copy(int descriptor, const char *path, size_t size, rs_bytes *file, rs_error *err) {
    uint8_t *data = malloc(size);
    if (!data) return rs_fail(err, RS_ERR_MEMORY, "cannot read %s: out of memory", path);
    *file = (rs_bytes){data, size};
    if (read_fully(descriptor, path, data, size, err)) return true;
    rs_file_unmap(file);
    return false;
}

static bool map_descriptor(int descriptor, const char *path, rs_bytes *file, struct stat *status,
                           rs_error *err) {
    if (fstat(descriptor, status) != 0) return cannot_read(path, err);
    if (!check_regular(status, path, err)) return false;
    const size_t size = (size_t)status->st_size;
    if (size && size <= MAX_COPIED_BYTES) return copy(descriptor, path, size, file, err);
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED) return cannot_read(path, err);
    *file = (rs_bytes){data, size};
    return true;
}

bool rs_file_map(const char *path, rs_bytes *file, rs_error *err) {
    return rs_file_map_with_status(path, file, &(struct stat){0}, err);
}

bool rs_file_map_with_status(const char *path, rs_bytes *file, struct stat *opened, rs_error *err) {
    *opened = (struct stat){0};
    *file = (rs_bytes){0};
    /* Merely opening a device can set it going. */
    struct stat status;
    if (stat(path, &status) != 0) return cannot_read(path, err);
    if (!check_regular(&status, path, err)) return false;
    /* Without O_NONBLOCK, a pipe that has since taken the file's place would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return cannot_read(path, err);
    const bool ok = map_descriptor(descriptor, path, file, opened, err);
    close(descriptor);
    return ok;
}

void rs_file_unmap(rs_bytes *file) {
    if (file->size > MAX_COPIED_BYTES)
        munmap((void *)file->data, file->size);
    else if (file->size)
        free((void *)file->data);
    *file = (rs_bytes){0};
}

void rs_file_release(rs_bytes part, size_t offset, size_t size) {
    if (part.size <= MAX_COPIED_BYTES) return; /* it may be a copy, whose bytes would be lost */
    rs_drop_pages(part.data + offset, size);
}
