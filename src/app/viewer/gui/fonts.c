#include "app/viewer/gui/fonts.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <raqm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

#include "app/util/text.h"

enum { NO_FONT = -1, UNIT = 64 /* FreeType's, to a pixel */ };

struct fonts {
    FcConfig *config;
    FcFontSet *set; /* the sans-serif font, then those that add characters to it */
    FT_Library library;
    FT_Face *faces; /* for each of the set, opened on first use */
    FT_Pos em;      /* the size of them all */
    int count, first, baseline;
};

/* For a system without Fontconfig, where only the wheel brings it. */
static const char USUAL_FOLDERS[] =
    "<fontconfig><dir>/usr/share/fonts</dir><dir>/usr/local/share/fonts</dir>"
    "<dir prefix='xdg'>fonts</dir><dir>~/.fonts</dir>"
    "<cachedir prefix='xdg'>fontconfig</cachedir></fontconfig>";

/* The library's own default is a folder of the machine that built it, if the wheel brought it. */
static bool configure(FcConfig *config) {
    const char *chosen = getenv("FONTCONFIG_FILE"),
               *file = chosen ? chosen : "/etc/fonts/fonts.conf";
    return (access(file, R_OK) == 0 ? FcConfigParseAndLoad(config, (const FcChar8 *)file, FcFalse)
                                    : FcConfigParseAndLoadFromMemory(
                                          config, (const FcChar8 *)USUAL_FOLDERS, FcFalse)) &&
           FcConfigBuildFonts(config);
}

/* The pattern spells out what FcDefaultSubstitute would add, since that loads the default
 * configuration, which a wheel does not have. */
static FcFontSet *sort_fonts(FcConfig *config) {
    FcPattern *wanted = FcNameParse(
        (const FcChar8
             *)"sans-serif,DejaVu Sans:weight=80:slant=0:width=100:outline=true:color=false");
    if (!wanted) return NULL;
    FcResult result;
    (void)FcConfigSubstitute(config, wanted, FcMatchPattern);
    FcFontSet *set = FcFontSort(config, wanted, FcTrue, NULL, &result);
    FcPatternDestroy(wanted);
    return set;
}

static const char *property_of(const fonts *self, int font, const char *name) {
    FcChar8 *text;
    const bool found = FcPatternGetString(self->set->fonts[font], name, 0, &text) == FcResultMatch;
    return found ? (const char *)text : "";
}

/* NULL unless it opens, and has outlines. */
static FT_Face face_of(fonts *self, int font) {
    FT_Face *face = &self->faces[font];
    int index = 0;
    (void)FcPatternGetInteger(self->set->fonts[font], FC_INDEX, 0, &index);
    if (!*face && FT_New_Face(self->library, property_of(self, font, FC_FILE), index, face) != 0)
        *face = NULL;
    return *face && FT_IS_SCALABLE(*face) && !FT_HAS_COLOR(*face) ? *face : NULL;
}

static bool font_has(fonts *self, int font, uint32_t code) {
    FcCharSet *characters;
    return FcPatternGetCharSet(self->set->fonts[font], FC_CHARSET, 0, &characters) ==
               FcResultMatch &&
           FcCharSetHasChar(characters, code) && face_of(self, font);
}

/* A word stays in one font, or its letters would not join. Joiners and selectors need no glyph. */
static int font_for(fonts *self, uint32_t code, int previous) {
    const bool invisible = utf8proc_get_property((int32_t)code)->ignorable;
    if (previous != NO_FONT && code > '~' && (invisible || font_has(self, previous, code)))
        return previous;
    for (int font = 0; font < self->count; font++)
        if (font_has(self, font, code)) return font;
    return NO_FONT;
}

fonts *fonts_open(void) {
    fonts *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->config = FcConfigCreate();
    if (self->config && configure(self->config)) self->set = sort_fonts(self->config);
    if (self->set) self->faces = calloc((size_t)self->set->nfont + 1, sizeof(FT_Face));
    if (self->faces && FT_Init_FreeType(&self->library) == 0) self->count = self->set->nfont;
    self->first = font_for(self, 'a', NO_FONT);
    return self;
}

void fonts_close(fonts *self) {
    if (!self) return;
    if (self->library) (void)FT_Done_FreeType(self->library); /* and its faces */
    if (self->set) FcFontSetDestroy(self->set);
    if (self->config) FcConfigDestroy(self->config);
    free((void *)self->faces);
    free(self);
}

const char *fonts_set_size(fonts *self, double em, float *line) {
    self->em = lround(em * UNIT);
    self->baseline = (int)lround(0.8 * em);
    if (self->first == NO_FONT) return NULL;
    FT_Face face = self->faces[self->first];
    const double per_unit = em / face->units_per_EM;
    const double height = round((face->ascender - face->descender) * per_unit);
    if (!(height >= 0.9 * em && height <= 1.6 * em)) return NULL;
    *line = (float)height;
    self->baseline = (int)(face->ascender * per_unit) + 1;
    const char *file = property_of(self, self->first, FC_FILE), *dot = strrchr(file, '.');
    const bool plain = strcmp(property_of(self, self->first, FC_FONTFORMAT), "TrueType") == 0;
    return plain && dot && strcasecmp(dot, ".ttf") == 0 ? file : NULL;
}

bool fonts_spell(fonts *self, const char *text, char spelt[FONTS_TEXT_SIZE]) {
    bool needs_fonts = false;
    size_t length = 0;
    int font = self->first;
    for (size_t size; *text && length + sizeof "<U+10FFFF>..." <= FONTS_TEXT_SIZE; text += size) {
        uint32_t code = next_character(text, &size);
        if (is_control(code)) code = '?';
        if (code > '~') font = font_for(self, code, font);
        if (code > 0xFF && font == NO_FONT) {
            length += (size_t)snprintf(spelt + length, FONTS_TEXT_SIZE - length, "<U+%04X>", code);
        } else {
            needs_fonts |= code > '~' && font != NO_FONT;
            length += (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)spelt + length);
        }
    }
    (void)snprintf(spelt + length, FONTS_TEXT_SIZE - length, "%s", *text ? "..." : "");
    return needs_fonts;
}

static bool choose_faces(fonts *self, raqm_t *line, const uint32_t *codes, size_t count) {
    int font = NO_FONT;
    for (size_t i = 0; i < count; i++) {
        const int previous = font, found = font_for(self, codes[i], font);
        if (found != NO_FONT) font = found;
        for (int any = 0; font == NO_FONT && any < self->count; any++)
            if (face_of(self, any)) font = any;
        if (font == NO_FONT ||
            (font != previous && FT_Set_Char_Size(self->faces[font], 0, self->em, 72, 72) != 0) ||
            !raqm_set_freetype_face_range(line, self->faces[font], i, 1))
            return false;
    }
    return true;
}

/* Returns the width, and paints unless `target` is NULL. */
static float lay_out(fonts *self, const char *spelt, const paint_target *target, int x, int y,
                     uint32_t color) {
    uint32_t codes[FONTS_TEXT_SIZE];
    size_t count = 0;
    for (size_t size; *spelt && count < FONTS_TEXT_SIZE; spelt += size)
        codes[count++] = next_character(spelt, &size);
    raqm_t *line = count ? raqm_create() : NULL;
    if (!line) return 0;
    const raqm_glyph_t *glyphs = NULL;
    if (raqm_set_text(line, codes, count) && choose_faces(self, line, codes, count) &&
        raqm_set_freetype_load_flags(line, FT_LOAD_NO_HINTING) && raqm_layout(line))
        glyphs = raqm_get_glyphs(line, &count);
    int pen = 0;
    for (size_t i = 0; glyphs && i < count; pen += glyphs[i++].x_advance) {
        const FT_Int32 flags = FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT;
        if (!target || FT_Load_Glyph(glyphs[i].ftface, glyphs[i].index, flags) != 0) continue;
        FT_GlyphSlot slot = glyphs[i].ftface->glyph;
        const FT_Bitmap *bitmap = &slot->bitmap;
        paint_glyph(
            target,
            &(paint_mask){bitmap->buffer, (int)bitmap->width, (int)bitmap->rows, bitmap->pitch},
            x + (pen + glyphs[i].x_offset + UNIT / 2) / UNIT + slot->bitmap_left,
            y + self->baseline - glyphs[i].y_offset / UNIT - slot->bitmap_top, color);
    }
    raqm_destroy(line);
    return (float)pen / UNIT;
}

float fonts_measure(fonts *self, const char *spelt) {
    return lay_out(self, spelt, NULL, 0, 0, 0);
}

void fonts_paint(fonts *self, const char *spelt, const paint_target *target, int x, int y,
                 uint32_t color) {
    (void)lay_out(self, spelt, target, x, y, color);
}
