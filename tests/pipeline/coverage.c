/* Which samples a triangle covers: the fill rule, sample positions, and watertight meshes. */
#include <string.h>

#include "groups.h"
#include "harness.h"

enum { WIDTH = 203, HEIGHT = 131, UNIT = 256 }; /* UNIT is a pixel, in snapped coordinates */

typedef struct point {
    int64_t x, y; /* y points down */
} point;

static point sample_offset(uint32_t samples, uint32_t index) {
    const screen_point at = sample_position(samples, index);
    return (point){lround(at.x * UNIT), lround(at.y * UNIT)};
}

static int64_t side_of(point a, point b, point p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

/* Direct3D's wording: a top edge is horizontal and above the rest of the triangle, and a left edge
 * is any other that has the triangle to its right. */
static bool covers(const point corners[3], point p) {
    for (int i = 0; i < 3; i++) {
        const point a = corners[i], b = corners[(i + 1) % 3], opposite = corners[(i + 2) % 3];
        const int64_t inward = side_of(a, b, opposite), side = side_of(a, b, p);
        if (inward == 0) return false;
        const bool top = a.y == b.y && opposite.y > a.y;
        const bool left = a.y != b.y && (side_of(a, b, (point){a.x + 1, a.y}) > 0) == (inward > 0);
        if (side == 0 ? !(top || left) : (side > 0) != (inward > 0)) return false;
    }
    return true;
}

static uint32_t samples_inside(const point corners[3], int64_t x, int64_t y, uint32_t samples) {
    uint32_t count = 0;
    for (uint32_t s = 0; s < samples; s++) {
        const point offset = sample_offset(samples, s);
        count += covers(corners, (point){x * UNIT + offset.x, y * UNIT + offset.y});
    }
    return count;
}

/* Draws triangles that are given in the image's own coordinates, whichever way they wind. */
static frame draw_on_screen(const point *corners, uint32_t count, uint32_t samples) {
    float(*positions)[3] = test_array(3 * count, sizeof *positions);
    for (uint32_t i = 0; i < 3 * count; i++) {
        positions[i][0] = (float)corners[i].x / UNIT - WIDTH / 2.0F;
        positions[i][1] = HEIGHT / 2.0F - (float)corners[i].y / UNIT;
    }
    rs_view view = pixel_view(WIDTH, HEIGHT);
    view.samples = samples;
    view.outputs = samples == 1 ? ALL_OUTPUTS : RS_OUTPUT_COLOR;
    return draw(scene_of(loose_triangles((float *)positions, count), two_sided()), view);
}

/* Checks the first triangles, which lie one in each square cell of a grid, row by row. */
static void check_cells(const point *corners, int64_t cell, uint32_t samples) {
    const int64_t columns = (WIDTH + cell - 1) / cell, rows = (HEIGHT + cell - 1) / cell;
    const frame image = draw_on_screen(corners, (uint32_t)(columns * rows), samples);
    for (int64_t y = 0; y < HEIGHT; y++) {
        for (int64_t x = 0; x < WIDTH; x++) {
            const point *own = &corners[3 * (y / cell * columns + x / cell)];
            const uint32_t wanted = samples_inside(own, x, y, samples);
            const uint32_t got = covered_samples(&image, (size_t)(y * WIDTH + x), samples);
            if (got != wanted)
                fail_msg("pixel (%d, %d), in a cell of %d, has %u of %u samples, not %u", (int)x,
                         (int)y, (int)cell, got, samples, wanted);
        }
    }
}

/* Corners lie on a coarse lattice of samples, so most edges run through many other samples. Cells
 * at the right and at the bottom reach past the image. */
static void check_fill_rule(int64_t cell, int64_t lattice_step, uint64_t seed) {
    const int64_t columns = (WIDTH + cell - 1) / cell, rows = (HEIGHT + cell - 1) / cell;
    const int64_t steps = (cell - 1) / lattice_step + 1;
    point *corners = test_array((size_t)(3 * columns * rows), sizeof *corners);
    for (size_t s = 0; s < RS_COUNT_OF(SAMPLE_COUNTS); s++) {
        for (int64_t i = 0; i < columns * rows; i++) {
            const point offset = sample_offset(SAMPLE_COUNTS[s], i % SAMPLE_COUNTS[s]);
            for (int k = 0; k < 3; k++) {
                const int64_t x = i % columns * cell + random_bits(&seed) % steps * lattice_step;
                const int64_t y = i / columns * cell + random_bits(&seed) % steps * lattice_step;
                corners[3 * i + k] = (point){x * UNIT + offset.x, y * UNIT + offset.y};
            }
        }
        check_cells(corners, cell, SAMPLE_COUNTS[s]);
    }
}

static void tiny_triangles_follow_the_top_left_rule(void **state) {
    (void)state;
    check_fill_rule(3, 1, 1);
    check_fill_rule(5, 1, 2);
}

static void middling_triangles_follow_the_top_left_rule(void **state) {
    (void)state;
    check_fill_rule(9, 4, 3);
    check_fill_rule(15, 7, 4);
}

static void large_triangles_follow_the_top_left_rule(void **state) {
    (void)state;
    check_fill_rule(37, 18, 5);
    check_fill_rule(65, 32, 6);
}

/* A speck around each position of a pixel's 16 x 16 lattice, each in a pixel of its own. */
static void samples_lie_at_the_standard_positions(void **state) {
    (void)state;
    enum { CELL = 4, COLUMNS = (WIDTH + CELL - 1) / CELL, ROWS = (HEIGHT + CELL - 1) / CELL };
    point *corners = test_array(3 * COLUMNS * ROWS, sizeof *corners);
    for (int64_t i = 0; i < COLUMNS * ROWS; i++) {
        const int64_t x = (i % COLUMNS * CELL + 1) * UNIT + i % 16 * UNIT / 16;
        const int64_t y = (i / COLUMNS * CELL + 1) * UNIT + i / 16 % 16 * UNIT / 16;
        memcpy(&corners[3 * i], (point[3]){{x - 1, y - 1}, {x + 2, y - 1}, {x - 1, y + 2}},
               sizeof(point[3]));
    }
    for (size_t s = 0; s < RS_COUNT_OF(SAMPLE_COUNTS); s++)
        check_cells(corners, CELL, SAMPLE_COUNTS[s]);
}

/* A grid that overhangs the image. Its vertices move by multiples of `grain`. */
static point *jittered_grid(int64_t cell, int64_t grain, uint64_t seed, uint32_t *count) {
    const int64_t columns = WIDTH / cell + 4, rows = HEIGHT / cell + 4;
    const int64_t reach = cell * UNIT / 5 / grain;
    point *vertices = test_array((size_t)(columns * rows), sizeof *vertices);
    for (int64_t i = 0; i < columns * rows; i++) {
        const int64_t dx = random_bits(&seed) % (2 * reach + 1) - reach;
        const int64_t dy = random_bits(&seed) % (2 * reach + 1) - reach;
        vertices[i] = (point){(i % columns - 1) * cell * UNIT + UNIT / 2 + dx * grain,
                              (i / columns - 1) * cell * UNIT + UNIT / 2 + dy * grain};
    }
    point *corners = test_array((size_t)(6 * columns * rows), sizeof *corners);
    *count = 0;
    for (int64_t i = 0; i < columns * (rows - 1); i++) {
        if (i % columns == columns - 1) continue;
        const point *v = &vertices[i];
        const point pair[6] = {v[0], v[columns], v[1], v[1], v[columns], v[columns + 1]};
        memcpy(&corners[3 * *count], pair, sizeof pair);
        *count += 2;
    }
    return corners;
}

static void jittered_grids_give_each_pixel_to_its_one_triangle(void **state) {
    (void)state;
    static const int64_t cells[] = {3, 11, 45}, grains[] = {1, UNIT / 2};
    for (size_t i = 0; i < RS_COUNT_OF(cells) * RS_COUNT_OF(grains); i++) {
        uint32_t count = 0;
        const point *corners = jittered_grid(cells[i / 2], grains[i % 2], i, &count);
        const frame image = draw_on_screen(corners, count, 1);
        assert_int_equal(covered_pixels(&image), image.pixels);
        for (size_t p = 0; p < image.pixels; p++) {
            const point *shown = &corners[3 * image.ids[p].triangle];
            assert_int_equal(samples_inside(shown, p % WIDTH, p / WIDTH, 1), 1);
        }
    }
}

/* A closed mesh that every ray from the origin crosses once, between 0.7 and 1.3 at its vertices.
 */
static rs_mesh_desc random_blob(uint32_t n, uint64_t *seed) {
    rs_scene *source = new_scene();
    add_dense_sphere(source, n);
    const rs_mesh_data *sphere = &source->meshes.items[0];
    float(*positions)[3] = test_array(sphere->vertex_count, sizeof *positions);
    for (uint32_t i = 0; i < sphere->vertex_count; i++) {
        const float *p = &sphere->positions[3 * i];
        const rs_dvec3 ray = rs_dadd((rs_dvec3){p[0], p[1], p[2]}, random_point(seed, 0.1 / n));
        const rs_dvec3 moved_to = rs_dscale(rs_dnormalize(ray), random_between(seed, 0.7, 1.3));
        memcpy(positions[i], (float[3]){moved_to.x, moved_to.y, moved_to.z}, sizeof positions[i]);
    }
    return (rs_mesh_desc){sphere->vertex_count, sphere->triangle_count, sphere->indices,
                          .positions = (float *)positions};
}

/* Deals the triangles at random into two meshes. */
static void split(rs_mesh_desc whole, uint64_t *seed, rs_mesh_desc halves[2]) {
    uint32_t *indices[2];
    for (int h = 0; h < 2; h++) {
        halves[h] = whole;
        halves[h].indices = indices[h] = test_array(whole.triangle_count, sizeof(uint32_t[3]));
        halves[h].triangle_count = 0;
    }
    for (uint32_t t = 0; t < whole.triangle_count; t++) {
        const uint32_t h = t < 2 ? t : random_bits(seed) >> 31;
        memcpy(&indices[h][3 * halves[h].triangle_count++], &whole.indices[3 * t],
               sizeof(uint32_t[3]));
    }
}

/* A crack leaves a sample to neither half, and a double hit gives it to both. A wide view puts
 * triangles across the near plane, and a narrow one puts vertices beyond the guard band. */
static void from_inside_a_closed_mesh_each_sample_is_hit_once(void **state) {
    (void)state;
    static const struct {
        uint32_t n;
        double fov;
    } cases[] = {{1, 150}, {2, 160}, {3, 120}, {6, 100}, {24, 140}, {1, 0.02}, {2, 0.2}};
    uint64_t seed = 7;
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const rs_mesh_desc blob = random_blob(cases[i].n, &seed);
        rs_mesh_desc halves[2];
        split(blob, &seed, halves);
        const float *vertex = &blob.positions[3 * blob.indices[0]];
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.camera = (rs_camera){.target = {vertex[0], vertex[1], vertex[2]},
                                  .fov_degrees = cases[i].fov,
                                  .near_distance = 0.01};
        view.samples = SAMPLE_COUNTS[i % RS_COUNT_OF(SAMPLE_COUNTS)];
        view.outputs = RS_OUTPUT_COLOR;
        const frame first = draw(scene_of(halves[0], two_sided()), view);
        const frame second = draw(scene_of(halves[1], two_sided()), view);
        for (size_t p = 0; p < first.pixels; p++) {
            const uint32_t hits = covered_samples(&first, p, view.samples) +
                                  covered_samples(&second, p, view.samples);
            if (hits != view.samples)
                fail_msg("case %zu: %u hits on the %u samples of pixel (%zu, %zu)", i, hits,
                         view.samples, p % WIDTH, p / WIDTH);
        }
    }
}

static rs_mesh_desc inside_out(rs_mesh_desc mesh) {
    uint32_t *indices = test_array(mesh.triangle_count, sizeof(uint32_t[3]));
    for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++)
        indices[i] = mesh.indices[i / 3 * 3 + 2 - i % 3];
    mesh.indices = indices;
    return mesh;
}

/* A ray that enters a closed mesh leaves it again. */
static void a_closed_meshs_front_and_back_faces_cover_the_same_samples(void **state) {
    (void)state;
    static const uint32_t sizes[] = {2, 5, 30};
    uint64_t seed = 8;
    for (size_t i = 0; i < RS_COUNT_OF(sizes); i++) {
        const rs_mesh_desc blob = random_blob(sizes[i], &seed);
        rs_view view = plain_view(WIDTH, HEIGHT);
        view.samples = SAMPLE_COUNTS[i];
        const frame front = draw(scene_of(blob, unlit(1, 1, 1)), view);
        const frame back = draw(scene_of(inside_out(blob), unlit(1, 1, 1)), view);
        assert_true(covered_pixels(&front) > front.pixels / 20);
        for (size_t p = 0; p < front.pixels; p++)
            assert_int_equal(front.color[p][3], back.color[p][3]);
    }
}

int test_coverage(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(tiny_triangles_follow_the_top_left_rule),
        PIPELINE_TEST(middling_triangles_follow_the_top_left_rule),
        PIPELINE_TEST(large_triangles_follow_the_top_left_rule),
        PIPELINE_TEST(samples_lie_at_the_standard_positions),
        PIPELINE_TEST(jittered_grids_give_each_pixel_to_its_one_triangle),
        PIPELINE_TEST(from_inside_a_closed_mesh_each_sample_is_hit_once),
        PIPELINE_TEST(a_closed_meshs_front_and_back_faces_cover_the_same_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
