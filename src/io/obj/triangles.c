/* Faces to triangles in file order, and positions to floats about an origin near them. */
#include <stdlib.h>

#include "io/common/origin.h"
#include "io/obj/model.h"
#include "scene/box.h"
#include "scene/mesh/polygon.h"

static const double *position_of(const rs_obj_model *model, rs_obj_corner corner) {
    return model->exact_positions + 3 * (size_t)corner.index[RS_OBJ_POSITION];
}

static void measure_face(const rs_obj_model *model, rs_obj_chunk *chunk, rs_obj_face *face,
                         const rs_obj_corner *corners) {
    for (uint32_t i = 0; i < face->corners; i++)
        if (!rs_position_is_defined(position_of(model, corners[i]))) face->dropped = true;
    if (face->dropped) {
        chunk->dropped_faces++;
        return;
    }
    chunk->triangle_count += face->corners - 2U;
    for (uint32_t i = 0; i < face->corners; i++) {
        const double *position = position_of(model, corners[i]);
        for (int axis = 0; axis < 3; axis++) {
            if (position[axis] < chunk->low[axis]) chunk->low[axis] = position[axis];
            if (position[axis] > chunk->high[axis]) chunk->high[axis] = position[axis];
        }
    }
}

static bool measure_chunk(const rs_obj_model *model, rs_obj_chunk *chunk) {
    for (int axis = 0; axis < 3; axis++) {
        chunk->low[axis] = INFINITY;
        chunk->high[axis] = -INFINITY;
    }
    size_t setting = 0, corner = 0;
    for (size_t face = 0;; face++) {
        for (; setting < chunk->settings.count && chunk->settings.items[setting].face == face;
             setting++)
            chunk->settings.items[setting].triangle = (uint32_t)chunk->triangle_count;
        if (face == chunk->faces.count) return true;
        measure_face(model, chunk, &chunk->faces.items[face], chunk->corners.items + corner);
        corner += chunk->faces.items[face].corners;
    }
}

static bool no_triangles(const rs_obj_model *model, size_t dropped) {
    rs_error *err = model->reader->err;
    if (dropped)
        return rs_fail(err, RS_ERR_FORMAT,
                       "there is no geometry to draw: every face has a NaN or infinite vertex");
    if (model->counts[RS_OBJ_POSITION])
        return rs_fail(err, RS_ERR_FORMAT,
                       "there is no geometry to draw: the file has %zu vertices but no faces; it "
                       "holds only curves or free-form surfaces, so export polygons",
                       model->counts[RS_OBJ_POSITION]);
    return rs_fail(err, RS_ERR_FORMAT,
                   "there is no geometry to draw: the file has no vertices or faces; the export "
                   "may have had nothing selected");
}

static bool number_triangles(rs_obj_model *model) {
    size_t total = 0, dropped = 0;
    for (size_t i = 0; i < model->chunk_count; i++) {
        model->chunks[i].first_triangle = total;
        total += model->chunks[i].triangle_count;
        dropped += model->chunks[i].dropped_faces;
    }
    if (total == 0) return no_triangles(model, dropped);
    if (total > RS_MAX_TRIANGLES)
        return rs_fail(model->reader->err, RS_ERR_LIMIT, "there are %zu triangles; the limit is %d",
                       total, RS_MAX_TRIANGLES);
    if (dropped)
        rs_warn(model->reader, "dropped %zu face%s with a NaN or infinite vertex", dropped,
                dropped == 1 ? "" : "s");
    model->triangle_count = (uint32_t)total;
    return true;
}

/* One origin serves the whole file, so that parts which touch round alike and leave no crack. */
static void choose_origin(rs_obj_model *model) {
    rs_box box = RS_EMPTY_BOX;
    for (size_t i = 0; i < model->chunk_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = fmin(box.low[axis], model->chunks[i].low[axis]);
            box.high[axis] = fmax(box.high[axis], model->chunks[i].high[axis]);
        }
    rs_choose_origin(box.low, box.high, model->origin);
}

static bool convert_positions(const rs_obj_model *model, rs_obj_chunk *chunk) {
    const size_t end = rs_obj_positions_end(model, chunk);
    for (size_t i = chunk->first[RS_OBJ_POSITION]; i < end; i++) {
        const double *exact = model->exact_positions + 3 * i;
        if (!rs_position_is_defined(exact)) continue;
        for (int axis = 0; axis < 3; axis++)
            model->positions[3 * i + axis] = (float)(exact[axis] - model->origin[axis]);
    }
    return true;
}

static void emit(const rs_obj_model *model, size_t *next, rs_obj_corner corner) {
    for (int list = 0; list < RS_OBJ_LISTS; list++)
        if (model->indices[list]) model->indices[list][*next] = corner.index[list];
    ++*next;
}

static bool emit_face(const rs_obj_model *model, size_t *next, const rs_obj_corner *corners,
                      uint32_t count, rs_polygon *polygon, rs_error *err) {
    if (count == 3) {
        for (int i = 0; i < 3; i++) emit(model, next, corners[i]);
        return true;
    }
    polygon->points.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!RS_LIST_PUSH(&polygon->points, rs_dvec3_load(position_of(model, corners[i])), err))
            return false;
    if (!rs_polygon_triangulate(polygon, err)) return false;
    for (size_t i = 0; i < polygon->triangles.count; i++)
        emit(model, next, corners[polygon->triangles.items[i]]);
    return true;
}

static bool triangulate_chunk(const rs_obj_model *model, rs_obj_chunk *chunk) {
    rs_polygon polygon = {0};
    size_t next = 3 * chunk->first_triangle, corner = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < chunk->faces.count; i++) {
        const rs_obj_face face = chunk->faces.items[i];
        ok = face.dropped || emit_face(model, &next, chunk->corners.items + corner, face.corners,
                                       &polygon, &chunk->error);
        corner += face.corners;
    }
    rs_polygon_free(&polygon);
    free(chunk->corners.items);
    free(chunk->faces.items);
    chunk->corners.items = NULL;
    chunk->faces.items = NULL;
    return ok;
}

static bool allocate_triangles(rs_obj_model *model) {
    rs_error *err = model->reader->err;
    for (int list = 0; list < RS_OBJ_LISTS; list++) {
        if (!model->counts[list]) continue;
        model->indices[list] = rs_alloc(model->triangle_count, 3 * sizeof(uint32_t), err);
        if (!model->indices[list]) return false;
    }
    model->positions = rs_alloc(model->counts[RS_OBJ_POSITION], 3 * sizeof(float), err);
    return model->positions;
}

bool rs_obj_triangulate(rs_obj_model *model) {
    if (!rs_obj_for_each_chunk(model, RS_OBJ_TRIANGLE_PASS_PERCENT, measure_chunk) ||
        !number_triangles(model))
        return false;
    choose_origin(model);
    if (!allocate_triangles(model) ||
        !rs_obj_for_each_chunk(model, RS_OBJ_TRIANGLE_PASS_PERCENT, convert_positions) ||
        !rs_obj_for_each_chunk(model, RS_OBJ_TRIANGLE_PASS_PERCENT, triangulate_chunk))
        return false;
    rs_free_large(model->exact_positions);
    model->exact_positions = NULL;
    return true;
}
