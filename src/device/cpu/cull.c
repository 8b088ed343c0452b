/* The geometry stage on the CPU, up to the clusters: transforms and culling. */
#include "device/cpu/bands.h"
#include "device/cpu/passes.h"
#include "device/cpu/queue_writer.h"
#include "kernels/geometry/feedback.h"
#include "kernels/geometry/group.h"
#include "kernels/geometry/traverse.h"

RS_CPU_HOT static void clear_rows(const void *arguments, uint32_t first, uint32_t end) {
    const rs_cull_args *cull = arguments;
    const rs_target target = cull->draw.target;
    for (uint32_t row = first; row < end; row++) {
        const rs_pixel start = rs_row_start(&target, row);
        if (rs_camera_of(&cull->draw, start.view)->idle) continue;
        const uint64_t empty = rs_empty_key(cull, start.view);
        for (int32_t sample = 0; sample < target.positions; sample++) {
            uint64_t *keys = rs_key_slot(&target, start, sample);
            for (int32_t x = 0; x < target.width; x++) keys[x] = empty;
        }
    }
}

void rs_cpu_clear(rs_cpu_threads *threads, const void *arguments) {
    const rs_cull_args *cull = arguments;
    rs_cpu_for(threads, clear_rows, cull, rs_row_count(&cull->draw.target), RS_FEW);
}

static void transform(const void *begin, uint32_t first, uint32_t end) {
    for (uint32_t item = first; item < end; item++) rs_transform_item(begin, item);
}

void rs_cpu_begin(rs_cpu_threads *threads, const void *arguments) {
    const rs_begin_args *begin = arguments;
    *begin->counters = (rs_counters){0};
    memset(begin->band_heads, 0,
           RS_RENDER_PASSES * rs_band_list_count(&begin->draw.target) * sizeof *begin->band_heads);
    rs_cpu_for(threads, transform, begin, rs_transform_items(&begin->draw), RS_MANY);
}

static void queue_subtree(const rs_queue *queue, rs_subtree root) {
    uint32_t index;
    if (rs_queue_claim(queue, &index)) ((rs_subtree *)queue->entries)[index] = root;
}

RS_CPU_HOT static void cull_groups(const void *arguments, uint32_t first, uint32_t end) {
    rs_cull_args cull = *(const rs_cull_args *)arguments;
    rs_queue_writer writer;
    rs_queue_writer_for_groups(&writer, &cull);
    for (uint32_t group = first; group < end; group++) {
        if (!rs_test_group(&cull, group)) continue;
        for (uint32_t member = 0; member < RS_GROUP; member++) {
            rs_subtree root = {0};
            for (const uint32_t count = rs_set_up_member(&cull, group, member, &root);
                 root.index < count; root.index++)
                queue_subtree(&cull.roots, root);
            rs_queue_writer_make_room(&writer);
        }
    }
    rs_queue_writer_flush(&writer);
}

void rs_cpu_groups(rs_cpu_threads *threads, const void *arguments) {
    const rs_draw *draw = &((const rs_cull_args *)arguments)->draw;
    rs_cpu_for(threads, cull_groups, arguments, draw->scene.group_count * draw->target.views,
               RS_FEW);
}

/* Returns about how many clusters the late pass found occluded. */
RS_SHARED uint64_t traverse(const rs_cull_args *cull, rs_queue_writer *writer, rs_subtree root) {
    const rs_view_instance *instance = &cull->draw.view_instances[root.view_instance];
    uint64_t occluded = 0;
    rs_subtree node = root;
    rs_cull_result result;
    do {
        rs_screen_box outline;
        result = rs_cull_subtree(cull, cull->pass, instance, node, &outline);
        if (result == RS_CULLED_OCCLUDED && cull->pass == RS_PASS_LATE) {
            occluded += rs_estimate_clusters(node);
        } else if (result == RS_CULLED_OCCLUDED) {
            queue_subtree(&cull->deferred, node);
            rs_queue_writer_make_room(writer);
        } else if (result == RS_VISIBLE && node.level == 0) {
            rs_queue_cluster(cull, cull->pass, instance, node);
            rs_queue_writer_make_room(writer);
        }
    } while (rs_next_node(root, result == RS_VISIBLE && node.level > 0, &node));
    return occluded;
}

RS_CPU_HOT static void cull_roots(const void *arguments, uint32_t first, uint32_t end) {
    rs_cull_args cull = *(const rs_cull_args *)arguments;
    rs_queue_writer writer;
    rs_queue_writer_for_cull(&writer, &cull);
    uint64_t occluded = 0;
    for (uint32_t i = first; i < end; i++)
        occluded += traverse(&cull, &writer, rs_nth_root(&cull, cull.pass, i));
    rs_queue_writer_flush(&writer);
    if (occluded) rs_atomic_add(cull.occluded, occluded);
}

void rs_cpu_cull(rs_cpu_threads *threads, const void *arguments) {
    const rs_cull_args *cull = arguments;
    rs_cpu_for(threads, cull_roots, cull, rs_root_count(cull, cull->pass), 1);
}

RS_CPU_HOT static void fill_hiz(const void *arguments, uint32_t first, uint32_t end) {
    const rs_cull_args *cull = arguments;
    const rs_target target = cull->draw.target;
    for (int32_t tile = (int32_t)first; tile < (int32_t)end; tile++) {
        const int32_t column = tile % target.tiles_x, row = tile / target.tiles_x;
        for (int32_t level = 0; level < RS_HIZ_LEVELS; level++) {
            const int32_t side = rs_hiz_side(level);
            for (int32_t y = 0; y < side; y++)
                for (int32_t x = 0; x < side; x++)
                    rs_fill_hiz(&target, cull->occlusion.hiz, level,
                                rs_pixel_at((uint32_t)(row / target.tiles_y), column * side + x,
                                            row % target.tiles_y * side + y));
        }
    }
}

void rs_cpu_hiz(rs_cpu_threads *threads, const void *arguments) {
    const rs_cull_args *cull = arguments;
    rs_cpu_for(threads, fill_hiz, cull, rs_tile_count(&cull->draw.target), RS_FEW);
}

/* The host sees the result at once, and runs the passes again if a queue overflowed. */
void rs_cpu_report(rs_cpu_threads *threads, const void *arguments) {
    (void)threads;
    for (uint32_t item = 0; item < RS_REPORT_ITEMS; item++) rs_report(arguments, item);
}
