#include "render/statistics.h"

#include "kernels/profile/statistics_jobs.h"
#include "render/arguments.h"

static void add_results(rs_tally *tally, const uint64_t results[RS_CULL_RESULTS]) {
    tally->outside += results[RS_CULLED_FRUSTUM];
    tally->facing_away += results[RS_CULLED_BACKFACE];
    tally->no_sample += results[RS_CULLED_NO_SAMPLE];
    tally->hidden += results[RS_CULLED_OCCLUDED];
    tally->kept += results[RS_VISIBLE];
    tally->submitted =
        tally->outside + tally->facing_away + tally->no_sample + tally->hidden + tally->kept;
}

bool rs_count_work(rs_device *device, const rs_frame *frame, rs_work *work, rs_error *err) {
    const rs_statistics_args count = {rs_cull_args_of(frame, RS_PASS_OPAQUE),
                                      rs_raster_args_of(frame, RS_PASS_OPAQUE), rs_has_color(frame),
                                      frame->buffers.statistics};
    const rs_scene_tables *scene = &frame->draw.scene;
    const uint32_t roots = (scene->root_count + scene->member_count) * frame->draw.target.views;
    rs_statistics statistics = {0};
    rs_counters counters;
    /* Counting is no part of the frame's time. */
    const bool ok =
        device->end_frame(device, err) &&
        device->write(device, count.totals, &statistics, sizeof statistics, err) &&
        device->enqueue_job(device, &rs_count_root_job, &count, roots, RS_STAGE_GEOMETRY, err) &&
        device->enqueue_job(device, &rs_count_share_job, &count, RS_STATISTICS_ITEMS,
                            RS_STAGE_GEOMETRY, err) &&
        device->read(device, &statistics, count.totals, sizeof statistics, err) &&
        device->read(device, &counters, frame->buffers.counters, sizeof counters, err) &&
        device->wait(device, err) && device->begin_frame(device, err);
    if (!ok) return false;
    add_results(&work->clusters, statistics.clusters);
    add_results(&work->triangles, statistics.triangles);
    work->tiny += statistics.sizes[RS_SIZE_TINY];
    work->medium += statistics.sizes[RS_SIZE_MEDIUM];
    work->large += statistics.sizes[RS_SIZE_LARGE] + statistics.sizes[RS_SIZE_HUGE];
    work->clipped += statistics.clipped;
    work->lines_submitted += statistics.strokes[RS_PRIMITIVE_LINE];
    work->lines_kept += statistics.kept_strokes[RS_PRIMITIVE_LINE];
    work->points_submitted += statistics.strokes[RS_PRIMITIVE_POINT];
    work->points_kept += statistics.kept_strokes[RS_PRIMITIVE_POINT];
    work->pixels_shaded += statistics.pixels + counters.blended_pixels;
    work->fragments_shaded += statistics.fragments + counters.blended_fragments;
    return true;
}
