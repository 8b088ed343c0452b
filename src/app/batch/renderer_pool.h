/* The renderers of a batch, which its workers borrow. A GPU has several, each with its own stream,
 * so that one model's upload, another's kernels and a third's read-back overlap. */
#ifndef RASTRUM_APP_BATCH_RENDERER_POOL_H
#define RASTRUM_APP_BATCH_RENDERER_POOL_H

#include <pthread.h>

#include "app/cli/options.h"

enum { RENDERERS_PER_GPU = 4 };

typedef struct renderer_slot {
    rs_renderer *renderer; /* made when it is first borrowed */
    uint32_t device;
    bool busy;
} renderer_slot;

typedef struct renderer_pool {
    rs_renderer_desc desc;
    renderer_slot slots[MAX_DEVICES * RENDERERS_PER_GPU];
    uint32_t count, busy;
    bool reserved; /* for one worker, who waits for the others to finish or draws alone */
    pthread_mutex_t mutex;
    pthread_cond_t returned;
} renderer_pool;

/* Starts each device, or reports why not. Call renderer_pool_close afterwards either way. */
bool renderer_pool_open(renderer_pool *self, const options *opts);
void renderer_pool_close(renderer_pool *self);

/* Waits for a renderer, and takes `usual`, which may be NULL, if that is free. With `alone`, it
 * waits for all of them and gives back their memory, which is then the borrower's alone. */
renderer_slot *renderer_pool_borrow(renderer_pool *self, renderer_slot *usual, bool alone,
                                    rs_error *err);
void renderer_pool_return(renderer_pool *self, renderer_slot *slot, bool alone);

#endif
