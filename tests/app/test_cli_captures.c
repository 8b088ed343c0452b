/* render and batch from the cameras of a capture, and the flags for lenses and scenes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/batch.h"
#include "support/gltf_fixture.h"
#include "support/saved.h"

#define WALL "render wall.obj" QUICK
#define CAMERAS "1 PINHOLE 8 6 9 9 4 3\n2 PINHOLE 6 8 9 9 3 4\n"

/* From either side, the wall is as far away as the camera is from the origin. */
static int write_inputs(void **state) {
    (void)state;
    const char *wall = "v -99 -99 0\nv 99 -99 0\nv 0 99 0\nf 1 2 3\nf 3 2 1\n";
    scratch_text("wall.obj", wall);
    scratch_text("models/wall.obj", wall);
    scratch_text("room.json", "{\"version\": 1, \"materials\": {\"paint\": {\"two_sided\": true}},"
                              "\"objects\": [{\"shape\": \"box\", \"material\": \"paint\"}]}");
    scratch_text("project/sparse/0/cameras.txt", CAMERAS);
    scratch_text("project/sparse/0/images.txt",
                 "1 1 0 0 0 0 0 1 1 a.jpg\n\n2 1 0 0 0 0 0 2 2 b.png\n\n"
                 "3 1 0 0 0 0 0 nan 1 c.jpg\n\n4 1 0 0 0 0 0 4 1 d.v2.JPG\n\n");
    return 0;
}

static void assert_wall_at(const char *name, const char *shape, double distance) {
    float *depth = read_saved_npy(name, "'<f4'", shape, 48);
    for (int i = 0; i < 48; i++) assert_near(depth[i], distance, 1e-4);
    free(depth);
}

static void views_keep_their_sizes_and_numbers_past_a_lost_pose(void **state) {
    (void)state;
    const outcome result = run_rastrum(WALL "--views project --depth first/{view}.npy");
    assert_status(result, 0);
    assert_contains(result.err, "warning: project/sparse/0/images.txt: view 2 is left out");
    assert_wall_at("first/0.npy", "(6, 8)", 1);
    assert_wall_at("first/1.npy", "(8, 6)", 2);
    assert_wall_at("first/3.npy", "(6, 8)", 4);
    assert_int_equal(count_saved("first"), 4);
    assert_status(run_rastrum(WALL "--views project --depth first/{view}.npy"), 0);

    assert_status(run_rastrum(WALL "--views first/cameras.json --depth again/{view}{name}.npy"), 0);
    assert_same_file("first/1.npy", "again/1b.npy");
    assert_same_file("first/3.npy", "again/3d.v2.npy");
}

static void one_view_of_a_file_gets_the_folders_that_its_name_has(void **state) {
    (void)state;
    assert_status(run_rastrum(WALL "--views project --view 1 --depth one/{name}/depth.npy"), 0);
    assert_wall_at("one/b/depth.npy", "(8, 6)", 2);
    assert_status(run_rastrum(WALL "--views project --view 3 --depth one/{view}/depth.npy"), 0);
    assert_wall_at("one/3/depth.npy", "(6, 8)", 4);
}

static void a_photographs_name_stays_a_plain_and_distinct_name(void **state) {
    (void)state;
    static const char *const names[][2] = {{"../../up.jpg", "_._.._up"}, {"/root.jpg", "_root"},
                                           {"left\\0.png", "left_0"},    {"..", "_."},
                                           {"{view}.jpg", "{view}"},     {"-r %s.jpg", "_r %s"},
                                           {"same.jpg", "same_6"},       {"SAME.png", "SAME_7"}};
    char images[1024], *end = images;
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        end += snprintf(end, 128, "%zu 1 0 0 0 0 0 %zu 1 %s\n\n", i, i + 1, names[i][0]);
    scratch_text("odd/cameras.txt", CAMERAS);
    scratch_text("odd/images.txt", images);
    assert_status(run_rastrum(WALL "--views odd --depth named/{name}/depth.npy"), 0);
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        assert_wall_at(formatted("named/%s/depth.npy", names[i][1]), "(6, 8)", (double)i + 1);
    assert_int_equal(count_saved("named"), RS_COUNT_OF(names) + 1);
}

static void the_photographs_and_the_model_are_not_overwritten(void **state) {
    (void)state;
    scratch_text("project/images/b.png", "photograph");
    outcome result = run_rastrum(WALL "--views project -o project/images/{name}.png");
    assert_status(result, 1);
    assert_contains(result.err, "would overwrite the photograph project/images/b.png");
    assert_saved_text("project/images/b.png", "photograph");
    assert_int_equal(count_saved("project/images"), 1);

    assert_int_equal(symlink("project/sparse/0/cameras.txt", scratch_path("link.json")), 0);
    result = run_rastrum(WALL "--views project -o {name}.png --save-cameras link.json");
    assert_status(result, 1);
    assert_saved_text("project/sparse/0/cameras.txt", CAMERAS);
    assert_refused(run_rastrum(WALL "-o {name}.png"), 2, "needs --views");
}

/* As NeRF's, it leaves the extensions out. */
static void write_transforms(const char *path, const char *first, const char *second) {
    const char *pose = "\"transform_matrix\": [[1,0,0,0],[0,1,0,0],[0,0,1,";
    scratch_text(path, formatted("{\"fl_x\": 9, \"w\": 8, \"h\": 6, \"frames\": ["
                                 "{\"file_path\": \"%s\", %s1]]}, {\"file_path\": \"%s\", %s2]]}]}",
                                 first, pose, second, pose));
}

static void a_view_alone_has_the_name_that_it_has_among_the_others(void **state) {
    (void)state;
    write_transforms("pair.json", "left/r_0", "right/r_0");
    write_transforms("twins.json", "a.jpg", "a.png");
    for (int view = 0; view < 2; view++) {
        assert_status(
            run_rastrum(WALL "--views pair.json --view %d --depth alone/{name}.npy", view), 0);
        assert_status(
            run_rastrum(WALL "--views twins.json --view %d --depth alone/{name}.npy", view), 0);
    }
    assert_wall_at("alone/left_r_0.npy", "(6, 8)", 1);
    assert_wall_at("alone/right_r_0.npy", "(6, 8)", 2);
    assert_wall_at("alone/a_0.npy", "(6, 8)", 1);
    assert_wall_at("alone/a_1.npy", "(6, 8)", 2);
    assert_sums(
        run_rastrum(
            "batch models -o right --views pair.json --view 1 --photo-names --outputs depth" QUICK),
        0, "1 rendered");
    assert_wall_at("right/wall.obj/depth_right_r_0.npy", "(6, 8)", 2);
}

static void no_spelling_of_an_output_overwrites_a_photograph(void **state) {
    (void)state;
    write_transforms("nerf/transforms.json", "./train/r_0", "./train/r_1");
    scratch_text("nerf/train/r_1.png", "photograph");
    scratch_text("nerf/train/r_0.jpeg", "photograph");
    assert_int_equal(symlink("nerf/train", scratch_path("shortcut")), 0);
    assert_int_equal(symlink("nerf/transforms.json", scratch_path("linked.json")), 0);
#define NERF "--backend cpu --views nerf/transforms.json "
    static const char *const lines[] = {
        WALL NERF "-o nerf/train/r_{view}.png",
        WALL NERF "-o nerf/train/r_{view}.jpeg",
        WALL NERF "-o new/{view}.png --mask shortcut/r_{view}.png",
        WALL NERF "--view 1 -o nerf/../nerf/train/r_1.png",
        WALL NERF "--view 0 -o nerf/train/r_1.png",
        WALL "--backend cpu --views linked.json -o nerf/train/r_{view}.png",
        "profile wall.obj --frames 1 --heat-map nerf/train/r_1.png" QUICK NERF};
    for (size_t i = 0; i < RS_COUNT_OF(lines); i++)
        assert_refused(run_rastrum("%s", lines[i]), 1, "would overwrite the photograph");
    assert_saved_text("nerf/train/r_1.png", "photograph");
    assert_saved_text("nerf/train/r_0.jpeg", "photograph");
    assert_int_equal(count_saved("nerf/train"), 2);
    assert_int_not_equal(access(scratch_path("new"), F_OK), 0);
    for (int run = 0; run < 2; run++)
        assert_status(run_rastrum(WALL NERF "-o nerf/train/r_{view}_render.png"), 0);
}

static void missing_photographs_are_drawn_once_and_again_when_deleted(void **state) {
    (void)state;
    write_transforms("fresh/transforms.json", "./train/r_0", "./train/r_1");
#define FRESH WALL "--backend cpu --views fresh/transforms.json -o fresh/train/r_{view}.png"
    assert_status(run_rastrum(FRESH), 0);
    assert_refused(run_rastrum(FRESH), 1, "delete the images there if they are earlier renders");
    assert_int_equal(unlink(scratch_path("fresh/train/r_0.png")), 0);
    assert_int_equal(unlink(scratch_path("fresh/train/r_1.png")), 0);
    assert_status(run_rastrum(FRESH), 0);
}

static void a_batch_names_its_files_likewise_and_resumes(void **state) {
    (void)state;
#define BATCH "batch models -o out --views project --outputs depth" QUICK
    assert_sums(run_rastrum(BATCH), 0, "1 rendered");
    assert_wall_at("out/wall.obj/depth_003.npy", "(6, 8)", 4);
    assert_sums(run_rastrum(BATCH), 0, "0 rendered, 1 done before");
    assert_sums(run_rastrum(BATCH "--photo-names"), 0, "1 rendered");
    assert_wall_at("out/wall.obj/depth_b.npy", "(8, 6)", 2);
    assert_int_equal(count_saved("out/wall.obj"), 5);
    assert_sums(run_rastrum(BATCH "--photo-names"), 0, "0 rendered, 1 done before");

    scratch_text("project/sparse/0/cameras.txt", CAMERAS "# edited\n");
    assert_sums(run_rastrum(BATCH "--photo-names"), 0, "1 rendered");
    scratch_text("out/wall.obj/depth_c.npy", "mine");
    assert_status(run_rastrum(BATCH), 1);
    assert_saved_text("out/wall.obj/depth_c.npy", "mine");
}

/* From the middle of a cube whose sides are 1 away, a ray's length shows its direction. */
static void assert_depth_in_room(const char *flags, int x, int y, double expected) {
    assert_status(run_rastrum("render room.json --eye 0,0,0 --target 0,0,-1 --size 9x5 --depth "
                              "room.npy --save-cameras used.json %s",
                              flags),
                  0);
    float *depth = read_saved_npy("room.npy", "'<f4'", "(5, 9)", 45);
    assert_near(depth[9 * y + x], expected, 2e-3);
    free(depth);
    assert_status(run_rastrum("render room.json --views used.json --depth again.npy"), 0);
    assert_same_file("room.npy", "again.npy");
}

static void flags_choose_the_lens_and_the_depth_and_saved_cameras_keep_them(void **state) {
    (void)state;
    const double degree = M_PI / 180;
    assert_depth_in_room("--fov 90", 6, 2, 1);
    assert_depth_in_room("--fov 90 --ray-depth", 6, 2, hypot(1, 0.8));
    assert_depth_in_room("--fov 90 --distortion 2.4 --ray-depth", 6, 2, hypot(1, 0.5));
    assert_depth_in_room("--fov 90 --lens fisheye --ray-depth", 5, 2, 1 / cos(0.4));
    assert_depth_in_room("--fisheye 75", 8, 2, 1 / tan(60 * degree));
    assert_depth_in_room("--fisheye 150", 8, 2, 1 / sin(120 * degree));
    assert_depth_in_room("--panorama", 0, 2, 1 / cos(20 * degree));
    assert_depth_in_room("--panorama", 4, 0, 1 / sin(72 * degree));
}

static void profile_takes_a_lens_and_wrong_flags_are_named(void **state) {
    (void)state;
    const outcome result =
        run_rastrum("profile room.json --size 8x8 --frames 1 --fisheye 180 --json -" QUICK);
    assert_status(result, 0);
    assert_contains(result.out, "\"lens_model\": \"fisheye\"");
    static const char *const cases[][2] = {{"--fisheye 400", "from 1 to 360"},
                                           {"--lens tele", "equirectangular"},
                                           {"--lens fov --distortion 1,2", "has 1 parameters"},
                                           {"--distortion 0.1,", "up to 12 numbers"},
                                           {"--panorama --fov 40", "--fov"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_refused(run_rastrum(WALL "-o a.png %s", cases[i][0]), 2, cases[i][1]);
}

static void scene_chooses_among_those_that_info_lists(void **state) {
    (void)state;
    const char *path = write_gltf("'nodes':[{'mesh':0},{'mesh':0},{'mesh':0}],'scenes':[{'name':"
                                  "'Day','nodes':[0]},{'name':'Night','nodes':[1,2]}]",
                                  NULL, 0);
    assert_contains(run_rastrum("info %s", path).out, "1\tNight");
    assert_contains(run_rastrum("info %s --json", path).out, "\"instances\": 1,");
    const outcome night = run_rastrum("info %s --json --scene Night", path);
    assert_contains(night.out, "\"instances\": 2,");
    assert_contains(night.out, "\"scene_names\": [\"Day\", \"Night\"]");
    assert_refused(run_rastrum("info %s --scene 2", path), 1, "\"Night\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_keep_their_sizes_and_numbers_past_a_lost_pose),
        cmocka_unit_test(one_view_of_a_file_gets_the_folders_that_its_name_has),
        cmocka_unit_test(a_photographs_name_stays_a_plain_and_distinct_name),
        cmocka_unit_test(the_photographs_and_the_model_are_not_overwritten),
        cmocka_unit_test(a_view_alone_has_the_name_that_it_has_among_the_others),
        cmocka_unit_test(no_spelling_of_an_output_overwrites_a_photograph),
        cmocka_unit_test(missing_photographs_are_drawn_once_and_again_when_deleted),
        cmocka_unit_test(a_batch_names_its_files_likewise_and_resumes),
        cmocka_unit_test(flags_choose_the_lens_and_the_depth_and_saved_cameras_keep_them),
        cmocka_unit_test(profile_takes_a_lens_and_wrong_flags_are_named),
        cmocka_unit_test(scene_chooses_among_those_that_info_lists),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
