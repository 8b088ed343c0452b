#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "app/viewer/gui/state.hpp"

static const uint32_t PANEL = 0xFF181B20, BAR = 0xD0181B20;
static const float NAME_SHARE = 0.36F; /* of a row */
static const ImGuiWindowFlags FIXED = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                      ImGuiWindowFlags_NoSavedSettings |
                                      ImGuiWindowFlags_NoScrollWithMouse |
                                      ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav;

static float pixels(float points) {
    return std::round(points * gui_in_pass()->scale);
}

/* ---- Text ----------------------------------------------------------------------------------- */

/* Dear ImGui neither shapes nor reorders, so it gets only what needs neither. */
namespace {
struct spelt_text {
    char bytes[FONTS_TEXT_SIZE];
    bool shaped;

    explicit spelt_text(const char *text) {
        shaped = fonts_spell(gui_in_pass()->system_fonts, text, bytes);
    }
};
} // namespace

static float measure(const char *spelt, bool shaped) {
    return shaped ? std::ceil(fonts_measure(gui_in_pass()->system_fonts, spelt))
                  : ImGui::CalcTextSize(spelt).x;
}

static void draw_spelt(ImVec2 at, uint32_t color, const char *spelt, bool shaped) {
    ImDrawList *list = ImGui::GetWindowDrawList();
    if (!shaped) return list->AddText(at, gui_color(color), spelt);
    gui *self = gui_in_pass();
    list->AddCallback([](const ImDrawList *, const ImDrawCmd *) {},
                      (void *)(intptr_t)self->shaped.Size);
    self->shaped.push_back({(int)at.x, (int)at.y, self->shaped_bytes.Size, gui_color(color)});
    for (size_t i = 0, size = strlen(spelt) + 1; i < size; i++)
        self->shaped_bytes.push_back(spelt[i]);
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* The bytes of as many whole characters as fit, and of at least one. */
static size_t fitting_length(char *spelt, bool shaped, float width) {
    size_t low = 1, high = strlen(spelt);
    if (measure(spelt, shaped) <= width) return high;
    const auto boundary = [spelt](size_t at) {
        while (continues_character(spelt[at])) at++;
        return at;
    };
    while (low < high) {
        const size_t middle = (low + high + 1) / 2, end = boundary(middle);
        const char kept = spelt[end];
        spelt[end] = '\0';
        const bool fits = measure(spelt, shaped) <= width;
        spelt[end] = kept;
        if (fits)
            low = middle;
        else
            high = middle - 1;
    }
    return boundary(low);
}

/* One line in a row whose top-left corner is `at`. What does not fit ends in dots. */
static void draw_in_row(ImVec2 at, float width, uint32_t color, const char *text) {
    spelt_text line(text);
    if (measure(line.bytes, line.shaped) > width && *line.bytes) {
        const size_t length =
            fitting_length(line.bytes, line.shaped, width - measure("...", false));
        (void)snprintf(line.bytes + length, sizeof line.bytes - length, "...");
    }
    draw_spelt(ImVec2(at.x, at.y + ImGui::GetStyle().FramePadding.y), color, line.bytes,
               line.shaped);
}

float gui_text_width(const char *text) {
    const spelt_text line(text);
    return measure(line.bytes, line.shaped);
}

void gui_text(uint32_t color, const char *text, float width) {
    if (width == 0) width = gui_text_width(text);
    draw_in_row(ImGui::GetCursorScreenPos(), width, color, text);
    ImGui::Dummy(ImVec2(std::max(width, 0.0F), gui_row_height()));
}

/* Wraps at spaces where it can, and returns the size. It draws from `at` unless that is NULL. */
static ImVec2 wrap(const char *text, float width, uint32_t color, const ImVec2 *at) {
    spelt_text whole(text);
    ImVec2 size(0, 0);
    for (char *line = whole.bytes; *line;) {
        size_t length = fitting_length(line, whole.shaped, width), word_end = length;
        while (line[length] && word_end > 0 && line[word_end] != ' ') word_end--;
        if (word_end > 0) length = word_end;
        const char kept = line[length];
        line[length] = '\0';
        if (at) draw_spelt(ImVec2(at->x, at->y + size.y), color, line, whole.shaped);
        size = ImVec2(std::max(size.x, measure(line, whole.shaped)),
                      size.y + ImGui::GetTextLineHeight() + pixels(2));
        line[length] = kept;
        line += length + (kept == ' ');
    }
    return size;
}

void gui_paragraph(uint32_t color, const char *text) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::Dummy(wrap(text, gui_width_left(), color, &at));
}

static void put_name(const char *label, float lowered) {
    const float width = std::floor(NAME_SHARE * gui_width_left());
    const ImVec2 at = ImGui::GetCursorScreenPos();
    draw_in_row(ImVec2(at.x, at.y + lowered), width, GUI_DIM, label);
    ImGui::Dummy(ImVec2(std::max(width, 0.0F), 0));
    ImGui::SameLine();
}

void gui_name_row(const char *label) {
    put_name(label, 0);
}

void gui_property(const char *label, const char *format, ...) {
    char text[FONTS_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_name(label, -ImGui::GetStyle().FramePadding.y);
    gui_paragraph(GUI_BRIGHT, *text ? text : "-");
}

void gui_heading(const char *label) {
    if (ImGui::GetCursorPosY() > pixels(GUI_PADDING)) {
        ImGui::Spacing();
        ImGui::Separator();
    }
    gui_text(GUI_ACCENT, label, 0);
}

/* ---- Windows and layout --------------------------------------------------------------------- */

static void begin_window(const char *label, uint32_t background, float rounding,
                         ImGuiWindowFlags flags) {
    ImGui::PushStyleColor(ImGuiCol_WindowBg, gui_color(background));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, rounding);
    (void)ImGui::Begin(label, nullptr, FIXED | flags);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
}

void gui_begin_panel(const char *label, rectangle area) {
    ImGui::SetNextWindowPos(ImVec2((float)area.x, (float)area.y));
    ImGui::SetNextWindowSize(ImVec2((float)area.width, (float)area.height));
    begin_window(label, PANEL, 0, 0);
}

void gui_begin_bar(const char *label, float x, float y) {
    ImGui::SetNextWindowPos(ImVec2(x, y));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(pixels(3), pixels(3)));
    begin_window(label, BAR, pixels(6), ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PopStyleVar();
}

void gui_end_window() {
    ImGui::End();
}

float gui_toast(const char *label, float x, float bottom, float widest, uint32_t background,
                const char *text) {
    const ImVec2 padding = ImGui::GetStyle().WindowPadding;
    const float width = widest - 2 * padding.x;
    const ImVec2 size = wrap(text, width, 0, nullptr);
    const float top = bottom - size.y - 2 * padding.y;
    ImGui::SetNextWindowPos(ImVec2(x, top));
    ImGui::SetNextWindowSize(ImVec2(size.x + 2 * padding.x, bottom - top));
    begin_window(label, background, pixels(6), ImGuiWindowFlags_NoInputs);
    const ImVec2 at(x + padding.x, top + padding.y);
    (void)wrap(text, width, GUI_BRIGHT, &at);
    ImGui::End();
    return top;
}

void gui_begin_scrolling(const char *label, float share) {
    const float height = std::max(1.0F, std::floor(share * ImGui::GetContentRegionAvail().y));
    (void)ImGui::BeginChild(label, ImVec2(0, height));
}

void gui_end_scrolling() {
    ImGui::EndChild();
}

float gui_row_height() {
    return gui_in_pass()->row;
}

float gui_width_left() {
    return std::max(1.0F, ImGui::GetContentRegionAvail().x);
}

float gui_column_width(int columns, float reserved) {
    const float gaps = ImGui::GetStyle().ItemSpacing.x * (float)(columns - (reserved == 0));
    return std::max(1.0F, std::floor((gui_width_left() - reserved - gaps) / (float)columns));
}

void gui_same_line() {
    ImGui::SameLine();
}

/* ---- Widgets -------------------------------------------------------------------------------- */

bool gui_button(const char *label, float width, bool chosen) {
    ImGui::PushStyleColor(ImGuiCol_Button, gui_color(GUI_CHOSEN));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, gui_color(GUI_CHOSEN));
    if (!chosen) ImGui::PopStyleColor(2);
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(width > 0 ? 0 : padding.x, padding.y));
    const bool pressed = ImGui::Button(label, ImVec2(width, 0));
    ImGui::PopStyleVar();
    if (chosen) ImGui::PopStyleColor(2);
    return pressed;
}

bool gui_colored_button(const char *label, uint32_t color) {
    ImGui::PushStyleColor(ImGuiCol_Text, gui_color(color));
    ImGui::PushStyleColor(ImGuiCol_Button, 0U);
    const bool pressed = ImGui::Button(label);
    ImGui::PopStyleColor(2);
    return pressed;
}

static ImVec2 center_of_item() {
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    return ImVec2(std::floor((low.x + high.x) / 2), std::floor((low.y + high.y) / 2));
}

/* Two strokes that point along (x, y). */
static void draw_chevron(ImVec2 center, float x, float y, uint32_t color) {
    const float r = pixels(4);
    const ImVec2 points[] = {{center.x - r * (x / 2 + y), center.y - r * (y / 2 + x)},
                             {center.x + r * x / 2, center.y + r * y / 2},
                             {center.x - r * (x / 2 - y), center.y - r * (y / 2 - x)}};
    ImDrawList *list = ImGui::GetWindowDrawList();
    for (int i = 0; i < 2; i++)
        list->AddLine(points[i], points[i + 1], gui_color(color), 1.5F * pixels(1));
}

bool gui_icon_button(gui_icon icon) {
    ImGui::PushID(icon == GUI_PAUSE ? GUI_PLAY : icon);
    const bool pressed = ImGui::Button("##icon", ImVec2(gui_row_height(), gui_row_height()));
    ImGui::PopID();
    ImDrawList *list = ImGui::GetWindowDrawList();
    const ImVec2 center = center_of_item();
    const auto at = [center](float x, float y) {
        return ImVec2(center.x + pixels(x), center.y + pixels(y));
    };
    const ImU32 ink = gui_color(GUI_BRIGHT);
    switch (icon) {
    case GUI_PREVIOUS: draw_chevron(center, -1, 0, GUI_BRIGHT); break;
    case GUI_NEXT: draw_chevron(center, 1, 0, GUI_BRIGHT); break;
    case GUI_PLAY: list->AddTriangleFilled(at(-4, -6), at(6, 0), at(-4, 6), ink); break;
    case GUI_PAUSE:
        for (const float x : {-4.0F, 1.0F}) list->AddRectFilled(at(x, -5), at(x + 3, 5), ink);
        break;
    case GUI_CLOSE:
        for (const float x : {-4.0F, 4.0F})
            list->AddLine(at(x, -4), at(-x, 4), ink, 1.5F * pixels(1));
        break;
    case GUI_MENU:
        for (const float y : {-5.0F, -1.0F, 3.0F})
            list->AddRectFilled(at(-6, y), at(6, y + 2), ink);
        break;
    }
    return pressed;
}

bool gui_checkbox(const char *label, bool *value) {
    const bool changed = ImGui::Checkbox(label, value);
    ImGui::SameLine(0, 0);
    ImGui::Dummy(ImVec2(pixels(10), 0)); /* or its label would seem to be the next one's */
    return changed;
}

bool gui_text_field(const char *hint, char *text, size_t size) {
    const bool own_font =
        std::all_of(text, text + strlen(text), [](char c) { return c >= ' ' && c <= '~'; });
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = gui_width_left(), inset = ImGui::GetStyle().FramePadding.x;
    ImGui::SetNextItemWidth(width);
    ImGui::PushStyleColor(ImGuiCol_Text, own_font ? gui_color(GUI_BRIGHT) : 0);
    const bool changed = ImGui::InputTextWithHint("##field", hint, text, size);
    ImGui::PopStyleColor();
    if (!own_font) draw_in_row(ImVec2(at.x + inset, at.y), width - 2 * inset, GUI_BRIGHT, text);
    return changed;
}

bool gui_slider(const char *label, double *value, gui_range range) {
    ImGuiSliderFlags flags = ImGuiSliderFlags_NoInput;
    if (range.logarithmic) flags |= ImGuiSliderFlags_Logarithmic;
    if (strchr(range.format, 'g')) flags |= ImGuiSliderFlags_NoRoundToFormat;
    ImGui::PushID(label);
    ImGui::SetNextItemWidth(gui_width_left());
    const bool changed = ImGui::SliderScalar("##slider", ImGuiDataType_Double, value, &range.low,
                                             &range.high, range.format, flags);
    ImGui::PopID();
    return changed;
}

bool gui_is_held() {
    return ImGui::IsItemActive();
}

void gui_list(uint32_t count, uint32_t revealed, void (*row)(void *user, uint32_t index),
              void *user) {
    const float height = gui_row_height(), top = (float)revealed * height - ImGui::GetScrollY();
    if (revealed < count && (top < 0 || top + height > ImGui::GetWindowHeight()))
        ImGui::SetScrollY(std::max(0.0F, (float)revealed * height - ImGui::GetWindowHeight() / 2));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
    ImGuiListClipper clipper;
    clipper.Begin((int)count, height);
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) {
            ImGui::PushID(i);
            row(user, (uint32_t)i);
            ImGui::PopID();
        }
    }
    ImGui::PopStyleVar();
}

static bool selectable(const char *text, bool selected, uint32_t color, float inset,
                       float reserved) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = gui_width_left();
    const bool pressed = ImGui::Selectable("##name", selected, 0, ImVec2(width, gui_row_height()));
    draw_in_row(ImVec2(at.x + inset, at.y), width - inset - reserved, color, text);
    return pressed;
}

namespace {
struct open_choice {
    gui_items items;
    uint32_t chosen;
    bool changed;
};
} // namespace

static void choice_row(void *user, uint32_t index) {
    open_choice *choice = (open_choice *)user;
    char room[GUI_NAME_SIZE];
    const char *text = choice->items.name(choice->items.user, index, room);
    if (!selectable(text, index == choice->chosen, GUI_BRIGHT, pixels(4), 0)) return;
    choice->chosen = index;
    choice->changed = true;
}

bool gui_choice(const char *label, uint32_t *chosen, gui_items items, float width) {
    gui *self = gui_in_pass();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    if (width == 0) width = gui_width_left();
    open_choice choice = {items, *chosen, false};
    ImGui::PushID(label);
    ImGui::SetNextItemWidth(width);
    if (ImGui::BeginCombo("##choice", "",
                          ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge)) {
        self->wishes.escape = true;
        if (self->key.key == KEY_ESCAPE) ImGui::CloseCurrentPopup();
        gui_list(items.count, items.count, choice_row, &choice);
        ImGui::EndCombo();
    }
    ImGui::PopID();
    char room[GUI_NAME_SIZE];
    const float inset = ImGui::GetStyle().FramePadding.x;
    draw_in_row(ImVec2(at.x + inset, at.y), width - inset - self->row, GUI_BRIGHT,
                *chosen < items.count ? items.name(items.user, *chosen, room) : items.otherwise);
    draw_chevron(ImVec2(at.x + width - self->row / 2, at.y + self->row / 2), 0, 1, GUI_DIM);
    *chosen = choice.chosen;
    return choice.changed;
}

void gui_meter(double share, uint32_t color, const char *label) {
    const float width = gui_width_left();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::PushStyleColor(ImGuiCol_PlotHistogram, gui_color(color));
    ImGui::ProgressBar((float)share, ImVec2(width, gui_row_height()), "");
    ImGui::PopStyleColor();
    draw_in_row(ImVec2(at.x + pixels(8), at.y), width, GUI_BRIGHT, label);
}

void gui_histogram(const float *values, int count, float highest, const char *label) {
    ImGui::PlotHistogram("##histogram", values, count, 0, label, 0, highest,
                         ImVec2(gui_width_left(), pixels(80)));
}

/* The box is smaller than the square that takes the press. */
static bool small_checkbox(const gui_node *node) {
    const bool pressed =
        ImGui::InvisibleButton("check", ImVec2(gui_row_height(), gui_row_height()));
    const ImVec2 center = center_of_item();
    const auto at = [center](float x, float y) {
        return ImVec2(center.x + pixels(x), center.y + pixels(y));
    };
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddRectFilled(
        at(-8, -8), at(8, 8),
        ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_FrameBgActive : ImGuiCol_FrameBg),
        pixels(3));
    if (node->mixed) {
        list->AddRectFilled(at(-4, -1), at(4, 1), gui_color(GUI_ACCENT));
    } else if (node->checked) {
        list->AddLine(at(-5, -1), at(-2, 3), gui_color(GUI_ACCENT), pixels(2));
        list->AddLine(at(-2, 3), at(4, -4), gui_color(GUI_ACCENT), pixels(2));
    }
    return pressed;
}

gui_node_part gui_tree_row(const gui_node *node) {
    gui_node_part pressed = GUI_NO_PART;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + (float)node->depth * pixels(12));
    if (ImGui::InvisibleButton("arrow", ImVec2(gui_row_height(), gui_row_height())) &&
        node->has_children)
        pressed = GUI_ARROW;
    if (node->has_children) draw_chevron(center_of_item(), !node->open, node->open, GUI_DIM);
    ImGui::SameLine();
    if (small_checkbox(node)) pressed = GUI_CHECK;
    ImGui::SameLine();
    const float note = gui_text_width(node->note), gap = pixels(6);
    const uint32_t color = node->checked || node->mixed ? GUI_BRIGHT : GUI_DIM;
    if (selectable(node->text, node->selected, color, pixels(4), note + 2 * gap))
        pressed = GUI_NAME;
    draw_in_row(ImVec2(ImGui::GetItemRectMax().x - note - gap, ImGui::GetItemRectMin().y), note,
                GUI_DIM, node->note);
    return pressed;
}
