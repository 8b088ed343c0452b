/* A row for each frame, as in RFC 4180. */
#include <string.h>

#include "app/profile/reports.h"

static void write_text_cell(FILE *out, const char *text) {
    /* Quotes alone do not keep a spreadsheet from running a formula; an apostrophe does. */
    const bool like_formula = strspn(text + strspn(text, " "), "=+-@") > 0;
    emit(out, "\"%s", like_formula ? "'" : "");
    for (; *text; text++) emit(out, *text == '"' ? "\"%c" : "%c", *text);
    emit(out, "\"");
}

bool write_csv(FILE *out, const record *run) {
    emit(out, "frame,start_s,frame_ms");
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) emit(out, ",%s_ms", stage_names[stage]);
    emit(out, ",scene\n");

    const breakdown *next = run->breakdowns, *end = next + run->breakdown_count;
    for (size_t i = 0; i < run->frame_count; i++) {
        emit(out, "%zu,%.6f,%.6f,", i, run->frames[i].start_ms / 1e3, run->frames[i].ms);
        const breakdown *parts = next < end && next->frame == i ? next++ : NULL;
        for (int stage = 0; stage < RS_STAGE_COUNT; stage++) {
            if (parts) emit(out, "%.6f", (double)parts->stage_ms[stage]);
            emit(out, ",");
        }
        write_text_cell(out, run->title);
        emit(out, "\n");
    }
    return true;
}
