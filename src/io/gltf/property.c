#include "io/gltf/property.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PATH_DEPTH = 16 }; /* deeper than anything that the reader looks at */

/* If `target` lies within `from`, puts the steps to it before the text in `path`. */
static bool trace_path(const json_t *from, const json_t *target, int depth, rs_error *path) {
    if (from == target) return true;
    if (depth == MAX_PATH_DEPTH) return false;
    for (size_t i = 0; i < json_array_size(from); i++) {
        if (!trace_path(json_array_get(from, i), target, depth + 1, path)) continue;
        const rs_error rest = *path;
        rs_error_set(path, RS_OK, "[%zu]%s", i, rest.message);
        return true;
    }
    json_t *object = (json_t *)from; /* Jansson has no constant iterator */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!trace_path(json_object_iter_value(at), target, depth + 1, path)) continue;
        const rs_error rest = *path;
        rs_error_set(path, RS_OK, ".%s%s", json_object_iter_key(at), rest.message);
        return true;
    }
    return false;
}

void rs_gltf_locate_error(const rs_gltf *gltf, const json_t *owner, const char *key) {
    rs_error path = {0};
    if (key) rs_error_set(&path, RS_OK, ".%s", key);
    trace_path(gltf->root, owner, 0, &path);
    if (path.message[0]) rs_error_prefix(gltf->err, "%s", path.message + 1);
}

/* Says what was wanted and what is there. */
static void describe_mismatch(const json_t *value, const char *wanted, rs_error *err) {
    char text[64] = "";
    const size_t flags = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    if (json_is_number(value))
        (void)snprintf(text, sizeof text, "%.15g", json_number_value(value));
    else if (json_dumpb(value, text, sizeof text - 1, flags) >= sizeof text)
        (void)snprintf(text, sizeof text, "a long %s",
                       json_is_array(value)    ? "array"
                       : json_is_object(value) ? "object"
                                               : "string");
    rs_error_set(err, RS_ERR_FORMAT, "expected %s, found %s", wanted, text);
}

static bool mismatch(const rs_gltf *gltf, const json_t *owner, const char *key,
                     const char *wanted) {
    describe_mismatch(json_object_get(owner, key), wanted, gltf->err);
    return rs_gltf_fail_in(gltf, owner, key);
}

static bool element_mismatch(const rs_gltf *gltf, const json_t *array, size_t index,
                             const char *wanted) {
    describe_mismatch(json_array_get(array, index), wanted, gltf->err);
    rs_error_prefix(gltf->err, "element %zu", index);
    return rs_gltf_fail_in(gltf, array, NULL);
}

const json_t *rs_gltf_get(const json_t *owner, const char *key) {
    const json_t *value = json_object_get(owner, key);
    return json_is_null(value) ? NULL : value;
}

bool rs_gltf_require(const rs_gltf *gltf, const json_t *owner, const char *key) {
    return rs_gltf_get(owner, key) || rs_gltf_fail(gltf, owner, NULL, "\"%s\" is missing", key);
}

static bool get_typed(const rs_gltf *gltf, const json_t *owner, const char *key, json_type type,
                      const char *wanted, const json_t **result) {
    const json_t *value = rs_gltf_get(owner, key);
    if (!value) return true;
    if (json_typeof(value) != type) return mismatch(gltf, owner, key, wanted);
    *result = value;
    return true;
}

bool rs_gltf_object(const rs_gltf *gltf, const json_t *owner, const char *key,
                    const json_t **object) {
    return get_typed(gltf, owner, key, JSON_OBJECT, "an object", object);
}

bool rs_gltf_array(const rs_gltf *gltf, const json_t *owner, const char *key,
                   const json_t **array) {
    return get_typed(gltf, owner, key, JSON_ARRAY, "an array", array);
}

bool rs_gltf_extension(const rs_gltf *gltf, const json_t *owner, const char *name,
                       const json_t **object) {
    const json_t *extensions = NULL;
    return rs_gltf_object(gltf, owner, "extensions", &extensions) &&
           rs_gltf_object(gltf, extensions, name, object);
}

bool rs_gltf_string(const rs_gltf *gltf, const json_t *owner, const char *key,
                    const char **string) {
    const json_t *value = NULL;
    if (!get_typed(gltf, owner, key, JSON_STRING, "a string", &value)) return false;
    if (value) *string = json_string_value(value);
    return true;
}

bool rs_gltf_flag(const rs_gltf *gltf, const json_t *owner, const char *key, bool *flag) {
    const json_t *value = rs_gltf_get(owner, key);
    if (!value) return true;
    if (!json_is_boolean(value)) return mismatch(gltf, owner, key, "true or false");
    *flag = json_is_true(value);
    return true;
}

static bool is_whole(const json_t *value) {
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= 0x1p53 && number == floor(number);
}

bool rs_gltf_whole(const rs_gltf *gltf, const json_t *owner, const char *key, uint64_t *number) {
    const json_t *value = rs_gltf_get(owner, key);
    if (!value) return true;
    if (!is_whole(value)) return mismatch(gltf, owner, key, "a whole number from 0 to 2^53");
    *number = (uint64_t)json_number_value(value);
    return true;
}

static bool fits_float(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX;
}

static bool check_numbers(const rs_gltf *gltf, const json_t *owner, const char *key, size_t count) {
    static const char wanted[] = "a number that fits a float";
    const json_t *value = rs_gltf_get(owner, key);
    if (count == 1) return fits_float(value) || mismatch(gltf, owner, key, wanted);
    if (json_array_size(value) != count) {
        char numbers[48];
        (void)snprintf(numbers, sizeof numbers, "an array of %zu numbers", count);
        return mismatch(gltf, owner, key, numbers);
    }
    for (size_t i = 0; i < count; i++)
        if (!fits_float(json_array_get(value, i))) return element_mismatch(gltf, value, i, wanted);
    return true;
}

static double number_at(const json_t *value, size_t index) {
    return json_number_value(json_is_array(value) ? json_array_get(value, index) : value);
}

bool rs_gltf_doubles(const rs_gltf *gltf, const json_t *owner, const char *key, double *numbers,
                     size_t count) {
    const json_t *value = rs_gltf_get(owner, key);
    if (value && !check_numbers(gltf, owner, key, count)) return false;
    for (size_t i = 0; value && i < count; i++) numbers[i] = number_at(value, i);
    return true;
}

bool rs_gltf_floats(const rs_gltf *gltf, const json_t *owner, const char *key, float *numbers,
                    size_t count) {
    const json_t *value = rs_gltf_get(owner, key);
    if (value && !check_numbers(gltf, owner, key, count)) return false;
    for (size_t i = 0; value && i < count; i++) numbers[i] = (float)number_at(value, i);
    return true;
}

bool rs_gltf_choice(const rs_gltf *gltf, const json_t *owner, const char *key,
                    const char *const *names, size_t *choice) {
    const char *name = NULL;
    if (!rs_gltf_string(gltf, owner, key, &name)) return false;
    if (!name) return true;
    for (size_t i = 0; names[i]; i++) {
        if (strcmp(name, names[i]) != 0) continue;
        *choice = i;
        return true;
    }
    char wanted[128] = "";
    for (size_t i = 0; names[i]; i++) {
        const size_t used = strlen(wanted);
        const char *separator = names[i + 1] ? ", " : " or ";
        (void)snprintf(wanted + used, sizeof wanted - used, "%s%s", i ? separator : "", names[i]);
    }
    return mismatch(gltf, owner, key, wanted);
}

const json_t *rs_gltf_list(const rs_gltf *gltf, const char *name) {
    const json_t *owner = gltf->root;
    if (strcmp(name, "lights") == 0)
        owner = rs_gltf_get(rs_gltf_get(owner, "extensions"), "KHR_lights_punctual");
    return rs_gltf_get(owner, name);
}

bool rs_gltf_element(const rs_gltf *gltf, const json_t *array, size_t index, rs_gltf_item *item) {
    *item = (rs_gltf_item){json_array_get(array, index), index};
    return json_is_object(item->json) || element_mismatch(gltf, array, index, "an object");
}

/* `reference` is a whole number. */
static bool look_up(const rs_gltf *gltf, const json_t *reference, const char *list,
                    rs_gltf_item *item) {
    const json_t *array = rs_gltf_list(gltf, list);
    const size_t index = (size_t)json_number_value(reference);
    if (index < json_array_size(array)) return rs_gltf_element(gltf, array, index, item);
    return rs_gltf_fail(gltf, reference, NULL, "there is no %s[%zu]; the file has %zu", list, index,
                        json_array_size(array));
}

bool rs_gltf_follow(const rs_gltf *gltf, const json_t *owner, const char *key, const char *list,
                    rs_gltf_item *item) {
    *item = (rs_gltf_item){0};
    const json_t *reference = rs_gltf_get(owner, key);
    if (!reference) return true;
    return is_whole(reference) ? look_up(gltf, reference, list, item)
                               : mismatch(gltf, owner, key, "an index");
}

bool rs_gltf_follow_element(const rs_gltf *gltf, const json_t *array, size_t index,
                            const char *list, rs_gltf_item *item) {
    *item = (rs_gltf_item){0};
    const json_t *reference = json_array_get(array, index);
    return is_whole(reference) ? look_up(gltf, reference, list, item)
                               : element_mismatch(gltf, array, index, "an index");
}
