/* XYZ and PTS: a point on each line, perhaps after a title, a count and the names of columns. */
#include <stdlib.h>

#include "io/points/columns.h"

/* A line, as one separator divides it. */
typedef struct row_shape {
    char separator;
    size_t fields, numbers;
    size_t columns; /* up to the last number */
    bool starts_with_number;
} row_shape;

static row_shape shape_with(rs_text line, char separator) {
    row_shape shape = {.separator = separator};
    for (rs_text field; rs_table_field(&line, separator, &field); shape.fields++) {
        if (!rs_table_number(field, &(double){0})) continue;
        shape.numbers++;
        shape.columns = shape.fields + 1;
        shape.starts_with_number |= shape.fields == 0;
    }
    return shape;
}

/* The separator is the one that gives the most numbers. A comma may be a decimal mark, but
 * then it gives fewer. It wins a tie, as in "1, 2, 3". */
static row_shape shape_of(rs_text line) {
    row_shape best = shape_with(line, ' ');
    for (const char *each = "\t;|,"; *each; each++) {
        const row_shape own = shape_with(line, *each);
        if (own.numbers > best.numbers ||
            (*each == ',' && own.numbers >= 3 && own.numbers == best.numbers))
            best = own;
    }
    return best;
}

/* A damaged first point must not pass for a title, so two numbers can be enough. */
static bool is_point(row_shape shape) {
    return shape.numbers >= (shape.starts_with_number ? 2 : 3) && 2 * shape.numbers > shape.fields;
}

static bool names_axes(rs_text line) {
    rs_point_layout layout;
    (void)rs_columns_named(line, &layout);
    return rs_layout_has_three(&layout, RS_POINT_X);
}

/* Takes the lines before the first point, and returns that point's shape. The header is the last of
 * them that names the axes, or else the last. */
static row_shape read_preamble(rs_table *table) {
    bool has_axes = false;
    for (table->body = table->whole; table->body.at < table->body.end;) {
        rs_text rest = table->body;
        const rs_text line = rs_text_line(&rest);
        const row_shape shape = shape_of(line);
        if (rs_table_count(line, &table->promised)) {
            table->has_counts = true;
        } else if (is_point(shape) || (has_axes && shape.numbers >= 3)) {
            return shape;
        } else if (names_axes(line)) {
            table->header = line;
            has_axes = true;
        } else if (!has_axes && shape.fields) {
            table->header = line;
        }
        table->body = rest;
    }
    return (row_shape){0};
}

static bool refuse_line(const rs_table *table, const char *place, const char *cause) {
    rs_text rest = {place, table->whole.end};
    const rs_text line = rs_text_line(&rest);
    return rs_fail(table->reader->err, RS_ERR_FORMAT, "line %zu: \"%.*s\" %s",
                   rs_text_line_number(table->whole, place), RS_TEXT_QUOTE(line), cause);
}

/* Names count if there is one for each field, or if the first is that of an axis. Otherwise they
 * may be words of a sentence. Gives the number of columns that are accounted for. */
static bool choose_layout(rs_table *table, row_shape first, size_t *named) {
    rs_point_layout *layout = &table->layout;
    *named = table->header.at ? rs_columns_named(table->header, layout) : 0;
    if (rs_layout_has_three(layout, RS_POINT_X) &&
        (*named == first.fields || layout->fields[0].place == 0)) {
        const size_t needed = layout->fields[layout->count - 1].place + 1;
        if (needed > table->columns) table->columns = needed;
        return true;
    }
    if (*named == first.fields && first.numbers > 3 && first.separator != ' ')
        return refuse_line(table, table->header.at,
                           "does not say which columns are the position; name them x, y and z");
    if (first.numbers < 3 || !first.starts_with_number)
        return refuse_line(table, table->body.at,
                           "does not start with x, y and z; name the columns on the first line. "
                           "Molecules are not read");
    *layout = (rs_point_layout){.fields = {{RS_POINT_X, 0}, {RS_POINT_Y, 1}, {RS_POINT_Z, 2}},
                                .count = 3};
    *named = 3;
    return true;
}

static bool read_table(rs_table *table, rs_raw_mesh *cloud) {
    const rs_reader *reader = table->reader;
    if (!rs_text_open(reader->bytes, &table->whole, reader->err)) return false;
    const row_shape first = read_preamble(table);
    if (!first.numbers)
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "there is no geometry to draw: no line has the numbers x, y and z");
    table->separator = first.separator;
    table->columns = first.columns;
    size_t named = 0;
    if (!choose_layout(table, first, &named) || !rs_table_scan(table)) return false;
    rs_columns_infer(table, named);
    return rs_table_read(table, table->has_counts, cloud);
}

bool rs_read_xyz(const rs_reader *reader) {
    rs_table table = {.reader = reader};
    rs_raw_mesh cloud = {0};
    const bool ok = read_table(&table, &cloud) &&
                    rs_cloud_add(reader, &cloud, rs_layout_find(&table.layout, RS_POINT_RED));
    free(table.chunks.items);
    rs_raw_mesh_free(&cloud);
    return ok;
}
