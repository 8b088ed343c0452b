/* What is written over the picture: figures, help, the time bar, progress and messages. */
#ifndef RASTRUM_VIEWER_DISPLAY_OVERLAY_H
#define RASTRUM_VIEWER_DISPLAY_OVERLAY_H

#include "app/viewer/display/canvas.h"
#include "app/viewer/display/picture.h"

enum { OVERLAY_HISTORY = 126, OVERLAY_MESSAGE_SIZE = 1100 };

typedef struct time_bar {
    bool shown; /* while the figures are */
    char name[128], clock[64];
    double fraction;
} time_bar;

typedef struct overlay {
    bool show_figures, show_help;
    bool needs_present; /* the window is out of date, even without a new frame */
    char device[256], mode[128];
    char notice[OVERLAY_MESSAGE_SIZE], error[OVERLAY_MESSAGE_SIZE]; /* shown unless empty */
    double notice_ends;                                             /* by clock_ms */
    const char *loading;                                            /* a name, or NULL */
    int percent;
    time_bar time_bar;
    int scale; /* pixels to a point, when it was last drawn */

    uint64_t frame_count;
    double work_ms[OVERLAY_HISTORY], shown_at[OVERLAY_HISTORY]; /* ring buffers */
    frame_stats last, detailed;
    bool at_rest;
} overlay;

/* A notice shows for a few seconds. An error shows until the next load, and is printed too. */
__attribute__((format(printf, 2, 3))) void overlay_notice(overlay *self, const char *format, ...);
void overlay_error(overlay *self, const char *message);
void overlay_expire_notice(overlay *self, double now);

void overlay_add_frame(overlay *self, const frame_stats *stats, double work_ms, double now);
void overlay_draw(const overlay *self, const canvas *surface);

/* For the pointer, in the pixels of a window of that size. The time is a fraction from 0 to 1. */
bool overlay_is_on_time_bar(const overlay *self, uint32_t height, double y);
double overlay_time_at(const overlay *self, uint32_t width, double x);

#endif
