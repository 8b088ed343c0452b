#include "lease.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 }; /* that DLPack's consumers expect */

struct shelf {
    atomic_size_t holders; /* its renderer, and each lease */
    atomic_bool closed;
    rs_outputs *_Atomic spent;
};

struct lease {
    atomic_size_t holders;
    rs_outputs *outputs;
    shelf *home;
    void *host_memory;
};

static void leave(shelf *self) {
    if (--self->holders > 0) return;
    rs_outputs_destroy(self->spent);
    free(self);
}

shelf *shelf_open(void) {
    shelf *self = malloc(sizeof *self);
    if (self) *self = (shelf){.holders = 1};
    return self;
}

rs_outputs *shelf_take(shelf *self) {
    return atomic_exchange(&self->spent, NULL);
}

void shelf_close(shelf *self) {
    self->closed = true;
    rs_outputs_destroy(shelf_take(self));
    leave(self);
}

lease *lease_outputs(rs_outputs *outputs, shelf *home) {
    lease *self = malloc(sizeof *self);
    if (!self) {
        rs_outputs_destroy(outputs);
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
        rs_outputs_destroy(home->closed ? self->outputs
                                        : atomic_exchange(&home->spent, self->outputs));
        leave(home);
    }
    free(self->host_memory);
    free(self);
}
