/* Follows a path name by name, as the kernel would. realpath() will not do: it goes outside, and
 * whether it succeeds there tells what exists. */
#include "io/fence.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux */

typedef struct walk {
    char here[PATH_MAX]; /* has no link and no dots after the folder, and ends in a slash */
    size_t length, folder_length;
    char rest[PATH_MAX]; /* still to be followed */
    int links;
} walk;

static bool climb(walk *self) {
    if (self->length == self->folder_length) return false;
    do self->length--;
    while (self->length > self->folder_length && self->here[self->length - 1] != '/');
    return true;
}

/* Steps into the first `size` bytes of `name`, or puts a link's target in their place. Returns what
 * is left to follow, or NULL if that is not certain to be inside. */
static const char *descend(walk *self, const char *name, size_t size) {
    if (self->length + size >= PATH_MAX) return NULL;
    memcpy(self->here + self->length, name, size);
    self->here[self->length + size] = '\0';
    char target[PATH_MAX];
    const ssize_t target_size = readlink(self->here, target, sizeof target);
    if (target_size < 0) {
        self->length += size;
        self->here[self->length++] = '/';
        const bool is_no_link =
            errno == EINVAL || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
        return is_no_link ? name + size : NULL;
    }
    const size_t after = strlen(name + size) + 1;
    if (++self->links > MAX_LINKS || target[0] == '/' || (size_t)target_size + after > PATH_MAX)
        return NULL;
    memmove(self->rest + target_size, name + size, after);
    return memcpy(self->rest, target, (size_t)target_size);
}

bool rs_fence_allows(const rs_fence *fence, const char *path) {
    if (!fence) return true;
    if (strlen(path) >= PATH_MAX) return false;
    walk self = {.length = fence->folder_length, .folder_length = fence->folder_length};
    memcpy(self.here, path, self.length);
    for (const char *name = path + self.length; name;) {
        name += strspn(name, "/");
        const size_t size = strcspn(name, "/");
        if (size == 0) return true;
        if (size > 2 || strspn(name, ".") < size)
            name = descend(&self, name, size);
        else
            name = size == 1 || climb(&self) ? name + size : NULL;
    }
    return false;
}

bool rs_fence_refuse(rs_fence *fence, const char *reference, rs_error *err) {
    rs_error_set(err, RS_ERR_IO,
                 "cannot read %s: references are confined to the model's folder, and this one %s",
                 reference, *reference == '/' ? "is absolute" : "leads outside");
    if (!rs_fence_has_refused(fence)) fence->refusal = *err;
    return false;
}
