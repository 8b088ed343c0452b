#include "cameras.h"

#include <string.h>

size_t rs_python_from_opencv(const rs_opencv_camera *opencv, rs_camera *cameras, size_t count,
                             rs_error *err) {
    size_t i = 0;
    while (i < count && rs_camera_from_opencv(&opencv[i], &cameras[i], err)) i++;
    return i;
}

size_t rs_python_to_opencv(const rs_camera *cameras, rs_opencv_camera *opencv, size_t count,
                           rs_error *err) {
    size_t i = 0;
    while (i < count &&
           rs_camera_to_opencv(&cameras[i], opencv[i].width, opencv[i].height, &opencv[i], err))
        i++;
    return i;
}

/* Padding stays zero, so that equal lenses have equal bytes. */
void rs_python_gather_lenses(const rs_camera *cameras, rs_lens *lenses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!cameras[i].lens) continue;
        lenses[i].model = cameras[i].lens->model;
        memcpy(lenses[i].parameters, cameras[i].lens->parameters, sizeof lenses[i].parameters);
    }
}
