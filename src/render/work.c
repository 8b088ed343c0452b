#include "render/work.h"

#include "census_jobs.h"

static rs_tally tally_of(const uint64_t fates[RS_FATE_COUNT]) {
    rs_tally tally = {.outside = fates[RS_FATE_OUTSIDE],
                      .facing_away = fates[RS_FATE_FACES_AWAY],
                      .no_sample = fates[RS_FATE_NO_SAMPLE],
                      .kept = fates[RS_FATE_KEPT]};
    tally.submitted = tally.outside + tally.facing_away + tally.no_sample + tally.kept;
    return tally;
}

static bool count(rs_device *device, const rs_job *job, const rs_frame *frame, uint32_t items,
                  rs_error *err) {
    return device->dispatch(device, job, frame, items, RS_STAGE_GEOMETRY, NULL, err);
}

bool rs_count_work(rs_device *device, const rs_frame *frame, const rs_counters *counters,
                   rs_work *work, rs_error *err) {

    rs_census census = {0};
    if (!device->write(device, frame->census, &census, sizeof census, err) ||
        !count(device, &rs_count_seed_job, frame, frame->scene.seed_count, err) ||
        !count(device, &rs_count_share_job, frame, RS_CENSUS_ITEMS, err) ||
        !device->read(device, &census, frame->census, sizeof census, err))
        return false;
    *work = (rs_work){.clusters = tally_of(census.clusters),
                      .triangles = tally_of(census.triangles),
                      .tiny = census.sizes[RS_SIZE_TINY],
                      .medium = census.sizes[RS_SIZE_MEDIUM],
                      .large = census.sizes[RS_SIZE_LARGE] + census.sizes[RS_SIZE_HUGE],
                      .clipped = census.clipped,
                      .pixels_shaded = census.pixels,
                      .fragments_shaded =
                          census.fragments + counters->lengths[RS_LAYER_BLENDED][RS_QUEUE_VEILS]};
    return true;
}
