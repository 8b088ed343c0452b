#include "scene/mesh/repair.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"

enum { BLOCK = 1 << 20 }; /* floats to a task */

static float *position_of(const rs_mesh_data *mesh, uint32_t vertex) {
    return mesh->positions + 3 * (size_t)vertex;
}

static bool is_defined(const rs_mesh_data *mesh, uint32_t vertex) {
    const float *position = position_of(mesh, vertex);
    return isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2]);
}

typedef struct inspection {
    const float *values;
    size_t count;
    atomic_bool undefined;
} inspection;

/* With no early exit, so that the compiler vectorizes the loop. */
static void inspect_block(void *context, size_t block) {
    inspection *job = context;
    const size_t end = (block + 1) * BLOCK < job->count ? (block + 1) * BLOCK : job->count;
    unsigned faults = 0;
    for (size_t i = block * BLOCK; i < end; i++) faults |= !(fabsf(job->values[i]) <= FLT_MAX);
    if (faults) job->undefined = true;
}

bool rs_mesh_is_defined(const rs_mesh_data *mesh) {
    inspection job = {.values = mesh->positions, .count = 3 * (size_t)mesh->vertex_count};
    rs_parallel_for(0, (job.count + BLOCK - 1) / BLOCK, inspect_block, &job);
    return !job.undefined;
}

static uint32_t keep_defined_triangles(const rs_mesh_data *mesh) {
    uint32_t kept = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        if (is_defined(mesh, corners[0]) && is_defined(mesh, corners[1]) &&
            is_defined(mesh, corners[2]))
            memmove(mesh->indices + 3 * (size_t)kept++, corners, 3 * sizeof *corners);
    }
    return kept;
}

bool rs_mesh_drop_undefined(rs_mesh_data *mesh, uint32_t *dropped) {
    *dropped = 0;
    if (rs_mesh_is_defined(mesh)) return mesh->triangle_count > 0;

    const uint32_t kept = keep_defined_triangles(mesh);
    *dropped = mesh->triangle_count - kept;
    mesh->triangle_count = kept;

    const float origin[3] = {0};
    const float *substitute = kept ? position_of(mesh, mesh->indices[0]) : origin;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (!is_defined(mesh, vertex)) memcpy(position_of(mesh, vertex), substitute, sizeof origin);
    return kept > 0;
}
