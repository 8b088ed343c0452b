#include "scene/mesh/fan.h"

#include <stdlib.h>

#include "scene/mesh/position_remap.h"

enum { FEW_SPOKES = 32 };

static const double FLAT_DEGREES = 0.1;   /* rounding error within a plane */
static const double FOLDED_DEGREES = 170; /* past this, faces lie back to back and would cancel */

static rs_crease crease_of(double degrees) {
    const double angle = rs_radians(fmin(fmax(degrees, FLAT_DEGREES), FOLDED_DEGREES));
    return (rs_crease){cos(angle), cos(angle / 2)};
}

rs_smoothing rs_smoothing_of(const rs_mesh_data *mesh, float crease_degrees,
                             const uint32_t *groups) {
    return (rs_smoothing){.mesh = mesh,
                          .groups = groups,
                          .flat = crease_of(FLAT_DEGREES),
                          .by_angle = crease_of(crease_degrees),
                          .grouped = crease_of(FOLDED_DEGREES)};
}

/* A spoke is an edge that leaves the fan's centre, as one wedge sees it. From the top, its bits are
 * the vertex at its tip, the wedge, and whether it is the wedge's second. */
static uint32_t tip_of(uint64_t spoke) {
    return (uint32_t)(spoke >> 32);
}

static uint32_t wedge_of(uint64_t spoke) {
    return (uint32_t)spoke / 2;
}

static int compare_spokes(const void *left, const void *right) {
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void sort_spokes(uint64_t *spokes, size_t count) {
    if (count > FEW_SPOKES) qsort(spokes, count, sizeof *spokes, compare_spokes);
    for (size_t i = 1; i < count; i++) {
        const uint64_t spoke = spokes[i];
        size_t place = i;
        for (; place > 0 && spokes[place - 1] > spoke; place--) spokes[place] = spokes[place - 1];
        spokes[place] = spoke;
    }
}

/* While they are being joined, wedges are a union-find forest whose roots stand for sectors. */
static uint32_t sector_of(rs_wedge *wedges, uint32_t i) {
    while (wedges[i].sector != i) {
        wedges[i].sector = wedges[wedges[i].sector].sector;
        i = wedges[i].sector;
    }
    return i;
}

static void join_if_smooth(const rs_smoothing *rules, rs_wedge *wedges, uint64_t one,
                           uint64_t other) {
    const rs_face *a = wedges[wedge_of(one)].face, *b = wedges[wedge_of(other)].face;
    if (one % 2 != other % 2 && a->group == b->group &&
        rs_ddot(a->cross, b->cross) >= rs_crease_in(rules, a->group)->whole * a->area * b->area)
        wedges[sector_of(wedges, wedge_of(other))].sector = sector_of(wedges, wedge_of(one));
}

static void join_sectors(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count,
                         uint64_t *spokes) {
    uint32_t drawn = 0; /* a face with no area is never drawn, so it borrows this one's normal */
    while (drawn + 1 < count && wedges[drawn].face->area == 0) drawn++;
    size_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool has_area = wedges[i].face->area > 0;
        const uint32_t corner = wedges[i].corner % 3, *vertices = wedges[i].face->vertices;
        wedges[i].sector = has_area ? i : drawn;
        for (uint32_t side = 0; side < 2 && has_area; side++) {
            const uint64_t tip =
                rs_remap_vertex(rules->position_remap, vertices[(corner + 1 + side) % 3]);
            spokes[listed++] = tip << 32 | (2 * i + side);
        }
    }
    sort_spokes(spokes, listed);
    for (size_t i = 0; i < listed; i++)
        for (size_t j = i + 1;
             j < listed && j < i + RS_MAX_FACES_ON_EDGE && tip_of(spokes[j]) == tip_of(spokes[i]);
             j++)
            join_if_smooth(rules, wedges, spokes[i], spokes[j]);
}

void rs_smooth_fan(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count, uint64_t *spokes) {
    join_sectors(rules, wedges, count, spokes);
    for (uint32_t i = 0; i < count; i++) wedges[i].sum = (rs_dvec3){0};
    for (uint32_t i = 0; i < count; i++) {
        wedges[i].sector = sector_of(wedges, i);
        rs_wedge *sector = &wedges[wedges[i].sector];
        sector->sum = rs_add_corner(sector->sum, wedges[i].face, wedges[i].corner % 3);
    }
    for (uint32_t i = 0; i < count; i++)
        if (wedges[i].sector == i)
            rs_store_normal(wedges[i].normal, rs_normal_of_sum(wedges[i].sum));
}
