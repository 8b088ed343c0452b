#include "render/scene/splat_tables.h"

static rs_splat_instance describe(rs_splat_instance record, const rs_splat_set *set) {
    const rs_box *box = &set->subject;
    for (int axis = 0; axis < 3 && box->low[0] <= box->high[0]; axis++) {
        record.box.center[axis] = (float)((box->low[axis] + box->high[axis]) / 2);
        record.box.extent[axis] = (float)((box->high[axis] - box->low[axis]) / 2);
    }
    record.count = set->count;
    record.degree = set->degree;
    record.blur = set->blur;
    record.antialiased = set->antialiased;
    record.linear = set->linear;
    return record;
}

rs_splat_tables rs_pack_splat_tables(rs_packer *out, const rs_resource_cache *cache,
                                     const rs_scene *scene) {
    rs_splat_tables tables = {.linear = true};
    uint64_t clusters = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, &scene->instances.items[i]);
        if (!rs_splat_count(mesh)) continue;
        tables.instance_count++;
        tables.linear &= mesh->splats->linear;
        clusters += rs_splat_cluster_count(mesh->splats->count);
    }
    if (clusters > RS_MAX_DRAWN_SPLAT_CLUSTERS)
        out->failed =
            !rs_fail(out->err, RS_ERR_LIMIT,
                     "the scene draws %.3g splats, in whole clusters of %d; the limit is 2^31",
                     (double)clusters * RS_CLUSTER_SPLATS, RS_CLUSTER_SPLATS);
    if (!clusters || out->failed) return (rs_splat_tables){0};

    tables.instances = rs_pack_room(out, tables.instance_count, sizeof *tables.instances);
    size_t stored = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_mesh_data *mesh = rs_mesh_of(scene, &scene->instances.items[i]);
        if (!rs_splat_count(mesh)) continue;
        rs_splat_instance record = describe(cache->splats.items[mesh->id - 1], mesh->splats);
        record.instance = (uint32_t)i;
        record.first_cluster = tables.cluster_count;
        rs_pack_entry(out, tables.instances, stored++, &record, sizeof record);
        tables.cluster_count += rs_splat_cluster_count(record.count);
    }
    return tables;
}
