/* Text in any script, from the system's fonts. Fontconfig finds a font for each character, Raqm
 * orders and shapes them, and FreeType draws them. A system may have no fonts at all. */
#ifndef RASTRUM_VIEWER_GUI_FONTS_H
#define RASTRUM_VIEWER_GUI_FONTS_H

#include <stdbool.h>

#include "app/viewer/gui/paint.h"

enum { FONTS_TEXT_SIZE = 2048 }; /* bytes, of spelt text */

typedef struct fonts fonts;

fonts *fonts_open(void);       /* NULL if memory is exhausted */
void fonts_close(fonts *self); /* accepts NULL */

/* Sets the pixels to an em, and gives those of a line. Returns the file of the sans-serif font, or
 * NULL unless that is plain TrueType. */
const char *fonts_set_size(fonts *self, double em, float *line);

/* Makes any bytes legible. A control becomes '?', a byte that is not UTF-8 counts as Latin-1, and a
 * character that no font has is spelt out, as in <U+4E2D>. Returns true if the result needs the two
 * functions below, and false if the widgets' own font has all of it. */
bool fonts_spell(fonts *self, const char *text, char spelt[FONTS_TEXT_SIZE]);

/* These take one line of spelt text. (x, y) is its top-left corner. */
float fonts_measure(fonts *self, const char *spelt);
void fonts_paint(fonts *self, const char *spelt, const paint_target *target, int x, int y,
                 uint32_t color);

#endif
