#include "io/scene_file/fields.h"

#include "io/scene_file/spelling.h"
#include "kernels/core/color.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBERS = 16 }; /* a matrix's */

rs_json rs_json_member(const rs_json *object, const char *key) {
    return (rs_json){json_object_get(object->json, key), object, key, 0, object->err};
}

rs_json rs_json_element(const rs_json *array, size_t index) {
    return (rs_json){json_array_get(array->json, index), array, NULL, index, array->err};
}

bool rs_json_has(const rs_json *object, const char *key) {
    return json_object_get(object->json, key) != NULL;
}

static void append_path(const rs_json *node, char *path, size_t size) {
    if (!node->parent) return;
    append_path(node->parent, path, size);
    const size_t used = strlen(path);
    if (node->key)
        (void)snprintf(path + used, size - used, "%s%.80s", used ? "." : "", node->key);
    else
        (void)snprintf(path + used, size - used, "[%zu]", node->index);
}

void rs_json_locate(const rs_json *node) {
    char path[256] = "";
    append_path(node, path, sizeof path);
    if (node->parent) rs_error_prefix(node->err, "%s", path);
}

bool rs_json_forbid(const rs_json *object, const char *key, const char *circumstance) {
    const rs_json member = rs_json_member(object, key);
    return !member.json || rs_json_fail(&member, "cannot be used %s", circumstance);
}

static bool wrong_type(const rs_json *node, const char *expected) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",
        [JSON_TRUE] = "true",        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    if (json_is_string(node->json))
        return rs_json_fail(node, "expected %s, not the string \"%.80s\"", expected,
                            json_string_value(node->json));
    if (json_is_array(node->json))
        return rs_json_fail(node, "expected %s, not an array of %zu", expected,
                            json_array_size(node->json));
    return rs_json_fail(node, "expected %s, not %s", expected,
                        node->json ? names[json_typeof(node->json)] : "nothing");
}

bool rs_read_elements(const rs_json *array, rs_json_reader *read, void *context) {
    if (array->json && !json_is_array(array->json)) return wrong_type(array, "an array");
    for (size_t i = 0; i < json_array_size(array->json); i++) {
        const rs_json element = rs_json_element(array, i);
        if (!read(context, &element)) return false;
    }
    return true;
}

bool rs_read_members(const rs_json *object, rs_json_reader *read, void *context) {
    if (object->json && !json_is_object(object->json)) return wrong_type(object, "an object");
    for (void *at = json_object_iter(object->json); at;
         at = json_object_iter_next(object->json, at)) {
        const rs_json member = rs_json_member(object, json_object_iter_key(at));
        if (!read(context, &member)) return false;
    }
    return true;
}

static bool offer_key(void *spelling, const rs_json *member) {
    rs_spelling_offer(spelling, member->key);
    return true;
}

static bool unknown(const rs_json *node, const char *kind, rs_spelling *spelling) {
    return rs_json_fail(node, "unknown %s \"%.80s\"; %s", kind, spelling->typed,
                        rs_spelling_advice(spelling));
}

json_t *rs_look_up(const rs_json *node, json_t *definitions, const char *kind) {
    const char *name = json_string_value(node->json);
    if (!name) {
        (void)wrong_type(node, "a name");
        return NULL;
    }
    json_t *found = json_object_get(definitions, name);
    if (found) return found;
    rs_spelling spelling = {.typed = name};
    (void)rs_read_members(&(rs_json){.json = definitions}, offer_key, &spelling);
    (void)unknown(node, kind, &spelling);
    return NULL;
}

static bool read_number(const rs_json *node, rs_range range, bool whole, double *out) {
    if (!json_is_number(node->json)) return wrong_type(node, "a number");
    const double value = json_number_value(node->json);
    if (whole && value != floor(value))
        return rs_json_fail(node, "must be a whole number, not %.15g", value);
    if (range.open ? value <= range.low : value < range.low)
        return rs_json_fail(node, "must be %s %.15g, not %.15g", range.open ? "above" : "at least",
                            range.low, value);
    if (range.open ? value >= range.high : value > range.high)
        return rs_json_fail(node, "must be %s %.15g, not %.15g", range.open ? "below" : "at most",
                            range.high, value);
    *out = value;
    return true;
}

static bool read_numbers(const rs_field *field, const rs_json *node, bool whole, double *out) {
    if (field->count == 0) return read_number(node, field->range, whole, out);
    const bool one = field->or_one && json_is_number(node->json);
    if (!one && json_array_size(node->json) != field->count) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "%san array of %zu numbers",
                       field->or_one ? "a number or " : "", field->count);
        return wrong_type(node, expected);
    }
    for (size_t i = 0; i < field->count; i++) {
        const rs_json element = one ? *node : rs_json_element(node, i);
        if (!read_number(&element, field->range, whole, &out[i])) return false;
    }
    return true;
}

bool rs_read_doubles(const rs_field *field, const rs_json *node) {
    return read_numbers(field, node, false, field->to.doubles);
}

bool rs_read_float(const rs_field *field, const rs_json *node) {
    double value = 0;
    if (!read_number(node, field->range, false, &value)) return false;
    *field->to.floats = (float)value;
    return true;
}

bool rs_read_integers(const rs_field *field, const rs_json *node) {
    double values[MAX_NUMBERS] = {0};
    if (!read_numbers(field, node, true, values)) return false;
    const size_t count = field->count ? field->count : 1;
    for (size_t i = 0; i < count; i++) field->to.integers[i] = (uint32_t)values[i];
    return true;
}

bool rs_read_flag(const rs_field *field, const rs_json *node) {
    if (!json_is_boolean(node->json)) return wrong_type(node, "true or false");
    *field->to.flag = json_is_true(node->json);
    return true;
}

bool rs_read_text(const rs_field *field, const rs_json *node) {
    if (!json_is_string(node->json)) return wrong_type(node, "a string");
    *field->to.text = json_string_value(node->json);
    return true;
}

bool rs_read_word(const rs_field *field, const rs_json *node) {
    rs_spelling spelling = {.typed = json_string_value(node->json)};
    if (!spelling.typed) return wrong_type(node, "a string");
    for (size_t i = 0; i < field->count; i++) {
        if (strcmp(spelling.typed, field->words[i]) == 0) {
            *field->to.integers = (uint32_t)i;
            return true;
        }
        rs_spelling_offer(&spelling, field->words[i]);
    }
    return unknown(node, "value", &spelling);
}

bool rs_parse_hex_color(const char *text, uint8_t rgb[3]) {
    if (!text || text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
        return false;
    const unsigned long bits = strtoul(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++) rgb[i] = (uint8_t)(bits >> (16 - 8 * i));
    return true;
}

/* Three whole numbers that make sense only as bytes. Where a colour may exceed 1, small ones are
 * that. */
static bool parse_byte_color(const json_t *array, rs_range range, uint8_t rgb[3]) {
    double brightest = 0;
    for (size_t i = 0; i < 3; i++) {
        const json_t *element = json_array_get(array, i);
        const double value = json_is_number(element) ? json_number_value(element) : -1;
        if (value < 0 || value > 255 || value != floor(value)) return false;
        rgb[i] = (uint8_t)value;
        brightest = fmax(brightest, value);
    }
    return json_array_size(array) == 3 && brightest > (range.high > 1 ? 100 : 1);
}

bool rs_read_color(const rs_field *field, const rs_json *node) {
    double linear[3] = {0};
    uint8_t srgb[3];
    if (rs_parse_hex_color(json_string_value(node->json), srgb) ||
        parse_byte_color(node->json, field->range, srgb)) {
        for (int i = 0; i < 3; i++) linear[i] = rs_srgb_decode(srgb[i] / 255.0F);
    } else if (json_array_size(node->json) != 3) {
        return wrong_type(node, "\"#RRGGBB\" or an array of 3 numbers");
    } else if (!read_numbers(&(rs_field){.range = field->range, .count = 3}, node, false, linear)) {
        return false;
    }
    for (int i = 0; i < 3; i++) field->to.floats[i] = (float)linear[i];
    return true;
}

typedef struct field_table {
    const rs_field *fields;
    size_t count;
} field_table;

static bool read_field(void *context, const rs_json *member) {
    const field_table *table = context;
    if (strcmp(member->key, "comment") == 0) return true;
    for (size_t i = 0; i < table->count; i++) {
        const rs_field *field = &table->fields[i];
        if (strcmp(member->key, field->key) == 0) return !field->read || field->read(field, member);
    }
    rs_spelling spelling = {.typed = member->key};
    for (size_t i = 0; i < table->count; i++) rs_spelling_offer(&spelling, table->fields[i].key);
    return unknown(member->parent, "key", &spelling);
}

bool rs_read_fields(const rs_json *object, const rs_field *fields, size_t count) {
    return rs_read_members(object, read_field, &(field_table){fields, count});
}
