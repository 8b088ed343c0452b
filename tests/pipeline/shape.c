/* What shows a model's shape: the studio's key, ambient occlusion, edges, and how clouds are drawn.
 */
#include <stdlib.h>

#include "groups.h"
#include "world_frames.h"

enum { SIDE = 200 };

static rs_material_desc clay(void) {
    rs_material_desc material = rs_default_material();
    for (int i = 0; i < 3; i++) material.base_color[i] = 1;
    material.metallic = 0;
    material.roughness = 1;
    material.two_sided = true;
    return material;
}

static void place_box(rs_scene *scene, rs_material_desc material, rs_transform transform) {
    float corners[6 * 6][3];
    static const float quad[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    for (int face = 0; face < 6; face++)
        for (int i = 0; i < 6; i++) {
            const float side = face < 3 ? 1 : -1;
            float *corner = corners[6 * face + i];
            corner[face % 3] = side;
            corner[(face + 1) % 3] = side * quad[i][0];
            corner[(face + 2) % 3] = quad[i][1];
        }
    place(scene, add_mesh(scene, loose_triangles(corners[0], 12)), material, transform);
}

/* The plate is at z = 0, and the block, from -0.3 to 0.3 in x and y, has its top at z = `top`. */
static rs_scene *block_on_plate(rs_material_desc material, double top) {
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), material, scaled(3, 3, 3));
    place_box(scene, material, after(moved(0, 0, top - 0.2), scaled(0.3, 0.3, 0.2)));
    return scene;
}

static rs_view lit(rs_view view, rs_switch ambient_occlusion) {
    view.lighting = RS_LIGHTING_STUDIO;
    view.lighting_intensity = 0.8F;
    view.ambient_occlusion = ambient_occlusion;
    return view;
}

static rs_view oblique_view(uint32_t width, uint32_t height) {
    rs_view view = plain_view(width, height);
    view.camera.eye[0] = 1.5, view.camera.eye[1] = 1, view.camera.eye[2] = 2;
    view.samples = 4;
    return view;
}

static double light_at(const frame *image, uint32_t x, uint32_t y) {
    return srgb_decode(image->color[y * image->width + x][1]);
}

static int largest_difference(const frame *a, const frame *b) {
    int largest = 0;
    for (size_t p = 0; p < a->pixels; p++)
        for (int c = 0; c < 4; c++)
            largest = rs_imax(largest, abs(a->color[p][c] - b->color[p][c]));
    return largest;
}

static void neighbouring_faces_of_a_box_differ_in_the_studio(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place_box(scene, clay(), RS_IDENTITY);
    double faces[6];
    for (int face = 0; face < 6; face++) {
        rs_view view = lit(plain_view(3, 3), RS_SWITCH_OFF);
        view.camera = (rs_camera){.ortho_height = 1, .environment_up = {0, 1, 0}};
        view.camera.eye[face % 3] = face < 3 ? 4 : -4;
        view.camera.up[(face + 1) % 3] = 1;
        const frame image = draw(scene, view);
        faces[face] = light_at(&image, 1, 1);
    }
    for (int a = 0; a < 6; a++)
        for (int b = 0; b < a; b++)
            if (a % 3 != b % 3)
                assert_true(fmax(faces[a], faces[b]) > 1.25 * fmin(faces[a], faces[b]));
}

static const rs_lens PANORAMA = {.model = RS_LENS_EQUIRECTANGULAR};
static const rs_lens FISHEYE = {.model = RS_LENS_FISHEYE};

/* Perspective, orthographic, and two lenses. */
enum { CAMERA_KINDS = 4 };

static rs_view with_camera_kind(rs_view view, int kind) {
    if (kind == 1) view.camera.ortho_height = 2;
    if (kind >= 2) view.camera.lens = kind == 2 ? &FISHEYE : &PANORAMA;
    return view;
}

static void nothing_occludes_a_convex_solid(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place_box(scene, clay(), scaled(0.7, 0.7, 0.7));
    for (int kind = 0; kind < CAMERA_KINDS; kind++) {
        const rs_view view = with_camera_kind(oblique_view(SIDE, SIDE), kind);
        const frame off = draw(scene, lit(view, RS_SWITCH_OFF));
        const frame on = draw(scene, lit(view, RS_SWITCH_ON));
        size_t changed = 0; /* a cell at a corner may have no neighbour on its own face */
        for (size_t p = 0; p < on.pixels; p++) changed += abs(on.color[p][1] - off.color[p][1]) > 1;
        assert_true(changed <= covered_pixels(&on) / 200);
    }
}

/* At the foot of a wall half of the sky is hidden, and 0.5^1.5 is 0.35. The pixel is a few cells
 * from it, where some taps fall short. */
static void a_wall_shades_the_floor_smoothly_and_changes_only_colour(void **state) {
    (void)state;
    const rs_scene *scene = block_on_plate(clay(), 0.2);
    for (uint32_t side = SIDE; side <= 5 * SIDE; side += 4 * SIDE) {
        const frame off = draw(scene, lit(square_view(side), RS_SWITCH_AUTO));
        const frame on = draw(scene, lit(square_view(side), RS_SWITCH_ON));
        assert_same_geometry(&on, &off);
        assert_memory_equal(on.normals, off.normals, on.pixels * sizeof *on.normals);
        const uint32_t middle = side / 2, foot = side * 13 / 20 + 1;
        assert_near(light_at(&on, foot, middle) / light_at(&off, foot, middle), 0.45, 0.12);
        assert_near(light_at(&on, middle, middle), light_at(&off, middle, middle), 1e-9);
        assert_near(light_at(&on, side - 1, middle), light_at(&off, side - 1, middle), 1e-9);
        for (uint32_t x = foot; x < side; x++)
            for (uint32_t y = middle; y < middle + 8; y++)
                assert_near(on.color[y * side + x][1], on.color[middle * side + x][1], 1);
    }
}

static void an_object_leaves_no_halo_far_behind_it(void **state) {
    (void)state;
    const rs_scene *scene = block_on_plate(clay(), 2);
    rs_view view = plain_view(SIDE, SIDE);
    view.samples = 4;
    const frame off = draw(scene, lit(view, RS_SWITCH_OFF));
    const frame on = draw(scene, lit(view, RS_SWITCH_ON));
    assert_int_equal(largest_difference(&on, &off), 0);
}

static void ambient_occlusion_dims_no_emission_and_no_lamp(void **state) {
    (void)state;
    rs_material_desc glowing = clay();
    glowing.emissive[1] = 0.3F;
    rs_scene *scene = block_on_plate(glowing, 0.2);
    add_light(scene, (rs_light_desc){RS_LIGHT_DIRECTIONAL, {1, 1, 1}, .direction = {0, 0, -1}});
    rs_view view = lit(square_view(SIDE), RS_SWITCH_ON);
    view.lighting_intensity = 1e-4F;
    const frame on = draw(scene, view);
    view.ambient_occlusion = RS_SWITCH_OFF;
    const frame off = draw(scene, view);
    assert_true(largest_difference(&on, &off) <= 1);
}

/* A grid of `count` by `count` points from -0.9 to 0.9. Its right half falls away by `slope`. */
static void place_grid(rs_scene *scene, uint32_t count, float slope, rs_material_desc material,
                       rs_transform transform) {
    float(*points)[3] = test_array((size_t)count * count, sizeof *points);
    for (uint32_t row = 0; row < count; row++)
        for (uint32_t column = 0; column < count; column++) {
            float *point = points[row * count + column];
            point[0] = 1.8F * (float)column / (float)(count - 1) - 0.9F;
            point[1] = 1.8F * (float)row / (float)(count - 1) - 0.9F;
            point[2] = -slope * fmaxf(point[0], 0);
        }
    place(scene, add_mesh(scene, loose_points(points[0], count * count)), material, transform);
}

static rs_scene *busy_block(void) {
    rs_scene *scene = block_on_plate(clay(), 0.2);
    place_grid(scene, 60, 1, clay(), after(moved(-0.8, 0, 0.6), scaled(0.5, 0.5, 0.5)));
    place(scene, add_mesh(scene, square()), blended(1, 0, 0, 0.3F),
          after(moved(0.5, 0, 0.5), scaled(0.2, 0.8, 1)));
    return scene;
}

static rs_view with_everything(rs_view view) {
    view.edges = true;
    view.point_size = 0;
    return lit(view, RS_SWITCH_ON);
}

static void bands_leave_no_seam(void **state) {
    (void)state;
    const rs_scene *scene = busy_block();
    rs_renderer *cramped = new_renderer((rs_renderer_desc){.tile_samples = 4 * SIDE * 37});
    for (int kind = 0; kind < CAMERA_KINDS; kind++) {
        const rs_view view = with_camera_kind(with_everything(oblique_view(SIDE, SIDE)), kind);
        const frame whole = draw(scene, view), banded = draw_with(cramped, scene, view);
        assert_same_frame(&whole, &banded);
    }
}

static void views_and_worlds_equal_those_alone(void **state) {
    (void)state;
    const rs_scene *scene = busy_block();
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int kind = 0; kind < CAMERA_KINDS; kind++) {
        rs_view view = with_camera_kind(with_everything(oblique_view(130, 140)), kind);
        rs_camera cameras[2] = {view.camera, view.camera};
        cameras[1].eye[0] = -1;
        rs_error err;
        assert_ok(rs_render_views(renderer, scene, &view, cameras, 2, &err), &err);
        const uint8_t *colors = read_all(renderer, RS_OUTPUT_COLOR);
        const world_frames worlds = draw_worlds(renderer, scene, view, &(rs_worlds){.count = 2});
        for (size_t i = 0; i < 2; i++) {
            view.camera = cameras[i];
            const frame alone = draw(scene, view);
            assert_memory_equal(colors + i * 4 * alone.pixels, alone.color, 4 * alone.pixels);
            if (i == 0) assert_same_frame(&worlds.views[1], &alone);
        }
    }
}

static void back_ends_agree(void **state) {
    (void)state;
    if (backend_under_test() == RS_BACKEND_CPU) skip();
    const rs_scene *scene = busy_block();
    rs_renderer *cpu = new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU});
    for (int kind = 0; kind < CAMERA_KINDS; kind++) {
        const rs_view view = with_camera_kind(with_everything(oblique_view(1280, 720)), kind);
        const frame a = draw(scene, view), b = draw_with(cpu, scene, view);
        assert_same_geometry(&a, &b);
        double squares = 0;
        for (size_t p = 0; p < a.pixels; p++) squares += pow(a.color[p][1] - b.color[p][1], 2);
        assert_true(squares / (double)a.pixels < 255.0 * 255 / 1e4); /* 40 dB */
    }
}

/* From above, a block and its plate have one normal, and each face is two triangles. */
static void edges_follow_steps_and_not_triangles(void **state) {
    (void)state;
    rs_view view = square_view(SIDE);
    view.edges = true;
    const frame image = draw(block_on_plate(unlit(1, 1, 1), 0.05), view);
    for (uint32_t y = 75; y < 125; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            assert_int_equal(light_at(&image, x, y) < 0.5, x == 69 || x == 129);
}

static void edges_follow_creases_and_outlines(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place_box(scene, unlit(1, 1, 1), scaled(0.5, 0.5, 0.5));
    rs_view view = square_view(SIDE);
    view.camera.eye[0] = 4;
    view.edges = true;
    const frame image = draw(scene, view);
    for (uint32_t x = 29; x <= 170; x++) /* the box is 100 sqrt(2) pixels wide */
        assert_int_equal(light_at(&image, x, SIDE / 2) < 0.5, x == 29 || x == 99 || x == 170);
}

static void points_close_their_gaps_at_any_distance(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place_grid(scene, 100, 0, clay(), RS_IDENTITY);
    for (int i = 0; i < 6; i++) {
        rs_view view = with_camera_kind(plain_view(400, 400), i % 3);
        view.camera.eye[2] = i < 3 ? 2.5 : 5;
        const frame dust = draw(scene, view);
        view.point_size = 0;
        const frame image = draw(scene, view);
        for (uint32_t y = 150; y < 250; y++)
            for (uint32_t x = 150; x < 250; x++)
                assert_int_equal(image.ids[y * 400 + x].instance, 0);
        assert_true(covered_pixels(&dust) <= 10000);
        /* The grid's 360 pixels, and a square of 1.5 times their pitch of 3.64. */
        if (i % 3 == 1) assert_near(sqrt((double)covered_pixels(&image)), 365.5, 1.5);
    }
}

static void eye_dome_lighting_shows_the_slopes_of_a_plain_cloud(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        rs_scene *scene = new_scene();
        place_grid(scene, 150, 1, i < 2 ? clay() : unlit(1, 1, 1), RS_IDENTITY);
        rs_view view = square_view(SIDE);
        view.point_size = 0;
        view.eye_dome = i == 1 ? RS_SWITCH_OFF : i == 3 ? RS_SWITCH_ON : RS_SWITCH_AUTO;
        const frame image = draw(scene, view);
        assert_near(light_at(&image, 50, 100), 1, 1e-6);
        const double sloping = light_at(&image, 150, 100);
        assert_true(i == 0 || i == 3 ? sloping < 0.6 : sloping > 0.999);
    }
}

static void only_a_scene_with_something_lit_is_tone_mapped_by_default(void **state) {
    (void)state;
    rs_scene *scene = scene_of(
        square(), unlit((float)srgb_decode(60), (float)srgb_decode(50), (float)srgb_decode(40)));
    rs_view view = square_view(1);
    view.tonemap = RS_TONEMAP_NEUTRAL;
    const frame mapped = draw(scene, view);
    assert_true(mapped.color[0][2] < 30);
    view.tonemap = RS_TONEMAP_AUTO;
    const frame plain = draw(scene, view);
    assert_memory_equal(plain.color, ((uint8_t[]){60, 50, 40, 255}), 4);
    place(scene, add_mesh(scene, square()), clay(), moved(0, 0, -1));
    const frame mixed = draw(scene, view);
    assert_memory_equal(mixed.color, mapped.color, 4);
}

int test_shape(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(neighbouring_faces_of_a_box_differ_in_the_studio),
        PIPELINE_TEST(nothing_occludes_a_convex_solid),
        PIPELINE_TEST(a_wall_shades_the_floor_smoothly_and_changes_only_colour),
        PIPELINE_TEST(an_object_leaves_no_halo_far_behind_it),
        PIPELINE_TEST(ambient_occlusion_dims_no_emission_and_no_lamp),
        PIPELINE_TEST(bands_leave_no_seam),
        PIPELINE_TEST(views_and_worlds_equal_those_alone),
        PIPELINE_TEST(back_ends_agree),
        PIPELINE_TEST(edges_follow_steps_and_not_triangles),
        PIPELINE_TEST(edges_follow_creases_and_outlines),
        PIPELINE_TEST(points_close_their_gaps_at_any_distance),
        PIPELINE_TEST(eye_dome_lighting_shows_the_slopes_of_a_plain_cloud),
        PIPELINE_TEST(only_a_scene_with_something_lit_is_tone_mapped_by_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
