/* A line is a rectangle on the screen between its ends, with no caps. Also what lines and points
 * have in common: facing, lighting, masks and blending. */
#include "groups.h"
#include "random_scene.h"

enum { WIDTH = 64, HEIGHT = 48 };

static const double LEEWAY = 1.0 / 64; /* pixels, for snapping */

/* Where a position on the screen lies against a line. */
typedef struct footing {
    double along;  /* 0 at the first end and 1 at the second */
    double inside; /* pixels to the rectangle's nearest side, negative outside */
} footing;

static footing footing_on(const screen_point ends[2], double width, double x, double y) {
    const double dx = ends[1].x - ends[0].x, dy = ends[1].y - ends[0].y, length = hypot(dx, dy);
    const double along = ((x - ends[0].x) * dx + (y - ends[0].y) * dy) / length;
    const double across = ((x - ends[0].x) * dy - (y - ends[0].y) * dx) / length;
    return (footing){along / length, fmin(fmin(along, length - along), width / 2 - fabs(across))};
}

static void check_coverage(const frame *image, const rs_view *view, const screen_point ends[2]) {
    for (uint32_t p = 0; p < image->pixels; p++) {
        const uint32_t x = p % WIDTH, y = p / WIDTH, got = covered_samples(image, p, view->samples);
        uint32_t least = 0, most = 0;
        for (uint32_t s = 0; s < view->samples; s++) {
            const screen_point at = sample_position(view->samples, s);
            const double inside = footing_on(ends, view->line_width, x + at.x, y + at.y).inside;
            least += inside > LEEWAY;
            most += inside > -LEEWAY;
        }
        if (got < least || got > most)
            fail_msg("a line of %g from (%g, %g) to (%g, %g) has %u samples in pixel (%u, %u), not "
                     "%u to %u",
                     view->line_width, ends[0].x, ends[0].y, ends[1].x, ends[1].y, got, x, y, least,
                     most);
    }
}

static frame draw_and_check(const screen_point ends[2], float width, uint32_t samples) {
    const float positions[] = {ends[0].x - WIDTH / 2.0, HEIGHT / 2.0 - ends[0].y, 0,
                               ends[1].x - WIDTH / 2.0, HEIGHT / 2.0 - ends[1].y, 1};
    rs_view view = pixel_view(WIDTH, HEIGHT);
    view.samples = samples;
    view.line_width = width;
    const frame image = draw(scene_of(loose_lines(positions, 1), unlit(1, 1, 1)), view);
    check_coverage(&image, &view, ends);
    return image;
}

static void a_line_is_a_rectangle_between_its_ends(void **state) {
    (void)state;
    static const float widths[] = {0.5F, 1, 2.5F, 11};
    static const double lengths[] = {1.5, 9, 90};
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 36; i++) {
        const double angle = random_between(&seed, 0, 2 * M_PI), length = lengths[i / 12];
        const rs_dvec3 from = rs_dadd((rs_dvec3){32, 24, 0}, random_point(&seed, 20));
        const screen_point ends[] = {{from.x, from.y},
                                     {from.x + length * cos(angle), from.y + length * sin(angle)}};
        draw_and_check(ends, widths[i % 4], SAMPLE_COUNTS[i % 3]);
    }
}

/* Each rectangle spans (10.5, 20.5) to (14.5, 22.5), so all its sides run through samples. */
static void a_line_follows_the_top_left_rule_in_any_direction(void **state) {
    (void)state;
    static const screen_point lines[][2] = {{{10.5, 21.5}, {14.5, 21.5}},
                                            {{14.5, 21.5}, {10.5, 21.5}},
                                            {{12.5, 20.5}, {12.5, 22.5}},
                                            {{12.5, 22.5}, {12.5, 20.5}}};
    for (size_t i = 0; i < RS_COUNT_OF(lines); i++) {
        const frame image = draw_and_check(lines[i], i < 2 ? 2 : 4, 1);
        for (size_t p = 0; p < image.pixels; p++)
            assert_int_equal(image.ids[p].instance == 0, p % WIDTH >= 10 && p % WIDTH < 14 &&
                                                             p / WIDTH >= 20 && p / WIDTH < 22);
    }
}

static void a_line_of_no_length_draws_nothing(void **state) {
    (void)state;
    static const float positions[] = {1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1}; /* the second end-on */
    rs_view view = pixel_view(8, 8);
    view.line_width = 4;
    const frame image = draw(scene_of(loose_lines(positions, 2), two_sided()), view);
    assert_int_equal(covered_pixels(&image), 0);
}

static void a_line_may_run_beside_the_image_or_far_past_the_guard_band(void **state) {
    (void)state;
    draw_and_check((screen_point[]){{-5, 3}, {-4, 40}}, 16, 4);
    draw_and_check((screen_point[]){{3, HEIGHT + 100}, {60, HEIGHT + 100}}, RS_MAX_STROKE, 1);
    draw_and_check((screen_point[]){{20, 30}, {90000, -20000}}, 3, 4);
    draw_and_check((screen_point[]){{32 - 60000, 24 - 45000}, {32 + 60000, 24 + 45000}}, 5, 8);
}

/* The line goes from red to green, and `kept` of it is beyond the near plane. */
static void check_perspective(rs_dvec3 from, rs_dvec3 to, double kept) {
    static const float colors[] = {1, 0, 0, 1, 0, 1, 0, 1};
    const float positions[] = {from.x, from.y, from.z, to.x, to.y, to.z};
    rs_mesh_desc mesh = loose_lines(positions, 1);
    mesh.colors = colors;
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera.near_distance = 1;
    view.line_width = 5;
    const frame image = draw(scene_of(mesh, unlit(1, 1, 1)), view);

    const rs_dvec3 shown[] = {from, rs_dadd(from, rs_dscale(rs_dsub(to, from), kept))};
    const double focal_length = HEIGHT / 2.0 / tan(rs_radians(view.camera.fov_degrees) / 2);
    const double depths[] = {4 - shown[0].z, 4 - shown[1].z};
    screen_point ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = (screen_point){WIDTH / 2.0 + focal_length * shown[i].x / depths[i],
                                 HEIGHT / 2.0 - focal_length * shown[i].y / depths[i]};
    check_coverage(&image, &view, ends);
    assert_true(covered_pixels(&image) > 100);
    for (uint32_t p = 0; p < image.pixels; p++) {
        if (image.ids[p].instance < 0) continue;
        const uint32_t x = p % WIDTH, y = p / WIDTH;
        const double t = footing_on(ends, view.line_width, x + 0.5, y + 0.5).along;
        const double depth = 1 / ((1 - t) / depths[0] + t / depths[1]);
        const double green = kept * t * depth / depths[1];
        assert_near(image.depth[p], depth, 2e-3 * depth);
        assert_near(srgb_decode(image.color[p][0]), 1 - green, 0.01);
        assert_near(srgb_decode(image.color[p][1]), green, 0.01);
    }
}

static void colour_and_depth_along_a_line_are_perspective_correct(void **state) {
    (void)state;
    check_perspective((rs_dvec3){-3, 2, -4}, (rs_dvec3){0.75, -0.25, 2}, 1);
}

static void a_line_is_cut_at_the_near_plane(void **state) {
    (void)state;
    check_perspective((rs_dvec3){-1, 0.5, 0}, (rs_dvec3){0.75, -0.5, 3.75}, 0.8);
    check_perspective((rs_dvec3){-1, 0.5, 0}, (rs_dvec3){1.75, -1, 6}, 0.5); /* behind the eye */
}

static void lines_are_numbered_through_their_indices(void **state) {
    (void)state;
    static const float positions[] = {-3, 0, 0, -1, 0, 0, 1, 0, 0, 3, 0, 0};
    static const uint32_t indices[] = {3, 2, 0, 1, 1, 2};
    const rs_mesh_desc desc = {4, 3, indices, positions, .topology = RS_LINES};
    const frame image = draw(scene_of(desc, two_sided()), pixel_view(6, 1));
    for (size_t p = 0; p < image.pixels; p++)
        assert_int_equal(image.ids[p].triangle, (p / 2 + 1) % 3);
}

/* ---- Lines and points alike ----------------------------------------------------------------- */

/* A point or a line that is drawn as a square in the middle of a larger image. */
static rs_mesh_desc blot(rs_topology topology, uint32_t size) {
    float *positions = test_array(2, sizeof(float[3]));
    if (topology == RS_POINTS) return loose_points(positions, 1);
    positions[0] = size / -2.0F;
    positions[3] = size / 2.0F;
    return loose_lines(positions, 1);
}

static rs_view blot_view(uint32_t size) {
    rs_view view = pixel_view(size + 2, size + 2);
    view.point_size = view.line_width = (float)size;
    return view;
}

static size_t middle_of(const frame *image) {
    return image->height / 2 * image->width + image->width / 2;
}

static void points_and_lines_are_never_back_faces(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++) {
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, blot(i & 1 ? RS_POINTS : RS_LINES, 4)), unlit(1, 1, 1),
              scaled(i & 2 ? -1 : 1, 1, 1));
        rs_view view = blot_view(4);
        view.cull = RS_CULL_BACK;
        if (i & 4) view.camera.eye[2] *= -1;
        const frame image = draw(scene, view);
        assert_int_equal(covered_pixels(&image), 16);
    }
}

static void points_and_lines_are_lit_only_if_they_have_normals(void **state) {
    (void)state;
    static const float normals[] = {0, 0.6F, 0.8F, 0, 0.6F, 0.8F, 0, 0.6F, 0.8F, 0, 0.6F, 0.8F};
    const rs_light_desc lamp = {.color = {1, 2, 3}, .direction = {1, -1, -2}};
    rs_material_desc material = unlit(0.5F, 0.25F, 0.125F);
    material.unlit = false;
    const rs_mesh_desc shapes[] = {square(), blot(RS_LINES, 1), blot(RS_POINTS, 1)};
    frame lit[RS_COUNT_OF(shapes)];
    for (size_t i = 0; i < RS_COUNT_OF(shapes); i++) {
        rs_mesh_desc mesh = shapes[i];
        mesh.normals = normals;
        rs_scene *scene = scene_of(mesh, material);
        add_light(scene, lamp);
        lit[i] = draw(scene, pixel_view(1, 1));
        for (int c = 0; c < 3; c++) {
            assert_near(lit[i].color[0][c], lit[0].color[0][c], 1);
            assert_near(lit[i].normals[0][c], normals[c], 1e-3);
        }
        if (i == 0) continue;
        scene = scene_of(shapes[i], material);
        add_light(scene, lamp);
        const frame bare = draw(scene, pixel_view(1, 1));
        assert_color(&bare, 0, (rs_dvec3){0.5, 0.25, 0.125}, 0.5);
        for (int c = 0; c < 3; c++) assert_true(isfinite(bare.normals[0][c]));
    }
}

static void masks_apply_to_points_and_along_lines(void **state) {
    (void)state;
    static const float colors[] = {1, 1, 1, 0.25F, 1, 1, 1, 0.75F};
    rs_material_desc material = unlit(1, 1, 1);
    material.alpha_mode = RS_ALPHA_MASK;
    material.alpha_cutoff = 0.5F;
    for (uint32_t size = 2; size <= 32; size *= 4) {
        rs_mesh_desc mesh = blot(RS_LINES, size);
        mesh.colors = colors;
        const frame line = draw(scene_of(mesh, material), blot_view(size));
        assert_int_equal(covered_pixels(&line), size * size / 2);
        assert_int_equal(line.ids[middle_of(&line)].instance, 0);

        mesh = blot(RS_POINTS, size);
        for (uint32_t kept = 0; kept < 2; kept++) {
            mesh.colors = colors + 4 * kept;
            const frame point = draw(scene_of(mesh, material), blot_view(size));
            assert_int_equal(covered_pixels(&point), kept * size * size);
        }
    }
}

/* Once: the diagonal of each square runs through samples. */
static void points_and_lines_blend_once_and_in_depth_order(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 9; i++) {
        const uint32_t size = 2U << 2 * (i / 3);
        rs_scene *scene = scene_of(blot(RS_POINTS, size), blended(0, 1, 0, 0.5F));
        place(scene, add_mesh(scene, blot(RS_LINES, size)), blended(1, 0, 0, 0.25F),
              moved(0, 0, 1));
        place(scene, add_mesh(scene, square()), unlit(0, 0, 1),
              after(moved(0, 0, -1), scaled(99, 99, 1)));
        rs_view view = blot_view(size);
        view.samples = SAMPLE_COUNTS[i % 3];
        const frame image = draw(scene, view);
        assert_int_equal(pixels_of_instance(&image, 0), size * size);
        for (size_t p = 0; p < image.pixels; p++)
            assert_color(
                &image, p,
                image.ids[p].instance ? (rs_dvec3){0, 0, 1} : (rs_dvec3){0.25, 0.375, 0.375}, 0.75);
    }
}

static void points_and_lines_without_normals_add_their_emission(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        rs_scene *scene = new_scene();
        rs_material_desc material = unlit(0.25F, 0, 0.125F);
        material.unlit = i & 2;
        material.emissive[0] = material.emissive[1] = material.emissive[2] = 0.5F;
        material.textures[RS_SLOT_EMISSIVE] =
            add_texture(scene, (rs_image_desc){1, 1, .rgba = (uint8_t[]){255, 255, 0, 255}});
        place(scene, add_mesh(scene, blot(i & 1 ? RS_POINTS : RS_LINES, 1)), material, RS_IDENTITY);
        const frame image = draw(scene, pixel_view(1, 1));
        const double glow = material.unlit ? 0 : 0.5;
        assert_color(&image, 0, (rs_dvec3){0.25 + glow, glow, 0.125}, 1);
    }
}

int test_lines(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_line_is_a_rectangle_between_its_ends),
        PIPELINE_TEST(a_line_follows_the_top_left_rule_in_any_direction),
        PIPELINE_TEST(a_line_of_no_length_draws_nothing),
        PIPELINE_TEST(a_line_may_run_beside_the_image_or_far_past_the_guard_band),
        PIPELINE_TEST(colour_and_depth_along_a_line_are_perspective_correct),
        PIPELINE_TEST(a_line_is_cut_at_the_near_plane),
        PIPELINE_TEST(lines_are_numbered_through_their_indices),
        PIPELINE_TEST(points_and_lines_are_never_back_faces),
        PIPELINE_TEST(points_and_lines_are_lit_only_if_they_have_normals),
        PIPELINE_TEST(masks_apply_to_points_and_along_lines),
        PIPELINE_TEST(points_and_lines_blend_once_and_in_depth_order),
        PIPELINE_TEST(points_and_lines_without_normals_add_their_emission),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
