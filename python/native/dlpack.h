/* The binary interface of DLPack 1.0, and of the unversioned form before it. */
#ifndef RS_PYTHON_DLPACK_H
#define RS_PYTHON_DLPACK_H

#include <stdint.h>

enum { DL_FLAG_COPIED = 2 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int64_t *shape, *strides; /* the latter in items; NULL is row-major */
    uint64_t byte_offset;
} dl_tensor;

/* In a capsule named "dltensor". A consumer renames the capsule, and then owes the deleter. */
typedef struct dl_unversioned {
    dl_tensor tensor;
    void *owner;
    void (*deleter)(struct dl_unversioned *self);
} dl_unversioned;

/* Likewise, as "dltensor_versioned". */
typedef struct dl_versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

#endif
