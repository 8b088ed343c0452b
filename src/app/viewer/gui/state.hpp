/* What the two halves of the shim share. */
#ifndef RASTRUM_VIEWER_GUI_STATE_HPP
#define RASTRUM_VIEWER_GUI_STATE_HPP

#include <imgui.h>

#include "rastrum.h"
extern "C" {
#include "app/viewer/gui/fonts.h"
#include "app/viewer/gui/gui.h"
#include "app/viewer/gui/widgets.h"
}

/* Text that fonts.c paints, where a callback stands in a draw list. */
struct shaped_text {
    int x, y, offset; /* the last is into gui::shaped_bytes */
    ImU32 color;
};

struct gui {
    ImGuiContext *context;
    fonts *system_fonts;
    float scale, row; /* the latter in pixels */
    double began_at;  /* by clock_ms */

    ImVec2 pointer;
    bool button;
    float wheel;
    event key; /* `key` is 0 if none is pressed */
    ImVector<char> typed;

    gui_wishes wishes;
    ImVector<shaped_text> shaped;
    ImVector<char> shaped_bytes;
    uint64_t painted; /* a hash of what the layer shows */
};

gui *gui_in_pass();

/* Colours are written 0xAARRGGBB. */
constexpr ImU32 gui_color(uint32_t color) {
    return IM_COL32(color >> 16 & 0xFF, color >> 8 & 0xFF, color & 0xFF, color >> 24);
}

#endif
