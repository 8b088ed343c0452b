/* The peer of a build without EGL. It never opens. */
#include "gl_peer.h"

static bool fail_absent(rs_error *err) {
    return rs_fail(err, RS_ERR_DEVICE, "this build has no EGL; install libegl-dev, libopengl-dev");
}

gl_peer *gl_peer_open(gl_driver driver, rs_error *err) {
    (void)driver;
    fail_absent(err);
    return NULL;
}

void gl_peer_close(gl_peer *peer) {
    (void)peer;
}

const char *gl_peer_name(const gl_peer *peer) {
    (void)peer;
    return "none";
}

bool gl_peer_load(gl_peer *peer, const rs_scene *scene, const rs_view *view, rs_error *err) {
    (void)peer, (void)scene, (void)view;
    return fail_absent(err);
}

/* NOLINTBEGIN(readability-non-const-parameter): the header sets these signatures */
bool gl_peer_draw(gl_peer *peer, double *ms, rs_error *err) {
    (void)peer, (void)ms;
    return fail_absent(err);
}

bool gl_peer_read(gl_peer *peer, int32_t *ids, float *depth, rs_error *err) {
    (void)peer, (void)ids, (void)depth;
    return fail_absent(err);
}
/* NOLINTEND(readability-non-const-parameter) */
