/* Values as a user would paste them into a shell. A failed write shows in ferror(out). */
#ifndef RASTRUM_APP_UTIL_SHELL_H
#define RASTRUM_APP_UTIL_SHELL_H

#include <stdio.h>

/* As one word, which is UTF-8 with no control characters whatever bytes `text` has. */
void shell_print_word(FILE *out, const char *text);

/* With as few digits as read back to the same number. */
void shell_print_number(FILE *out, double value);

#endif
