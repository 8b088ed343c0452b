/* Runs the program as a user does: the one that RASTRUM_PROGRAM names, else rastrum on the PATH. */
#ifndef RS_TESTS_PROCESS_H
#define RS_TESTS_PROCESS_H

#include <sys/types.h>

#include "support/test.h"

/* It lasts until the next run. */
typedef struct outcome {
    int status;
    const char *out, *err; /* standard output and standard error, terminated */
    size_t out_size;
} outcome;

/* Runs it in the scratch folder, or skips the test if there is none on the PATH. The formatted line
 * is split at spaces. '' is an empty argument, and >PATH takes standard output. */
__attribute__((format(printf, 1, 2))) outcome run_rastrum(const char *format, ...);

/* The same in two steps. Programs that run at once share their output and messages. */
__attribute__((format(printf, 1, 2))) pid_t start_rastrum(const char *format, ...);
outcome await_rastrum(pid_t child);

/* Fails the test, showing the program's messages, unless it exited with `expected`. */
#define assert_status(result, expected) check_status((result), (expected), __FILE__, __LINE__)
void check_status(outcome result, int expected, const char *file, int line);

/* The same, and it printed nothing but one line, on standard error, that contains `part`. */
#define assert_refused(result, expected, part)                                                     \
    check_refused((result), (expected), (part), __FILE__, __LINE__)
void check_refused(outcome result, int expected, const char *part, const char *file, int line);

#endif
