#include "io/files/unicode.h"

#include <string.h>
#include <utf8proc.h>

enum { MAX_PARTS = 8 }; /* of one letter; Unicode has at most 4 */

/* Of a text that is not empty. */
static int32_t take_code(rs_bytes *text) {
    int32_t code;
    const ptrdiff_t size = utf8proc_iterate(text->data, (ptrdiff_t)text->size, &code);
    if (size < 0) code = text->data[0];
    const size_t taken = size < 0 ? 1 : (size_t)size;
    *text = (rs_bytes){text->data + taken, text->size - taken};
    return code;
}

/* Yields a name's code points in lower case and decomposed, on demand, since most names differ
 * early. */
typedef struct speller {
    rs_bytes rest;
    int32_t parts[MAX_PARTS];
    ptrdiff_t next, count;
} speller;

/* Zero at the end. */
static int32_t next_part(speller *name) {
    if (name->next >= name->count) {
        if (!name->rest.size) return 0;
        name->next = 0;
        name->count = utf8proc_decompose_char(take_code(&name->rest), name->parts, MAX_PARTS,
                                              UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD, NULL);
    }
    return name->parts[name->next++];
}

bool rs_names_match(const char *a, const char *b) {
    speller one = {.rest = {(const uint8_t *)a, strlen(a)}};
    speller other = {.rest = {(const uint8_t *)b, strlen(b)}};
    for (int32_t part; (part = next_part(&one)) == next_part(&other);)
        if (!part) return true;
    return false;
}

uint64_t rs_name_hash(const char *name) {
    speller letters = {.rest = {(const uint8_t *)name, strlen(name)}};
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (int32_t part; (part = next_part(&letters));)
        hash = (hash ^ (uint32_t)part) * 0x100000001B3;
    return hash;
}

uint8_t *rs_to_utf8(rs_bytes text, size_t *size, rs_error *err) {
    uint8_t *copy = rs_alloc(text.size, 2, err), *end = copy;
    if (!copy) return NULL;
    while (text.size) end += utf8proc_encode_char(take_code(&text), end);
    *size = (size_t)(end - copy);
    return copy;
}
