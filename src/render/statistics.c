#include "render/statistics.h"

#include "kernels/profile/statistics_jobs.h"

static void add_fates(rs_tally *tally, const uint64_t fates[RS_FATE_COUNT]) {
    tally->outside += fates[RS_FATE_OUTSIDE];
    tally->facing_away += fates[RS_FATE_FACES_AWAY];
    tally->no_sample += fates[RS_FATE_NO_SAMPLE];
    tally->hidden += fates[RS_FATE_HIDDEN];
    tally->kept += fates[RS_FATE_KEPT];
    tally->submitted =
        tally->outside + tally->facing_away + tally->no_sample + tally->hidden + tally->kept;
}

static bool count(rs_device *device, const rs_job *job, const rs_frame *frame, uint32_t items,
                  rs_error *err) {
    return device->dispatch(device, job, frame, items, RS_STAGE_GEOMETRY, NULL, err);
}

bool rs_count_work(rs_device *device, const rs_frame *frame, const rs_counters *counters,
                   rs_work *work, rs_error *err) {

    rs_census census = {0};
    if (!device->write(device, frame->census, &census, sizeof census, err) ||
        !count(device, &rs_count_seed_job, frame,
               (frame->scene.seed_count + frame->scene.member_count) * frame->views, err) ||
        !count(device, &rs_count_share_job, frame, RS_CENSUS_ITEMS, err) ||
        !device->read(device, &census, frame->census, sizeof census, err))
        return false;
    add_fates(&work->clusters, census.clusters);
    add_fates(&work->triangles, census.triangles);
    work->tiny += census.sizes[RS_SIZE_TINY];
    work->medium += census.sizes[RS_SIZE_MEDIUM];
    work->large += census.sizes[RS_SIZE_LARGE] + census.sizes[RS_SIZE_HUGE];
    work->clipped += census.clipped;
    work->pixels_shaded += census.pixels;
    work->fragments_shaded +=
        census.fragments + counters->lengths[RS_LAYER_BLENDED][RS_QUEUE_VEILS];
    return true;
}
