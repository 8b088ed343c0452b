/* Names in any script, with the system's fonts and with none. */
#include <stdlib.h>
#include <string.h>

#include "app/viewer/gui/fonts.h"
#include "support/test.h"

enum { WIDTH = 80, HEIGHT = 32 };

#define ALEF "\xD7\x90" /* Hebrew */
#define BET "\xD7\x91"
#define SEEN "\xD8\xB3" /* Arabic */

static fonts *open_fonts(const char *configuration) {
    assert_int_equal(configuration ? setenv("FONTCONFIG_FILE", configuration, 1)
                                   : unsetenv("FONTCONFIG_FILE"),
                     0);
    fonts *system = fonts_open();
    assert_non_null(system);
    float line;
    (void)fonts_set_size(system, 20, &line);
    return system;
}

static void without_fonts_a_character_is_spelt_out(void **state) {
    (void)state;
    fonts *none = open_fonts(scratch_text("empty.conf", "<fontconfig></fontconfig>"));
    char spelt[FONTS_TEXT_SIZE], many[FONTS_TEXT_SIZE] = "";
    assert_false(fonts_spell(none, "W\xC3\xBCrfel \xE4\xB8\xAD\n\xE9", spelt));
    assert_string_equal(spelt, "W\xC3\xBCrfel <U+4E2D>?\xC3\xA9");
    for (char *end = many; end < many + 1000;) end = stpcpy(end, ALEF);
    assert_false(fonts_spell(none, many, spelt));
    assert_string_equal(spelt + strlen(spelt) - strlen("<U+05D0>..."), "<U+05D0>...");
    fonts_close(none);
}

static fonts *open_fonts_with(const char *text) {
    fonts *system = open_fonts(NULL);
    char spelt[FONTS_TEXT_SIZE];
    if (fonts_spell(system, text, spelt) && strcmp(spelt, text) == 0) return system;
    fonts_close(system);
    skip();
    return NULL;
}

static void hebrew_runs_from_right_to_left(void **state) {
    (void)state;
    fonts *system = open_fonts_with(ALEF BET);
    static uint32_t word[HEIGHT][WIDTH], last[HEIGHT][WIDTH];
    fonts_paint(system, ALEF BET, &(paint_target){*word, WIDTH, 0, 0, WIDTH, HEIGHT}, 0, 0, ~0U);
    fonts_paint(system, BET, &(paint_target){*last, WIDTH, 0, 0, WIDTH, HEIGHT}, 0, 0, ~0U);
    size_t inked = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < 8; x++) {
            assert_int_equal(word[y][x], last[y][x]);
            inked += last[y][x] != 0;
        }
    }
    assert_true(inked > 10);
    fonts_close(system);
}

/* Joined to the next, the letter loses its wide bowl. */
static void arabic_letters_join(void **state) {
    (void)state;
    fonts *system = open_fonts_with(SEEN);
    assert_true(fonts_measure(system, SEEN SEEN SEEN) < 2.8 * fonts_measure(system, SEEN));
    fonts_close(system);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(without_fonts_a_character_is_spelt_out),
                                       cmocka_unit_test(hebrew_runs_from_right_to_left),
                                       cmocka_unit_test(arabic_letters_join)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
