/* The outputs that describe the surface at a pixel's centre, against rays and the materials. */
#include <string.h>

#include "groups.h"
#include "random_scene.h"
#include "ray_cast.h"

/* Every output of the attributes pass. The attribute has CHANNELS. */
enum { CHANNELS = 5 };
static const struct {
    rs_output output;
    size_t pixel_bytes;
} OUTPUTS[] = {{RS_OUTPUT_DEPTH, 4},
               {RS_OUTPUT_NORMALS, 12},
               {RS_OUTPUT_IDS, 8},
               {RS_OUTPUT_ALBEDO, 12},
               {RS_OUTPUT_POSITION, 12},
               {RS_OUTPUT_UV, 8},
               {RS_OUTPUT_BARYCENTRICS, 12},
               {RS_OUTPUT_ROUGHNESS, 4},
               {RS_OUTPUT_METALLIC, 4},
               {RS_OUTPUT_EMISSION, 12},
               {RS_OUTPUT_MASK, 1},
               {RS_OUTPUT_MAPPED_NORMALS, 12},
               {RS_OUTPUT_CAMERA_NORMALS, 12},
               {RS_OUTPUT_CAMERA_MAPPED_NORMALS, 12},
               {RS_OUTPUT_ATTRIBUTE, CHANNELS * sizeof(float)}};

static rs_error err;

static void *read_output(rs_renderer *renderer, rs_output output) {
    rs_buffer buffer;
    assert_ok(rs_renderer_output(renderer, output, &buffer, &err), &err);
    void *data = test_array(buffer.bytes, 1);
    assert_ok(rs_renderer_read(renderer, output, data, buffer.bytes, &err), &err);
    return data;
}

static rs_renderer *render(const rs_scene *scene, rs_view view, uint32_t outputs) {
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    view.outputs = outputs;
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    return renderer;
}

static void assert_vector(const float *values, size_t pixel, rs_dvec3 expected, double tolerance) {
    assert_near(values[3 * pixel], expected.x, tolerance);
    assert_near(values[3 * pixel + 1], expected.y, tolerance);
    assert_near(values[3 * pixel + 2], expected.z, tolerance);
}

static rs_mesh_info mesh_info(const rs_scene *scene, rs_mesh mesh) {
    rs_mesh_info info;
    assert_ok(rs_scene_mesh(scene, mesh, &info, &err), &err);
    return info;
}

static float *random_values(uint64_t *seed, size_t count) {
    float *values = test_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)random_between(seed, -1, 1);
    return values;
}

static const float *set_random_attribute(rs_scene *scene, rs_mesh mesh, uint64_t *seed) {
    const uint32_t count = mesh_info(scene, mesh).vertex_count;
    const float *values = random_values(seed, (size_t)count * CHANNELS);
    assert_ok(rs_scene_set_attribute(scene, mesh, count, CHANNELS, values, &err), &err);
    return values;
}

/* The triangle of a pixel, as the public calls describe it, and where the pixel's ray meets it. */
typedef struct ray_hit {
    const uint32_t *corners;
    plane_hit hit;
} ray_hit;

/* `positions`, unless NULL, take the place of the mesh's. */
static ray_hit cast(const rs_scene *scene, const rs_view *view, size_t pixel, pixel_id id,
                    const float *positions) {
    rs_instance_info instance;
    assert_ok(rs_scene_instance(scene, (uint32_t)id.instance, &instance, &err), &err);
    const rs_mesh_info mesh = mesh_info(scene, instance.mesh);
    const uint32_t *corners = mesh.indices + 3 * (size_t)id.triangle;
    rs_transform transform;
    memcpy(transform.m, instance.transform, sizeof transform.m);
    triangle face;
    for (int i = 0; i < 3; i++) {
        const float *p = (positions ? positions : mesh.positions) + 3 * (size_t)corners[i];
        face.corners[i] = rs_transform_point(&transform, (rs_dvec3){p[0], p[1], p[2]});
    }
    return (ray_hit){corners, hit_plane(ray_of_pixel(view, pixel), &face)};
}

static void assert_interpolated(const float *got, const float *values, size_t width, ray_hit met) {
    for (size_t channel = 0; channel < width; channel++) {
        double expected = 0;
        for (int i = 0; i < 3; i++)
            expected += met.hit.weights[i] * values[met.corners[i] * width + channel];
        assert_near(got[channel], expected, 2e-3);
    }
}

/* Snapping lets a triangle take a pixel whose centre is just outside it. */
static bool is_inside(plane_hit hit) {
    return fmin(fmin(hit.weights[0], hit.weights[1]), hit.weights[2]) >= 0;
}

static void position_uv_barycentrics_and_attribute_are_those_where_the_ray_hits(void **state) {
    (void)state;
    uint64_t seed = 1;
    rs_mesh_desc desc = random_triangles(&seed, 30, 1, 0.8);
    desc.uvs[0] = random_values(&seed, 2 * (size_t)desc.vertex_count);
    rs_scene *scene = new_scene();
    const rs_mesh mesh = add_mesh(scene, desc);
    place(scene, mesh, two_sided(), after(moved(0.3, 0, -1), random_rotation(&seed)));
    place(scene, mesh, two_sided(), scaled(-1, 1.2, 0.5));
    const float *values = set_random_attribute(scene, mesh, &seed);
    rs_view views[] = {plain_view(48, 36), square_view(40)};
    for (size_t i = 0; i < RS_COUNT_OF(views); i++) {
        views[i].camera.eye[0] = 2;
        views[i].samples = 4;
        const frame image = draw_and_check_by_rays(scene, views[i]);
        assert_true(pixels_of_instance(&image, 0) > 20 && pixels_of_instance(&image, 1) > 20);
        rs_renderer *renderer =
            render(scene, views[i],
                   RS_OUTPUT_COLOR | RS_OUTPUT_POSITION | RS_OUTPUT_UV | RS_OUTPUT_BARYCENTRICS |
                       RS_OUTPUT_ATTRIBUTE | RS_OUTPUT_MASK);
        const float *position = read_output(renderer, RS_OUTPUT_POSITION);
        const float *uv = read_output(renderer, RS_OUTPUT_UV);
        const float *weights = read_output(renderer, RS_OUTPUT_BARYCENTRICS);
        const float *attribute = read_output(renderer, RS_OUTPUT_ATTRIBUTE);
        const uint8_t *mask = read_output(renderer, RS_OUTPUT_MASK);
        for (size_t p = 0; p < image.pixels; p++) {
            assert_int_equal(mask[p], image.ids[p].instance >= 0);
            if (!mask[p]) continue;
            const ray_hit met = cast(scene, &views[i], p, image.ids[p], NULL);
            if (!is_inside(met.hit)) continue;
            const ray sight = ray_of_pixel(&views[i], p);
            assert_vector(position, p,
                          rs_dadd(sight.origin, rs_dscale(sight.direction, met.hit.depth)), 1e-3);
            assert_vector(weights, p, rs_dvec3_load(met.hit.weights), 1e-3);
            assert_interpolated(uv + 2 * p, desc.uvs[0], 2, met);
            assert_interpolated(attribute + CHANNELS * p, values, CHANNELS, met);
        }
    }
}

/* Two faces at a crease, each a mesh of its own, with seams and an unused vertex. */
static void barycentrics_and_attributes_follow_the_files_vertices_when_they_move_too(void **state) {
    (void)state;
    rs_scene *scene = load_scene(scratch_text(
        "roof.obj", "v 9 9 9\nv 0 1 1\nv 1 -1 0\nv -1 1 0\nv 0 -1 1\nv 1 1 0\nv -1 -1 0\n"
                    "vt 0 0\nvt 1 1\no left\nf 7/1 5/1 2/1\nf 2/2 4/2 7/2\no right\nf 5 3 6 2\n"));
    uint64_t seed = 2;
    assert_int_equal(rs_scene_describe(scene).meshes, 2);
    const float *values[] = {set_random_attribute(scene, (rs_mesh){1}, &seed),
                             set_random_attribute(scene, (rs_mesh){2}, &seed)};
    float positions[21];
    memcpy(positions, mesh_info(scene, (rs_mesh){1}).positions, sizeof positions);
    rs_view view = plain_view(32, 32);
    view.outputs |= RS_OUTPUT_BARYCENTRICS | RS_OUTPUT_ATTRIBUTE;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; step == 1 && i < RS_COUNT_OF(positions); i++)
            positions[i] += (float)random_between(&seed, -0.2, 0.2);
        for (rs_mesh mesh = {1}; step == 1 && mesh.id <= 2; mesh.id++)
            assert_ok(rs_scene_make_dynamic(scene, mesh, &err) &&
                          rs_renderer_set_vertices(
                              renderer, scene, &(rs_vertices_desc){mesh, 7, .positions = positions},
                              &err),
                      &err);
        if (step == 2) values[1] = set_random_attribute(scene, (rs_mesh){2}, &seed);
        const frame image = draw_with(renderer, scene, view);
        assert_true(pixels_of_instance(&image, 0) > 50 && pixels_of_instance(&image, 1) > 50);
        const float *weights = read_output(renderer, RS_OUTPUT_BARYCENTRICS);
        const float *attribute = read_output(renderer, RS_OUTPUT_ATTRIBUTE);
        for (size_t p = 0; p < image.pixels; p++) {
            if (image.ids[p].instance < 0) continue;
            const ray_hit met = cast(scene, &view, p, image.ids[p], positions);
            assert_vector(weights, p, rs_dvec3_load(met.hit.weights), 1e-3);
            assert_interpolated(attribute + CHANNELS * p, values[image.ids[p].instance], CHANNELS,
                                met);
        }
    }
}

static void a_position_far_from_the_origin_is_the_nearest_float(void **state) {
    (void)state;
    const double east = 5e5;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), unlit(1, 1, 1), moved(east, 0, 0));
    rs_view view = square_view(4);
    view.camera.eye[0] = view.camera.target[0] = east;
    const float *position =
        read_output(render(scene, view, RS_OUTPUT_POSITION), RS_OUTPUT_POSITION);
    for (size_t p = 0; p < 4; p++)
        assert_vector(position, p, (rs_dvec3){east - 0.75 + 0.5 * (double)p, 0.75, 0}, 1e-6);
}

static rs_texture flat_texture(rs_scene *scene, const uint8_t texel[4], bool linear) {
    return add_texture(scene, (rs_image_desc){1, 1, texel, .linear = linear});
}

static void assert_material(rs_scene *scene, rs_material_desc material, double roughness,
                            double metallic, rs_dvec3 emission) {
    assert_ok(rs_scene_set_material(scene, (rs_material){1}, &material, &err), &err);
    rs_renderer *renderer = render(scene, square_view(1),
                                   RS_OUTPUT_ROUGHNESS | RS_OUTPUT_METALLIC | RS_OUTPUT_EMISSION);
    assert_near(*(float *)read_output(renderer, RS_OUTPUT_ROUGHNESS), roughness, 1e-4);
    assert_near(*(float *)read_output(renderer, RS_OUTPUT_METALLIC), metallic, 1e-4);
    assert_vector(read_output(renderer, RS_OUTPUT_EMISSION), 0, emission, 0.01);
}

static void roughness_metallic_and_emission_are_factors_times_their_maps(void **state) {
    (void)state;
    static const uint8_t texel[] = {255, 51, 153, 102};
    rs_scene *scene = scene_of(square(), rs_default_material());
    rs_material_desc material = rs_default_material();
    material.roughness = 0.75F;
    material.metallic = 0.5F;
    memcpy(material.emissive, (float[]){4, 2, 1}, sizeof material.emissive);
    assert_material(scene, material, 0.75, 0.5, (rs_dvec3){4, 2, 1});

    rs_material_desc mapped = material;
    mapped.textures[RS_SLOT_METALLIC_ROUGHNESS] = flat_texture(scene, texel, true);
    mapped.textures[RS_SLOT_EMISSIVE] = flat_texture(scene, texel, false);
    assert_material(scene, mapped, 0.75 * 0.2, 0.5 * 0.6,
                    (rs_dvec3){4, 2 * srgb_decode(51), srgb_decode(153)});
    mapped.unlit = true;
    assert_material(scene, mapped, 0.75 * 0.2, 0.5 * 0.6, (rs_dvec3){0, 0, 0});

    material.specular_glossiness = true;
    material.textures[RS_SLOT_SPECULAR_GLOSSINESS] = flat_texture(scene, texel, false);
    assert_material(scene, material, 1 - 0.25 * 0.4, 0, (rs_dvec3){4, 2, 1});
}

/* The square's u runs along +X, and a normal map's green along +Y. Each view has its own camera. */
static void normals_come_with_and_without_their_map_in_world_and_camera_space(void **state) {
    (void)state;
    static const uint8_t texel[] = {204, 51, 230, 255};
    const rs_dvec3 normals[] = {{0, 0, 1}, rs_dnormalize((rs_dvec3){0.6, -0.6, 205.0 / 255})};
    const rs_output in_world[] = {RS_OUTPUT_NORMALS, RS_OUTPUT_MAPPED_NORMALS};
    const rs_output in_camera[] = {RS_OUTPUT_CAMERA_NORMALS, RS_OUTPUT_CAMERA_MAPPED_NORMALS};
    rs_scene *scene = new_scene();
    rs_material_desc material = rs_default_material();
    material.two_sided = true;
    material.textures[RS_SLOT_NORMAL] = flat_texture(scene, texel, true);
    place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
    const rs_camera cameras[] = {{.eye = {1, 2, 3}, .up = {0, 1, 0}},
                                 {.eye = {-2, 0, 3}, .up = {1, 1, 0}, .skew = 0.3},
                                 {.eye = {1, 0, -3}, .up = {0, 1, 0}}};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_view view = plain_view(1, 1);
    view.outputs = in_world[0] | in_world[1] | in_camera[0] | in_camera[1];
    assert_ok(rs_render_views(renderer, scene, &view, cameras, RS_COUNT_OF(cameras), &err), &err);
    for (size_t i = 0; i < RS_COUNT_OF(cameras); i++) {
        const rs_dvec3 z = rs_dnormalize(rs_dvec3_load(cameras[i].eye));
        const rs_dvec3 x = rs_dnormalize(rs_dcross(rs_dvec3_load(cameras[i].up), z));
        for (int mapped = 0; mapped < 2; mapped++) {
            const rs_dvec3 n = rs_dscale(normals[mapped], z.z < 0 ? -1 : 1);
            assert_vector(read_output(renderer, in_world[mapped]), i, n, 2e-3);
            assert_vector(read_output(renderer, in_camera[mapped]), i,
                          (rs_dvec3){rs_ddot(n, x), rs_ddot(n, rs_dcross(z, x)), rs_ddot(n, z)},
                          2e-3);
        }
    }
}

static void lines_and_points_have_weights_for_their_own_vertices_and_face_the_camera(void **state) {
    (void)state;
    static const float ends[] = {-2, 0.5F, 0, 2, 0.5F, 0}, point[] = {-1.5F, -0.5F, 0};
    rs_scene *scene = scene_of(loose_lines(ends, 1), unlit(1, 1, 1));
    place(scene, add_mesh(scene, loose_points(point, 1)), unlit(1, 1, 1), RS_IDENTITY);
    assert_ok(rs_scene_set_attribute(scene, (rs_mesh){1}, 2, 1, (float[]){10, 18}, &err), &err);
    rs_renderer *renderer =
        render(scene, pixel_view(4, 2),
               RS_OUTPUT_BARYCENTRICS | RS_OUTPUT_ATTRIBUTE | RS_OUTPUT_CAMERA_MAPPED_NORMALS);
    const float *weights = read_output(renderer, RS_OUTPUT_BARYCENTRICS);
    const float *attribute = read_output(renderer, RS_OUTPUT_ATTRIBUTE);
    const float *normals = read_output(renderer, RS_OUTPUT_CAMERA_MAPPED_NORMALS);
    for (size_t p = 0; p < 4; p++) {
        const double along = ((double)p + 0.5) / 4;
        assert_vector(weights, p, (rs_dvec3){1 - along, along, 0}, 1e-5);
        assert_near(weights[3 * p + 2], 0, 0);
        assert_near(attribute[p], 10 + 8 * along, 1e-4);
        assert_vector(normals, p, (rs_dvec3){0, 0, 1}, 1e-6);
    }
    assert_vector(weights, 4, (rs_dvec3){1, 0, 0}, 0);
    assert_near(attribute[4], 0, 0); /* its mesh has no values */
}

static void a_value_that_a_triangles_vertices_share_comes_out_exactly(void **state) {
    (void)state;
    const float label = 16777213;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    assert_ok(rs_scene_set_attribute(scene, (rs_mesh){1}, 4, 1,
                                     (float[]){label, label, label, label}, &err),
              &err);
    rs_view view = plain_view(19, 17);
    view.camera.eye[0] = view.camera.eye[2] = 0.5;
    view.camera.fov_degrees = 20;
    const float *attribute =
        read_output(render(scene, view, RS_OUTPUT_ATTRIBUTE), RS_OUTPUT_ATTRIBUTE);
    for (size_t p = 0; p < (size_t)view.width * view.height; p++)
        assert_near(attribute[p], label, 0);
}

static uint32_t every_output(void) {
    uint32_t all = 0;
    for (size_t i = 0; i < RS_COUNT_OF(OUTPUTS); i++) all |= OUTPUTS[i].output;
    return all;
}

static void each_is_the_same_alone_in_bands_and_in_a_batch_and_zero_where_empty(void **state) {
    (void)state;
    uint64_t seed = 3;
    rs_scene *scene = mixed_scene(seed);
    for (rs_mesh mesh = {1}; mesh.id <= rs_scene_describe(scene).meshes; mesh.id += 2)
        set_random_attribute(scene, mesh, &seed);
    rs_view view = plain_view(37, 29);
    view.samples = 4;
    view.outputs = every_output() | RS_OUTPUT_COLOR;
    const size_t pixels = (size_t)view.width * view.height;
    rs_camera cameras[] = {view.camera, view.camera};
    rs_renderer *batch = new_renderer((rs_renderer_desc){0});
    /* The first frame covers more, and none of it may stay behind. */
    for (int distance = 3; distance <= 12; distance += 9) {
        cameras[1].eye[2] = distance;
        assert_ok(rs_render_views(batch, scene, &view, cameras, 2, &err), &err);
    }
    const uint8_t *mask = (uint8_t *)read_output(batch, RS_OUTPUT_MASK) + pixels;
    assert_true(memchr(mask, 0, pixels) && memchr(mask, 1, pixels));

    rs_renderer *bands = new_renderer((rs_renderer_desc){.tile_samples = 300});
    view.camera = cameras[1];
    for (size_t i = 0; i < RS_COUNT_OF(OUTPUTS); i++) {
        const size_t size = OUTPUTS[i].pixel_bytes;
        view.outputs = OUTPUTS[i].output;
        assert_ok(rs_render(bands, scene, &view, &err), &err);
        const uint8_t *alone = read_output(bands, OUTPUTS[i].output);
        const uint8_t *together = read_output(batch, OUTPUTS[i].output);
        assert_int_equal(memcmp(alone, together + pixels * size, pixels * size), 0);
        for (size_t byte = 0; byte < pixels * size; byte++)
            if (!mask[byte / size])
                assert_int_equal(alone[byte], view.outputs == RS_OUTPUT_IDS ? 0xFF : 0);
    }
}

static void a_blended_surface_counts_from_an_alpha_of_one_half(void **state) {
    (void)state;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    rs_material_desc veil = blended(1, 1, 1, 1);
    veil.textures[RS_SLOT_BASE_COLOR] = alpha_ramp(scene);
    veil.roughness = 0.25F;
    place(scene, (rs_mesh){1}, veil, moved(0, 0, 1));
    rs_renderer *renderer =
        render(scene, square_view(8), RS_OUTPUT_COLOR | RS_OUTPUT_POSITION | RS_OUTPUT_ROUGHNESS);
    const float *position = read_output(renderer, RS_OUTPUT_POSITION);
    const float *roughness = read_output(renderer, RS_OUTPUT_ROUGHNESS);
    for (size_t p = 0; p < 8; p++) {
        assert_near(position[3 * p + 2], p < 4 ? 0 : 1, 1e-6);
        assert_near(roughness[p], p < 4 ? 0.5 : 0.25, 0);
    }
}

static void buffers_and_copies_tell_the_attributes_channels(void **state) {
    (void)state;
    uint64_t seed = 4;
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    set_random_attribute(scene, (rs_mesh){1}, &seed);
    rs_view view = square_view(3);
    view.outputs = RS_OUTPUT_ATTRIBUTE | RS_OUTPUT_MASK;
    rs_camera cameras[] = {view.camera, view.camera};
    cameras[1].eye[0] = 1;
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    assert_ok(rs_render_views(renderer, scene, &view, cameras, 2, &err), &err);
    const float *both = read_output(renderer, RS_OUTPUT_ATTRIBUTE);
    rs_buffer buffer;
    assert_ok(rs_renderer_output(renderer, RS_OUTPUT_MASK, &buffer, &err), &err);
    assert_true(buffer.channels == 0 && buffer.bytes == 18);

    rs_outputs *outputs = rs_renderer_take(renderer, NULL, &err);
    rs_outputs *copy = rs_outputs_copy_views(outputs, RS_OUTPUT_ATTRIBUTE, 1, 1, &err);
    float second[9 * CHANNELS];
    assert_ok(copy && rs_outputs_get(copy, RS_OUTPUT_ATTRIBUTE, &buffer, &err) &&
                  rs_outputs_read(copy, RS_OUTPUT_ATTRIBUTE, second, sizeof second, &err),
              &err);
    assert_true(buffer.channels == CHANNELS && buffer.bytes == sizeof second);
    assert_memory_equal(second, both + RS_COUNT_OF(second), sizeof second);
    rs_outputs_destroy(copy);
    rs_outputs_destroy(outputs);
}

static void assert_refused(bool ok, const char *why) {
    assert_false(ok);
    assert_contains(err.message, why);
}

static void a_scenes_attributes_have_one_width_until_they_are_taken_away(void **state) {
    (void)state;
    static const float values[] = {1, 2, 1, 2, 1, 2, 1, 2};
    rs_scene *scene = scene_of(square(), unlit(1, 1, 1));
    const rs_mesh shown = {1}, other = add_mesh(scene, square());
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_view view = square_view(1);
    view.outputs = RS_OUTPUT_ATTRIBUTE;
    assert_refused(rs_render(renderer, scene, &view, &err), "no values");
    assert_refused(rs_scene_set_attribute(scene, (rs_mesh){3}, 4, 1, values, &err), "id 3");
    assert_refused(rs_scene_set_attribute(scene, shown, 3, 1, values, &err), "has 4 vertices");
    assert_refused(rs_scene_set_attribute(scene, shown, 4, 0, values, &err), "a channel");
    assert_refused(rs_scene_set_attribute(scene, shown, 4, RS_MAX_CHANNELS + 1, values, &err),
                   "limit");

    assert_ok(rs_scene_set_attribute(scene, other, 4, 1, values, &err) &&
                  rs_render(renderer, scene, &view, &err),
              &err);
    assert_refused(rs_scene_set_attribute(scene, shown, 4, 2, values, &err), "have 1");
    assert_ok(rs_scene_set_attribute(scene, other, 4, 2, values, &err) &&
                  rs_scene_set_attribute(scene, shown, 4, 2, values, &err) &&
                  rs_render(renderer, scene, &view, &err),
              &err);
    assert_memory_equal(read_output(renderer, RS_OUTPUT_ATTRIBUTE), values, sizeof(float[2]));

    assert_ok(rs_scene_set_attribute(scene, shown, 0, 0, NULL, &err) &&
                  rs_render(renderer, scene, &view, &err),
              &err);
    assert_near(*(float *)read_output(renderer, RS_OUTPUT_ATTRIBUTE), 0, 0);
    assert_int_equal(rs_scene_describe(scene).attribute_channels, 2);
    assert_ok(rs_scene_set_attribute(scene, other, 0, 0, NULL, &err), &err);
    assert_int_equal(rs_scene_describe(scene).attribute_channels, 0);
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
}

int test_surface_outputs(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(position_uv_barycentrics_and_attribute_are_those_where_the_ray_hits),
        PIPELINE_TEST(barycentrics_and_attributes_follow_the_files_vertices_when_they_move_too),
        PIPELINE_TEST(a_position_far_from_the_origin_is_the_nearest_float),
        PIPELINE_TEST(roughness_metallic_and_emission_are_factors_times_their_maps),
        PIPELINE_TEST(normals_come_with_and_without_their_map_in_world_and_camera_space),
        PIPELINE_TEST(lines_and_points_have_weights_for_their_own_vertices_and_face_the_camera),
        PIPELINE_TEST(a_value_that_a_triangles_vertices_share_comes_out_exactly),
        PIPELINE_TEST(each_is_the_same_alone_in_bands_and_in_a_batch_and_zero_where_empty),
        PIPELINE_TEST(a_blended_surface_counts_from_an_alpha_of_one_half),
        PIPELINE_TEST(buffers_and_copies_tell_the_attributes_channels),
        PIPELINE_TEST(a_scenes_attributes_have_one_width_until_they_are_taken_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
