#include "app/batch/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/text.h"

enum { FIRST_WAIT_US = 200, LONGEST_WAIT_US = 50000 };

static struct flock byte_of(uint64_t number, short type) {
    return (struct flock){.l_type = type, .l_start = (off_t)(number >> 2), .l_len = 1};
}

static bool set_lock(int locks, uint64_t number, short type) {
    struct flock byte = byte_of(number, type);
    return fcntl(locks, F_SETLK, &byte) == 0;
}

int locks_open(const char *folder) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.lock", folder);
    const int locks = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    struct flock trial = byte_of(MANIFEST_LOCK, F_WRLCK);
    if (locks < 0)
        say("cannot write %s: %s", path, strerror(errno));
    else if (fcntl(locks, F_GETLK, &trial) != 0)
        say("warning: cannot lock %s: %s; let only one run at a time write there", path,
            strerror(errno));
    return locks;
}

/* It polls, since a blocking wait would report a false deadlock between multi-threaded
 * processes. */
bool lock_take(int locks, uint64_t number, const atomic_bool *give_up) {
    for (useconds_t wait = FIRST_WAIT_US;
         !set_lock(locks, number, F_WRLCK) && (errno == EAGAIN || errno == EACCES);) {
        if (give_up && *give_up) return false;
        (void)usleep(wait);
        if (wait < LONGEST_WAIT_US) wait *= 2;
    }
    return true;
}

void lock_release(int locks, uint64_t number) {
    (void)set_lock(locks, number, F_UNLCK);
}
