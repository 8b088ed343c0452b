#include "io/points/table.h"

#include <float.h>
#include <inttypes.h>

#include "base/parallel.h"

enum { CHUNK_BYTES = RS_CHUNK_SIZE(1 << 18), SCAN_PERCENT = 5 };

/* ---- Lines and fields ----------------------------------------------------------------------- */

/* A spreadsheet's error stands in place of a value, and must not hide its line. */
static bool at_comment(rs_text text) {
    static const char *const errors[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                         "#NUM!",   "#REF!", "#VALUE!"};
    if (*text.at != '#') return rs_text_size(text) > 1 && text.at[0] == '/' && text.at[1] == '/';
    for (size_t i = 0; i < RS_COUNT_OF(errors); i++)
        if (rs_text_starts_any_case(text, errors[i])) return false;
    return true;
}

static rs_text up_to_separator(rs_text *line, char separator) {
    rs_text field = {line->at, line->at};
    for (bool quoted = false; line->at < line->end; line->at++) {
        if (*line->at == '"') quoted = !quoted;
        const bool follows_blank = line->at > field.end;
        if (!quoted && (*line->at == separator || (follows_blank && at_comment(*line)))) break;
        if (!rs_text_at_blank(*line)) field.end = line->at + 1;
    }
    rs_text_take(line, separator);
    return field;
}

bool rs_table_field(rs_text *line, char separator, rs_text *field) {
    while (line->at < line->end && *line->at != separator && rs_text_at_blank(*line)) line->at++;
    if (separator == ' ') rs_text_skip_blanks(line);
    if (line->at == line->end || at_comment(*line)) return false;
    *field = separator == ' ' ? rs_text_word(line) : up_to_separator(line, separator);
    if (rs_text_size(*field) >= 2 && *field->at == '"' && field->end[-1] == '"')
        *field = (rs_text){field->at + 1, field->end - 1};
    return true;
}

bool rs_table_number(rs_text field, double *value) {
    return rs_text_number(&field, value) && !rs_text_skip_blanks(&field);
}

/* A spreadsheet pads short lines with separators. */
static bool holds_nothing(rs_text line) {
    while (rs_text_skip_blanks(&line) && (*line.at == ',' || *line.at == ';' || *line.at == '"'))
        line.at++;
    return line.at == line.end || at_comment(line);
}

bool rs_table_count(rs_text line, uint64_t *count) {
    int64_t value = 0;
    rs_text_skip_blanks(&line);
    rs_text_take(&line, '"');
    if (!rs_text_integer(&line, &value) || value < 0 || !holds_nothing(line)) return false;
    *count = (uint64_t)value;
    return true;
}

static bool is_header(const rs_table *table, rs_text line) {
    const size_t size = rs_text_size(table->header);
    return rs_text_size(line) == size && memcmp(line.at, table->header.at, size) == 0;
}

static uint64_t saturating_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

bool rs_table_next_row(const rs_table *table, rs_text *text, rs_text *row, uint64_t *promised) {
    while (text->at < text->end) {
        *row = rs_text_line(text);
        if (holds_nothing(*row) || is_header(table, *row)) continue;
        uint64_t count;
        if (!table->has_counts || !rs_table_count(*row, &count)) return true;
        *promised = saturating_sum(*promised, count);
    }
    return false;
}

/* ---- Counting ------------------------------------------------------------------------------- */

static void scan_chunk(void *context, size_t index) {
    const rs_table *table = context;
    rs_table_chunk chunk = table->chunks.items[index];
    for (rs_text rest = chunk.text, row; rs_table_next_row(table, &rest, &row, &chunk.promised);)
        chunk.rows++;
    table->chunks.items[index] = chunk;
}

bool rs_table_scan(rs_table *table) {
    const rs_reader *reader = table->reader;
    for (rs_text rest = table->body; rest.at < rest.end;) {
        const char *start = rest.at;
        rest.at += rs_text_size(rest) < CHUNK_BYTES ? rs_text_size(rest) : CHUNK_BYTES;
        (void)rs_text_line(&rest);
        const rs_table_chunk chunk = {.text = {start, rest.at}};
        if (!RS_LIST_PUSH(&table->chunks, chunk, reader->err)) return false;
    }
    if (!rs_parallel_step(0, table->chunks.count, scan_chunk, table,
                          rs_percent(reader->progress, SCAN_PERCENT), reader->err))
        return false;
    for (size_t i = 0; i < table->chunks.count; i++) {
        rs_table_chunk *chunk = &table->chunks.items[i];
        chunk->first = table->rows;
        table->rows += chunk->rows;
        table->promised = saturating_sum(table->promised, chunk->promised);
    }
    return true;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* PCD prints a packed colour as the float that has its bits. An opaque one would often be NaN, so
 * some writers print the integer, whatever type they declare. */
static double bits_of_packed_float(double value) {
    if (value >= 0xFF000000U && value <= UINT32_MAX) return value;
    const float narrow = fabs(value) > FLT_MAX ? (float)copysign(INFINITY, value) : (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

/* `err` may be NULL. */
static bool parse_row(const rs_table *table, rs_text row, double values[RS_POINT_ROLES],
                      rs_error *err) {
    const rs_point_field *next = table->layout.fields, *end = next + table->layout.count;
    size_t column = 0;
    for (rs_text field; rs_table_field(&row, table->separator, &field); column++) {
        if (column >= table->columns && rs_table_number(field, &(double){0}))
            return rs_fail(err, RS_ERR_FORMAT, "there are more than the %zu values of a point",
                           table->columns);
        if (next == end || next->place != column) continue;
        double *value = &values[next->role];
        if (!rs_table_number(field, value))
            return rs_fail(err, RS_ERR_FORMAT, "column %zu is \"%.*s\", which is not a number",
                           column + 1, RS_TEXT_QUOTE(field));
        if (next->role == RS_POINT_PACKED_COLOR && next->type == 'F')
            *value = bits_of_packed_float(*value);
        next++;
    }
    return column >= table->columns ||
           rs_fail(err, RS_ERR_FORMAT,
                   "there are only %zu of the %zu values of a point; the file may have been cut "
                   "off (truncated)",
                   column, table->columns);
}

typedef struct reading {
    const rs_table *table;
    const rs_raw_mesh *cloud;
} reading;

static void read_chunk(void *context, size_t index) {
    const reading *job = context;
    rs_table_chunk *chunk = &job->table->chunks.items[index];
    double values[RS_POINT_ROLES] = {0};
    size_t point = chunk->first;
    for (rs_text rest = chunk->text, row;
         rs_table_next_row(job->table, &rest, &row, &(uint64_t){0}); point++) {
        if (!parse_row(job->table, row, values, NULL)) {
            chunk->bad_row = row;
            return;
        }
        rs_cloud_store(job->cloud, point, &job->table->layout, values);
    }
}

static bool check_rows(const rs_table *table, rs_error *err) {
    for (size_t i = 0; i < table->chunks.count; i++) {
        const rs_text row = table->chunks.items[i].bad_row;
        if (row.at && !parse_row(table, row, (double[RS_POINT_ROLES]){0}, err))
            return rs_fail_in(err, "line %zu", rs_text_line_number(table->whole, row.at));
    }
    return true;
}

bool rs_table_read(rs_table *table, bool is_promised, rs_raw_mesh *cloud) {
    const rs_reader *reader = table->reader;
    if (is_promised && table->rows < table->promised)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "the file promises %" PRIu64 " points, but holds only %zu; it may have been "
                       "cut off (truncated)",
                       table->promised, table->rows);
    const rs_progress progress = rs_percent(reader->progress, RS_RAW_READ_PERCENT - SCAN_PERCENT);
    if (!rs_cloud_allocate(cloud, table->rows, &table->layout, reader->err) ||
        !rs_parallel_step(0, table->chunks.count, read_chunk, &(reading){table, cloud}, progress,
                          reader->err) ||
        !check_rows(table, reader->err))
        return false;
    if (is_promised && table->rows > table->promised)
        rs_warn(reader, "the file promises %" PRIu64 " points, but holds %zu; all are read",
                table->promised, table->rows);
    return true;
}
