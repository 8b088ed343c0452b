#include "io/common/map_origin.h"

#include "base/parallel.h"

enum { BLOCK_SIZE = 1 << 18 };

typedef struct move {
    rs_mesh_data *mesh;
    rs_map_origin origin;
    atomic_bool inexact;
} move;

static size_t block_end(const move *job, size_t block) {
    const size_t end = (block + 1) * BLOCK_SIZE;
    return end < job->mesh->vertex_count ? end : job->mesh->vertex_count;
}

/* The difference of two floats within a factor of two is exact (Sterbenz's lemma). */
static void check_block(void *context, size_t block) {
    move *job = context;
    bool exact = !job->inexact;
    for (size_t i = block * BLOCK_SIZE; exact && i < block_end(job, block); i++) {
        for (int axis = 0; axis < 3; axis++) {
            const float origin = job->origin.at[axis];
            const float away = fabsf(job->mesh->positions[3 * i + axis] - origin);
            exact = exact && (origin == 0 || away < fabsf(origin) / 2);
        }
    }
    if (!exact) job->inexact = true;
}

static void move_block(void *context, size_t block) {
    const move *job = context;
    for (size_t i = block * BLOCK_SIZE; i < block_end(job, block); i++)
        for (int axis = 0; axis < 3; axis++)
            job->mesh->positions[3 * i + axis] -= job->origin.at[axis];
}

static bool is_chosen(const rs_map_origin *origin) {
    return origin->at[0] != 0 || origin->at[1] != 0 || origin->at[2] != 0;
}

void rs_move_to_map_origin(rs_map_origin *origin, rs_mesh_data *mesh) {
    move job = {.mesh = mesh, .origin = *origin};
    for (int axis = 0; !is_chosen(origin) && axis < 3; axis++)
        if (fabsf(mesh->positions[axis]) >= RS_MAP_DISTANCE)
            job.origin.at[axis] = mesh->positions[axis];
    if (!is_chosen(&job.origin)) return;

    const size_t blocks = ((size_t)mesh->vertex_count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    rs_parallel_for(0, blocks, check_block, &job);
    if (job.inexact) return;
    rs_parallel_for(0, blocks, move_block, &job);
    *origin = job.origin;
    for (int axis = 0; axis < 3; axis++) mesh->origin[axis] = origin->at[axis];
}
