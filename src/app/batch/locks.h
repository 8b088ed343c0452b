/* How runs that share a folder take turns: through locks on single bytes of one file, which the
 * system lifts when a process dies. They do not keep a process's own threads apart. */
#ifndef RASTRUM_APP_BATCH_LOCKS_H
#define RASTRUM_APP_BATCH_LOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MANIFEST_LOCK UINT64_C(0)

/* A descriptor, or -1 after a report. `folder` ends in a slash. */
int locks_open(const char *folder);

/* Waits for the lock of any number. False if `give_up`, unless NULL, is set before that. */
bool lock_take(int locks, uint64_t number, const atomic_bool *give_up);
void lock_release(int locks, uint64_t number);

#endif
