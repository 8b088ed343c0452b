#include "io/ply/records.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/parallel.h"

bool rs_ply_fail_at(const rs_ply_file *file, const char *place) {
    rs_error *err = file->reader->err;
    if (!place) return false;
    if (file->binary)
        return rs_fail_in(err, "byte %td", place - (const char *)file->reader->bytes.data);
    return rs_fail_in(err, "line %zu", rs_text_line_number(file->whole, place));
}

bool rs_ply_reject(rs_ply_cursor *cursor, rs_status status, const char *format, ...) {
    char text[sizeof cursor->chunk->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cursor->chunk->error_at = cursor->start;
    return rs_fail(&cursor->chunk->error, status, "%.*s %zu of %zu %s",
                   RS_TEXT_QUOTE(cursor->element->name), cursor->number + 1, cursor->element->count,
                   text);
}

static bool ends_early(rs_ply_cursor *cursor, rs_text source, const rs_ply_property *property) {
    rs_text after = {source.end, cursor->file->body.end};
    if (rs_text_skip_blanks(&after))
        return rs_ply_reject(cursor, RS_ERR_FORMAT,
                             "has too few values for \"%.*s\"; the header does not match the data",
                             RS_TEXT_QUOTE(property->name));
    return rs_ply_reject(cursor, RS_ERR_FORMAT,
                         "is incomplete at the end of the file; it may have been cut off "
                         "(truncated)");
}

static inline double decode(const char *at, rs_ply_type type, bool swapped) {
    switch (type) {
    case RS_PLY_FLOAT32: return rs_ply_float_at(at, swapped);
    case RS_PLY_UINT8: return (uint8_t)*at;
    case RS_PLY_INT8: return (int8_t)*at;
    case RS_PLY_INT16: return (int16_t)rs_ply_bits_at(at, 2, swapped);
    case RS_PLY_UINT16: return (uint16_t)rs_ply_bits_at(at, 2, swapped);
    case RS_PLY_INT32: return (int32_t)rs_ply_bits_at(at, 4, swapped);
    case RS_PLY_UINT32: return (uint32_t)rs_ply_bits_at(at, 4, swapped);
    case RS_PLY_INT64: return (double)(int64_t)rs_ply_bits_at(at, 8, swapped);
    case RS_PLY_UINT64: return (double)rs_ply_bits_at(at, 8, swapped);
    default: break;
    }
    const uint64_t bits = rs_ply_bits_at(at, 8, swapped);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool not_a_number(rs_ply_cursor *cursor, rs_text source, const rs_ply_property *property) {
    const rs_text word = rs_text_word(&source);
    if (!rs_text_size(word) || word.end == cursor->file->body.end)
        return ends_early(cursor, source, property);
    cursor->start = word.at;
    return rs_ply_reject(cursor, RS_ERR_FORMAT,
                         "has \"%.*s\" for \"%.*s\", which is not a number; write numbers like "
                         "-1.5, with spaces between them",
                         RS_TEXT_QUOTE(word), RS_TEXT_QUOTE(property->name));
}

static inline bool read_value(rs_ply_cursor *cursor, rs_text *source,
                              const rs_ply_property *property, rs_ply_type type, double *value) {
    if (!cursor->file->binary)
        return rs_text_number(source, value) || not_a_number(cursor, *source, property);
    if (rs_text_size(*source) < rs_ply_size_of(type)) return ends_early(cursor, *source, property);
    *value = decode(source->at, type, cursor->file->swapped);
    source->at += rs_ply_size_of(type);
    return true;
}

/* How many values a property has here, which is no more than `source` has room for. */
static inline bool read_length(rs_ply_cursor *cursor, rs_text *source,
                               const rs_ply_property *property, size_t *length) {
    double written = 1;
    if (property->length_type &&
        !read_value(cursor, source, property, property->length_type, &written))
        return false;
    const double size = cursor->file->binary ? (double)rs_ply_size_of(property->type) : 1;
    if (written * size > (double)rs_text_size(*source))
        return ends_early(cursor, *source, property);
    *length = written >= 0 ? (size_t)(int64_t)written : 0;
    return (double)*length == written ||
           rs_ply_reject(cursor, RS_ERR_FORMAT,
                         "has a list \"%.*s\" of length %g; the header does not match the data",
                         RS_TEXT_QUOTE(property->name), written);
}

static inline bool skip_values(rs_ply_cursor *cursor, rs_text *source,
                               const rs_ply_property *property, size_t length) {
    if (cursor->file->binary) {
        source->at += length * rs_ply_size_of(property->type);
        return true;
    }
    for (size_t i = 0; i < length; i++)
        if (!rs_text_size(rs_text_word(source))) return ends_early(cursor, *source, property);
    return true;
}

static inline bool read_property(rs_ply_cursor *cursor, rs_text *source,
                                 const rs_ply_property *property) {
    if (property->role && !property->length_type)
        return read_value(cursor, source, property, property->type,
                          &cursor->values[property->role]);
    size_t length = 0;
    if (!read_length(cursor, source, property, &length)) return false;
    if (!property->role) return skip_values(cursor, source, property, length);
    rs_ply_list *list = property->role == RS_PLY_CORNERS ? &cursor->corners : &cursor->corner_uvs;
    if (length > list->capacity && !RS_LIST_RESERVE(list, length, &cursor->chunk->error))
        return false;
    list->count = length;
    for (size_t i = 0; i < length; i++)
        if (!read_value(cursor, source, property, property->type, &list->items[i])) return false;
    return true;
}

/* What the next record may take its values from. */
static inline rs_text begin_record(rs_ply_cursor *cursor) {
    cursor->number++;
    if (!cursor->file->binary) rs_text_skip_blanks(&cursor->rest);
    cursor->start = cursor->rest.at;
    return cursor->file->by_lines ? rs_text_line(&cursor->rest) : cursor->rest;
}

rs_ply_cursor rs_ply_cursor_on(const rs_ply_file *file, const rs_ply_element *element,
                               rs_ply_chunk *chunk) {
    return (rs_ply_cursor){.file = file,
                           .element = element,
                           .chunk = chunk,
                           .rest = chunk->source,
                           .number = chunk->first - 1};
}

bool rs_ply_next(rs_ply_cursor *cursor) {
    rs_text source = begin_record(cursor);
    for (size_t i = 0; i < cursor->element->properties.count; i++)
        if (!read_property(cursor, &source, &cursor->element->properties.items[i])) return false;
    if (!cursor->file->by_lines) {
        cursor->rest = source;
        return true;
    }
    return !rs_text_skip_blanks(&source) ||
           rs_ply_reject(cursor, RS_ERR_FORMAT,
                         "has \"%.*s\" after its last property; the header does not match the data",
                         RS_TEXT_QUOTE(source));
}

bool rs_ply_skip(rs_ply_cursor *cursor, size_t *corners, rs_ply_property *layout) {
    rs_text source = begin_record(cursor);
    for (size_t i = 0; i < cursor->element->properties.count; i++) {
        const rs_ply_property *property = &cursor->element->properties.items[i];
        const size_t offset = (size_t)(source.at - cursor->start);
        size_t length = 0;
        if (!read_length(cursor, &source, property, &length)) return false;
        if (layout) {
            layout[i].offset = offset;
            layout[i].length = length;
        }
        if (property->role == RS_PLY_CORNERS) {
            *corners = length;
            if (cursor->file->by_lines) return true;
        }
        if (!skip_values(cursor, &source, property, length)) return false;
    }
    if (!cursor->file->by_lines) cursor->rest = source;
    return true;
}

typedef struct chunk_loop {
    const rs_ply_file *file;
    const rs_ply_element *element;
    bool (*task)(void *context, rs_ply_cursor *cursor);
    void *context;
} chunk_loop;

static void run_task(void *context, size_t index) {
    const chunk_loop *loop = context;
    rs_ply_cursor cursor =
        rs_ply_cursor_on(loop->file, loop->element, &loop->element->chunks.items[index]);
    (void)loop->task(loop->context, &cursor); /* a failure stays in the chunk */
    free(cursor.corners.items);
    free(cursor.corner_uvs.items);
}

bool rs_ply_for_each_chunk(const rs_ply_file *file, const rs_ply_element *element,
                           bool (*task)(void *context, rs_ply_cursor *cursor), void *context,
                           rs_progress progress) {
    if (!rs_parallel_step(0, element->chunks.count, run_task,
                          &(chunk_loop){file, element, task, context}, progress, file->reader->err))
        return false;
    for (size_t i = 0; i < element->chunks.count; i++) {
        const rs_ply_chunk *chunk = &element->chunks.items[i];
        if (chunk->error.status == RS_OK) continue;
        *file->reader->err = chunk->error;
        return rs_ply_fail_at(file, chunk->error_at);
    }
    return true;
}
