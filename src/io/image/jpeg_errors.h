/* An error manager for libjpeg, whose own prints and exits. */
#ifndef RS_IO_IMAGE_JPEG_ERRORS_H
#define RS_IO_IMAGE_JPEG_ERRORS_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h> /* jpeglib.h needs FILE and size_t */

#include <jpeglib.h>

#include <jerror.h>

typedef struct rs_jpeg_errors {
    struct jpeg_error_mgr manager; /* its msg_code says what failed */
    jmp_buf on_failure;            /* the caller sets it */
    bool passed_end;               /* the decoder found the end of the file before an EOI marker */
} rs_jpeg_errors;

/* Returns the value for a codec's `err`. A warning that pixels are lost is a failure too. */
struct jpeg_error_mgr *rs_jpeg_errors_init(rs_jpeg_errors *errors);

#endif
