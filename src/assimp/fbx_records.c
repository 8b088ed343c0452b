#include "fbx_records.h"

#include <stdlib.h>

/* ---- Binary --------------------------------------------------------------------------------- */

static bool take_span(rs_text *text, uint64_t size, rs_text *span) {
    if (size > rs_text_size(*text)) return false;
    *span = (rs_text){text->at, text->at + size};
    text->at = span->end;
    return true;
}

static bool take_unsigned(rs_text *text, size_t size, uint64_t *value) {
    rs_text bytes;
    *value = 0;
    if (!take_span(text, size, &bytes)) return false;
    memcpy(value, bytes.at, size);
    return true;
}

static bool next_binary(rs_fbx_list *list, rs_fbx_record *record) {
    rs_text *rest = &list->rest;
    uint64_t end, value_count, value_bytes, name_bytes;
    if (!take_unsigned(rest, list->field_size, &end) ||
        !take_unsigned(rest, list->field_size, &value_count) ||
        !take_unsigned(rest, list->field_size, &value_bytes) ||
        !take_unsigned(rest, 1, &name_bytes) || !take_span(rest, name_bytes, &record->name) ||
        !take_span(rest, value_bytes, &record->values))
        return false;
    const size_t offset = (size_t)(rest->at - list->file);
    return end >= offset && take_span(rest, end - offset, &record->children.rest);
}

/* Of a number, by the letter of its type; 0 for any other type. */
static size_t size_of_type(char type) {
    if (type == 'I' || type == 'F') return 4;
    return type == 'L' || type == 'D' ? 8 : 0;
}

static double decode_number(char type, const char *bytes, int64_t *whole) {
    union {
        int32_t i;
        int64_t l;
        float f;
        double d;
    } as = {.l = 0};
    memcpy(&as, bytes, size_of_type(type));
    if (type == 'F' || type == 'D') return type == 'F' ? as.f : as.d;
    *whole = type == 'I' ? as.i : as.l;
    return (double)*whole;
}

static bool take_binary_value(rs_text *values, rs_fbx_value *value) {
    rs_text type, bytes;
    uint64_t size;
    if (!take_span(values, 1, &type)) return false;
    if (*type.at == 'S')
        return take_unsigned(values, 4, &size) && take_span(values, size, &value->text);
    size = size_of_type(*type.at);
    if (!size || !take_span(values, size, &bytes)) return false;
    value->number = decode_number(*type.at, bytes.at, &value->id);
    return true;
}

/* ---- Text ----------------------------------------------------------------------------------- */

static void skip_past(rs_text *text, char character) {
    const char *found = memchr(text->at, character, rs_text_size(*text));
    text->at = found ? found + 1 : text->end;
}

static bool is_separator(char character) {
    return (unsigned char)character <= ' ' || character == ',' || character == ';';
}

/* A quoted string, a brace, a word, or a name with its colon. It is empty at the end. */
static rs_text take_token(rs_text *text) {
    while (text->at < text->end && is_separator(*text->at))
        if (*text->at++ == ';') skip_past(text, '\n');
    const char *start = text->at;
    if (rs_text_take(text, '"')) {
        skip_past(text, '"');
    } else if (!rs_text_take(text, '{') && !rs_text_take(text, '}')) {
        while (text->at < text->end && !is_separator(*text->at) && *text->at != '{' &&
               *text->at != '}')
            if (*text->at++ == ':') break;
    }
    return (rs_text){start, text->at};
}

static bool is_name(rs_text token) {
    return token.at < token.end && token.end[-1] == ':';
}

/* Consumes what follows an opening brace, with the closing one. */
static bool take_block(rs_text *text, rs_text *inside) {
    inside->at = text->at;
    for (size_t depth = 1; depth;) {
        if (text->at == text->end) return false;
        const char next = *text->at++;
        if (next == '"' || next == ';') skip_past(text, next == ';' ? '\n' : '"');
        depth += (size_t)((next == '{') - (next == '}'));
    }
    inside->end = text->at - 1;
    return true;
}

static bool next_text(rs_text *rest, rs_fbx_record *record) {
    const rs_text name = take_token(rest);
    if (!is_name(name)) return false;
    record->name = (rs_text){name.at, name.end - 1};
    for (;;) {
        const rs_text token = take_token(rest);
        record->values = (rs_text){name.end, token.at};
        if (rs_text_is(token, "{")) return take_block(rest, &record->children.rest);
        if (token.at == token.end || is_name(token)) {
            rest->at = token.at;
            return true;
        }
    }
}

static bool take_text_value(rs_text *values, rs_fbx_value *value) {
    rs_text token = take_token(values);
    const size_t size = rs_text_size(token);
    char digits[64] = "";
    if (size >= 2 && *token.at == '"') {
        value->text = (rs_text){token.at + 1, token.end - 1};
    } else if (size && size < sizeof digits) {
        memcpy(digits, token.at, size);
        value->id = strtoll(digits, NULL, 10);
        (void)rs_text_number(&token, &value->number);
    }
    return size > 0;
}

/* ---- Either --------------------------------------------------------------------------------- */

rs_fbx_list rs_fbx_open(rs_bytes file) {
    enum { VERSION_AT = 23, HEADER_SIZE = 27 };
    const char *start = (const char *)file.data, *end = start + file.size;
    if (file.size < HEADER_SIZE || memcmp(start, "Kaydara FBX Binary", 18) != 0) {
        const bool has_mark = file.size >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0;
        return (rs_fbx_list){{has_mark ? start + 3 : start, end}, start, 0};
    }
    uint32_t version;
    memcpy(&version, start + VERSION_AT, sizeof version);
    return (rs_fbx_list){{start + HEADER_SIZE, end}, start, version < 7500 ? 4 : 8};
}

static rs_fbx_record empty_record(const rs_fbx_list *list) {
    const rs_text none = {list->file, list->file};
    return (rs_fbx_record){none, none, {none, list->file, list->field_size}};
}

bool rs_fbx_next(rs_fbx_list *list, rs_fbx_record *record) {
    *record = empty_record(list);
    return list->field_size ? next_binary(list, record) : next_text(&list->rest, record);
}

rs_fbx_record rs_fbx_find(rs_fbx_list list, const char *name) {
    for (rs_fbx_record record; rs_fbx_next(&list, &record);)
        if (rs_text_is(record.name, name)) return record;
    return empty_record(&list);
}

void rs_fbx_values(const rs_fbx_record *record, rs_fbx_value *values, size_t count) {
    rs_text rest = record->values;
    bool more = true;
    for (rs_fbx_value *value = values; value < values + count; value++) {
        *value = (rs_fbx_value){.text = {rest.at, rest.at}};
        more = more && (record->children.field_size ? take_binary_value(&rest, value)
                                                    : take_text_value(&rest, value));
    }
}
