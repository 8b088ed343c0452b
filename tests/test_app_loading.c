/* What the program adds to a load: the progress bar, and surviving a file that shrinks. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "app/loading.h"
#include "support/test.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
#define ERASE "\r\033[K"

static bool dawdle_at_first(void *user, double fraction) {
    (void)user;
    if (fraction == 0) usleep(600000);
    return true;
}

/* What a load writes to standard error when that is `sink`, whose other end is `source`. */
static const char *messages_of_load(int sink, int source, bool slow) {
    const char *path = scratch_text("model.obj", "mtllib absent.mtl\n" TRIANGLE);
    const int usual = dup(STDERR_FILENO);
    assert_int_equal(dup2(sink, STDERR_FILENO), STDERR_FILENO);
    rs_error err;
    rs_scene *scene = load_files(
        &path, 1, &(rs_load_options){.on_progress = slow ? dawdle_at_first : NULL}, NULL, &err);
    assert_int_equal(dup2(usual, STDERR_FILENO), STDERR_FILENO);
    close(usual);
    close(sink);
    assert_ok(scene, &err);
    rs_scene_destroy(scene);

    static char text[4096];
    size_t size = 0;
    for (ssize_t got; (got = read(source, text + size, sizeof text - 1 - size)) > 0;) size += got;
    text[size] = '\0';
    close(source);
    return text;
}

static const char *messages_on_terminal(unsigned short columns, bool slow) {
    const int source = posix_openpt(O_RDWR | O_NOCTTY);
    if (source < 0) skip();
    assert_true(grantpt(source) == 0 && unlockpt(source) == 0);
    assert_int_equal(ioctl(source, TIOCSWINSZ, &(struct winsize){.ws_col = columns}), 0);
    assert_int_equal(setenv("TERM", "xterm", 1), 0);
    return messages_of_load(open(ptsname(source), O_WRONLY | O_NOCTTY), source, slow);
}

static void a_long_load_shows_a_bar_that_fits_and_makes_way(void **state) {
    (void)state;
    const char *text = messages_on_terminal(20, true);
    assert_contains(text, ERASE "loading [....]   0%" ERASE);
    assert_contains(text, ERASE "rastrum: warning: ");
    assert_in_set(text[strlen(text) - 1], ((uintmax_t[]){'\n', 'K'}), 2);
}

static void a_short_load_shows_no_bar(void **state) {
    (void)state;
    assert_null(strstr(messages_on_terminal(80, false), ERASE));
}

static void a_pipe_gets_no_bar(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const char *text = messages_of_load(ends[1], ends[0], true);
    assert_contains(text, "warning");
    assert_null(strchr(text, '\r'));
}

static bool shorten_once_begun(void *path, double fraction) {
    return fraction == 0 || truncate(path, 0) == 0;
}

static const char *write_large_obj(size_t megabytes) {
    const char *path = scratch_path("large.obj");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (size_t i = 0; i < 1000 * megabytes; i++)
        assert_int_equal(fprintf(file, "#%998s\n", ""), 1000);
    assert_true(fputs(TRIANGLE, file) >= 0 && fclose(file) == 0);
    return path;
}

static void a_mapped_file_that_shrinks_is_an_error(void **state) {
    (void)state;
    struct sigaction before, after;
    sigaction(SIGBUS, NULL, &before);
    const char *path = write_large_obj(12);
    const rs_load_options options = {.on_progress = shorten_once_begun, .user = (char *)path};
    rs_error err;
    assert_null(load_files(&path, 1, &options, NULL, &err));
    assert_contains(err.message, "large.obj: a file was shortened");
    sigaction(SIGBUS, NULL, &after);
    assert_true(before.sa_handler == after.sa_handler);

    path = scratch_text("large.obj", TRIANGLE);
    rs_scene *scene = load_files(&path, 1, &(rs_load_options){0}, NULL, &err);
    assert_ok(scene, &err);
    rs_scene_destroy(scene);
}

static void the_library_alone_survives_a_small_file_that_shrinks(void **state) {
    (void)state;
    const char *path = write_large_obj(8);
    rs_error err;
    rs_scene *scene = rs_scene_load(
        path, &(rs_load_options){.on_progress = shorten_once_begun, .user = (char *)path}, &err);
    assert_ok(scene, &err);
    assert_int_equal(rs_scene_describe(scene).triangles, 1);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_load_shows_a_bar_that_fits_and_makes_way),
        cmocka_unit_test(a_short_load_shows_no_bar),
        cmocka_unit_test(a_pipe_gets_no_bar),
        cmocka_unit_test(a_mapped_file_that_shrinks_is_an_error),
        cmocka_unit_test(the_library_alone_survives_a_small_file_that_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
