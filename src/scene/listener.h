/* Hears of a scene's meshes and images as each is finished, so that it can start on them while the
 * rest loads. */
#ifndef RS_SCENE_LISTENER_H
#define RS_SCENE_LISTENER_H

struct rs_mesh_data;
struct rs_image_data;

/* Any thread may call these. The structs last for the call, and their arrays until `stop_reading`.
 */
typedef struct rs_listener rs_listener;
struct rs_listener {
    /* Twice for each: with all but its tree, and later with its tree alone. */
    void (*on_mesh)(rs_listener *listener, const struct rs_mesh_data *mesh);
    void (*on_image)(rs_listener *listener, const struct rs_image_data *image);

    /* Returns once it has stopped reading, for good. */
    void (*stop_reading)(rs_listener *listener);
};

#endif
