/* Meshes that are given new vertices, against scenes that are built with those. */
#include "groups.h"
#include "random_scene.h"
#include "scene/mesh/normals.h"
#include "support/gltf_arrays.h"

enum { TRIANGLES = 4200 }; /* enough for three levels */

static const rs_mesh MOVING = {2};

/* A floor, and two instances of the mesh under a lamp. */
static rs_scene *stage_with(rs_mesh_desc desc) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), rs_default_material(), moved(0, 0, -1));
    const rs_mesh mesh = add_mesh(scene, desc);
    place(scene, mesh, rs_default_material(), RS_IDENTITY);
    place(scene, mesh, two_sided(), after(moved(0.5, 0, 0), scaled(-0.5, 0.5, 1)));
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {2, 2, 2}, .direction = {1, 0, -4}});
    return scene;
}

static rs_vertices_desc vertices_of(rs_mesh_desc desc) {
    return (rs_vertices_desc){MOVING, desc.vertex_count, desc.positions, .normals = desc.normals};
}

static void set_vertices(rs_renderer *renderer, rs_scene *scene, rs_mesh_desc desc) {
    rs_error err;
    const rs_vertices_desc vertices = vertices_of(desc);
    assert_ok(rs_scene_make_dynamic(scene, MOVING, &err), &err);
    assert_ok(rs_renderer_set_vertices(renderer, scene, &vertices, &err), &err);
}

/* The two BVHs round their boxes differently, and the near plane follows those. */
static void assert_draws_like(rs_renderer *renderer, const rs_scene *scene, const rs_scene *built,
                              rs_view view) {
    const frame image = draw_with(renderer, scene, view), expected = draw(built, view);
    assert_true(pixels_of_instance(&expected, 1) > 20);
    assert_memory_equal(image.ids, expected.ids, image.pixels * sizeof *image.ids);
    for (size_t i = 0; i < image.pixels; i++) {
        assert_near(image.depth[i], expected.depth[i], 1e-3);
        for (int k = 0; k < 4; k++) assert_near(image.color[i][k], expected.color[i][k], 1);
        for (int k = 0; k < 3; k++) assert_near(image.normals[i][k], expected.normals[i][k], 1e-4);
    }
}

static void new_positions_draw_as_a_mesh_built_from_them_with_no_upload(void **state) {
    (void)state;
    uint64_t seed = 1;
    rs_scene *scene = stage_with(random_triangles(&seed, TRIANGLES, 0.1, 0.01));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = plain_view(64, 48);
    draw_with(renderer, scene, view);
    uint64_t allocations = 0;
    for (int step = 0; step < 3; step++) {
        const rs_mesh_desc next = random_triangles(&seed, TRIANGLES, 0.6 + 0.3 * step, 0.08);
        allocations = rs_renderer_describe(renderer).allocations;
        set_vertices(renderer, scene, next);
        if (step) assert_int_equal(rs_renderer_describe(renderer).allocations, allocations);
        assert_draws_like(renderer, scene, stage_with(next), view);
    }
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
}

static rs_mesh_desc tile_at(float z) {
    rs_mesh_desc desc = square();
    float *positions = test_array(4, sizeof(float[3]));
    for (int i = 0; i < 12; i++) positions[i] = i % 3 == 2 ? z : desc.positions[i] / 4;
    desc.positions = positions;
    desc.normals = NULL;
    return desc;
}

static void the_near_plane_and_shadows_follow_a_mesh_out_of_the_bounds(void **state) {
    (void)state;
    rs_view views[] = {plain_view(48, 48), square_view(48)};
    for (size_t i = 0; i < RS_COUNT_OF(views); i++) {
        views[i].shadows = true;
        rs_scene *scene = stage_with(tile_at(-0.5F));
        rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
        draw_with(renderer, scene, views[i]);
        const float heights[] = {3, 1};
        for (size_t k = 0; k < RS_COUNT_OF(heights); k++) {
            set_vertices(renderer, scene, tile_at(heights[k]));
            assert_draws_like(renderer, scene, stage_with(tile_at(heights[k])), views[i]);
        }
    }
}

static void vertices_that_coincide_can_part(void **state) {
    (void)state;
    uint64_t seed = 2;
    rs_mesh_desc spread = random_triangles(&seed, 300, 1, 0.2);
    for (spread.topology = RS_TRIANGLES; spread.topology <= RS_POINTS; spread.topology++) {
        rs_mesh_desc collapsed = spread;
        collapsed.positions = test_array(spread.vertex_count, sizeof(float[3]));
        rs_scene *scene = stage_with(collapsed);
        rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
        draw_with(renderer, scene, plain_view(48, 48));
        set_vertices(renderer, scene, spread);
        assert_draws_like(renderer, scene, stage_with(spread), plain_view(48, 48));
    }
}

static void normals_serve_for_the_positions_that_they_come_with(void **state) {
    (void)state;
    static const float tilted[] = {0.6F, 0, 0.8F, 0, 0.6F, 0.8F, -0.6F, 0, 0.8F, 0, 0, 1};
    rs_scene *scene = stage_with(tile_at(0));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    set_vertices(renderer, scene, tile_at(1));
    draw_with(renderer, scene, square_view(32));
    rs_mesh_desc smooth = tile_at(2);
    smooth.normals = tilted;
    set_vertices(renderer, scene, smooth);
    assert_draws_like(renderer, scene, stage_with(smooth), square_view(32));

    set_vertices(renderer, scene, tile_at(1));
    assert_draws_like(renderer, scene, stage_with(tile_at(1)), square_view(32));
}

static void vertices_last_through_changes_to_the_scene_and_past_another(void **state) {
    (void)state;
    rs_scene *scene = stage_with(tile_at(0)), *built = stage_with(tile_at(3));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const rs_view view = square_view(32);
    set_vertices(renderer, scene, tile_at(3));
    draw_with(renderer, scene, view);
    rs_scene *const both[] = {scene, built};
    for (int i = 0; i < 2; i++)
        assert_true(rs_scene_set_transform(both[i], 1, moved(-0.5, 0.5, 0).m, NULL));
    assert_draws_like(renderer, scene, built, view);
    for (int i = 0; i < 2; i++)
        place(both[i], add_dense_sphere(both[i], 3), two_sided(), moved(0, -1, 0));
    assert_draws_like(renderer, scene, built, view);

    draw_with(renderer, stage_with(tile_at(1)), view);
    assert_draws_like(renderer, scene, built, view);
}

/* A strip of quads that is folded by so many degrees at each of its rungs. */
static rs_scene *folded_strip(double degrees, const float **given) {
    enum { QUADS = 6, VERTICES = 2 * QUADS + 2 };
    float(*positions)[3] = test_array(VERTICES, sizeof *positions);
    uint32_t(*indices)[6] = test_array(QUADS, sizeof *indices);
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t rung = i / 2;
        positions[i][0] = (float)(rung / 3.0 - 1);
        positions[i][1] = i % 2 ? 1 : -1;
        positions[i][2] = (float)(rung % 2 * tan(rs_radians(degrees) / 2) / 3);
    }
    for (uint32_t i = 0, at = 0; i < QUADS; i++, at += 2)
        memcpy(indices[i], (uint32_t[]){at, at + 2, at + 1, at + 1, at + 2, at + 3},
               sizeof *indices);
    *given = positions[0];
    rs_mesh_data mesh = {.vertex_count = VERTICES,
                         .triangle_count = 2 * QUADS,
                         .indices = rs_duplicate(indices, QUADS, sizeof *indices, NULL),
                         .positions = rs_duplicate(positions, VERTICES, sizeof *positions, NULL)};
    assert_true(rs_mesh_generate_normals(&mesh, RS_DEFAULT_CREASE_DEGREES, RS_NO_PROGRESS, NULL));
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), rs_default_material(), moved(0, 0, -1));
    place(scene, rs_scene_adopt_mesh(scene, &mesh, NULL), rs_default_material(), RS_IDENTITY);
    assert_true(rs_scene_finish(scene, NULL));
    return scene;
}

static void generated_normals_gain_and_lose_creases(void **state) {
    (void)state;
    const double folds[] = {90, 30, 50, 0};
    rs_mesh_desc next = {.vertex_count = 14};
    rs_scene *scene = folded_strip(70, &next.positions);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (size_t i = 0; i < RS_COUNT_OF(folds); i++) {
        const rs_scene *built = folded_strip(folds[i], &next.positions);
        set_vertices(renderer, scene, next);
        assert_draws_like(renderer, scene, built, plain_view(48, 48));
    }
}

/* A quarter turn about Z. */
static const float *quarter_turned(const float *values, size_t width) {
    float *turned = test_array(4 * width, sizeof(float));
    memcpy(turned, values, 4 * width * sizeof(float));
    for (size_t i = 0; i < 4 * width; i += width) {
        turned[i] = -values[i + 1];
        turned[i + 1] = values[i];
    }
    return turned;
}

static rs_scene *normal_mapped(rs_mesh_desc desc) {
    static const uint8_t slope[] = {220, 128, 215, 255};
    rs_scene *scene = stage_with(desc);
    rs_material_desc material = rs_default_material();
    material.textures[RS_SLOT_NORMAL] =
        add_texture(scene, (rs_image_desc){1, 1, slope, .linear = true});
    place(scene, MOVING, material, moved(-1, 0, 0.5));
    return scene;
}

static void stored_normals_and_tangents_turn_with_their_faces(void **state) {
    (void)state;
    static const float normals[] = {0.6F, 0, 0.8F, 0, 0.6F, 0.8F, -0.6F, 0, 0.8F, 0, 0, 1};
    static const float tangents[] = {0.8F, 0, -0.6F, 1, 1, 0, 0, 1, 0.8F, 0, 0.6F, 1, 1, 0, 0, 1};
    rs_mesh_desc desc = square();
    desc.normals = normals;
    desc.tangents = tangents;
    rs_scene *scene = normal_mapped(desc);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    desc.positions = quarter_turned(desc.positions, 3);
    desc.normals = NULL;
    set_vertices(renderer, scene, desc);
    desc.normals = quarter_turned(normals, 3);
    desc.tangents = quarter_turned(tangents, 4);
    assert_draws_like(renderer, scene, normal_mapped(desc), plain_view(48, 48));
}

static void assert_refused(rs_renderer *renderer, const rs_scene *scene, rs_vertices_desc desc,
                           const char *why) {
    rs_error err;
    assert_false(rs_renderer_set_vertices(renderer, scene, &desc, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_contains(err.message, why);
}

static void wild_numbers_are_refused_and_change_nothing(void **state) {
    (void)state;
    rs_scene *scene = stage_with(tile_at(0));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    set_vertices(renderer, scene, tile_at(1));
    const float wild[] = {NAN, INFINITY, -3e38F};
    for (size_t i = 0; i < RS_COUNT_OF(wild); i++) {
        float values[12] = {0};
        values[6 + i] = values[11] = wild[i];
        rs_vertices_desc desc = vertices_of(tile_at(2));
        desc.normals = values;
        assert_refused(renderer, scene, desc, "vertex 2");
        assert_refused(renderer, scene, (rs_vertices_desc){MOVING, 4, .positions = values},
                       "vertex 2");
    }
    assert_draws_like(renderer, scene, stage_with(tile_at(1)), square_view(32));
}

static void wrong_meshes_counts_and_memory_are_refused(void **state) {
    (void)state;
    rs_scene *scene = stage_with(tile_at(0));
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const float *positions = tile_at(1).positions;
    assert_refused(renderer, scene, vertices_of(tile_at(1)), "rs_scene_make_dynamic");
    assert_true(rs_scene_make_dynamic(scene, MOVING, NULL));
    assert_refused(renderer, scene, (rs_vertices_desc){{3}, 4, .positions = positions}, "id 3");
    assert_refused(renderer, scene, (rs_vertices_desc){MOVING, 3, .positions = positions}, "has 4");
    assert_refused(renderer, scene, (rs_vertices_desc){MOVING, .vertex_count = 4}, "NULL");
    assert_refused(renderer, scene, (rs_vertices_desc){MOVING, 4, positions, .on_device = true},
                   "GPU");

    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    rs_scene *morphing = load_scene(
        write_with_arrays(&arrays, "'nodes':[{'mesh':0}]," ONE_PRIMITIVE(
                                       "'attributes':{'POSITION':1},'targets':[{'POSITION':1}]")));
    rs_error err;
    assert_false(rs_scene_make_dynamic(morphing, (rs_mesh){1}, &err));
    assert_contains(err.message, "morph");
}

int test_vertices(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(new_positions_draw_as_a_mesh_built_from_them_with_no_upload),
        PIPELINE_TEST(the_near_plane_and_shadows_follow_a_mesh_out_of_the_bounds),
        PIPELINE_TEST(vertices_that_coincide_can_part),
        PIPELINE_TEST(normals_serve_for_the_positions_that_they_come_with),
        PIPELINE_TEST(vertices_last_through_changes_to_the_scene_and_past_another),
        PIPELINE_TEST(generated_normals_gain_and_lose_creases),
        PIPELINE_TEST(stored_normals_and_tangents_turn_with_their_faces),
        PIPELINE_TEST(wild_numbers_are_refused_and_change_nothing),
        PIPELINE_TEST(wrong_meshes_counts_and_memory_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
