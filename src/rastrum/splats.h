/* Gaussian splats from arrays. docs/splats.md has the rules in full.
 *
 * This is a part of rastrum.h, which includes it. */
#ifndef RASTRUM_SPLATS_H
#define RASTRUM_SPLATS_H

enum { RS_MAX_SPLATS = 1 << 30 }; /* in a mesh */

/* N splats, of which there may be none. The scene keeps its own packed copy on the host, so an
 * array on a device is read once, after the work on CUDA's default stream. */
typedef struct rs_splats_desc {
    uint32_t count;     /* N */
    uint32_t degree;    /* of the harmonics, 0 to 3; they have K = (degree + 1)^2 coefficients */
    rs_array positions; /* [N][3] */
    rs_array scales;    /* [N][3]: standard deviations, not their logarithms */
    rs_array rotations; /* [N][4]: quaternions w, x, y, z of any length; none turns nothing */
    rs_array opacities; /* [N]: 0 to 1, not logits; 1 */
    rs_array harmonics; /* [N][K][3] */
    rs_array colors;    /* [N][3], in their place: floats from 0 to 1, or bytes */
    bool antialiased;   /* they were trained so: the screen-space blur also lowers their opacity */
    bool linear;        /* colours are linear light, and are blended so; otherwise sRGB */
    float blur;         /* the variance of that blur, in square pixels; 0.3 */
    uint64_t reserved[16];
} rs_splats_desc;

/* Splats are a kind of mesh, which has no vertices or triangles and ignores its material. Place it
 * with rs_scene_add_instance. */
RS_API rs_mesh rs_scene_add_splats(rs_scene *scene, const rs_splats_desc *desc, rs_error *err);

/* What rs_camera_frame and rs_scene_normalize take the scene to be. */
typedef struct rs_subject {
    double bounds_min[3], bounds_max[3]; /* its bounds, without the stray splats of captures */
    double up[3]; /* that of its first capture from a file, unless that was tipped; or else +Y */
    uint64_t reserved[7];
} rs_subject;

RS_API rs_subject rs_scene_subject(const rs_scene *scene);

#endif
