/* LASzip, which reads from memory only through a C++ stream. */
#ifndef RS_IO_POINTS_LASZIP_SHIM_H
#define RS_IO_POINTS_LASZIP_SHIM_H

#include "rastrum.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void rs_laszip_sink(void *context, size_t point, const int32_t position[3],
                            const uint16_t color[3]);

/* Passes the points from `first` up to `end` of a LAZ file to `sink`. Calls may run at once. */
rs_status rs_laszip_decode(const uint8_t *file, size_t size, size_t first, size_t end,
                           rs_laszip_sink *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
