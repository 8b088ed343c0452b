/* rastrum view: a window, or a page in a browser. */
#include "app/cli/destinations.h"
#include "app/commands/commands.h"
#include "app/scene/settings.h"
#include "app/util/text.h"

#ifdef RASTRUM_WITH_VIEWER
#include "app/viewer/display/window.h"
#include "app/viewer/viewer.h"
#include "app/viewer/web/web.h"

static display *open_display(const options *opts) {
    const uint32_t width = opts->given[FLAG_SIZE] ? opts->size[0] : WINDOW_WIDTH;
    const uint32_t height = opts->given[FLAG_SIZE] ? opts->size[1] : WINDOW_HEIGHT;
    if (!opts->given[FLAG_WEB]) return window_open(width, height);
    web_address at;
    display *page = web_open(
        &(web_options){opts->listen_address, opts->port, width, height, .quits_on_signals = true},
        &at);
    if (page) say("open %s", at.url);
    if (page && *at.tunnel) say("on another machine, first run: %s", at.tunnel);
    return page;
}

static bool show(const options *opts) {
    viewer *shown = viewer_open(opts, open_display(opts), NULL);
    while (shown && viewer_update(shown)) viewer_wait(shown);
    return viewer_close(shown);
}
#else
static bool show(const options *opts) {
    (void)opts;
    return fail("this build has no viewer, which needs Dear ImGui, Raqm and Fontconfig "
                "(libimgui-dev, libraqm-dev, libfontconfig-dev) and -DRASTRUM_VIEWER=ON; "
                "'rastrum render FILE -o OUT.png' draws a picture");
}
#endif

static destination report_of(const options *opts) {
    return (destination){"--json", opts->json_path, ".json", .binary = false};
}

static bool check_usage(const options *opts) {
    const destination report = report_of(opts);
    if (opts->given[FLAG_LISTEN] && !opts->given[FLAG_WEB]) return fail("--listen needs --web");
    return settings_check(opts) && destinations_check_usage(&report, 1, opts);
}

static bool run(const options *opts) {
    const destination report = report_of(opts);
    return destinations_check_access(&report, 1) && show(opts);
}

const command view_command = {.name = "view",
                              .arguments = "FILE...",
                              .summary = "a window or a web page to look around in",
                              .takes_files = true,
                              .groups = VIEW_GROUPS | GROUP(WEB),
                              .check_usage = check_usage,
                              .run = run};
