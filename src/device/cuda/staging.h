/* Uploads through a ring of page-locked memory, which waits only when it is full. Writes that
 * follow each other on the device are merged, so a scene of many small arrays takes few copies. */
#ifndef RS_DEVICE_CUDA_STAGING_H
#define RS_DEVICE_CUDA_STAGING_H

#include "device/cuda/check.h"

enum { RS_STAGED_COPIES = 128 }; /* that can be in flight */

/* Positions count the bytes that have ever gone through the ring. */
typedef struct rs_staging {
    cudaStream_t stream; /* it may change after a flush, to one that is ordered after it */
    uint8_t *memory;
    uint64_t head, tail; /* copies in flight may still read what lies between these */
    struct {
        cudaEvent_t done;
        uint64_t end;
    } copies[RS_STAGED_COPIES];
    uint64_t started, finished; /* copies, ever */
    uint8_t *destination;       /* of the bytes that wait at the head */
    size_t waiting;
} rs_staging;

bool rs_staging_create(rs_staging *staging, cudaStream_t stream, rs_error *err);
void rs_staging_destroy(rs_staging *staging); /* accepts what a failed create leaves */
bool rs_staging_write(rs_staging *staging, void *to, const void *from, size_t bytes, rs_error *err);

/* Whether a write would be merged with the bytes that wait. */
static inline bool rs_staging_continues(const rs_staging *staging, const void *to) {
    return staging->waiting && (uintptr_t)to - (uintptr_t)staging->destination == staging->waiting;
}

/* Fills an image from tightly packed rows, of at most 2 MiB each. */
bool rs_staging_write_rows(rs_staging *staging, cudaArray_t to, const uint8_t *from,
                           size_t row_bytes, size_t rows, rs_error *err);

/* Puts the bytes that wait on the stream. */
bool rs_staging_flush(rs_staging *staging, rs_error *err);

#endif
