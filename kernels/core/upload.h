/* A small upload, with its bytes in a kernel's arguments. Unlike a copy from the host, it needs no
 * memory that must last until it runs, and it is one more kernel node in the frame's graph. */
#ifndef RS_CORE_UPLOAD_H
#define RS_CORE_UPLOAD_H

#include "kernels/core/job.h"

enum { RS_UPLOAD_BYTES = 4064 }; /* a kernel's arguments are limited to 4096 bytes in all */

typedef struct rs_upload_args {
    uint8_t *to;
    uint8_t bytes[RS_UPLOAD_BYTES];
} rs_upload_args;

RS_SHARED void rs_upload(const rs_upload_args *upload, uint32_t byte) {
    upload->to[byte] = upload->bytes[byte];
}
RS_JOB(upload, rs_upload_args)

#endif
