/* A stamp is a series of strings, each ended by a NUL:
 * - a checksum of the settings, the sources, the outputs and the line, and then the labels of the
 * views;
 * - the manifest's line, and the model's path;
 * - the paths of the sources, which are the files that were opened.
 * If the load gave a warning or sought a file in vain, there follow:
 * - an empty string;
 * - a digest of --allow and of the state of the places where it sought;
 * - the paths of those places. */
#include "app/batch/stamp.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/manifest_line.h"
#include "app/util/digest.h"
#include "app/util/text.h"

enum { HEX_DIGITS = 16, NS_PER_SECOND = 1000000000 };

static const char *next_string(const char *text) {
    return text + strlen(text) + 1;
}

static bool read_file(stamp *self, const char *folder) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s" STAMP_FILE, folder) >= PATH_MAX) return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return false;
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_size > 0)
        self->text = malloc((size_t)status.st_size);
    const bool whole =
        self->text && read(file, self->text, (size_t)status.st_size) == status.st_size;
    (void)close(file);
    if (whole) self->end = self->text + status.st_size;
    return whole;
}

void stamp_read(stamp *self, const char *folder) {
    *self = (stamp){0};
    if (!read_file(self, folder) || self->end[-1] != '\0' ||
        strcspn(self->text, "/") != HEX_DIGITS ||
        (self->line = next_string(self->text)) == self->end ||
        (self->model_path = next_string(self->line)) == self->end)
        stamp_free(self);
    else
        self->labels = self->text + HEX_DIGITS;
}

void stamp_free(stamp *self) {
    free(self->text);
    *self = (stamp){0};
}

static uint64_t digest_source(uint64_t digest, uint64_t size, struct timespec modified) {
    digest = digest_number(digest_number(digest, size), (uint64_t)modified.tv_sec);
    return digest_number(digest, (uint64_t)modified.tv_nsec);
}

static struct timespec modified_time(const rs_reference_info *file) {
    const int64_t rest = file->modified_ns % NS_PER_SECOND, borrow = rest < 0;
    return (struct timespec){file->modified_ns / NS_PER_SECOND - borrow,
                             rest + borrow * NS_PER_SECOND};
}

/* As they were opened, so that one that has changed since makes the stamp stale. */
static uint64_t digest_sources(const loaded_model *source) {
    uint64_t digest = DIGEST_START;
    const struct stat *values = &source->values_status;
    if (source->values_path)
        digest = digest_source(digest, (uint64_t)values->st_size, values->st_mtim);
    rs_reference_info file;
    for (uint32_t i = 0; rs_scene_reference(source->scene, i, &file); i++)
        if (file.opened) digest = digest_source(digest, file.size, modified_time(&file));
    return digest;
}

bool sources_are_as_opened(const rs_scene *scene) {
    rs_reference_info file;
    struct stat now;
    for (uint32_t i = 0; rs_scene_reference(scene, i, &file); i++) {
        const struct timespec modified = modified_time(&file);
        if (file.opened &&
            (stat(file.path, &now) != 0 || now.st_ino != file.inode ||
             (uint64_t)now.st_size != file.size || now.st_mtim.tv_sec != modified.tv_sec ||
             now.st_mtim.tv_nsec != modified.tv_nsec))
            return false;
    }
    return true;
}

/* It is raised whenever a release changes the default picture, so that a resumed batch draws its
 * old pictures again. */
enum { LOOK = 2 };

/* A cloud's depth and ids depend on the default size of points. Release 0.1 also read some colours
 * differently, and drew the lenses of transforms.json as pinholes. */
static bool depends_on_look(const batch_config *config, const char *line) {
    return config->patterns[OUTPUT_COLOR] || config->patterns[OUTPUT_LINEAR] ||
           config->patterns[OUTPUT_ALBEDO] || config->has_other_than_pinholes ||
           strstr(line, "\"triangles\": 0");
}

static uint64_t checksum(const batch_config *config, uint64_t sources, uint64_t outputs,
                         const char *line) {
    uint64_t made_from = digest_number(digest_of(config->settings), sources);
    if (depends_on_look(config, line)) made_from = digest_number(made_from, LOOK);
    return digest_number(digest_number(made_from, outputs), digest_of(line));
}

/* When the file last changed or, if it is missing, the nearest folder above it. A file may come
 * under another letter case, which only its folder shows. */
static struct timespec last_change(const char *path) {
    char place[PATH_MAX];
    (void)snprintf(place, sizeof place, "%s", path);
    struct stat status;
    while (stat(place, &status) != 0) {
        char *slash = strrchr(place, '/');
        if (!slash || slash == place) return (struct timespec){0};
        *slash = '\0';
    }
    return status.st_ctim;
}

static bool was_sought(const rs_reference_info *file) {
    return !file->opened && file->state != RS_REFERENCE_UNUSED;
}

/* 0, which matches nothing, if a place has changed since the load began. */
static uint64_t digest_sought(const batch_config *config, const loaded_model *source) {
    const struct timespec began = source->began;
    uint64_t digest = config->allowed;
    rs_reference_info file;
    for (uint32_t i = 0; rs_scene_reference(source->scene, i, &file); i++) {
        if (!was_sought(&file)) continue;
        const struct timespec changed = last_change(file.path);
        if (changed.tv_sec == began.tv_sec ? changed.tv_nsec >= began.tv_nsec
                                           : changed.tv_sec > began.tv_sec)
            return 0;
        digest = digest_source(digest, 0, changed);
    }
    return digest;
}

static void print_paths(FILE *stream, const batch_config *config, const loaded_model *source,
                        bool warned) {
    rs_reference_info file;
    bool sought = false;
    if (source->values_path) (void)fprintf(stream, "%s%c", source->values_path, 0);
    for (uint32_t i = 0; rs_scene_reference(source->scene, i, &file); i++) {
        if (file.opened) (void)fprintf(stream, "%s%c", file.path, 0);
        sought |= was_sought(&file);
    }
    if (!warned && !sought) return;
    (void)fprintf(stream, "%c%016" PRIx64 "%c", 0, digest_sought(config, source), 0);
    for (uint32_t i = 0; rs_scene_reference(source->scene, i, &file); i++)
        if (was_sought(&file)) (void)fprintf(stream, "%s%c", file.path, 0);
}

bool stamp_write(const char *folder, const batch_config *config, const loaded_model *source,
                 uint64_t outputs, const char *line, rs_error *err) {
    char path[PATH_MAX + sizeof STAMP_FILE], *text = NULL;
    (void)snprintf(path, sizeof path, "%s" STAMP_FILE, folder);
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return fail_with(err, RS_ERR_MEMORY, "out of memory");
    const uint64_t sum = checksum(config, digest_sources(source), outputs, line);
    (void)fprintf(stream, "%016" PRIx64 "%s%c%s%c%s%c", sum, config->labels, 0, line, 0,
                  source->path, 0);
    print_paths(stream, config, source, line_has_warnings(line));
    const bool whole = !ferror(stream);
    const bool ok = fclose(stream) == 0 && whole ? rs_save_bytes(text, size, path, err)
                                                 : fail_with(err, RS_ERR_MEMORY, "out of memory");
    free(text);
    return ok;
}

bool stamp_is_current(const stamp *self, const batch_config *config, uint64_t outputs) {
    uint64_t sources = DIGEST_START;
    for (const char *path = next_string(self->model_path); path < self->end && *path;
         path = next_string(path)) {
        struct stat status;
        if (stat(path, &status) != 0) return false;
        sources = digest_source(sources, (uint64_t)status.st_size, status.st_mtim);
    }
    return strtoull(self->text, NULL, 16) == checksum(config, sources, outputs, self->line);
}

bool stamp_needs_load(const stamp *self, const batch_config *config) {
    const char *at = next_string(self->model_path);
    while (at < self->end && *at) at = next_string(at);
    /* A warning with no list of places may be of any missing file. */
    if (self->end - at <= 1) return line_has_warnings(self->line);
    const char *stamped = at + 1;
    uint64_t digest = config->allowed;
    for (at = next_string(stamped); at < self->end; at = next_string(at))
        digest = digest_source(digest, 0, last_change(at));
    return strtoull(stamped, NULL, 16) != digest;
}

bool stamp_fits_model(const stamp *self, const batch_config *config, const loaded_model *source,
                      uint64_t outputs) {
    return strtoull(self->text, NULL, 16) ==
           checksum(config, digest_sources(source), outputs, self->line);
}
