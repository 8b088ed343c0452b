/* The scenes that the benchmark draws. */
#ifndef RS_BENCH_WORKLOADS_H
#define RS_BENCH_WORKLOADS_H

#include "scene/scene.h"

typedef enum model_file {
    MODEL_NONE,
    MODEL_BUNNY,
    MODEL_SPONZA,
    MODEL_CAPTURE,
    MODEL_COUNT
} model_file;

typedef struct workload workload;
struct workload {
    const char *name;
    const char *note; /* what a reader of its row should know, or NULL */
    model_file model;
    bool with_peers;
    bool heavy;   /* minutes on a CPU */
    bool frontal; /* from the side it is another scene, so an orbit only swings */
    bool jitter;  /* an instance moves before each frame, so that no shadow can be kept */
    bool pans;    /* the camera is new in each frame, even with no orbit */

    /* Completes `scene`, which holds the model or nothing, and changes what differs in `view`. */
    bool (*build)(const workload *self, rs_scene *scene, rs_view *view, rs_error *err);
    uint32_t
        detail;    /* a sphere's cells along a cube's edge, or how many pieces, layers or points */
    double radius; /* of confetti, in pixels */
    uint32_t side; /* of a field, in instances */
    uint32_t width, height; /* 1920 and 1080 */
    uint32_t views;         /* of a turntable, drawn in one call; 1 */
    bool shaded;
    const rs_lens *lens;
    double fov_degrees; /* in place of the scene's, for the lens */
};

extern const workload WORKLOADS[];
extern const size_t WORKLOAD_COUNT;

/* `model_path` is read only if the workload has a model. The view comes back resolved. */
rs_scene *workload_create(const workload *work, const char *model_path, rs_view *view,
                          rs_error *err);

/* Puts every mesh's triangles in a random order, and builds its clusters again. */
bool workload_shuffle(rs_scene *scene, rs_error *err);

#endif
