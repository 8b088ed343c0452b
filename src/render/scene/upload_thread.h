/* A thread that uploads a scene's meshes and images while the rest of it loads. What it has not
 * sent by the end is left to rs_renderer_upload. */
#ifndef RS_RENDER_SCENE_UPLOAD_THREAD_H
#define RS_RENDER_SCENE_UPLOAD_THREAD_H

#include "scene/scene.h"

typedef struct rs_upload_batch {
    RS_LIST(rs_mesh_data) meshes;
    RS_LIST(rs_image_data) images;
    uint64_t bytes; /* roughly */
} rs_upload_batch;

typedef struct rs_upload_thread {
    rs_listener base;
    rs_renderer *renderer;        /* if NULL, the thread first creates one */
    const rs_renderer_desc *desc; /* from this */
    atomic_bool failed;

    rs_scene *scene;
    rs_error error;
    pthread_t thread;
    pthread_mutex_t mutex; /* for all that follows */
    pthread_cond_t changed;
    rs_upload_batch waiting;
    bool sending, stopped;
} rs_upload_thread;

/* Starts to listen to an empty scene. `uploader` must be zeroed except for `renderer` or `desc`. */
void rs_upload_thread_start(rs_upload_thread *self, rs_scene *scene);

/* Fails if the renderer could not be created, or could not take something. In that case, and unless
 * the scene was `loaded`, the renderer is left with no scene. */
bool rs_upload_thread_finish(rs_upload_thread *self, bool loaded, rs_error *err);

#endif
