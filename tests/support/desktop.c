#include "support/desktop.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/saved.h"

enum { PAUSE_MS = 20, PATIENCE_MS = 60000, MAX_ARGUMENTS = 64, NOT_FOUND = 127 };

static pid_t server, viewer;
static const uint8_t *screen;

void pause_or_fail(int *tries, const char *awaited) {
    if (++*tries > PATIENCE_MS / PAUSE_MS) fail_msg("waited in vain for %s", awaited);
    usleep(1000 * PAUSE_MS);
}

/* Its output goes to NAME.out and NAME.err, and it does not outlive the test. */
static pid_t start(const char *name, const char *program, const char *words) {
    char line[1024], out[64], err[64], *arguments[MAX_ARGUMENTS] = {(char *)program}, *rest = line;
    assert_in_range(snprintf(line, sizeof line, "%s", words), 0, sizeof line - 1);
    for (int i = 1; rest && i < MAX_ARGUMENTS - 1; i++) arguments[i] = strsep(&rest, " ");
    (void)snprintf(out, sizeof out, "%s.out", name);
    (void)snprintf(err, sizeof err, "%s.err", name);
    const char *out_path = scratch_text(out, ""), *err_path = scratch_text(err, "");
    const char *folder = scratch_path("");
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0) return child;
    (void)signal(SIGINT, SIG_DFL); /* a shell's background job inherits it ignored */
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && chdir(folder) == 0 &&
        dup2(open(out_path, O_WRONLY), 1) == 1 && dup2(open(err_path, O_WRONLY), 2) == 2)
        execvp(program, arguments);
    _exit(NOT_FOUND);
}

static int await_exit(pid_t child) {
    int ending = 0;
    for (int tries = 0; waitpid(child, &ending, WNOHANG) == 0;)
        pause_or_fail(&tries, "a program to end");
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
}

static void stop_child(pid_t *child, int signal_number) {
    if (*child > 0 && kill(*child, signal_number) == 0) (void)waitpid(*child, NULL, 0);
    *child = 0;
}

static int count_in(const char *name, const char *part) {
    char *text = read_saved(name, NULL);
    int count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++) count++;
    free(text);
    return count;
}

/* The last line of a file, without its end. */
static void read_last_line(const char *name, char *line, size_t size) {
    size_t length;
    char *text = read_saved(name, &length);
    text[length - 1] = '\0';
    const char *before = strrchr(text, '\n');
    (void)snprintf(line, size, "%s", before ? before + 1 : text);
    free(text);
}

/* The server keeps its screen in an XWD file: a header, 12 bytes for each colour, then pixels. */
static void map_screen(void) {
    enum { HEADER_SIZE = 0, COLOR_COUNT = 19 };
    const int file = open(scratch_path("Xvfb_screen0"), O_RDONLY);
    assert_true(file >= 0);
    const uint32_t *header =
        mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    assert_true(header != MAP_FAILED);
    screen = (const uint8_t *)header + ntohl(header[HEADER_SIZE]) + 12 * ntohl(header[COLOR_COUNT]);
}

static void open_desktop(void) {
    if (await_exit(start("tool", "Xvfb", "-help")) == NOT_FOUND ||
        await_exit(start("tool", "xdotool", "version")) == NOT_FOUND)
        skip();
    char text[128], number[16];
    (void)snprintf(text, sizeof text,
                   "-displayfd 1 -screen 0 %dx%dx24 -fbdir . -nolisten tcp -noreset -extension GLX",
                   SCREEN_WIDTH, SCREEN_HEIGHT);
    server = start("server", "Xvfb", text);
    for (int tries = 0; !count_in("server.out", "\n");) pause_or_fail(&tries, "Xvfb");
    read_last_line("server.out", number, sizeof number);
    (void)snprintf(text, sizeof text, ":%s", number);
    assert_int_equal(setenv("DISPLAY", text, 1) | setenv("SDL_VIDEODRIVER", "x11", 1), 0);
    map_screen();
}

void xdotool(const char *commands) {
    char line[512];
    const bool names_window = strstr(commands, "%1") != NULL;
    (void)snprintf(line, sizeof line, "%s%s",
                   names_window ? "search --sync --onlyvisible --class rastrum " : "", commands);
    assert_int_equal(await_exit(start("tool", "xdotool", line)), 0);
}

void await_messages(const char *part, int count) {
    for (int tries = 0; count_in("viewer.err", part) < count;) pause_or_fail(&tries, part);
}

pid_t open_viewer(const char *arguments) {
    if (!server) open_desktop();
    char program[PATH_MAX] = "rastrum", line[512];
    const char *named = getenv("RASTRUM_PROGRAM");
    if (named) assert_non_null(realpath(named, program));
    if (!named && await_exit(start("tool", program, "--version")) == NOT_FOUND) skip();
    (void)snprintf(line, sizeof line, "view %s", arguments);
    viewer = start("viewer", program, line);
    await_messages("showing", 1);
    if (!strstr(arguments, "--frames")) xdotool("windowmove %1 0 0 mousemove 100 100");
    return viewer;
}

int await_viewer(void) {
    const int status = await_exit(viewer);
    viewer = 0;
    char *messages = read_saved("viewer.err", NULL);
    if (status != 0) print_message("%s", messages);
    free(messages);
    return status;
}

const char *ask_for_flags(void) {
    static char line[1024];
    const int before = count_in("viewer.out", "\n");
    xdotool("key p");
    for (int tries = 0; count_in("viewer.out", "\n") == before;) pause_or_fail(&tries, "flags");
    read_last_line("viewer.out", line, sizeof line);
    return line;
}

const uint8_t *screen_pixels(void) {
    return screen;
}

int close_viewer(void **state) {
    (void)state;
    stop_child(&viewer, SIGKILL);
    return 0;
}

int close_desktop(void **state) {
    (void)state;
    stop_child(&server, SIGTERM);
    return 0;
}
