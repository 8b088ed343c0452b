#include "app/batch/renderer_pool.h"

#include "app/scene/setup.h"
#include "app/util/text.h"

/* Few, since each prepares its own environment, and uses every core. */
enum { CORES_PER_CPU_RENDERER = 8 };

enum { FEWEST_CPU_SAMPLES = 1 << 21, MAX_CPU_SAMPLES = 1 << 24 };

/* The CPU gains nothing from drawing a dozen views at once, and pays for the memory in page faults.
 */
static uint32_t choose_tile_samples(const options *opts) {
    rs_view view = {.width = opts->size[0], .height = opts->size[1], .samples = opts->samples};
    if (opts->memory_limit || (opts->backend != RS_BACKEND_CPU && rs_device_count(NULL) > 0) ||
        !rs_view_resolve(&view, NULL))
        return 0;
    const uint64_t samples = (uint64_t)view.width * view.height * view.samples;
    if (samples > MAX_CPU_SAMPLES) return 0;
    return samples > FEWEST_CPU_SAMPLES ? (uint32_t)samples : FEWEST_CPU_SAMPLES;
}

static bool fill_slot(const renderer_pool *self, renderer_slot *slot, rs_error *err) {
    rs_renderer_desc desc = self->desc;
    desc.device = slot->device;
    if (!slot->renderer) slot->renderer = rs_renderer_create(&desc, err);
    return slot->renderer;
}

static device_list list_devices(const options *opts) {
    device_list list = opts->devices;
    if (list.all && opts->backend != RS_BACKEND_CPU)
        for (const uint32_t count = rs_device_count(NULL);
             list.count < count && list.count < MAX_DEVICES; list.count++)
            list.indices[list.count] = list.count;
    if (list.count == 0) list.count = 1;
    return list;
}

bool renderer_pool_open(renderer_pool *self, const options *opts) {
    *self = (renderer_pool){.desc = {.backend = (rs_backend)opts->backend,
                                     .threads = opts->threads,
                                     .memory_limit = (uint64_t)opts->memory_limit << 20,
                                     .tile_samples = choose_tile_samples(opts)},
                            .mutex = PTHREAD_MUTEX_INITIALIZER,
                            .returned = PTHREAD_COND_INITIALIZER};
    const device_list devices = list_devices(opts);
    self->count = devices.count * RENDERERS_PER_GPU;
    for (uint32_t i = 0; i < self->count; i++)
        self->slots[i].device = devices.indices[i % devices.count];

    rs_error err;
    if (!fill_slot(self, self->slots, &err)) return fail("%s", err.message);
    say_why_cpu(self->slots->renderer);
    self->desc.backend = rs_renderer_describe(self->slots->renderer).backend;
    if (self->desc.backend == RS_BACKEND_CPU) {
        const uint32_t wanted =
            opts->threads ? 1 : 1 + (rs_core_count() - 1) / CORES_PER_CPU_RENDERER;
        self->count = wanted < MAX_DEVICES ? wanted : MAX_DEVICES;
        return true;
    }
    for (uint32_t i = 1; i < devices.count; i++)
        if (!fill_slot(self, &self->slots[i], &err)) return fail("%s", err.message);
    return true;
}

void renderer_pool_close(renderer_pool *self) {
    for (renderer_slot *slot = self->slots; slot < self->slots + self->count; slot++) {
        rs_renderer_destroy(slot->renderer);
        slot->renderer = NULL;
    }
}

renderer_slot *renderer_pool_borrow(renderer_pool *self, renderer_slot *usual, bool alone,
                                    rs_error *err) {
    pthread_mutex_lock(&self->mutex);
    while (self->reserved || self->busy == self->count)
        pthread_cond_wait(&self->returned, &self->mutex);
    self->reserved = alone;
    while (alone && self->busy > 0) pthread_cond_wait(&self->returned, &self->mutex);
    renderer_slot *slot = usual && !usual->busy ? usual : self->slots;
    while (slot->busy) slot++;
    slot->busy = true;
    self->busy++;
    pthread_mutex_unlock(&self->mutex);

    if (alone) renderer_pool_close(self);
    if (fill_slot(self, slot, err)) return slot;
    renderer_pool_return(self, slot, alone);
    return NULL;
}

void renderer_pool_return(renderer_pool *self, renderer_slot *slot, bool alone) {
    pthread_mutex_lock(&self->mutex);
    slot->busy = false;
    self->busy--;
    if (alone) self->reserved = false;
    pthread_cond_broadcast(&self->returned);
    pthread_mutex_unlock(&self->mutex);
}
