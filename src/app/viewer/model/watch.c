#include "app/viewer/model/watch.h"

#include <sys/stat.h>

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* A missing file has a fingerprint too. */
static uint64_t fingerprint(const rs_scene *scene) {
    uint64_t hash = 0;
    const char *path;
    for (uint32_t i = 0; (path = rs_scene_file(scene, i)); i++) {
        struct stat status;
        if (stat(path, &status) != 0) status = (struct stat){0};
        const uint64_t stats[] = {status.st_ino, (uint64_t)status.st_size,
                                  nanoseconds(status.st_ctim)};
        for (int j = 0; j < 3; j++) hash = (hash ^ stats[j]) * 0x100000001B3 + 1;
    }
    return hash;
}

/* A stamp in the future comes from another machine's clock, and says nothing. */
static bool written_since(const rs_scene *scene, struct timespec since) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *path;
    for (uint32_t i = 0; (path = rs_scene_file(scene, i)); i++) {
        struct stat status;
        if (stat(path, &status) == 0 && nanoseconds(status.st_ctim) >= nanoseconds(since) &&
            nanoseconds(status.st_ctim) <= nanoseconds(now))
            return true;
    }
    return false;
}

struct timespec watch_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

void watch_start(watch *self, const rs_scene *scene, struct timespec since) {
    self->polled = fingerprint(scene);
    self->loaded = written_since(scene, since) ? ~self->polled : self->polled;
}

bool watch_poll(watch *self, const rs_scene *scene) {
    const uint64_t before = self->polled;
    self->polled = fingerprint(scene);
    if (self->polled != before || self->polled == self->loaded) return false;
    self->loaded = self->polled;
    return true;
}
