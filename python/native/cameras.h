/* The library's conversions for arrays of cameras, which a loop in Python would slow. Those that
 * can fail return how many they converted first. */
#ifndef RS_PYTHON_CAMERAS_H
#define RS_PYTHON_CAMERAS_H

#include "rastrum.h"

RS_API size_t rs_python_from_opencv(const rs_opencv_camera *opencv, rs_camera *cameras,
                                    size_t count, rs_error *err);

/* Takes each image's size from `opencv`. */
RS_API size_t rs_python_to_opencv(const rs_camera *cameras, rs_opencv_camera *opencv, size_t count,
                                  rs_error *err);

/* Copies each camera's lens, if it has one, to its place in `lenses`, which start zeroed. */
RS_API void rs_python_gather_lenses(const rs_camera *cameras, rs_lens *lenses, size_t count);

#endif
