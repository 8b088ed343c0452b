#include "io/letters.h"

#include <string.h>

/* Of a text that is not empty. */
static uint32_t take_code(rs_bytes *text) {
    const uint8_t lead = text->data[0];
    const size_t size = lead < 0xC2 || lead > 0xF4 ? 1 : 2U + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x7FU >> size);
    size_t taken = 1;
    for (; taken < size && taken < text->size && (text->data[taken] & 0xC0) == 0x80; taken++)
        code = code << 6 | (text->data[taken] & 0x3FU);
    if (taken < size) taken = 1;
    *text = (rs_bytes){text->data + taken, text->size - taken};
    return taken == 1 ? lead : code;
}

static uint32_t lower_case(uint32_t code) {
    /* Every `step`th code of a range is a capital, whose small letter is `offset` further on. */
    static const struct {
        uint32_t first, last, step, offset;
    } capitals[] = {{'A', 'Z', 1, 32},     {0xC0, 0xD6, 1, 32},  {0xD8, 0xDE, 1, 32},
                    {0x100, 0x12E, 2, 1},  {0x132, 0x136, 2, 1}, {0x139, 0x147, 2, 1},
                    {0x14A, 0x176, 2, 1},  {0x179, 0x17D, 2, 1}, {0x391, 0x3AB, 1, 32},
                    {0x400, 0x40F, 1, 80}, {0x410, 0x42F, 1, 32}};
    for (size_t i = 0; i < RS_COUNT_OF(capitals); i++)
        if (code >= capitals[i].first && code <= capitals[i].last &&
            (code - capitals[i].first) % capitals[i].step == 0)
            return code + capitals[i].offset;
    return code;
}

static uint32_t take_letter(rs_bytes *text) {
    /* U+00E0 to U+00FF, each as a letter and a combining mark counted from U+0300. */
    static const char bases[] = "aaaaaa-ceeeeiiii-nooooo--uuuuy-y";
    static const uint8_t marks[] = {0, 1, 2, 3, 8, 10, 0, 39, 0, 1, 2, 8, 0, 1, 2, 8,
                                    0, 3, 0, 1, 2, 3,  8, 0,  0, 0, 1, 2, 8, 1, 0, 8};
    const uint32_t letter = lower_case(take_code(text));
    rs_bytes rest = *text;
    const uint32_t next = rest.size && letter != '-' ? take_code(&rest) : 0;
    for (uint32_t i = 0; i < RS_COUNT_OF(marks); i++) {
        if (letter != (uint8_t)bases[i] || next != 0x300U + marks[i]) continue;
        *text = rest;
        return 0xE0 + i;
    }
    return letter;
}

bool rs_names_match(const char *a, const char *b) {
    rs_bytes one = {(const uint8_t *)a, strlen(a)}, other = {(const uint8_t *)b, strlen(b)};
    while (one.size && other.size)
        if (take_letter(&one) != take_letter(&other)) return false;
    return one.size == other.size;
}

uint8_t *rs_to_utf8(rs_bytes text, size_t *size, rs_error *err) {
    uint8_t *copy = rs_alloc(text.size, 2, err), *end = copy;
    if (!copy) return NULL;
    while (text.size) {
        const uint8_t *start = text.data;
        const uint32_t code = take_code(&text);
        if (code >= 0x80 && text.data == start + 1) {
            *end++ = (uint8_t)(0xC0 | code >> 6);
            *end++ = (uint8_t)(0x80 | (code & 0x3F));
        } else {
            while (start < text.data) *end++ = *start++;
        }
    }
    *size = (size_t)(end - copy);
    return copy;
}
