/* Checks the vertices that a caller gives a mesh, and then takes them. */
#ifndef RS_GEOMETRY_RESHAPE_JOBS_H
#define RS_GEOMETRY_RESHAPE_JOBS_H

#include "atomics.h"
#include "geometry/deform.h"
#include "job.h"

typedef struct rs_reshape_pass {
    const rs_vec3 *given_positions, *given_normals; /* the latter may be NULL */
    rs_vec3 *positions, *normals;
    uint64_t *fault; /* 0, or the complement of the first bad vertex's number */
} rs_reshape_pass;

RS_SHARED bool rs_within_reach(rs_vec3 v) { /* which NaN is not */
    return fabsf(v.x) <= RS_POSE_REACH && fabsf(v.y) <= RS_POSE_REACH &&
           fabsf(v.z) <= RS_POSE_REACH;
}

RS_SHARED void rs_check_vertex(const rs_reshape_pass *pass, uint32_t vertex) {
    if (!rs_within_reach(pass->given_positions[vertex]) ||
        (pass->given_normals && !rs_within_reach(pass->given_normals[vertex])))
        rs_raise(pass->fault, ~(uint64_t)vertex);
}

RS_SHARED void rs_take_vertex(const rs_reshape_pass *pass, uint32_t vertex) {
    pass->positions[vertex] = pass->given_positions[vertex];
    if (pass->given_normals) pass->normals[vertex] = pass->given_normals[vertex];
}

RS_JOB(check_vertex, rs_reshape_pass)
RS_JOB(take_vertex, rs_reshape_pass)

#endif
