/* ZBrush's vertex colours: "#MRGB" comments, with 8 hexadecimal digits to a vertex for its mask,
 * red, green and blue. A block of such lines follows the vertices that it paints. */
#include "io/obj/model.h"

enum { DIGITS = 8 };

static int digit_value(char digit) {
    if (digit >= '0' && digit <= '9') return digit - '0';
    const int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool rs_obj_note_polypaint(rs_obj_chunk *chunk, rs_text comment, size_t positions) {
    if (!rs_text_is(rs_text_word(&comment), "#MRGB")) return true;
    const rs_text digits = rs_text_word(&comment);
    if (rs_text_size(digits) == 0 || rs_text_size(digits) % DIGITS) return true;
    for (const char *at = digits.at; at < digits.end; at++)
        if (digit_value(*at) < 0) return true;
    chunk->has_colors = true;
    return RS_LIST_PUSH(&chunk->polypaint, ((rs_obj_polypaint){digits, positions}), &chunk->error);
}

/* Backwards, from the vertex before `end`. Returns the first that it has painted. */
static size_t paint_line(const rs_obj_model *model, rs_text digits, size_t end) {
    for (const char *at = digits.end; at > digits.at && end > 0;) {
        float *color = model->colors + 4 * --end;
        at -= DIGITS;
        for (size_t i = 0; i < 3; i++) {
            const int byte = 16 * digit_value(at[2 + 2 * i]) + digit_value(at[3 + 2 * i]);
            color[i] = (float)byte / (255 * model->color_scale);
        }
        color[3] = 1;
    }
    return end;
}

void rs_obj_apply_polypaint(const rs_obj_model *model) {
    size_t block = SIZE_MAX, end = 0;
    for (size_t i = model->chunk_count; i-- > 0;) {
        for (size_t j = model->chunks[i].polypaint.count; j-- > 0;) {
            const rs_obj_polypaint *line = &model->chunks[i].polypaint.items[j];
            if (line->positions != block) end = block = line->positions;
            end = paint_line(model, line->digits, end);
        }
    }
}
