#include "app/util/progress_bar.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "app/util/clock.h"

enum { DELAY_MS = 500, INTERVAL_MS = 100, MAX_CELLS = 40, PERCENT_AND_MARGINS = 9 };

#define ERASE_LINE "\r\033[K"

static bool is_terminal(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

/* A background job shows no bar, which would draw over the shell's prompt. */
static bool in_background(void) {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* A line that wrapped could not be erased. */
static int cells_that_fit(const progress_bar *bar) {
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return MAX_CELLS;
    const int room =
        size.ws_col - (int)(strlen(bar->label) + strlen(bar->note)) - PERCENT_AND_MARGINS;
    return room < MAX_CELLS ? room : MAX_CELLS;
}

progress_bar progress_bar_begin(const char *label) {
    return (progress_bar){label, is_terminal() ? clock_ms() + DELAY_MS : INFINITY, false, ""};
}

void progress_bar_update(progress_bar *bar, double fraction) {
    const double now = clock_ms();
    if (now < bar->due_ms) return;
    bar->due_ms = now + INTERVAL_MS;
    const int count = cells_that_fit(bar);
    if (count < 1 || in_background()) return;
    char cells[MAX_CELLS];
    for (int i = 0; i < count; i++) cells[i] = i + 1 <= fraction * count ? '#' : '.';
    (void)fprintf(stderr, ERASE_LINE "%s [%.*s] %3d%%%s", bar->label, count, cells,
                  (int)(100 * fraction), bar->note);
    bar->shown = true;
}

void progress_bar_erase(progress_bar *bar) {
    if (bar->shown) (void)fputs(ERASE_LINE, stderr);
    bar->shown = false;
}
