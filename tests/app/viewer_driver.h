/* The whole viewer on a display of the test's own: events go in, and pixels come out. */
#ifndef RS_TESTS_VIEWER_DRIVER_H
#define RS_TESTS_VIEWER_DRIVER_H

#include <unistd.h>

#include "app/util/clock.h"
#include "app/viewer/viewer.h"

enum { WIDTH = 1000, HEIGHT = 700, BESIDE_PANEL = 660 };

/* Where the widgets are, in points. */
enum { ROW = 26, FILES_Y = 52, FILTER_Y = 83, TREE_Y = 114, BUTTONS_Y = 426 };
enum { CHECK_X = 721, NAME_X = 850, ISOLATE_X = 790, SHOW_ALL_X = 870, FRAME_X = 950 };
enum { CONTROL_X = 880, SHADING_Y = 83, EXPOSURE_Y = 114, ENVIRONMENT_Y = 310, BOX_X = 798 };
enum { POINT_SIZE_Y = 238, SUN_Y = 403, GUIDES_Y = 537, CLIP_Y = 568 };
enum { FIRST_ITEM = 34 /* below its list */ };

/* A unit is 100 pixels, or 66 beside the panel. */
#define FLAT "--eye 0,0,5 --target 0,0,0 --ortho 7 --samples 1 --background 000000"

static const display_shape DESKTOP = {WIDTH, HEIGHT, 1, 1, true};

typedef struct test_display {
    display base;
    display_shape shape;
    event queue[16];
    size_t queued, taken;
    uint32_t *picture, *overlay;
    uint32_t picture_width, picture_height;
    rectangle area;
    uint64_t presents, overlay_version;
    char title[256];
} test_display;

extern test_display screen;
extern char messages[1 << 16];

bool update(void);
bool send_event(event next);
bool press(uint32_t key);
/* As a finger does it: with no move before, and all in one batch. */
void click(double x, double y);
void choose(double y, int item);
bool is_sharp(void);
void start_viewer(const char *arguments, display_shape shape, bool local);
void open_on(const char *arguments, display_shape shape, bool local);
void open_panel(const char *arguments, uint32_t key);
int close_viewer(void **state);
const char *printed_flags(void);
double printed_number(const char *flag, int index);
double pixel_x(double x);
double pixel_y(double y);
uint32_t color_at(double x, double y);

#define await(condition)                                                                           \
    for (const double deadline = clock_ms() + 60000; !(condition); (void)usleep(2000)) {           \
        assert_true(update());                                                                     \
        if (clock_ms() > deadline) fail_msg("it never came that %s", #condition);                  \
    }

#endif
