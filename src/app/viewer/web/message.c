#include "app/viewer/web/message.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { FARTHEST = 100000, MOST_WHEEL_STEPS = 100, LONGEST_HOLD_MS = 3600000 };

typedef struct reader {
    const json_t *object;
    bool ok;
} reader;

/* A missing number is 0, or the nearest to that. */
static double read_number(reader *self, const char *key, double low, double high) {
    const json_t *value = json_object_get(self->object, key);
    const double number = json_number_value(value);
    if (value && (!json_is_number(value) || number < low || number > high)) self->ok = false;
    return fmin(fmax(number, low), high);
}

static uint32_t read_whole(reader *self, const char *key, uint32_t low, uint32_t high) {
    return (uint32_t)read_number(self, key, low, high);
}

static bool read_flag(const reader *self, const char *key) {
    return json_is_true(json_object_get(self->object, key));
}

static bool find_kind(const char *type, event_kind *kind) {
    static const struct {
        const char *type;
        event_kind kind;
    } inputs[] = {{"move", EVENT_POINTER_MOVE}, {"leave", EVENT_POINTER_LEAVE},
                  {"button", EVENT_BUTTON},     {"wheel", EVENT_WHEEL},
                  {"pinch", EVENT_PINCH},       {"key", EVENT_KEY},
                  {"text", EVENT_TEXT},         {"blur", EVENT_BLUR}};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        *kind = inputs[i].kind;
        if (strcmp(type, inputs[i].type) == 0) return true;
    }
    return false;
}

static void read_input(reader *self, queued_event *input) {
    event *to = &input->event;
    const double reach = to->kind == EVENT_WHEEL ? MOST_WHEEL_STEPS : FARTHEST;
    to->modifiers = read_whole(self, "modifiers", 0, 2 * MODIFIER_SUPER - 1);
    to->x = read_number(self, "x", -FARTHEST, FARTHEST);
    to->y = read_number(self, "y", -FARTHEST, FARTHEST);
    to->dx = read_number(self, "dx", -reach, reach);
    to->dy = read_number(self, "dy", -reach, reach);
    to->scale = exp2(read_number(self, "doublings", -16, 16));
    to->button = read_whole(self, "button", 0, BUTTON_MIDDLE);
    to->held = read_whole(self, "held", 0, 2 * BUTTON_MIDDLE - 1);
    to->clicks = read_whole(self, "clicks", 1, 2);
    to->down = read_flag(self, "down");
    to->repeat = read_flag(self, "repeat");
    to->key = read_whole(self, "key", 0, KEY_F12);
    to->position = read_whole(self, "position", 0, 'z');
    if (to->kind == EVENT_BUTTON && __builtin_popcount(to->button) != 1) self->ok = false;

    const json_t *text = json_object_get(self->object, "text");
    if (json_string_length(text) >= MAX_EVENT_TEXT)
        self->ok = false;
    else if (json_is_string(text))
        memcpy(input->text, json_string_value(text), json_string_length(text));
}

static void read_shape(reader *self, display_shape *shape) {
    shape->width = read_whole(self, "width", 1, MAX_PAGE_SIDE);
    shape->height = read_whole(self, "height", 1, MAX_PAGE_SIDE);
    shape->pixel_ratio = read_number(self, "ratio", 0.5, 8);
    shape->visible = read_flag(self, "visible");
    if (shape->width * shape->height > MAX_PAGE_PIXELS) self->ok = false;
}

bool message_parse(const char *text, size_t size, message *parsed) {
    *parsed = (message){0};
    json_t *object = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, NULL);
    const char *type = json_string_value(json_object_get(object, "type"));
    reader fields = {object, true};
    if (type && find_kind(type, &parsed->input.event.kind)) {
        read_input(&fields, &parsed->input);
    } else if (type && strcmp(type, "shape") == 0) {
        parsed->kind = MESSAGE_SHAPE;
        read_shape(&fields, &parsed->shape);
    } else if (type && strcmp(type, "shown") == 0) {
        parsed->kind = MESSAGE_SHOWN;
        parsed->held_ms = read_number(&fields, "held", 0, LONGEST_HOLD_MS);
    } else {
        fields.ok = false;
    }
    json_decref(object);
    return fields.ok;
}
