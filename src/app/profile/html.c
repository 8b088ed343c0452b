/* The whole report as one page. It has no script, and loads nothing. */
#include <inttypes.h>
#include <string.h>

#include "app/profile/counters.h"
#include "app/profile/heat_map.h"
#include "app/profile/markup.h"
#include "app/profile/reports.h"
#include "app/util/text.h"

#define TIMED "<span class=tag>timed</span>"
#define COUNTED "<span class=tag>counted</span>"
#define ESTIMATED "<span class='tag estimated'>estimated from counters</span>"

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width'>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1f2933;background:#fff;max-width:1200px;"
    "margin:2em auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.6em;margin-bottom:0}h2{font-size:1.2em;margin:1.8em 0 .4em}"
    "h2::first-letter{text-transform:uppercase}\n"
    "p,figcaption{color:#52606d;margin:.4em 0}svg,img{max-width:100%;height:auto}\n"
    ".tag{font-size:12px;font-weight:400;padding:2px 8px;border-radius:9px;background:#dcefe6;"
    "vertical-align:middle}.estimated{background:#fdecc8}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;"
    "font-variant-numeric:tabular-nums}\n"
    "th,td{padding:3px 8px;text-align:right;border-bottom:1px solid #e4e7eb;white-space:nowrap}"
    "th{color:#52606d;font-weight:500}\n"
    "tr>:first-child{text-align:left;white-space:normal;min-width:11em}\n"
    ".bar{width:7em;background:linear-gradient(90deg,#b5ddf5 var(--share),#0000 0)}\n"
    ".slower{color:#c62828;font-weight:700}.faster{color:#00795a;font-weight:700}\n"
    ".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));gap:0 24px;"
    "align-items:start}\n"
    "figure{margin:.6em 0}figure img{width:100%;display:block}.scale{height:10px;margin-top:6px}\n"
    "pre{background:#f5f7fa;padding:10px;white-space:pre-wrap;user-select:all}\n</style>\n";

/* `columns` has "<th>" between them. */
static void open_table(FILE *out, const char *columns) {
    emit(out, "<div class=wide><table>\n<tr><th>%s\n", columns);
}

static void close_table(FILE *out) {
    emit(out, "</table></div>\n");
}

static void write_share(FILE *out, double ms, double total_ms) {
    const double percent = total_ms > 0 ? 100 * ms / total_ms : 0;
    emit(out, "<td>%.3f<td class=bar style='--share:%.1f%%'>%.1f%%", ms, percent, percent);
}

static void write_heading(FILE *out, const record *run) {
    emit(out, "%s<title>", HEAD);
    write_escaped(out, run->title);
    emit(out, "</title>\n<h1>");
    write_escaped(out, run->title);
    emit(out, "</h1>\n<p>");
    print_primitives(out, run);
    emit(out, " on ");
    write_escaped(out, run->renderer.device.name);
    emit(out, " · ");
    print_settings(out, run);
    emit(out, "%s · rastrum %s</p>\n", run->interrupted ? ", interrupted" : "", rs_version());
}

static void write_comparison(FILE *out, const comparison *compared) {
    if (!compared->count) return;
    emit(out, "<h2>Against the baseline " TIMED "</h2>\n<p>");
    print_noise(out, compared);
    if (compared->regressed)
        emit(out, " <span class=slower>The median frame is past the threshold.</span>");
    emit(out, "</p>\n");
    for (size_t i = 0; i < json_array_size(compared->differences); i++) {
        emit(out, "<p>The baseline differs in ");
        write_escaped(out, json_string_value(json_array_get(compared->differences, i)));
        emit(out, "</p>\n");
    }
    open_table(out, "ms<th>baseline<th>now<th>change<th><th>verdict");
    for (const change *row = compared->rows; row < compared->rows + compared->count; row++) {
        const double ms = row->now_ms - row->before_ms;
        emit(out, "<tr><td>%s<td>%.3f<td>%.3f<td>%+.3f<td>", row->name, row->before_ms, row->now_ms,
             ms);
        if (row->before_ms > 0) emit(out, "%+.1f%%", 100 * ms / row->before_ms);
        emit(out, "<td class='%s'>%s\n", verdict_names[row->verdict], verdict_names[row->verdict]);
    }
    close_table(out);
}

static void write_phases(FILE *out, const record *run) {
    double total_ms = 0;
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++) total_ms += run->phase_ms[phase];
    emit(out, "<h2>Passes " TIMED "</h2>\n");
    open_table(out, "pass<th>median ms<th>share<th>worst frame ms<th>share");
    for (int phase = 0; phase < RS_PHASE_COUNT; phase++) {
        if (run->phase_ms[phase] == 0 && run->worst.phase_ms[phase] == 0) continue;
        emit(out, "<tr><td>%s", phase_names[phase]);
        write_share(out, run->phase_ms[phase], total_ms);
        write_share(out, run->worst.phase_ms[phase], run->worst.kernels_ms);
        emit(out, "\n");
    }
    close_table(out);
}

static bool open_figure(FILE *out, const rs_costs *costs, const uint8_t *rgba, const char *alt) {
    const rs_buffer picture = picture_buffer(costs, rgba);
    emit(out, "<figure><img alt='%s' src='", alt);
    const bool ok = write_png_url(out, &picture);
    emit(out, "'>\n");
    return ok;
}

static bool write_pictures(FILE *out, const worst_frame *worst) {
    if (!worst->costs.pixel_ms) return true;
    emit(out, "<div class=pair>\n");
    if (worst->picture) {
        if (!open_figure(out, &worst->costs, worst->picture, "The worst frame")) return false;
        emit(out, "</figure>\n");
    }
    double top_ms = 0;
    uint8_t *heat = heat_map_paint(&worst->costs, &top_ms);
    const bool ok = heat && open_figure(out, &worst->costs, heat, "Its cost by pixel");
    free(heat);
    emit(out, "<div class=scale style='background:linear-gradient(90deg");
    for (int i = 0; i < HEAT_STOPS; i++)
        emit(out, ",#%02x%02x%02x", heat_colors[i][0], heat_colors[i][1], heat_colors[i][2]);
    emit(out,
         ")'></div>\n<figcaption>Cost by pixel, from 0 to %.*f ns " ESTIMATED
         "</figcaption></figure>\n</div>\n",
         top_ms * 1e6 < 10 ? 3 : 0, top_ms * 1e6);
    return ok;
}

static bool write_worst(FILE *out, const record *run) {
    emit(out, "<h2>The worst frame</h2>\n<p>");
    print_worst(out, run);
    emit(out, " These flags show it again:</p>\n<pre>");
    write_escaped(out, run->worst.flags);
    emit(out, "</pre>\n");
    return write_pictures(out, &run->worst);
}

static void write_causes(FILE *out, const worst_frame *worst, cause_kind kind) {
    static const char *const columns[CAUSE_KINDS] = {
        "object<th>ms<th>share<th>geometry<th>raster<th>shade<th>shadows<th>transmission"
        "<th>primitives<th>fragments",
        "material<th>ms<th>share<th>shade<th>transmission<th>fragments",
        "light<th>ms<th>share<th>shade<th>shadows<th>fragments"};
    const ranking *list = &worst->causes[kind];
    if (!list->count) return;
    emit(out, "<h2>Its costliest %s " ESTIMATED "</h2>\n", cause_titles[kind]);
    open_table(out, columns[kind]);
    for (const cause *item = list->items; item < list->items + list->count; item++) {
        const rs_cost *cost = &item->cost;
        emit(out, "<tr><td>");
        write_escaped(out, item->label);
        write_share(out, cost->ms, worst->kernels_ms);
        if (kind == CAUSE_OBJECT) emit(out, "<td>%.3f<td>%.3f", cost->geometry_ms, cost->raster_ms);
        emit(out, "<td>%.3f", cost->shade_ms);
        if (kind != CAUSE_MATERIAL) emit(out, "<td>%.3f", cost->shadows_ms);
        if (kind != CAUSE_LIGHT) emit(out, "<td>%.3f", cost->transmission_ms);
        if (kind == CAUSE_OBJECT) emit(out, "<td>%" PRIu64, cost->primitives);
        emit(out, "<td>%" PRIu64 "\n", cost->fragments);
    }
    close_table(out);
}

static void write_kernels(FILE *out, const record *run) {
    double total_ms = 0;
    for (int stage = 0; stage < RS_STAGE_COUNT; stage++) total_ms += run->whole.stage_ms[stage];
    emit(out, "<h2>Stages and kernels " TIMED "</h2>\n");
    open_table(out, "<th>median ms<th>share");
    for (rs_stage stage = 0; stage < RS_STAGE_COUNT; stage++) {
        emit(out, "<tr><td><b>%s</b>", stage_names[stage]);
        write_share(out, run->whole.stage_ms[stage], total_ms);
        for (const kernel_row *row = run->kernels; row < run->kernels + run->kernel_count; row++) {
            if (row->stage != stage) continue;
            emit(out, "\n<tr><td>&emsp;%s", row->name);
            write_share(out, row->median_ms, total_ms);
        }
    }
    close_table(out);
}

static void write_work(FILE *out, const record *run) {
    emit(out, "<h2>Work " COUNTED "</h2>\n");
    open_table(out, "<th>a frame");
    for (const counter *each = counters; each->key; each++)
        if (counter_is_shown(each, &run->work))
            emit(out, "<tr><td>%s: %s<td>%" PRIu64 "\n", each->group, each->label,
                 counter_value(each, &run->work));
    close_table(out);
    emit(out, "<h2>Setup and memory</h2>\n");
    open_table(out, "<th>");
    emit(out, "<tr><td>load<td>%.3f ms\n<tr><td>upload<td>%.3f ms\n", run->load_ms, run->upload_ms);
    if (run->view.pass == RS_PASS_FULL)
        emit(out, "<tr><td>read-back<td>%.3f ms\n", run->read_back_ms);
    emit(out, "<tr><td>peak device memory<td>%.1f MiB\n<tr><td>peak host memory<td>%.1f MiB\n",
         (double)run->renderer.peak_bytes / MEBIBYTE, (double)run->host_peak_bytes / MEBIBYTE);
    close_table(out);
}

static void write_snapshots(FILE *out, const record *run) {
    if (!run->snapshot_count) return;
    emit(out, "<h2>Snapshots " TIMED "</h2>\n");
    open_table(out, "from s<th>frames<th>median ms<th>p95<th>p99<th>max");
    for (const span *each = run->snapshots; each < run->snapshots + run->snapshot_count; each++)
        emit(out, "<tr><td>%.2f<td>%zu<td>%.3f<td>%.3f<td>%.3f<td>%.3f\n", each->start_ms / 1e3,
             each->count, each->frame_ms.median, each->frame_ms.p95, each->frame_ms.p99,
             each->frame_ms.max);
    close_table(out);
}

bool write_html(FILE *out, const record *run) {
    write_heading(out, run);
    write_comparison(out, &run->compared);
    emit(out, "<h2>Frames " TIMED "</h2>\n");
    if (!write_chart(out, run)) return false;
    write_phases(out, run);
    if (!write_worst(out, run)) return false;
    for (cause_kind kind = 0; kind < CAUSE_KINDS; kind++) write_causes(out, &run->worst, kind);
    emit(out,
         "<p>One kernel serves all objects, so its time is shared out by their counts of work. "
         "The lists overlap: each divides the same frame.</p>\n<div class=pair><div>\n");
    write_kernels(out, run);
    emit(out, "</div><div>\n");
    write_work(out, run);
    emit(out, "</div></div>\n");
    write_snapshots(out, run);
    emit(out, "</html>\n");
    return true;
}
