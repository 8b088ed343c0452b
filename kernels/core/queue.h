/* The queues through which one pass hands work to the next. */
#ifndef RS_CORE_QUEUE_H
#define RS_CORE_QUEUE_H

#include "kernels/core/atomics.h"

/* An entry that finds it full is dropped, but the length counts on. That tells the overflow pass to
 * draw what is missing, and the host how far to grow the queue. */
typedef struct rs_queue {
    void *entries;
    uint64_t *length;
    uint32_t capacity;
} rs_queue;

/* Lanes that call it together must pass the same queue. False if it is full. */
RS_SHARED bool rs_queue_claim(const rs_queue *queue, uint32_t *index) {
    const uint64_t claimed = rs_atomic_increment(queue->length);
    *index = (uint32_t)claimed;
    return claimed < queue->capacity;
}

/* The number of entries that a finished pass left in it. */
RS_SHARED uint32_t rs_queue_length(const rs_queue *queue) {
    const uint64_t length = *queue->length;
    return length < queue->capacity ? (uint32_t)length : queue->capacity;
}

#endif
