/* Runs a batch in a child process, and in another if a model brings that down. The models that
 * were in work are then tried one at a time, and one that kills a process alone is given up.
 * Nothing outlasts the run, so a run that is killed from outside casts no blame. */
#ifndef RASTRUM_APP_BATCH_SUPERVISOR_H
#define RASTRUM_APP_BATCH_SUPERVISOR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum fate_stage {
    FATE_WAITING,
    FATE_IN_WORK,
    FATE_SUSPECT,
    FATE_ON_TRIAL,
    FATE_FATAL,
    FATE_SETTLED
} fate_stage;

typedef struct fate {
    atomic_uchar stage;
    uint8_t signal; /* that it killed a process with, or 0 */
    uint8_t end;    /* a task_end, once it is settled */
} fate;

/* In memory that the processes share. */
typedef struct ledger {
    atomic_bool stop; /* set by SIGINT and SIGTERM too */
    atomic_int caught_signal;
    fate fates[]; /* one for each model */
} ledger;

void fate_take_up(fate *self);
void fate_settle(fate *self, uint8_t end);

/* Returns what the last call of `work` does. If a signal stopped it, the program ends by that
 * signal. It forks, so no thread and no GPU may have been started. */
bool supervise(size_t count, bool (*work)(void *context, ledger *shared), void *context);

#endif
