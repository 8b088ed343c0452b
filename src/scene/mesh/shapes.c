#include "scene/mesh/shapes.h"

#include "base/parallel.h"

typedef struct vertex {
    rs_dvec3 position, normal;
    double u, v;
} vertex;

static void store_floats(float *out, rs_dvec3 v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static void store_vertex(rs_mesh_data *mesh, size_t index, vertex point) {
    store_floats(mesh->positions + 3 * index, point.position);
    store_floats(mesh->normals + 3 * index, rs_dnormalize(point.normal));
    if (mesh->uvs[0]) {
        mesh->uvs[0][2 * index] = (float)point.u;
        mesh->uvs[0][2 * index + 1] = (float)point.v;
    }
}

static uint32_t *store_triangle(uint32_t *out, uint32_t a, uint32_t b, uint32_t c) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    return out + 3;
}

/* The counts are doubles so that no number of segments overflows them. */
static bool allocate(rs_mesh_data *mesh, double vertices, double triangles, bool with_uvs,
                     rs_error *err) {
    if (triangles > RS_MAX_TRIANGLES)
        return rs_fail(err, RS_ERR_LIMIT, "the shape would have %.0f triangles; the limit is %d",
                       triangles, RS_MAX_TRIANGLES);
    mesh->vertex_count = (uint32_t)vertices;
    mesh->triangle_count = (uint32_t)triangles;
    mesh->indices = rs_alloc(mesh->triangle_count, sizeof(uint32_t[3]), err);
    mesh->positions = rs_alloc(mesh->vertex_count, sizeof(float[3]), err);
    mesh->normals = rs_alloc(mesh->vertex_count, sizeof(float[3]), err);
    if (with_uvs) mesh->uvs[0] = rs_alloc(mesh->vertex_count, sizeof(float[2]), err);
    if (mesh->indices && mesh->positions && mesh->normals && (mesh->uvs[0] || !with_uvs))
        return true;
    rs_mesh_data_free(mesh);
    *mesh = (rs_mesh_data){0};
    return false;
}

/* ---- The dense sphere ----------------------------------------------------------------------- */

typedef struct dense_job {
    rs_mesh_data *mesh;
    uint32_t n;
} dense_job;

/* A point on the surface of the cube [0, n]^3. */
typedef struct lattice_point {
    uint32_t at[3];
} lattice_point;

/* Faces 0 to 5 are -X, +X, -Y, +Y, -Z and +Z. From outside, j turns left from i. */
static lattice_point face_point(uint32_t n, uint32_t face, uint32_t i, uint32_t j) {
    const uint32_t level = face % 2 ? n : 0, across = face % 2 ? i : n - i;
    if (face < 2) return (lattice_point){{level, across, j}};
    return face < 4 ? (lattice_point){{j, level, across}} : (lattice_point){{across, j, level}};
}

/* Vertices are shared across seams: the -Z face, the +Z face, then a ring for each z between. */
static uint32_t lattice_index(uint32_t n, lattice_point point) {
    const uint32_t x = point.at[0], y = point.at[1], z = point.at[2];
    const uint32_t cap = (n + 1) * (n + 1);
    if (z == 0 || z == n) return (z ? cap : 0) + y * (n + 1) + x;
    const uint32_t ring = 2 * cap + 4 * n * (z - 1);
    return ring + (y == 0 || x == n ? x + y : 4 * n - x - y);
}

/* A vertex on a seam is written by the last of its faces alone. */
static bool face_owns(uint32_t n, uint32_t face, lattice_point point) {
    for (uint32_t axis = face / 2 + 1; axis < 3; axis++)
        if (point.at[axis] == 0 || point.at[axis] == n) return false;
    return true;
}

static const rs_dvec3 BUMP_RATES = {17, 19, 23};

/* A direction, and the bumps' waves along each axis there. */
typedef struct waves {
    rs_dvec3 direction, sines, cosines;
} waves;

static waves waves_at(uint32_t n, lattice_point point) {
    const double half = n / 2.0;
    const rs_dvec3 d =
        rs_dnormalize((rs_dvec3){point.at[0] - half, point.at[1] - half, point.at[2] - half});
    const rs_dvec3 phase = {BUMP_RATES.x * d.x, BUMP_RATES.y * d.y, BUMP_RATES.z * d.z};
    return (waves){
        d, {sin(phase.x), sin(phase.y), sin(phase.z)}, {cos(phase.x), cos(phase.y), cos(phase.z)}};
}

/* From i to n - i on a face, which saves half of the sines. */
static rs_dvec3 mirrored(uint32_t face, rs_dvec3 v) {
    if (face < 2) return (rs_dvec3){v.x, -v.y, v.z};
    return face < 4 ? (rs_dvec3){v.x, v.y, -v.z} : (rs_dvec3){-v.x, v.y, v.z};
}

static vertex dense_vertex(const waves *at) {
    const double height = 0.04;
    const rs_dvec3 rate = BUMP_RATES, d = at->direction, s = at->sines, c = at->cosines;
    const double radius = 1 + height * s.x * s.y * s.z;
    const rs_dvec3 slope = {height * rate.x * c.x * s.y * s.z, height * rate.y * s.x * c.y * s.z,
                            height * rate.z * s.x * s.y * c.z};
    /* The normal of r(d) d is r d less the part of r's gradient that lies along the sphere. */
    return (vertex){.position = rs_dscale(d, radius),
                    .normal = rs_dsub(rs_dscale(d, radius + rs_ddot(slope, d)), slope)};
}

static void store_dense_vertex(const dense_job *job, uint32_t face, lattice_point point,
                               const waves *at) {
    if (face_owns(job->n, face, point))
        store_vertex(job->mesh, lattice_index(job->n, point), dense_vertex(at));
}

static void fill_dense_row(void *context, size_t index) {
    const dense_job *job = context;
    const uint32_t n = job->n, face = (uint32_t)(index / (n + 1)), j = (uint32_t)(index % (n + 1));
    for (uint32_t i = 0; 2 * i <= n; i++) {
        const waves here = waves_at(n, face_point(n, face, i, j));
        const waves there = {mirrored(face, here.direction), mirrored(face, here.sines),
                             here.cosines};
        store_dense_vertex(job, face, face_point(n, face, i, j), &here);
        if (2 * i < n) store_dense_vertex(job, face, face_point(n, face, n - i, j), &there);
    }
    if (j == n) return;
    uint32_t *out = job->mesh->indices + ((size_t)face * n + j) * n * 6;
    uint32_t a = lattice_index(n, face_point(n, face, 0, j));
    uint32_t d = lattice_index(n, face_point(n, face, 0, j + 1));
    for (uint32_t i = 1; i <= n; i++) {
        const uint32_t b = lattice_index(n, face_point(n, face, i, j));
        const uint32_t c = lattice_index(n, face_point(n, face, i, j + 1));
        out = store_triangle(store_triangle(out, a, b, c), a, c, d);
        a = b;
        d = c;
    }
}

static bool make_dense_sphere(uint32_t n, rs_mesh_data *mesh, rs_progress progress, rs_error *err) {
    *mesh = (rs_mesh_data){0};
    if (n == 0) return rs_fail(err, RS_ERR_ARGUMENT, "a bumpy sphere needs at least 1 segment");
    if (!allocate(mesh, 6.0 * n * n + 2, 12.0 * n * n, false, err)) return false;
    if (rs_parallel_step(0, 6 * ((size_t)n + 1), fill_dense_row, &(dense_job){mesh, n}, progress,
                         err))
        return true;
    rs_mesh_data_free(mesh);
    return false;
}

bool rs_shape_dense_sphere(uint32_t n, rs_mesh_data *mesh, rs_error *err) {
    return make_dense_sphere(n, mesh, RS_NO_PROGRESS, err);
}

/* ---- Shapes made of patches ----------------------------------------------------------------- */

/* A surface over the unit square. From outside, u runs right and v down, as in an image. */
typedef struct patch {
    vertex (*surface)(const struct patch *, double u, double v);
    uint64_t columns, rows;
    bool pointed_top, pointed_bottom; /* the edge at v = 0, or v = 1, is one point */
    rs_dvec3 right, down;             /* of a flat patch, which faces down x right */
    double offset;                    /* of a flat patch, along its normal */
    double top_radius;                /* of a wall */
    double thickness;                 /* of a tube */
} patch;

enum { MAX_PATCHES = 6 };

/* Starts at -Z, so that the middle of an image faces +Z. A whole turn ends exactly where it began,
 * which closes the seam. */
static rs_dvec3 around_y(double turns) {
    const double angle = 2 * M_PI * fmod(turns, 1);
    return (rs_dvec3){-sin(angle), 0, -cos(angle)};
}

static vertex square(const patch *p, double u, double v) {
    /* Neighbouring faces count steps from opposite ends; whole numbers make both agree. */
    const double n = (double)p->columns;
    const double x = round((2 * u - 1) * n) / n, y = round((2 * v - 1) * n) / n;
    const rs_dvec3 normal = rs_dcross(p->down, p->right);
    const rs_dvec3 across = rs_dadd(rs_dscale(p->right, x), rs_dscale(p->down, y));
    return (vertex){rs_dadd(across, rs_dscale(normal, p->offset)), normal, u, v};
}

static vertex disc(const patch *p, double u, double v) {
    const rs_dvec3 normal = rs_dcross(p->down, p->right);
    const rs_dvec3 across = rs_dscale(around_y(u), p->pointed_top ? v : 1 - v);
    return (vertex){rs_dadd(across, rs_dscale(normal, p->offset)), normal,
                    (1 + rs_ddot(across, p->right)) / 2, (1 + rs_ddot(across, p->down)) / 2};
}

static vertex wall(const patch *p, double u, double v) {
    const rs_dvec3 out = around_y(u);
    const double radius = p->top_radius + (1 - p->top_radius) * v;
    return (vertex){
        {radius * out.x, 1 - 2 * v, radius * out.z}, {out.x, (1 - p->top_radius) / 2, out.z}, u, v};
}

static vertex globe(const patch *p, double u, double v) {
    (void)p;
    rs_dvec3 point = rs_dscale(around_y(u), sin(M_PI * fmin(v, 1 - v))); /* 0 at both poles */
    point.y = cos(M_PI * v);
    return (vertex){point, point, u, v};
}

/* The tube's seam is on the side away from `out`, which is at right angles to `along`. */
static vertex tube(const patch *p, rs_dvec3 centre, rs_dvec3 along, rs_dvec3 out, double u,
                   double v) {
    const rs_dvec3 turn = around_y(v), up = rs_dnormalize(rs_dcross(out, along));
    const rs_dvec3 normal = rs_dsub(rs_dscale(out, turn.z), rs_dscale(up, turn.x));
    return (vertex){rs_dadd(rs_dscale(centre, 1 - p->thickness), rs_dscale(normal, p->thickness)),
                    normal, u, v};
}

static vertex torus(const patch *p, double u, double v) {
    const rs_dvec3 out = around_y(u);
    return tube(p, out, (rs_dvec3){out.z, 0, -out.x}, out, u, v);
}

/* A trefoil: twice around the Y axis and three times through the hole of a torus. */
static vertex knot(const patch *p, double u, double v) {
    const double major = 0.68, minor = 1 - major;
    const rs_dvec3 radial = around_y(2 * u), coil = around_y(3 * u);
    const rs_dvec3 out = {coil.z * radial.x, -coil.x, coil.z * radial.z};
    const rs_dvec3 with_radial = {radial.z, 0, -radial.x};
    const rs_dvec3 with_coil = {-coil.x * radial.x, -coil.z, -coil.x * radial.z};
    const rs_dvec3 along = rs_dadd(rs_dscale(with_radial, 2 * (major + minor * coil.z)),
                                   rs_dscale(with_coil, 3 * minor));
    return tube(p, rs_dadd(rs_dscale(radial, major), rs_dscale(out, minor)), along, out, u, v);
}

/* Returns the number of patches. */
static size_t plan_flat(rs_shape shape, uint64_t n, patch *patches) {
    static const rs_dvec3 faces[MAX_PATCHES][2] = {
        {{1, 0, 0}, {0, 0, 1}},   {{1, 0, 0}, {0, 0, -1}},  {{1, 0, 0}, {0, -1, 0}},
        {{0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, -1, 0}}, {{0, 0, 1}, {0, -1, 0}}};
    const bool box = shape == RS_SHAPE_BOX;
    const size_t count = box ? 6 : 1;
    for (size_t i = 0; i < count; i++)
        patches[i] =
            (patch){square, n, n, .right = faces[i][0], .down = faces[i][1], .offset = box};
    return count;
}

static size_t plan_round(const rs_shape_desc *desc, uint64_t n, patch *patches) {
    const uint64_t half = n < 6 ? 3 : n / 2;
    const double thickness = desc->thickness;
    const patch top = {disc, n, 1, true, .right = {1, 0, 0}, .down = {0, 0, 1}, .offset = 1};
    const patch base = {disc, n, 1, false, true, {1, 0, 0}, {0, 0, -1}, .offset = 1};
    switch (desc->shape) {
    case RS_SHAPE_CYLINDER:
        patches[0] = (patch){wall, n, 1, .top_radius = 1};
        patches[1] = base;
        patches[2] = top;
        return 3;
    case RS_SHAPE_CONE: /* with one row, the normals would twist all the way down from the tip */
        patches[0] = (patch){wall, n, (n + 7) / 8, .pointed_top = true};
        patches[1] = base;
        return 2;
    case RS_SHAPE_TORUS:
        patches[0] = (patch){torus, n, half, .thickness = thickness > 0 ? thickness : 0.25};
        return 1;
    case RS_SHAPE_KNOT:
        patches[0] = (patch){knot, 4 * n, half, .thickness = thickness > 0 ? thickness : 0.16};
        return 1;
    default:
        patches[0] = (patch){globe, n, (n + 1) / 2, .pointed_top = true, .pointed_bottom = true};
        return 1;
    }
}

static double patch_vertices(const patch *p) {
    return ((double)p->columns + 1) * ((double)p->rows + 1);
}

static double patch_triangles(const patch *p) {
    return (double)p->columns * (double)(2 * p->rows - p->pointed_top - p->pointed_bottom);
}

static bool fill_patch(const patch *p, rs_mesh_data *mesh, uint32_t first_vertex, uint32_t *out,
                       rs_progress progress, rs_error *err) {
    const uint32_t stride = (uint32_t)p->columns + 1;
    for (uint32_t j = 0; j <= p->rows; j++) {
        for (uint32_t i = 0; i <= p->columns; i++) {
            const uint32_t at = first_vertex + j * stride + i, below = at + stride;
            store_vertex(mesh, at, p->surface(p, i / (double)p->columns, j / (double)p->rows));
            if (i == p->columns || j == p->rows) continue;
            if (!p->pointed_top || j > 0) out = store_triangle(out, at, below + 1, at + 1);
            if (!p->pointed_bottom || j + 1 < p->rows)
                out = store_triangle(out, at, below, below + 1);
        }
        if (!rs_progress_spend(rs_progress_part(progress, stride, mesh->vertex_count), err))
            return false;
    }
    return true;
}

static bool join_patches(const patch *patches, size_t count, rs_mesh_data *mesh,
                         rs_progress progress, rs_error *err) {
    double vertices[MAX_PATCHES + 1] = {0}, triangles[MAX_PATCHES + 1] = {0}; /* before each */
    for (size_t i = 0; i < count; i++) {
        vertices[i + 1] = vertices[i] + patch_vertices(&patches[i]);
        triangles[i + 1] = triangles[i] + patch_triangles(&patches[i]);
    }
    if (!allocate(mesh, vertices[count], triangles[count], true, err)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = fill_patch(&patches[i], mesh, (uint32_t)vertices[i],
                        mesh->indices + 3 * (size_t)triangles[i], progress, err);
    if (!ok) rs_mesh_data_free(mesh);
    return ok;
}

bool rs_shape_create(const rs_shape_desc *desc, rs_mesh_data *mesh, rs_error *err) {
    *mesh = (rs_mesh_data){0};
    const bool flat = desc->shape == RS_SHAPE_PLANE || desc->shape == RS_SHAPE_BOX;
    const uint32_t usual = flat ? 1 : 64, n = desc->segments ? desc->segments : usual;
    if (desc->shape == RS_SHAPE_BUMPY_SPHERE)
        return make_dense_sphere(n, mesh, desc->progress, err);
    if (!flat && n < 3)
        return rs_fail(err, RS_ERR_ARGUMENT, "a round shape needs at least 3 segments, not %u", n);
    patch patches[MAX_PATCHES];
    const size_t count = flat ? plan_flat(desc->shape, n, patches) : plan_round(desc, n, patches);
    return join_patches(patches, count, mesh, desc->progress, err);
}
