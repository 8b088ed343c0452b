#include "io/3mf/attributes.h"

#include <stdlib.h>

#include "kernels/core/color.h"

const char *rs_xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0) return attributes[1];
    return NULL;
}

rs_text rs_xml_words(const rs_xml_tag *tag, const char *name) {
    const char *value = rs_xml_attribute(tag->attributes, name);
    return rs_xml_text(value ? value : "");
}

bool rs_xml_refuse(const rs_xml_tag *tag, const char *name, const char *expected) {
    const char *value = rs_xml_attribute(tag->attributes, name);
    if (!value) return rs_fail(tag->err, RS_ERR_FORMAT, "the attribute %s is missing", name);
    return rs_fail(tag->err, RS_ERR_FORMAT, "%s is \"%.80s\"; it must be %s", name, value,
                   expected);
}

bool rs_xml_numbers(const rs_xml_tag *tag, const char *name, double *values, size_t count) {
    rs_text text = rs_xml_words(tag, name);
    size_t found = 0;
    while (found < count && rs_text_number(&text, &values[found])) found++;
    return (found == count && !rs_text_skip_blanks(&text)) ||
           rs_xml_refuse(tag, name, count == 1 ? "a number" : "12 numbers");
}

bool rs_xml_take_index(rs_text *text, uint32_t *index) {
    int64_t value;
    rs_text_skip_blanks(text);
    if (!rs_text_integer(text, &value) || !rs_text_at_blank(*text) || value < 0 ||
        value > INT32_MAX)
        return false;
    *index = (uint32_t)value;
    return true;
}

bool rs_xml_index(const rs_xml_tag *tag, const char *name, uint32_t *index) {
    rs_text text = rs_xml_words(tag, name);
    return (rs_xml_take_index(&text, index) && !rs_text_skip_blanks(&text)) ||
           rs_xml_refuse(tag, name, "a whole number from 0 to 2147483647");
}

bool rs_xml_optional_index(const rs_xml_tag *tag, const char *name, uint32_t *index) {
    const char *value = rs_xml_attribute(tag->attributes, name);
    return !value || !*value || rs_xml_index(tag, name, index);
}

bool rs_xml_color(const rs_xml_tag *tag, const char *name, float color[4]) {
    rs_text words = rs_xml_words(tag, name), text = rs_text_word(&words);
    rs_text_take(&text, '#');
    const size_t digits = strspn(text.at, "0123456789abcdefABCDEF");
    if (digits != rs_text_size(text) || (digits != 6 && digits != 8))
        return rs_xml_refuse(tag, name, "#RRGGBB or #RRGGBBAA");
    unsigned long bits = strtoul(text.at, NULL, 16);
    if (digits == 6) bits = bits << 8 | 255;
    for (int i = 0; i < 4; i++) {
        const float value = (float)(bits >> (24 - 8 * i) & 255) / 255;
        color[i] = i < 3 ? rs_srgb_decode(value) : value;
    }
    return true;
}
