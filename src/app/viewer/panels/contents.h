/* What each panel and bar holds. Each of these lays out its widgets, and acts on them. */
#ifndef RASTRUM_VIEWER_PANELS_CONTENTS_H
#define RASTRUM_VIEWER_PANELS_CONTENTS_H

#include "app/viewer/files.h"
#include "app/viewer/gui/widgets.h"
#include "app/viewer/session.h"

typedef struct panel_context {
    session *session;
    overlay *overlay;
    files *files;
    bool double_click; /* the last press was the second of one */
} panel_context;

/* These need a model. */
void scene_panel(const panel_context *context);
void view_panel(const panel_context *context);
void figures_panel(const panel_context *context, const figures *counts);
void time_bar(session *shown);

void file_row(const panel_context *context);
void log_panel(const panel_context *context);
void help_panel(void);

void describe_rate(const figures *counts, char *text, size_t size);
void describe_ruler(const session *shown, char *text, size_t size);

#endif
