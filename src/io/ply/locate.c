/* Finds where records start, so that all cores can read them. Nearly every file has binary records
 * of one size, or a line for each; any other is walked through once. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "io/ply/records.h"

enum { CHUNK_RECORDS = RS_CHUNK_SIZE(1 << 15), CHUNK_BYTES = RS_CHUNK_SIZE(1 << 18) };

static bool add_chunk(const rs_ply_file *file, rs_ply_element *element, rs_text source,
                      size_t first, size_t count) {
    const rs_ply_chunk chunk = {.source = source, .first = first, .count = count};
    return RS_LIST_PUSH(&element->chunks, chunk, file->reader->err);
}

/* Skips `count` records from the start of `rest`. */
static bool walk(const rs_ply_file *file, const rs_ply_element *element, rs_text *rest,
                 size_t first, size_t count, rs_ply_property *layout) {
    rs_ply_chunk chunk = {.source = *rest, .first = first};
    rs_ply_cursor cursor = rs_ply_cursor_on(file, element, &chunk);
    for (size_t i = 0, corners; i < count; i++) {
        if (rs_ply_skip(&cursor, &corners, layout)) continue;
        *file->reader->err = chunk.error;
        return rs_ply_fail_at(file, chunk.error_at);
    }
    *rest = cursor.rest;
    return true;
}

/* ---- Binary records of one size ------------------------------------------------------------- */

typedef struct comparison {
    const rs_ply_element *element;
    const char *records;
    size_t stride, count;
    atomic_size_t first_odd; /* the first chunk with a list of another length */
} comparison;

static bool has_one_length(const comparison *job, const rs_ply_property *list, size_t chunk) {
    const char *lengths = job->records + list->offset;
    const size_t size = rs_ply_size_of(list->length_type);
    const size_t end = MIN((chunk + 1) * CHUNK_RECORDS, job->count);
    const uint64_t wanted = rs_ply_bits_at(lengths, size, false);
    for (size_t i = chunk * CHUNK_RECORDS; i < end; i++)
        if (rs_ply_bits_at(lengths + i * job->stride, size, false) != wanted) return false;
    return true;
}

static void compare_chunk(void *context, size_t chunk) {
    comparison *job = context;
    for (size_t i = 0; i < job->element->properties.count && chunk < job->first_odd; i++) {
        const rs_ply_property *property = &job->element->properties.items[i];
        if (!property->length_type || has_one_length(job, property, chunk)) continue;
        size_t known = job->first_odd;
        while (chunk < known && !atomic_compare_exchange_weak(&job->first_odd, &known, chunk)) {
        }
    }
}

/* Adds the chunks, from the first on, in which every record is laid out as the first. */
static bool locate_alike(const rs_ply_file *file, rs_ply_element *element, rs_text *rest,
                         size_t *located) {
    rs_text second = *rest;
    if (!walk(file, element, &second, 0, 1, element->properties.items)) return false;
    const size_t stride = (size_t)(second.at - rest->at);
    const size_t count = stride ? MIN(element->count, rs_text_size(*rest) / stride) : 0;
    const size_t chunks = (count + CHUNK_RECORDS - 1) / CHUNK_RECORDS;
    comparison job = {element, rest->at, stride, count, chunks};
    if (!rs_parallel_step(0, chunks, compare_chunk, &job, rs_percent(file->reader->progress, 0),
                          file->reader->err))
        return false;
    for (size_t i = 0; i < job.first_odd; i++) {
        const size_t own = MIN(CHUNK_RECORDS, count - *located);
        const rs_text source = {rest->at, rest->at + own * stride};
        if (!add_chunk(file, element, source, *located, own)) return false;
        rest->at = source.end;
        *located += own;
    }
    if (*located == element->count) element->stride = stride;
    return true;
}

/* ---- A line to a record --------------------------------------------------------------------- */

typedef struct stretch {
    rs_text text;
    size_t lines; /* that are not blank */
} stretch;

static void count_lines(void *context, size_t index) {
    stretch *own = (stretch *)context + index;
    size_t lines = 0;
    for (rs_text rest = own->text; rs_text_skip_blanks(&rest); lines++) rs_text_line(&rest);
    own->lines = lines;
}

/* Assigns every line to an element. */
static bool assign_lines(const rs_ply_file *file, stretch *next) {
    for (size_t i = 0; i < file->elements.count; i++) {
        rs_ply_element *element = &file->elements.items[i];
        for (size_t located = 0; located < element->count;) {
            while (next->lines == 0) next++;
            const size_t own = MIN(next->lines, element->count - located);
            rs_text source = next->text;
            next->lines -= own;
            for (size_t line = 0; next->lines && line < own; line++) {
                rs_text_skip_blanks(&next->text);
                source.end = rs_text_line(&next->text).end;
            }
            if (!add_chunk(file, element, source, located, own)) return false;
            located += own;
        }
    }
    return true;
}

/* Sets `by_lines` if there are just as many lines as records. */
static bool locate_lines(rs_ply_file *file, rs_progress progress) {
    rs_text rest = file->body;
    stretch *stretches =
        rs_alloc(rs_text_size(rest) / CHUNK_BYTES + 1, sizeof *stretches, file->reader->err);
    if (!stretches) return false;
    size_t count = 0, lines = 0, records = 0;
    while (rest.at < rest.end) {
        const char *start = rest.at;
        rest.at += MIN(CHUNK_BYTES, rs_text_size(rest));
        rs_text_line(&rest);
        stretches[count++].text = (rs_text){start, rest.at};
    }
    bool ok = rs_parallel_step(0, count, count_lines, stretches, progress, file->reader->err);
    for (size_t i = 0; i < count; i++) lines += stretches[i].lines;
    for (size_t i = 0; i < file->elements.count; i++) records += file->elements.items[i].count;
    file->by_lines = lines == records;
    ok = ok && (!file->by_lines || assign_lines(file, stretches));
    free(stretches);
    return ok;
}

/* ---- Any file ------------------------------------------------------------------------------- */

static bool locate_element(const rs_ply_file *file, rs_ply_element *element, rs_text *rest) {
    size_t located = 0;
    if (file->binary && element->count && !locate_alike(file, element, rest, &located))
        return false;
    while (located < element->count) {
        const size_t own = MIN(CHUNK_RECORDS, element->count - located);
        const char *start = rest->at;
        if (!walk(file, element, rest, located, own, NULL) ||
            !add_chunk(file, element, (rs_text){start, rest->at}, located, own) ||
            !rs_progress_spend(rs_percent(file->reader->progress, 0), file->reader->err))
            return false;
        located += own;
    }
    return true;
}

bool rs_ply_locate(rs_ply_file *file, rs_progress progress) {
    if (!file->binary && !locate_lines(file, progress)) return false;
    if (file->by_lines) return true;
    rs_text rest = file->body;
    for (size_t i = 0; i < file->elements.count; i++)
        if (!locate_element(file, &file->elements.items[i], &rest)) return false;
    if (!rs_text_skip_blanks(&rest)) return true;
    rs_warn(file->reader,
            "%s %zu: the %zu bytes after the last element are ignored; the header's counts may be "
            "too low",
            file->binary ? "byte" : "line",
            file->binary ? (size_t)(rest.at - (const char *)file->reader->bytes.data)
                         : rs_text_line_number(file->whole, rest.at),
            rs_text_size(rest));
    return true;
}
