/* Gaussian splats look as the paper's formulas say, however a frame is scheduled. */
#include "groups.h"
#include "lens_rays.h"
#include "splat_frames.h"
#include "world_frames.h"

static void check_clouds(const splat_cloud *clouds, uint32_t count, rs_view view) {
    const frame image = draw(scene_of_clouds(clouds, count), view);
    const double limit = view.camera.far_distance > 0 ? view.camera.far_distance : INFINITY;
    check_frame(&image, draw_reference(clouds, count, &view, limit), &view, clouds[0].linear);
}

static void splats_match_the_paper_at_every_degree(void **state) {
    (void)state;
    for (uint32_t degree = 0; degree <= 3; degree++) {
        splat_cloud cloud = random_cloud(degree, 1500, 1.2, 0.05);
        cloud.degree = degree;
        check_clouds(&cloud, 1, splat_view(101, 75));
    }
}

static void splats_honour_antialiasing_and_linear_colours(void **state) {
    (void)state;
    splat_cloud cloud = random_cloud(4, 4000, 1.2, 0.025);
    cloud.antialiased = true;
    check_clouds(&cloud, 1, splat_view(90, 70));
    cloud.linear = true;
    check_clouds(&cloud, 1, splat_view(90, 70));
}

static void splats_follow_every_pinhole_camera(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(5, 3000, 2, 0.06);
    rs_view views[4];
    for (int i = 0; i < 4; i++) views[i] = splat_view(83, 67);
    views[0].camera.ortho_height = 3;
    memcpy(views[1].camera.shift, (double[]){0.3, -0.2}, sizeof(double[2]));
    rs_dvec3_store(views[2].camera.eye, (rs_dvec3){0.7, 0.4, 0.9}); /* among them */
    views[3].camera.near_distance = 3;
    views[3].camera.far_distance = 4.5;
    for (int i = 0; i < 4; i++) check_clouds(&cloud, 1, views[i]);
}

static void splats_follow_lenses(void **state) {
    (void)state;
    static const rs_lens lenses[] = {{RS_LENS_OPENCV, .parameters = {-0.2, 0.05, 0.01, -0.01}},
                                     {RS_LENS_FISHEYE, .parameters = {-0.02, 0.002}},
                                     {.model = RS_LENS_EQUIRECTANGULAR}};
    const splat_cloud cloud = random_cloud(6, 1500, 1, 0.05);
    for (size_t i = 0; i < RS_COUNT_OF(lenses); i++) {
        rs_view view = splat_view(105, 60);
        view.camera.lens = &lenses[i];
        if (i == 2) rs_dvec3_store(view.camera.eye, (rs_dvec3){0.1, 0.05, 0.2});
        check_clouds(&cloud, 1, view);
    }
}

/* The alpha of a splat that is `angle` from a pole, summed over the pixels. */
static double coverage_near_pole(const rs_lens *lens, rs_dvec3 pole, double angle, frame *image) {
    splat one =
        round_splat(rs_dadd_scaled(rs_dscale(pole, 2), (rs_dvec3){0, pole.z, pole.y}, 2 * angle),
                    0.3, 1, (rs_dvec3){1, 1, 1});
    rs_view view = plain_view(128, lens->model == RS_LENS_FISHEYE ? 128 : 64);
    view.camera = (rs_camera){.target = {0, 0, -1}, .lens = lens};
    /* The focal length is a little under the image's half over pi. */
    if (lens->model == RS_LENS_FISHEYE) view.camera.fov_degrees = 145;
    *image = draw(scene_of_clouds(&(splat_cloud){&one, .count = 1}, 1), view);
    double sum = 0;
    for (size_t i = 0; i < image->pixels; i++) sum += image->color[i][3] / 255.0;
    return sum;
}

static void splats_on_a_pole_look_like_their_neighbours(void **state) {
    (void)state;
    static const rs_lens lenses[] = {{.model = RS_LENS_EQUIRECTANGULAR},
                                     {.model = RS_LENS_FISHEYE}};
    const rs_dvec3 poles[] = {{0, 1, 0}, {0, -1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++)
        for (int step = 0; step < 3; step++) {
            frame image;
            const double beside = coverage_near_pole(&lenses[i / 2], poles[i], 0.006, &image);
            assert_true(beside > 20);
            assert_near(coverage_near_pole(&lenses[i / 2], poles[i], 5e-4 * step, &image), beside,
                        0.06 * beside);
            /* Alpha is one half at 0.177 radians, which is 3.6 rows. */
            if (i < 2) assert_int_equal(covered_pixels(&image), 4 * 128);
        }
}

static void splats_of_several_instances_interleave(void **state) {
    (void)state;
    uint64_t seed = 7;
    splat_cloud clouds[3] = {random_cloud(7, 700, 1, 0.05), random_cloud(8, 300, 1, 0.08)};
    clouds[1].transform = after(random_rotation(&seed), scaled(1.5, -0.7, 1));
    clouds[1].degree = 1;
    clouds[2] = clouds[0];
    clouds[2].transform = after(moved(0.5, 0.2, 0), random_rotation(&seed));
    rs_view view = splat_view(90, 70);
    check_clouds(clouds, 3, view);

    rs_scene *scene = scene_of_clouds(clouds, 3);
    (void)draw(scene, view);
    clouds[1].transform = moved(-0.6, 0, 0.3);
    assert_true(rs_scene_set_visible(scene, 2, false, NULL));
    assert_true(rs_scene_set_transform(scene, 1, clouds[1].transform.m, NULL));
    const frame image = draw(scene, view);
    check_frame(&image, draw_reference(clouds, 2, &view, INFINITY), &view, false);
}

static void splats_behind_the_clipping_plane_are_left_out(void **state) {
    (void)state;
    splat_cloud cloud = random_cloud(18, 1000, 1.2, 0.05);
    cloud.transform = moved(0.5, 0, 0);
    rs_view view = splat_view(60, 50);
    view.clip_point[0] = 0.75;
    view.clip_normal[0] = -2;
    const frame image = draw(scene_of_clouds(&cloud, 1), view);
    for (uint32_t i = 0; i < cloud.count; i++)
        if (cloud.splats[i].position[0] > 0.25) cloud.splats[i].opacity = 0;
    check_frame(&image, draw_reference(&cloud, 1, &view, INFINITY), &view, false);
}

/* Tiles have many chunks of faint splats, most of them in one bucket of depth, or at one depth. */
static void splats_keep_their_order_in_long_lists(void **state) {
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        const splat_cloud cloud = random_cloud(9, 16000, 1, 0.02);
        for (uint32_t i = 0; i < cloud.count; i++) {
            cloud.splats[i].opacity *= 0.2F;
            float *z = &cloud.splats[i].position[2];
            if (kind && i % 5) *z = kind == 1 ? roundf(*z * 100) * 0x1p-18F : 0;
        }
        rs_view view = splat_view(40, 30);
        rs_dvec3_store(view.camera.eye, (rs_dvec3){0, 0, 4});
        check_clouds(&cloud, 1, view);
    }
}

static void splats_around_the_camera_need_bounded_memory(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(10, 3000, 5, 4);
    for (uint32_t i = 0; i < cloud.count; i++) cloud.splats[i].opacity *= 0.08F;
    const rs_view view = splat_view(128, 96);
    const uint64_t limit = 4 << 20;
    rs_view unlit_view = view;
    unlit_view.shading = RS_SHADING_UNLIT;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.memory_limit = limit});
    const frame image = draw_with(renderer, scene_of_clouds(&cloud, 1), unlit_view);
    check_frame(&image, draw_reference(&cloud, 1, &view, INFINITY), &view, false);
    assert_true(rs_renderer_describe(renderer).peak_bytes <= limit);
}

/* ---- With meshes ---------------------------------------------------------------------------- */

/* It faces a camera at (0, 0, 4) that has a unit to a pixel, and covers all that is left of x. */
static void place_sheet(rs_scene *scene, double x, double z, rs_material_desc material) {
    place(scene, add_mesh(scene, square()), material,
          after(moved(x - 100, 0, z), scaled(100, 100, 1)));
}

static void splats_mix_with_meshes_at_each_sample(void **state) {
    (void)state;
    splat_cloud cloud = random_cloud(11, 800, 20, 1.5);
    for (uint32_t i = 0; i < cloud.count; i++) cloud.splats[i].position[2] /= 10;
    rs_scene *scene = scene_of_clouds(&cloud, 1);
    place_sheet(scene, 0.5, 0, unlit(1, 0, 0)); /* its edge halves column 20 */
    for (size_t s = 1; s < RS_COUNT_OF(SAMPLE_COUNTS); s++) {
        rs_view view = pixel_view(40, 36);
        view.samples = SAMPLE_COUNTS[s];
        view.background = RS_BACKGROUND_COLOR;
        view.background_color[2] = 255;
        const frame image = draw(scene, view);
        const reference_pixel *all = draw_reference(&cloud, 1, &view, INFINITY);
        const reference_pixel *front = draw_reference(&cloud, 1, &view, 4);
        size_t others = 0;
        for (size_t i = 0; i < image.pixels; i++) {
            const double covered = fmin(fmax(20.5 - (double)(i % 40), 0), 1);
            for (int c = 0; c < 3; c++) {
                const double on = 255 * (front[i].color[c] + (1 - front[i].alpha) * (c == 0));
                const double off = 255 * (all[i].color[c] + (1 - all[i].alpha) * (c == 2));
                assert_near(image.color[i][c], fmin(covered * on + (1 - covered) * off, 255), 3);
            }
            if (covered == 1)
                others += image.ids[i].instance != (front[i].id.instance < 0) ||
                          fabs(image.depth[i] - (front[i].depth > 0 ? front[i].depth : 4)) > 1e-4;
        }
        assert_true(others <= 3);
    }
}

static void splats_lie_before_and_behind_blended_meshes(void **state) {
    (void)state;
    splat two[] = {round_splat((rs_dvec3){0, 0, 1}, 1e3, 0.25, (rs_dvec3){0, 1, 0}),
                   round_splat((rs_dvec3){0, 0, -1}, 1e3, 1, (rs_dvec3){0, 0, 1})};
    rs_scene *scene = scene_of_clouds(&(splat_cloud){two, .count = 2}, 1);
    place_sheet(scene, 50, 0, blended(1, 0, 0, 0.5F));
    place_sheet(scene, 50, -2, unlit(0, 0, 1));
    for (int perspective = 0; perspective < 2; perspective++) {
        rs_view view = perspective ? plain_view(20, 20) : pixel_view(20, 20);
        view.samples = 4;
        const frame image = draw(scene, view);
        const double wanted[] = {0.75 * srgb_encode(0.5), 0.25 * 255, 0.75 * srgb_encode(0.5), 255};
        for (size_t i = 0; i < image.pixels; i++)
            for (int c = 0; c < 4; c++) assert_near(image.color[i][c], wanted[c], 1);
    }
}

static void splats_look_the_same_behind_clear_glass(void **state) {
    (void)state;
    splat_cloud cloud = random_cloud(19, 60, 14, 2);
    cloud.degree = 0;
    for (uint32_t i = 0; i < cloud.count; i++) {
        cloud.splats[i].position[2] /= 10;
        for (int c = 0; c < 3; c++) cloud.splats[i].harmonics[0][c] *= 0.9F;
    }
    rs_material_desc glass = rs_default_material();
    for (int c = 0; c < 3; c++) glass.base_color[c] = 1;
    glass.metallic = glass.roughness = 0;
    glass.transmission = glass.ior = 1;
    const rs_tonemap tonemaps[] = {RS_TONEMAP_NEUTRAL, RS_TONEMAP_ACES, RS_TONEMAP_NONE};
    for (int kind = 0; kind < 6; kind++) {
        cloud.linear = kind == 3;
        rs_scene *scene = scene_of_clouds(&cloud, 1);
        place_sheet(scene, 0, -2, unlit(0.1F, 0.2F, 0.05F));
        rs_view view = pixel_view(32, 32);
        view.tonemap = tonemaps[kind % 3];
        view.exposure = kind % 2 ? 2 : 1;
        view.background = kind == 4 ? RS_BACKGROUND_TRANSPARENT : RS_BACKGROUND_COLOR;
        memcpy(view.background_color, (uint8_t[]){40, 160, 90}, 3);
        const frame bare = draw(scene, view);
        place_sheet(scene, 50, 3, glass);
        const frame image = draw(scene, view);
        assert_int_equal(pixels_of_instance(&image, 2), image.pixels);
        for (size_t i = 0; i < image.pixels; i++)
            for (int c = 0; c < 3; c++)
                assert_near(image.color[i][c] * image.color[i][3] / 255.0,
                            bare.color[i][c] * bare.color[i][3] / 255.0, 2);
    }
}

/* The boxes of these splats reach three deviations, so all lies from 1 to 11 units away. */
static void splats_and_meshes_share_the_greys_of_depth(void **state) {
    (void)state;
    splat two[] = {round_splat((rs_dvec3){-8, 0, 0}, 1, 1, (rs_dvec3){1, 0, 0}),
                   round_splat((rs_dvec3){8, 0, -4}, 1, 1, (rs_dvec3){1, 0, 0})};
    const splat_cloud clouds[] = {{&two[0], .count = 1}, {&two[1], .count = 1}};
    rs_scene *scene = scene_of_clouds(clouds, 2);
    rs_view view = pixel_view(33, 9);
    view.shading = RS_SHADING_DEPTH;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 3 * 33});
    for (int kind = 0; kind < 3; kind++) {
        if (kind == 1) place(scene, add_mesh(scene, square()), two_sided(), moved(0, 0, -1));
        const frame image =
            kind < 2 ? draw_with(renderer, scene, view)
                     : draw_worlds(renderer, scene, view, &(rs_worlds){.count = 2}).views[1];
        assert_near(image.color[4 * 33 + 8][0], 0.7 * 255, 1);
        assert_near(image.color[4 * 33 + 24][0], 0.3 * 255, 1);
        if (kind) assert_near(image.color[4 * 33 + 16][0], 0.6 * 255, 1);
    }
}

static void splats_flow_with_the_camera_and_their_instance(void **state) {
    (void)state;
    static const rs_lens lenses[] = {{RS_LENS_OPENCV, .parameters = {-0.1}},
                                     {.model = RS_LENS_FISHEYE}};
    uint64_t seed = 20;
    splat_cloud cloud = random_cloud(20, 400, 1, 0.1);
    const rs_transform motion = after(moved(0.2, -0.1, 0.3), random_rotation(&seed));
    const rs_transform now = after(random_rotation(&seed), scaled(1.2, -0.8, 1));
    cloud.transform = after(motion, now);
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), two_sided(), motion);
    place_cloud(scene, &cloud);
    rs_error err;
    rs_snapshot *snapshot = rs_snapshot_create(scene, &err);
    assert_ok(snapshot && rs_scene_set_transform(scene, 0, RS_IDENTITY.m, &err) &&
                  rs_scene_set_transform(scene, 1, now.m, &err),
              &err);
    rs_renderer *renderer = new_renderer((rs_renderer_desc){.tile_samples = 500});
    for (int kind = 0; kind < 4; kind++) {
        rs_view view = splat_view(40, 30), other = view;
        view.outputs |= RS_OUTPUT_FLOW | RS_OUTPUT_POSITION;
        if (kind == 1) view.camera.ortho_height = 3;
        if (kind == 2) view.camera.lens = &lenses[1];
        other.camera.eye[0] = 1;
        other.camera.lens = &lenses[0];
        const bool moves = kind < 3;
        view.flow =
            moves ? &(rs_flow){.snapshot = snapshot, .cameras = &other.camera} : &(rs_flow){0};
        const frame image = draw_with(renderer, scene, view);
        const rs_vec2 *flow = read_all(renderer, RS_OUTPUT_FLOW);
        const rs_vec3 *points = read_all(renderer, RS_OUTPUT_POSITION);
        assert_true(pixels_of_instance(&image, 0) > 0 && pixels_of_instance(&image, 1) > 50);
        for (size_t i = 0; i < image.pixels; i++) {
            const size_t column = i % 40, row = i / 40;
            if (!moves || image.ids[i].instance < 0) {
                assert_true(flow[i].x == 0 && flow[i].y == 0);
                continue;
            }
            const screen_point to = project_through_lens(
                &other,
                rs_transform_point(&motion, (rs_dvec3){points[i].x, points[i].y, points[i].z}));
            assert_near(flow[i].x, to.x - ((double)column + 0.5), 0.01);
            assert_near(flow[i].y, to.y - ((double)row + 0.5), 0.01);
        }
    }
    rs_snapshot_destroy(snapshot);
}

static void splats_give_alpha_light_a_mask_and_positions(void **state) {
    (void)state;
    splat one = round_splat((rs_dvec3){0, 0, 1}, 0.3, 0.8, (rs_dvec3){0.2, 0.4, 0.6});
    const splat_cloud cloud = {&one, .count = 1};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int perspective = 0; perspective < 2; perspective++) {
        rs_view view = perspective ? plain_view(32, 32) : square_view(32);
        view.outputs |= RS_OUTPUT_MASK | RS_OUTPUT_LINEAR | RS_OUTPUT_POSITION;
        const frame image = draw_with(renderer, scene_of_clouds(&cloud, 1), view);
        const uint8_t *mask = read_all(renderer, RS_OUTPUT_MASK);
        const float *light = read_all(renderer, RS_OUTPUT_LINEAR);
        const float *positions = read_all(renderer, RS_OUTPUT_POSITION);
        const reference_pixel *wanted = draw_reference(&cloud, 1, &view, INFINITY);
        const double pixel = (perspective ? 6 * tan(M_PI / 8) : 2) / 32;
        for (size_t i = 0; i < image.pixels; i++) {
            const size_t column = i % 32, row = i / 32;
            assert_near(image.color[i][3], 255 * wanted[i].alpha, 1.1);
            assert_near(light[4 * i + 1], srgb_decode(0.4 * 255) * wanted[i].alpha, 1e-3);
            assert_int_equal(mask[i], wanted[i].alpha >= 0.5);
            if (image.color[i][3]) assert_near(image.color[i][2], 0.6 * 255, 1);
            assert_near(positions[3 * i], mask[i] * ((double)column - 15.5) * pixel, 1e-5);
            assert_near(positions[3 * i + 1], mask[i] * (15.5 - (double)row) * pixel, 1e-5);
            assert_near(positions[3 * i + 2], mask[i], 1e-5);
        }
    }
}

/* A picture of splats alone skips the other passes. */
static void splats_look_the_same_with_no_other_output(void **state) {
    (void)state;
    static const rs_lens fisheye = {.model = RS_LENS_FISHEYE};
    const splat_cloud cloud = random_cloud(17, 200, 1, 0.1);
    const rs_scene *scene = scene_of_clouds(&cloud, 1);
    for (int kind = 0; kind < 3; kind++) {
        rs_view view = splat_view(70, 41);
        view.lighting = RS_LIGHTING_STUDIO;
        view.background = kind ? RS_BACKGROUND_ENVIRONMENT : RS_BACKGROUND_TRANSPARENT;
        if (kind == 2) view.camera.lens = &fisheye;
        const frame expected = draw(scene, view);
        view.outputs = RS_OUTPUT_COLOR;
        view.ground = kind == 1 ? RS_GROUND_UNDER : RS_GROUND_NONE; /* they cast no shadow */
        const frame image = draw(scene, view);
        assert_memory_equal(image.color, expected.color, 4 * image.pixels);
    }
}

/* The ball casts the shadow, and the splats, but for their stray, say where it falls. */
static void a_worlds_ground_rests_under_the_subject_of_its_splats(void **state) {
    (void)state;
    const splat_cloud cloud = random_cloud(3, 1000, 0.6, 0.01);
    cloud.splats[0].position[1] = -50;
    rs_scene *scene = scene_of_clouds(&cloud, 1);
    place(scene, add_dense_sphere(scene, 4), rs_default_material(), scaled(0.4, 0.4, 0.4));
    rs_view view = over_ground(plain_view(48, 48));
    view.camera.eye[1] = 2;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const float visible[2][2] = {{0, 1}, {1, 1}};
    const world_frames drawn =
        draw_worlds(renderer, scene, view, &(rs_worlds){2, .visible = floats(visible)});
    for (int shown = 0; shown < 2; shown++) {
        assert_true(rs_scene_set_visible(scene, 0, shown, NULL));
        const frame alone = draw(scene, view);
        assert_same_ground(&drawn.views[shown], &alone);
        assert_same_ground(draw_worlds(renderer, scene, view, &(rs_worlds){.count = 1}).views,
                           &alone);
    }
}

/* ---- Scheduling ----------------------------------------------------------------------------- */

/* With `meshes`, the last two instances are an opaque and a blended ball. */
static rs_scene *busy_splats(bool meshes) {
    splat_cloud clouds[] = {random_cloud(12, 9000, 1, 0.02), random_cloud(13, 100, 2, 0.4)};
    for (uint32_t i = 0; i < clouds[1].count; i++) clouds[1].splats[i].opacity *= 0.2F;
    rs_scene *scene = scene_of_clouds(clouds, 2);
    if (!meshes) return scene;
    const rs_mesh ball = add_dense_sphere(scene, 4);
    place(scene, ball, unlit(1, 0.5F, 0), after(moved(0.6, 0, 0.6), scaled(0.6, 0.6, 0.6)));
    place(scene, ball, blended(0, 0.5F, 1, 0.4F),
          after(moved(-0.4, 0.3, 0.8), scaled(0.6, 0.6, 0.6)));
    return scene;
}

static void splats_give_the_same_bytes_in_bands_and_with_full_lists(void **state) {
    (void)state;
    static const rs_lens fisheye = {.model = RS_LENS_FISHEYE};
    for (int kind = 0; kind < 3; kind++) {
        const rs_scene *scene = busy_splats(kind > 0);
        rs_view view = splat_view(131, 99);
        if (kind == 2) view.camera.lens = &fisheye;
        const frame expected = draw(scene, view);
        const rs_renderer_desc others[] = {{.threads = 3, .tile_samples = 131 * 4 * 7},
                                           {.threads = 1, .queue_capacity = 5000}};
        for (size_t i = 0; i < RS_COUNT_OF(others); i++) {
            rs_renderer *renderer = new_renderer(others[i]);
            for (size_t again = 0; again <= i; again++) {
                const frame image = draw_with(renderer, scene, view);
                assert_same_frame(&image, &expected);
            }
        }
        const frame cpu =
            draw_with(new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU}), scene, view);
        assert_same_geometry(&cpu, &expected);
        for (size_t i = 0; i < cpu.pixels; i++)
            for (int c = 0; c < 4; c++) assert_near(expected.color[i][c], cpu.color[i][c], 2);
    }
}

static void splats_in_worlds_equal_those_of_each_scene_alone(void **state) {
    (void)state;
    enum { WORLDS = 3, CAMERAS = 2 };
    uint64_t seed = 14;
    rs_scene *scene = busy_splats(true);
    rs_view view = splat_view(50, 37);
    rs_camera cameras[CAMERAS] = {view.camera, view.camera};
    cameras[1].eye[0] = -2;
    rs_transform poses[WORLDS];
    float matrices[WORLDS][16];
    const float visible[WORLDS] = {1, 0, 1};
    for (int w = 0; w < WORLDS; w++) {
        poses[w] = after(moved(0.2 * w, 0, 0), random_rotation(&seed));
        store_matrix(matrices[w], &poses[w]);
    }
    const rs_worlds worlds = {
        WORLDS,           CAMERAS,         (uint32_t[]){0},    1,
        floats(matrices), floats(visible), .cameras = cameras, .camera_count = CAMERAS};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    const world_frames drawn = draw_worlds(renderer, scene, view, &worlds);
    for (int w = 0; w < WORLDS; w++) {
        assert_true(rs_scene_set_transform(scene, 0, poses[w].m, NULL));
        assert_true(rs_scene_set_visible(scene, 0, visible[w] != 0, NULL));
        assert_true(rs_render_views(renderer, scene, &view, cameras, CAMERAS, NULL));
        const uint8_t(*batch)[4] = read_all(renderer, RS_OUTPUT_COLOR);
        for (int c = 0; c < CAMERAS; c++) {
            view.camera = cameras[c];
            const frame alone = draw(scene, view);
            assert_same_frame(&drawn.views[w * CAMERAS + c], &alone);
            assert_memory_equal(batch + c * alone.pixels, alone.color, 4 * alone.pixels);
            assert_int_equal(pixels_of_instance(&alone, 0) > 0, visible[w] != 0);
        }
    }
}

static void splats_take_a_tint_from_worlds_but_no_material(void **state) {
    (void)state;
    splat one = round_splat((rs_dvec3){0, 0, 0}, 10, 1, (rs_dvec3){0.5, 0.5, 0.5});
    const float colors[2][4] = {{1, 1, 1, 1}, {1, 0.5F, 0, 1}}, materials[2] = {2, 2};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int kind = 0; kind < 4; kind++) {
        const bool linear = kind & 1, tints = kind & 2;
        rs_scene *scene = scene_of_clouds(&(splat_cloud){&one, .count = 1, .linear = linear}, 1);
        const rs_material_desc dark = unlit(0.1F, 0.1F, 0.1F);
        assert_int_equal(rs_scene_add_material(scene, &dark, NULL).id, 2);
        const rs_worlds worlds = {2, .colors = floats(tints ? colors : NULL),
                                  .materials = floats(materials)};
        const world_frames drawn = draw_worlds(renderer, scene, square_view(4), &worlds);
        const double grey = linear ? 0.5 : srgb_decode(127.5);
        for (int w = 0; w < 2; w++)
            for (int c = 0; c < 3; c++)
                assert_near(drawn.views[w].color[5][c],
                            srgb_encode(grey * (tints ? colors[w][c] : 1)), 1);
    }
}

int test_splats(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(splats_match_the_paper_at_every_degree),
        PIPELINE_TEST(splats_honour_antialiasing_and_linear_colours),
        PIPELINE_TEST(splats_follow_every_pinhole_camera),
        PIPELINE_TEST(splats_follow_lenses),
        PIPELINE_TEST(splats_on_a_pole_look_like_their_neighbours),
        PIPELINE_TEST(splats_of_several_instances_interleave),
        PIPELINE_TEST(splats_behind_the_clipping_plane_are_left_out),
        PIPELINE_TEST(splats_keep_their_order_in_long_lists),
        PIPELINE_TEST(splats_around_the_camera_need_bounded_memory),
        PIPELINE_TEST(splats_mix_with_meshes_at_each_sample),
        PIPELINE_TEST(splats_lie_before_and_behind_blended_meshes),
        PIPELINE_TEST(splats_look_the_same_behind_clear_glass),
        PIPELINE_TEST(splats_and_meshes_share_the_greys_of_depth),
        PIPELINE_TEST(splats_flow_with_the_camera_and_their_instance),
        PIPELINE_TEST(splats_give_alpha_light_a_mask_and_positions),
        PIPELINE_TEST(splats_look_the_same_with_no_other_output),
        PIPELINE_TEST(a_worlds_ground_rests_under_the_subject_of_its_splats),
        PIPELINE_TEST(splats_give_the_same_bytes_in_bands_and_with_full_lists),
        PIPELINE_TEST(splats_in_worlds_equal_those_of_each_scene_alone),
        PIPELINE_TEST(splats_take_a_tint_from_worlds_but_no_material)};
    return cmocka_run_group_tests_name("splats", tests, NULL, NULL);
}
