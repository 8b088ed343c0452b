#include "render/scene/upload_thread.h"

#include <stdlib.h>

#include "render/renderer.h"

enum { SHIPMENT_BYTES = 16 << 20 }; /* at least, since each costs an allocation on the device */

static void free_cargo(const rs_cargo *cargo) {
    free(cargo->meshes.items);
    free(cargo->images.items);
}

static void add_weight(rs_courier *self, uint64_t bytes) {
    self->waiting.bytes += bytes;
    if (self->waiting.bytes >= SHIPMENT_BYTES) pthread_cond_broadcast(&self->changed);
}

/* What there is no memory to note goes with the last upload. */
static void on_mesh(rs_listener *listener, const rs_mesh_data *mesh) {
    rs_courier *self = (rs_courier *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.meshes, *mesh, NULL))
        add_weight(self, mesh->triangle_count * sizeof(uint32_t[3]) +
                             mesh->vertex_count * sizeof(rs_vec3) +
                             rs_tree_level_size(&mesh->tree, 0) * sizeof(rs_cluster));
    pthread_mutex_unlock(&self->mutex);
}

static void on_image(rs_listener *listener, const rs_image_data *image) {
    rs_courier *self = (rs_courier *)listener;
    pthread_mutex_lock(&self->mutex);
    if (!self->stopped && RS_LIST_PUSH(&self->waiting.images, *image, NULL))
        add_weight(self, rs_image_data_bytes(image));
    pthread_mutex_unlock(&self->mutex);
}

static void let_go(rs_listener *listener) {
    rs_courier *self = (rs_courier *)listener;
    pthread_mutex_lock(&self->mutex);
    self->stopped = true;
    pthread_cond_broadcast(&self->changed);
    while (self->sending) pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
}

/* Ends one shipment and waits for the next. False when there is none. */
static bool take_cargo(rs_courier *self, rs_cargo *cargo) {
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

static bool ship(rs_courier *self, const rs_cargo *cargo) {
    rs_context *context = rs_renderer_context(self->renderer);
    rs_heap *heap = &context->heap;
    rs_stock *stock = &context->resident.stock;
    rs_error *err = &self->error;
    return (rs_stock_add_meshes(stock, heap, cargo->meshes.items, cargo->meshes.count, err) &&
            rs_stock_add_images(stock, heap, cargo->images.items, cargo->images.count, err)) ||
           rs_fail_in(err, "cannot upload the scene");
}

static void ready_renderer(rs_courier *self) {
    if (!self->renderer) self->renderer = rs_renderer_create(self->desc, &self->error);
    self->failed = !self->renderer;
    if (self->failed) return;
    rs_context *context = rs_renderer_context(self->renderer);
    rs_resident_claim(&context->resident, &context->heap, self->scene);
}

static void *run(void *argument) {
    rs_courier *self = argument;
    ready_renderer(self);
    for (rs_cargo cargo; take_cargo(self, &cargo); free_cargo(&cargo))
        self->failed = !ship(self, &cargo);
    return NULL;
}

void rs_courier_start(rs_courier *courier, rs_scene *scene) {
    courier->base = (rs_listener){on_mesh, on_image, let_go};
    courier->scene = scene;
    courier->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    courier->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (pthread_create(&courier->thread, NULL, run, courier) == 0)
        scene->listener = &courier->base;
    else
        ready_renderer(courier);
}

bool rs_courier_finish(rs_courier *courier, bool loaded, rs_error *err) {
    if (courier->scene->listener) {
        let_go(&courier->base);
        pthread_join(courier->thread, NULL);
        courier->scene->listener = NULL;
    }
    free_cargo(&courier->waiting);
    pthread_cond_destroy(&courier->changed);
    pthread_mutex_destroy(&courier->mutex);
    if (courier->renderer && (courier->failed || !loaded)) {
        rs_context *context = rs_renderer_context(courier->renderer);
        rs_resident_release(&context->resident, &context->heap);
    }
    return !courier->failed || rs_fail(err, courier->error.status, "%s", courier->error.message);
}
