/* Ear clipping. Only a reflex corner can lie in the way of an ear, and clipping an ear can make new
 * ears only of its two neighbours. That is quadratic at worst, so a large concave polygon goes to
 * the plane sweep, and comes back only if it crosses itself. */
#include "scene/mesh/polygon.h"

#include <stdlib.h>

#include "scene/mesh/polygon_sweep.h"

enum { SWEEP_CORNERS = 128 }; /* below this, ear clipping costs little and allocates nothing */

/* Rounds in which every corner is tried, before the polygon is taken to cross itself. */
enum { MAX_ROUNDS = 8 };

typedef struct rs_polygon_corner {
    double x, y; /* counter-clockwise */
    uint32_t previous, next;
    size_t queued_at; /* its latest place in the queue; earlier ones are stale */
    bool clipped;
} corner;

typedef struct rs_polygon_notch {
    double x;
    uint32_t corner;
} reflex_corner;

static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

static bool is_convex(const corner *corners, uint32_t i) {
    return turn(&corners[corners[i].previous], &corners[i], &corners[corners[i].next]) > 0;
}

/* Drops the axis along which the polygon shows the most area. False if it shows none. */
static bool flatten(const rs_dvec3 *points, uint32_t count, corner *corners) {
    rs_dvec3 area = {0};
    for (uint32_t i = 1; i + 1 < count; i++)
        area = rs_dadd(area,
                       rs_dcross(rs_dsub(points[i], points[0]), rs_dsub(points[i + 1], points[0])));
    double normal[3];
    rs_dvec3_store(normal, area);
    int axis = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    if (fabs(normal[2]) > fabs(normal[axis])) axis = 2;
    for (uint32_t i = 0; i < count; i++) {
        double point[3];
        rs_dvec3_store(point, rs_dsub(points[i], points[0]));
        corners[i] = (corner){.x = point[(axis + 1) % 3] * copysign(1, normal[axis]),
                              .y = point[(axis + 2) % 3],
                              .previous = i ? i - 1 : count - 1,
                              .next = i + 1 < count ? i + 1 : 0};
    }
    return normal[axis] != 0;
}

static int compare_reflex(const void *left, const void *right) {
    const reflex_corner *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

static void find_reflex_corners(rs_polygon *polygon) {
    const corner *corners = polygon->corners.items;
    polygon->reflex.count = 0;
    for (uint32_t i = 0; i < polygon->points.count; i++)
        if (!corners[i].clipped && !is_convex(corners, i))
            polygon->reflex.items[polygon->reflex.count++] = (reflex_corner){corners[i].x, i};
    if (polygon->reflex.count > 1)
        qsort(polygon->reflex.items, polygon->reflex.count, sizeof(reflex_corner), compare_reflex);
}

static size_t first_reflex_from(const rs_polygon *polygon, double x) {
    size_t low = 0, high = polygon->reflex.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (polygon->reflex.items[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A repeated corner, or the tip of a spike or a slit. */
static bool covers_nothing(const rs_polygon *polygon, uint32_t tip) {
    const corner *corners = polygon->corners.items;
    const corner *b = &corners[tip], *a = &corners[b->previous], *c = &corners[b->next];
    return coincide(a, b) || coincide(b, c) || coincide(a, c);
}

static bool is_ear(const rs_polygon *polygon, uint32_t tip) {
    const corner *corners = polygon->corners.items;
    const corner *b = &corners[tip], *a = &corners[b->previous], *c = &corners[b->next];
    if (turn(a, b, c) <= 0) return false;

    const reflex_corner *reflex = polygon->reflex.items;
    const double right = fmax(a->x, fmax(b->x, c->x));
    for (size_t i = first_reflex_from(polygon, fmin(a->x, fmin(b->x, c->x)));
         i < polygon->reflex.count && reflex[i].x <= right; i++) {
        const corner *p = &corners[reflex[i].corner];
        if (p->clipped || turn(a, b, p) < 0 || turn(b, c, p) < 0 || turn(c, a, p) < 0) continue;
        if (coincide(p, a) || coincide(p, b) || coincide(p, c)) continue;
        if (!is_convex(corners, reflex[i].corner)) return false;
    }
    return true;
}

static void emit(rs_polygon *polygon, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *triangle = polygon->triangles.items + polygon->triangles.count;
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
    polygon->triangles.count += 3;
}

static size_t corners_left(const rs_polygon *polygon) {
    return polygon->points.count - polygon->triangles.count / 3;
}

static void enqueue(rs_polygon *polygon, uint32_t i) {
    polygon->corners.items[i].queued_at = polygon->queue.count;
    polygon->queue.items[polygon->queue.count++] = i;
}

static void clip(rs_polygon *polygon, uint32_t tip) {
    corner *corners = polygon->corners.items;
    const uint32_t previous = corners[tip].previous, next = corners[tip].next;
    emit(polygon, previous, tip, next);
    corners[tip].clipped = true;
    corners[previous].next = next;
    corners[next].previous = previous;
    enqueue(polygon, previous);
    enqueue(polygon, next);
}

/* Neighbours of a clipped ear go to the back of the queue, which keeps triangles short. */
static void clip_all(rs_polygon *polygon, bool (*can_go)(const rs_polygon *, uint32_t)) {
    const corner *corners = polygon->corners.items;
    polygon->queue.count = 0;
    for (uint32_t i = 0; i < polygon->points.count; i++)
        if (!corners[i].clipped) enqueue(polygon, i);
    for (size_t i = 0; i < polygon->queue.count && corners_left(polygon) > 3; i++) {
        const uint32_t tip = polygon->queue.items[i];
        if (corners[tip].queued_at == i && can_go(polygon, tip)) clip(polygon, tip);
    }
}

static void clip_ears(rs_polygon *polygon) {
    for (int i = 0; i < MAX_ROUNDS && polygon->reflex.count && corners_left(polygon) > 3; i++) {
        clip_all(polygon, covers_nothing);
        find_reflex_corners(polygon); /* closing a slit can make one */
        clip_all(polygon, is_ear);
    }
}

static void fan_the_rest(rs_polygon *polygon) {
    const corner *corners = polygon->corners.items;
    uint32_t hub = 0;
    while (corners[hub].clipped) hub++;
    for (uint32_t i = corners[hub].next; corners[i].next != hub; i = corners[i].next)
        emit(polygon, hub, i, corners[i].next);
}

static bool sweep(rs_polygon *polygon, bool *covered, rs_error *err) {
    const uint32_t count = (uint32_t)polygon->points.count;
    rs_point2 *points = rs_alloc(count, sizeof *points, err);
    if (!points) return false;
    for (uint32_t i = 0; i < count; i++)
        points[i] = (rs_point2){polygon->corners.items[i].x, polygon->corners.items[i].y};
    const bool ok = rs_sweep_polygon(points, count, polygon->triangles.items, covered, err);
    if (*covered) polygon->triangles.count = 3 * (size_t)(count - 2);
    free(points);
    return ok;
}

bool rs_polygon_triangulate(rs_polygon *polygon, rs_error *err) {
    const size_t count = polygon->points.count;
    if (!RS_LIST_RESERVE(&polygon->triangles, 3 * count, err) ||
        !RS_LIST_RESERVE(&polygon->corners, count, err) ||
        !RS_LIST_RESERVE(&polygon->reflex, count, err) ||
        !RS_LIST_RESERVE(&polygon->queue, 3 * count, err))
        return false;
    polygon->triangles.count = 0;
    if (flatten(polygon->points.items, (uint32_t)count, polygon->corners.items)) {
        find_reflex_corners(polygon);
        bool covered = false;
        if (count >= SWEEP_CORNERS && polygon->reflex.count && !sweep(polygon, &covered, err))
            return false;
        if (covered) return true;
        clip_ears(polygon);
    }
    fan_the_rest(polygon);
    return true;
}

void rs_polygon_free(rs_polygon *polygon) {
    free(polygon->points.items);
    free(polygon->triangles.items);
    free(polygon->corners.items);
    free(polygon->reflex.items);
    free(polygon->queue.items);
    *polygon = (rs_polygon){0};
}
