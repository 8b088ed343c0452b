/* Devices, renderers and their outputs. rastrum.h includes this. */
#ifndef RASTRUM_RENDERER_H
#define RASTRUM_RENDERER_H

/* ---- Devices -------------------------------------------------------------------------------- */

typedef enum rs_backend { RS_BACKEND_AUTO, RS_BACKEND_CUDA, RS_BACKEND_CPU } rs_backend;

typedef struct rs_device_info {
    char name[256];
    uint32_t compute_major, compute_minor; /* 0 for the CPU */
    uint32_t processors;                   /* multiprocessors, or the CPU's threads */
    uint64_t memory_bytes;                 /* 0 for the CPU */
    uint64_t reserved[8];
} rs_device_info;

/* The number of CUDA devices. When that is 0, `why_none` says why. */
RS_API uint32_t rs_device_count(rs_error *why_none);
RS_API bool rs_device_describe(uint32_t device, rs_device_info *info, rs_error *err);

/* The cores and the memory that this process may use: the host's, within the calling thread's CPU
 * affinity and the limits of the process's control groups, which are read once. A CPU quota is
 * rounded up to whole cores. Defaults of "one for each core" go by this count. */
RS_API uint32_t rs_core_count(void);
RS_API uint64_t rs_host_memory_bytes(void);

/* ---- Rendering ------------------------------------------------------------------------------ */

typedef struct rs_renderer rs_renderer;

typedef struct rs_renderer_desc {
    rs_backend backend;      /* auto takes the CPU if there is no GPU; one that fails is an error */
    uint32_t device;         /* which GPU */
    uint32_t threads;        /* of the CPU back end; one for each core */
    uint32_t queue_capacity; /* entries that work queues start with; they grow as frames need */
    /* Bytes that the back end may allocate; unlimited. Meshes that do not fit on a GPU, within this
     * or at all, are streamed from page-locked host memory, which does not count. */
    uint64_t memory_limit;
    /* Samples that are drawn at once, at about 24 bytes each. A larger image is drawn in tiles, and
     * more views in several batches. As the memory allows, up to 2^26. */
    uint32_t tile_samples;
    uint64_t reserved[12];
} rs_renderer_desc;

typedef struct rs_renderer_info {
    rs_backend backend; /* never auto */
    rs_device_info device;
    const char *why_cpu; /* why auto took the CPU, else NULL; lasts as long as the renderer */
    uint64_t scene_bytes, frame_bytes; /* the back end's memory, now */
    uint64_t allocations, uploads;     /* of back end memory and of geometry, ever */
    uint64_t peak_bytes;               /* the most that it has held at once */
    uint64_t streamed_bytes;           /* of the scene, which a GPU reads from host memory */
    uint64_t reserved[10];
} rs_renderer_info;

RS_API rs_renderer *rs_renderer_create(const rs_renderer_desc *desc, rs_error *err);
RS_API void rs_renderer_destroy(rs_renderer *renderer); /* accepts NULL */
RS_API rs_renderer_info rs_renderer_describe(const rs_renderer *renderer);

/* Puts a scene on the device in place of the last, unless it is there already. rs_render does
 * this too; call it first to keep that time out of the first frame. */
RS_API bool rs_renderer_upload(rs_renderer *renderer, const rs_scene *scene, rs_error *err);

/* rs_scene_load_many, with meshes and images going to the device while the rest loads. The first
 * frame sends what is left. The callbacks must leave the renderer alone, and it gives up its last
 * scene even on failure. */
RS_API rs_scene *rs_renderer_load(rs_renderer *renderer, const char *const *paths, size_t count,
                                  const rs_load_options *options, rs_error *err);

/* The same, for a renderer that is created meanwhile: CUDA takes longer to start than most files
 * take to load. It gives both a scene and `*renderer`, or neither. */
RS_API rs_scene *rs_renderer_create_and_load(const rs_renderer_desc *desc, rs_renderer **renderer,
                                             const char *const *paths, size_t count,
                                             const rs_load_options *options, rs_error *err);

typedef struct rs_vertices_desc {
    rs_mesh mesh;           /* that rs_scene_make_dynamic has readied */
    uint32_t vertex_count;  /* as rs_scene_mesh gives it */
    const float *positions; /* 3 to a vertex */
    const float *normals;   /* likewise; NULL has the mesh's own follow the positions */
    bool on_device;         /* the arrays are CUDA pointers, on the renderer's GPU */
    void *stream;           /* then, the cudaStream_t whose work they wait for; the default one */
    const double *precise_positions; /* in place of `positions` */
    uint64_t reserved[10];
} rs_vertices_desc;

/* Has this renderer draw a mesh with other vertices from now on, with no new upload. They are
 * numbered and placed as in rs_scene_mesh. The scene's bounds and framing follow the vertices that
 * were set last, while their renderer exists. The arrays have been read on return. A used number
 * that is not finite, or is past 1e30, fails the call and changes nothing. */
RS_API bool rs_renderer_set_vertices(rs_renderer *renderer, const rs_scene *scene,
                                     const rs_vertices_desc *desc, rs_error *err);

/* Draws a frame and waits for it. Its outputs last until the next call. */
RS_API bool rs_render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                      rs_error *err);

/* The same from each of `count` cameras, which take the place of the view's. They go through the
 * kernels together, and each image equals that of its camera alone. */
RS_API bool rs_render_views(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                            const rs_camera *cameras, uint32_t count, rs_error *err);

/* Enqueues a frame on a cudaStream_t of the renderer's GPU, and returns. NULL is the renderer's own
 * stream; CUDA's default ones are cudaStreamLegacy and cudaStreamPerThread. It draws as
 * rs_render_views, or as rs_render if `cameras` is NULL and `count` 0. All arguments have been read
 * on return. A renderer's frames run in order, whatever their streams. The call may still wait for
 * a new scene, texture or environment, for time_kernels and count_work, or with 4 MB of uploads in
 * flight. On the CPU, the frame is finished on return.
 *
 * If the stream is being captured, the frame goes into that CUDA graph. First draw one like it,
 * with the same scene and environment. Each replay draws the scene and the cameras as they were at
 * the capture into that frame's outputs, in order with the renderer's other frames. While you
 * replay, keep the renderer and set no vertices of that scene. Anything else may change. */
RS_API bool rs_render_async(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                            const rs_camera *cameras, uint32_t count, void *stream, rs_error *err);

/* Waits for all frames that were enqueued, and reports any failure of theirs on the device. */
RS_API bool rs_renderer_wait(rs_renderer *renderer, rs_error *err);

/* An output of the last frame, in tightly packed rows, with one view's image after another's. After
 * rs_render_async, `data` is ready for later work on that frame's stream. */
typedef struct rs_buffer {
    const void *data;
    size_t bytes;
    uint32_t width, height;
    bool on_device; /* `data` is a CUDA device pointer */
    uint32_t views;
    bool batch_of_one; /* rs_render_views drew one view, which keeps its first axis in .npy */
    uint32_t channels; /* of RS_OUTPUT_ATTRIBUTE */
    uint64_t reserved[3];
} rs_buffer;

RS_API bool rs_renderer_output(const rs_renderer *renderer, rs_output output, rs_buffer *buffer,
                               rs_error *err);

/* Copies an output to host memory, of which there are `bytes`. */
RS_API bool rs_renderer_read(rs_renderer *renderer, rs_output output, void *destination,
                             size_t bytes, rs_error *err);

/* A frame's outputs, apart from their renderer. They may outlive it, and any thread may use them.
 */
typedef struct rs_outputs rs_outputs;

/* Takes the last frame's outputs away, with no copy. `spent` is NULL, or earlier ones, which are
 * destroyed even on failure: the next frame gets their memory. It does not wait. That frame runs
 * after the streams that were given to rs_outputs_use_on_stream, but after no others. */
RS_API rs_outputs *rs_renderer_take(rs_renderer *renderer, rs_outputs *spent, rs_error *err);
RS_API bool rs_outputs_get(const rs_outputs *outputs, rs_output output, rs_buffer *buffer,
                           rs_error *err);
RS_API bool rs_outputs_read(const rs_outputs *outputs, rs_output output, void *destination,
                            size_t bytes, rs_error *err);
RS_API void rs_outputs_destroy(rs_outputs *outputs); /* accepts NULL; does not wait */

/* Waits for the frame that these are from. Reading and copying them does so too. */
RS_API bool rs_outputs_wait(const rs_outputs *outputs, rs_error *err);

/* Makes a cudaStream_t wait for the frame, and notes that it uses these outputs: their memory is
 * reused or freed only after the work that the stream has when they are destroyed. The stream must
 * last until then or, if it is being captured at that moment, as long as the renderer. NULL is
 * cudaStreamLegacy. A graph that reads outputs does not keep them. On the CPU it does nothing. */
RS_API bool rs_outputs_use_on_stream(rs_outputs *outputs, void *stream, rs_error *err);

/* Copy `count` views of one output, from `first` on: to the host, or within their device. */
RS_API bool rs_outputs_read_views(const rs_outputs *outputs, rs_output output, uint32_t first,
                                  uint32_t count, void *destination, size_t bytes, rs_error *err);
RS_API rs_outputs *rs_outputs_copy_views(const rs_outputs *outputs, rs_output output,
                                         uint32_t first, uint32_t count, rs_error *err);

/* Starts to copy the last frame's colour to the host, and returns at once. The next frame can be
 * drawn while it travels. */
RS_API bool rs_renderer_start_copy(rs_renderer *renderer, rs_error *err);

/* Waits for that copy. Its pixels are in page-locked memory, and last until the next is started. */
RS_API bool rs_renderer_finish_copy(rs_renderer *renderer, rs_buffer *pixels, rs_error *err);

typedef struct rs_save_options {
    double depth_scale;    /* steps of a 16-bit PNG to a scene unit; 1000 */
    uint32_t jpeg_quality; /* 1 to 100; 95 */
    uint64_t reserved[6];
} rs_save_options;

/* Writes an output that is in host memory, on any thread, as the path's extension says: any as
 * NumPy's .npy; floats and ids as OpenEXR's .exr, in a build that has it; colour as .png or .jpg;
 * and depth, normals, the mask and the instances of ids as .png, which fails if a value does not
 * fit. docs/command-line.md has the encodings. With no extension, colour is PNG and the rest .npy.
 * A batch's views get a first axis in .npy, and lie one below another in the rest; 0 views is 1.
 * The file appears whole or not at all, and a failure leaves an existing one as it was. The path
 * "-" is standard output. */
RS_API bool rs_buffer_save(const rs_buffer *buffer, rs_output output, const char *path,
                           const rs_save_options *options, rs_error *err);

/* Whether the path's extension suits the output, and this build. Opens nothing. */
RS_API bool rs_can_save(rs_output output, const char *path, rs_error *err);

/* rs_buffer_save, for an output of the last frame. */
RS_API bool rs_renderer_save(rs_renderer *renderer, rs_output output, const char *path,
                             rs_error *err);

/* Writes any bytes in the same way. */
RS_API bool rs_save_bytes(const void *data, size_t bytes, const char *path, rs_error *err);

#endif
