/* Colours in binary STL: five bits each in a facet's spare bytes, by one of two conventions.
 *
 *                      header           low bits  top bit
 *   Magics             "COLOR=" + RGBA  red       set if the facet has the header's colour
 *   VisCAM, SolidView                   blue      set if the facet has a colour
 */
#include "io/stl/model.h"
#include "kernels/core/color.h"

enum { COMMENT_BYTES = 80, TOP_BIT = 0x8000, TWO_SPACES = 0x2020 };

typedef struct convention {
    bool red_is_low;
    unsigned colored_bit; /* the top bit of a facet that has its own colour */
} convention;

typedef struct spare_bytes {
    bool vary, all_set;
    bool stray_bits; /* in a facet whose top bit is clear */
} spare_bytes;

static const uint8_t *find_in_header(rs_bytes file, const char *word) {
    return memmem(file.data, COMMENT_BYTES, word, strlen(word));
}

static spare_bytes inspect(rs_bytes file, size_t count) {
    spare_bytes found = {.all_set = true};
    for (size_t i = 0; i < count; i++) {
        const unsigned bits = rs_stl_spare_bytes(file, i);
        found.vary |= bits != rs_stl_spare_bytes(file, 0);
        found.all_set &= bits >= TOP_BIT;
        found.stray_bits |= bits && bits < TOP_BIT;
    }
    return found;
}

/* False if the spare bytes are filler, or were never initialised. */
static bool find_convention(rs_bytes file, size_t count, convention *found) {
    const spare_bytes spare = inspect(file, count);
    const unsigned first = rs_stl_spare_bytes(file, 0);
    if (find_in_header(file, "COLOR=")) {
        /* MeshLab writes Magics' header, with this grey, but sets the top bit of every colour. */
        const bool inverted =
            spare.all_set && (spare.vary || find_in_header(file, "COLOR=\x7f\x7f\x7f"));
        *found = (convention){.red_is_low = true, .colored_bit = inverted ? TOP_BIT : 0};
        return spare.vary || inverted || (first && first != TWO_SPACES && first < TOP_BIT);
    }
    *found = (convention){.colored_bit = TOP_BIT};
    if (spare.stray_bits) return false;
    /* One value throughout is a colour only from a program that is known to write them. */
    return spare.vary || (spare.all_set && first != 0xffff &&
                          (find_in_header(file, "VCG") || find_in_header(file, "VisCAM") ||
                           find_in_header(file, "SolidView")));
}

/* Four printable characters are the rest of a comment. */
static void read_header_color(rs_bytes file, float color[3]) {
    const uint8_t *keyword = find_in_header(file, "COLOR=");
    const uint8_t *rgba = keyword ? keyword + strlen("COLOR=") : NULL;
    if (!rgba || rgba + 4 > file.data + COMMENT_BYTES) return;
    bool is_text = true;
    for (int i = 0; i < 4; i++) is_text &= rgba[i] >= ' ' && rgba[i] <= '~';
    for (int i = 0; !is_text && i < 3; i++) color[i] = rs_srgb_decode((float)rgba[i] / 255);
}

bool rs_stl_read_colors(rs_stl_model *model, bool any_spare_bits) {
    const rs_bytes file = model->reader->bytes;
    const size_t count = model->raw.mesh.triangle_count;
    read_header_color(file, model->material.base_color);
    convention rules;
    if (!any_spare_bits || !find_convention(file, count, &rules)) return true;
    if (!rs_raw_allocate(true, &model->raw.triangle_colors, count, 4, model->reader->err))
        return false;
    float levels[32];
    for (int i = 0; i < 32; i++) levels[i] = rs_srgb_decode((float)i / 31);
    for (size_t i = 0; i < count; i++) {
        const unsigned bits = rs_stl_spare_bytes(file, i);
        float *color = model->raw.triangle_colors + 4 * i;
        memcpy(color, model->material.base_color, 4 * sizeof *color);
        if ((bits & TOP_BIT) != rules.colored_bit) continue;
        for (int j = 0; j < 3; j++)
            color[rules.red_is_low ? j : 2 - j] = levels[bits >> 5 * j & 31];
    }
    for (int i = 0; i < 3; i++) model->material.base_color[i] = 1;
    return true;
}
