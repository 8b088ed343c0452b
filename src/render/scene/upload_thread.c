#include "render/scene/upload_thread.h"

#include <stdlib.h>

#include "render/renderer.h"

enum { SHIPMENT_BYTES = 16 << 20 }; /* at least, since each costs an allocation on the device */

static void free_cargo(const rs_cargo *cargo) {
    free(cargo->meshes.items);
    free(cargo->images.items);
}

static void add_weight(rs_upload_thread *self, uint64_t bytes) {
    self->waiting.bytes += bytes;
    if (self->waiting.bytes >= SHIPMENT_BYTES) pthread_cond_broadcast(&self->changed);
}

/* What there is no memory to note goes with the last upload. */
static void on_mesh(rs_listener *listener, const rs_mesh_data *mesh) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.meshes, *mesh, NULL))
        add_weight(self, mesh->triangle_count * sizeof(uint32_t[3]) +
                             mesh->vertex_count * sizeof(rs_vec3) +
                             rs_bvh_level_size(&mesh->bvh, 0) * sizeof(rs_cluster));
    pthread_mutex_unlock(&self->mutex);
}

static void on_image(rs_listener *listener, const rs_image_data *image) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.images, *image, NULL))
        add_weight(self, rs_image_data_bytes(image));
    pthread_mutex_unlock(&self->mutex);
}

static void let_go(rs_listener *listener) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    self->stopped = true;
    pthread_cond_broadcast(&self->changed);
    while (self->sending) pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
}

/* Ends one shipment and waits for the next. False when there is none. */
static bool take_cargo(rs_upload_thread *self, rs_cargo *cargo) {
    pthread_mutex_lock(&self->mutex);
    self->sending = false;
    self->stopped = self->stopped || self->failed;
    pthread_cond_broadcast(&self->changed);
    while (!self->stopped && self->waiting.bytes < SHIPMENT_BYTES)
        pthread_cond_wait(&self->changed, &self->mutex);
    const bool taken = self->sending = !self->stopped;
    if (taken) {
        *cargo = self->waiting;
        self->waiting = (rs_cargo){0};
    }
    pthread_mutex_unlock(&self->mutex);
    return taken;
}

static bool ship(rs_upload_thread *self, const rs_cargo *cargo) {
    rs_context *context = rs_renderer_context(self->renderer);
    rs_heap *heap = &context->heap;
    rs_resource_cache *cache = &context->resident.cache;
    rs_error *err = &self->error;
    return (rs_resource_cache_add_meshes(cache, heap, cargo->meshes.items, cargo->meshes.count,
                                         err) &&
            rs_resource_cache_add_images(cache, heap, cargo->images.items, cargo->images.count,
                                         err)) ||
           rs_fail_in(err, "cannot upload the scene");
}

static void ready_renderer(rs_upload_thread *self) {
    if (!self->renderer) self->renderer = rs_renderer_create(self->desc, &self->error);
    self->failed = !self->renderer;
    if (self->failed) return;
    rs_context *context = rs_renderer_context(self->renderer);
    rs_resident_claim(&context->resident, &context->heap, self->scene);
}

static void *run(void *argument) {
    rs_upload_thread *self = argument;
    ready_renderer(self);
    for (rs_cargo cargo; take_cargo(self, &cargo); free_cargo(&cargo))
        self->failed = !ship(self, &cargo);
    return NULL;
}

void rs_upload_thread_start(rs_upload_thread *uploader, rs_scene *scene) {
    uploader->base = (rs_listener){on_mesh, on_image, let_go};
    uploader->scene = scene;
    uploader->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    uploader->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (pthread_create(&uploader->thread, NULL, run, uploader) == 0)
        scene->listener = &uploader->base;
    else
        ready_renderer(uploader);
}

bool rs_upload_thread_finish(rs_upload_thread *uploader, bool loaded, rs_error *err) {
    if (uploader->scene->listener) {
        let_go(&uploader->base);
        pthread_join(uploader->thread, NULL);
        uploader->scene->listener = NULL;
    }
    free_cargo(&uploader->waiting);
    pthread_cond_destroy(&uploader->changed);
    pthread_mutex_destroy(&uploader->mutex);
    if (uploader->renderer && (uploader->failed || !loaded)) {
        rs_context *context = rs_renderer_context(uploader->renderer);
        rs_resident_release(&context->resident, &context->heap);
    }
    return !uploader->failed || rs_fail(err, uploader->error.status, "%s", uploader->error.message);
}
