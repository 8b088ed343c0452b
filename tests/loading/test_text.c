#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "io/common/text.h"
#include "support/test.h"

/* Reads from an unterminated copy, so that ASan sees a step past the end. */
static bool read_number(const char *word, double *value) {
    char *copy = rs_duplicate(word, strlen(word), 1, NULL);
    assert_non_null(copy);
    rs_text text = {copy, copy + strlen(word)};
    const bool ok = rs_text_number(&text, value);
    assert_ptr_equal(text.at, ok ? text.end : copy);
    free(copy);
    return ok;
}

static void assert_reads_as_strtod(const char *word, double ulps) {
    double value = NAN;
    assert_true(read_number(word, &value));
    const double expected = strtod(word, NULL);
    assert_near(value, expected, fabs(expected) * ulps * DBL_EPSILON);
}

static void numbers_agree_with_the_c_library(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char word[128];
        (void)snprintf(word, sizeof word, "%.*f", i % 9, random_between(&seed, -1e7, 1e7));
        assert_reads_as_strtod(word, 0);
        const double wide = random_between(&seed, -1, 1) * pow(10, i % 81 - 40);
        (void)snprintf(word, sizeof word, i % 2 ? "%.*e" : "%.*f", i % 50, wide);
        assert_reads_as_strtod(word, 3);
    }
    assert_reads_as_strtod("0e99999999999999999999999", 0);
    assert_reads_as_strtod("1e-99999999999999999999999", 0);
}

static void undefined_values_read_as_c_libraries_print_them(void **state) {
    (void)state;
    static const char *const nans[] = {"nan", "NaN", "-nan(ind)", "1.#QNAN0", "-1.#IND00"};
    static const char *const infinities[] = {"inf", "-Infinity", "1.#INF00", "1e999"};
    double value = 0;
    for (size_t i = 0; i < RS_COUNT_OF(nans); i++)
        assert_true(read_number(nans[i], &value) && isnan(value));
    for (size_t i = 0; i < RS_COUNT_OF(infinities); i++)
        assert_true(read_number(infinities[i], &value) && isinf(value));
}

static void a_word_is_a_number_wholly_or_not_at_all(void **state) {
    (void)state;
    static const char *const words[] = {"",    "-",  ".",     "e5",    "1e",    "1e+",   "1.2.3",
                                        "--1", "1,", "1,2,3", "1.png", "- nan", "nancy", "info"};
    double value;
    for (size_t i = 0; i < RS_COUNT_OF(words); i++) assert_false(read_number(words[i], &value));
}

static void lines_end_in_any_of_three_ways(void **state) {
    (void)state;
    static const char file[] = "a\r\nb\rc\n\n\re";
    static const char *const lines[] = {"a", "b", "c", "", "", "e"};
    const rs_text whole = {file, file + sizeof file - 1};
    rs_text text = whole;
    for (size_t i = 0; i < RS_COUNT_OF(lines); i++) {
        const rs_text line = rs_text_line(&text);
        assert_true(rs_text_is(line, lines[i]));
        assert_int_equal(rs_text_line_number(whole, line.at), i + 1);
    }
    assert_ptr_equal(text.at, text.end);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(undefined_values_read_as_c_libraries_print_them),
        cmocka_unit_test(a_word_is_a_number_wholly_or_not_at_all),
        cmocka_unit_test(lines_end_in_any_of_three_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
