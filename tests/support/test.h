/* cmocka, and what most tests need beside it. */
#ifndef RS_TESTS_TEST_H
#define RS_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka 2 deprecates assert_in_range, and cmocka 1 lacks its replacements. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "rastrum.h"

/* The exit status with which a whole test program reports a skip. */
enum { TEST_SKIPPED = 77 };

/* Fails the test with the library's message unless `ok`. */
#define assert_ok(ok, err) check_ok((ok), (err), __FILE__, __LINE__)
void check_ok(bool ok, const rs_error *err, const char *file, int line);

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Unlike assert_float_equal, it takes doubles and fails on NaN. */
#define assert_near(value, expected, tolerance)                                                    \
    check_near((value), (expected), (tolerance), __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *file, int line);

/* A seeded generator, the same everywhere. */
uint32_t random_bits(uint64_t *seed);
double random_between(uint64_t *seed, double low, double high);

/* `name` within a folder that is removed when the program ends. The string lasts until then. */
const char *scratch_path(const char *name);

/* Writes a file there, making folders on the way, and returns its path. */
const char *scratch_file(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);

/* `name` within the folder that RASTRUM_CORPUS names. Skips the test when that is unset. */
const char *corpus_path(const char *name);

#endif
