/* The cameras of a run: one, a turntable, or those of a file. Failures are reported. */
#ifndef RASTRUM_APP_SCENE_CAMERAS_H
#define RASTRUM_APP_SCENE_CAMERAS_H

#include "app/cli/options.h"

/* The views of --views. Without that flag it is zero. */
typedef struct views_file {
    rs_camera_list list;
    const rs_camera_info *all; /* with the views that --view leaves out of `list` */
    uint32_t all_count;
    char **names;    /* for outputs, if any is named after its photograph */
    uint32_t *order; /* to draw them in, if their sizes differ and any order will do */
} views_file;

bool has_many_views(const options *opts);

/* Reads --views, and applies the flags to it. Call views_file_free afterwards either way. */
bool views_file_read(const options *opts, bool with_names, bool any_order, views_file *self);
void views_file_free(views_file *self);

/* The view that is drawn at this turn. */
static inline uint32_t view_at(const views_file *self, uint32_t turn) {
    return self->order ? self->order[turn] : turn;
}

static inline uint32_t view_number(const views_file *self, uint32_t view) {
    return self->list.info ? self->list.info[view].number : view;
}

/* `settings`, at the view's own size if it has one. */
rs_view view_sized(const views_file *self, uint32_t view, const rs_view *settings);

/* The cameras for a resolved view, which takes the size of the file's first, if that has one.
 * `list` is released with cameras_release, whether this succeeds or not. */
bool cameras_choose(const options *opts, const views_file *file, rs_view *view,
                    rs_camera_list *list);
void cameras_release(rs_camera_list *list, const views_file *file);

#endif
