/* Typed access to the file's JSON, with errors that give the place and the value.
 *
 * Each getter leaves its result as it was, which is how callers state a default, when the property
 * is absent or null, or `owner` is NULL. */
#ifndef RS_IO_GLTF_PROPERTY_H
#define RS_IO_GLTF_PROPERTY_H

#include "io/gltf/gltf.h"

/* Puts the path of `owner`, and `key` unless it is NULL, before the error's message. It searches
 * the whole document for `owner`, so that a file without errors pays nothing for paths. */
void rs_gltf_locate_error(const rs_gltf *gltf, const json_t *owner, const char *key);

#define rs_gltf_fail_in(gltf, owner, key) (rs_gltf_locate_error(gltf, owner, key), false)
#define rs_gltf_fail(gltf, owner, key, ...)                                                        \
    (rs_error_set((gltf)->err, RS_ERR_FORMAT, __VA_ARGS__), rs_gltf_fail_in(gltf, owner, key))

/* A property of any type, or NULL. */
const json_t *rs_gltf_get(const json_t *owner, const char *key);

/* Fails if the property is absent. */
bool rs_gltf_require(const rs_gltf *gltf, const json_t *owner, const char *key);

bool rs_gltf_object(const rs_gltf *gltf, const json_t *owner, const char *key,
                    const json_t **object);
bool rs_gltf_array(const rs_gltf *gltf, const json_t *owner, const char *key, const json_t **array);
bool rs_gltf_extension(const rs_gltf *gltf, const json_t *owner, const char *name,
                       const json_t **object);
bool rs_gltf_string(const rs_gltf *gltf, const json_t *owner, const char *key, const char **string);
bool rs_gltf_flag(const rs_gltf *gltf, const json_t *owner, const char *key, bool *flag);

/* A whole number from 0 to 2^53, so that the sum of two cannot overflow. */
bool rs_gltf_whole(const rs_gltf *gltf, const json_t *owner, const char *key, uint64_t *number);

/* A number if `count` is 1, else an array of that many. All are within the range of a float. */
bool rs_gltf_doubles(const rs_gltf *gltf, const json_t *owner, const char *key, double *numbers,
                     size_t count);
bool rs_gltf_floats(const rs_gltf *gltf, const json_t *owner, const char *key, float *numbers,
                    size_t count);

/* The place of a string among `names`, which end with NULL. */
bool rs_gltf_choice(const rs_gltf *gltf, const json_t *owner, const char *key,
                    const char *const *names, size_t *choice);

/* One of the file's lists, such as "nodes"; NULL, which has size 0, if there is none. */
const json_t *rs_gltf_list(const rs_gltf *gltf, const char *name);

/* Element `index` of an array of objects. */
bool rs_gltf_element(const rs_gltf *gltf, const json_t *array, size_t index, rs_gltf_item *item);

/* The element of the list called `list` whose index is in a property, or in an array. Unlike the
 * getters, they always set `item`. */
bool rs_gltf_follow(const rs_gltf *gltf, const json_t *owner, const char *key, const char *list,
                    rs_gltf_item *item);
bool rs_gltf_follow_element(const rs_gltf *gltf, const json_t *array, size_t index,
                            const char *list, rs_gltf_item *item);

#endif
