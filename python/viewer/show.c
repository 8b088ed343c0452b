/* The viewer for rastrum/viewer.py, which calls these through ctypes. */
#include <stdio.h>

#include "app/scene/settings.h"
#include "app/util/text.h"
#include "app/viewer/viewer.h"
#include "app/viewer/web/web.h"

#pragma GCC visibility push(default)
/* `argv` is as for `rastrum view`, and must outlast the viewer. One thread at a time may call this.
 * `url` and `tunnel` have room for WEB_TEXT_SIZE bytes. */
viewer *rs_show_open(rs_scene *scene, int argc, char **argv, char *url, char *tunnel,
                     rs_error *err);
bool rs_show_update(viewer *self, bool scene_changed);
void rs_show_wait(viewer *self);
void rs_show_wake(void);
void rs_show_close(viewer *self);
#pragma GCC visibility pop

static void keep_message(void *user, const char *message) {
    rs_error *err = user;
    (void)snprintf(err->message, sizeof err->message, "%s", message);
}

static viewer *open_viewer(rs_scene *scene, int argc, char **argv, web_address *at, rs_error *err) {
    const unsigned groups = GROUP(WEB) | GROUP(TIMING) | (DRAWING_GROUPS & ~GROUP(LOADING));
    options opts;
    err->status = RS_ERR_ARGUMENT;
    if (!options_parse(argc, argv, groups, &opts) || !settings_check(&opts)) return NULL;
    display *page = web_open(
        &(web_options){opts.listen_address, opts.port, WINDOW_WIDTH, WINDOW_HEIGHT, false}, at);
    if (!page) err->status = RS_ERR_IO;
    return viewer_open(&opts, page, scene);
}

viewer *rs_show_open(rs_scene *scene, int argc, char **argv, char *url, char *tunnel,
                     rs_error *err) {
    web_address at = {0};
    say_to(keep_message, err);
    viewer *self = open_viewer(scene, argc, argv, &at, err);
    say_to(NULL, NULL);
    (void)snprintf(url, WEB_TEXT_SIZE, "%s", at.url);
    (void)snprintf(tunnel, WEB_TEXT_SIZE, "%s", at.tunnel);
    return self;
}

bool rs_show_update(viewer *self, bool scene_changed) {
    if (scene_changed) viewer_scene_changed(self);
    return viewer_update(self);
}

void rs_show_wait(viewer *self) {
    viewer_wait(self);
}

void rs_show_wake(void) {
    display_wake();
}

void rs_show_close(viewer *self) {
    (void)viewer_close(self);
}
