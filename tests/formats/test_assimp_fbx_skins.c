/* FBX skins, whose bind matrices each version of Assimp reads in its own way. */
#include <stdio.h>
#include <string.h>

#include "io/reader.h"
#include "support/gltf_fixture.h"

/* ---- Writing FBX, as text or binary --------------------------------------------------------- */

typedef struct writer {
    uint32_t version; /* of a binary file; 0 for text */
    char data[8192];
    size_t size;
    size_t starts[8], depth; /* of the records that are open */
} writer;

static void put(writer *w, const void *bytes, size_t size) {
    assert_true(w->size + size <= sizeof w->data);
    memcpy(w->data + w->size, bytes, size);
    w->size += size;
}

__attribute__((format(printf, 2, 3))) static void print(writer *w, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    put(w, text, (size_t)vsnprintf(text, sizeof text, format, arguments));
    va_end(arguments);
}

static size_t field_size(const writer *w) {
    return w->version < 7500 ? 4 : 8;
}

static void set_field(writer *w, size_t field, uint64_t value) {
    memcpy(w->data + w->starts[w->depth - 1] + field * field_size(w), &value, field_size(w));
}

/* A binary record's end, its properties' count and size, and the length of its name. */
static void put_empty_header(writer *w) {
    put(w, (char[25]){0}, 3 * field_size(w) + 1);
}

static void put_property(writer *w, char type, va_list *values) {
    if (w->version) put(w, &type, 1);
    if (type == 'S') {
        const char *text = va_arg(*values, const char *);
        if (w->version) put(w, &(uint32_t){(uint32_t)strlen(text)}, 4);
        print(w, w->version ? "%s" : "\"%s\"", text);
    } else if (type == 'i' || type == 'd') {
        const uint32_t count = (uint32_t)va_arg(*values, int), size = type == 'i' ? 4 : 8;
        const double *items = va_arg(*values, const double *);
        if (w->version) put(w, (uint32_t[]){count, 0, count * size}, 12);
        if (!w->version) print(w, "*%u {\na: ", count);
        for (uint32_t i = 0; i < count; i++) {
            const int32_t whole = (int32_t)items[i];
            if (w->version) put(w, type == 'i' ? (const void *)&whole : &items[i], size);
            if (!w->version) print(w, "%g%s", items[i], i + 1 < count ? "," : "\n}");
        }
    } else {
        const int64_t whole = va_arg(*values, int);
        const double real = (double)whole;
        if (w->version) put(w, type == 'D' ? (const void *)&real : &whole, type == 'I' ? 4 : 8);
        if (!w->version) print(w, "%d", (int)whole);
    }
}

static void end_record(writer *w) {
    if (w->version) set_field(w, 0, w->size);
    w->depth--;
}

/* `types` has FBX's letter for each property: I, L and D take an int, S a string, and i and d a
 * count and doubles. A last '{' leaves the record open for others, until close_record. */
static void record(writer *w, const char *name, const char *types, ...) {
    w->starts[w->depth++] = w->size;
    if (w->version) {
        put_empty_header(w);
        w->data[w->size - 1] = (char)strlen(name);
    }
    print(w, w->version ? "%s" : "%s: ", name);
    const size_t count = strcspn(types, "{"), start = w->size;
    va_list values;
    va_start(values, types);
    for (size_t i = 0; i < count; i++) {
        if (i && !w->version) print(w, ", ");
        put_property(w, types[i], &values);
    }
    va_end(values);
    if (w->version) {
        set_field(w, 1, count);
        set_field(w, 2, w->size - start);
    } else {
        print(w, " %s\n", types + count);
    }
    if (!types[count]) end_record(w);
}

static void close_record(writer *w) {
    if (w->version) put_empty_header(w);
    if (!w->version) print(w, "}\n");
    end_record(w);
}

/* ---- A skinned triangle --------------------------------------------------------------------- */

enum { GROUP = 1, PARENT, BODY, BONE, GEOMETRY, SKIN, CLUSTER };

typedef struct variant {
    bool geometric;     /* the vertices are moved by (0, 0, 3) within their node */
    bool link_is_first; /* in the cluster */
} variant;

static void put_node(writer *w, int id, const char *name, int x, int y, int z, bool geometric) {
    record(w, "Model", "LSS{", id, name, "Null");
    record(w, "Version", "I", 232);
    record(w, "Properties70", "{");
    record(w, "P", "SSSSDDD", "Lcl Translation", "Lcl Translation", "", "A", x, y, z);
    record(w, "P", "SSSSDDD", "Lcl Rotation", "Lcl Rotation", "", "A", 0, 0, 90);
    if (geometric) record(w, "P", "SSSSDDD", "GeometricTranslation", "Vector3D", "", "", 0, 0, 3);
    close_record(w);
    close_record(w);
}

/* When they were bound, the bone was at (0, 1, 0), and the mesh at (4, 0, 0) and twice its size.
 * Every node has moved since. */
static void put_skin(writer *w, variant how) {
    static const double to_bone[16] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 4, -1, 0, 1};
    static const double to_world[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    record(w, "Deformer", "LSS{", SKIN, "skin", "Skin");
    record(w, "Version", "I", 101);
    close_record(w);
    record(w, "Deformer", "LSS{", CLUSTER, "cluster", "Cluster");
    record(w, "Indexes", "i", 3, (double[]){0, 1, 2});
    record(w, "Weights", "d", 3, (double[]){1, 1, 1});
    if (how.link_is_first) record(w, "TransformLink", "d", 16, to_world);
    record(w, "Transform", "d", 16, to_bone);
    if (!how.link_is_first) record(w, "TransformLink", "d", 16, to_world);
    close_record(w);
}

static const char *write_fbx(uint32_t version, variant how) {
    writer file = {.version = version}, *w = &file;
    if (version) put(w, "Kaydara FBX Binary  \0\x1a", 23);
    if (version) put(w, &version, 4);
    record(w, "FBXHeaderExtension", "{");
    record(w, "FBXVersion", "I", 7400);
    close_record(w);
    record(w, "GlobalSettings", "{");
    record(w, "Properties70", "{");
    record(w, "P", "SSSSD", "UnitScaleFactor", "double", "Number", "", 200);
    close_record(w);
    close_record(w);

    record(w, "Objects", "{");
    put_node(w, GROUP, "group", 1, 2, 3, false);
    put_node(w, PARENT, "parent", 5, 6, 7, how.geometric);
    put_node(w, BODY, "body", 8, 9, 10, how.geometric);
    put_node(w, BONE, "bone", 0, 10, 0, false);
    record(w, "Geometry", "LSS{", GEOMETRY, "triangle", "Mesh");
    record(w, "Vertices", "d", 9, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    record(w, "PolygonVertexIndex", "i", 3, (double[]){0, 1, -3});
    close_record(w);
    put_skin(w, how);
    close_record(w);

    static const int parents[][2] = {{GROUP, 0},      {PARENT, GROUP},  {BODY, PARENT},
                                     {BONE, 0},       {GEOMETRY, BODY}, {SKIN, GEOMETRY},
                                     {CLUSTER, SKIN}, {BONE, CLUSTER}};
    record(w, "Connections", "{");
    for (size_t i = 0; i < RS_COUNT_OF(parents); i++)
        record(w, "C", "SLL", "OO", parents[i][0], parents[i][1]);
    close_record(w);
    if (version) put_empty_header(w);
    return scratch_file("skin.fbx", w->data, w->size);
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
