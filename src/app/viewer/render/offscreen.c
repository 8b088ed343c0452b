#include "app/viewer/render/offscreen.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/scene/primitives.h"
#include "app/viewer/render/guides.h"

#define set_message(self, ...)                                                                     \
    (void)snprintf((self)->outcome.message, sizeof(self)->outcome.message, __VA_ARGS__)

/* It makes the file, so that no other program can take the name in the meantime. */
static bool claim_free_name(offscreen_request *self, char *path, size_t size) {
    for (unsigned number = 1;; number++) {
        (void)snprintf(path, size, "rastrum-%04u.png", number);
        const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (file >= 0) {
            (void)close(file);
            return true;
        }
        if (errno == EEXIST) continue;
        set_message(self, "cannot write %s: %s", path, strerror(errno));
        return false;
    }
}

static bool save_screenshot(offscreen_request *self, const model *shown) {
    char path[32];
    if (!rs_render(shown->renderer, shown->scene, &self->view, &self->outcome) ||
        !claim_free_name(self, path, sizeof path))
        return false;
    if (!rs_renderer_save(shown->renderer, RS_OUTPUT_COLOR, path, &self->outcome)) {
        (void)unlink(path);
        return false;
    }
    set_message(self, "saved %s", path);
    return true;
}

/* `memory` has room for any of the outputs. */
static bool read_pick(offscreen_request *self, const model *shown, void *memory, size_t bytes) {
    const size_t pixel = (size_t)self->y * self->view.width + self->x;
    if (!rs_renderer_read(shown->renderer, RS_OUTPUT_IDS, memory, bytes, &self->outcome))
        return false;
    const int32_t *ids = (const int32_t *)memory + 2 * pixel;
    if (ids[0] < 0) {
        set_message(self, "nothing is there");
        return true;
    }
    self->hit =
        (pick_hit){.found = true, .instance = (uint32_t)ids[0], .triangle = (uint32_t)ids[1]};
    rs_instance_info hit;
    if (!rs_scene_instance(shown->scene, (uint32_t)ids[0], &hit, &self->outcome)) return false;
    const rs_scene_info counts = rs_scene_describe(shown->scene);
    set_message(self, "%s: instance %d, %s %d%s%s", *hit.name ? hit.name : hit.file, ids[0],
                primitive_name(&counts, &hit), ids[1], *hit.material ? ", material " : "",
                hit.material);
    if (!rs_renderer_read(shown->renderer, RS_OUTPUT_DEPTH, memory, bytes, &self->outcome))
        return false;
    self->depth = ((const float *)memory)[pixel];
    if (!(self->view.outputs & RS_OUTPUT_POSITION))
        return unproject(&self->view, self->x, self->y, self->depth, self->hit.point,
                         &self->outcome);
    if (!rs_renderer_read(shown->renderer, RS_OUTPUT_POSITION, memory, bytes, &self->outcome))
        return false;
    memcpy(self->position, (const float *)memory + 3 * pixel, sizeof self->position);
    for (int i = 0; i < 3; i++) self->hit.point[i] = self->position[i];
    return true;
}

static bool pick(offscreen_request *self, const model *shown) {
    self->view.outputs = RS_OUTPUT_DEPTH | RS_OUTPUT_IDS;
    /* Depth keeps more digits far from the origin, but gives the point only through a pinhole. */
    if (self->view.camera.lens || self->view.camera.depth_along_ray)
        self->view.outputs |= RS_OUTPUT_POSITION;
    if (!rs_render(shown->renderer, shown->scene, &self->view, &self->outcome)) return false;
    const size_t bytes = sizeof self->position * self->view.width * self->view.height;
    void *memory = malloc(bytes);
    if (!memory) set_message(self, "out of memory");
    const bool ok = memory && read_pick(self, shown, memory, bytes);
    free(memory);
    return ok;
}

void offscreen_run(offscreen_request *self, const model *shown) {
    self->ok = self->kind == OFFSCREEN_PICK ? pick(self, shown) : save_screenshot(self, shown);
}
