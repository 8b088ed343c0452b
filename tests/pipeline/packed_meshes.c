/* A mesh that is large for its GPU is packed, and gives the same bytes. */
#include "render/renderer.h" /* first, since its parameters are named like the harness's types */

#include "groups.h"
#include "random_scene.h"

/* Every mesh is large for a card of one byte. Even the CPU's back end is made to copy meshes. */
static rs_renderer *packing_renderer(uint32_t queue_capacity) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.queue_capacity = queue_capacity});
    rs_device *device = rs_renderer_context(renderer)->allocator.device;
    device->reads_host_memory = false;
    device->info.memory_bytes = 1;
    return renderer;
}

static bool has_packed(rs_renderer *renderer) {
    return rs_renderer_context(renderer)->resident.tables.has_packed_meshes;
}

static void assert_same_when_packed(rs_renderer *renderer, const rs_scene *scene, rs_view view) {
    const frame image = draw_with(renderer, scene, view), expected = draw(scene, view);
    assert_true(has_packed(renderer) && covered_pixels(&expected) > expected.pixels / 20);
    assert_same_frame(&image, &expected);
}

static void random_scenes_give_the_same_frames(void **state) {
    (void)state;
    static const rs_lens fisheye = {.model = RS_LENS_FISHEYE};
    for (uint64_t seed = 0; seed < 8; seed++) {
        rs_view view = seed % 2 ? mixed_view(seed) : busy_view(seed);
        view.shadows = seed == 2;
        if (seed == 3 || seed == 4) view.camera.ortho_height = 0, view.camera.lens = &fisheye;
        assert_same_when_packed(packing_renderer(seed >= 6 ? 8 : 0),
                                seed % 2 ? mixed_scene(seed) : busy_scene(seed), view);
    }
}

static float *random_floats(uint64_t *seed, size_t count, double low, double high) {
    float *values = test_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)random_between(seed, low, high);
    return values;
}

/* A grid whose triangles share positions and nothing else, so that its clusters weld corners. */
static rs_mesh_desc faceted_grid(uint64_t *seed, uint32_t side) {
    const uint32_t corners = 6 * side * side;
    float(*positions)[3] = test_array(corners, sizeof *positions);
    for (uint32_t i = 0; i < corners; i++) {
        const uint32_t cell = i / 6, row = cell / side + (0x34U >> i % 6 & 1);
        positions[i][0] = 2.0F * (float)(cell % side + (0x16U >> i % 6 & 1)) / (float)side - 1;
        positions[i][1] = 2.0F * (float)row / (float)side - 1;
    }
    rs_mesh_desc grid = loose_triangles(positions[0], corners / 3);
    grid.normals = random_floats(seed, 3 * (size_t)corners, -2, 2);
    grid.tangents = random_floats(seed, 4 * (size_t)corners, -1, 1);
    grid.colors = random_floats(seed, 4 * (size_t)corners, 0, 1);
    grid.uvs[0] = random_floats(seed, 2 * (size_t)corners, -1, 1);
    grid.uvs[1] = random_floats(seed, 2 * (size_t)corners, 0, 1e-3);
    return grid;
}

static void corners_keep_their_own_attributes_whichever_the_mesh_has(void **state) {
    (void)state;
    uint64_t seed = 1;
    rs_renderer *renderer = packing_renderer(0);
    for (uint32_t missing = 0; missing < 32; missing += 3) {
        rs_mesh_desc grid = faceted_grid(&seed, 13);
        if (missing & 1) grid.normals = NULL;
        if (missing & 2) grid.colors = NULL;
        if (missing & 4) grid.uvs[0] = NULL;
        if (missing & 8) grid.uvs[1] = NULL;
        if (missing & 16) grid.tangents = NULL;
        rs_scene *scene = new_scene();
        rs_material_desc material = rs_default_material();
        material.alpha_mode = RS_ALPHA_MASK;
        material.alpha_cutoff = 0.2F;
        material.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
        material.textures[RS_SLOT_BASE_COLOR].uv_set = 0;
        const uint8_t texels[2][4] = {{200, 128, 220, 255}, {100, 40, 240, 255}};
        material.textures[RS_SLOT_NORMAL] =
            add_texture(scene, (rs_image_desc){2, 1, texels[0], .linear = true});
        material.textures[RS_SLOT_NORMAL].uv_set = 1;
        if (!grid.uvs[0]) material.alpha_mode = RS_ALPHA_OPAQUE;
        place(scene, add_mesh(scene, grid), material, RS_IDENTITY);
        rs_view view = square_view(97);
        view.lighting = RS_LIGHTING_STUDIO;
        assert_same_when_packed(renderer, scene, view);
    }
}

static void a_dense_mesh_takes_24_bytes_a_triangle(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 287), rs_default_material(), RS_IDENTITY);
    rs_renderer *renderer = packing_renderer(0);
    rs_view view = plain_view(160, 120);
    view.lighting = RS_LIGHTING_STUDIO;
    view.count_work = true;
    assert_same_when_packed(renderer, scene, view);
    assert_true(rs_renderer_describe(renderer).scene_bytes <=
                24 * rs_scene_describe(scene).triangles);

    rs_renderer *plain = new_renderer((rs_renderer_desc){0});
    (void)draw_with(plain, scene, view);
    const rs_work work = rs_renderer_report(renderer).work,
                  expected = rs_renderer_report(plain).work;
    assert_true(work.triangles.kept > 0 && work.triangles.kept == expected.triangles.kept);
}

static void a_packed_mesh_can_take_an_attribute_and_then_new_vertices(void **state) {
    (void)state;
    enum { SIZE = 8 };
    const rs_mesh mesh = {1};
    rs_scene *scene = scene_of(square(), two_sided());
    rs_renderer *renderer = packing_renderer(0);
    rs_view view = square_view(SIZE);
    assert_same_when_packed(renderer, scene, view);

    rs_error err;
    float read[SIZE * SIZE];
    assert_ok(rs_scene_set_attribute(scene, mesh, 4, 1, (float[]){0, SIZE, 0, SIZE}, &err), &err);
    view.outputs |= RS_OUTPUT_ATTRIBUTE;
    (void)draw_with(renderer, scene, view);
    assert_ok(rs_renderer_read(renderer, RS_OUTPUT_ATTRIBUTE, read, sizeof read, &err), &err);
    for (int i = 0; i < SIZE * SIZE; i++) assert_float_equal(read[i], (i % SIZE + 0.5), 1e-4);

    const float left_half[] = {-1, 1, 0, 0, 1, 0, -1, -1, 0, 0, -1, 0};
    const rs_vertices_desc moved_in = {mesh, 4, .positions = left_half};
    assert_ok(rs_scene_make_dynamic(scene, mesh, &err), &err);
    assert_ok(rs_renderer_set_vertices(renderer, scene, &moved_in, &err), &err);
    const frame image = draw_with(renderer, scene, view);
    assert_false(has_packed(renderer));
    assert_int_equal(covered_pixels(&image), SIZE * SIZE / 2);
    assert_ok(rs_renderer_read(renderer, RS_OUTPUT_ATTRIBUTE, read, sizeof read, &err), &err);
    assert_float_equal(read[1], 3, 1e-4);
}

/* Every fourth column of squares starts a new chart, so each cluster has a seam. */
static void a_mesh_that_packing_would_enlarge_stays_plain(void **state) {
    (void)state;
    enum { SIDE = 40, ROW = SIDE / 4 * 5, VERTICES = ROW * (SIDE + 1) };
    uint64_t seed = 2;
    float(*positions)[3] = test_array(VERTICES, sizeof *positions);
    uint32_t *indices = test_array((size_t)6 * SIDE * SIDE, sizeof *indices);
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t row = i / ROW, column = i % ROW - i % ROW / 5;
        positions[i][0] = 2.0F * (float)column / SIDE - 1;
        positions[i][1] = 2.0F * (float)row / SIDE - 1;
    }
    for (uint32_t i = 0; i < 6 * SIDE * SIDE; i++) {
        const uint32_t column = i / 6 % SIDE, row = i / 6 / SIDE + (0x34U >> i % 6 & 1);
        indices[i] = row * ROW + column + column / 4 + (0x16U >> i % 6 & 1);
    }
    const rs_mesh_desc atlas = {.vertex_count = VERTICES,
                                .triangle_count = 2 * SIDE * SIDE,
                                .positions = positions[0],
                                .indices = indices,
                                .normals = random_floats(&seed, (size_t)3 * VERTICES, -1, 1),
                                .tangents = random_floats(&seed, (size_t)4 * VERTICES, -1, 1),
                                .uvs = {random_floats(&seed, (size_t)2 * VERTICES, 0, 1)}};
    rs_renderer *renderer = packing_renderer(0);
    const frame image = draw_with(renderer, scene_of(atlas, two_sided()), square_view(32));
    assert_int_equal(covered_pixels(&image), image.pixels);
    assert_false(has_packed(renderer));
}

int test_packed_meshes(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(random_scenes_give_the_same_frames),
        PIPELINE_TEST(corners_keep_their_own_attributes_whichever_the_mesh_has),
        PIPELINE_TEST(a_dense_mesh_takes_24_bytes_a_triangle),
        PIPELINE_TEST(a_mesh_that_packing_would_enlarge_stays_plain),
        PIPELINE_TEST(a_packed_mesh_can_take_an_attribute_and_then_new_vertices),
    };
    return cmocka_run_group_tests_name("packed meshes", tests, NULL, NULL);
}
