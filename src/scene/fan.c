/* The corners that meet at one position are its fan. Creases cut a fan into sectors, and each
 * sector has one normal: the mean of its faces', weighted by angle so that it does not matter how
 * a polygon was triangulated, and by area so that a fillet does not bend the plane beside it.
 * A face is measured again at each corner, which costs less than the memory to keep it. */
#include "scene/fan.h"

#include <float.h>
#include <stdlib.h>

#include "scene/normals.h"
#include "scene/twins.h"

enum {
    MAX_FACES_ON_EDGE = 8, /* that are compared with each other */
    FEW_SPOKES = 32,
    BATCH = 64
};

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

static rs_crease crease_in(const rs_smoothing *rules, uint32_t group) {
    if (group == RS_GROUP_FLAT) return rules->flat;
    return group == RS_GROUP_BY_ANGLE ? rules->by_angle : rules->grouped;
}

/* ---- Wedges --------------------------------------------------------------------------------- */

/* atan2(y, x) for y >= 0, within 0.00012 and with no branch. Two angles that make a right one still
 * do, and rounding leaves no needle without an angle. */
static float angle_of(double y, double x) {
    const float r = (float)((fabs(x) - y) / (fabs(x) + y + DBL_MIN)), square = r * r;
    const float bend = (1 - square) * (0.213809F + square * (-0.107279F + square * 0.038638F));
    const float eighth = (float)M_PI_4, least = 5e-7F;
    return 2 * eighth + least - (float)copysign(1, x) * (eighth + r * (eighth + bend));
}

static rs_dvec3 position_of(const rs_mesh_data *mesh, size_t vertex) {
    const float *position = mesh->positions + 3 * vertex;
    return (rs_dvec3){position[0], position[1], position[2]};
}

/* Returns the dot product of its edges. */
static double place_wedge(const rs_smoothing *rules, uint32_t corner, rs_wedge *wedge) {
    static const uint8_t around[5] = {0, 1, 2, 0, 1};
    const uint32_t triangle = corner / 3, *vertices = rules->mesh->indices + 3 * (size_t)triangle;
    rs_dvec3 points[3];
    for (uint32_t i = 0; i < 3; i++) {
        wedge->vertices[i] = vertices[around[corner % 3 + i]];
        points[i] = position_of(rules->mesh, wedge->vertices[i]);
    }
    const rs_dvec3 out = rs_dsub(points[1], points[0]), back = rs_dsub(points[2], points[0]);
    wedge->cross = rs_dcross(out, back);
    wedge->group = rules->groups ? rules->groups[triangle] : RS_GROUP_BY_ANGLE;
    wedge->sector = 0;
    return rs_ddot(out, back);
}

void rs_measure_wedges(const rs_smoothing *rules, const uint32_t *corners, size_t count,
                       rs_wedge *wedges) {
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t size = count - done < BATCH ? count - done : BATCH;
        rs_wedge *batch = wedges + done;
        double dots[BATCH], areas[BATCH];
        float angles[BATCH];
        for (size_t i = 0; i < size; i++) {
            dots[i] = place_wedge(rules, corners[done + i], &batch[i]);
            areas[i] = rs_ddot(batch[i].cross, batch[i].cross);
        }
        for (size_t i = 0; i < size; i++) { /* this loop takes vectors */
            areas[i] = sqrt(areas[i]);
            angles[i] = angle_of(areas[i], dots[i]);
        }
        for (size_t i = 0; i < size; i++) {
            batch[i].area = areas[i];
            batch[i].angle = angles[i];
        }
    }
}

static rs_dvec3 add_wedge(rs_dvec3 sum, const rs_wedge *wedge) {
    return rs_dadd(sum, rs_dscale(wedge->cross, wedge->angle));
}

static void set_normal(rs_wedge *sector, rs_dvec3 sum) {
    const double length = rs_dlength(sum);
    const rs_dvec3 unit = length > 0 ? rs_dscale(sum, 1 / length) : (rs_dvec3){0, 0, 1};
    sector->normal[0] = (float)unit.x;
    sector->normal[1] = (float)unit.y;
    sector->normal[2] = (float)unit.z;
}

/* The common case: faces within half the crease angle of their mean have no crease between them. */
static bool is_one_sector(const rs_smoothing *rules, const rs_wedge *wedges, uint32_t count,
                          rs_dvec3 sum) {
    const double least = crease_in(rules, wedges->group).half * rs_dlength(sum);
    for (const rs_wedge *wedge = wedges; wedge < wedges + count; wedge++)
        if (wedge->group != wedges->group ||
            (wedge->area > 0 && rs_ddot(wedge->cross, sum) <= least * wedge->area))
            return false;
    return true;
}

/* ---- Sectors -------------------------------------------------------------------------------- */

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
    const rs_wedge *a = &wedges[wedge_of(one)], *b = &wedges[wedge_of(other)];
    if (one % 2 != other % 2 && a->group == b->group &&
        rs_ddot(a->cross, b->cross) >= crease_in(rules, a->group).whole * a->area * b->area)
        wedges[sector_of(wedges, wedge_of(other))].sector = sector_of(wedges, wedge_of(one));
}

static void join_sectors(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count,
                         uint64_t *spokes) {
    uint32_t drawn = 0; /* a face with no area is never drawn, so it borrows this one's normal */
    while (drawn + 1 < count && wedges[drawn].area == 0) drawn++;
    size_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        wedges[i].sector = wedges[i].area > 0 ? i : drawn;
        for (uint32_t side = 0; side < 2 && wedges[i].area > 0; side++) {
            const uint64_t tip = rs_first_twin(rules->twin_gaps, wedges[i].vertices[1 + side]);
            spokes[listed++] = tip << 32 | (2 * i + side);
        }
    }
    sort_spokes(spokes, listed);
    for (size_t i = 0; i < listed; i++)
        for (size_t j = i + 1;
             j < listed && j < i + MAX_FACES_ON_EDGE && tip_of(spokes[j]) == tip_of(spokes[i]); j++)
            join_if_smooth(rules, wedges, spokes[i], spokes[j]);
}

static uint32_t smooth_sectors(rs_wedge *wedges, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) wedges[i].sum = (rs_dvec3){0};
    for (uint32_t i = 0; i < count; i++) {
        wedges[i].sector = sector_of(wedges, i);
        rs_wedge *sector = &wedges[wedges[i].sector];
        sector->sum = add_wedge(sector->sum, &wedges[i]);
    }
    uint32_t sectors = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (wedges[i].sector != i) continue;
        set_normal(&wedges[i], wedges[i].sum);
        sectors++;
    }
    return sectors;
}

uint32_t rs_smooth_fan(const rs_smoothing *rules, rs_wedge *wedges, uint32_t count,
                       uint64_t *spokes) {
    rs_dvec3 sum = {0};
    for (uint32_t i = 0; i < count; i++) sum = add_wedge(sum, &wedges[i]);
    if (is_one_sector(rules, wedges, count, sum)) {
        set_normal(wedges, sum);
        return 1;
    }
    join_sectors(rules, wedges, count, spokes);
    return smooth_sectors(wedges, count);
}
