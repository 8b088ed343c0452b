/* Uploads through two page-locked buffers: one fills while the other is copied. Writes that follow
 * each other on the device are merged, so a scene of many small arrays takes few copies. */
#ifndef RS_DEVICE_CUDA_STAGING_H
#define RS_DEVICE_CUDA_STAGING_H

#include "device/cuda/check.h"

typedef struct rs_staging {
    cudaStream_t stream;
    uint8_t *memory;
    cudaEvent_t copied[2];
    int current;
    uint8_t *destination; /* of the bytes that wait in the current buffer */
    size_t waiting;
} rs_staging;

bool rs_staging_create(rs_staging *staging, cudaStream_t stream, rs_error *err);
void rs_staging_destroy(rs_staging *staging); /* accepts what a failed create leaves */
bool rs_staging_write(rs_staging *staging, void *to, const void *from, size_t bytes, rs_error *err);

/* Fills an image from tightly packed rows, of at most 2 MiB each. */
bool rs_staging_write_rows(rs_staging *staging, cudaArray_t to, const uint8_t *from,
                           size_t row_bytes, size_t rows, rs_error *err);

/* Puts the bytes that wait on the stream. */
bool rs_staging_flush(rs_staging *staging, rs_error *err);

#endif
