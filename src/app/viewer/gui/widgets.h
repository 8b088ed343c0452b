/* Dear ImGui's widgets for C, between gui_begin and gui_end. A `label` is the program's own ASCII,
 * and unique in its window. A `text` may hold any bytes, such as a name from a file. Those that
 * return a bool say whether the user pressed or changed them. */
#ifndef RASTRUM_VIEWER_GUI_WIDGETS_H
#define RASTRUM_VIEWER_GUI_WIDGETS_H

#include "app/viewer/display/display.h"

/* Colours are 0xAARRGGBB. */
static const uint32_t GUI_BRIGHT = 0xFFE8EBF0, GUI_DIM = 0xFF98A1AF, GUI_ACCENT = 0xFF6CB8FF;
static const uint32_t GUI_CHOSEN = 0xFF2D5B8A, GUI_WARNING = 0xFFF2B84B, GUI_ERROR = 0xFFF0705E;

enum { GUI_PADDING = 8 }; /* points above and below what a window holds */

/* ---- Windows and layout. Sizes are in pixels ------------------------------------------------- */

void gui_begin_panel(const char *label, rectangle area);
void gui_begin_bar(const char *label, float x, float y); /* as large as what it holds */
void gui_end_window(void);

/* A message above `bottom`, which takes no input. Returns its top. */
float gui_toast(const char *label, float x, float bottom, float widest, uint32_t background,
                const char *text);

/* A part that scrolls, with a share of the height that is left. */
void gui_begin_scrolling(const char *label, float share);
void gui_end_scrolling(void);

float gui_row_height(void);
float gui_width_left(void);
float gui_column_width(int columns, float reserved); /* of equal ones, in the width that is left */
float gui_text_width(const char *text);
void gui_same_line(void);

/* Starts a row with its name. The next widget takes the rest of the row. */
void gui_name_row(const char *label);
void gui_heading(const char *label);

/* ---- Widgets. A width of 0 fits a button or a text, and otherwise fills the row -------------- */

void gui_text(uint32_t color, const char *text, float width); /* as high as a button */
void gui_paragraph(uint32_t color, const char *text);
__attribute__((format(printf, 2, 3))) void gui_property(const char *label, const char *format, ...);

typedef enum gui_icon { GUI_PREVIOUS, GUI_NEXT, GUI_PLAY, GUI_PAUSE, GUI_CLOSE, GUI_MENU } gui_icon;

bool gui_button(const char *label, float width, bool chosen);
bool gui_colored_button(const char *label, uint32_t color);
bool gui_icon_button(gui_icon icon);
bool gui_checkbox(const char *label, bool *value);
bool gui_text_field(const char *hint, char *text, size_t size);

typedef struct gui_range {
    double low, high;
    const char *format; /* of a double; with %f, values are rounded to it */
    bool logarithmic;
} gui_range;

bool gui_slider(const char *label, double *value, gui_range range);
bool gui_is_held(void); /* the last widget */

/* A drop-down list. `name` gives an item's text, for which it may use `room`. With `*chosen` at
 * `count` or above, the list shows `otherwise`. */
enum { GUI_NAME_SIZE = 256 };
typedef struct gui_items {
    uint32_t count;
    const char *(*name)(const void *user, uint32_t index, char room[GUI_NAME_SIZE]);
    const void *user;
    const char *otherwise;
} gui_items;

bool gui_choice(const char *label, uint32_t *chosen, gui_items items, float width);

void gui_meter(double share, uint32_t color, const char *label);
void gui_histogram(const float *values, int count, float highest, const char *label);

/* ---- A tree, as a list of which only the rows in view are made ------------------------------- */

typedef struct gui_node {
    const char *text, *note; /* the note is at the right */
    int depth;
    bool has_children, open, selected;
    bool checked, mixed;
} gui_node;

typedef enum gui_node_part { GUI_NO_PART, GUI_ARROW, GUI_CHECK, GUI_NAME } gui_node_part;

/* Calls `row` for those in view, and scrolls to `revealed` unless that is `count` or more. */
void gui_list(uint32_t count, uint32_t revealed, void (*row)(void *user, uint32_t index),
              void *user);
gui_node_part gui_tree_row(const gui_node *node); /* the part that was pressed */

#endif
