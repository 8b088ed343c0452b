#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <new>

#include "app/viewer/gui/state.hpp"
extern "C" {
#include "app/util/clock.h"
}

static_assert(sizeof(ImDrawVert) == sizeof(paint_vertex) && sizeof(ImDrawIdx) == sizeof(uint16_t),
              "paint.c reads Dear ImGui's default vertices and indices");

/* Dear ImGui has one current context for all threads. */
static std::mutex library_lock;
static gui *current;

static const float EM_POINTS = 13, BUILT_IN_LINE_PIXELS = 13;

static const struct {
    uint32_t key;
    ImGuiKey imgui;
} editing_keys[] = {{KEY_LEFT, ImGuiKey_LeftArrow},
                    {KEY_RIGHT, ImGuiKey_RightArrow},
                    {KEY_HOME, ImGuiKey_Home},
                    {KEY_END, ImGuiKey_End},
                    {KEY_DELETE, ImGuiKey_Delete},
                    {KEY_BACKSPACE, ImGuiKey_Backspace},
                    {KEY_ENTER, ImGuiKey_Enter},
                    {KEY_ESCAPE, ImGuiKey_Escape},
                    {'a', ImGuiKey_A}};

static const struct {
    ImGuiCol part;
    uint32_t color;
} theme[] = {{ImGuiCol_Text, GUI_BRIGHT},
             {ImGuiCol_TextDisabled, GUI_DIM},
             {ImGuiCol_PopupBg, 0xFF262A32},
             {ImGuiCol_Border, 0xFF3A404B},
             {ImGuiCol_Separator, 0xFF30353E},
             {ImGuiCol_FrameBg, 0xFF292D36},
             {ImGuiCol_FrameBgHovered, 0xFF343A45},
             {ImGuiCol_FrameBgActive, 0xFF3A414E},
             {ImGuiCol_Button, 0xFF292D36},
             {ImGuiCol_ButtonHovered, 0xFF3A414E},
             {ImGuiCol_ButtonActive, GUI_CHOSEN},
             {ImGuiCol_Header, GUI_CHOSEN},
             {ImGuiCol_HeaderHovered, 0xFF343A45},
             {ImGuiCol_HeaderActive, GUI_CHOSEN},
             {ImGuiCol_CheckMark, GUI_ACCENT},
             {ImGuiCol_SliderGrab, 0xFF35699E},
             {ImGuiCol_SliderGrabActive, 0xFF3F7FBF},
             {ImGuiCol_ScrollbarBg, 0},
             {ImGuiCol_ScrollbarGrab, 0xFF3A404B},
             {ImGuiCol_PlotHistogram, GUI_ACCENT}};

gui *gui_in_pass() {
    return current;
}

gui *gui_create() {
    gui *self = new (std::nothrow) gui();
    if (!self) return nullptr;
    gui_remove_pointer(self);
    self->system_fonts = fonts_open();
    if (self->system_fonts) return self;
    delete self;
    return nullptr;
}

void gui_destroy(gui *self) {
    if (!self) return;
    const std::lock_guard<std::mutex> guard(library_lock);
    if (self->context) ImGui::DestroyContext(self->context);
    fonts_close(self->system_fonts);
    delete self;
}

void gui_move_pointer(gui *self, double x, double y) {
    self->pointer = ImVec2((float)x, (float)y);
}

void gui_remove_pointer(gui *self) {
    self->pointer = ImVec2(-FLT_MAX, -FLT_MAX);
}

void gui_set_button(gui *self, bool down) {
    self->button = down;
}

void gui_scroll(gui *self, double steps) {
    self->wheel += (float)steps;
}

void gui_press_key(gui *self, const event *key) {
    self->key = *key;
}

void gui_type(gui *self, const char *text) {
    const std::lock_guard<std::mutex> guard(library_lock); /* it counts allocations */
    for (; *text; text++) self->typed.push_back(*text);
}

/* Returns the height of a line. The built-in font is sharp only at multiples of its own size. */
static float load_font(gui *self) {
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.OversampleH = config.OversampleV = 1;
    config.PixelSnapH = true;
    config.RasterizerMultiply = 1.2F;
    if (const char *file =
            fonts_set_size(self->system_fonts, EM_POINTS * self->scale, &config.SizePixels)) {
        atlas->AddFontFromFileTTF(file, config.SizePixels, &config);
    } else {
        config.SizePixels = BUILT_IN_LINE_PIXELS * std::round(self->scale);
        atlas->AddFontDefault(&config);
    }
    atlas->Build();
    return config.SizePixels;
}

static void set_style(gui *self, float line) {
    const auto pixels = [self](float points) { return std::round(points * self->scale); };
    ImGuiStyle &style = ImGui::GetStyle();
    self->row = pixels((float)gui_row_points(self->scale));
    style.FramePadding = ImVec2(pixels(8), (self->row - line) / 2);
    style.WindowPadding = ImVec2(pixels(10), pixels(GUI_PADDING));
    style.WindowMinSize = ImVec2(1, 1);
    style.ItemSpacing = ImVec2(pixels(5), pixels(5));
    style.ItemInnerSpacing = ImVec2(pixels(6), pixels(4));
    style.FrameRounding = style.GrabRounding = style.PopupRounding = pixels(4);
    style.ScrollbarSize = style.ScrollbarRounding = std::round(self->row / 2);
    style.GrabMinSize = std::round(self->row / 2);
    style.WindowBorderSize = 0;
    style.SelectableTextAlign = ImVec2(0, 0.5F);
    style.AntiAliasedLinesUseTex = false;
    for (const auto &entry : theme)
        style.Colors[entry.part] = ImGui::ColorConvertU32ToFloat4(gui_color(entry.color));
}

/* Another scale needs another atlas, and a new context is the way that all versions share. */
static void start_context(gui *self, float scale) {
    if (self->context) ImGui::DestroyContext(self->context);
    self->context = ImGui::CreateContext();
    ImGui::SetCurrentContext(self->context);
    self->scale = scale;
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = io.LogFilename = nullptr;
    io.ConfigInputTextCursorBlink = false;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
#if IMGUI_VERSION_NUM >= 18700
    io.ConfigInputTrickleEventQueue = false;
#endif
    set_style(self, load_font(self));
}

static void send_input(gui *self, ImGuiIO &io) {
    const bool ctrl = self->key.modifiers & MODIFIER_CTRL,
               shift = self->key.modifiers & MODIFIER_SHIFT;
#if IMGUI_VERSION_NUM >= 18900
    io.AddMousePosEvent(self->pointer.x, self->pointer.y);
    io.AddMouseButtonEvent(0, self->button);
    io.AddMouseWheelEvent(0, self->wheel);
    io.AddKeyEvent(ImGuiMod_Ctrl, ctrl);
    io.AddKeyEvent(ImGuiMod_Shift, shift);
    for (const auto &entry : editing_keys) io.AddKeyEvent(entry.imgui, entry.key == self->key.key);
#else
    io.MousePos = self->pointer;
    io.MouseDown[0] = self->button;
    io.MouseWheel = self->wheel;
    io.KeyCtrl = ctrl;
    io.KeyShift = shift;
    int index = 0;
    for (const auto &entry : editing_keys) {
        io.KeyMap[entry.imgui] = index;
        io.KeysDown[index++] = entry.key == self->key.key;
    }
#endif
    self->typed.push_back('\0');
    io.AddInputCharactersUTF8(self->typed.Data);
    self->typed.resize(0);
    self->wheel = 0;
}

void gui_begin(gui *self, uint32_t width, uint32_t height, double scale) {
    library_lock.lock();
    current = self;
    if (self->scale != (float)scale) start_context(self, (float)scale);
    ImGui::SetCurrentContext(self->context);
    ImGuiIO &io = ImGui::GetIO();
    const double now = clock_ms();
    io.DeltaTime = (float)std::min(1.0, std::max(1e-4, (now - self->began_at) / 1000));
    self->began_at = now;
    io.DisplaySize = ImVec2((float)width, (float)height);
    send_input(self, io);
    self->shaped.resize(0);
    self->shaped_bytes.resize(0);
    self->wishes = gui_wishes();
    ImGui::NewFrame();
}

void gui_end(gui *self) {
    ImGui::Render();
    self->wishes.pointer = ImGui::GetIO().WantCaptureMouse;
    self->wishes.text = ImGui::GetIO().WantTextInput;
    self->key = event();
    library_lock.unlock();
}

gui_wishes gui_wants(const gui *self) {
    return self->wishes;
}

static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3;
    return hash;
}

template <typename item>
static uint64_t hash_vector(uint64_t hash, const ImVector<item> &items) {
    return hash_bytes(hash, items.Data, (size_t)items.size_in_bytes());
}

static uint64_t hash_pass(const gui *self, const ImDrawData *data) {
    uint64_t hash = hash_bytes(0xCBF29CE484222325, &data->DisplaySize, sizeof data->DisplaySize);
    for (int i = 0; i < data->CmdListsCount; i++) {
        hash = hash_vector(hash, data->CmdLists[i]->VtxBuffer);
        for (const ImDrawCmd &command : data->CmdLists[i]->CmdBuffer)
            hash = hash_bytes(hash, &command.ClipRect, sizeof command.ClipRect);
    }
    return hash_vector(hash_vector(hash, self->shaped), self->shaped_bytes);
}

static void paint_list(gui *self, const ImDrawList *list, const paint_mask *atlas, layer *overlay) {
    const auto within = [](float at, uint32_t size) {
        return (int)std::max(0.0F, std::min(at, (float)size));
    };
    for (const ImDrawCmd &command : list->CmdBuffer) {
        const ImVec4 clip = command.ClipRect;
        const paint_target target = {overlay->pixels,
                                     overlay->width,
                                     within(clip.x, overlay->width),
                                     within(clip.y, overlay->height),
                                     within(clip.z, overlay->width),
                                     within(clip.w, overlay->height)};
        if (command.UserCallback) {
            const shaped_text &text = self->shaped[(int)(intptr_t)command.UserCallbackData];
            fonts_paint(self->system_fonts, &self->shaped_bytes[text.offset], &target, text.x,
                        text.y, text.color);
        } else {
            paint_triangles(&target, atlas,
                            (const paint_vertex *)list->VtxBuffer.Data + command.VtxOffset,
                            list->IdxBuffer.Data + command.IdxOffset, command.ElemCount);
        }
    }
}

bool gui_paint(gui *self, layer *overlay) {
    const std::lock_guard<std::mutex> guard(library_lock);
    ImGui::SetCurrentContext(self->context);
    const ImDrawData *data = ImGui::GetDrawData();
    const uint64_t hash = hash_pass(self, data);
    if (hash == self->painted) return true;
    self->painted = hash;

    /* Fresh pages are zero already, and most of them are never touched. */
    free(overlay->pixels);
    *overlay = {nullptr, (uint32_t)data->DisplaySize.x, (uint32_t)data->DisplaySize.y,
                overlay->version + 1};
    if (data->TotalVtxCount == 0) return true;
    overlay->pixels =
        (uint32_t *)calloc((size_t)overlay->width * overlay->height, sizeof(uint32_t));
    if (!overlay->pixels) return false;
    unsigned char *texels;
    int width, height;
    ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&texels, &width, &height);
    const paint_mask atlas = {texels, width, height, width};
    for (int i = 0; i < data->CmdListsCount; i++)
        paint_list(self, data->CmdLists[i], &atlas, overlay);
    return true;
}
