/* rastrum devices: the GPUs, or why there are none. */
#include <stdio.h>

#include "app/commands/commands.h"
#include "app/util/text.h"

/* Only a renderer tells a GPU that cannot be used from the lack of one. */
static bool report_none(const char *why) {
    rs_error err;
    rs_renderer *renderer = rs_renderer_create(&(rs_renderer_desc){.threads = 1}, &err);
    if (!renderer) return fail("%s", err.message);
    rs_renderer_destroy(renderer);
    printf("No GPU: %s\nFrames are drawn on the CPU.\n", why);
    return true;
}

static bool run(const options *opts) {
    (void)opts;
    rs_error err;
    const uint32_t count = rs_device_count(&err);
    if (count == 0) return report_none(err.message);
    for (uint32_t i = 0; i < count; i++) {
        rs_device_info gpu;
        if (!rs_device_describe(i, &gpu, &err)) return fail("%s", err.message);
        printf("%u: %s, compute capability %u.%u, %u multiprocessors, %.1f GiB\n", i, gpu.name,
               gpu.compute_major, gpu.compute_minor, gpu.processors,
               (double)gpu.memory_bytes / (1 << 30));
    }
    return true;
}

const command devices_command = {
    .name = "devices", .arguments = "", .summary = "the GPUs, or why there are none", .run = run};
