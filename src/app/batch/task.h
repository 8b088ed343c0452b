/* One model of a batch, from its file to its folder and its line in the manifest. */
#ifndef RASTRUM_APP_BATCH_TASK_H
#define RASTRUM_APP_BATCH_TASK_H

#include <jansson.h>
#include <stdatomic.h>

#include "app/batch/config.h"
#include "app/batch/manifest.h"
#include "app/batch/renderer_pool.h"

enum { TASK_IMAGE_BYTES = 32 << 20 }; /* held at once, unless one view takes more */

/* What all tasks share. */
typedef struct batch_context {
    const options *opts;
    batch_config config;
    char folder[PATH_MAX]; /* ends in a slash */
    dev_t device;          /* that it is on */
    int locks;
    manifest manifest;
    renderer_pool renderers;
    uint32_t encoders; /* threads that each task may save on */
    atomic_bool *stop;
} batch_context;

typedef enum task_end {
    TASK_RENDERED,
    TASK_WAS_DONE,
    TASK_FAILED,
    TASK_CANCELLED,
    TASK_HALTED, /* by what would fail every other model too: the disk or the device */
    TASK_END_COUNT
} task_end;

/* What the manifest says of a model that has its outputs, from this run or an earlier one. */
enum { TASK_HAS_WARNINGS = 1, TASK_INCOMPLETE = 2 };

typedef struct task_result {
    task_end end;
    uint8_t flags;
    json_t *warnings; /* an array of strings, for the caller to release */
    rs_error err;     /* if it failed or halted */
} task_result;

/* Prints nothing. Several threads may call it, for different models. A `fatal_signal` other than 0
 * is how the model killed an earlier process, and fails it unread. */
task_result task_run(batch_context *context, const model *item, int fatal_signal);

#endif
