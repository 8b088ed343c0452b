/* An independent rasterizer: a scene's visibility, drawn by OpenGL through EGL. */
#ifndef RS_BENCH_GL_PEER_H
#define RS_BENCH_GL_PEER_H

#include "scene/scene.h"

typedef struct gl_peer gl_peer;

/* NVIDIA's driver on the first GPU, or Mesa with no display. */
typedef enum gl_driver { GL_PEER_NVIDIA, GL_PEER_MESA } gl_driver;

/* A peer serves the thread that opened it, and there is one at a time. */
gl_peer *gl_peer_open(gl_driver driver, rs_error *err);
void gl_peer_close(gl_peer *peer); /* accepts NULL */
const char *gl_peer_name(const gl_peer *peer);

/* Takes the geometry, and a resolved view's size and perspective camera, in place of the last.
 * Materials are ignored: back faces are culled unless the view says RS_CULL_NONE. */
bool gl_peer_load(gl_peer *peer, const rs_scene *scene, const rs_view *view, rs_error *err);

/* Clears, draws one sample to a pixel, and waits. `ms` is the GPU's time, or the clock's with Mesa.
 */
bool gl_peer_draw(gl_peer *peer, double *ms, rs_error *err);

/* The last frame, laid out as RS_OUTPUT_IDS and RS_OUTPUT_DEPTH. `depth` may be NULL. */
bool gl_peer_read(gl_peer *peer, int32_t *ids, float *depth, rs_error *err);

#endif
