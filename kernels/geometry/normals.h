/* Updates a mesh's normals after a vertex update. Generated normals are generated again, by the
 * rules of src/scene/mesh/normals.h. Supplied normals and tangents rotate with the faces around
 * them. */
#ifndef RS_GEOMETRY_NORMALS_H
#define RS_GEOMETRY_NORMALS_H

#include "kernels/geometry/angle.h"
#include "kernels/geometry/fit.h"
#include "kernels/geometry/normal_pass.h"

RS_SHARED bool rs_coincide(rs_vec3 a, rs_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

RS_SHARED rs_vec3 rs_unit(rs_vec3 v) {
    return rs_unit_of(v.x, v.y, v.z);
}

/* In doubles, in which the edges of a sliver are still exact. */
RS_SHARED rs_face_shape rs_face_shape_of(rs_vec3 a, rs_vec3 b, rs_vec3 c) {
    const double u[3] = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    const double v[3] = {(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z};
    const double x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2],
                 z = u[0] * v[1] - u[1] * v[0];
    const double area = sqrt(x * x + y * y + z * z);
    rs_face_shape shape = {0, {0, 0, 0}, {0, 0, 0}};
    if (!(area > 0 && area <= DBL_MAX)) return shape; /* other meshes' vertices are not checked */
    const double uu = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
    const double uv = u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
    const double vv = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    shape.area = area;
    shape.normal = rs_unit_of(x, y, z);
    shape.angles[0] = rs_corner_angle(area, uv);
    shape.angles[1] = rs_corner_angle(area, uu - uv);
    shape.angles[2] = rs_corner_angle(area, vv - uv);
    return shape;
}

/* ---- Generating ----------------------------------------------------------------------------- */

RS_SHARED void rs_measure_face(const rs_normal_pass *pass, uint32_t face) {
    const rs_vec3 *corners = pass->positions + 3 * (size_t)face;
    pass->faces[face] = rs_face_shape_of(corners[0], corners[1], corners[2]);
}

/* Areas count relative to the fan's largest, so that floats hold them. */
RS_SHARED rs_vec3 rs_add_face(const rs_normal_pass *pass, rs_vec3 sum, uint32_t corner,
                              double largest) {
    const rs_face_shape *face = &pass->faces[corner / 3];
    return rs_add_scaled(sum, face->normal,
                         face->angles[corner % 3] * (float)(face->area / largest));
}

/* Faces within half the crease angle of their mean have no crease between them. */
RS_SHARED bool rs_may_share(const rs_normal_pass *pass, uint32_t corner, uint32_t first,
                            rs_vec3 mean) {
    const rs_face_shape *face = &pass->faces[corner / 3];
    const rs_face_smoothing rule = pass->smoothing[corner / 3];
    return rule.group == pass->smoothing[first / 3].group &&
           rs_coincide(pass->positions[corner], pass->positions[first]) &&
           (face->area == 0 || rs_dot(face->normal, mean) > rule.half);
}

RS_SHARED bool rs_edge_is_smooth(const rs_normal_pass *pass, rs_shared_edge edge) {
    const uint32_t a = edge.leaving / 3, b = edge.entering / 3;
    const rs_vec3 *at = pass->positions;
    return pass->faces[a].area > 0 && pass->faces[b].area > 0 &&
           pass->smoothing[a].group == pass->smoothing[b].group &&
           rs_dot(pass->faces[a].normal, pass->faces[b].normal) >= pass->smoothing[a].whole &&
           rs_coincide(at[edge.leaving], at[edge.entering]) &&
           rs_coincide(at[3 * a + (edge.leaving + 1) % 3], at[3 * b + (edge.entering + 2) % 3]);
}

RS_SHARED uint32_t rs_find_sector(uint32_t *sectors, uint32_t corner) {
    while (sectors[corner] != corner) corner = sectors[corner] = sectors[sectors[corner]];
    return corner;
}

RS_SHARED void rs_smooth_sectors(const rs_normal_pass *pass, uint32_t fan, double largest) {
    const uint32_t *first = pass->fan_corners + pass->fan_starts[fan];
    const uint32_t *end = pass->fan_corners + pass->fan_starts[fan + 1];
    for (const uint32_t *corner = first; corner < end; corner++) {
        pass->sectors[*corner] = *corner;
        pass->normals[*corner] = rs_splat(0);
    }
    for (uint32_t i = pass->edge_starts[fan]; i < pass->edge_starts[fan + 1]; i++) {
        if (!rs_edge_is_smooth(pass, pass->edges[i])) continue;
        const uint32_t sector = rs_find_sector(pass->sectors, pass->edges[i].leaving);
        pass->sectors[rs_find_sector(pass->sectors, pass->edges[i].entering)] = sector;
    }
    for (const uint32_t *corner = first; corner < end; corner++) {
        rs_vec3 *sum = &pass->normals[rs_find_sector(pass->sectors, *corner)];
        *sum = rs_add_face(pass, *sum, *corner, largest);
    }
    for (const uint32_t *corner = first; corner < end; corner++)
        if (pass->sectors[*corner] == *corner)
            pass->normals[*corner] = rs_unit(pass->normals[*corner]);
    for (const uint32_t *corner = first; corner < end; corner++)
        pass->normals[*corner] = pass->normals[rs_find_sector(pass->sectors, *corner)];
}

RS_SHARED void rs_generate_normals(const rs_normal_pass *pass, uint32_t fan) {
    const uint32_t *first = pass->fan_corners + pass->fan_starts[fan];
    const uint32_t *end = pass->fan_corners + pass->fan_starts[fan + 1];
    double largest = DBL_MIN;
    for (const uint32_t *corner = first; corner < end; corner++)
        if (pass->faces[*corner / 3].area > largest) largest = pass->faces[*corner / 3].area;
    rs_vec3 mean = rs_splat(0);
    for (const uint32_t *corner = first; corner < end; corner++)
        mean = rs_add_face(pass, mean, *corner, largest);
    mean = rs_unit(mean);
    bool smooth = true;
    for (const uint32_t *corner = first; corner < end; corner++) {
        smooth = smooth && rs_may_share(pass, *corner, *first, mean);
        pass->normals[*corner] = mean;
    }
    if (!smooth) rs_smooth_sectors(pass, fan, largest);
}

/* ---- Turning -------------------------------------------------------------------------------- */

/* Orthonormal axes that turn with a face, whichever of its corners comes first. */
typedef struct rs_face_axes {
    rs_vec3 x, y, normal;
    float angle; /* at the corner; 0 if the face has no area */
} rs_face_axes;

/* The first axis halves the corner's angle. */
RS_SHARED rs_face_axes rs_face_axes_at(const rs_vec3 *positions, const uint32_t *indices,
                                       uint32_t corner) {
    const uint32_t *face = indices + (corner - corner % 3);
    const rs_vec3 a = positions[indices[corner]], b = positions[face[(corner + 1) % 3]],
                  c = positions[face[(corner + 2) % 3]];
    const rs_vec3 none = rs_splat(0);
    const rs_vec3 to_b = rs_normalize_or(rs_rescale(rs_sub(b, a)), none),
                  to_c = rs_normalize_or(rs_rescale(rs_sub(c, a)), none);
    const rs_vec3 across = rs_cross(to_b, to_c);
    const float sine = rs_length(across);
    const bool has_normal = sine > 1e-5F; /* below that, it would be mostly rounding error */
    const rs_vec3 normal = rs_scale(across, has_normal ? 1 / sine : 0);
    const rs_vec3 x =
        rs_normalize_or(rs_add(rs_add(to_b, to_c), rs_cross(normal, rs_sub(to_b, to_c))), none);
    const rs_face_axes axes = {x, rs_cross(normal, x), normal,
                               has_normal ? rs_corner_angle(sine, rs_dot(to_b, to_c)) : 0};
    return axes;
}

RS_SHARED rs_vec3 rs_turn_with(const rs_face_axes *rest, const rs_face_axes *now, rs_vec3 v) {
    return rs_combine(now->x, now->y, now->normal,
                      rs_v3(rs_dot(v, rest->x), rs_dot(v, rest->y), rs_dot(v, rest->normal)));
}

/* A vertex that no longer shares its position with the fan's first rotates with one of its own
 * faces. */
RS_SHARED void rs_turn_normals(const rs_normal_pass *pass, uint32_t fan) {
    const uint32_t *first = pass->fan_corners + pass->fan_starts[fan];
    const uint32_t *end = pass->fan_corners + pass->fan_starts[fan + 1];
    const rs_vec3 center = pass->positions[pass->indices[*first]];
    const rs_vec3 normal = pass->rest_normals[pass->indices[*first]];
    rs_vec3 sum = rs_splat(0);
    for (const uint32_t *corner = first; corner < end; corner++) {
        const uint32_t vertex = pass->indices[*corner];
        const rs_face_axes rest = rs_face_axes_at(pass->rest_positions, pass->indices, *corner);
        const rs_face_axes now = rs_face_axes_at(pass->positions, pass->indices, *corner);
        if (rest.angle == 0 || now.angle == 0) continue;
        const rs_vec3 turned = rs_turn_with(&rest, &now, normal);
        if (rs_coincide(pass->positions[vertex], center))
            sum = rs_add_scaled(sum, turned, rest.angle);
        else if (!pass->keeps_normals)
            pass->normals[vertex] = turned;
        if (!pass->tangents) continue;
        const rs_vec4 tangent = pass->rest_tangents[vertex];
        pass->tangents[vertex] = rs_extend(rs_turn_with(&rest, &now, rs_xyz(tangent)), tangent.w);
    }
    if (pass->keeps_normals || rs_coincide(sum, rs_splat(0))) return;
    const rs_vec3 mean = rs_scale(rs_unit(sum), rs_length(normal));
    for (const uint32_t *corner = first; corner < end; corner++)
        if (rs_coincide(pass->positions[pass->indices[*corner]], center))
            pass->normals[pass->indices[*corner]] = mean;
}

/* Resets every normal before the rotation, for the vertices that have no face. */
RS_SHARED void rs_restore_normal(const rs_normal_pass *pass, uint32_t vertex) {
    if (!pass->keeps_normals) pass->normals[vertex] = pass->rest_normals[vertex];
    if (pass->tangents) pass->tangents[vertex] = pass->rest_tangents[vertex];
}

#endif
