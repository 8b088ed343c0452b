#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_read(const char *path, rs_error *err) {
    return rs_fail(err, errno == ENOMEM ? RS_ERR_MEMORY : RS_ERR_IO, "cannot read %s: %s", path,
                   strerror(errno));
}

static bool map_descriptor(int descriptor, const char *path, rs_bytes *file, rs_error *err) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return cannot_read(path, err);
    if (!S_ISREG(status.st_mode))
        return rs_fail(err, RS_ERR_IO, "cannot read %s: it is %s", path,
                       S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    const size_t size = (size_t)status.st_size;
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED) return cannot_read(path, err);
    *file = (rs_bytes){data, size};
    return true;
}

bool rs_file_map(const char *path, rs_bytes *file, rs_error *err) {
    *file = (rs_bytes){0};
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return cannot_read(path, err);
    const bool ok = map_descriptor(descriptor, path, file, err);
    close(descriptor);
    return ok;
}

void rs_file_unmap(rs_bytes *file) {
    if (file->size) munmap((void *)file->data, file->size);
    *file = (rs_bytes){0};
}
