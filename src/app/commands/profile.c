/* rastrum profile: where a frame's time goes. */
#include "app/cli/destinations.h"
#include "app/commands/commands.h"
#include "app/profile/baseline.h"
#include "app/profile/measure.h"
#include "app/scene/settings.h"
#include "app/util/text.h"

enum { REPORT_COUNT = 4 };

typedef bool report_writer(FILE *out, const record *run);

static report_writer *const writers[REPORT_COUNT] = {write_json, write_csv, write_trace,
                                                     write_plot};

/* In the order of `writers`. */
static void list_destinations(const options *opts, destination list[REPORT_COUNT]) {
    list[0] = (destination){"--json", opts->json_path, ".json", .binary = false};
    list[1] = (destination){"--csv", opts->csv_path, ".csv", .binary = false};
    list[2] = (destination){"--trace", opts->trace_path, ".json", .binary = false};
    list[3] = (destination){"--plot", opts->plot_path, ".svg", .binary = false};
}

static bool check_usage(const options *opts) {
    destination list[REPORT_COUNT];
    list_destinations(opts, list);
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

    /* Files come first, and each is tried: neither a closed pipe nor one failure loses the run. */
    bool ok = true;
    for (int i = 0; i < REPORT_COUNT; i++)
        if (list[i].path && !save_report(writers[i], run, list[i].path)) ok = false;
    if (with_table) print_table(run);
    return (!old->document || baseline_compare(with_table ? stdout : stderr, old, run)) && ok;
}

static bool run(const options *opts) {
    destination list[REPORT_COUNT];
    list_destinations(opts, list);
    baseline old = {0};
    setup job = {0};
    record measured = {0};
    const bool ok = destinations_check_access(list, REPORT_COUNT) &&
                    (!opts->baseline_path || baseline_open(opts->baseline_path, &old)) &&
                    setup_open_in_turn(opts, &job) &&
                    destinations_spare_scene(list, REPORT_COUNT, job.scene) &&
                    record_open(&measured, opts) && profile(&job, &measured, &old, list);
    record_close(&measured);
    setup_close(&job);
    baseline_close(&old);
    return ok;
}

const command profile_command = {.name = "profile",
                                 .arguments = "FILE...",
                                 .summary = "frame times by stage",
                                 .takes_files = true,
                                 .groups = GROUP(TIMING) | GROUP(PROFILE) | DRAWING_GROUPS,
                                 .check_usage = check_usage,
                                 .run = run};
