#include "io/common/text.h"

#include <math.h>

#include "io/reader.h"

/* More digits than this holds do not change a double. */
#define DIGITS_LIMIT UINT64_C(100000000000000000)

static int lower(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool rs_text_starts_any_case(rs_text text, const char *word) {
    for (; *word; word++, text.at++)
        if (text.at == text.end || lower(*text.at) != lower(*word)) return false;
    return true;
}

bool rs_text_is_any_case(rs_text text, const char *word) {
    return rs_text_size(text) == strlen(word) && rs_text_starts_any_case(text, word);
}

char *rs_text_copy(rs_text text, rs_error *err) {
    const size_t size = rs_text_size(text);
    char *copy = rs_alloc(size + 1, 1, err);
    if (copy && size) memcpy(copy, text.at, size);
    return copy;
}

bool rs_text_open(rs_bytes file, rs_text *text, rs_error *err) {
    file = rs_skip_byte_order_mark(file);
    *text = (rs_text){(const char *)file.data, (const char *)file.data + file.size};
    if (memchr(file.data, 0, file.size < 16 ? file.size : 16))
        return rs_fail(err, RS_ERR_FORMAT,
                       "the file is binary, or UTF-16 with no byte order mark; it must be text, "
                       "saved as UTF-8");
    return true;
}

/* Searches a window at a time: a file with only CR must not be searched to its end for each LF. */
static const char *find_line_end(rs_text text) {
    const size_t window = 256;
    while (text.at < text.end) {
        const size_t size = rs_text_size(text) < window ? rs_text_size(text) : window;
        const char *feed = memchr(text.at, '\n', size);
        const char *carriage = memchr(text.at, '\r', feed ? (size_t)(feed - text.at) : size);
        if (carriage || feed) return carriage ? carriage : feed;
        text.at += size;
    }
    return text.end;
}

rs_text rs_text_line(rs_text *text) {
    const rs_text line = {text->at, find_line_end(*text)};
    text->at = line.end;
    rs_text_take(text, '\r');
    rs_text_take(text, '\n');
    return line;
}

size_t rs_text_line_number(rs_text text, const char *place) {
    size_t number = 1;
    while (text.at < text.end && rs_text_line(&text).end < place) number++;
    return number;
}

bool rs_text_wraps(rs_text text) {
    text.at++;
    while (text.at < text.end && (*text.at == ' ' || *text.at == '\t')) text.at++;
    return text.at == text.end || *text.at == '\r' || *text.at == '\n';
}

static bool at_digit(rs_text text) {
    return text.at < text.end && (unsigned)(*text.at - '0') < 10;
}

/* Consumes a sign, and returns whether it was a minus. */
static bool take_sign(rs_text *text) {
    if (rs_text_take(text, '-')) return true;
    rs_text_take(text, '+');
    return false;
}

/* Appends digits to `value` while it has room, skips the others, and returns how many it took. */
static inline int64_t take_digits(rs_text *text, uint64_t *value) {
    const char *start = text->at;
    for (; at_digit(*text) && *value < DIGITS_LIMIT; text->at++)
        *value = *value * 10 + (uint64_t)(*text->at - '0');
    const int64_t taken = text->at - start;
    while (at_digit(*text)) text->at++;
    return taken;
}

bool rs_text_integer(rs_text *text, int64_t *value) {
    rs_text rest = *text;
    const bool negative = take_sign(&rest);
    uint64_t magnitude = 0;
    if (!take_digits(&rest, &magnitude)) return false;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    text->at = rest.at;
    return true;
}

/* Correctly rounded for up to 15 digits and a power up to 22, where both factors are exact. */
static double scale_by_ten(uint64_t digits, int64_t power) {
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (digits == 0) return 0;
    const int64_t magnitude = power < 0 ? -power : power;
    const double factor =
        magnitude < (int64_t)RS_COUNT_OF(exact) ? exact[magnitude] : pow(10, (double)magnitude);
    return power < 0 ? (double)(int64_t)digits / factor : (double)(int64_t)digits * factor;
}

static bool take_decimal(rs_text *text, double *value) {
    rs_text rest = *text;
    uint64_t digits = 0;
    const int64_t whole = take_digits(&rest, &digits);
    int64_t power = rest.at - text->at - whole, fraction = 0, exponent = 0;
    if (rs_text_take(&rest, '.')) {
        fraction = take_digits(&rest, &digits);
    } else if (rs_text_take(&rest, ',')) {
        if (!at_digit(rest)) return false;
        fraction = take_digits(&rest, &digits);
    }
    if (!whole && !fraction) return false;
    if ((rs_text_take(&rest, 'e') || rs_text_take(&rest, 'E')) &&
        !rs_text_integer(&rest, &exponent))
        return false;
    if (!rs_text_at_blank(rest)) return false;
    power += exponent - fraction;
    *value = scale_by_ten(digits, power);
    text->at = rest.at;
    return true;
}

static bool take_undefined(rs_text *text, double *value) {
    if (rs_text_at_blank(*text)) return false;
    const rs_text word = rs_text_word(text);
    if (rs_text_is_any_case(word, "inf") || rs_text_is_any_case(word, "infinity") ||
        rs_text_starts_any_case(word, "1.#INF")) {
        *value = INFINITY;
        return true;
    }
    *value = NAN;
    return rs_text_is_any_case(word, "nan") || rs_text_starts_any_case(word, "nan(") ||
           rs_text_starts_any_case(word, "1.#");
}

bool rs_text_number(rs_text *text, double *value) {
    rs_text_skip_blanks(text);
    rs_text rest = *text;
    const bool negative = take_sign(&rest);
    double magnitude;
    if (!take_decimal(&rest, &magnitude) && !take_undefined(&rest, &magnitude)) return false;
    *value = negative ? -magnitude : magnitude;
    text->at = rest.at;
    return true;
}
