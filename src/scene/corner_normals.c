/* The corners that meet at one position are its fan. Creases cut a fan into sectors, and each
 * sector has one normal: the mean of its faces', weighted by angle so that it does not matter how
 * a polygon was triangulated, and by area so that a fillet does not bend the plane beside it. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "scene/normals.h"

enum {
    BLOCK = 8192,          /* faces or positions to a task */
    MAX_FACES_ON_EDGE = 8, /* that are compared with each other */
};

static const double FLAT_DEGREES = 0.1;   /* rounding error within a plane */
static const double FOLDED_DEGREES = 170; /* past this, faces lie back to back and would cancel */

typedef struct face {
    float normal[3]; /* zero if the face has no area */
    float size;      /* in proportion to the root of the area, to stay in range at any scale */
    float angles[2]; /* at the first two corners */
} face;

/* Cosines of the largest angle between faces that share a normal, and of half of it. */
typedef struct crease {
    double whole, half;
} crease;

/* An edge that leaves a fan's centre, as one of its faces sees it. */
typedef struct spoke {
    uint32_t tip, member;
    bool outward;
} spoke;

typedef struct member {
    uint32_t parent, normal; /* a union-find forest whose roots stand for sectors */
    rs_dvec3 sum;
} member;

typedef struct normal {
    float xyz[3];
} normal;

typedef struct block {
    RS_LIST(normal) normals;
    RS_LIST(spoke) spokes;
    RS_LIST(member) members;
    uint32_t first_normal;
    bool failed;
} block;

typedef struct smoother {
    const rs_mesh_data *mesh;
    const uint32_t *groups;
    crease flat, by_angle, grouped;
    face *faces;
    uint32_t *welded;     /* for each vertex, the first at the same position */
    uint32_t *fan_starts; /* for each vertex and one more, where its fan starts in `fans` */
    uint32_t *fans;
    block *blocks;
    size_t block_count;
    rs_corner_normals result;
} smoother;

typedef struct fan {
    const uint32_t *corners;
    uint32_t count;
} fan;

static size_t block_end(size_t index, size_t total) {
    return (index + 1) * BLOCK < total ? (index + 1) * BLOCK : total;
}

static rs_dvec3 widen(const float v[3]) {
    return (rs_dvec3){v[0], v[1], v[2]};
}

static crease crease_of(double degrees) {
    const double angle = rs_radians(fmin(fmax(degrees, FLAT_DEGREES), FOLDED_DEGREES));
    return (crease){cos(angle), cos(angle / 2)};
}

/* ---- Faces and fans ------------------------------------------------------------------------- */

static face measure_face(const float *positions, const uint32_t indices[3]) {
    const rs_dvec3 a = widen(positions + 3 * (size_t)indices[0]);
    const rs_dvec3 b = widen(positions + 3 * (size_t)indices[1]);
    const rs_dvec3 c = widen(positions + 3 * (size_t)indices[2]);
    const rs_dvec3 ab = rs_dsub(b, a), ac = rs_dsub(c, a), cross = rs_dcross(ab, ac);
    const double area = rs_dlength(cross);
    if (area == 0) return (face){0};
    const rs_dvec3 unit = rs_dscale(cross, 1 / area);
    const double cotangents[2] = {rs_ddot(ab, ac) / area, rs_ddot(ab, rs_dsub(b, c)) / area};
    return (face){{(float)unit.x, (float)unit.y, (float)unit.z},
                  (float)(sqrt(area) / 4), /* a quarter, to stay below FLT_MAX */
                  {(float)(M_PI_2 - atan(cotangents[0])), (float)(M_PI_2 - atan(cotangents[1]))}};
}

static void measure_faces(void *context, size_t index) {
    const smoother *s = context;
    for (size_t i = index * BLOCK; i < block_end(index, s->mesh->triangle_count); i++)
        s->faces[i] = measure_face(s->mesh->positions, s->mesh->indices + 3 * i);
}

static uint64_t hash_position(const float position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float value = position[axis] + 0.0F; /* turns -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool same_position(const float *a, const float *b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool weld(const smoother *s, rs_error *err) {
    const size_t count = s->mesh->vertex_count, lookahead = 16;
    size_t size = 2;
    while (size < 2 * count) size *= 2;
    uint32_t *table = rs_alloc(size, sizeof *table, err); /* vertices, counted from 1 */
    if (!table) return false;
    const float *positions = s->mesh->positions;
    for (size_t i = 0; i < count; i++) {
        if (i + lookahead < count)
            __builtin_prefetch(table +
                               (hash_position(positions + 3 * (i + lookahead)) & (size - 1)));
        size_t slot = hash_position(positions + 3 * i) & (size - 1);
        while (table[slot] &&
               !same_position(positions + 3 * i, positions + 3 * (size_t)(table[slot] - 1)))
            slot = (slot + 1) & (size - 1);
        if (!table[slot]) table[slot] = (uint32_t)i + 1;
        s->welded[i] = table[slot] - 1;
    }
    free(table);
    return true;
}

/* A counting sort of corners by position. */
static void gather_fans(const smoother *s) {
    const uint32_t corners = 3 * s->mesh->triangle_count, *indices = s->mesh->indices;
    for (uint32_t i = 0; i < corners; i++) s->fan_starts[s->welded[indices[i]]]++;
    for (size_t i = 0; i < s->mesh->vertex_count; i++) s->fan_starts[i + 1] += s->fan_starts[i];
    for (uint32_t i = corners; i-- > 0;) s->fans[--s->fan_starts[s->welded[indices[i]]]] = i;
}

/* ---- One fan -------------------------------------------------------------------------------- */

static uint32_t group_of(const smoother *s, uint32_t corner) {
    return s->groups ? s->groups[corner / 3] : RS_GROUP_BY_ANGLE;
}

static crease crease_in(const smoother *s, uint32_t group) {
    if (group == RS_GROUP_FLAT) return s->flat;
    return group == RS_GROUP_BY_ANGLE ? s->by_angle : s->grouped;
}

static bool has_area(const smoother *s, uint32_t corner) {
    return s->faces[corner / 3].size > 0;
}

static rs_dvec3 face_normal(const smoother *s, uint32_t corner) {
    return widen(s->faces[corner / 3].normal);
}

static rs_dvec3 weighted_normal(const smoother *s, uint32_t corner) {
    const face *f = &s->faces[corner / 3];
    const double angle =
        corner % 3 < 2 ? f->angles[corner % 3] : M_PI - f->angles[0] - f->angles[1];
    const double least = 1e-6; /* rounding must not leave a needle with no weight, or less */
    return rs_dscale(widen(f->normal), (angle > least ? angle : least) * f->size * f->size);
}

static bool add_normal(block *b, rs_dvec3 sum) {
    const rs_dvec3 unit = rs_ddot(sum, sum) > 0 ? rs_dnormalize(sum) : (rs_dvec3){0, 0, 1};
    return RS_LIST_PUSH(&b->normals, ((normal){{(float)unit.x, (float)unit.y, (float)unit.z}}),
                        NULL);
}

/* The common case: faces within half the crease angle of their mean have no crease between them. */
static bool is_one_sector(const smoother *s, fan f, rs_dvec3 *sum) {
    const uint32_t group = group_of(s, f.corners[0]);
    *sum = (rs_dvec3){0};
    for (uint32_t i = 0; i < f.count; i++) {
        if (group_of(s, f.corners[i]) != group) return false;
        *sum = rs_dadd(*sum, weighted_normal(s, f.corners[i]));
    }
    const double least = crease_in(s, group).half * rs_dlength(*sum);
    for (uint32_t i = 0; i < f.count; i++)
        if (has_area(s, f.corners[i]) && rs_ddot(face_normal(s, f.corners[i]), *sum) <= least)
            return false;
    return true;
}

static int compare_spokes(const void *left, const void *right) {
    const spoke *a = left, *b = right;
    if (a->tip != b->tip) return a->tip < b->tip ? -1 : 1;
    return (a->member > b->member) - (a->member < b->member);
}

static void sort_spokes(const smoother *s, fan f, spoke *spokes) {
    for (uint32_t i = 0; i < f.count; i++) {
        const uint32_t within = f.corners[i] % 3;
        const uint32_t *triangle = s->mesh->indices + (f.corners[i] - within);
        spokes[2 * (size_t)i] = (spoke){s->welded[triangle[(within + 1) % 3]], i, true};
        spokes[2 * (size_t)i + 1] = (spoke){s->welded[triangle[(within + 2) % 3]], i, false};
    }
    qsort(spokes, 2 * (size_t)f.count, sizeof *spokes, compare_spokes);
}

static uint32_t sector_of(member *members, uint32_t i) {
    while (members[i].parent != i) {
        members[i].parent = members[members[i].parent].parent;
        i = members[i].parent;
    }
    return i;
}

static bool is_smooth_edge(const smoother *s, fan f, spoke a, spoke b) {
    const uint32_t first = f.corners[a.member], second = f.corners[b.member];
    const uint32_t group = group_of(s, first);
    return a.outward != b.outward && group == group_of(s, second) && has_area(s, first) &&
           has_area(s, second) &&
           rs_ddot(face_normal(s, first), face_normal(s, second)) >= crease_in(s, group).whole;
}

static void join_sectors(const smoother *s, fan f, const spoke *spokes, member *members) {
    const size_t count = 2 * (size_t)f.count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1;
             j < count && j < i + MAX_FACES_ON_EDGE && spokes[j].tip == spokes[i].tip; j++)
            if (is_smooth_edge(s, f, spokes[i], spokes[j]))
                members[sector_of(members, spokes[j].member)].parent =
                    sector_of(members, spokes[i].member);
}

static bool smooth_sectors(const smoother *s, fan f, block *b) {
    if (!RS_LIST_RESERVE(&b->spokes, 2 * (size_t)f.count, NULL) ||
        !RS_LIST_RESERVE(&b->members, f.count, NULL))
        return false;
    member *members = b->members.items;
    uint32_t drawn = 0; /* a face with no area is never drawn, so it borrows this one's normal */
    while (drawn + 1 < f.count && !has_area(s, f.corners[drawn])) drawn++;
    for (uint32_t i = 0; i < f.count; i++)
        members[i] = (member){.parent = has_area(s, f.corners[i]) ? i : drawn};
    sort_spokes(s, f, b->spokes.items);
    join_sectors(s, f, b->spokes.items, members);

    for (uint32_t i = 0; i < f.count; i++) {
        member *sector = &members[sector_of(members, i)];
        sector->sum = rs_dadd(sector->sum, weighted_normal(s, f.corners[i]));
    }
    for (uint32_t i = 0; i < f.count; i++) {
        if (members[i].parent != i) continue;
        members[i].normal = (uint32_t)b->normals.count;
        if (!add_normal(b, members[i].sum)) return false;
    }
    for (uint32_t i = 0; i < f.count; i++)
        s->result.indices[f.corners[i]] = members[sector_of(members, i)].normal;
    return true;
}

static bool smooth_fan(const smoother *s, fan f, block *b) {
    rs_dvec3 sum;
    if (!is_one_sector(s, f, &sum)) return smooth_sectors(s, f, b);
    for (uint32_t i = 0; i < f.count; i++)
        s->result.indices[f.corners[i]] = (uint32_t)b->normals.count;
    return add_normal(b, sum);
}

/* ---- All fans ------------------------------------------------------------------------------- */

static void smooth_block(void *context, size_t index) {
    const smoother *s = context;
    block b = {0}; /* local, since neighbours in `blocks` share cache lines */
    for (size_t i = index * BLOCK; i < block_end(index, s->mesh->vertex_count) && !b.failed; i++) {
        const fan f = {s->fans + s->fan_starts[i], s->fan_starts[i + 1] - s->fan_starts[i]};
        b.failed = f.count && !smooth_fan(s, f, &b);
    }
    free(b.spokes.items);
    free(b.members.items);
    s->blocks[index] = (block){.normals = b.normals, .failed = b.failed};
}

/* Each block numbered its normals from 0. */
static void merge_block(void *context, size_t index) {
    const smoother *s = context;
    const block *b = &s->blocks[index];
    if (!b->normals.count) return;
    memcpy(s->result.normals + 3 * (size_t)b->first_normal, b->normals.items,
           b->normals.count * sizeof(normal));
    const uint32_t end = s->fan_starts[block_end(index, s->mesh->vertex_count)];
    for (uint32_t i = s->fan_starts[index * BLOCK]; i < end; i++)
        s->result.indices[s->fans[i]] += b->first_normal;
}

static bool smooth(smoother *s, rs_progress progress, rs_error *err) {
    if (!weld(s, err) || !rs_progress_spend(rs_percent(progress, 15), err)) return false;
    gather_fans(s);
    const size_t face_blocks = (s->mesh->triangle_count + (size_t)BLOCK - 1) / BLOCK;
    if (!rs_progress_spend(rs_percent(progress, 15), err) ||
        !rs_parallel_step(0, face_blocks, measure_faces, s, rs_percent(progress, 25), err) ||
        !rs_parallel_step(0, s->block_count, smooth_block, s, rs_percent(progress, 40), err))
        return false;
    for (size_t i = 0; i < s->block_count; i++) {
        if (s->blocks[i].failed)
            return rs_fail(err, RS_ERR_MEMORY, "out of memory while generating normals");
        s->blocks[i].first_normal = s->result.count;
        s->result.count += (uint32_t)s->blocks[i].normals.count;
    }
    s->result.normals = rs_alloc(s->result.count, sizeof(normal), err);
    if (!s->result.normals) return false;
    return rs_parallel_step(0, s->block_count, merge_block, s, rs_percent(progress, 5), err);
}

bool rs_find_corner_normals(const rs_mesh_data *mesh, float crease_degrees, const uint32_t *groups,
                            rs_corner_normals *result, rs_progress progress, rs_error *err) {
    const size_t vertices = mesh->vertex_count, triangles = mesh->triangle_count;
    const size_t block_count = (vertices + BLOCK - 1) / BLOCK;
    smoother s = {.mesh = mesh,
                  .groups = groups,
                  .flat = crease_of(FLAT_DEGREES),
                  .by_angle = crease_of(crease_degrees),
                  .grouped = crease_of(FOLDED_DEGREES),
                  .faces = rs_alloc(triangles, sizeof(face), err),
                  .welded = rs_alloc(vertices, sizeof(uint32_t), err),
                  .fan_starts = rs_alloc(vertices + 1, sizeof(uint32_t), err),
                  .fans = rs_alloc(triangles, 3 * sizeof(uint32_t), err),
                  .blocks = rs_alloc(block_count, sizeof(block), err),
                  .block_count = block_count,
                  .result.indices = rs_alloc(triangles, 3 * sizeof(uint32_t), err)};
    const bool ok = s.faces && s.welded && s.fan_starts && s.fans && s.blocks && s.result.indices &&
                    smooth(&s, progress, err);
    for (size_t i = 0; s.blocks && i < block_count; i++) free(s.blocks[i].normals.items);
    free(s.blocks);
    free(s.fans);
    free(s.fan_starts);
    free(s.welded);
    free(s.faces);
        if (!ok) {
        free(s.result.indices);
        free(s.result.normals);
    }
    *result = ok ? s.result : (rs_corner_normals){0};
    return ok;
}
