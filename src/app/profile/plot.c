/* Frame times as SVG: the stages stacked, under a line for the whole frame. */
#include <math.h>
#include <string.h>

#include "app/profile/markup.h"
#include "app/profile/reports.h"

enum { WIDTH = 960, HEIGHT = 460, LEFT = 72, RIGHT = 760, TOP = 92, BOTTOM = 404 };
enum {
    MARGIN = 24,
    HEADING = 64,
    LEGEND = RIGHT + 28,
    LEGEND_ROW = 26,
    MAX_COLUMNS = 200,
    TICKS = 6
};

#define INK "#1f2933"
#define MUTED "#616e7c"
#define ALERT "#c62828"

/* From Okabe and Ito's palette, which colour-blind readers can tell apart. */
static const char *const stage_colors[RS_STAGE_COUNT] = {"#56b4e9", "#e69f00", "#009e73",
                                                         "#cc79a7"};

typedef struct chart {
    FILE *out;
    const record *run;
    span columns[MAX_COLUMNS];
    size_t column_count;
    double top_ms, tick_ms;
} chart;

/* The least of 1, 2 or 5 times a power of ten that spans `range` in TICKS steps. */
static double round_step(double range) {
    const double least = range / TICKS, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* The height of the first `stages` stages. */
static double stacked_ms(const span *column, int stages) {
    double ms = 0;
    for (int stage = 0; stage < stages; stage++) ms += column->stage_ms[stage];
    return ms;
}

static bool lay_out(chart *plot) {
    const size_t frames = plot->run->frame_count;
    const size_t count = plot->column_count = frames < MAX_COLUMNS ? frames : MAX_COLUMNS;
    double highest_ms = 1e-3;
    for (size_t i = 0; i < count; i++) {
        span *column = &plot->columns[i];
        const size_t first = i * frames / count, end = (i + 1) * frames / count;
        if (!record_summarize(plot->run, first, end - first, column)) return false;
        if (i > 0 && !column->breakdowns)
            memcpy(column->stage_ms, column[-1].stage_ms, sizeof column->stage_ms);
        highest_ms =
            fmax(highest_ms, fmax(column->frame_ms.max, stacked_ms(column, RS_STAGE_COUNT)));
    }
    plot->tick_ms = round_step(highest_ms);
    plot->top_ms = ceil(highest_ms / plot->tick_ms) * plot->tick_ms;
    return true;
}

static double x_of(const chart *plot, size_t frame) {
    return LEFT + (RIGHT - LEFT) * (double)frame / (double)plot->run->frame_count;
}

static double y_of(const chart *plot, double ms) {
    return BOTTOM - (BOTTOM - TOP) * ms / plot->top_ms;
}

static void draw_heading(FILE *out, const record *run) {
    emit(out, "<text x='%d' y='36' font-size='18' font-weight='bold' fill='" INK "'>", MARGIN);
    write_escaped(out, run->title);
    emit(out, "</text>\n<text x='%d' y='60'>", MARGIN);
    write_escaped(out, run->renderer.device.name);
    emit(out, " · ");
    print_primitives(out, run);
    emit(out, " · ");
    print_settings(out, run);
    emit(out, "</text>\n");
}

static void draw_axes(const chart *plot) {
    FILE *out = plot->out;
    for (int i = 0; i <= lround(plot->top_ms / plot->tick_ms); i++) {
        const double ms = i * plot->tick_ms, y = y_of(plot, ms);
        emit(out, "<path d='M%d %.1fH%d' stroke='#e4e7eb'/>\n", LEFT, y, RIGHT);
        emit(out, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 8, y + 4, ms);
    }
    const size_t frames = plot->run->frame_count,
                 step = (size_t)fmax(1, round(round_step((double)frames)));
    for (size_t frame = 0; frame <= frames; frame += step) {
        const double x = x_of(plot, frame);
        emit(out, "<path d='M%.1f %dv5' stroke='" MUTED "'/>\n", x, BOTTOM);
        emit(out, "<text x='%.1f' y='%d' text-anchor='middle'>%zu</text>\n", x, BOTTOM + 20, frame);
    }
    emit(out, "<text x='%d' y='%d' text-anchor='middle'>frame</text>\n", (LEFT + RIGHT) / 2,
         BOTTOM + 42);
    emit(out, "<text transform='translate(%d %d) rotate(-90)' text-anchor='middle'>ms</text>\n",
         MARGIN + 4, (TOP + BOTTOM) / 2);
}

/* Continues a path up or down to `ms`, then across the column. */
static void draw_step(const chart *plot, const span *column, double ms) {
    emit(plot->out, "V%.1fH%.1f", y_of(plot, ms), x_of(plot, column->first + column->count));
}

/* The tallest comes first and each reaches the axis, so that no seam shows between them. */
static void draw_stages(const chart *plot) {
    for (int stage = RS_STAGE_COUNT - 1; stage >= 0; stage--) {
        emit(plot->out, "<path id='%s' fill='%s' d='M%d %d", stage_names[stage],
             stage_colors[stage], LEFT, BOTTOM);
        for (size_t i = 0; i < plot->column_count; i++)
            draw_step(plot, &plot->columns[i], stacked_ms(&plot->columns[i], stage + 1));
        emit(plot->out, "V%dZ'/>\n", BOTTOM);
    }
}

/* A column shows its worst frame, so that a long run hides no stutter. */
static void draw_frames(const chart *plot) {
    emit(plot->out, "<path id='frame' fill='none' stroke='" INK "' stroke-width='1.5' d='M%d %.1f",
         LEFT, y_of(plot, plot->columns[0].frame_ms.max));
    for (size_t i = 0; i < plot->column_count; i++)
        draw_step(plot, &plot->columns[i], plot->columns[i].frame_ms.max);
    emit(plot->out, "'/>\n");
}

static void draw_budget(const chart *plot) {
    if (FRAME_BUDGET_MS > plot->top_ms) return;
    const double y = y_of(plot, FRAME_BUDGET_MS);
    emit(plot->out,
         "<path d='M%d %.1fH%d' stroke='" ALERT "' stroke-width='1.5' stroke-dasharray='6 4'/>\n",
         LEFT, y, RIGHT);
}

static void draw_legend_row(FILE *out, int row, int indent, const char *label, double value,
                            const char *unit) {
    const int y = TOP + row * LEGEND_ROW + 10;
    emit(out, "<text x='%d' y='%d'>%s</text>\n", LEGEND + indent, y, label);
    const int decimals = value >= 100 || value == 0 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3;
    emit(out, "<text x='%d' y='%d' text-anchor='end' fill='" INK "'>%.*f%s</text>\n",
         WIDTH - MARGIN, y, decimals, value, unit);
}

static void draw_legend(const chart *plot) {
    FILE *out = plot->out;
    const span *whole = &plot->run->whole;
    const int indent = 20;
    emit(out, "<text x='%d' y='%d' text-anchor='end' font-size='11'>median</text>\n",
         WIDTH - MARGIN, TOP - 12);
    int row = 0;
    emit(out, "<path d='M%d %dh12' stroke='" INK "' stroke-width='2'/>\n", LEGEND, TOP + 6);
    draw_legend_row(out, row++, indent, "frame", whole->frame_ms.median, " ms");
    for (int stage = RS_STAGE_COUNT - 1; stage >= 0; stage--) {
        emit(out, "<rect x='%d' y='%d' width='12' height='12' rx='2' fill='%s'/>\n", LEGEND,
             TOP + row * LEGEND_ROW, stage_colors[stage]);
        draw_legend_row(out, row++, indent, stage_names[stage], whole->stage_ms[stage], " ms");
    }
    row++;
    draw_legend_row(out, row++, indent, "p95", whole->frame_ms.p95, " ms");
    draw_legend_row(out, row++, indent, "p99", whole->frame_ms.p99, " ms");
    draw_legend_row(out, row++, indent, "worst", whole->frame_ms.max, " ms");
    if (FRAME_BUDGET_MS <= plot->top_ms)
        emit(out,
             "<path d='M%d %dh12' stroke='" ALERT "' stroke-width='2' stroke-dasharray='5 2'/>\n",
             LEGEND, TOP + row * LEGEND_ROW + 6);
    draw_legend_row(out, row, indent, "≤ 16.7 ms", 100 * whole->frame_ms.within_budget, "%");
}

static bool draw(FILE *out, const record *run, bool with_heading) {
    const int top = with_heading ? 0 : HEADING;
    chart plot = {.out = out, .run = run};
    if (!lay_out(&plot)) return false;
    emit(out,
         "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 %d %d %d' "
         "font-family='Helvetica, Arial, sans-serif' font-size='13' fill='" MUTED "'>\n"
         "<rect width='100%%' height='100%%' fill='#fff'/>\n",
         WIDTH, HEIGHT - top, top, WIDTH, HEIGHT - top);
    if (with_heading) draw_heading(out, run);
    draw_axes(&plot);
    draw_stages(&plot);
    draw_frames(&plot);
    draw_budget(&plot);
    draw_legend(&plot);
    emit(out, "</svg>\n");
    return true;
}

bool write_plot(FILE *out, const record *run) {
    return draw(out, run, true);
}

bool write_chart(FILE *out, const record *run) {
    return draw(out, run, false);
}
