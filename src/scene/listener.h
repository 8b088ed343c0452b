/* Callbacks for each mesh and image of a scene as it is finished, so that uploading can start while
 * the rest loads. */
#ifndef RS_SCENE_LISTENER_H
#define RS_SCENE_LISTENER_H

struct rs_mesh_data;
struct rs_image_data;

/* Any thread may call these. The structs last for the call, and their arrays until `stop_reading`.
 */
typedef struct rs_listener rs_listener;
struct rs_listener {
    /* Called twice for each mesh: first without its BVH, and later without its arrays. */
    void (*on_mesh)(rs_listener *listener, const struct rs_mesh_data *mesh);
    void (*on_image)(rs_listener *listener, const struct rs_image_data *image);

    /* Returns once the listener has stopped reading. It reads nothing afterwards. */
    void (*stop_reading)(rs_listener *listener);
};

#endif
