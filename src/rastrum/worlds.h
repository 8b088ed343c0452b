/* Frames that read the caller's arrays: many worlds of one scene, photographs behind them, and
 * optical flow. docs/worlds.md has the rules in full.
 *
 * This is a part of rastrum.h, which includes it. */
#ifndef RASTRUM_WORLDS_H
#define RASTRUM_WORLDS_H

/* ---- Arrays --------------------------------------------------------------------------------- */

typedef enum rs_scalar {
    RS_SCALAR_FLOAT32,
    RS_SCALAR_FLOAT64,
    RS_SCALAR_FLOAT16,
    RS_SCALAR_BFLOAT16,
    RS_SCALAR_UINT8, /* and bool */
    RS_SCALAR_INT8,
    RS_SCALAR_UINT16,
    RS_SCALAR_INT16,
    RS_SCALAR_UINT32,
    RS_SCALAR_INT32,
    RS_SCALAR_INT64
} rs_scalar;

/* Numbers of any type, in the shape that its field states. The last index varies fastest, so a
 * matrix is [row][column] here, as in NumPy. An array on the host has been read when the call
 * returns. One on the device is read by the frame, in its stream's order, and at each replay. */
typedef struct rs_array {
    const void *data; /* NULL leaves it out */
    rs_scalar type;
    bool on_device; /* `data` is a CUDA pointer, on the renderer's GPU */
    bool strided;   /* it is not contiguous, and has these steps along its axes, in numbers: */
    int64_t strides[4];
    uint64_t reserved[2];
} rs_array;

/* ---- Worlds --------------------------------------------------------------------------------- */

typedef struct rs_world_vertices {
    rs_mesh mesh;          /* that rs_scene_make_dynamic has readied */
    uint32_t vertex_count; /* V, as rs_scene_mesh gives it */
    rs_array positions;    /* [W][V][3] */
    rs_array normals;      /* likewise; without them, the mesh's own follow the positions */
    uint64_t reserved[7];
} rs_world_vertices;

/* W copies of a scene, each seen by C cameras. What an array leaves out is as the scene has it. */
typedef struct rs_worlds {
    uint32_t count;             /* W */
    uint32_t cameras_per_world; /* C; 1 */

    /* The N instances that the next four arrays are about, each once. NULL is all, in order. */
    const uint32_t *instances;
    uint32_t instance_count; /* with NULL, 0 or the scene's */
    rs_array transforms;     /* [W][N][4][4], affine, in place of the instances' own */
    rs_array visible;        /* [W][N]; 0 hides */
    rs_array colors;         /* [W][N][4]: linear floats or sRGB bytes, times the base colour */
    rs_array materials; /* [W][N]: the ids of the scene's materials; 0 keeps the instance's own */

    const rs_world_vertices *vertices;
    uint32_t vertices_count;

    /* [W][L][3] for the scene's L lights, as in rs_light_desc. The colours are floats. */
    rs_array light_colors, light_positions, light_directions;

    /* In place of the view's camera: one, C for all worlds, or W * C. They are all perspective or
     * all orthographic, and have one `environment_up`. */
    const rs_camera *cameras;
    uint32_t camera_count;

    /* Either takes the place of that part of the cameras. Both are as in rs_opencv_camera. */
    rs_array camera_poses; /* [W][C][4][4] */
    rs_array intrinsics;   /* [W][C][3][3]: fx, skew and cx; 0, fy and cy; 0, 0 and 1 */
    bool camera_to_world;  /* the poses are the inverses of OpenCV's */
    bool opengl_axes;      /* their y is up and z backward, as in Blender and MuJoCo too */
    uint64_t reserved[32];
} rs_worlds;

/* Draws W * C views, world by world, and waits for them. Each equals that of its world, built as a
 * scene and drawn alone. Device arrays are read after the work on CUDA's default stream. */
RS_API bool rs_render_worlds(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                             const rs_worlds *worlds, rs_error *err);

/* The same, enqueued as by rs_render_async. A captured frame reads device arrays at each replay. */
RS_API bool rs_render_worlds_async(rs_renderer *renderer, const rs_scene *scene,
                                   const rs_view *view, const rs_worlds *worlds, void *stream,
                                   rs_error *err);

/* What was wrong with a world's arrays. The rest of that world is drawn, as are the others. */
typedef enum rs_fault {
    RS_FAULT_TRANSFORM = 1, /* not finite, or its last row is not 0 0 0 1; the instance is hidden */
    RS_FAULT_SINGULAR = 2,  /* a transform flattens its instance, which is drawn so */
    RS_FAULT_COLOR = 4,     /* not from 0 to under 2; the instance keeps its own */
    RS_FAULT_MATERIAL = 8,  /* not one of the scene's; likewise */
    RS_FAULT_VERTEX = 16,   /* not finite; the world's meshes with new vertices are hidden */
    RS_FAULT_LIGHT = 32,    /* not finite, negative or with no direction; it stays as it was */
    RS_FAULT_CAMERA = 64    /* not a pose, or not intrinsics; the view shows its background */
} rs_fault;

/* A uint32_t of rs_fault bits for each world of the frame. `views` is W, and the size is 1x1. */
RS_API bool rs_outputs_faults(const rs_outputs *outputs, rs_buffer *buffer, rs_error *err);
RS_API bool rs_outputs_read_faults(const rs_outputs *outputs, uint32_t *faults, uint32_t count,
                                   rs_error *err);

/* ---- Backdrops ------------------------------------------------------------------------------ */

/* Pictures behind the scene, each stretched over its views. One of 1x1 is a plain colour. Like a
 * background colour they are not tone mapped, so at the views' size they show unchanged. */
typedef struct rs_backdrop {
    uint32_t count; /* 1, or it divides the number of views, which then take them in turn */
    uint32_t width, height;
    rs_array pixels; /* [count][height][width][3]: sRGB, as bytes or as floats from 0 to 1 */
    uint64_t reserved[6];
} rs_backdrop;

/* Reads a picture in any format that a texture can have. Release it with rs_backdrop_free. */
RS_API bool rs_backdrop_load(const char *path, rs_backdrop *backdrop, rs_error *err);
RS_API void rs_backdrop_free(rs_backdrop *backdrop); /* accepts a zeroed value */

/* ---- Optical flow --------------------------------------------------------------------------- */

/* A scene's transforms and animation at one moment. It serves until the scene gains an instance. */
typedef struct rs_snapshot rs_snapshot;

RS_API rs_snapshot *rs_snapshot_create(const rs_scene *scene, rs_error *err);
RS_API void rs_snapshot_destroy(rs_snapshot *snapshot); /* accepts NULL */

/* The other moment of RS_OUTPUT_FLOW, which may be earlier or later. What it leaves out is as in
 * the frame. The flow of a point that is then behind the camera is NaN. */
typedef struct rs_flow {
    const rs_snapshot *snapshot;
    const rs_camera *cameras; /* one for each view; not with worlds */
    const rs_worlds *worlds;  /* with worlds: as many, with the same `instances` and meshes */
    uint64_t reserved[5];
} rs_flow;

#endif
