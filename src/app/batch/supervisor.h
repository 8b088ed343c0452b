/* Runs a batch in a child process, and starts another if a model crashes it. The models that were
 * in progress are then tried one at a time, and one that crashes a process alone has failed. This
 * state is not stored, so killing a run from outside marks no model as failed. */
#ifndef RASTRUM_APP_BATCH_SUPERVISOR_H
#define RASTRUM_APP_BATCH_SUPERVISOR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum task_stage {
    STAGE_WAITING,
    STAGE_RUNNING,
    STAGE_SUSPECT,
    STAGE_RUNNING_ALONE,
    STAGE_FATAL,
    STAGE_FINISHED
} task_stage;

typedef struct task_state {
    atomic_uchar stage;
    uint8_t signal; /* that it killed a process with, or 0 */
    uint8_t end;    /* a task_end, once it is finished */
    uint8_t flags;  /* of its task_result, likewise */
} task_state;

/* In memory that the processes share. */
typedef struct shared_state {
    atomic_bool stop; /* set by SIGINT and SIGTERM too */
    atomic_int caught_signal;
    task_state states[]; /* one for each model */
} shared_state;

void task_state_begin(task_state *self);
void task_state_finish(task_state *self, uint8_t end, uint8_t flags);

/* Returns what the last call of `work` does. If a signal stopped it, the program ends by that
 * signal. It forks, so no thread and no GPU may have been started. */
bool supervise(size_t count, bool (*work)(void *context, shared_state *shared), void *context);

#endif
