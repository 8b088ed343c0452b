#include "gl_context.h"

#include <EGL/eglext.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

static EGLDisplay nvidia_display(void) {
    const PFNEGLQUERYDEVICESEXTPROC list_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    const PFNEGLQUERYDEVICESTRINGEXTPROC describe_device =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!list_devices || !describe_device || !list_devices(MAX_DEVICES, devices, &count))
        return EGL_NO_DISPLAY;

    for (EGLint i = 0; i < count; i++) {
        const char *extensions = describe_device(devices[i], EGL_EXTENSIONS);
        if (!extensions || !strstr(extensions, "EGL_NV_device_cuda")) continue;
        /* A container may list GPUs that it cannot open. */
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (eglInitialize(display, NULL, NULL)) return display;
    }
    return EGL_NO_DISPLAY;
}

static EGLDisplay mesa_display(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    return eglInitialize(display, NULL, NULL) ? display : EGL_NO_DISPLAY;
}

bool gl_context_open(gl_context *gl, gl_driver driver, rs_error *err) {
    const bool nvidia = driver == GL_PEER_NVIDIA;
    *gl = (gl_context){.display = nvidia ? nvidia_display() : mesa_display()};
    if (!gl->display)
        return rs_fail(err, RS_ERR_DEVICE, "%s's EGL driver is missing or will not start",
                       nvidia ? "NVIDIA" : "Mesa");

    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    if (eglBindAPI(EGL_OPENGL_API))
        gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (gl->context && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context))
        return true;
    return rs_fail(err, RS_ERR_DEVICE, "EGL gives no OpenGL 4.5 context (error 0x%x)",
                   (unsigned)eglGetError());
}

void gl_context_close(gl_context *gl) {
    if (!gl->display) return;
    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (gl->context) eglDestroyContext(gl->display, gl->context);
    /* No eglTerminate: it unloads Mesa's driver, whose caches would then count as leaks. */
}
