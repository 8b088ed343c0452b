/* A bar on standard error, for a job that takes a while. It shows on a terminal only. */
#ifndef RASTRUM_APP_UTIL_PROGRESS_BAR_H
#define RASTRUM_APP_UTIL_PROGRESS_BAR_H

#include <stdbool.h>

typedef struct progress_bar {
    const char *label;
    double due_ms; /* of the next drawing */
    bool shown;
    char note[96]; /* follows the percentage */
} progress_bar;

progress_bar progress_bar_begin(const char *label);
void progress_bar_update(progress_bar *bar, double fraction);

/* Frees the line for other text, or at the end. A later update brings the bar back. */
void progress_bar_erase(progress_bar *bar);

#endif
