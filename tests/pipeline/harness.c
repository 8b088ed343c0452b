#include "harness.h"

#include <stdlib.h>
#include <string.h>

#include "scene/mesh/shapes.h"

static rs_backend tested_backend;
static rs_renderer *shared_renderer;
static RS_LIST(void *) arrays;
static RS_LIST(rs_scene *) scenes;
static RS_LIST(rs_renderer *) renderers;

int release_test_objects(void **state) {
    (void)state;
    while (arrays.count) free(arrays.items[--arrays.count]);
    while (scenes.count) rs_scene_destroy(scenes.items[--scenes.count]);
    while (renderers.count) rs_renderer_destroy(renderers.items[--renderers.count]);
    return 0;
}

int run_on_backend(rs_backend backend, int (*run_groups)(void), int argc, char **argv) {
    rs_error err;
    if (backend == RS_BACKEND_CUDA && rs_device_count(&err) == 0) {
        const char *required = getenv("RASTRUM_REQUIRE_GPU");
        const bool fails = required && strcmp(required, "1") == 0;
        print_message("%s: %s\n", fails ? "RASTRUM_REQUIRE_GPU is 1" : "Skipped", err.message);
        return fails ? EXIT_FAILURE : TEST_SKIPPED;
    }
    tested_backend = backend;
    shared_renderer = rs_renderer_create(&(rs_renderer_desc){.backend = backend}, &err);
    if (!shared_renderer) {
        print_error("%s\n", err.message);
        return EXIT_FAILURE;
    }
    int failures = argc > 1 ? 0 : run_groups();
    for (int i = 1; i < argc; i++) {
        cmocka_set_test_filter(argv[i]);
        failures += run_groups();
    }
    rs_renderer_destroy(shared_renderer);
    free(arrays.items);
    free(scenes.items);
    free(renderers.items);
    print_message("%d failed\n", failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

rs_backend backend_under_test(void) {
    return tested_backend;
}

void *test_array(size_t count, size_t item_size) {
    rs_error err;
    void *array = rs_alloc(count, item_size, &err);
    assert_ok(array && RS_LIST_PUSH(&arrays, array, &err), &err);
    return array;
}

rs_scene *keep_scene(rs_scene *scene, const rs_error *err) {
    assert_ok(scene, err);
    assert_true(RS_LIST_PUSH(&scenes, scene, NULL));
    return scene;
}

rs_scene *new_scene(void) {
    rs_error err;
    return keep_scene(rs_scene_create(&err), &err);
}

rs_scene *load_scene(const char *path) {
    rs_error err;
    return keep_scene(rs_scene_load(path, NULL, &err), &err);
}

rs_mesh add_mesh(rs_scene *scene, rs_mesh_desc desc) {
    rs_error err;
    const rs_mesh mesh = rs_scene_add_mesh(scene, &desc, &err);
    assert_ok(mesh.id, &err);
    return mesh;
}

rs_mesh add_dense_sphere(rs_scene *scene, uint32_t n) {
    rs_error err;
    rs_mesh_data sphere = {0};
    assert_ok(rs_shape_dense_sphere(n, &sphere, &err), &err);
    const rs_mesh mesh = rs_scene_adopt_mesh(scene, &sphere, &err);
    assert_ok(mesh.id && rs_scene_finish(scene, &err), &err);
    return mesh;
}

rs_texture add_texture(rs_scene *scene, rs_image_desc desc) {
    rs_error err;
    const rs_texture texture = {.image = rs_scene_add_image(scene, &desc, &err)};
    assert_ok(texture.image.id, &err);
    return texture;
}

void add_light(rs_scene *scene, rs_light_desc desc) {
    rs_error err;
    assert_ok(rs_scene_add_light(scene, &desc, &err), &err);
}

void place(rs_scene *scene, rs_mesh mesh, rs_material_desc material, rs_transform transform) {
    rs_error err;
    rs_instance_desc desc = {mesh, .material = rs_scene_add_material(scene, &material, &err)};
    memcpy(desc.transform, transform.m, sizeof desc.transform);
    assert_ok(desc.material.id && rs_scene_add_instance(scene, &desc, &err), &err);
}

rs_scene *scene_of(rs_mesh_desc mesh, rs_material_desc material) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    return scene;
}

rs_mesh_desc square(void) {
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    static const float positions[] = {-1, 1, 0, 1, 1, 0, -1, -1, 0, 1, -1, 0};
    static const float normals[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    static const float uvs[] = {0, 0, 1, 0, 0, 1, 1, 1};
    return (rs_mesh_desc){4, 2, indices, positions, normals, .uvs = {uvs}};
}

rs_mesh_desc loose_triangles(const float *positions, uint32_t count) {
    return (rs_mesh_desc){3 * count, count, .positions = positions};
}

rs_mesh_desc loose_lines(const float *positions, uint32_t count) {
    return (rs_mesh_desc){2 * count, count, .positions = positions, .topology = RS_LINES};
}

rs_mesh_desc loose_points(const float *positions, uint32_t count) {
    return (rs_mesh_desc){count, count, .positions = positions, .topology = RS_POINTS};
}

rs_material_desc unlit(float red, float green, float blue) {
    rs_material_desc material = rs_default_material();
    memcpy(material.base_color, (float[4]){red, green, blue, 1}, sizeof material.base_color);
    material.unlit = true;
    return material;
}

rs_material_desc two_sided(void) {
    rs_material_desc material = unlit(1, 1, 1);
    material.two_sided = true;
    return material;
}

rs_material_desc blended(float red, float green, float blue, float alpha) {
    rs_material_desc material = unlit(red, green, blue);
    material.base_color[3] = alpha;
    material.alpha_mode = RS_ALPHA_BLEND;
    material.two_sided = true;
    return material;
}

rs_texture alpha_ramp(rs_scene *scene) {
    static const uint8_t texels[] = {255, 255, 255, 0, 255, 255, 255, 255};
    rs_texture texture = add_texture(scene, (rs_image_desc){2, 1, .rgba = texels});
    texture.wrap_u = texture.wrap_v = RS_WRAP_CLAMP;
    texture.no_mipmaps = true;
    return texture;
}

double ramp_at(double u) {
    return fmin(fmax(2 * u - 0.5, 0), 1);
}

rs_transform moved(double x, double y, double z) {
    return (rs_transform){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1}};
}

rs_transform scaled(double x, double y, double z) {
    return (rs_transform){{x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1}};
}

rs_transform after(rs_transform outer, rs_transform inner) {
    return rs_transform_multiply(&outer, &inner);
}

rs_transform random_rotation(uint64_t *seed) {
    double rotation[4];
    for (int i = 0; i < 4; i++) rotation[i] = random_between(seed, -1, 1);
    return rs_transform_compose((double[3]){0}, rotation, (double[3]){1, 1, 1});
}

rs_dvec3 random_point(uint64_t *seed, double reach) {
    double point[3];
    for (int i = 0; i < 3; i++) point[i] = random_between(seed, -reach, reach);
    return rs_dvec3_load(point);
}

rs_view plain_view(uint32_t width, uint32_t height) {
    return (rs_view){.camera = {.eye = {0, 0, 4}, .up = {0, 1, 0}, .fov_degrees = 45},
                     .width = width,
                     .height = height,
                     .samples = 1,
                     .outputs = ALL_OUTPUTS,
                     .tonemap = RS_TONEMAP_NONE,
                     .point_size = 1,
                     .lighting = RS_LIGHTING_NONE,
                     .background = RS_BACKGROUND_TRANSPARENT};
}

rs_view square_view(uint32_t size) {
    rs_view view = plain_view(size, size);
    view.camera.ortho_height = 2;
    return view;
}

rs_view pixel_view(uint32_t width, uint32_t height) {
    rs_view view = plain_view(width, height);
    view.camera.ortho_height = height;
    return view;
}

screen_point sample_position(uint32_t samples, uint32_t index) {
    static const screen_point four[] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}};
    static const screen_point eight[] = {{9, 5},  {7, 11}, {13, 9},  {5, 3},
                                         {3, 13}, {1, 7},  {11, 15}, {15, 1}};
    if (samples == 1) return (screen_point){0.5, 0.5};
    const screen_point at = samples == 4 ? four[index] : eight[index];
    return (screen_point){at.x / 16, at.y / 16};
}

rs_renderer *new_renderer(rs_renderer_desc desc) {
    rs_error err;
    if (desc.backend == RS_BACKEND_AUTO) desc.backend = tested_backend;
    rs_renderer *renderer = rs_renderer_create(&desc, &err);
    assert_ok(renderer && RS_LIST_PUSH(&renderers, renderer, &err), &err);
    return renderer;
}

static void *read_output(rs_renderer *renderer, const rs_view *view, rs_output output,
                         size_t pixel_size) {
    if (!(view->outputs & output)) return NULL;
    rs_error err;
    const size_t pixels = (size_t)view->width * view->height;
    void *data = test_array(pixels, pixel_size);
    assert_ok(rs_renderer_read(renderer, output, data, pixels * pixel_size, &err), &err);
    return data;
}

frame draw_with(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    rs_error err;
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    return (frame){.width = view.width,
                   .height = view.height,
                   .pixels = (size_t)view.width * view.height,
                   .color = read_output(renderer, &view, RS_OUTPUT_COLOR, sizeof(uint8_t[4])),
                   .depth = read_output(renderer, &view, RS_OUTPUT_DEPTH, sizeof(float)),
                   .normals = read_output(renderer, &view, RS_OUTPUT_NORMALS, sizeof(float[3])),
                   .ids = read_output(renderer, &view, RS_OUTPUT_IDS, sizeof(pixel_id))};
}

frame draw(const rs_scene *scene, rs_view view) {
    return draw_with(shared_renderer, scene, view);
}

size_t pixels_of_instance(const frame *image, int32_t instance) {
    size_t count = 0;
    for (size_t i = 0; i < image->pixels; i++) count += image->ids[i].instance == instance;
    return count;
}

size_t covered_pixels(const frame *image) {
    return image->pixels - pixels_of_instance(image, -1);
}

uint32_t covered_samples(const frame *image, size_t pixel, uint32_t samples) {
    const long count = lround(image->color[pixel][3] / 255.0 * samples);
    assert_near(image->color[pixel][3], 255.0 * count / samples, 0.5);
    return (uint32_t)count;
}

double srgb_encode(double linear) {
    const double x = fmin(fmax(linear, 0), 1);
    return 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1 / 2.4) - 0.055);
}

double srgb_decode(double byte) {
    const double x = byte / 255;
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

void assert_color(const frame *image, size_t pixel, rs_dvec3 linear, double tolerance) {
    const double wanted[3] = {srgb_encode(linear.x), srgb_encode(linear.y), srgb_encode(linear.z)};
    const uint8_t *got = image->color[pixel];
    for (int i = 0; i < 3; i++)
        if (!(fabs(got[i] - wanted[i]) <= tolerance))
            fail_msg("pixel (%zu, %zu) is %d %d %d, not %.1f %.1f %.1f", pixel % image->width,
                     pixel / image->width, got[0], got[1], got[2], wanted[0], wanted[1], wanted[2]);
}

/* Unlike assert_memory_equal, it prints one line. */
static void assert_same_output(const frame *image, const char *name, const void *a, const void *b,
                               size_t pixel_size) {
    size_t count = 0, first = 0;
    for (size_t i = 0; i < image->pixels; i++) {
        const size_t at = i * pixel_size;
        if (memcmp((const char *)a + at, (const char *)b + at, pixel_size) != 0 && count++ == 0)
            first = i;
    }
    if (count)
        fail_msg("%s: %zu of %ux%u pixels differ, the first at (%zu, %zu)", name, count,
                 image->width, image->height, first % image->width, first / image->width);
}

void assert_same_geometry(const frame *a, const frame *b) {
    assert_int_equal(a->pixels, b->pixels);
    assert_same_output(a, "ids", a->ids, b->ids, sizeof *a->ids);
    assert_same_output(a, "depth", a->depth, b->depth, sizeof *a->depth);
}

void assert_same_frame(const frame *a, const frame *b) {
    assert_same_geometry(a, b);
    assert_same_output(a, "normals", a->normals, b->normals, sizeof *a->normals);
    assert_same_output(a, "colour", a->color, b->color, sizeof *a->color);
}
