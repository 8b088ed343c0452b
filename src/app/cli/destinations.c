#include "app/cli/destinations.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/text.h"

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0;
}

bool is_stream(const char *path) {
    struct stat status;
    return is_standard_output(path) || strncmp(path, "/dev/fd/", 8) == 0 ||
           strcmp(path, "/dev/stdout") == 0 ||
           (stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)));
}

const char *target_of(const destination *output) {
    return is_standard_output(output->path) ? "/dev/stdout" : output->path;
}

static bool collide(const destination *a, const destination *b) {
    return same_file(a->path, b->path) || same_file(target_of(a), target_of(b));
}

/* A name may have no extension, as /dev/null has none, or a long one, as mktemp's have. */
static bool check_extension(const destination *output) {
    const char *dot = strrchr(basename(output->path), '.');
    if (!output->extension || !dot || !dot[1] || strlen(dot) > strlen(".jpeg") ||
        strcasecmp(dot, output->extension) == 0)
        return true;
    return fail("%s writes %s files, but %s is named as %s", output->flag, output->extension,
                output->path, dot);
}

bool destinations_spare_input(const destination *list, size_t count, const char *input) {
    for (const destination *output = list; output < list + count; output++)
        if (output->path && same_file(target_of(output), input))
            return fail("%s would overwrite the input %s", output->flag, input);
    return true;
}

bool refuse_reference(const char *flag, const char *path) {
    if (access(path, F_OK) == 0) return fail("%s would overwrite the input %s", flag, path);
    return fail("%s would write %s, which the model would then read as its missing file", flag,
                path);
}

bool destinations_spare_scene(const destination *list, size_t count, const rs_scene *scene) {
    rs_reference_info input;
    for (const destination *output = list; output < list + count; output++) {
        const uint64_t identity = output->path ? file_identity(target_of(output)) : 0;
        for (uint32_t i = 0; identity && rs_scene_reference(scene, i, &input); i++)
            if (file_identity(input.path) == identity)
                return refuse_reference(output->flag, input.path);
    }
    return true;
}

bool destinations_check_usage(const destination *list, size_t count, const options *opts) {
    const char *const inputs[] = {opts->environment.path, opts->background.path, opts->views_path,
                                  opts->values_path};
    for (const destination *output = list; output < list + count; output++) {
        if (!output->path) continue;
        for (size_t i = 0; i < opts->file_count; i++)
            if (!destinations_spare_input(output, 1, opts->files[i])) return false;
        for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
            if (inputs[i] && !destinations_spare_input(output, 1, inputs[i])) return false;
        for (const destination *earlier = list; earlier < output; earlier++)
            if (earlier->path && collide(output, earlier))
                return fail("%s and %s both write to %s", earlier->flag, output->flag,
                            output->path);
        if (!check_extension(output)) return false;
        if (output->binary && is_standard_output(output->path) && isatty(STDOUT_FILENO))
            return fail("%s - would write binary data to a terminal; redirect it", output->flag);
    }
    return true;
}

/* An errno value, or 0. */
static int why_unwritable(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) return EISDIR;
        if (access(path, W_OK) != 0) return errno;
        if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) return 0;
    } else if (errno != ENOENT) {
        return errno;
    }
    /* Even an existing file is replaced by a new one, which its folder must allow. */
    char target[PATH_MAX], folder[PATH_MAX];
    const bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    if (is_link && !resolve_path(path, target)) return errno;
    return access(folder_of(is_link ? target : path, folder), W_OK | X_OK) == 0 ? 0 : errno;
}

bool destinations_check_access(const destination *list, size_t count) {
    for (const destination *output = list; output < list + count; output++) {
        if (!output->path || is_standard_output(output->path)) continue;
        const int cause = why_unwritable(output->path);
        if (cause) return fail("cannot write %s: %s", output->path, strerror(cause));
    }
    return true;
}
