#include "viewer_driver.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"
#include "support/process.h"
#include "support/saved.h"

test_display screen;

static viewer *running;
static options opts;
char messages[1 << 16];

static display_shape measure(display *self) {
    (void)self;
    return screen.shape;
}

static uint32_t *copy_of(uint32_t *old, const uint32_t *pixels, size_t count) {
    free(old);
    uint32_t *copy = calloc(count + 1, sizeof *copy);
    assert_non_null(copy);
    return pixels ? memcpy(copy, pixels, count * sizeof *copy) : copy;
}

static bool present(display *self, const display_frame *frame) {
    (void)self;
    screen.picture_width = frame->picture->width;
    screen.picture_height = frame->picture->height;
    screen.picture = copy_of(screen.picture, frame->picture->pixels,
                             (size_t)screen.picture_width * screen.picture_height);
    screen.overlay = copy_of(screen.overlay, frame->overlay->pixels,
                             (size_t)frame->overlay->width * frame->overlay->height);
    screen.overlay_version = frame->overlay->version;
    screen.area = frame->area;
    screen.presents++;
    return true;
}

static bool take_event(display *self, event *next) {
    (void)self;
    if (screen.taken == screen.queued) return (screen.taken = screen.queued = 0);
    *next = screen.queue[screen.taken++];
    return true;
}

static void set_title(display *self, const char *name) {
    (void)self;
    (void)snprintf(screen.title, sizeof screen.title, "%s", name);
}

static void ignore(display *self) {
    (void)self;
}

static void ignore_wish(display *self, bool wanted) {
    (void)self, (void)wanted;
}

static void note_message(void *user, const char *message) {
    (void)user;
    const size_t length = strlen(messages);
    (void)snprintf(messages + length, sizeof messages - length, "%s\n", message);
}

bool update(void) {
    say_to(note_message, NULL);
    return viewer_update(running);
}

bool send_event(event next) {
    screen.queue[screen.queued++] = next;
    return update();
}

bool press(uint32_t key) {
    return send_event((event){.kind = EVENT_KEY, .down = true, .key = key, .position = key});
}

void click(double x, double y) {
    event button = {.kind = EVENT_BUTTON,
                    .x = x * screen.shape.pixel_ratio,
                    .y = y * screen.shape.pixel_ratio,
                    .button = BUTTON_LEFT,
                    .clicks = 1,
                    .down = true};
    screen.queue[screen.queued++] = button;
    button.down = false;
    assert_true(send_event(button));
}

void choose(double y, int item) {
    click(CONTROL_X, y);
    click(CONTROL_X, y + FIRST_ITEM + item * ROW);
}

bool is_sharp(void) {
    return screen.picture_width && screen.picture_width == screen.area.width &&
           screen.picture_height == screen.area.height;
}

void start_viewer(const char *arguments, display_shape shape, bool local) {
    static char line[512], *words[32];
    (void)snprintf(line, sizeof line, "view --backend cpu %s", arguments);
    int count = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) words[count++] = word;
    words[count] = NULL;
    optind = 0;
    assert_true(options_parse(count, words, VIEW_GROUPS, &opts));
    screen.base = (display){.measure = measure,
                            .present = present,
                            .take_event = take_event,
                            .set_title = set_title,
                            .want_text = ignore_wish,
                            .wake = ignore,
                            .hide = ignore,
                            .close = ignore,
                            .is_local = local};
    screen.shape = shape;
    running = viewer_open(&opts, display_register(&screen.base), NULL);
    assert_non_null(running);
}

void open_on(const char *arguments, display_shape shape, bool local) {
    start_viewer(arguments, shape, local);
    await(is_sharp());
}

void open_panel(const char *arguments, uint32_t key) {
    open_on(arguments, DESKTOP, true);
    assert_true(press(key));
    await(screen.area.width == BESIDE_PANEL && is_sharp());
}

int close_viewer(void **state) {
    (void)state;
    (void)viewer_close(running);
    running = NULL;
    say_to(NULL, NULL);
    free(screen.picture);
    free(screen.overlay);
    memset(&screen, 0, sizeof screen);
    *messages = '\0';
    return 0;
}

const char *printed_flags(void) {
    static char line[1024];
    const int saved = dup(STDOUT_FILENO),
              file = open(scratch_path("flags"), O_RDWR | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(fflush(stdout), 0);
    assert_int_equal(dup2(file, STDOUT_FILENO), STDOUT_FILENO);
    (void)press('p');
    assert_int_equal(dup2(saved, STDOUT_FILENO), STDOUT_FILENO);
    const ssize_t length = pread(file, line, sizeof line, 0);
    assert_int_equal(close(file) | close(saved), 0);
    assert_true(length > 0);
    line[length - 1] = '\0';
    return line;
}

double printed_number(const char *flag, int index) {
    char *at = strstr(printed_flags(), flag);
    assert_non_null(at);
    at += strlen(flag);
    for (; index > 0; index--) (void)strtod(at + 1, &at);
    return strtod(at + 1, NULL);
}

double pixel_x(double x) {
    return screen.area.width * (0.5 + x / 10);
}

double pixel_y(double y) {
    return screen.area.height / 2.0 - screen.area.width * y / 10;
}

uint32_t color_at(double x, double y) {
    return screen.picture[(size_t)pixel_y(y) * screen.picture_width + (size_t)pixel_x(x)] &
           0xFFFFFF;
}
