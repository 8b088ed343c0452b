/* Radiance pictures (Ward, Real Pixels, 1991). */
#include "io/image/hdr_read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "scene/environment.h"

enum { LINE_BYTES = 128, EXPONENT_BIAS = 128 + 8, RUN_FLAG = 128 };

typedef struct reader {
    const uint8_t *next, *end;
    uint32_t width, height;
    bool bottom_up, right_to_left;
    rs_error *err;
} reader;

typedef uint8_t rgbe[4];

static bool cut_off(const reader *self) {
    return rs_fail(self->err, RS_ERR_FORMAT, "the file is cut off; download or copy it again");
}

static bool overrun(const reader *self) {
    return rs_fail(self->err, RS_ERR_FORMAT, "the file is damaged: a row has the wrong length");
}

static bool take(reader *self, void *to, size_t count) {
    if ((size_t)(self->end - self->next) < count) return cut_off(self);
    memcpy(to, self->next, count);
    self->next += count;
    return true;
}

/* The start of the next line, without its ending. */
static bool take_line(reader *self, char line[LINE_BYTES]) {
    const uint8_t *end = memchr(self->next, '\n', (size_t)(self->end - self->next));
    if (!end) return cut_off(self);
    const size_t length = end - self->next < LINE_BYTES ? end - self->next : LINE_BYTES - 1;
    memcpy(line, self->next, length);
    line[length] = '\0';
    line[strcspn(line, "\r")] = '\0';
    self->next = end + 1;
    return true;
}

/* One half of a line such as "-Y 512 +X 1024". */
static bool parse_axis(char **text, char axis, bool *increases, uint32_t *size) {
    const char *start = *text + strspn(*text, " \t");
    if ((start[0] != '+' && start[0] != '-') || start[1] != axis) return false;
    *increases = start[0] == '+';
    const long long number = strtoll(start + 2, text, 10);
    *size = (uint32_t)number;
    return number > 0 && number <= UINT32_MAX;
}

static bool read_header(reader *self) {
    if (self->end - self->next < 2 || memcmp(self->next, "#?", 2) != 0)
        return rs_fail(self->err, RS_ERR_FORMAT, "not a Radiance .hdr or OpenEXR image");
    char line[LINE_BYTES];
    do {
        if (!take_line(self, line)) return false;
        if (strstr(line, "FORMAT=") == line && !strstr(line, "32-bit_rle_rgbe"))
            return rs_fail(self->err, RS_ERR_FORMAT, "its FORMAT is not 32-bit_rle_rgbe");
    } while (line[0]);
    if (!take_line(self, line)) return false;
    char *text = line;
    bool left_to_right;
    if (!parse_axis(&text, 'Y', &self->bottom_up, &self->height) ||
        !parse_axis(&text, 'X', &left_to_right, &self->width))
        return rs_fail(self->err, RS_ERR_FORMAT, "its size is not of the form -Y HEIGHT +X WIDTH");
    self->right_to_left = !left_to_right;
    return true;
}

static bool read_channel(reader *self, rgbe *row, int channel) {
    for (uint32_t x = 0; x < self->width;) {
        uint8_t code, values[RUN_FLAG];
        if (!take(self, &code, 1)) return false;
        const bool repeats = code > RUN_FLAG;
        const uint32_t count = repeats ? code - RUN_FLAG : code;
        if (count == 0 || count > self->width - x) return overrun(self);
        if (!take(self, values, repeats ? 1 : count)) return false;
        for (uint32_t i = 0; i < count; i++) row[x++][channel] = values[repeats ? 0 : i];
    }
    return true;
}

/* Whole pixels, among which (1, 1, 1, n) repeats the last, and a second such counts in 256s. */
static bool read_pixels(reader *self, rgbe *row) {
    for (uint32_t x = 0, unit = 1; x < self->width;) {
        rgbe pixel;
        if (!take(self, pixel, sizeof pixel)) return false;
        if (x == 0 || memcmp(pixel, "\1\1\1", 3) != 0) {
            memcpy(row[x++], pixel, sizeof pixel);
            unit = 1;
            continue;
        }
        if (unit > self->width || pixel[3] * unit > self->width - x) return overrun(self);
        for (const uint32_t end = x + pixel[3] * unit; x < end; x++)
            memcpy(row[x], row[x - 1], sizeof pixel);
        unit *= 256;
    }
    return true;
}

static bool read_row(reader *self, rgbe *row) {
    const uint8_t *start = self->next;
    if (self->end - start < 4) return cut_off(self);
    if (self->width < 8 || start[0] != 2 || start[1] != 2 || start[2] >= RUN_FLAG)
        return read_pixels(self, row);
    if (start[2] * 256U + start[3] != self->width) return overrun(self);
    self->next += 4;
    for (int channel = 0; channel < 4; channel++)
        if (!read_channel(self, row, channel)) return false;
    return true;
}

static void decode(const rgbe pixel, float *rgb) {
    const float unit = pixel[3] ? ldexpf(1, pixel[3] - EXPONENT_BIAS) : 0;
    for (int i = 0; i < 3; i++) rgb[i] = fminf((float)pixel[i] * unit, RS_MAX_RADIANCE);
}

/* With no `rgb`, it only checks them. */
static bool read_rows(reader self, float *rgb) {
    rgbe *row = rs_alloc(self.width, sizeof *row, self.err);
    bool ok = row != NULL;
    for (size_t y = 0; ok && y < self.height; y++) {
        ok = read_row(&self, row) || rs_fail_in(self.err, "row %zu of %u", y + 1, self.height);
        const size_t first = (self.bottom_up ? self.height - 1 - y : y) * self.width;
        for (size_t x = 0; ok && rgb && x < self.width; x++)
            decode(row[self.right_to_left ? self.width - 1 - x : x], &rgb[3 * (first + x)]);
    }
    free(row);
    return ok;
}

/* Photographs take about three bytes a pixel. A file with under one must show that it holds what
 * its header promises before the memory is spent. */
static bool holds_its_rows(const reader *self) {
    if (self->width > RS_MAX_ENVIRONMENT_WIDTH || self->height > RS_MAX_ENVIRONMENT_HEIGHT)
        return true; /* it is refused for its size */
    return (size_t)(self->end - self->next) >= (size_t)self->width * self->height ||
           read_rows(*self, NULL);
}

rs_environment *rs_read_hdr(rs_bytes file, rs_error *err) {
    reader self = {.next = file.data, .end = file.data + file.size, .err = err};
    rs_environment *environment = read_header(&self) && holds_its_rows(&self)
                                      ? rs_environment_blank(self.width, self.height, err)
                                      : NULL;
    if (environment && read_rows(self, environment->rgb)) return environment;
    rs_environment_destroy(environment);
    return NULL;
}
