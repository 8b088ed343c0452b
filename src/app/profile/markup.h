/* Text and pictures inside SVG and HTML. */
#ifndef RASTRUM_APP_PROFILE_MARKUP_H
#define RASTRUM_APP_PROFILE_MARKUP_H

#include <stdio.h>

#include "rastrum.h"

/* For the content of an element, not an attribute. `text` is UTF-8 with no control characters. */
void write_escaped(FILE *out, const char *text);

/* A picture as a data URL. Reports its failure. */
bool write_png_url(FILE *out, const rs_buffer *picture);

#endif
