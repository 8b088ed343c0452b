/* Changes JSON value by value. Changed bytes mostly break the syntax, and so test only Jansson.
 * RASTRUM_FUZZ_WORDS names the dictionary that keys and strings are drawn from. */
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_WORDS = 1024, MAX_WORD_SIZE = 64 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static size_t below(size_t count, unsigned *seed) {
    return count ? (size_t)rand_r(seed) % count : 0;
}

static const char *any_word(unsigned *seed) {
    static char words[MAX_WORDS][MAX_WORD_SIZE];
    static size_t count;
    const char *path = getenv("RASTRUM_FUZZ_WORDS");
    FILE *file = count == 0 && path ? fopen(path, "r") : NULL;
    while (file && count < MAX_WORDS && fscanf(file, " \"%63[^\"]\"", words[count]) == 1) count++;
    if (file) (void)fclose(file);
    return words[below(count, seed)];
}

static void *any_member(json_t *object, unsigned *seed) {
    void *member = json_object_iter(object);
    for (size_t i = below(json_object_size(object), seed); i > 0; i--)
        member = json_object_iter_next(object, member);
    return member;
}

/* An array or object, some way down from `parent`. */
static json_t *any_container(json_t *parent, unsigned *seed) {
    json_t *child = json_is_array(parent)
                        ? json_array_get(parent, below(json_array_size(parent), seed))
                        : json_object_iter_value(any_member(parent, seed));
    const bool descends = (json_is_array(child) || json_is_object(child)) && below(8, seed);
    return descends ? any_container(child, seed) : parent;
}

static json_t *any_number(unsigned *seed) {
    static const double edges[] = {-1,    0.5,   255,   256,    5120,   5121,      5122,
                                   5123,  5125,  5126,  65535,  1e6,    1e15,      3e38,
                                   -3e38, 1e308, 1e-38, 1e-320, 0x1p31, 0x1p32,    1e19,
                                   1e30,  90,    180,   -0.0,   1e-15,  0x1p32 - 1};
    return below(2, seed) ? json_integer((json_int_t)below(below(2, seed) ? 4 : 17, seed))
                          : json_real(edges[below(RS_COUNT_OF(edges), seed)]);
}

/* Most often of the same kind as `old`. */
static json_t *any_value(json_t *root, const json_t *old, unsigned *seed) {
    if (json_is_number(old) && below(8, seed)) return any_number(seed);
    if (json_is_string(old) && below(2, seed)) return json_string(any_word(seed));
    switch (below(7, seed)) {
    case 0: return json_string(any_word(seed));
    case 1: return json_boolean(below(2, seed));
    case 2: return json_object();
    case 3: return json_pack("[ooo]", any_number(seed), any_number(seed), any_number(seed));
    case 4: return json_deep_copy(any_container(root, seed));
    default: return any_number(seed);
    }
}

static void change_array(json_t *root, json_t *array, unsigned *seed) {
    const size_t at = below(json_array_size(array), seed);
    const json_t *old = json_array_get(array, at);
    switch (old ? below(6, seed) : 0) {
    case 0: (void)json_array_append_new(array, any_value(root, old, seed)); break;
    case 1: (void)json_array_append_new(array, json_deep_copy(old)); break;
    case 2: (void)json_array_remove(array, at); break;
    default: (void)json_array_set_new(array, at, any_value(root, old, seed));
    }
}

static void change_object(json_t *root, json_t *object, unsigned *seed) {
    void *member = any_member(object, seed);
    const json_t *old = json_object_iter_value(member);
    switch (old ? below(4, seed) : 0) {
    case 0: (void)json_object_set_new(object, any_word(seed), any_value(root, NULL, seed)); break;
    case 1: (void)json_object_del(object, json_object_iter_key(member)); break;
    default: (void)json_object_iter_set_new(object, member, any_value(root, old, seed));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    json_t *root = below(4, &seed) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!root) return LLVMFuzzerMutate(data, size, room);
    json_t *container = any_container(root, &seed);
    (json_is_array(container) ? change_array : change_object)(root, container, &seed);
    const size_t written = json_dumpb(root, (char *)data, room, JSON_COMPACT);
    json_decref(root);
    return written && written <= room ? written : size;
}
