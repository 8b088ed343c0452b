/* Scenes, renderers and frames for the pipeline's tests. A failure fails the test, and whatever
 * these functions return is released when the test ends. */
#ifndef RS_TESTS_HARNESS_H
#define RS_TESTS_HARNESS_H

#include "scene/scene.h"
#include "support/test.h"

#define PIPELINE_TEST(function) cmocka_unit_test_teardown(function, release_test_objects)
int release_test_objects(void **state);

/* Runs `run_groups` on a back end, and gives the program's exit status. Without a GPU that is a
 * skip for CUDA, or a failure if RASTRUM_REQUIRE_GPU is 1. Arguments select tests by pattern. */
int run_on_backend(rs_backend backend, int (*run_groups)(void), int argc, char **argv);
rs_backend backend_under_test(void);

void *test_array(size_t count, size_t item_size); /* zeroed */

/* ---- Scenes --------------------------------------------------------------------------------- */

rs_scene *keep_scene(rs_scene *scene, const rs_error *err); /* that a call has just returned */
rs_scene *new_scene(void);
rs_scene *load_scene(const char *path);
rs_mesh add_mesh(rs_scene *scene, rs_mesh_desc desc);
rs_mesh add_dense_sphere(rs_scene *scene, uint32_t n);
rs_texture add_texture(rs_scene *scene, rs_image_desc desc);
void add_light(rs_scene *scene, rs_light_desc desc);
void place(rs_scene *scene, rs_mesh mesh, rs_material_desc material, rs_transform transform);
rs_scene *scene_of(rs_mesh_desc mesh, rs_material_desc material);

/* From -1 to 1 in X and Y, facing +Z, with an image upright on it. Its vertices are the top-left,
 * top-right, bottom-left and bottom-right corners. */
rs_mesh_desc square(void);
rs_mesh_desc loose_triangles(const float *positions, uint32_t count);
rs_mesh_desc loose_lines(const float *positions, uint32_t count);
rs_mesh_desc loose_points(const float *positions, uint32_t count);

rs_material_desc unlit(float red, float green, float blue);
rs_material_desc two_sided(void);                                          /* unlit white */
rs_material_desc blended(float red, float green, float blue, float alpha); /* unlit, two-sided */

/* White, with alpha rising from 0 at u = 1/4 to 1 at u = 3/4. */
rs_texture alpha_ramp(rs_scene *scene);
double ramp_at(double u);

rs_transform moved(double x, double y, double z);
rs_transform scaled(double x, double y, double z);
rs_transform after(rs_transform outer, rs_transform inner);
rs_transform random_rotation(uint64_t *seed);
rs_dvec3 random_point(uint64_t *seed, double reach); /* in a cube around the origin */

/* ---- Frames --------------------------------------------------------------------------------- */

enum { ALL_OUTPUTS = RS_OUTPUT_COLOR | RS_OUTPUT_DEPTH | RS_OUTPUT_NORMALS | RS_OUTPUT_IDS };

static const uint32_t SAMPLE_COUNTS[] = {1, 4, 8};

typedef struct screen_point {
    double x, y; /* pixels, with y down */
} screen_point;

/* Vulkan's standard sample locations, from a pixel's top-left corner. */
screen_point sample_position(uint32_t samples, uint32_t index);

typedef struct pixel_id {
    int32_t instance, triangle;
} pixel_id;

/* An output that the view did not ask for is NULL. */
typedef struct frame {
    uint32_t width, height;
    size_t pixels;
    uint8_t (*color)[4];
    float *depth;
    float (*normals)[3];
    pixel_id *ids;
} frame;

/* From (0, 0, 4) towards the origin: one sample, every output, and nothing that changes a colour
 * (no tone mapping, no surrounding light, a transparent background). */
rs_view plain_view(uint32_t width, uint32_t height);

/* The same, but orthographic, so that square() fills it exactly. */
rs_view square_view(uint32_t size);
rs_view pixel_view(uint32_t width, uint32_t height); /* likewise, with one unit to a pixel */

/* A GPU's queues grow between frames, and one may have to before the next one's length is known:
 * roots, clusters, triangles to clip, triangles, bins. */
enum { FRAMES_TO_SETTLE = 7 };

rs_renderer *new_renderer(rs_renderer_desc desc); /* `auto` is the back end under test */
frame draw_with(rs_renderer *renderer, const rs_scene *scene, rs_view view);
frame draw(const rs_scene *scene, rs_view view); /* with a renderer that all tests share */

size_t covered_pixels(const frame *image);
size_t pixels_of_instance(const frame *image, int32_t instance);
uint32_t covered_samples(const frame *image, size_t pixel, uint32_t samples); /* from alpha */

double srgb_encode(double linear); /* clamps, and gives 0 to 255 */
double srgb_decode(double byte);

/* The tolerance is in steps of the encoded byte. */
void assert_color(const frame *image, size_t pixel, rs_dvec3 linear, double tolerance);
void assert_same_geometry(const frame *a, const frame *b); /* ids and depth, to the bit */
void assert_same_frame(const frame *a, const frame *b);

#endif
