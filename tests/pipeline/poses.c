/* Meshes that deform on the device, against rigid ones that are built in the same shape. */
#include "groups.h"
#include "support/gltf_arrays.h"
#include "world_frames.h"

enum { SIDE = 49, VERTICES = SIDE * SIDE, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) }; /* 3 levels */
enum { TURN, BULGE, STRETCH }; /* the sheet's animations */

static const float DISTANCE = 64;

static rs_dvec3 on_sheet(size_t vertex) {
    const size_t column = vertex % SIDE, row = vertex / SIDE;
    return (rs_dvec3){((double)column - 24) / 32, ((double)row - 24) / 32, 0};
}

static double bulge(rs_dvec3 point) {
    return point.x * point.y;
}

static uint32_t *sheet_indices(void) {
    static const uint32_t corners[6] = {0, 1, SIDE, SIDE, 1, SIDE + 1};
    uint32_t *indices = test_array(TRIANGLES, 3 * sizeof *indices);
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++)
        indices[i] = i / 6 / (SIDE - 1) * SIDE + i / 6 % (SIDE - 1) + corners[i % 6];
    return indices;
}

/* A one-sided sheet at the origin that faces +Z, after a rigid triangle and a small deforming one.
 * Its one joint rests far to the side, turned away, and comes back in animation TURN. */
static rs_scene *load_sheet(void) {
    rs_vec3 *vectors = test_array(VERTICES, sizeof(rs_vec3[3]));
    rs_vec4 *weights = test_array(VERTICES, sizeof *weights);
    for (size_t i = 0; i < VERTICES; i++) {
        const rs_dvec3 p = on_sheet(i);
        vectors[i] = rs_v3(DISTANCE - (float)p.x, (float)p.y, 0);
        vectors[VERTICES + i] = rs_v3(-0.6F, 0, -0.8F);
        vectors[(size_t)2 * VERTICES + i].z = (float)-bulge(p);
        weights[i].x = 1;
    }
    gltf_arrays arrays = {0};
    for (size_t i = 0; i < 3; i++)
        add_array(&arrays, GLTF_FLOATS, 3, vectors + i * VERTICES, VERTICES * sizeof *vectors);
    add_array(&arrays, GLTF_BYTES, 4, test_array(VERTICES, 4), (size_t)VERTICES * 4);
    add_array(&arrays, GLTF_FLOATS, 4, weights, VERTICES * sizeof *weights);
    add_array(&arrays, GLTF_INTS, 1, sheet_indices(), TRIANGLES * sizeof(uint32_t[3]));
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 4, 0, 0, 0, 1, 0, 1, 0, 0);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 1, 1, 1, -2, 1, 1);
    ADD_FLOATS(&arrays, 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -DISTANCE, 0, 0, 1);
    return load_scene(write_with_arrays(
        &arrays,
        "'nodes':[{'mesh':0,'translation':[0,99,0]},{'mesh':1,'translation':[0,99,0]},"
        "{'mesh':2,'skin':0},{'children':[4]},{}],'skins':[{'joints':[4],'inverseBindMatrices':11}]"
        ","
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},"
        "{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}]},"
        "{'primitives':[{'attributes':{'POSITION':1,'NORMAL':2,'JOINTS_0':4,'WEIGHTS_0':5},"
        "'indices':6,'targets':[{'POSITION':3}]}]}],"
        "'animations':[" ANIMATION(
            4, rotation, LINEAR, 7,
            8) ","
               "{'channels':[{'sampler':0,'target':{'node':4,'path':'rotation'}},"
               "{'sampler':1,'target':{'node':2,'path':'weights'}}],"
               "'samplers':[{'input':7,'output':8},{'input':7,'output':9}]},"
               "{'channels':[{'sampler':0,'target':{'node':4,'path':'rotation'}},"
               "{'sampler':1,'target':{'node':3,'path':'scale'}}],"
               "'samplers':[{'input':7,'output':8},{'input':7,'output':10}]}]"));
}

static rs_view sheet_view(void) {
    rs_view view = plain_view(96, 96);
    view.camera.eye[0] = 0.7;
    view.camera.near_distance = 1;
    return view;
}

static void assert_shows_sheet(const frame *image, double height) {
    rs_vec3 *positions = test_array(VERTICES, sizeof *positions);
    for (size_t i = 0; i < VERTICES; i++) {
        const rs_dvec3 p = on_sheet(i);
        positions[i] = rs_v3((float)p.x, (float)p.y, (float)(height * bulge(p)));
    }
    const rs_mesh_desc mesh = {VERTICES, TRIANGLES, sheet_indices(), .positions = &positions->x};
    const frame rigid = draw(scene_of(mesh, unlit(1, 1, 1)), sheet_view());
    assert_true(covered_pixels(&rigid) > 1500);
    for (size_t i = 0; i < rigid.pixels; i++) {
        assert_int_equal(image->ids[i].triangle, rigid.ids[i].triangle);
        assert_near(image->depth[i], rigid.depth[i], 1e-4);
    }
}

static void culling_follows_a_mesh_that_leaves_its_box_and_turns_around(void **state) {
    (void)state;
    rs_scene *scene = load_sheet();
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_view view = sheet_view();
    view.count_work = true;
    frame image = draw_with(renderer, scene, view);
    assert_int_equal(covered_pixels(&image), 0);
    const rs_tally clusters = rs_renderer_report(renderer).work.clusters;
    assert_int_equal(clusters.facing_away, clusters.submitted - 2); /* so the cones are tight */

    for (uint32_t animation = TURN; animation <= BULGE; animation++) {
        animate(scene, animation, 1);
        image = draw_with(renderer, scene, view);
        assert_shows_sheet(&image, animation == BULGE);
    }
    assert_int_equal(rs_renderer_describe(renderer).uploads, 1);
}

static void normals_turn_with_the_surface_even_in_a_mirror(void **state) {
    (void)state;
    rs_scene *scene = load_sheet();
    const struct {
        uint32_t animation;
        rs_dvec3 normal;
    } cases[] = {{TURN, {0.6, 0, 0.8}}, {STRETCH, rs_dnormalize((rs_dvec3){0.6 / -2, 0, 0.8})}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        animate(scene, cases[i].animation, 1);
        const frame image = draw(scene, sheet_view());
        const float *n = image.normals[48 * 96 + 48];
        assert_near(rs_dlength(rs_dsub((rs_dvec3){n[0], n[1], n[2]}, cases[i].normal)), 0, 1e-4);
    }
}

static void a_posed_world_has_its_scenes_bounds_and_ground(void **state) {
    (void)state;
    rs_scene *scene = load_sheet();
    for (uint32_t i = 0; i < 2; i++) assert_true(rs_scene_set_visible(scene, i, false, NULL));
    const rs_worlds named = {1, .instances = (const uint32_t[]){2}, .instance_count = 1,
                             .visible = floats((const float[]){1})};
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    for (int step = 0; step < 4; step++) {
        animate(scene, BULGE, step / 2 ? 0.8 : 0.9);
        const rs_worlds *worlds = step % 2 ? &(rs_worlds){.count = 1} : &named;
        const rs_subject subject = rs_scene_subject(scene);
        rs_view view = plain_view(48, 48);
        for (int i = 0; i < 3; i++) {
            view.camera.target[i] = (subject.bounds_min[i] + subject.bounds_max[i]) / 2;
            view.camera.eye[i] = view.camera.target[i] + i + 0.5;
        }
        const frame grounded = draw(scene, over_ground(view));
        assert_same_ground(draw_worlds(renderer, scene, over_ground(view), worlds).views,
                           &grounded);
        view.shading = RS_SHADING_DEPTH;
        const frame alone = draw(scene, view);
        assert_true(covered_pixels(&alone) > 100);
        assert_same_frame(draw_worlds(renderer, scene, view, worlds).views, &alone);
    }
}

static bool has_posed(const rs_renderer *renderer) {
    const rs_frame_report report = rs_renderer_report(renderer);
    for (uint32_t i = 0; i < report.kernel_count; i++)
        if (strcmp(report.kernels[i].name, "pose_vertex") == 0) return true;
    return false;
}

static void meshes_deform_only_after_a_new_pose_or_upload(void **state) {
    (void)state;
    rs_scene *scene = load_sheet();
    rs_renderer *renderer = new_renderer((rs_renderer_desc){0});
    rs_view view = sheet_view();
    view.time_kernels = true;
    animate(scene, BULGE, 1);
    const frame first = draw_with(renderer, scene, view);
    assert_true(has_posed(renderer));
    animate(scene, BULGE, 7);
    draw_with(renderer, scene, view);
    assert_false(has_posed(renderer));

    draw_with(renderer, scene_of(square(), two_sided()), view);
    const frame again = draw_with(renderer, scene, view);
    assert_same_frame(&first, &again);
}

static void vertices_that_coincide_at_rest_can_part(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    ADD_FLOATS(&arrays, 3, -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0);
    ADD_FLOATS(&arrays, 3, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(&arrays, 3, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0);
    const rs_scene *scene = load_scene(write_with_arrays(
        &arrays,
        "'nodes':[{'mesh':0,'weights':[1]}]," ONE_PRIMITIVE(
            "'attributes':{'POSITION':1,'NORMAL':3},'targets':[{'POSITION':2,'NORMAL':4}]")));
    const frame image = draw(scene, square_view(16));
    assert_int_equal(covered_pixels(&image), image.pixels);
    assert_near(image.normals[0][1], sqrt(0.5), 1e-5);
}

static void poses_have_the_same_bits_on_both_back_ends(void **state) {
    (void)state;
    rs_scene *scene = load_sheet();
    rs_renderer *cpu = new_renderer((rs_renderer_desc){.backend = RS_BACKEND_CPU, .threads = 1});
    for (uint32_t animation = TURN; animation <= STRETCH; animation++) {
        animate(scene, animation, 0.83);
        const frame tested = draw(scene, sheet_view()), other = draw_with(cpu, scene, sheet_view());
        assert_true(covered_pixels(&other) > 500);
        assert_same_geometry(&tested, &other);
    }
}

/* One pixel, well inside the triangle of write_gltf. */
static frame draw_corner(const rs_scene *scene) {
    rs_view view = pixel_view(1, 1);
    view.camera =
        (rs_camera){.eye = {0.25, 0.25, 4}, .target = {0.25, 0.25, 0}, .ortho_height = 0.1};
    return draw(scene, view);
}

/* The first target has no alpha. Blue would pass 1, and is clamped before the factor halves it. */
static void targets_change_colour_and_alpha(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 3, 1, 0, 0.5F, 1, 0, 0.5F, 1, 0, 0.5F);
    ADD_FLOATS(&arrays, 3, -1, 1, 2, -1, 1, 2, -1, 1, 2);
    ADD_FLOATS(&arrays, 4, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, -1);
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 1, 0, 0, 0, 1);
    rs_scene *scene = load_scene(write_with_arrays(
        &arrays,
        "'meshes':[{'weights':[0.5,0],'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1},"
        "'material':0,'targets':[{'COLOR_0':2},{'COLOR_0':3}]}]}],'materials':[{'alphaMode':"
        "'BLEND','pbrMetallicRoughness':{'baseColorFactor':[1,1,0.5,1]},'extensions':{"
        "'KHR_materials_unlit':{}}}],'animations':[" ANIMATION(0, weights, LINEAR, 4, 5) "]"));
    const frame rest = draw_corner(scene);
    assert_color(&rest, 0, (rs_dvec3){0.5, 0.5, 0.5}, 1);
    assert_int_equal(rest.color[0][3], 255);
    animate(scene, 0, 0.25);
    const frame faded = draw_corner(scene);
    assert_color(&faded, 0, (rs_dvec3){1, 0, 0.25}, 1);
    assert_near(faded.color[0][3], 0.75 * 255, 1);
}

static void targets_move_either_set_of_texture_coordinates(void **state) {
    (void)state;
    for (uint32_t set = 0; set < 2; set++) {
        gltf_arrays arrays = {0};
        ADD_FLOATS(&arrays, 2, 0.25F, 0, 0.25F, 0, 0.25F, 0);
        ADD_FLOATS(&arrays, 2, 0.5F, 0, 0.5F, 0, 0.5F, 0);
        ADD_FLOATS(&arrays, 1, 0, 1);
        ADD_FLOATS(&arrays, 1, 0, 1);
        rs_scene *scene = load_scene(write_with_arrays(
            &arrays,
            "'meshes':[{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,"
            "'TEXCOORD_1':1},'material':0,'targets':[{'TEXCOORD_0':2,'TEXCOORD_1':2}]}]}],"
            "'materials':[{'alphaMode':'BLEND'}],'animations':[" ANIMATION(0, weights, LINEAR, 3,
                                                                           4) "]"));
        rs_texture ramp = alpha_ramp(scene);
        ramp.uv_set = set;
        ramp.transform[0] = ramp.transform[3] = 1;
        scene->materials.items[0].textures[RS_SLOT_BASE_COLOR] = ramp;
        assert_near(draw_corner(scene).color[0][3], 255 * ramp_at(0.5), 2);
        animate(scene, 0, 0.25);
        assert_near(draw_corner(scene).color[0][3], 255 * ramp_at(0.375), 2);
    }
}

/* At rest its node has no size. A spot of 1 candela gives pi times less to matte white, 1 away. */
static void a_light_follows_its_node(void **state) {
    (void)state;
    gltf_arrays arrays = {0};
    ADD_FLOATS(&arrays, 1, 0, 1);
    ADD_FLOATS(&arrays, 3, 0.25F, 0.25F, 1, 0.25F, 0.25F, 2);
    ADD_FLOATS(&arrays, 3, 1, 1, 1, 1, 1, 1);
    rs_scene *scene = load_scene(write_with_arrays(
        &arrays,
        WITH_MATERIAL(
            "'pbrMetallicRoughness':{'metallicFactor':0},'extensions':{'KHR_materials_specular':{'"
            "specularFactor':0}}") ",'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot',"
                                   "'spot':{}}]}},"
                                   "'nodes':[{'mesh':0},{'scale':[0,0,0],'extensions':{'KHR_lights_"
                                   "punctual':{'light':0}}}],"
                                   "'animations':[{'channels':[{'sampler':0,'target':{'node':1,'"
                                   "path':'translation'}},"
                                   "{'sampler':1,'target':{'node':1,'path':'scale'}}],"
                                   "'samplers':[{'input':1,'output':2},{'input':1,'output':3}]}]"));
    for (int distance = 1; distance <= 2; distance++) {
        animate(scene, 0, distance - 1);
        const frame image = draw_corner(scene);
        const double light = 1 / (M_PI * distance * distance);
        assert_color(&image, 0, (rs_dvec3){light, light, light}, 1);
    }
}

/* The triangle lies in the right half of a view that is 4 by 1 at its distance. A square image of
 * 64 pixels has 16 to a unit, so the triangle is half of 16 by 16. */
static void a_narrow_image_shows_all_that_a_wide_camera_does(void **state) {
    (void)state;
    const rs_scene *scene = load_scene(write_gltf(
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.927295218,'aspectRatio':4,"
        "'znear':0.1}},{'type':'orthographic','orthographic':{'xmag':2,'ymag':0.5,'znear':0,"
        "'zfar':7}}],'nodes':[{'mesh':0},{'camera':0,'translation':[-1,0.51,1]},"
        "{'camera':1,'translation':[-1,0.51,1]}]",
        NULL, 0));
    static const uint32_t sizes[][2] = {{64, 64}, {64, 128}, {64, 16}, {128, 16}};
    for (uint32_t i = 0; i < 2 * RS_COUNT_OF(sizes); i++) {
        rs_view view = plain_view(sizes[i / 2][0], sizes[i / 2][1]);
        assert_true(rs_scene_camera(scene, i % 2, &view.camera, NULL, NULL));
        const frame image = draw(scene, view);
        assert_near((double)covered_pixels(&image), 128, 8);
        rs_opencv_camera opencv;
        assert_true(rs_camera_to_opencv(&view.camera, view.width, view.height, &opencv, NULL));
        assert_near(opencv.fx, 16, 1e-6);
    }
}

int test_poses(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(culling_follows_a_mesh_that_leaves_its_box_and_turns_around),
        PIPELINE_TEST(normals_turn_with_the_surface_even_in_a_mirror),
        PIPELINE_TEST(a_posed_world_has_its_scenes_bounds_and_ground),
        PIPELINE_TEST(meshes_deform_only_after_a_new_pose_or_upload),
        PIPELINE_TEST(vertices_that_coincide_at_rest_can_part),
        PIPELINE_TEST(poses_have_the_same_bits_on_both_back_ends),
        PIPELINE_TEST(targets_change_colour_and_alpha),
        PIPELINE_TEST(targets_move_either_set_of_texture_coordinates),
        PIPELINE_TEST(a_light_follows_its_node),
        PIPELINE_TEST(a_narrow_image_shows_all_that_a_wide_camera_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
