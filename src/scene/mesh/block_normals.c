/* Most positions take the mean of their faces. Only those on a crease have their fans sorted out.
 */
#include "scene/mesh/block_normals.h"

#include <stdlib.h>
#include <string.h>

#include "scene/mesh/position_remap.h"

enum {
    MAX_COPIES_SEARCHED = 32, /* at the tip of a cone; past it a vertex is copied again */
    FACES_AT_ONCE = 128,      /* they fit the first cache */
    LOOKAHEAD = 32            /* triangles */
};

typedef struct position {
    rs_dvec3 mean;
    uint32_t group; /* of one of its faces */
    bool creased;
} position;

/* A block, while its task works on it. */
typedef struct patch {
    const rs_smoothing *rules;
    float *normals;
    const uint32_t *triangles;
    size_t first_position;
    size_t count, size;    /* of triangles, and of positions */
    rs_face *faces;        /* for each triangle */
    uint16_t (*places)[3]; /* of their corners in `positions`; `size` for another block's */
    position *positions;   /* and a last one, which spares a branch */
} patch;

static bool same_normal(const float a[3], const float b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* The fan's own copies start at `first`. */
static bool move_to_copy(rs_vertex_copies *own, size_t first, uint32_t corner,
                         rs_vertex_copy wanted) {
    const size_t count = own->copies.count;
    size_t found = count - first > MAX_COPIES_SEARCHED ? count - MAX_COPIES_SEARCHED : first;
    while (found < count && !(own->copies.items[found].source == wanted.source &&
                              same_normal(own->copies.items[found].normal, wanted.normal)))
        found++;
    return (found < count || RS_LIST_PUSH(&own->copies, wanted, NULL)) &&
           RS_LIST_PUSH(&own->moves, ((rs_corner_move){corner, (uint32_t)found}), NULL);
}

static bool assign_normals(const patch *part, const rs_wedge *wedges, uint32_t count,
                           rs_vertex_copies *own) {
    for (uint32_t i = count; i-- > 0;)
        memcpy(part->normals + 3 * (size_t)rs_vertex_of(&wedges[i]),
               wedges[wedges[i].sector].normal, sizeof wedges->normal);
    const size_t first = own->copies.count;
    for (uint32_t i = 0; i < count; i++) {
        const float *normal = wedges[wedges[i].sector].normal;
        const rs_vertex_copy wanted = {rs_vertex_of(&wedges[i]), {normal[0], normal[1], normal[2]}};
        if (!same_normal(part->normals + 3 * (size_t)wanted.source, normal) &&
            !move_to_copy(own, first, wedges[i].corner, wanted))
            return false;
    }
    return true;
}

static void gather_faces(const patch *part, size_t first, size_t end) {
    const rs_mesh_data *mesh = part->rules->mesh;
    for (size_t i = first; i < end; i++) {
        if (i + LOOKAHEAD < part->count)
            __builtin_prefetch(mesh->indices + 3 * (size_t)part->triangles[i + LOOKAHEAD]);
        const size_t triangle = part->triangles[i];
        part->faces[i].group =
            part->rules->groups ? part->rules->groups[triangle] : RS_GROUP_BY_ANGLE;
        for (size_t corner = 0; corner < 3; corner++) {
            const uint32_t vertex = part->faces[i].vertices[corner] =
                mesh->indices[3 * triangle + corner];
            const size_t place =
                rs_remap_vertex(part->rules->position_remap, vertex) - part->first_position;
            part->places[i][corner] = (uint16_t)(place < part->size ? place : part->size);
            __builtin_prefetch(mesh->positions + 3 * (size_t)vertex);
        }
    }
}

static void add_face(const patch *part, size_t index) {
    const rs_face face = part->faces[index];
    for (uint32_t corner = 0; corner < 3; corner++) {
        position *at = &part->positions[part->places[index][corner]];
        at->mean = rs_add_corner(at->mean, &face, corner);
        at->group = face.group;
    }
}

static void find_means(const patch *part) {
    for (size_t first = 0, end; first < part->count; first = end) {
        end = part->count - first < FACES_AT_ONCE ? part->count : first + FACES_AT_ONCE;
        gather_faces(part, first, end);
        rs_measure_faces(part->rules->mesh, part->faces + first, end - first);
        for (size_t i = first; i < end; i++) add_face(part, i);
    }
    for (size_t i = 0; i < part->size; i++)
        part->positions[i].mean = rs_normal_of_sum(part->positions[i].mean);
}

/* Faces within half the crease angle of their mean have no crease between them. Returns whether any
 * position may have one. */
static bool assign_means(const patch *part) {
    bool any_creased = false;
    for (size_t i = 0; i < part->count; i++) {
        const rs_face face = part->faces[i];
        const double least = rs_crease_in(part->rules, face.group)->half * face.area;
        for (size_t corner = 0; corner < 3; corner++) {
            if (part->places[i][corner] == part->size) continue;
            position *at = &part->positions[part->places[i][corner]];
            rs_store_normal(part->normals + 3 * (size_t)face.vertices[corner], at->mean);
            if (at->group != face.group ||
                (face.area > 0 && rs_ddot(face.cross, at->mean) <= least))
                any_creased = at->creased = true;
        }
    }
    return any_creased;
}

/* A counting sort by position of the corners that may be on a crease, each as its place among the
 * patch's. `starts` is zeroed. Returns the size of the largest fan. */
static uint32_t gather_fans(const patch *part, uint32_t *fans, uint32_t *starts) {
    const uint16_t *places = part->places[0];
    uint32_t largest = 0;
    for (size_t i = 0; i < 3 * part->count; i++)
        starts[places[i]] += part->positions[places[i]].creased;
    for (size_t i = 0; i < part->size; i++) largest = starts[i] > largest ? starts[i] : largest;
    for (size_t i = 0; i < part->size; i++) starts[i + 1] += starts[i];
    for (size_t i = 3 * part->count; i-- > 0;)
        if (part->positions[places[i]].creased) fans[--starts[places[i]]] = (uint32_t)i;
    return largest;
}

static bool smooth_creases(const patch *part, rs_vertex_copies *own) {
    uint32_t *fans = rs_alloc(3 * part->count + part->size + 1, sizeof *fans, NULL);
    if (!fans) return false;
    uint32_t *starts = fans + 3 * part->count;
    const uint32_t largest = gather_fans(part, fans, starts);
    rs_wedge *wedges = rs_alloc(largest, sizeof *wedges, NULL);
    uint64_t *spokes = rs_alloc(largest, 2 * sizeof *spokes, NULL);
    bool ok = wedges && spokes;
    for (size_t i = 0; ok && i < part->size; i++) {
        const uint32_t *fan = fans + starts[i], count = starts[i + 1] - starts[i];
        if (!count) continue;
        for (uint32_t j = 0; j < count; j++) {
            wedges[j].face = &part->faces[fan[j] / 3];
            wedges[j].corner = 3 * part->triangles[fan[j] / 3] + fan[j] % 3;
        }
        rs_smooth_fan(part->rules, wedges, count, spokes);
        ok = assign_normals(part, wedges, count, own);
    }
    free(spokes);
    free(wedges);
    free(fans);
    return ok;
}

bool rs_smooth_block(const rs_smoothing *rules, rs_position_block block, float *normals,
                     rs_vertex_copies *own) {
    patch part = {.rules = rules,
                  .triangles = block.triangles,
                  .first_position = block.first,
                  .count = block.triangle_count,
                  .size = block.size};
    part.normals = normals;
    /* One piece, which the allocator hands to the thread's next task without a page fault. */
    part.positions = rs_alloc((part.size + 1) * sizeof *part.positions +
                                  part.count * (sizeof *part.faces + sizeof *part.places),
                              1, NULL);
    if (!part.positions) return false;
    part.faces = (void *)(part.positions + part.size + 1);
    part.places = (void *)(part.faces + part.count);
    find_means(&part);
    const bool ok = !assign_means(&part) || smooth_creases(&part, own);
    free(part.positions);
    return ok;
}
