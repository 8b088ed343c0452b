/* Validates the new vertices that a caller gives a mesh, stores them, and measures a cloud. */
#ifndef RS_GEOMETRY_VERTEX_UPDATE_JOBS_H
#define RS_GEOMETRY_VERTEX_UPDATE_JOBS_H

#include "kernels/core/array.h"
#include "kernels/core/atomics.h"
#include "kernels/core/job.h"
#include "kernels/geometry/deform.h"
#include "kernels/geometry/spacing.h"

/* An item is a vertex of the renderer's copy of the mesh. */
typedef struct rs_vertex_update_args {
    const float *given_positions; /* one of these two is NULL */
    const double *given_precise_positions;
    const rs_vec3 *given_normals; /* may be NULL */
    uint32_t first_given;         /* the caller's number for the first vertex of those arrays */
    const uint32_t *numbers;      /* the caller's, for each item */
    double origin[3];
    rs_vec3 *positions, *normals;
    uint64_t *fault; /* 0, or the complement of the first bad vertex's number */
} rs_vertex_update_args;

RS_SHARED double rs_given_coordinate(const rs_vertex_update_args *pass, uint32_t item, int axis) {
    const size_t at = 3 * (size_t)(pass->numbers[item] - pass->first_given) + axis;
    return pass->given_positions ? pass->given_positions[at] : pass->given_precise_positions[at];
}

RS_SHARED void rs_check_vertex(const rs_vertex_update_args *pass, uint32_t item) {
    const uint32_t number = pass->numbers[item];
    const rs_vec3 normal =
        pass->given_normals ? pass->given_normals[number - pass->first_given] : rs_splat(0);
    if (!rs_is_in_reach(rs_dv3(rs_given_coordinate(pass, item, 0),
                               rs_given_coordinate(pass, item, 1),
                               rs_given_coordinate(pass, item, 2))) ||
        !rs_is_in_reach(rs_dv3(normal.x, normal.y, normal.z)))
        rs_atomic_max(pass->fault, ~(uint64_t)number);
}

RS_SHARED void rs_take_vertex(const rs_vertex_update_args *pass, uint32_t item) {
    pass->positions[item] = rs_v3((float)(rs_given_coordinate(pass, item, 0) - pass->origin[0]),
                                  (float)(rs_given_coordinate(pass, item, 1) - pass->origin[1]),
                                  (float)(rs_given_coordinate(pass, item, 2) - pass->origin[2]));
    if (pass->given_normals)
        pass->normals[item] = pass->given_normals[pass->numbers[item] - pass->first_given];
}

RS_JOB(check_vertex, rs_vertex_update_args)
RS_JOB(take_vertex, rs_vertex_update_args)
RS_JOB(guess_neighbours, rs_spacing_pass)
RS_JOB(search_neighbours, rs_spacing_pass)
RS_JOB(merge_neighbours, rs_spacing_pass)
RS_JOB(choose_spacing, rs_spacing_pass)

#endif
