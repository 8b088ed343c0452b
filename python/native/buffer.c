#include "buffer.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 }; /* that DLPack's consumers expect */

struct buffer_cache {
    atomic_size_t references; /* its renderer, and each buffer */
    atomic_bool closed;
    rs_outputs *_Atomic spent;
};

struct shared_buffer {
    atomic_size_t references;
    rs_outputs *outputs;
    buffer_cache *cache;
    void *host_memory;
};

static void release_cache(buffer_cache *self) {
    if (--self->references > 0) return;
    rs_outputs_destroy(self->spent);
    free(self);
}

buffer_cache *buffer_cache_create(void) {
    buffer_cache *self = malloc(sizeof *self);
    if (self) *self = (buffer_cache){.references = 1};
    return self;
}

rs_outputs *buffer_cache_take(buffer_cache *self) {
    return atomic_exchange(&self->spent, NULL);
}

void buffer_cache_close(buffer_cache *self) {
    self->closed = true;
    rs_outputs_destroy(buffer_cache_take(self));
    release_cache(self);
}

shared_buffer *buffer_of_outputs(rs_outputs *outputs, buffer_cache *cache) {
    shared_buffer *self = malloc(sizeof *self);
    if (!self) {
        rs_outputs_destroy(outputs);
        return NULL;
    }
    *self = (shared_buffer){.references = 1, .outputs = outputs, .cache = cache};
    cache->references++;
    return self;
}

shared_buffer *buffer_of_host_memory(size_t bytes, void **memory) {
    shared_buffer *self = malloc(sizeof *self);
    if (!self || posix_memalign(memory, ALIGNMENT, bytes) != 0) {
        free(self);
        return NULL;
    }
    *self = (shared_buffer){.references = 1, .host_memory = *memory};
    return self;
}

void buffer_retain(shared_buffer *self) {
    self->references++;
}

void buffer_release(shared_buffer *self) {
    if (--self->references > 0) return;
    buffer_cache *cache = self->cache;
    if (cache) {
        rs_outputs_destroy(cache->closed ? self->outputs
                                         : atomic_exchange(&cache->spent, self->outputs));
        release_cache(cache);
    }
    free(self->host_memory);
    free(self);
}
