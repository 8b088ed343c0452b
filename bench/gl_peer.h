/* An independent rasterizer: a scene's visibility, drawn by OpenGL through EGL. */
#ifndef RS_BENCH_GL_PEER_H
#define RS_BENCH_GL_PEER_H

#include "peer.h"

typedef struct gl_peer gl_peer;

/* NVIDIA's driver on the first GPU, or Mesa with no display. */
typedef enum gl_driver { GL_PEER_NVIDIA, GL_PEER_MESA } gl_driver;

/* A peer serves the thread that opened it, and there is one at a time. */
gl_peer *gl_peer_open(gl_driver driver, rs_error *err);
void gl_peer_close(gl_peer *peer); /* accepts NULL */
const char *gl_peer_name(const gl_peer *peer);

/* Its time is the GPU's, or the clock's with Mesa. */
extern const peer_driver GL_PEER;

/* The last frame, laid out as RS_OUTPUT_DEPTH. */
bool gl_peer_read_depth(gl_peer *peer, float *depth, rs_error *err);

#endif
