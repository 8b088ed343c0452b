/* Gaussian splats in double precision, straight from the paper's formulas: one sort of them all,
 * and every splat at every pixel. */
#ifndef RS_TESTS_SPLAT_REFERENCE_H
#define RS_TESTS_SPLAT_REFERENCE_H

#include "harness.h"

typedef struct splat {
    float position[3], scale[3], rotation[4], opacity, harmonics[16][3];
} splat;

typedef struct splat_cloud {
    splat *splats;
    uint32_t count, degree;
    bool antialiased, linear;
    rs_transform transform; /* all zero is the identity */
} splat_cloud;

/* In a cube around the origin, with deviations around `size`. */
splat_cloud random_cloud(uint64_t seed, uint32_t count, double reach, double size);
splat round_splat(rs_dvec3 position, double deviation, double opacity, rs_dvec3 color);
rs_splats_desc describe_cloud(const splat_cloud *cloud);
void place_cloud(rs_scene *scene, const splat_cloud *cloud);

typedef struct reference_pixel {
    double color[3], alpha; /* premultiplied */
    double depth;           /* of the splat at which alpha reaches one half, or 0 */
    pixel_id id;            /* its cloud and its number, or -1 */
} reference_pixel;

/* Leaves out the splats that are deeper than `limit`. */
reference_pixel *draw_reference(const splat_cloud *clouds, uint32_t count, const rs_view *view,
                                double limit);

#endif
