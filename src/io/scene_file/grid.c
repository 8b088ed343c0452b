#include "io/scene_file/grid.h"

#include "rastrum.h"

/* A copy's random numbers. They are part of the format: a seed gives the same scene for ever. */
enum { DRAW_TRANSLATE = 0, DRAW_ROTATE = 3, DRAW_SCALE = 6, DRAW_MATERIAL = 9 };

/* In [0, 1). It is SplitMix64's first output (Steele, Lea and Flood 2014) from a state that packs
 * the seed, the copy's 24 bits and the draw's 8, so no draw depends on another. */
static double random_unit(const rs_grid *grid, uint32_t copy, uint32_t draw) {
    uint64_t z = ((uint64_t)grid->seed << 32 | (uint64_t)copy << 8 | draw) + 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static double random_signed(const rs_grid *grid, uint32_t copy, uint32_t draw) {
    return 2 * random_unit(grid, copy, draw) - 1;
}

static bool read_variation(const rs_json *node, rs_grid *grid) {
    const rs_field fields[] = {
        RS_DOUBLES("translate", grid->vary_translate, RS_NOT_NEGATIVE),
        RS_DOUBLES("rotate", grid->vary_rotate, RS_NOT_NEGATIVE),
        RS_DOUBLES_OR_ONE("scale", grid->vary_scale, RS_BETWEEN(0, 1)),
    };
    grid->keeps_proportions = !json_is_array(json_object_get(node->json, "scale"));
    return rs_read_fields(node, fields, RS_COUNT_OF(fields));
}

bool rs_read_grid(const rs_json *node, rs_grid *grid) {
    *grid = (rs_grid){.count = {1, 1, 1}, .copies = 1};
    if (!node->json) return true;
    const rs_field fields[] = {
        RS_INTEGERS("count", grid->count, RS_BETWEEN(1, UINT32_MAX)),
        RS_DOUBLES_OR_ONE("spacing", grid->spacing, RS_ANY),
        RS_INTEGER("seed", &grid->seed, RS_BETWEEN(0, UINT32_MAX)),
        RS_NESTED("vary"),
    };
    const rs_json vary = rs_json_member(node, "vary");
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields)) || !read_variation(&vary, grid))
        return false;
    if (!rs_json_has(node, "count") || !rs_json_has(node, "spacing"))
        return rs_json_fail(node, "needs a \"count\" and a \"spacing\"");
    const double copies = (double)grid->count[0] * grid->count[1] * grid->count[2];
    if (copies > RS_MAX_INSTANCES)
        return rs_fail(node->err, RS_ERR_LIMIT, "%.15g copies are past the limit of %d instances",
                       copies, RS_MAX_INSTANCES) ||
               rs_json_fail_in(node);
    grid->copies = (uint32_t)copies;
    return true;
}

/* Exact at right angles, so that walls built from turned shapes meet. */
static double sine_of_degrees(double degrees) {
    const double sine = sin(rs_radians(fmod(degrees, 360)));
    return fmod(degrees, 90) == 0 ? round(sine) : sine;
}

rs_transform rs_transform_from_angles(const double translate[3], const double degrees[3],
                                      const double scale[3]) {
    rs_transform result = RS_IDENTITY;
    for (int axis = 0; axis < 3; axis++) result.m[5 * axis] = scale[axis];
    for (int axis = 0; axis < 3; axis++) {
        if (degrees[axis] == 0) continue;
        const int a = (axis + 1) % 3, b = (axis + 2) % 3;
        rs_transform turn = RS_IDENTITY;
        turn.m[5 * a] = turn.m[5 * b] = sine_of_degrees(degrees[axis] + 90);
        turn.m[4 * a + b] = sine_of_degrees(degrees[axis]);
        turn.m[4 * b + a] = -turn.m[4 * a + b];
        result = rs_transform_multiply(&turn, &result);
    }
    rs_dvec3_store(result.m + 12, rs_dvec3_load(translate));
    return result;
}

rs_transform rs_grid_place(const rs_grid *grid, uint32_t copy, const rs_transform *to_world) {
    const double none[3] = {0}, one[3] = {1, 1, 1};
    double translate[3], degrees[3], scale[3];
    uint32_t rest = copy;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double cell = rest % grid->count[axis] - (grid->count[axis] - 1) / 2.0;
        const uint32_t scale_draw = DRAW_SCALE + (grid->keeps_proportions ? 0 : axis);
        rest /= grid->count[axis];
        translate[axis] =
            to_world->m[12 + axis] + cell * grid->spacing[axis] +
            grid->vary_translate[axis] * random_signed(grid, copy, DRAW_TRANSLATE + axis);
        degrees[axis] = grid->vary_rotate[axis] * random_signed(grid, copy, DRAW_ROTATE + axis);
        scale[axis] = 1 + grid->vary_scale[axis] * random_signed(grid, copy, scale_draw);
    }
    /* Scaling along the object's own axes never shears it. */
    const rs_transform resize = rs_transform_from_angles(none, none, scale);
    const rs_transform move = rs_transform_from_angles(translate, degrees, one);
    rs_transform at_origin = rs_transform_multiply(to_world, &resize);
    rs_dvec3_store(at_origin.m + 12, rs_dvec3_load(none));
    return rs_transform_multiply(&move, &at_origin);
}

size_t rs_grid_pick(const rs_grid *grid, uint32_t copy, size_t choices) {
    return (size_t)(random_unit(grid, copy, DRAW_MATERIAL) * (double)choices);
}
