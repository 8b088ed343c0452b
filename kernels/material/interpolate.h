/* Perspective-correct barycentrics, and the attributes that they interpolate.
 *
 * They come from the unclipped homogeneous vertices (Olano and Greer, 1997), so a vertex
 * behind the eye needs no special case. */
#ifndef RS_MATERIAL_INTERPOLATE_H
#define RS_MATERIAL_INTERPOLATE_H

#include "kernels/core/rays.h"
#include "kernels/material/source.h"

/* Homogeneous screen positions or, with a lens, positions in view space. Each member holds one
 * coordinate of all three vertices. */
typedef struct rs_basis {
    rs_vec3 x, y, w;
    rs_primitive primitive;
} rs_basis;

typedef struct rs_barycentrics {
    rs_vec3 at;           /* not negative, and summing to one */
    rs_vec3 per_x, per_y; /* their change over a pixel */
} rs_barycentrics;

typedef struct rs_uv {
    rs_vec2 at, per_x, per_y;
} rs_uv;

/* A line gets a third vertex at infinity, perpendicular to it on the screen. That vertex's
 * barycentric is then dropped, so attributes vary only along the line. */
RS_SHARED void rs_complete_line(rs_basis *basis) {
    const rs_vec3 across = rs_rescale(rs_v3(basis->y.x * basis->w.y - basis->y.y * basis->w.x,
                                            basis->x.y * basis->w.x - basis->x.x * basis->w.y, 0));
    basis->x.z = across.x;
    basis->y.z = across.y;
    basis->w.z = 0;
}

RS_SHARED rs_vec3 rs_drop_unused_corner(const rs_basis *basis, rs_vec3 barycentrics) {
    if (basis->primitive != RS_PRIMITIVE_TRIANGLE) barycentrics.z = 0;
    return barycentrics;
}

RS_SHARED rs_basis rs_pinhole_basis_of(const rs_target *target, const rs_source *source) {
    const rs_vec3 a = rs_project(source->view_instance, source->positions[0]);
    const rs_vec3 b = rs_project(source->view_instance, source->positions[1]);
    const rs_vec3 c = rs_project(source->view_instance, source->positions[2]);
    const rs_vec3 w = target->perspective ? rs_v3(a.z, b.z, c.z) : rs_splat(1);
    const float scale = 1 / rs_largest(rs_abs(w)); /* so that products of three stay in range */
    rs_basis basis = {rs_scale(rs_v3(a.x, b.x, c.x), scale), rs_scale(rs_v3(a.y, b.y, c.y), scale),
                      rs_scale(w, scale), (rs_primitive)source->view_instance->primitive};
    if (basis.primitive == RS_PRIMITIVE_LINE) rs_complete_line(&basis);
    return basis;
}

RS_SHARED rs_basis rs_basis_of(const rs_target *target, const rs_source *source) {
    if (!rs_has_lens(target)) return rs_pinhole_basis_of(target, source);
    const rs_vec3 a = rs_project(source->view_instance, source->positions[0]);
    const rs_vec3 b = rs_project(source->view_instance, source->positions[1]);
    const rs_vec3 c = rs_project(source->view_instance, source->positions[2]);
    const float scale =
        rs_inverse_binade(rs_largest(rs_add(rs_add(rs_abs(a), rs_abs(b)), rs_abs(c))));
    const rs_basis basis = {
        rs_scale(rs_v3(a.x, b.x, c.x), scale), rs_scale(rs_v3(a.y, b.y, c.y), scale),
        rs_scale(rs_v3(a.z, b.z, c.z), scale), (rs_primitive)source->view_instance->primitive};
    return basis;
}

/* At the point from which the basis's origin lies at (x, y). One that snapping left outside is
 * clamped to the triangle. */
RS_SHARED rs_barycentrics rs_barycentrics_from(const rs_basis *basis, int32_t x, int32_t y) {
    /* Taken relative to the point, so that a tiny triangle's area does not cancel away. */
    const rs_vec3 dx = rs_add_scaled(basis->x, basis->w, (float)x);
    const rs_vec3 dy = rs_add_scaled(basis->y, basis->w, (float)y);
    const rs_vec3 areas = rs_drop_unused_corner(basis, rs_cross(dx, dy)), ones = rs_splat(1);
    const float inverse = 1 / rs_dot(areas, ones);
    const rs_vec3 raw = rs_scale(areas, inverse);
    const rs_vec3 along_x =
        rs_scale(rs_drop_unused_corner(basis, rs_cross(dy, basis->w)), inverse * RS_PIXEL);
    const rs_vec3 along_y =
        rs_scale(rs_drop_unused_corner(basis, rs_cross(basis->w, dx)), inverse * RS_PIXEL);

    /* The bounds also turn the NaN of a triangle seen edge-on into equal weights. */
    const rs_vec3 inside = rs_clamp3(raw, 1e-30F, 1e30F);
    rs_barycentrics barycentrics;
    barycentrics.at = rs_scale(inside, 1 / rs_dot(inside, ones));
    barycentrics.per_x = rs_add_scaled(along_x, raw, -rs_dot(along_x, ones));
    barycentrics.per_y = rs_add_scaled(along_y, raw, -rs_dot(along_y, ones));
    if (basis->primitive == RS_PRIMITIVE_POINT)
        barycentrics.at = rs_v3(1, 0, 0), barycentrics.per_x = barycentrics.per_y = rs_splat(0);
    return barycentrics;
}

/* They are those of the pinhole that agrees with the lens around the point's ray. */
RS_BULKY rs_barycentrics rs_lens_barycentrics(const rs_target *target, const rs_basis *basis,
                                              uint32_t view, int32_t x, int32_t y) {
    const rs_pixel_ray ray =
        rs_ray_of_pixel(target, rs_pixel_at(view, x >> RS_SUBPIXEL_BITS, y >> RS_SUBPIXEL_BITS));
    const rs_local_pinhole pinhole =
        rs_pinhole_around(&ray, rs_ray_within(&ray, x & (RS_PIXEL - 1), y & (RS_PIXEL - 1)));
    rs_basis local = {rs_combine(basis->x, basis->y, basis->w, pinhole.x),
                      rs_combine(basis->x, basis->y, basis->w, pinhole.y),
                      rs_combine(basis->x, basis->y, basis->w, pinhole.w), basis->primitive};
    if (local.primitive == RS_PRIMITIVE_LINE) rs_complete_line(&local);
    return rs_barycentrics_from(&local, 0, 0);
}

/* (x, y) is a point of a view's screen. */
RS_SHARED rs_barycentrics rs_barycentrics_at(const rs_target *target, const rs_basis *basis,
                                             uint32_t view, int32_t x, int32_t y) {
    if (rs_has_lens(target)) return rs_lens_barycentrics(target, basis, view, x, y);
    return rs_barycentrics_from(basis, rs_center_x(target) - x, rs_center_y(target) - y);
}

RS_SHARED rs_vec4 rs_interpolate(const rs_source *source, rs_vertex_attribute attribute,
                                 rs_vec3 barycentrics) {
    rs_vec4 values[3];
    rs_load_corners(source, attribute, values);
    return rs_extend(
        rs_combine(rs_xyz(values[0]), rs_xyz(values[1]), rs_xyz(values[2]), barycentrics),
        fmaf(values[2].w, barycentrics.z,
             fmaf(values[1].w, barycentrics.y, values[0].w * barycentrics.x)));
}

/* The first vertex's UV, then the other two's offsets from it. A missing set reads as zero. */
RS_SHARED void rs_load_uvs(const rs_source *source, int set, rs_vec2 uvs[3]) {
    rs_vec4 values[3] = {{0, 0, 0, 0}};
    if (source->mesh->uvs[set]) rs_load_corners(source, set ? RS_SECOND_UVS : RS_FIRST_UVS, values);
    uvs[0] = rs_v2(values[0].x, values[0].y);
    RS_UNROLL
    for (int i = 1; i < 3; i++) uvs[i] = rs_v2(values[i].x - uvs[0].x, values[i].y - uvs[0].y);
}

RS_SHARED rs_vec2 rs_step_uv(rs_vec2 from, const rs_vec2 uvs[3], rs_vec3 barycentrics) {
    return rs_v2(fmaf(uvs[1].x, barycentrics.y, fmaf(uvs[2].x, barycentrics.z, from.x)),
                 fmaf(uvs[1].y, barycentrics.y, fmaf(uvs[2].y, barycentrics.z, from.y)));
}

RS_SHARED rs_uv rs_interpolate_uv(const rs_vec2 uvs[3], const rs_barycentrics *barycentrics) {
    const rs_uv uv = {rs_step_uv(uvs[0], uvs, barycentrics->at),
                      rs_step_uv(rs_v2(0, 0), uvs, barycentrics->per_x),
                      rs_step_uv(rs_v2(0, 0), uvs, barycentrics->per_y)};
    return uv;
}

#endif
