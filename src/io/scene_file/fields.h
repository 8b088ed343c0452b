/* Strict reading of JSON objects from tables of fields. Every error gives its place. */
#ifndef RS_IO_SCENE_FILE_FIELDS_H
#define RS_IO_SCENE_FILE_FIELDS_H

#include "base/memory.h"

#include <jansson.h>

/* A value and the way to it from the root. */
typedef struct rs_json {
    json_t *json; /* NULL if the file leaves it out */
    const struct rs_json *parent;
    const char *key; /* NULL for an element of an array */
    size_t index;
    rs_error *err;
} rs_json;

rs_json rs_json_member(const rs_json *object, const char *key);
rs_json rs_json_element(const rs_json *array, size_t index);
bool rs_json_has(const rs_json *object, const char *key);

/* Puts a place such as "objects[2].scale" before the error's message. */
void rs_json_locate(const rs_json *node);
#define rs_json_fail_in(node) (rs_json_locate(node), false)
#define rs_json_fail(node, ...)                                                                    \
    (rs_error_set((node)->err, RS_ERR_FORMAT, __VA_ARGS__), rs_json_fail_in(node))

/* Fails if the object has `key`, with the message "cannot be used `circumstance`". */
bool rs_json_forbid(const rs_json *object, const char *key, const char *circumstance);

/* Calls `read` on each element of an array, or each member of an object, unless it is left out. */
typedef bool rs_json_reader(void *context, const rs_json *node);
bool rs_read_elements(const rs_json *array, rs_json_reader *read, void *context);
bool rs_read_members(const rs_json *object, rs_json_reader *read, void *context);

/* The member of `definitions` that the string at `node` names, or NULL and an error. */
json_t *rs_look_up(const rs_json *node, json_t *definitions, const char *kind);

typedef struct rs_range {
    double low, high;
    bool open; /* the ends themselves are out of range */
} rs_range;

/* Room for any scene, while a product of two such numbers still fits a float. */
#define RS_HUGE 1e15
#define RS_ANY ((rs_range){-RS_HUGE, RS_HUGE, false})
#define RS_POSITIVE ((rs_range){0, RS_HUGE, true})
#define RS_NOT_NEGATIVE ((rs_range){0, RS_HUGE, false})
#define RS_BETWEEN(low, high) ((rs_range){low, high, false})
#define RS_INSIDE(low, high) ((rs_range){low, high, true})

typedef struct rs_field {
    const char *key;
    bool (*read)(const struct rs_field *field, const rs_json *node); /* NULL: the caller does */
    union {
        double *doubles;
        float *floats;
        uint32_t *integers;
        bool *flag;
        const char **text; /* points into the JSON */
    } to;
    rs_range range;
    size_t count;             /* of the numbers in an array, or of `words`; 0 is a bare number */
    bool or_one;              /* a bare number may stand for all of the array's */
    const char *const *words; /* a word is stored as its index */
} rs_field;

bool rs_read_doubles(const rs_field *field, const rs_json *node);
bool rs_read_float(const rs_field *field, const rs_json *node);
bool rs_read_integers(const rs_field *field, const rs_json *node);
bool rs_read_flag(const rs_field *field, const rs_json *node);
bool rs_read_text(const rs_field *field, const rs_json *node);
bool rs_read_word(const rs_field *field, const rs_json *node);
bool rs_read_color(const rs_field *field, const rs_json *node); /* to linear RGB */

/* clang-format off */
#define RS_DOUBLE(name, out, limits) {name, rs_read_doubles, {.doubles = (out)}, .range = (limits)}
#define RS_DOUBLES(name, out, limits) \
    {name, rs_read_doubles, {.doubles = (out)}, limits, .count = RS_COUNT_OF(out)}
#define RS_DOUBLES_OR_ONE(name, out, limits) \
    {name, rs_read_doubles, {.doubles = (out)}, limits, RS_COUNT_OF(out), .or_one = true}
#define RS_FLOAT(name, out, limits) {name, rs_read_float, {.floats = (out)}, .range = (limits)}
#define RS_INTEGER(name, out, limits) \
    {name, rs_read_integers, {.integers = (out)}, .range = (limits)}
#define RS_INTEGERS(name, out, limits) \
    {name, rs_read_integers, {.integers = (out)}, limits, .count = RS_COUNT_OF(out)}
#define RS_FLAG(name, out) {name, rs_read_flag, .to.flag = (out)}
#define RS_TEXT(name, out) {name, rs_read_text, .to.text = (out)}
#define RS_WORD(name, out, list) \
    {name, rs_read_word, {.integers = (out)}, .count = RS_COUNT_OF(list), .words = (list)}
#define RS_COLOR(name, out, limits) {name, rs_read_color, {.floats = (out)}, .range = (limits)}
#define RS_NESTED(name) {.key = (name)}
/* clang-format on */

/* Stores the members that the object has, and refuses any that is neither a field nor "comment".
 * An object that is left out has none. */
bool rs_read_fields(const rs_json *object, const rs_field *fields, size_t count);

/* Whether `text`, which may be NULL, is "#RRGGBB". */
bool rs_parse_hex_color(const char *text, uint8_t rgb[3]);

#endif
