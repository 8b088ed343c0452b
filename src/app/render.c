/* rastrum render: one frame, to files. */
#include "app/commands.h"
#include "app/destinations.h"
#include "app/settings.h"
#include "app/setup.h"
#include "app/text.h"

enum { OUTPUT_COUNT = 4 };

static const rs_output outputs[OUTPUT_COUNT] = {RS_OUTPUT_COLOR, RS_OUTPUT_DEPTH, RS_OUTPUT_NORMALS,
                                                RS_OUTPUT_IDS};

/* Fills `list` in the order of `outputs`, and returns the bits of those that were asked for. */
static uint32_t list_destinations(const options *opts, destination list[OUTPUT_COUNT]) {
    list[0] = (destination){"-o", opts->color_path, ".png", .binary = true};
    list[1] = (destination){"--depth", opts->depth_path, ".npy", .binary = true};
    list[2] = (destination){"--normals", opts->normals_path, ".npy", .binary = true};
    list[3] = (destination){"--ids", opts->ids_path, ".npy", .binary = true};
    uint32_t wanted = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (list[i].path) wanted |= outputs[i];
    return wanted;
}

static bool check_usage(const options *opts) {
    destination list[OUTPUT_COUNT];
    if (!list_destinations(opts, list))
        return fail("render needs an output: -o OUT.png, --depth, --normals or --ids");
    return settings_check(opts) && destinations_check_usage(list, OUTPUT_COUNT, opts);
}

static bool save_outputs(rs_renderer *renderer, const destination list[OUTPUT_COUNT]) {
    rs_error err;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (list[i].path && !rs_renderer_save(renderer, outputs[i], list[i].path, &err))
            return fail("%s", err.message);
    return true;
}

static bool run(const options *opts) {
    destination list[OUTPUT_COUNT];
    const uint32_t wanted = list_destinations(opts, list);
    if (!destinations_check_access(list, OUTPUT_COUNT)) return false;

    setup job;
    const bool ready =
        setup_open(opts, &job) && destinations_spare_scene(list, OUTPUT_COUNT, job.scene);
    job.view.outputs = wanted;
    const bool ok = ready && setup_draw(&job) && save_outputs(job.renderer, list);
    setup_close(&job);
    return ok;
}

const command render_command = {.name = "render",
                                .arguments = "FILE... -o OUT.png",
                                .summary = "a picture, and depth, normals or ids",
                                .takes_files = true,
                                .groups = GROUP(OUTPUTS) | DRAWING_GROUPS,
                                .check_usage = check_usage,
                                .run = run};
