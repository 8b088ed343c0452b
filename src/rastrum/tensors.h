/* Differentiable rasterization of clip-space triangles, with no scene and no renderer;
 * docs/tensors.md defines each result. The calls keep no state, allocate nothing and, on a GPU,
 * only enqueue work. Arrays are contiguous and start at a multiple of 16 bytes. Images are
 * [images][height][width][channels], with row 0 at y = -1.
 *
 * A backward call takes the descriptor of its forward call, with the `grad_` members added. It
 * overwrites the gradients that it is given room for, and leaves out those that are NULL.
 *
 * This is a part of rastrum.h, which includes it. */
#ifndef RASTRUM_TENSORS_H
#define RASTRUM_TENSORS_H

enum {
    RS_MAX_TENSOR_TRIANGLES = 1 << 29,
    RS_MAX_TENSOR_TEXTURE = 1 << 16, /* texels a side */
    RS_MAX_TENSOR_ITEMS = 0x7FFFFFFF /* pixels of all images; a texture may have half as many */
};

/* Where and how a call runs. */
typedef struct rs_tensor_call {
    bool on_device;     /* all arrays are CUDA pointers, on GPU `device` */
    bool deterministic; /* gradients are the same to the bit on every run, by a second pass */
    bool measure; /* the call only sets `scratch_bytes`, which depends on no array's contents */
    uint32_t device;
    uint32_t threads; /* on the CPU; one for each core */
    void *stream;     /* the cudaStream_t; the default one */
    void *scratch;    /* is in use until the call's work is done */
    size_t scratch_bytes;
    uint64_t reserved[4];
} rs_tensor_call;

/* A batch of images, and the triangles that they show. */
typedef struct rs_tensor_geometry {
    uint32_t images, height, width;
    uint32_t triangle_count, vertex_count;
    bool shares_vertices;     /* all images use one array of vertices, rather than one each */
    const int32_t *triangles; /* [triangle_count][3]; one with an index out of range is skipped */
    uint64_t reserved[4];
} rs_tensor_geometry;

typedef struct rs_rasterize_desc {
    const float *positions; /* [vertex_count][4] for each image: x, y, z and w */
    const int32_t *ranges;  /* on the host, [images][2]: the first triangle and the count; all */
    float *rast;            /* 4 channels: u, v, z / w, and the triangle's index plus one */
    float *rast_db;         /* 4 channels: du/dX, du/dY, dv/dX and dv/dY; or NULL */
    /* For depth peeling, 8 bytes to a pixel, or NULL. `layer` receives the nearest surface that is
     * strictly behind `previous_layer`, which an earlier call has written. */
    void *layer;
    const void *previous_layer;
    const float *grad_rast, *grad_rast_db;
    float *grad_positions;
    uint64_t reserved[4];
} rs_rasterize_desc;

RS_API bool rs_tensor_rasterize(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                const rs_rasterize_desc *desc, rs_error *err);
RS_API bool rs_tensor_rasterize_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                         const rs_rasterize_desc *desc, rs_error *err);

typedef struct rs_interpolate_desc {
    uint32_t channels;
    const float *attributes; /* [vertex_count][channels] for each image */
    const float *rast;
    const float *rast_db; /* NULL leaves out `out_da` */
    float *out;
    float *out_da; /* d/dX and d/dY of each channel in turn */
    const float *grad_out, *grad_out_da;
    float *grad_attributes, *grad_rast, *grad_rast_db;
    uint64_t reserved[4];
} rs_interpolate_desc;

RS_API bool rs_tensor_interpolate(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                  const rs_interpolate_desc *desc, rs_error *err);
RS_API bool rs_tensor_interpolate_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                           const rs_interpolate_desc *desc, rs_error *err);

typedef enum rs_lookup_filter {
    RS_LOOKUP_NEAREST,
    RS_LOOKUP_LINEAR,
    RS_LOOKUP_LINEAR_MIPMAP_NEAREST,
    RS_LOOKUP_LINEAR_MIPMAP_LINEAR
} rs_lookup_filter;

typedef enum rs_boundary {
    RS_BOUNDARY_WRAP,
    RS_BOUNDARY_CLAMP,
    RS_BOUNDARY_ZERO,
    RS_BOUNDARY_CUBE
} rs_boundary;

/* Float textures, as [count][height][width][channels], or with 6 faces after `count`. Each mip
 * level halves the sides of the one before, rounding down, but not below 1. */
typedef struct rs_tensor_texture {
    uint32_t count, height, width, channels;
    uint32_t levels; /* the most to use, counting level 0; all, down to 1x1 */
    bool cube;
    const float *texels;
    /* The other levels: one after another in `mip`, as rs_tensor_build_mip makes them of `texels`;
     * or else levels - 1 arrays of the caller's, listed on the host. */
    float *mip;
    const float *const *mip_list;
    float *grad_texels;          /* with `mip`, it takes the gradients of those levels too */
    float *const *grad_mip_list; /* likewise listed */
    uint64_t reserved[4];
} rs_tensor_texture;

RS_API size_t rs_tensor_mip_floats(const rs_tensor_texture *texture); /* that `mip` must hold */
RS_API bool rs_tensor_build_mip(rs_tensor_call *call, const rs_tensor_texture *texture,
                                rs_error *err);

typedef struct rs_sample_desc {
    uint32_t images, height, width; /* `images` is the texture's count, unless that is 1 */
    rs_lookup_filter filter;
    rs_boundary boundary;
    const float *uv;    /* 2 channels, or a direction's 3 for a cube map */
    const float *uv_da; /* d/dX and d/dY of each; or NULL */
    const float *bias;  /* 1 channel, added to the mip level; or NULL */
    float *out;
    const float *grad_out;
    float *grad_uv, *grad_uv_da, *grad_bias;
    uint64_t reserved[4];
} rs_sample_desc;

RS_API bool rs_tensor_sample(rs_tensor_call *call, const rs_tensor_texture *texture,
                             const rs_sample_desc *desc, rs_error *err);
RS_API bool rs_tensor_sample_backward(rs_tensor_call *call, const rs_tensor_texture *texture,
                                      const rs_sample_desc *desc, rs_error *err);

/* Fills `adjacency`, of 3 numbers to a triangle, which depends on the triangles alone.
 * `last_triangles` is NULL, or a copy of those that it was last filled for. The call then does
 * little unless they differ, and brings the copy up to date. */
RS_API bool rs_tensor_find_adjacency(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                     uint32_t *adjacency, int32_t *last_triangles, rs_error *err);

typedef struct rs_silhouette_desc {
    uint32_t channels;
    const float *color, *rast, *positions;
    const uint32_t *adjacency; /* for antialiasing alone, as are the next two */
    uint8_t *marks;            /* a byte to a pixel, which the backward call reads */
    float *out;
    const float *grad_out;
    float *grad_color, *grad_positions;
    float boost; /* multiplies antialiasing's `grad_positions`; it has no default */
    uint64_t reserved[4];
} rs_silhouette_desc;

RS_API bool rs_tensor_antialias(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                const rs_silhouette_desc *desc, rs_error *err);
RS_API bool rs_tensor_antialias_backward(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                         const rs_silhouette_desc *desc, rs_error *err);

/* Writes `grad_positions` from how `color` would change as its edges and intersections move. It has
 * no forward call, since it leaves the image as it is. */
RS_API bool rs_tensor_edge_gradients(rs_tensor_call *call, const rs_tensor_geometry *geometry,
                                     const rs_silhouette_desc *desc, rs_error *err);

#endif
