#include "render/statistics.h"

#include "kernels/profile/statistics_jobs.h"

static void add_results(rs_tally *tally, const uint64_t results[RS_CULL_RESULTS]) {
    tally->outside += results[RS_CULLED_FRUSTUM];
    tally->facing_away += results[RS_CULLED_BACKFACE];
    tally->no_sample += results[RS_CULLED_NO_SAMPLE];
    tally->hidden += results[RS_CULLED_OCCLUDED];
    tally->kept += results[RS_VISIBLE];
    tally->submitted =
        tally->outside + tally->facing_away + tally->no_sample + tally->hidden + tally->kept;
}

static bool count(rs_device *device, const rs_job *job, const rs_frame *frame, uint32_t items,
                  rs_error *err) {
    return device->dispatch(device, job, frame, items, RS_STAGE_GEOMETRY, NULL, err);
}

bool rs_count_work(rs_device *device, const rs_frame *frame, const rs_counters *counters,
                   rs_work *work, rs_error *err) {

    rs_statistics statistics = {0};
    if (!device->write(device, frame->statistics, &statistics, sizeof statistics, err) ||
        !count(device, &rs_count_seed_job, frame,
               (frame->scene.root_count + frame->scene.member_count) * frame->views, err) ||
        !count(device, &rs_count_share_job, frame, RS_STATISTICS_ITEMS, err) ||
        !device->read(device, &statistics, frame->statistics, sizeof statistics, err))
        return false;
    add_results(&work->clusters, statistics.clusters);
    add_results(&work->triangles, statistics.triangles);
    work->tiny += statistics.sizes[RS_SIZE_TINY];
    work->medium += statistics.sizes[RS_SIZE_MEDIUM];
    work->large += statistics.sizes[RS_SIZE_LARGE] + statistics.sizes[RS_SIZE_HUGE];
    work->clipped += statistics.clipped;
    work->pixels_shaded += statistics.pixels;
    work->fragments_shaded +=
        statistics.fragments + counters->lengths[RS_PASS_BLENDED][RS_QUEUE_VEILS];
    return true;
}
