/* PNG and .npy files, and how they replace what was there. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/files/output_file.h"
#include "io/image/png_write.h"
#include "support/saved.h"

static bool write_new(const char *path, rs_error *err) {
    const rs_bytes parts[] = {{(const uint8_t *)"new ", 4}, {(const uint8_t *)"text", 4}};
    return rs_write_file(path, parts, 2, err);
}

static bool save(const char *name, rs_output output, rs_buffer images, rs_error *err) {
    return rs_buffer_save(&images, output, scratch_path(name), NULL, err);
}

static mode_t mode_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void png_holds_the_pixels_it_was_given(void **state) {
    (void)state;
    uint64_t seed = 1;
    uint8_t rgba[37 * 23 * 4];
    for (size_t i = 0; i < sizeof rgba; i++) rgba[i] = (uint8_t)random_bits(&seed);
    const int sizes[][2] = {{37, 23}, {1, 1}, {1, 851}, {851, 1}};
    for (int i = 0; i < 4; i++) {
        const int width = sizes[i][0], height = sizes[i][1];
        rs_error err;
        assert_ok(rs_write_png(scratch_path("noise.png"), rgba, width, height, &err), &err);
        uint8_t *read = read_saved_png("noise.png", width, height);
        assert_memory_equal(read, rgba, (size_t)width * height * 4);
        free(read);
    }
}

static void npy_states_its_type_and_shape(void **state) {
    (void)state;
    rs_error err;
    const int32_t values[] = {0, -1, 2, -3, 4, -5, 6, -7, 8, -9, 10, -11};
    assert_ok(save("a.npy", RS_OUTPUT_IDS, (rs_buffer){values, 48, 3, 2, .views = 1}, &err), &err);
    void *read = read_saved_npy("a.npy", "'<i4'", "(2, 3, 2)", 12);
    assert_memory_equal(read, values, sizeof values);
    free(read);
    assert_ok(save("a.npy", RS_OUTPUT_DEPTH, (rs_buffer){values, 48, 4, 3, .views = 0}, &err),
              &err);
    free(read_saved_npy("a.npy", "'<f4'", "(3, 4)", 12));
}

static void buffer_is_checked_and_its_views_get_an_axis(void **state) {
    (void)state;
    rs_error err;
    const float values[12] = {-1};
    assert_ok(save("b.npy", RS_OUTPUT_DEPTH, (rs_buffer){values, 48, 3, 2, .views = 2}, &err),
              &err);
    free(read_saved_npy("b.npy", "'<f4'", "(2, 2, 3)", 12));
    const rs_buffer one = {values, 48, 4, 3, .views = 1};
    assert_ok(save("b.npy", RS_OUTPUT_COLOR, one, &err), &err);
    free(read_saved_npy("b.npy", "'|u1'", "(3, 4, 4)", 12));

    assert_false(save("b.npy", RS_OUTPUT_NORMALS, one, &err));
    assert_contains(err.message, "has 48 bytes");
    assert_false(save("b.jpg", RS_OUTPUT_COLOR, one, &err));
    assert_contains(err.message, "no transparency");
    assert_false(save("b.png", RS_OUTPUT_DEPTH, one, &err));
    assert_contains(err.message, "a depth is -1");
    assert_false(
        save("b.npy", RS_OUTPUT_DEPTH, (rs_buffer){values, 48, 4, 3, .on_device = true}, &err));
    assert_contains(err.message, "host memory");
}

static void new_file_obeys_the_umask_and_old_file_keeps_its_permissions(void **state) {
    (void)state;
    rs_error err;
    const char *path = scratch_path("modes");
    const mode_t mask = umask(027);
    assert_ok(write_new(path, &err), &err);
    assert_int_equal(mode_of(path), S_IFREG | 0640);
    assert_int_equal(chmod(path, 0604), 0);
    assert_ok(write_new(path, &err), &err);
    assert_int_equal(mode_of(path), S_IFREG | 0604);
    umask(mask);
}

static void links_stay_links_even_before_their_file_exists(void **state) {
    (void)state;
    rs_error err;
    const char *target = scratch_text("links/target", "old"), *outer = scratch_path("outer");
    assert_int_equal(symlink("target", scratch_path("links/inner")), 0);
    assert_int_equal(symlink(scratch_path("links/inner"), outer), 0);
    for (int round = 0; round < 2; round++) {
        assert_ok(write_new(outer, &err), &err);
        assert_true(S_ISLNK(mode_of(outer)));
        assert_saved_text("links/target", "new text");
        assert_int_equal(count_saved("links"), 2);
        assert_int_equal(unlink(target), 0);
    }
}

static void failed_write_keeps_the_old_file_and_leaves_no_other(void **state) {
    (void)state;
    const char *path = scratch_text("full/kept", "old"), *fresh = scratch_path("full/fresh");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max}), 0);
    rs_error err;
    const bool written = write_new(fresh, &err) || write_new(path, &err);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_false(written);
    assert_int_equal(err.status, RS_ERR_IO);
    assert_contains(err.message, "full/kept: File too large");
    assert_saved_text("full/kept", "old");
    assert_int_equal(count_saved("full"), 1);
}

static void read_only_file_is_not_replaced(void **state) {
    (void)state;
    if (geteuid() == 0) skip(); /* root may write anything */
    const char *path = scratch_text("read-only", "old");
    assert_int_equal(chmod(path, 0444), 0);
    assert_false(write_new(path, NULL));
    assert_saved_text("read-only", "old");
}

static void impossible_paths_name_the_cause(void **state) {
    (void)state;
    scratch_text("folder/file", "");
    assert_int_equal(symlink("loop", scratch_path("loop")), 0);
    const char *const cases[][2] = {{"missing/file", "No such file"},
                                    {"folder", "Is a directory"},
                                    {"folder/file/inside", "Not a directory"},
                                    {"loop", "symbolic links"}};
    for (int i = 0; i < 4; i++) {
        rs_error err;
        assert_false(write_new(scratch_path(cases[i][0]), &err));
        assert_contains(err.message, cases[i][1]);
    }
}

static void longest_file_name_can_be_written(void **state) {
    (void)state;
    rs_error err;
    char name[256] = "";
    memset(name, 'n', 255);
    assert_ok(write_new(scratch_path(name), &err), &err);
    assert_saved_text(name, "new text");
}

static void assert_descriptor_received_text(int descriptor) {
    char text[16] = "";
    assert_int_equal(read(descriptor, text, sizeof text - 1), 8);
    assert_string_equal(text, "new text");
    close(descriptor);
}

static void pipes_and_open_files_are_written_in_place(void **state) {
    (void)state;
    rs_error err;
    const char *pipe_path = scratch_path("pipe");
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    const int reader = open(pipe_path, O_RDONLY | O_NONBLOCK);
    assert_ok(write_new(pipe_path, &err), &err);
    assert_descriptor_received_text(reader);

    const int held = open(scratch_text("held", "old"), O_RDONLY);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", held);
    assert_ok(write_new(path, &err), &err);
    assert_descriptor_received_text(held);
}

static void devices_are_written_to_and_report_their_errors(void **state) {
    (void)state;
    rs_error err;
    assert_ok(write_new("/dev/null", &err), &err);
    assert_true(S_ISCHR(mode_of("/dev/null")));
    assert_false(write_new("/dev/full", &err));
    assert_contains(err.message, "No space left");
}

static void saving_needs_a_frame_with_that_output(void **state) {
    (void)state;
    rs_error err;
    const char *path = scratch_text("frame.png", "old");
    rs_scene *scene = rs_scene_create(&err);
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = RS_BACKEND_CPU}, &err);
    assert_ok(scene && renderer, &err);
    assert_false(rs_renderer_save(renderer, RS_OUTPUT_COLOR, path, &err));
    assert_ok(rs_render(renderer, scene, &(rs_view){.width = 3, .height = 2}, &err), &err);
    assert_false(rs_renderer_save(renderer, RS_OUTPUT_DEPTH, path, &err));
    assert_false(rs_renderer_save(renderer, RS_OUTPUT_COLOR, NULL, &err));
    assert_false(rs_renderer_save(NULL, RS_OUTPUT_COLOR, path, &err));
    assert_saved_text("frame.png", "old");

    assert_ok(rs_renderer_save(renderer, RS_OUTPUT_COLOR, path, &err), &err);
    free(read_saved_png("frame.png", 3, 2));
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
}

static void any_bytes_can_be_saved_even_none(void **state) {
    (void)state;
    rs_error err;
    const char *path = scratch_path("bytes");
    assert_ok(rs_save_bytes("text and more", 4, path, &err), &err);
    assert_false(rs_save_bytes(NULL, 1, path, &err));
    assert_int_equal(err.status, RS_ERR_ARGUMENT);
    assert_false(rs_save_bytes("a", 1, NULL, NULL));
    assert_false(rs_save_bytes("a", 1, "", NULL));
    assert_saved_text("bytes", "text");
    assert_ok(rs_save_bytes(NULL, 0, path, &err), &err);
    assert_saved_text("bytes", "");
}

static void a_batch_of_one_keeps_its_first_axis(void **state) {
    (void)state;
    rs_error err;
    const char *path = scratch_path("depth.npy");
    const rs_view view = {.width = 3, .height = 2, .outputs = RS_OUTPUT_DEPTH};
    rs_scene *scene = rs_scene_create(&err);
    rs_renderer *renderer =
        rs_renderer_create(&(rs_renderer_desc){.backend = RS_BACKEND_CPU}, &err);
    assert_ok(scene && renderer, &err);
    assert_ok(rs_render_views(renderer, scene, &view, &view.camera, 1, &err), &err);
    assert_ok(rs_renderer_save(renderer, RS_OUTPUT_DEPTH, path, &err), &err);
    free(read_saved_npy("depth.npy", "<f4", "(1, 2, 3)", 6));
    assert_ok(rs_render(renderer, scene, &view, &err), &err);
    assert_ok(rs_renderer_save(renderer, RS_OUTPUT_DEPTH, path, &err), &err);
    free(read_saved_npy("depth.npy", "<f4", "(2, 3)", 6));
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_holds_the_pixels_it_was_given),
        cmocka_unit_test(npy_states_its_type_and_shape),
        cmocka_unit_test(buffer_is_checked_and_its_views_get_an_axis),
        cmocka_unit_test(new_file_obeys_the_umask_and_old_file_keeps_its_permissions),
        cmocka_unit_test(links_stay_links_even_before_their_file_exists),
        cmocka_unit_test(failed_write_keeps_the_old_file_and_leaves_no_other),
        cmocka_unit_test(read_only_file_is_not_replaced),
        cmocka_unit_test(impossible_paths_name_the_cause),
        cmocka_unit_test(longest_file_name_can_be_written),
        cmocka_unit_test(pipes_and_open_files_are_written_in_place),
        cmocka_unit_test(devices_are_written_to_and_report_their_errors),
        cmocka_unit_test(saving_needs_a_frame_with_that_output),
        cmocka_unit_test(any_bytes_can_be_saved_even_none),
        cmocka_unit_test(a_batch_of_one_keeps_its_first_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
