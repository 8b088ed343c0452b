/* Plane sweep (Hertel and Mehlhorn, 1983). A line moves through the corners in order of x, then y.
 * The edges that cross it are kept from bottom to top in a treap. The gaps between them are outside
 * and inside in turn, and each gap inside has a chain of the corners that bound its triangulated
 * part. Corners that coincide are one event. */
#include "scene/mesh/polygon_sweep.h"

#include <math.h>
#include <stdlib.h>

enum {
    NONE = 0,     /* edges and links are numbered from 1 */
    MAX_EDGES = 6 /* that leave an event, on average; more means an outline that retraces itself */
};

typedef struct chain_link {
    uint32_t corner, below, above;
} chain_link;

typedef struct chain {
    uint32_t bottom, top, latest; /* links; all NONE for a gap outside */
} chain;

typedef struct edge {
    uint32_t from, to; /* corners, in the order of the sweep */
    bool is_floor;     /* the outline runs the same way, so the inside is above it */
    uint32_t children[2];
    chain above;
} edge;

/* Corners by position, or edges by slope. */
typedef struct sort_item {
    rs_point2 key;
    uint32_t index;
} sort_item;

typedef struct sweep {
    const rs_point2 *points;
    uint32_t count;
    sort_item *events, *leaving;
    edge *edges;
    chain_link *links;
    uint32_t root, link_count, leaving_count, edges_left;
    uint32_t *triangles, triangle_count;
    double area; /* twice that of the triangles */
} sweep;

static double turn(const sweep *s, uint32_t first, uint32_t second, uint32_t third) {
    const rs_point2 a = s->points[first], b = s->points[second], c = s->points[third];
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static int compare_points(rs_point2 a, rs_point2 b) {
    return a.x != b.x ? (a.x > b.x) - (a.x < b.x) : (a.y > b.y) - (a.y < b.y);
}

static int compare_items(const void *left, const void *right) {
    const sort_item *a = left, *b = right;
    const int order = compare_points(a->key, b->key);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* ---- The treap ------------------------------------------------------------------------------ */

static uint32_t priority(uint32_t index) {
    index = (index ^ index >> 16) * 0x9E3779B1U;
    index = (index ^ index >> 15) * 0x9E3779B1U;
    return index ^ index >> 16;
}

static uint32_t join(edge *edges, uint32_t low, uint32_t high) {
    uint32_t root = NONE, *place = &root;
    while (low && high) {
        const bool low_first = priority(low) > priority(high);
        uint32_t *taken = low_first ? &low : &high;
        *place = *taken;
        place = &edges[*taken].children[low_first];
        *taken = *place;
    }
    *place = low ? low : high;
    return root;
}

/* Takes from the treap the edges that pass below a corner, or also those that pass through it. */
static uint32_t take_below(sweep *s, uint32_t corner, bool or_through) {
    uint32_t low = NONE, *places[2] = {&s->root, &low};
    for (uint32_t at = s->root; at;) {
        const double side = turn(s, s->edges[at].from, s->edges[at].to, corner);
        const bool taken = or_through ? side >= 0 : side > 0;
        *places[taken] = at;
        places[taken] = &s->edges[at].children[taken];
        at = *places[taken];
    }
    *places[0] = *places[1] = NONE;
    return low;
}

static uint32_t take_lowest(edge *edges, uint32_t *bvh) {
    while (edges[*bvh].children[0]) bvh = &edges[*bvh].children[0];
    const uint32_t lowest = *bvh;
    *bvh = edges[lowest].children[1];
    edges[lowest].children[1] = NONE;
    return lowest;
}

static uint32_t highest(const edge *edges, uint32_t bvh) {
    while (edges[bvh].children[1]) bvh = edges[bvh].children[1];
    return bvh;
}

/* ---- Chains --------------------------------------------------------------------------------- */

static uint32_t add_link(sweep *s, chain_link link) {
    s->links[++s->link_count] = link;
    return s->link_count;
}

/* Adds a counter-clockwise triangle, and is false for any other. */
static bool cut_off(sweep *s, uint32_t a, uint32_t b, uint32_t c) {
    const double area = turn(s, a, b, c);
    if (!(area > 0)) return false;
    s->area += area;
    if (s->triangle_count < s->count - 2) {
        uint32_t *triangle = s->triangles + 3 * (size_t)s->triangle_count;
        triangle[0] = a, triangle[1] = b, triangle[2] = c;
    }
    s->triangle_count++;
    return true;
}

static void extend_bottom(sweep *s, chain *gap, uint32_t corner) {
    chain_link *links = s->links;
    uint32_t at = gap->bottom;
    while (at != gap->top && cut_off(s, links[at].corner, corner, links[links[at].above].corner))
        at = links[at].above;
    gap->bottom = gap->latest = links[at].below = add_link(s, (chain_link){corner, NONE, at});
}

static void extend_top(sweep *s, chain *gap, uint32_t corner) {
    chain_link *links = s->links;
    uint32_t at = gap->top;
    while (at != gap->bottom && cut_off(s, links[links[at].below].corner, corner, links[at].corner))
        at = links[at].below;
    gap->top = gap->latest = links[at].above = add_link(s, (chain_link){corner, at, NONE});
}

/* Divides a chain at its latest corner, which all of the gap sees, and returns the upper part. */
static chain split_chain(sweep *s, chain *gap) {
    const uint32_t copy = add_link(s, s->links[gap->latest]);
    s->links[s->links[copy].above].below = copy;
    const chain upper = {copy, gap->top == gap->latest ? copy : gap->top, copy};
    gap->top = gap->latest;
    return upper;
}

/* Of two that end and begin in the same corner. */
static void merge_chains(sweep *s, chain *lower, chain upper) {
    const uint32_t next = s->links[upper.bottom].above;
    s->links[lower->top].above = next;
    s->links[next].below = lower->top;
    lower->top = upper.top;
}

/* ---- Events --------------------------------------------------------------------------------- */

static void add_leaving(sweep *s, uint32_t index, uint32_t corner) {
    const rs_point2 from = s->points[corner], to = s->points[s->edges[index].to];
    const double slope = (to.y - from.y) / (to.x - from.x + fabs(to.y - from.y)); /* -1 to 1 */
    s->leaving[s->leaving_count++] = (sort_item){{slope, 0}, index};
}

/* Edge i + 1 runs from corner i to the next. */
static void start_edges(sweep *s, uint32_t corner) {
    const uint32_t previous = (corner ? corner : s->count) - 1, next = (corner + 1) % s->count;
    for (int is_floor = 0; is_floor < 2; is_floor++) {
        const uint32_t other = is_floor ? next : previous;
        const uint32_t index = (is_floor ? corner : previous) + 1;
        if (compare_points(s->points[corner], s->points[other]) >= 0) continue;
        s->edges[index] = (edge){.from = corner, .to = other, .is_floor = is_floor};
        add_leaving(s, index, corner);
    }
}

/* The edges that reach an event. */
typedef struct arrivals {
    uint32_t lowest, highest;
    uint32_t passing[2]; /* a ceiling and a floor that go on beyond it, or NONE */
} arrivals;

/* Empties a tree of such edges, and closes the gaps between them. */
static arrivals end_edges(sweep *s, uint32_t bvh, uint32_t corner) {
    arrivals arrived = {0};
    while (bvh) {
        const uint32_t index = take_lowest(s->edges, &bvh);
        edge *one = &s->edges[index];
        if (bvh && one->above.top) extend_bottom(s, &one->above, corner);
        if (!arrived.lowest) arrived.lowest = index;
        arrived.highest = index;
        if (compare_points(s->points[one->to], s->points[corner]) <= 0) continue;
        arrived.passing[one->is_floor] = index;
        add_leaving(s, index, corner);
    }
    return arrived;
}

/* Whether a gap's side is an edge that the event touches from outside, which adds no corner. */
static bool passes_by(const sweep *s, uint32_t passing, uint32_t before, uint32_t after) {
    const edge *line = &s->edges[passing];
    return passing && turn(s, line->from, line->to, s->edges[before].from) == 0 &&
           turn(s, line->from, line->to, s->edges[after].to) == 0;
}

/* Makes a tree of the leaving edges, with new gaps between them and `upper` above the last. */
static uint32_t join_leaving(sweep *s, uint32_t corner, bool inside, chain upper) {
    uint32_t bvh = NONE;
    for (uint32_t i = 0; i < s->leaving_count; i++) {
        const uint32_t index = s->leaving[i].index;
        inside = !inside;
        if (i + 1 == s->leaving_count) {
            s->edges[index].above = upper;
        } else {
            const uint32_t link = inside ? add_link(s, (chain_link){.corner = corner}) : NONE;
            s->edges[index].above = (chain){link, link, link};
        }
        bvh = join(s->edges, bvh, index);
    }
    return bvh;
}

/* Moves the line past a corner, whose new edges are in `leaving`. False if edges have crossed. */
static bool pass_event(sweep *s, uint32_t corner) {
    const uint32_t below = take_below(s, corner, false);
    const arrivals arrived = end_edges(s, take_below(s, corner, true), corner);
    const uint32_t count = s->leaving_count;
    if (count > s->edges_left || (!arrived.lowest && count == 0)) return false;
    s->edges_left -= count;
    qsort(s->leaving, count, sizeof *s->leaving, compare_items);

    chain *lower = &s->edges[highest(s->edges, below)].above;
    chain upper = s->edges[arrived.highest].above;
    if (!arrived.lowest && lower->top) upper = split_chain(s, lower);
    const bool sides_differ = !lower->top != !upper.top;
    if (sides_differ != (count % 2 == 1)) return false;
    const uint32_t first = count ? s->leaving[0].index : NONE;
    const uint32_t last = count ? s->leaving[count - 1].index : NONE;
    if (lower->top && !passes_by(s, arrived.passing[0], arrived.lowest, first))
        extend_top(s, lower, corner);
    if (upper.top && !passes_by(s, arrived.passing[1], arrived.highest, last))
        extend_bottom(s, &upper, corner);
    if (count == 0 && lower->top) merge_chains(s, lower, upper);
    const uint32_t leaving = join_leaving(s, corner, lower->top != NONE, upper);
    s->root = join(s->edges, join(s->edges, below, leaving), s->root);
    return true;
}

static bool pass_events(sweep *s) {
    for (uint32_t i = 0; i < s->count; i++) s->events[i] = (sort_item){s->points[i], i};
    qsort(s->events, s->count, sizeof *s->events, compare_items);
    for (uint32_t i = 0; i < s->count;) {
        const sort_item event = s->events[i];
        s->leaving_count = 0;
        for (; i < s->count && compare_points(s->events[i].key, event.key) == 0; i++)
            start_edges(s, s->events[i].index);
        if (!pass_event(s, event.index)) return false;
    }
    return true;
}

static bool has_the_outlines_area(const sweep *s) {
    double area = 0, magnitude = 0;
    for (uint32_t i = 1; i + 1 < s->count; i++) {
        const double term = turn(s, 0, i, i + 1);
        area += term;
        magnitude += fabs(term);
    }
    return fabs(s->area - area) <= 1e-10 * magnitude;
}

bool rs_sweep_polygon(const rs_point2 *points, uint32_t count, uint32_t *triangles, bool *covered,
                      rs_error *err) {
    sweep s = {.points = points, .count = count, .edges_left = MAX_EDGES * count};
    s.triangles = triangles;
    s.events = rs_alloc(count, sizeof *s.events, err);
    s.leaving = rs_alloc(count, sizeof *s.leaving, err);
    s.edges = rs_alloc((size_t)count + 1, sizeof *s.edges, err);
    /* At most one link as an edge leaves an event, one as it arrives, and three for the event. */
    s.links = rs_alloc((size_t)count * (2 * MAX_EDGES + 3) + 1, sizeof *s.links, err);
    const bool ok = s.events && s.leaving && s.edges && s.links;
    *covered = ok && pass_events(&s) && s.triangle_count <= count - 2 && has_the_outlines_area(&s);
    for (size_t i = 3 * (size_t)s.triangle_count; i < 3 * (size_t)(count - 2); i++)
        triangles[i] = 0;
    free(s.events);
    free(s.leaving);
    free(s.edges);
    free(s.links);
    return ok;
}
