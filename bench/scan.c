#include "scan.h"

#include <string.h>

#include "base/parallel.h"

enum { BATCH = 1 << 16 }; /* points to a task */

static const float SENSOR_NOISE = 0.001F;

/* Evenly from -1 to 1, by SplitMix64 (Steele, Lea and Flood, 2014), which needs no state. */
static float scatter(uint64_t counter) {
    uint64_t bits = (counter + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (float)(bits >> 40) * 0x1p-23F - 1;
}

static float hills(float x, float z) {
    return 0.1F * sinf(4 * x + 1) * sinf(5 * z) + 0.015F * sinf(31 * x + 9 * z) * sinf(27 * z);
}

static void fill_batch(void *context, size_t batch) {
    const rs_mesh_data *cloud = context;
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < cloud->vertex_count; i++) {
        const float x = scatter(3 * i), z = scatter(3 * i + 1);
        const float y = hills(x, z) + SENSOR_NOISE * scatter(3 * i + 2);
        memcpy(&cloud->positions[3 * i], (float[3]){x, y, z}, sizeof(float[3]));
        memcpy(&cloud->colors[4 * i], (float[4]){0.3F + 2 * y, 0.35F + y, 0.15F + y, 1},
               sizeof(float[4]));
        for (size_t corner = 0; corner < 3; corner++) cloud->indices[3 * i + corner] = (uint32_t)i;
    }
}

rs_mesh scan_create(rs_scene *scene, uint32_t count, rs_error *err) {
    rs_mesh_data cloud = {.vertex_count = count,
                          .triangle_count = count,
                          .topology = RS_POINTS,
                          .indices = rs_alloc(count, sizeof(uint32_t[3]), err),
                          .positions = rs_alloc(count, sizeof(float[3]), err),
                          .colors = rs_alloc(count, sizeof(float[4]), err)};
    if (!cloud.indices || !cloud.positions || !cloud.colors) {
        rs_mesh_data_free(&cloud);
        return (rs_mesh){0};
    }
    rs_parallel_for(0, count / BATCH + 1, fill_batch, &cloud);
    return rs_scene_adopt_mesh(scene, &cloud, err);
}
