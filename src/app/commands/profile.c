/* rastrum profile: where a frame's time goes. */
#include "app/cli/destinations.h"
#include "app/commands/commands.h"
#include "app/output/photographs.h"
#include "app/profile/baseline.h"
#include "app/profile/heat_map.h"
#include "app/profile/measure.h"
#include "app/scene/settings.h"
#include "app/util/text.h"

enum { TEXT_REPORTS = 5, HEAT_MAP = TEXT_REPORTS, REPORT_COUNT };

typedef bool report_writer(FILE *out, const record *run);

static report_writer *const writers[TEXT_REPORTS] = {write_json, write_csv, write_trace, write_plot,
                                                     write_html};

/* In the order of `writers`. */
static void list_destinations(const options *opts, destination list[REPORT_COUNT]) {
    list[0] = (destination){"--json", opts->json_path, ".json", .binary = false};
    list[1] = (destination){"--csv", opts->csv_path, ".csv", .binary = false};
    list[2] = (destination){"--trace", opts->trace_path, ".json", .binary = false};
    list[3] = (destination){"--plot", opts->plot_path, ".svg", .binary = false};
    list[4] = (destination){"--html", opts->html_path, ".html", .binary = false};
    list[HEAT_MAP] = (destination){"--heat-map", opts->heat_map_path, ".png", .binary = true};
}

static bool check_usage(const options *opts) {
    destination list[REPORT_COUNT];
    list_destinations(opts, list);
    if (opts->given[FLAG_THRESHOLD] && !opts->baseline_path)
        return fail("--threshold needs --baseline");
    if (opts->given[FLAG_THRESHOLD] && opts->frames < MIN_JUDGED_FRAMES)
        return fail("--threshold needs at least %d frames, to tell noise from change",
                    MIN_JUDGED_FRAMES);
    rs_error err;
    if (opts->heat_map_path && !rs_can_save(RS_OUTPUT_COLOR, opts->heat_map_path, &err))
        return fail("%s", err.message);
    return settings_check(opts) && destinations_check_usage(list, REPORT_COUNT, opts) &&
           (!opts->baseline_path ||
            destinations_spare_input(list, REPORT_COUNT, opts->baseline_path));
}

static bool save_report(report_writer *writer, const record *run, const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool made = out && writer(out, run) && !ferror(out);
    if (out && (fclose(out) != 0 || !text)) made = false;
    rs_error err;
    const bool saved = made && rs_save_bytes(text, size, path, &err);
    free(text);
    if (!made) return fail("cannot write %s: out of memory", path);
    return saved || fail("%s", err.message);
}

static bool profile(setup *job, record *run, const baseline *old, const destination *list) {
    bool with_table = true;
    for (int i = 0; i < REPORT_COUNT; i++)
        if (list[i].path && is_standard_output(list[i].path)) with_table = false;
    if (!measure(job, run, with_table ? print_latest_snapshot : NULL)) return false;
    bool ok = !old->document || baseline_compare(old, run);

    /* Files come first, and each is tried: neither a closed pipe nor one failure loses the run. */
    for (int i = 0; i < TEXT_REPORTS; i++)
        if (list[i].path && !save_report(writers[i], run, list[i].path)) ok = false;
    if (list[HEAT_MAP].path && !heat_map_save(&run->worst.costs, list[HEAT_MAP].path)) ok = false;
    if (with_table) print_table(run);
    print_comparison(with_table ? stdout : stderr, &run->compared);
    return baseline_say_outcome(run) && ok;
}

static const destination *find_report(void *reports, const char *path) {
    const destination *list = reports;
    for (int i = 0; i < REPORT_COUNT; i++)
        if (list[i].path && same_file(target_of(&list[i]), path)) return &list[i];
    return NULL;
}

static bool spare_views(destination *list, const views_file *views) {
    for (const char *const *file = views->list.files; file && *file; file++)
        if (!destinations_spare_input(list, REPORT_COUNT, *file)) return false;
    return photographs_are_spared(views, find_report, list);
}

static exit_status run(const options *opts) {
    destination list[REPORT_COUNT];
    list_destinations(opts, list);
    baseline old = {0};
    views_file views = {0};
    setup job = {0};
    record measured = {0};
    const bool ok = destinations_check_access(list, REPORT_COUNT) &&
                    (!opts->baseline_path || baseline_open(opts->baseline_path, &old)) &&
                    views_file_read(opts, false, false, &views) && spare_views(list, &views) &&
                    setup_open_in_turn(opts, &job) &&
                    destinations_spare_scene(list, REPORT_COUNT, job.scene) &&
                    record_open(&measured, opts, &views) && profile(&job, &measured, &old, list);
    const bool regressed = measured.compared.regressed;
    record_close(&measured);
    setup_close(&job);
    views_file_free(&views);
    baseline_close(&old);
    return !ok ? EXIT_FAILED : regressed ? EXIT_SLOWER : EXIT_DONE;
}

const command profile_command = {.name = "profile",
                                 .arguments = "FILE...",
                                 .summary = "frame times, and their causes",
                                 .takes_files = true,
                                 .groups =
                                     GROUP(VIEWS) | GROUP(TIMING) | GROUP(PROFILE) | DRAWING_GROUPS,
                                 .check_usage = check_usage,
                                 .run_to_status = run};
