/* What the program adds to a load: the progress bar, and how it prints names. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "app/scene/loading.h"
#include "app/util/text.h"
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

static void names_cannot_steer_a_terminal(void **state) {
    (void)state;
    const char *const names[][2] = {
        {"a\033[2J\n\x7f", "a?[2J??"},
        {"\xc2\x9b-\x9b-\xc2\x85", "?-?-?"},  /* CSI in UTF-8 and in Latin-1; NEL */
        {"\xc0\x9b-\xe2\x9d", "\xc0?-\xe2?"}, /* overlong, and cut off */
        {"\xe2\x80\xae-\xe2\x80\xac-\xe2\x81\xa6-\xe2\x81\xa9", "?-?-?-?"}, /* RLO, PDF, LRI, PDI */
        {"Û木🙂\xe9", "Û木🙂\xe9"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char text[64];
        (void)snprintf(text, sizeof text, "%s", names[i][0]);
        replace_controls(text);
        assert_string_equal(text, names[i][1]);
        rs_error err;
        assert_null(rs_scene_load(scratch_path(names[i][0]), NULL, &err));
        assert_contains(err.message, names[i][1]);
    }
}

static void json_escapes_control_characters_and_no_other_letters(void **state) {
    (void)state;
    json_t *name = json_string("木\xc2\x9b\xe2\x80\xa8\n");
    char *text = dump_json(name, JSON_ENCODE_ANY);
    assert_string_equal(text, "\"木\\u009B\\u2028\\n\"");
    free(text);
    json_decref(name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_load_shows_a_bar_that_fits_and_makes_way),
        cmocka_unit_test(a_short_load_shows_no_bar),
        cmocka_unit_test(a_pipe_gets_no_bar),
        cmocka_unit_test(names_cannot_steer_a_terminal),
        cmocka_unit_test(json_escapes_control_characters_and_no_other_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
