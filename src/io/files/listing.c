/* Large folders are indexed, and the process keeps each index until its folder changes. Otherwise
 * every model in a folder would read all of it again, for each name that is not there. */
#include "io/files/listing.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "io/files/unicode.h"

enum { CACHE_SLOTS = 256, MIN_CACHED_ENTRIES = 64 };

typedef struct entry {
    uint64_t hash;
    size_t name; /* offset in `names` */
} entry;

typedef struct listing {
    struct stat status;     /* from before it was read */
    double first_seen_ms;   /* with this status */
    bool settled;           /* any change since it was read has changed the status */
    RS_LIST(entry) entries; /* by hash */
    RS_LIST(char) names;
} listing;

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static listing cache[CACHE_SLOTS];
static size_t next_slot;

static void lock_cache(void) {
    pthread_mutex_lock(&cache_lock);
}

static void unlock_cache(void) {
    pthread_mutex_unlock(&cache_lock);
}

/* A child must not inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void prepare_for_forks(void) {
    (void)pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

static void free_listing(listing *self) {
    free(self->entries.items);
    free(self->names.items);
}

static int by_hash(const void *a, const void *b) {
    const entry *one = a, *other = b;
    return (one->hash > other->hash) - (one->hash < other->hash);
}

static bool add_entry(listing *self, const char *name, rs_error *err) {
    const size_t at = self->names.count, size = strlen(name) + 1;
    if (!RS_LIST_RESERVE(&self->names, at + size, err)) return false;
    memcpy(self->names.items + at, name, size);
    self->names.count += size;
    return RS_LIST_PUSH(&self->entries, ((entry){rs_name_hash(name), at}), err);
}

/* A folder that cannot be read is empty. */
static bool read_listing(listing *self, const char *path, rs_error *err) {
    DIR *folder = opendir(path);
    if (!folder) return true;
    bool ok = true;
    for (const struct dirent *each; ok && (each = readdir(folder));)
        ok = add_entry(self, each->d_name, err);
    closedir(folder);
    if (self->entries.count)
        qsort(self->entries.items, self->entries.count, sizeof(entry), by_hash);
    return ok;
}

static void look_up(const listing *self, const char *name, char found[NAME_MAX + 1]) {
    const entry *entries = self->entries.items;
    const uint64_t hash = rs_name_hash(name);
    size_t low = 0;
    for (size_t high = self->entries.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (entries[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < self->entries.count && entries[low].hash == hash; low++) {
        const char *spelling = self->names.items + entries[low].name;
        if (rs_names_match(name, spelling) && (!*found || strcmp(spelling, found) < 0))
            (void)snprintf(found, NAME_MAX + 1, "%s", spelling);
    }
}

static listing *find_slot(const struct stat *folder) {
    for (listing *slot = cache; slot < cache + CACHE_SLOTS; slot++)
        if (slot->status.st_ino == folder->st_ino && slot->status.st_dev == folder->st_dev)
            return slot;
    return NULL;
}

/* Answers from the cache, or else says in `fresh` how far a listing read now can be trusted. */
static bool look_up_cached(listing *fresh, const char *name, char found[NAME_MAX + 1]) {
    const struct timespec changed = fresh->status.st_ctim;
    /* Two changes within one tick of a file system's clock leave the same time. */
    const double tick_ms = changed.tv_nsec ? 20 : 2000, now = rs_clock_ms();
    lock_cache();
    const listing *slot = find_slot(&fresh->status);
    const bool unchanged = slot && slot->status.st_ctim.tv_sec == changed.tv_sec &&
                           slot->status.st_ctim.tv_nsec == changed.tv_nsec;
    const bool answered = unchanged && slot->settled;
    if (answered) look_up(slot, name, found);
    fresh->first_seen_ms = unchanged ? slot->first_seen_ms : now;
    fresh->settled = now - fresh->first_seen_ms > tick_ms;
    unlock_cache();
    return answered;
}

/* Leaves the listing that it displaced in `fresh`. */
static void swap_into_cache(listing *fresh) {
    lock_cache();
    listing *slot = find_slot(&fresh->status);
    if (!slot) slot = &cache[next_slot++ % CACHE_SLOTS];
    const listing displaced = *slot;
    *slot = *fresh;
    *fresh = displaced;
    unlock_cache();
}

bool rs_folder_find(const char *folder, const char *name, char found[NAME_MAX + 1], rs_error *err) {
    *found = '\0';
    listing fresh = {0};
    if (stat(folder, &fresh.status) != 0 || look_up_cached(&fresh, name, found)) return true;
    const bool ok = read_listing(&fresh, folder, err);
    if (ok) look_up(&fresh, name, found);
    if (ok && fresh.entries.count >= MIN_CACHED_ENTRIES) swap_into_cache(&fresh);
    free_listing(&fresh);
    return ok;
}
