#include "app/viewer/display/window_events.h"

static unsigned modifiers_of(unsigned held) {
    return (held & KMOD_SHIFT ? MODIFIER_SHIFT : 0) | (held & KMOD_CTRL ? MODIFIER_CTRL : 0) |
           (held & KMOD_ALT ? MODIFIER_ALT : 0) | (held & KMOD_GUI ? MODIFIER_SUPER : 0);
}

static unsigned buttons_of(uint32_t mask) {
    return (mask & SDL_BUTTON_LMASK ? BUTTON_LEFT : 0) |
           (mask & SDL_BUTTON_RMASK ? BUTTON_RIGHT : 0) |
           (mask & SDL_BUTTON_MMASK ? BUTTON_MIDDLE : 0);
}

static uint32_t key_of(SDL_Keycode key) {
    if (key >= SDLK_F1 && key <= SDLK_F12) return KEY_F1 + (uint32_t)(key - SDLK_F1);
    switch (key) {
    case SDLK_LEFT: return KEY_LEFT;
    case SDLK_RIGHT: return KEY_RIGHT;
    case SDLK_UP: return KEY_UP;
    case SDLK_DOWN: return KEY_DOWN;
    case SDLK_HOME: return KEY_HOME;
    case SDLK_END: return KEY_END;
    case SDLK_PAGEUP: return KEY_PAGE_UP;
    case SDLK_PAGEDOWN: return KEY_PAGE_DOWN;
    case SDLK_KP_ENTER: return KEY_ENTER;
    default: return key & SDLK_SCANCODE_MASK ? 0 : (uint32_t)key;
    }
}

static uint32_t position_of(SDL_Scancode code) {
    if (code >= SDL_SCANCODE_A && code <= SDL_SCANCODE_Z) return 'a' + (code - SDL_SCANCODE_A);
    if (code >= SDL_SCANCODE_1 && code <= SDL_SCANCODE_9) return '1' + (code - SDL_SCANCODE_1);
    return code == SDL_SCANCODE_0 ? '0' : 0;
}

static bool translate_window(const SDL_WindowEvent *from, event *to) {
    switch (from->event) {
    case SDL_WINDOWEVENT_EXPOSED:
    case SDL_WINDOWEVENT_SIZE_CHANGED: to->kind = EVENT_REDRAW; return true;
    case SDL_WINDOWEVENT_FOCUS_LOST: to->kind = EVENT_BLUR; return true;
    case SDL_WINDOWEVENT_LEAVE: to->kind = EVENT_POINTER_LEAVE; return true;
    default: return false;
    }
}

static bool translate_pointer(const SDL_Event *from, double ratio, event *to) {
    int x, y;
    switch (from->type) {
    case SDL_MOUSEMOTION:
        *to = (event){EVENT_POINTER_MOVE, .dx = from->motion.xrel * ratio,
                      .dy = from->motion.yrel * ratio, .held = buttons_of(from->motion.state)};
        x = from->motion.x;
        y = from->motion.y;
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (from->button.button > SDL_BUTTON_RIGHT) return false;
        *to = (event){EVENT_BUTTON, .button = buttons_of(SDL_BUTTON(from->button.button)),
                      .clicks = from->button.clicks, .down = from->button.state == SDL_PRESSED};
        x = from->button.x;
        y = from->button.y;
        break;
    case SDL_MOUSEWHEEL:
        *to = (event){EVENT_WHEEL, .dx = from->wheel.preciseX, .dy = from->wheel.preciseY};
        (void)SDL_GetMouseState(&x, &y);
        break;
    default: return false;
    }
    to->x = x * ratio;
    to->y = y * ratio;
    to->modifiers = modifiers_of(SDL_GetModState());
    return true;
}

bool window_translate_event(const SDL_Event *from, display_shape shape, event *to) {
    *to = (event){.modifiers = modifiers_of(SDL_GetModState())};
    switch (from->type) {
    case SDL_QUIT: to->kind = EVENT_QUIT; return true; /* also sent for SIGINT and SIGTERM */
    case SDL_WINDOWEVENT: return translate_window(&from->window, to);
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        *to = (event){EVENT_KEY,
                      modifiers_of(from->key.keysym.mod),
                      .down = from->key.state == SDL_PRESSED,
                      .repeat = from->key.repeat,
                      .key = key_of(from->key.keysym.sym),
                      .position = position_of(from->key.keysym.scancode)};
        return true;
    case SDL_TEXTINPUT:
        to->kind = EVENT_TEXT;
        to->text = from->text.text;
        return true;
    case SDL_DROPFILE:
        to->kind = EVENT_DROP_FILE;
        to->text = from->drop.file;
        return true;
    case SDL_DROPCOMPLETE: to->kind = EVENT_DROP_END; return true;
    default: return translate_pointer(from, shape.pixel_ratio, to);
    }
}
