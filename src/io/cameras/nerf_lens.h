/* The ways in which transforms.json states a lens. */
#ifndef RS_IO_CAMERAS_NERF_LENS_H
#define RS_IO_CAMERAS_NERF_LENS_H

#include "io/cameras/views.h"

enum { RS_NERF_COEFFICIENTS = 19, RS_NERF_LISTED = 12 };

/* It starts zeroed. */
typedef struct rs_nerf_lens {
    uint32_t projection; /* private to nerf_lens.c, as is the order of the coefficients */
    bool named;          /* as nerfstudio does it, by a camera model */
    bool is_fisheye;
    double coefficients[RS_NERF_COEFFICIENTS];
    double listed[RS_NERF_LISTED]; /* "distortion_params" */
    size_t listed_count;
} rs_nerf_lens;

/* Stores what the root or a frame states, over what was there. */
bool rs_read_nerf_lens(const rs_json *node, rs_nerf_lens *stated);

/* An f-theta lens is left as the file has it: by the radius in pixels. */
bool rs_convert_nerf_lens(const rs_json *frame, const rs_nerf_lens *stated, rs_views *views,
                          rs_lens *lens, bool *orthographic);

#endif
