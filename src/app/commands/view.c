/* rastrum view: a window. */
#include "app/cli/destinations.h"
#include "app/commands/commands.h"
#include "app/scene/settings.h"
#include "app/util/text.h"

#ifdef RASTRUM_WITH_VIEWER
#include "app/viewer/viewer.h"
#else
static bool viewer_run(const options *opts) {
    (void)opts;
    return fail("this build has no viewer, which needs -DRASTRUM_VIEWER=ON; "
                "'rastrum render FILE -o OUT.png' draws a picture");
}
#endif

static destination report_of(const options *opts) {
    return (destination){"--json", opts->json_path, ".json", .binary = false};
}

static bool check_usage(const options *opts) {
    const destination report = report_of(opts);
    return settings_check(opts) && destinations_check_usage(&report, 1, opts);
}

static bool run(const options *opts) {
    const destination report = report_of(opts);
    return destinations_check_access(&report, 1) && viewer_run(opts);
}

const command view_command = {.name = "view",
                              .arguments = "FILE...",
                              .summary = "a window to look around in",
                              .takes_files = true,
                              .groups = VIEW_GROUPS,
                              .check_usage = check_usage,
                              .run = run};
