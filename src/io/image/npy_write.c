/* Version 1.0 of the format: a signature, the length of a Python dictionary, that dictionary padded
 * with spaces to a multiple of 64 bytes, and the values. */
#include "io/image/npy_write.h"

#include <stdio.h>
#include <string.h>

#include "io/files/output_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the header says little-endian");

enum { PREFIX_SIZE = 10, TEXT_SIZE = 128 - PREFIX_SIZE };

bool rs_write_npy(const char *path, const rs_buffer *images, const char *type, uint32_t channels,
                  rs_error *err) {
    const uint8_t prefix[PREFIX_SIZE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_SIZE, 0};

    char first_axis[16] = "", last_axis[16] = "", text[TEXT_SIZE];
    if (images->views > 1 || images->batch_of_one)
        (void)snprintf(first_axis, sizeof first_axis, "%u, ", images->views);
    if (channels) (void)snprintf(last_axis, sizeof last_axis, ", %u", channels);
    const int length = snprintf(text, sizeof text,
                                "{'descr': '%s', 'fortran_order': False, 'shape': (%s%u, %u%s), }",
                                type, first_axis, images->height, images->width, last_axis);
    memset(text + length, ' ', sizeof text - (size_t)length);
    text[TEXT_SIZE - 1] = '\n';

    const rs_bytes parts[] = {{prefix, sizeof prefix},
                              {(const uint8_t *)text, sizeof text},
                              {images->data, images->bytes}};
    return rs_write_file(path, parts, 3, err);
}
