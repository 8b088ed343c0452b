/* A file is a signature, a version, the length of a Python dictionary, that dictionary, and the
 * values. */
#include "app/util/npy.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

enum { MAX_HEADER = 10000 }; /* as in NumPy */

typedef struct npy_layout {
    char kind; /* 'f', 'i', 'u' or 'b' */
    size_t size;
    bool big_endian, by_columns;
} npy_layout;

static uint64_t bits_of(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static bool read_header(FILE *file, char text[MAX_HEADER + 1]) {
    uint8_t start[8], length[4];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, "\x93NUMPY", 6) != 0 ||
        start[6] < 1 || start[6] > 3)
        return false;
    const size_t width = start[6] == 1 ? 2 : 4;
    if (fread(length, width, 1, file) != 1) return false;
    const size_t size = bits_of(length, width, false);
    if (size > MAX_HEADER || fread(text, size, 1, file) != 1) return false;
    text[size] = '\0';
    return true;
}

/* What follows a key of the dictionary, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at) return "";
    at += strlen(key);
    return at + strspn(at, "'\": ");
}

static bool parse_type(const char *text, npy_layout *layout) {
    if (strnlen(text, 4) < 4 || !strchr("<>|=", text[0]) || !strchr("'\"", text[3])) return false;
    layout->big_endian = text[0] == '>';
    layout->kind = text[1];
    layout->size = (size_t)(text[2] - '0');
    return strchr("fiub", text[1]) && strchr(text[1] == 'f' ? "248" : "1248", text[2]);
}

/* Python 2 wrote an L after each number. */
static bool parse_shape(const char *text, npy_table *table) {
    size_t sides[2] = {0, 1}, axes = 0;
    if (*text++ != '(') return false;
    for (char *end; axes < 2 && isdigit((unsigned char)*text); text = end + strspn(end, "L, "))
        sides[axes++] = strtoull(text, &end, 10);
    table->rows = sides[0];
    table->columns = sides[1];
    return axes > 0 && *text == ')';
}

static double half_of(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static double number_of(const uint8_t *bytes, const npy_layout *layout) {
    const uint64_t bits = bits_of(bytes, layout->size, layout->big_endian);
    const uint64_t sign = (uint64_t)1 << (8 * layout->size - 1);
    if (layout->kind == 'i' && bits & sign) return -(double)((~bits & (sign - 1)) + 1);
    if (layout->kind != 'f') return (double)bits;
    if (layout->size == 2) return half_of(bits);
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return layout->size == 4 ? single.value : wide.value;
}

static bool read_values(FILE *file, const char *path, const npy_layout *layout, npy_table *table) {
    const size_t rows = table->rows, columns = table->columns;
    if (!rows || !columns) return fail("%s holds no numbers", path);
    if (rows > (size_t)table->status.st_size / layout->size / columns)
        return fail("%s is truncated", path);
    table->values = calloc(rows * columns, sizeof *table->values);
    if (!table->values) return fail("there is no memory for the numbers of %s", path);
    for (size_t i = 0; i < rows * columns; i++) {
        uint8_t bytes[8];
        if (fread_unlocked(bytes, layout->size, 1, file) != 1)
            return ferror(file) ? fail("cannot read %s: %s", path, strerror(errno))
                                : fail("%s is truncated", path);
        const size_t place = layout->by_columns ? i % rows * columns + i / rows : i;
        const double number = number_of(bytes, layout);
        if (isfinite(number) && fabs(number) > FLT_MAX)
            return fail("%s: row %zu has a number that is too large for float32", path,
                        place / columns);
        table->values[place] = (float)number;
    }
    return true;
}

static bool read_table(FILE *file, const char *path, npy_table *table) {
    char header[MAX_HEADER + 1];
    if (!read_header(file, header))
        return fail("%s is not a .npy file, as numpy.save writes", path);
    npy_layout layout = {.by_columns = *value_of(header, "fortran_order") == 'T'};
    if (!parse_type(value_of(header, "descr"), &layout))
        return fail("%s does not hold plain numbers; save floats, integers or booleans", path);
    const char *shape = value_of(header, "shape");
    if (!parse_shape(shape, table))
        return fail("%s has the shape %.*s); save one or two axes", path, (int)strcspn(shape, ")"),
                    shape);
    return read_values(file, path, &layout, table);
}

bool npy_read(const char *path, npy_table *table) {
    *table = (npy_table){0};
    if (stat(path, &table->status) == 0 && !S_ISREG(table->status.st_mode))
        return fail("cannot read %s: it is not a regular file", path);
    FILE *file = fopen(path, "re");
    if (!file) return fail("cannot read %s: %s", path, strerror(errno));
    const bool ok = read_table(file, path, table);
    (void)fclose(file);
    if (ok) return true;
    free(table->values);
    table->values = NULL;
    return false;
}
