/* Coverage and depth against Mesa's llvmpipe, which also snaps to 1/256 pixel. */
#include <stdlib.h>

#include "gl_peer.h"
#include "random_scene.h"

enum { WIDTH = 256, HEIGHT = 128 };

static gl_peer *peer;

/* Of the pixels, in parts per thousand. */
typedef struct allowance {
    double other_triangle, other_depth;
} allowance;

static frame draw_with_peer(const rs_scene *scene, rs_view view) {
    frame image = {view.width, view.height, .pixels = (size_t)view.width * view.height};
    image.ids = test_array(image.pixels, sizeof *image.ids);
    image.depth = test_array(image.pixels, sizeof *image.depth);
    rs_error err;
    double ms = 0;
    uint32_t *numbers = test_array(image.pixels, sizeof *numbers);
    assert_ok(GL_PEER.load(peer, &(peer_frame){scene, &view, &view.camera, 1}, &err) &&
                  GL_PEER.draw(peer, &ms, &err) && GL_PEER.read(peer, numbers, &err) &&
                  peer_find_ids(scene, numbers, image.pixels, (int32_t(*)[2])image.ids, &err) &&
                  gl_peer_read_depth(peer, image.depth, &err),
              &err);
    return image;
}

static void check_against_peer(const rs_scene *scene, rs_view view, allowance allowed) {
    const frame ours = draw(scene, view), theirs = draw_with_peer(scene, view);
    size_t other_triangle = 0, other_depth = 0;
    for (size_t p = 0; p < ours.pixels; p++) {
        const pixel_id a = ours.ids[p], b = theirs.ids[p];
        if (a.instance != b.instance || a.triangle != b.triangle)
            other_triangle++;
        else if (!(fabsf(ours.depth[p] - theirs.depth[p]) <= 1e-3F * theirs.depth[p]))
            other_depth++;
    }
    assert_true(covered_pixels(&theirs) > theirs.pixels / 20);
    assert_in_range(other_triangle, 0, (size_t)(allowed.other_triangle * ours.pixels / 1000));
    assert_in_range(other_depth, 0, (size_t)(allowed.other_depth * ours.pixels / 1000));
}

/* Corners lie on half pixels, where neither rounds, and each triangle has a depth of its own. */
static void edges_through_pixel_centres_give_exactly_the_same_pixels(void **state) {
    (void)state;
    enum { COUNT = 900 };
    static const int reaches[] = {60, 14, 5}; /* half pixels; the small ones are nearest */
    uint64_t seed = 1;
    float(*corners)[3] = test_array(3 * COUNT, sizeof *corners);
    for (int t = 0; t < COUNT; t++) {
        const double distance = 4 - 2.0 * t / COUNT;
        const rs_dvec3 centre = random_point(&seed, 1);
        const int reach = reaches[3 * t / COUNT];
        for (int k = 0; k < 3; k++) {
            const rs_dvec3 offset = random_point(&seed, reach);
            float *corner = corners[3 * t + k];
            corner[0] = (float)(round(centre.x * (WIDTH - 60) + offset.x) * distance / HEIGHT);
            corner[1] = (float)(round(centre.y * (HEIGHT - 60) + offset.y) * distance / HEIGHT);
            corner[2] = (float)(4 - distance);
        }
    }
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera.fov_degrees = 90;
    view.cull = RS_CULL_NONE;
    check_against_peer(scene_of(loose_triangles((float *)corners, COUNT), two_sided()), view,
                       (allowance){0, 0});
}

/* The two round the transform differently and clip to different bounds, so a vertex may snap to a
 * neighbouring position. That shows on a few edges, and in the depth of faces seen edge on. */
static void random_clipped_triangles_give_the_same_ids_and_depth(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t seed = round;
        rs_scene *scene = new_scene();
        static const double sizes[] = {0.08, 0.3, 1.5};
        static const uint32_t counts[] = {2000, 300, 15};
        const rs_mesh mesh =
            add_mesh(scene, random_triangles(&seed, counts[round % 3], 2, sizes[round % 3]));
        place(scene, mesh, two_sided(), RS_IDENTITY);
        place(scene, mesh, two_sided(), after(scaled(-1, 0.8, 1), random_rotation(&seed)));
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera = (rs_camera){{0.5, 1, 2}, {0, 0, 0}, {0, 1, 0}, 60, .near_distance = 0.7};
        view.camera.far_distance = round < 3 ? 0 : 3.5;
        view.cull = round % 2 ? RS_CULL_BACK : RS_CULL_NONE;
        check_against_peer(scene, view, (allowance){1, 1});
    }
}

static void a_dense_closed_mesh_gives_the_same_ids_and_depth(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 100), unlit(1, 1, 1), RS_IDENTITY);
    rs_view view = plain_view(WIDTH, HEIGHT);
    view.camera.eye[0] = 0.3;
    view.cull = RS_CULL_BACK;
    check_against_peer(scene, view, (allowance){1, 1});
}

static int run_tests_with_peer(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(edges_through_pixel_centres_give_exactly_the_same_pixels),
        PIPELINE_TEST(random_clipped_triangles_give_the_same_ids_and_depth),
        PIPELINE_TEST(a_dense_closed_mesh_gives_the_same_ids_and_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv) {
    rs_error err;
    if (setenv("LIBGL_ALWAYS_SOFTWARE", "1", true) != 0) return EXIT_FAILURE;
    peer = gl_peer_open(GL_PEER_MESA, &err);
    if (!peer) {
        print_message("Skipped: %s\n", err.message);
        return TEST_SKIPPED;
    }
    print_message("The peer is %s\n", gl_peer_name(peer));
    const int status = run_on_backend(TEST_BACKEND, run_tests_with_peer, argc, argv);
    gl_peer_close(peer);
    return status;
}
