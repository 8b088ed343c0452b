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

const peer_driver GL_PEER = {.name = "OpenGL"};

/* NOLINTNEXTLINE(readability-non-const-parameter): the header sets the signature */
bool gl_peer_read_depth(gl_peer *peer, float *depth, rs_error *err) {
    (void)peer, (void)depth;
    return fail_absent(err);
}
