#include "io/points/columns.h"

enum {
    MAX_COLUMNS = 32, /* that are looked at */
    FIRST_ROWS = 1024 /* are sampled, and then the first of each chunk */
};

/* ---- By name -------------------------------------------------------------------------------- */

static char separator_of_names(rs_text line) {
    for (const char *each = ";|,\t"; *each; each++)
        if (memchr(line.at, *each, rs_text_size(line))) return *each;
    return ' ';
}

static bool starts_unit(char character) {
    return character == '(' || character == '[';
}

static rs_text without_unit(rs_text name) {
    const char *end = name.at;
    while (end < name.end && !starts_unit(*end)) end++;
    while (end > name.at && end[-1] == ' ') end--;
    return (rs_text){name.at, end};
}

size_t rs_columns_named(rs_text line, rs_point_layout *layout) {
    *layout = (rs_point_layout){0};
    while (rs_text_take(&line, '#') || rs_text_take(&line, '/') || rs_text_take(&line, ' ')) {
    }
    const char separator = separator_of_names(line);
    size_t count = 0;
    for (rs_text name; rs_table_field(&line, separator, &name);) {
        if (separator == ' ' && name.at < name.end && starts_unit(*name.at)) continue;
        const rs_point_role role = rs_point_role_named(without_unit(name));
        rs_layout_add(layout, (rs_point_field){.role = role, .place = count++});
    }
    return count;
}

/* ---- By value ------------------------------------------------------------------------------- */

typedef struct column {
    double low, high;
    bool has_fraction, has_decimal_mark, has_words;
    /* How often it and the next two are a vector of length 1, and of neither that nor 0. */
    size_t units, others;
} column;

typedef struct survey {
    column columns[MAX_COLUMNS];
    size_t first, end;
} survey;

static void sample_row(survey *self, rs_text row, char separator) {
    double values[MAX_COLUMNS];
    rs_text field;
    for (size_t i = 0; i < self->end && rs_table_field(&row, separator, &field); i++) {
        column *own = &self->columns[i];
        if (!rs_table_number(field, &values[i])) {
            own->has_words = true;
            values[i] = NAN;
        }
        own->low = fmin(own->low, values[i]);
        own->high = fmax(own->high, values[i]);
        own->has_fraction |= values[i] > floor(values[i]);
        own->has_decimal_mark |= memchr(field.at, '.', rs_text_size(field)) != NULL;
        if (i < 2) continue;
        const double length = rs_dlength(rs_dvec3_load(&values[i - 2]));
        const bool is_unit = fabs(length - 1) < 0.02;
        own[-2].units += is_unit;
        own[-2].others += !is_unit && length > 0;
    }
}

static void sample_rows(survey *self, const rs_table *table) {
    for (size_t i = 0; i < self->end; i++)
        self->columns[i] = (column){.low = INFINITY, .high = -INFINITY};
    size_t sampled = 0;
    for (size_t i = 0; i < table->chunks.count; i++) {
        rs_text rest = table->chunks.items[i].text, row;
        while (rs_table_next_row(table, &rest, &row, &(uint64_t){0})) {
            sample_row(self, row, table->separator);
            if (++sampled >= FIRST_ROWS) break;
        }
    }
}

/* Normals mostly come last. Returns 0 for none. */
static size_t find_normals(const survey *self) {
    for (size_t i = self->end - 3; i >= self->first; i--)
        if (self->columns[i].units > 0 && self->columns[i].others == 0) return i;
    return 0;
}

/* How well three columns suit a colour. Intensities and labels beside it mostly suit less. */
typedef enum fit { NO_FIT, AS_SHORTS, AS_FLOATS, AS_BYTES } fit;

static fit fit_as_color(const column three[3]) {
    column all = {0};
    for (const column *each = three; each < three + 3; each++) {
        if (each->low < 0 || each->has_words) return NO_FIT;
        all.high = fmax(all.high, each->high);
        all.has_fraction |= each->has_fraction;
        all.has_decimal_mark |= each->has_decimal_mark;
    }
    if (all.high <= 255 && !all.has_fraction && !all.has_decimal_mark) return AS_BYTES;
    if (all.high <= 1 || (all.high <= 255 && !all.has_fraction)) return AS_FLOATS;
    return all.high <= 65535 && (all.high <= 255 || !all.has_fraction) ? AS_SHORTS : NO_FIT;
}

static bool is_opaque_alpha(const column *own) {
    return own->low == own->high && own->low == 255;
}

static bool has_extension(const rs_reader *reader, const char *extension) {
    const char *own = strrchr(reader->path, '.');
    return rs_text_is_any_case((rs_text){own, strchr(own, 0)}, extension);
}

/* Returns 0 for none. */
static size_t find_colors(const survey *self, const rs_table *table, size_t normals) {
    fit best = NO_FIT;
    size_t found = 0, last = 0;
    for (size_t i = self->first; i + 3 <= self->end; i++) {
        const bool is_free = !normals || i + 3 <= normals || i >= normals + 3;
        const fit own = is_free ? fit_as_color(&self->columns[i]) : NO_FIT;
        if (own > best) found = i;
        if (own > best || (own == best && found)) last = i;
        if (own > best) best = own;
    }
    if (found == last) return found;
    const bool is_pts = has_extension(table->reader, ".pts");
    if (is_pts && found == 3 && fit_as_color(&self->columns[4]) == best) return 4;
    if (last == found + 1 && is_opaque_alpha(&self->columns[last + 2])) return found;
    rs_warn(table->reader,
            "the colour could start at column %zu or %zu, so it is left out; name the columns on "
            "the first line, such as \"x y z intensity r g b\"",
            found + 1, last + 1);
    return 0;
}

static void add_three(rs_point_layout *layout, rs_point_role role, size_t place) {
    for (unsigned i = 0; place && i < 3; i++)
        rs_layout_add(layout, (rs_point_field){.role = role + i, .place = place + i});
}

void rs_columns_infer(rs_table *table, size_t first) {
    survey self = {.first = first,
                   .end = table->columns < MAX_COLUMNS ? table->columns : MAX_COLUMNS};
    if (first + 3 > self.end) return;
    sample_rows(&self, table);
    size_t normals = has_extension(table->reader, ".xyzrgb") ? 0 : find_normals(&self);
    if (has_extension(table->reader, ".xyzn")) normals = first;
    add_three(&table->layout, RS_POINT_NX, normals);
    add_three(&table->layout, RS_POINT_RED, find_colors(&self, table, normals));
}
