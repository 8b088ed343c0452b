/* Locks between runs that share a folder: byte-range locks on one file, which the system releases
 * when a process dies. They do not exclude threads of the same process. */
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
