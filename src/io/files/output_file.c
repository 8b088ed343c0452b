#include "io/files/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The static functions here leave the cause of a failure in errno. */

enum { MAX_LINKS = 40 }; /* as in Linux */

static bool write_parts(FILE *stream, const rs_bytes *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fwrite(parts[i].data, 1, parts[i].size, stream) != parts[i].size) return false;
    return fflush(stream) == 0;
}

static bool write_and_close(FILE *stream, const rs_bytes *parts, size_t count) {
    if (!stream) return false;
    const bool written = write_parts(stream, parts, count);
    return fclose(stream) == 0 && written;
}

/* Replaces the last part of `path` by `name`, or all of it if `name` is absolute. */
static bool move_to_sibling(char path[PATH_MAX], const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    const size_t kept = slash ? (size_t)(slash + 1 - path) : 0, added = strlen(name) + 1;
    if (kept + added > PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, added);
    return true;
}

/* /dev/stdout and /dev/fd/N lead to links in /proc, which stand for open files, not for names. */
static bool is_descriptor_link(const struct stat *link) {
    struct stat proc;
    return stat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

/* Finds where `path` leads. Unlike realpath, it follows a link to a file that is yet to be made,
 * for which it zeroes `status`. */
static bool follow_links(const char *path, char target[PATH_MAX], struct stat *status) {
    if (!move_to_sibling(target, path)) return false;
    for (int i = 0; i < MAX_LINKS; i++) {
        if (lstat(target, status) != 0) {
            *status = (struct stat){0};
            return errno == ENOENT;
        }
        if (!S_ISLNK(status->st_mode) || is_descriptor_link(status)) return true;
        char next[PATH_MAX] = "";
        if (readlink(target, next, sizeof next - 1) < 0 || !move_to_sibling(target, next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool name_temporary(char path[PATH_MAX]) {
    uint64_t noise;
    char name[32];
    if (getrandom(&noise, sizeof noise, 0) < 0) return false;
    (void)snprintf(name, sizeof name, ".rastrum-%016" PRIx64, noise);
    return move_to_sibling(path, name);
}

/* As far as it can: only root may give a file away, and some file systems have no permissions. */
static void inherit_access(int descriptor, const struct stat *old) {
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    (void)fchmod(descriptor, old->st_mode & ACCESSPERMS);
}

/* `old` is NULL for a new file. */
static bool replace(const char target[PATH_MAX], const struct stat *old, const rs_bytes *parts,
                    size_t count) {
    /* A rename would get past a file that its owner made read-only. */
    if (old && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0) return false;

    char temporary[PATH_MAX];
    memcpy(temporary, target, sizeof temporary);
    FILE *stream = name_temporary(temporary) ? fopen(temporary, "wbxe") : NULL;
    if (!stream) return false;
    if (old) inherit_access(fileno(stream), old);
    if (write_and_close(stream, parts, count) && rename(temporary, target) == 0) return true;

    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

/* Opening /dev/stdout again would empty a file that the shell has redirected it to. */
static bool is_standard_output(const char *path) {
    struct stat named, standard;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

static bool write_path(const char *path, const rs_bytes *parts, size_t count) {
    char target[PATH_MAX] = "";
    struct stat status;
    if (!follow_links(path, target, &status)) return false;
    if (status.st_mode == 0) return replace(target, NULL, parts, count);
    if (S_ISREG(status.st_mode)) return replace(target, &status, parts, count);
    if (S_ISLNK(status.st_mode) && is_standard_output(target))
        return write_parts(stdout, parts, count);
    return write_and_close(fopen(target, "wbe"), parts, count);
}

bool rs_write_file(const char *path, const rs_bytes *parts, size_t count, rs_error *err) {
    const bool to_stdout = strcmp(path, "-") == 0;
    if (to_stdout ? write_parts(stdout, parts, count) : write_path(path, parts, count)) return true;
    return rs_fail(err, RS_ERR_IO, "cannot write %s: %s", to_stdout ? "standard output" : path,
                   strerror(errno));
}
