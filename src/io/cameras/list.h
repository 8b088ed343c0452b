/* The views of a file as they are read, on their way to an rs_camera_list. */
#ifndef RS_IO_CAMERAS_LIST_H
#define RS_IO_CAMERAS_LIST_H

#include "base/memory.h"

enum { RS_LOST_VIEWS_NAMED = 8, RS_MAX_VIEWS_WARNINGS = 16 };

/* Lenses and names move as their lists grow, so they are held by their places. */
typedef struct rs_views_entry {
    rs_camera camera;
    rs_camera_info info;
    size_t lens, name;
} rs_views_entry;

/* It starts zeroed, but for a size that the caller chose, and ends with rs_views_free. */
typedef struct rs_views {
    uint32_t width, height; /* the caller's, or else that of the first view that has one */
    bool sized_by_caller;
    rs_convention convention;
    RS_LIST(rs_views_entry) entries;
    RS_LIST(rs_lens) lenses;
    RS_LIST(char) names;
    const char *files[2]; /* not owned; the first has the poses */
    rs_error warnings[RS_MAX_VIEWS_WARNINGS];
    uint32_t warning_count;
    uint32_t lost[RS_LOST_VIEWS_NAMED], lost_count;
} rs_views;

void rs_views_free(rs_views *views);

bool rs_check_view_count(uint64_t count, rs_error *err);

/* rs_camera_from_opencv, for any size that the caller chose, which must be a scaled copy. */
bool rs_views_convert(const rs_views *views, const rs_opencv_camera *opencv, rs_camera *camera,
                      rs_error *err);

/* Checks a view and appends it, with copies of its lens and name. The name may be NULL. */
bool rs_views_add(rs_views *views, const rs_camera *camera, rs_camera_info info, rs_error *err);

/* Both, for a view of the intrinsics' size. */
bool rs_views_add_opencv(rs_views *views, const rs_opencv_camera *opencv, const char *name,
                         uint32_t number, rs_error *err);

/* Notes a view whose pose was lost. Always true. */
bool rs_views_leave_out(rs_views *views, uint32_t number);

/* A warning that was already given is dropped. There is room for all that one file can give. */
RS_PRINTF(2) void rs_views_warn(rs_views *views, const char *format, ...);

/* A panorama does not depend on them, but every camera has some. One that has no size takes that of
 * `views`, unless that is NULL. */
void rs_set_panorama_intrinsics(rs_opencv_camera *opencv, const rs_views *views);

/* Makes the list, as one block. */
bool rs_views_finish(rs_views *views, rs_camera_list *list, rs_error *err);

/* Fails if two views of a list that has `info` share a number, and so would share their files. */
bool rs_check_view_numbers(const rs_camera_list *list, rs_error *err);

#endif
