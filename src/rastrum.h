/* rastrum: a software rasterizer that runs as CUDA kernels, or on the CPU.
 *
 *     rs_error err;
 *     rs_scene *scene = rs_scene_load("model.glb", NULL, &err);
 *     rs_renderer *renderer = rs_renderer_create(NULL, &err);
 *     rs_render(renderer, scene, &(rs_view){.width = 800, .height = 600}, &err);
 *     rs_renderer_save(renderer, RS_OUTPUT_COLOR, "model.png", &err);
 *
 * Space     Right-handed with +Y up. Matrices are column-major. Images start at the top-left.
 * Defaults  Zero a struct, then set what you need. A NULL options, renderer or view descriptor
 *           stands for a zeroed one. Nothing that you pass is kept after the call.
 * Growth    Later releases take new fields from `reserved`, which you leave zero. No struct
 *           changes size and no field moves.
 * Errors    A call that fails returns false, NULL or a zero handle, and fills `err` unless that
 *           is NULL. The library never prints, exits or aborts.
 * Threads   There is no global state. A renderer serves one thread at a time. Any number of
 *           threads may read and render one scene while none changes it.
 * CUDA      Every call leaves the thread's current device and context as it found them. */
#ifndef RASTRUM_H
#define RASTRUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

RS_API const char *rs_version(void); /* "MAJOR.MINOR.PATCH" */

/* ---- Errors and limits ---------------------------------------------------------------------- */

typedef enum rs_status {
    RS_OK,
    RS_ERR_ARGUMENT, /* the caller passed something invalid */
    RS_ERR_IO,       /* a file cannot be opened, read or written */
    RS_ERR_FORMAT,   /* a file is malformed, or needs something that rastrum lacks */
    RS_ERR_LIMIT,    /* the input is past a documented limit */
    RS_ERR_MEMORY,   /* host or device memory is exhausted */
    RS_ERR_DEVICE,   /* there is no usable GPU, or CUDA failed */
    RS_ERR_CANCELLED /* a callback asked to stop */
} rs_status;

typedef struct rs_error {
    rs_status status;
    char message[1020]; /* one line: what failed and on what */
} rs_error;

enum {
    RS_MAX_IMAGE_SIZE = 16384,  /* pixels a side, of an output or a texture */
    RS_MAX_INSTANCES = 1 << 24, /* in a scene */
    RS_MAX_TRIANGLES = 1 << 30, /* in a mesh */
    RS_MAX_LIGHTS = 4096,       /* in a scene */
    RS_MAX_SHADOW_SAMPLES = 4096,
    RS_MAX_SHADOW_LIGHTS = 256, /* in a scene that is drawn with shadows */
    RS_MAX_STROKE = 256,        /* pixels across a point or a line */
    RS_MAX_CHANNELS = 1024,     /* of a vertex attribute */
    RS_MAX_VIEWS = 1 << 20      /* in one call */
};

/* Each part may use the types of those before it. */
// clang-format off
#include "rastrum/scene.h"
#include "rastrum/view.h"
#include "rastrum/inspect.h"
#include "rastrum/renderer.h"
#include "rastrum/timing.h"
#include "rastrum/costs.h"
#include "rastrum/tensors.h"
#include "rastrum/worlds.h"
#include "rastrum/splats.h"
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
