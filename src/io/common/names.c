#include "io/common/names.h"

#include <search.h>
#include <stdlib.h>

#include "base/memory.h"

typedef struct record {
    const void *key;
    size_t size;
    uint32_t number;
} record;

static int compare_records(const void *left, const void *right) {
    const record *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return a->size ? memcmp(a->key, b->key, a->size) : 0;
}

bool rs_names_find(const rs_names *names, const void *key, size_t size, uint32_t *number) {
    const record *const *found = tfind(&(record){key, size, 0}, &names->tree, compare_records);
    if (found) *number = (*found)->number;
    return found;
}

bool rs_names_number(rs_names *names, const void *key, size_t size, uint32_t *number,
                     rs_error *err) {
    if (rs_names_find(names, key, size, number)) return true;
    record *added = rs_alloc(1, sizeof *added + size, err); /* the key follows it */
    if (!added) return false;
    if (size) memcpy(added + 1, key, size);
    *added = (record){added + 1, size, names->count};
    if (!tsearch(added, &names->tree, compare_records)) {
        free(added);
        return rs_fail(err, RS_ERR_MEMORY, "out of memory");
    }
    *number = names->count++;
    return true;
}

void rs_names_free(rs_names *names) {
    tdestroy(names->tree, free);
    *names = (rs_names){0};
}
