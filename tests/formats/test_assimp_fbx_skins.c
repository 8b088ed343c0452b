/* FBX skins, whose bind matrices each version of Assimp reads in its own way. */
#include "io/reader.h"
#include "support/fbx_writer.h"
#include "support/gltf_fixture.h"

/* ---- A skinned triangle --------------------------------------------------------------------- */

enum { GROUP = 1, PARENT, BODY, BONE, GEOMETRY, SKIN, CLUSTER };

typedef struct variant {
    bool geometric;     /* the vertices are moved by (0, 0, 3) within their node */
    bool link_is_first; /* in the cluster */
} variant;

static void put_node(fbx_writer *w, int id, const char *name, int x, int y, int z, bool geometric) {
    fbx_record(w, "Model", "LSS{", id, name, "Null");
    fbx_record(w, "Version", "I", 232);
    fbx_record(w, "Properties70", "{");
    fbx_record(w, "P", "SSSSDDD", "Lcl Translation", "Lcl Translation", "", "A", x, y, z);
    fbx_record(w, "P", "SSSSDDD", "Lcl Rotation", "Lcl Rotation", "", "A", 0, 0, 90);
    if (geometric)
        fbx_record(w, "P", "SSSSDDD", "GeometricTranslation", "Vector3D", "", "", 0, 0, 3);
    fbx_close(w);
    fbx_close(w);
}

/* When they were bound, the bone was at (0, 1, 0), and the mesh at (4, 0, 0) and twice its size.
 * Every node has moved since. */
static void put_skin(fbx_writer *w, variant how) {
    static const double to_bone[16] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 4, -1, 0, 1};
    static const double to_world[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    fbx_record(w, "Deformer", "LSS{", SKIN, "skin", "Skin");
    fbx_record(w, "Version", "I", 101);
    fbx_close(w);
    fbx_record(w, "Deformer", "LSS{", CLUSTER, "cluster", "Cluster");
    fbx_record(w, "Indexes", "i", 3, (double[]){0, 1, 2});
    fbx_record(w, "Weights", "d", 3, (double[]){1, 1, 1});
    if (how.link_is_first) fbx_record(w, "TransformLink", "d", 16, to_world);
    fbx_record(w, "Transform", "d", 16, to_bone);
    if (!how.link_is_first) fbx_record(w, "TransformLink", "d", 16, to_world);
    fbx_close(w);
}

static const char *write_fbx(uint32_t version, variant how) {
    fbx_writer file, *w = &file;
    fbx_begin(w, version, 200);
    fbx_record(w, "Objects", "{");
    put_node(w, GROUP, "group", 1, 2, 3, false);
    put_node(w, PARENT, "parent", 5, 6, 7, how.geometric);
    put_node(w, BODY, "body", 8, 9, 10, how.geometric);
    put_node(w, BONE, "bone", 0, 10, 0, false);
    fbx_record(w, "Geometry", "LSS{", GEOMETRY, "triangle", "Mesh");
    fbx_record(w, "Vertices", "d", 9, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    fbx_record(w, "PolygonVertexIndex", "i", 3, (double[]){0, 1, -3});
    fbx_close(w);
    put_skin(w, how);
    fbx_close(w);

    static const int parents[][2] = {{GROUP, 0},      {PARENT, GROUP},  {BODY, PARENT},
                                     {BONE, 0},       {GEOMETRY, BODY}, {SKIN, GEOMETRY},
                                     {CLUSTER, SKIN}, {BONE, CLUSTER}};
    fbx_record(w, "Connections", "{");
    for (size_t i = 0; i < RS_COUNT_OF(parents); i++)
        fbx_record(w, "C", "SLL", "OO", parents[i][0], parents[i][1]);
    fbx_close(w);
    return fbx_save(w, "skin.fbx");
}

/* In the bone's space, the corners are (4, -1), (6, -1) and (4, 1). The bone now turns them a
 * quarter about z and moves them to y = 10, and the unit is 2 m. */
static void assert_in_place(uint32_t version, variant how) {
    static const double corners[3][2] = {{2, 28}, {2, 32}, {-2, 28}};
    const load_result result = load_with_warnings(write_fbx(version, how));
    assert_ok(result.scene, &result.err);
    const rs_instance_data *instance = &result.scene->instances.items[0];
    const rs_mesh_data *mesh = rs_mesh_of(result.scene, instance);
    for (int i = 0; i < 3; i++) {
        const float *p = mesh->positions + 3 * mesh->indices[i];
        const rs_dvec3 at = rs_transform_point(&instance->transform, (rs_dvec3){p[0], p[1], p[2]});
        assert_near(at.x, corners[i][0], 1e-4);
        assert_near(at.y, corners[i][1], 1e-4);
        assert_near(at.z, how.geometric ? 12 : 0, 1e-4);
    }
    rs_scene_destroy(result.scene);
}

static void assert_in_place_in_every_encoding(variant how) {
    const uint32_t versions[] = {0, 7400, 7500};
    for (size_t i = 0; i < RS_COUNT_OF(versions); i++) assert_in_place(versions[i], how);
}

static void a_skin_follows_its_bone_and_not_its_own_nodes(void **state) {
    (void)state;
    assert_in_place_in_every_encoding((variant){0});
}

static void a_skin_keeps_its_geometric_transform(void **state) {
    (void)state;
    assert_in_place_in_every_encoding((variant){.geometric = true});
}

static void the_bind_matrices_may_come_in_either_order(void **state) {
    (void)state;
    assert_in_place_in_every_encoding((variant){.link_is_first = true});
}

int main(void) {
    if (!rs_built_with_assimp()) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skin_follows_its_bone_and_not_its_own_nodes),
        cmocka_unit_test(a_skin_keeps_its_geometric_transform),
        cmocka_unit_test(the_bind_matrices_may_come_in_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
