/* What the panels tell beside the scene: messages, progress and figures. */
#ifndef RASTRUM_VIEWER_DISPLAY_OVERLAY_H
#define RASTRUM_VIEWER_DISPLAY_OVERLAY_H

#include "app/viewer/display/picture.h"

enum { OVERLAY_HISTORY = 100, OVERLAY_MESSAGE_SIZE = 1100 };

typedef enum panel {
    PANEL_NONE,
    PANEL_SCENE,
    PANEL_VIEW,
    PANEL_FIGURES,
    PANEL_LOG,
    PANEL_HELP
} panel;

typedef struct figures {
    uint64_t frame_count;
    double work_ms[OVERLAY_HISTORY], shown_at[OVERLAY_HISTORY]; /* ring buffers */
    frame_stats last, detailed;
    bool at_rest;
} figures;

typedef struct overlay {
    panel open_panel;
    bool hidden;        /* the panel and the bars are, but never messages */
    bool needs_layout;  /* something that it shows may have changed */
    bool needs_present; /* the display is out of date, even without a new frame */
    char device[256];
    char notice[OVERLAY_MESSAGE_SIZE], error[OVERLAY_MESSAGE_SIZE]; /* shown unless empty */
    double notice_ends;                                             /* by clock_ms */
    const char *loading;                                            /* a name, or NULL */
    int percent;
    figures figures;
} overlay;

static inline panel overlay_shown_panel(const overlay *self) {
    return self->hidden ? PANEL_NONE : self->open_panel;
}

void overlay_toggle_panel(overlay *self, panel which);

/* A notice shows for a few seconds. An error shows until the next load, and is printed too. */
__attribute__((format(printf, 2, 3))) void overlay_notice(overlay *self, const char *format, ...);
void overlay_error(overlay *self, const char *message);
void overlay_expire_notice(overlay *self, double now);

void figures_add_frame(figures *self, const frame_stats *stats, double work_ms, double now);
double figures_work_ms(const figures *self, uint64_t age); /* 0 before the first frame */
double figures_frame_rate(const figures *self);

#endif
