/* Lines, words and numbers in text that is not terminated. Nothing here depends on the locale. */
#ifndef RS_IO_COMMON_TEXT_H
#define RS_IO_COMMON_TEXT_H

#include <string.h>

#include "base/file.h"

/* A span of text. Functions that take a pointer to one consume what they read. */
typedef struct rs_text {
    const char *at, *end;
} rs_text;

/* The arguments for "%.*s", cut to a length that suits a message. */
#define RS_TEXT_QUOTE(text) (int)(rs_text_size(text) < 80 ? rs_text_size(text) : 80), (text).at

static inline size_t rs_text_size(rs_text text) {
    return (size_t)(text.end - text.at);
}

static inline bool rs_text_is(rs_text text, const char *word) {
    return rs_text_size(text) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

/* The same, ignoring the case of ASCII letters. */
bool rs_text_is_any_case(rs_text text, const char *word);
bool rs_text_starts_any_case(rs_text text, const char *word);

/* A terminated copy, to be freed. */
char *rs_text_copy(rs_text text, rs_error *err);

/* A file's text, without its byte order mark. Refuses binary data. */
bool rs_text_open(rs_bytes file, rs_text *text, rs_error *err);

/* The next line, without its end: LF, CR LF or CR. */
rs_text rs_text_line(rs_text *text);

/* The number, from 1, of the line that holds `place`. It counts from the start, so is for errors.
 */
size_t rs_text_line_number(rs_text text, const char *place);

/* Whether the backslash at the start of `text` is the last thing on its line. */
bool rs_text_wraps(rs_text text);

/* Blanks are spaces, control characters and a backslash that wraps a line. So is the end. */
static inline bool rs_text_at_blank(rs_text text) {
    return text.at == text.end || (unsigned char)*text.at <= ' ' ||
           (*text.at == '\\' && rs_text_wraps(text));
}

/* Skips blanks, and returns whether anything follows them. */
static inline bool rs_text_skip_blanks(rs_text *text) {
    while (text->at < text->end && rs_text_at_blank(*text)) text->at++;
    return text->at < text->end;
}

/* Consumes `character` if it comes next. */
static inline bool rs_text_take(rs_text *text, char character) {
    if (text->at == text->end || *text->at != character) return false;
    text->at++;
    return true;
}

/* The next word, which is empty at the end. */
static inline rs_text rs_text_word(rs_text *text) {
    rs_text_skip_blanks(text);
    const char *start = text->at;
    while (!rs_text_at_blank(*text)) text->at++;
    return (rs_text){start, text->at};
}

/* Reads the next word as a number, to within a few units of a double's last place, or fails and
 * stops before the word. The decimal mark is a point or a comma. Infinity and NaN are read as C
 * libraries print them: "inf", "-nan(ind)", "1.#QNAN". */
bool rs_text_number(rs_text *text, double *value);

/* Reads a sign and digits, up to whatever follows them, or fails and consumes nothing. Magnitudes
 * stop growing past 10^17. */
bool rs_text_integer(rs_text *text, int64_t *value);

#endif
