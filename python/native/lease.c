#include "lease.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "context.h"

enum { ALIGNMENT = 256 }; /* that DLPack's consumers expect */

struct shelf {
    atomic_size_t holders; /* its renderer, and each lease */
    atomic_bool closed;
    bool on_gpu;
    rs_outputs *_Atomic spent;
};

struct lease {
    atomic_size_t holders;
    rs_outputs *outputs;
    shelf *home;
    void *host_memory;
};

static void destroy_outputs(const shelf *home, rs_outputs *outputs) {
    void *context = outputs && home->on_gpu ? rs_python_get_context() : NULL;
    rs_outputs_destroy(outputs);
    rs_python_set_context(context);
}

static void leave(shelf *self) {
    if (--self->holders > 0) return;
    destroy_outputs(self, self->spent);
    free(self);
}

shelf *shelf_open(bool on_gpu) {
    shelf *self = malloc(sizeof *self);
    if (self) *self = (shelf){.holders = 1, .on_gpu = on_gpu};
    return self;
}

rs_outputs *shelf_take(shelf *self) {
    return atomic_exchange(&self->spent, NULL);
}

void shelf_close(shelf *self) {
    self->closed = true;
    destroy_outputs(self, shelf_take(self));
    leave(self);
}

lease *lease_outputs(rs_outputs *outputs, shelf *home) {
    lease *self = malloc(sizeof *self);
    if (!self) {
        destroy_outputs(home, outputs);
        return NULL;
    }
    *self = (lease){.holders = 1, .outputs = outputs, .home = home};
    home->holders++;
    return self;
}

lease *lease_host_memory(size_t bytes, void **memory) {
    lease *self = malloc(sizeof *self);
    if (!self || posix_memalign(memory, ALIGNMENT, bytes) != 0) {
        free(self);
        return NULL;
    }
    *self = (lease){.holders = 1, .host_memory = *memory};
    return self;
}

void lease_share(lease *self) {
    self->holders++;
}

void lease_end(lease *self) {
    if (--self->holders > 0) return;
    shelf *home = self->home;
    if (home) {
        destroy_outputs(home, home->closed ? self->outputs
                                           : atomic_exchange(&home->spent, self->outputs));
        leave(home);
    }
    free(self->host_memory);
    free(self);
}
