#include "io/files/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */
enum { FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* ---- Folders -------------------------------------------------------------------------------- */

static bool find_real_folder(const char *path, char real[PATH_MAX]) {
    char dotted[PATH_MAX + 2], found[PATH_MAX]; /* the dot fails for anything but a folder */
    (void)snprintf(dotted, sizeof dotted, "%s/.", path);
    if (!realpath(dotted, found)) return false;
    errno = ENAMETOOLONG;
    return snprintf(real, PATH_MAX, "%s%s", found, found[1] ? "/" : "") < PATH_MAX;
}

bool rs_folder_open(rs_folder *folder, const char *file, rs_error *err) {
    const char *slash = strrchr(file, '/');
    folder->file = file;
    folder->length = slash ? (size_t)(slash + 1 - file) : 0;
    char named[PATH_MAX];
    (void)snprintf(named, sizeof named, "%.*s.", (int)folder->length, file);
    folder->descriptor = open(named, FOLDER_FLAGS);
    if (folder->descriptor < 0)
        return rs_fail(err, RS_ERR_IO, "cannot open its folder: %s", strerror(errno));
    /* A working directory may lie below a folder that we cannot enter. The descriptor still
     * reaches all that is inside, and nothing exists around this name. */
    if (!find_real_folder(named, folder->real))
        (void)snprintf(folder->real, PATH_MAX, "/dev/null/folder/");
    return true;
}

void rs_folder_close(rs_folder *folder) {
    close(folder->descriptor);
}

bool rs_sandbox_create(rs_sandbox *sandbox, const rs_load_options *options, rs_error *err) {
    *sandbox = (rs_sandbox){0};
    if (options->allow_count && !rs_given(options->allow, err)) return false;
    if (!RS_LIST_RESERVE(&sandbox->allowed, options->allow_count, err)) return false;
    for (size_t i = 0; i < options->allow_count; i++) {
        const char *folder = options->allow[i];
        char real[PATH_MAX];
        if (!folder || !*folder)
            return rs_fail(err, RS_ERR_ARGUMENT, "the name of a folder to allow is empty");
        if (!find_real_folder(folder, real))
            return rs_fail(err, RS_ERR_IO, "cannot allow %s: %s", folder, strerror(errno));
        char *copy = rs_duplicate(real, strlen(real) + 1, 1, err);
        if (!copy) return false;
        sandbox->allowed.items[sandbox->allowed.count++] = copy;
    }
    return true;
}

void rs_sandbox_destroy(rs_sandbox *sandbox) {
    for (size_t i = 0; i < sandbox->allowed.count; i++) free(sandbox->allowed.items[i]);
    free((void *)sandbox->allowed.items);
}

/* ---- Following a path ----------------------------------------------------------------------- */

/* Follows a path name by name, as the kernel would. realpath() will not do: whether it succeeds
 * tells what exists outside, and it cannot be kept from going there. */
typedef struct walk {
    const rs_folder *start;
    bool stays_inside, follows_last;
    char *here; /* a real path, with a slash after it but no terminator */
    size_t length;
    char rest[PATH_MAX]; /* still to be followed */
    int links;
} walk;

static bool climb(walk *self) {
    if (self->stays_inside && self->length == strlen(self->start->real)) return false;
    if (self->length == 1) return true;
    do self->length--;
    while (self->here[self->length - 1] != '/');
    return true;
}

static ssize_t read_link(const walk *self, char target[PATH_MAX]) {
    const char *inside = self->start->real;
    const size_t skipped = starts_with(self->here, inside) ? strlen(inside) : 0;
    return readlinkat(self->start->descriptor, self->here + skipped, target, PATH_MAX);
}

static const char *stop(int cause) {
    errno = cause;
    return NULL;
}

/* Steps into the first `size` bytes of `name`, or puts a link's target in their place. Returns what
 * is left to follow, or NULL. */
static const char *descend(walk *self, const char *name, size_t size) {
    if (self->length + size + 2 > PATH_MAX) return stop(ENAMETOOLONG);
    memcpy(self->here + self->length, name, size);
    self->here[self->length + size] = '\0';
    char target[PATH_MAX];
    const ssize_t target_size = name[size] || self->follows_last ? read_link(self, target) : -1;
    if (target_size <= 0) {
        self->length += size;
        self->here[self->length++] = '/';
        return name + size;
    }
    const size_t after = strlen(name + size) + 1;
    if (++self->links > MAX_LINKS) return stop(ELOOP);
    if ((size_t)target_size + after > PATH_MAX) return stop(ENAMETOOLONG);
    if (target[0] == '/') {
        if (self->stays_inside) return NULL;
        self->length = 1;
    }
    memmove(self->rest + target_size, name + size, after);
    return memcpy(self->rest, target, (size_t)target_size);
}

/* `real` ends in a slash, even for a file, so that a folder is inside itself. */
static bool follow(const rs_folder *start, const char *path, bool stays_inside, unsigned flags,
                   char real[PATH_MAX]) {
    const bool from_start =
        start->length ? strncmp(path, start->file, start->length) == 0 : path[0] != '/';
    if (!from_start && stays_inside) return false;
    walk self = {.start = start,
                 .stays_inside = stays_inside,
                 .follows_last = !(flags & RS_PATH_NO_FOLLOW),
                 .here = real};
    self.length = (size_t)(stpcpy(real, from_start ? start->real : "/") - real);
    for (const char *name = path + (from_start ? start->length : 0); name;) {
        name += strspn(name, "/");
        const size_t size = strcspn(name, "/");
        if (size == 0) {
            real[self.length] = '\0';
            return true;
        }
        if (size > 2 || strspn(name, ".") < size)
            name = descend(&self, name, size);
        else
            name = size == 1 || climb(&self) ? name + size : NULL;
    }
    return false;
}

/* ---- The rules ------------------------------------------------------------------------------ */

static bool is_in_sibling(const char *home, const char *real) {
    static const char *const siblings[] = {"textures/", "texture/",   "tex/",
                                           "images/",   "image/",     "img/",
                                           "maps/",     "materials/", "material/"};
    const char *slash = memrchr(home, '/', strlen(home) - 1);
    const size_t parent = slash ? (size_t)(slash + 1 - home) : 1;
    if (strncmp(real, home, parent) != 0) return false;
    for (size_t i = 0; i < RS_COUNT_OF(siblings); i++)
        if (strncasecmp(real + parent, siblings[i], strlen(siblings[i])) == 0) return true;
    return false;
}

/* Some tools fill a tree with links into a store beside it, where files are named by a hash. */
static bool is_in_own_store(const char *home, const char *real) {
    static const struct {
        const char *root_mark; /* in the name of the folder that holds both */
        const char *tree, *store;
    } layouts[] = {
        {"--", "/snapshots/", "/blobs/"}, /* Hugging Face's cache: datasets--OWNER--NAME */
        {"", "/", "/.git/annex/objects/"},
        {"", "/nix/store/", "/nix/store/"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(layouts); i++) {
        const char *mark = layouts[i].root_mark, *store = layouts[i].store;
        for (const char *at = real; (at = strstr(at, store)); at++) {
            const size_t root = (size_t)(at - real);
            const char *name = root ? memrchr(real, '/', root) : real;
            if (strncmp(home, real, root) == 0 && starts_with(home + root, layouts[i].tree) &&
                memmem(name, (size_t)(at - name), mark, strlen(mark)))
                return true;
        }
    }
    return false;
}

static bool is_inside(const rs_sandbox *sandbox, const char *real, unsigned flags) {
    for (size_t i = 0; i < sandbox->allowed.count; i++)
        if (starts_with(real, sandbox->allowed.items[i])) return true;
    const char *home = sandbox->model->real;
    return starts_with(real, home) || is_in_own_store(home, real) ||
           (flags & RS_PATH_IMAGE && is_in_sibling(home, real));
}

rs_verdict rs_sandbox_check(const rs_sandbox *sandbox, const char *path, unsigned flags,
                            char real[PATH_MAX]) {
    if (sandbox->confined) {
        if (!follow(sandbox->confined, path, true, flags, real)) return RS_PATH_BREACH;
    } else if (!follow(sandbox->model, path, false, flags, real)) {
        return RS_PATH_INVALID;
    }
    return !sandbox->model || is_inside(sandbox, real, flags) ? RS_PATH_INSIDE : RS_PATH_OUTSIDE;
}

int rs_sandbox_open_parent(const rs_sandbox *sandbox, char *real, const char **name) {
    const rs_folder *start = sandbox->confined ? sandbox->confined : sandbox->model;
    const bool inside = starts_with(real, start->real);
    int folder = openat(start->descriptor, inside ? "." : "/", FOLDER_FLAGS);
    char *rest = real + (inside ? strlen(start->real) : 1);
    *name = *rest ? strsep(&rest, "/") : ".";
    for (; folder >= 0 && *rest; *name = strsep(&rest, "/")) {
        const int next = openat(folder, *name, FOLDER_FLAGS | O_NOFOLLOW), cause = errno;
        close(folder);
        folder = next;
        errno = cause;
    }
    return folder;
}
