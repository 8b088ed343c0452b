/* The clusters of a mesh hold it exactly, and are full and tight in any order of its triangles. */
#include <stdlib.h>
#include <string.h>

#include "scene/clusters/clusters.h"
#include "scene/clusters/spatial_order.h"
#include "scene/mesh/shapes.h"
#include "support/test.h"

enum { SEGMENTS = 110 }; /* 145,200 triangles: several chunks, and several slices of the sort */

/* In a random order, and with a vertex far away, as scanners leave. */
static rs_mesh_data untidy_sphere(void) {
    rs_mesh_data mesh;
    assert_true(rs_shape_dense_sphere(SEGMENTS, &mesh, NULL));
    uint64_t seed = 1;
    uint32_t(*triangles)[3] = (void *)mesh.indices, spare[3];
    for (uint32_t i = 1; i < mesh.triangle_count; i++) {
        const uint32_t other = random_bits(&seed) % i;
        memcpy(spare, triangles[i], sizeof spare);
        memcpy(triangles[i], triangles[other], sizeof spare);
        memcpy(triangles[other], spare, sizeof spare);
    }
    mesh.positions[0] = 1e6F;
    return mesh;
}

static void build(rs_mesh_data *mesh, uint32_t threads) {
    rs_error err;
    assert_ok(rs_cluster_bvh_build(mesh, threads, RS_NO_PROGRESS, &err), &err);
}

static void assert_holds_each_triangle_once(const rs_mesh_data *mesh) {
    const rs_cluster_bvh *bvh = &mesh->bvh;
    const uint32_t clusters = rs_bvh_level_size(bvh, 0);
    assert_int_equal(bvh->triangles_before[clusters], mesh->triangle_count);
    uint8_t *seen = rs_alloc(mesh->triangle_count, 1, NULL);
    assert_non_null(seen);
    for (uint32_t i = 0; i < clusters; i++) {
        const rs_cluster *cluster = &bvh->clusters[i];
        for (uint32_t j = 0; j < bvh->triangles_before[i + 1] - bvh->triangles_before[i]; j++) {
            const size_t triangle = cluster->triangles[j];
            assert_int_equal(seen[triangle]++, 0);
            for (size_t corner = 0; corner < 3; corner++) {
                const size_t slot = cluster->corners[corner][j];
                const size_t vertex = mesh->indices[3 * triangle + corner];
                const float held[3] = {cluster->x[slot], cluster->y[slot], cluster->z[slot]};
                assert_memory_equal(held, mesh->positions + 3 * vertex, sizeof held);
            }
        }
    }
    free(seen);
}

/* Of the nodes that do not reach out to the stray vertex. */
static double mean_diagonal(const rs_cluster_bvh *bvh, uint32_t level) {
    double sum = 0, count = 0;
    for (uint32_t i = 0; i < rs_bvh_level_size(bvh, level); i++) {
        const float *half = rs_bvh_node(bvh, level, i)->extent;
        if (half[0] > 10) continue;
        sum += 2 * rs_dlength((rs_dvec3){half[0], half[1], half[2]});
        count++;
    }
    return sum / count;
}

static void an_untidy_scan_has_full_clusters_under_tight_nodes(void **state) {
    (void)state;
    rs_mesh_data mesh = untidy_sphere();
    build(&mesh, 0);
    assert_holds_each_triangle_once(&mesh);
    assert_in_range(mesh.triangle_count / rs_bvh_level_size(&mesh.bvh, 0), 120, 128);
    for (uint32_t level = 0; level < 2; level++) {
        /* An equal share of the unit sphere as a square, before it is tilted and given bumps. */
        const double ideal = sqrt(2 * 4 * M_PI / rs_bvh_level_size(&mesh.bvh, level));
        assert_true(mean_diagonal(&mesh.bvh, level) < 1.5 * ideal);
    }
    rs_mesh_data_free(&mesh);
}

static void any_number_of_threads_builds_the_same_bvh(void **state) {
    (void)state;
    rs_mesh_data one = untidy_sphere(), many = untidy_sphere();
    build(&one, 1);
    build(&many, 7);
    const rs_cluster_bvh *a = &one.bvh, *b = &many.bvh;
    assert_memory_equal(a->level_start, b->level_start, sizeof a->level_start);
    assert_memory_equal(a->clusters, b->clusters, rs_bvh_level_size(a, 0) * sizeof(rs_cluster));
    assert_memory_equal(a->nodes, b->nodes, a->level_start[a->levels] * sizeof(rs_node));
    rs_mesh_data_free(&one);
    rs_mesh_data_free(&many);
}

/* The more holes, the more clusters run out of vertices before they are full. */
/* A cell of the curve holds many runs here, since a far patch makes the grid coarse. */
static void each_run_of_the_spatial_order_is_a_stretch_of_a_line(void **state) {
    (void)state;
    enum { POINTS = 150000, RUN = 1000, FAR = 15000, STRIDE = 7919, SPACING = 40 };
    rs_mesh_data mesh = {.vertex_count = POINTS,
                         .triangle_count = POINTS,
                         .indices = rs_alloc(POINTS, sizeof(uint32_t[3]), NULL),
                         .positions = rs_alloc(POINTS, sizeof(float[3]), NULL)};
    uint32_t *order = rs_alloc(POINTS, sizeof *order, NULL);
    assert_true(mesh.indices && mesh.positions && order);
    for (size_t i = 0; i < POINTS; i++) {
        const size_t rank = i * STRIDE % POINTS, run = rank / RUN;
        mesh.positions[3 * i] = (float)(run * SPACING + (rank >= POINTS - FAR ? 10000 : 0));
        mesh.indices[3 * i] = mesh.indices[3 * i + 1] = mesh.indices[3 * i + 2] = (uint32_t)i;
    }
    assert_true(rs_spatial_order(&mesh, RUN, 0, order, RS_NO_PROGRESS, NULL));
    for (size_t i = 0; i < POINTS; i++)
        assert_int_equal((size_t)order[i] * STRIDE % POINTS / RUN, i / RUN);
    free(order);
    rs_mesh_data_free(&mesh);
}

static void a_mesh_full_of_holes_is_held_exactly(void **state) {
    (void)state;
    for (uint32_t fraction = 2; fraction < 6; fraction++) {
        rs_mesh_data mesh = untidy_sphere();
        mesh.triangle_count = mesh.triangle_count * fraction / 6;
        build(&mesh, 0);
        assert_holds_each_triangle_once(&mesh);
        rs_mesh_data_free(&mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untidy_scan_has_full_clusters_under_tight_nodes),
        cmocka_unit_test(any_number_of_threads_builds_the_same_bvh),
        cmocka_unit_test(each_run_of_the_spatial_order_is_a_stretch_of_a_line),
        cmocka_unit_test(a_mesh_full_of_holes_is_held_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
