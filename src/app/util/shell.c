#include "app/util/shell.h"

#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

static bool is_printable(const char *text) {
    char *copy = printable_copy(text);
    const bool same = copy && strcmp(copy, text) == 0;
    free(copy);
    return same;
}

void shell_print_word(FILE *out, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
    if (*text && !text[strspn(text, plain)]) {
        (void)fputs(text, out);
        return;
    }
    const bool as_bytes = !is_printable(text);
    (void)fputs(as_bytes ? "$'" : "'", out);
    for (; *text; text++)
        if (as_bytes)
            (void)fprintf(out, "\\x%02x", (unsigned char)*text);
        else
            (void)fprintf(out, "%c%s", *text, *text == '\'' ? "\\''" : "");
    (void)fputc('\'', out);
}

void shell_print_number(FILE *out, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    (void)fputs(text, out);
}
