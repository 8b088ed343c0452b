/* Numbers distinct keys from 0, in the order they are first seen. */
#ifndef RS_IO_COMMON_NAMES_H
#define RS_IO_COMMON_NAMES_H

#include "io/common/text.h"

typedef struct rs_names {
    void *tree; /* starts zeroed */
    uint32_t count;
} rs_names;

/* A new key is copied, and gets the number that `count` had. */
bool rs_names_number(rs_names *names, const void *key, size_t size, uint32_t *number,
                     rs_error *err);

/* Whether the key has a number already. */
bool rs_names_find(const rs_names *names, const void *key, size_t size, uint32_t *number);

void rs_names_free(rs_names *names);

#endif
