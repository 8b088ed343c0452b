#include "render/scene/upload_thread.h"

#include <stdlib.h>

#include "render/renderer.h"

enum { MIN_BATCH_BYTES = 16 << 20 }; /* at least, since each costs an allocation on the device */

static void free_batch(const rs_upload_batch *batch) {
    free(batch->meshes.items);
    free(batch->images.items);
}

static void add_bytes(rs_upload_thread *self, uint64_t bytes) {
    self->waiting.bytes += bytes;
    if (self->waiting.bytes >= MIN_BATCH_BYTES) pthread_cond_broadcast(&self->changed);
}

/* A mesh or an image that cannot be queued is left to rs_renderer_upload. */
static void on_mesh(rs_listener *listener, const rs_mesh_data *mesh) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.meshes, *mesh, NULL))
        add_bytes(self, mesh->bvh.levels ? rs_bvh_level_size(&mesh->bvh, 0) * sizeof(rs_cluster)
                                         : mesh->triangle_count * sizeof(uint32_t[3]) +
                                               mesh->vertex_count * sizeof(rs_vec3));
    pthread_mutex_unlock(&self->mutex);
}

static void on_image(rs_listener *listener, const rs_image_data *image) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.images, *image, NULL))
        add_bytes(self, rs_image_data_bytes(image));
    pthread_mutex_unlock(&self->mutex);
}

static void stop_reading(rs_listener *listener) {
    rs_upload_thread *self = (rs_upload_thread *)listener;
    pthread_mutex_lock(&self->mutex);
    self->stopped = true;
    pthread_cond_broadcast(&self->changed);
    while (self->sending) pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
}

/* Marks the previous batch as uploaded, and waits for the next. False once the thread is
 * stopped. */
static bool take_batch(rs_upload_thread *self, rs_upload_batch *batch) {
    pthread_mutex_lock(&self->mutex);
    self->sending = false;
    self->stopped = self->stopped || self->failed;
    pthread_cond_broadcast(&self->changed);
    while (!self->stopped && self->waiting.bytes < MIN_BATCH_BYTES)
        pthread_cond_wait(&self->changed, &self->mutex);
    const bool taken = self->sending = !self->stopped;
    if (taken) {
        *batch = self->waiting;
        self->waiting = (rs_upload_batch){0};
    }
    pthread_mutex_unlock(&self->mutex);
    return taken;
}

static bool upload_batch(rs_upload_thread *self, const rs_upload_batch *batch) {
    rs_context *context = rs_renderer_context(self->renderer);
    rs_allocator *allocator = &context->allocator;
    rs_resource_cache *cache = &context->resident.cache;
    rs_error *err = &self->error;
    return (rs_resource_cache_add_meshes(cache, allocator, batch->meshes.items, batch->meshes.count,
                                         err) &&
            rs_resource_cache_add_images(cache, allocator, batch->images.items, batch->images.count,
                                         err)) ||
           rs_fail_in(err, "cannot upload the scene");
}

static void prepare_renderer(rs_upload_thread *self) {
    if (!self->renderer) self->renderer = rs_renderer_create(self->desc, &self->error);
    self->failed = !self->renderer;
    if (self->failed) return;
    rs_context *context = rs_renderer_context(self->renderer);
    rs_resident_claim(&context->resident, &context->allocator, self->scene);
}

static void *run(void *argument) {
    rs_upload_thread *self = argument;
    prepare_renderer(self);
    for (rs_upload_batch batch; take_batch(self, &batch); free_batch(&batch))
        self->failed = !upload_batch(self, &batch);
    return NULL;
}

void rs_upload_thread_start(rs_upload_thread *self, rs_scene *scene) {
    self->base = (rs_listener){on_mesh, on_image, stop_reading};
    self->scene = scene;
    self->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (pthread_create(&self->thread, NULL, run, self) == 0)
        scene->listener = &self->base;
    else
        prepare_renderer(self);
}

bool rs_upload_thread_finish(rs_upload_thread *self, bool loaded, rs_error *err) {
    if (self->scene->listener) {
        stop_reading(&self->base);
        pthread_join(self->thread, NULL);
        self->scene->listener = NULL;
    }
    free_batch(&self->waiting);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    if (self->renderer && (self->failed || !loaded)) {
        rs_context *context = rs_renderer_context(self->renderer);
        rs_resident_release(&context->resident, &context->allocator);
    }
    return !self->failed || rs_fail(err, self->error.status, "%s", self->error.message);
}
