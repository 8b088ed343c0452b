/* An OpenGL 4.5 context with no window. */
#ifndef RS_BENCH_GL_CONTEXT_H
#define RS_BENCH_GL_CONTEXT_H

#include <EGL/egl.h>

#include "gl_peer.h"

typedef struct gl_context {
    EGLDisplay display;
    EGLContext context;
} gl_context;

/* Makes it current on this thread. Close it after a failure too. */
bool gl_context_open(gl_context *gl, gl_driver driver, rs_error *err);
void gl_context_close(gl_context *gl);

#endif
