/* Alpha masks: a sample is kept where texture x factor x vertex alpha reaches the cutoff. */
#include "groups.h"
#include "ray_cast.h"

static rs_material_desc masked(float alpha, float cutoff) {
    rs_material_desc material = two_sided();
    material.alpha_mode = RS_ALPHA_MASK;
    material.base_color[3] = alpha;
    material.alpha_cutoff = cutoff;
    return material;
}

static size_t pixels_kept(rs_material_desc material) {
    const frame image = draw(scene_of(square(), material), square_view(4));
    for (size_t p = 0; p < image.pixels; p++)
        assert_int_equal(image.color[p][3], image.ids[p].instance < 0 ? 0 : 255);
    return covered_pixels(&image);
}

static void a_mask_keeps_alpha_that_reaches_the_cutoff(void **state) {
    (void)state;
    assert_int_equal(pixels_kept(masked(0.5F, 0.5F)), 16);
    assert_int_equal(pixels_kept(masked(0.49F, 0.5F)), 0);
    assert_int_equal(pixels_kept(masked(0, 0)), 16);
    assert_int_equal(pixels_kept(masked(1, 1.1F)), 0);
}

static void an_opaque_material_ignores_alpha(void **state) {
    (void)state;
    rs_material_desc material = masked(0, 0.5F);
    material.alpha_mode = RS_ALPHA_OPAQUE;
    assert_int_equal(pixels_kept(material), 16);
}

/* Interpolation and filtering must not round a solid alpha down. */
static void solid_texels_and_vertices_pass_a_cutoff_of_one(void **state) {
    (void)state;
    static const uint8_t white[] = {255, 255, 255, 255};
    static const float colors[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    rs_scene *scene = new_scene();
    rs_material_desc material = masked(1, 1);
    material.textures[RS_SLOT_BASE_COLOR] =
        add_texture(scene, (rs_image_desc){1, 1, .rgba = white});
    rs_mesh_desc mesh = square();
    mesh.colors = colors;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    rs_view view = plain_view(47, 47);
    view.camera.eye[0] = 2;
    const frame image = draw_and_check_by_rays(scene, view);
    assert_true(covered_pixels(&image) > 0);
}

/* Image sizes take the square's triangles through each size class; the last view clips them. */
static void alpha_is_texture_times_factor_times_vertex_and_holes_show_what_is_behind(void **state) {
    (void)state;
    static const float colors[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.25F, 1, 1, 1, 0.25F};
    static const struct {
        uint32_t size;
        double distance;
    } cases[] = {{5, 2.5}, {14, 2.5}, {90, 2.5}, {90, 0.6}};
    rs_scene *scene = new_scene();
    rs_material_desc material = masked(0.8F, 0.3F);
    material.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
    rs_mesh_desc mesh = square();
    mesh.colors = colors;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    place(scene, add_mesh(scene, square()), unlit(1, 0, 0),
          after(moved(0, 0, -1), scaled(99, 99, 1)));
    const triangle plane = world_triangle(scene, (pixel_id){0, 0});

    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_view view = plain_view(cases[i].size, cases[i].size);
        rs_dvec3_store(view.camera.eye, rs_dscale((rs_dvec3){0.7, 0.2, 0.7}, cases[i].distance));
        const frame image = draw(scene, view);
        assert_true(pixels_of_instance(&image, 0) > 0 && pixels_of_instance(&image, 1) > 0);
        for (size_t p = 0; p < image.pixels; p++) {
            const plane_hit hit = hit_plane(ray_of_pixel(&view, p), &plane);
            const double u = hit.weights[2], v = hit.weights[1];
            const double alpha = ramp_at(u) * 0.8 * (1 - 0.75 * v);
            if (fmax(fabs(u - 0.5), fabs(v - 0.5)) > 0.49 || fabs(alpha - 0.3) < 0.005) continue;
            assert_int_equal(image.ids[p].instance, alpha >= 0.3 ? 0 : 1);
            assert_color(&image, p, alpha >= 0.3 ? (rs_dvec3){1, 1, 1} : (rs_dvec3){1, 0, 0}, 0.5);
        }
    }
}

/* The cut runs down a column of pixels. Both patterns space their samples evenly across it. */
static void a_mask_is_tested_at_each_sample(void **state) {
    (void)state;
    static const uint32_t sizes[] = {2, 8, 40};
    for (size_t i = 0; i < 2 * RS_COUNT_OF(sizes); i++) {
        const uint32_t size = sizes[i / 2], samples = i % 2 ? 8 : 4, column = size / 2;
        rs_scene *scene = new_scene();
        rs_material_desc material = masked(1, (float)ramp_at((column + 0.25) / size));
        material.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
        place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
        rs_view view = square_view(size);
        view.samples = samples;
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++) {
            const uint32_t quarters = p % size < column ? 0 : p % size == column ? 3 : 4;
            assert_int_equal(covered_samples(&image, p, samples), samples * quarters / 4);
        }
    }
}

static void a_mask_follows_its_textures_set_transform_and_wrap(void **state) {
    (void)state;
    static const float swapped[] = {0, 0, 0, 1, 1, 0, 1, 1};
    rs_scene *scene = new_scene();
    rs_material_desc material = masked(1, 0.5F);
    material.textures[RS_SLOT_BASE_COLOR] = (rs_texture){.image = alpha_ramp(scene).image,
                                                         .wrap_u = RS_WRAP_MIRROR,
                                                         .uv_set = 1,
                                                         .transform = {2, 0, 0, 1, 0, 0}};
    rs_mesh_desc mesh = square();
    mesh.uvs[1] = swapped;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    const frame image = draw(scene, square_view(16));
    for (size_t p = 0; p < image.pixels; p++)
        assert_int_equal(image.ids[p].instance, p / 16 >= 4 && p / 16 < 12 ? 0 : -1);
}

/* No pixel's centre lies on x + y / 2 = 0.01. */
static void a_clipping_plane_cuts_opaque_masked_and_blended_surfaces(void **state) {
    (void)state;
    rs_material_desc opaque = masked(0, 0.5F);
    opaque.alpha_mode = RS_ALPHA_OPAQUE;
    const rs_material_desc materials[] = {opaque, masked(0.75F, 0.5F), blended(1, 1, 1, 0.75F)};
    enum { SIZE = 48, FAR = 1000000 };
    for (int i = 0; i < 3; i++) {
        rs_scene *scene = new_scene();
        place(scene, add_mesh(scene, square()), materials[i],
              after(moved(FAR, 0, 0), scaled(-3, 2, 1)));
        rs_view view = square_view(SIZE);
        view.camera.eye[0] = view.camera.target[0] = FAR;
        view.clip_point[0] = FAR + 0.01;
        memcpy(view.clip_normal, (double[]){2, 1, 0}, sizeof view.clip_normal);
        const frame image = draw(scene, view);
        for (size_t p = 0; p < image.pixels; p++) {
            const size_t row = p / SIZE;
            const double x = ((double)(p % SIZE) + 0.5) * 2 / SIZE - 1,
                         y = 1 - ((double)row + 0.5) * 2 / SIZE;
            const bool kept = x + y / 2 > 0.01;
            assert_int_equal(image.ids[p].instance, kept ? 0 : -1);
            assert_int_equal(image.color[p][3] > 0, kept);
        }
    }
}

static void a_clipping_plane_shows_the_inside_of_a_closed_mesh(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 64), unlit(1, 1, 1), RS_IDENTITY);
    rs_view view = plain_view(33, 33);
    const double front = draw(scene, view).depth[16 * 33 + 16];
    view.clip_normal[2] = -1;
    assert_near(draw(scene, view).depth[16 * 33 + 16], 8 - front, 0.05); /* the eye is 4 away */
}

int test_masks(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_mask_keeps_alpha_that_reaches_the_cutoff),
        PIPELINE_TEST(an_opaque_material_ignores_alpha),
        PIPELINE_TEST(solid_texels_and_vertices_pass_a_cutoff_of_one),
        PIPELINE_TEST(alpha_is_texture_times_factor_times_vertex_and_holes_show_what_is_behind),
        PIPELINE_TEST(a_mask_is_tested_at_each_sample),
        PIPELINE_TEST(a_mask_follows_its_textures_set_transform_and_wrap),
        PIPELINE_TEST(a_clipping_plane_cuts_opaque_masked_and_blended_surfaces),
        PIPELINE_TEST(a_clipping_plane_shows_the_inside_of_a_closed_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
