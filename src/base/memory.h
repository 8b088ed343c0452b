/* Host allocation with checked sizes. All of it is released with free(). */
#ifndef RS_BASE_MEMORY_H
#define RS_BASE_MEMORY_H

#include "base/error.h"

#define RS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `count` zeroed items. A count of zero succeeds. */
void *rs_alloc(size_t count, size_t item_size, rs_error *err);

/* As memcpy(), but on all cores if the bytes are many. */
void rs_copy_large(void *to, const void *from, size_t bytes);

/* A copy of `count` items. */
void *rs_duplicate(const void *items, size_t count, size_t item_size, rs_error *err);

/* As free(), but all cores give back the pages of a large block. */
void rs_free_large(void *block);

/* Gives back the whole pages within some bytes that will not be read again, on all cores if they
 * are many. The block is still to be freed. */
void rs_drop_pages(const void *start, size_t bytes);

/* Makes room for `count` items, growing geometrically. `array` is the address of the pointer. On
 * failure the array is as it was. */
bool rs_reserve(void *array, size_t *capacity, size_t count, size_t item_size, rs_error *err);

/* A growable array. It starts zeroed and ends with free(list.items). */
#define RS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define RS_LIST_RESERVE(list, total, err)                                                          \
    rs_reserve(&(list)->items, &(list)->capacity, total, sizeof *(list)->items, err)

/* Appends `item`, and is false if there is no memory for it. */
#define RS_LIST_PUSH(list, item, err)                                                              \
    (((list)->count < (list)->capacity || RS_LIST_RESERVE(list, (list)->count + 1, err)) &&        \
     ((list)->items[(list)->count++] = (item), true))

#endif
