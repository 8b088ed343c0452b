/* What a load says of the files that it met, and how it copes with their number and their changes.
 */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "support/gltf_fixture.h"
#include "support/samples.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"

static rs_scene *load(const char *path) {
    rs_error err;
    rs_scene *scene = rs_scene_load(path, NULL, &err);
    assert_ok(scene, &err);
    return scene;
}

static void copy_image(const char *name) {
    rs_bytes file;
    assert_true(rs_file_read(sample_path("dots.png"), &file, NULL));
    scratch_file(name, file.data, file.size);
    rs_file_free(&file);
}

static rs_reference_info listed(const rs_scene *scene, const char *name) {
    rs_reference_info info, found = {0};
    int count = 0;
    for (uint32_t i = 0; rs_scene_reference(scene, i, &info); i++)
        if (strcmp(info.path, scratch_path(name)) == 0) found = info, count++;
    if (count != 1) fail_msg("%s is listed %d times", name, count);
    return found;
}

static void every_path_is_listed_once_with_its_state(void **state) {
    (void)state;
    copy_image("obj/wood.png");
    copy_image("obj/shine.png");
    scratch_text("obj/lfs.png", "version https://git-lfs.github.com/spec/v1\n");
    scratch_text("obj/damaged.png", "\x89PNG\r\n\x1a\n");
    scratch_text("obj/m.mtl",
                 "newmtl a\nmap_Kd wood.png\nmap_Ke lfs.png\nmap_d damaged.png\n"
                 "norm art/absent.png\nmap_Pr ../out/x.png\nmap_Ks -s 1 1 1 SHINE.png\n"
                 "newmtl idle\nmap_Kd idle.png\nmap_d wood.png\n");
    rs_scene *scene = load(scratch_text("obj/m.obj", "mtllib m.mtl\n" TRIANGLE));
    const struct {
        const char *name;
        rs_reference_state state;
        bool opened;
    } expected[] = {{"obj/m.obj", RS_REFERENCE_READ, true},
                    {"obj/m.mtl", RS_REFERENCE_READ, true},
                    {"obj/wood.png", RS_REFERENCE_READ, true},
                    {"obj/lfs.png", RS_REFERENCE_UNUSABLE, true},
                    {"obj/damaged.png", RS_REFERENCE_UNUSABLE, true},
                    {"obj/art/absent.png", RS_REFERENCE_MISSING, false},
                    {"obj/absent.png", RS_REFERENCE_MISSING, false},
                    {"obj/../out/x.png", RS_REFERENCE_REFUSED, false},
                    {"obj/x.png", RS_REFERENCE_MISSING, false},
                    {"obj/shine.png", RS_REFERENCE_UNUSED, false},
                    {"obj/idle.png", RS_REFERENCE_UNUSED, false}};
    for (size_t i = 0; i < RS_COUNT_OF(expected); i++) {
        const rs_reference_info info = listed(scene, expected[i].name);
        assert_int_equal(info.state, expected[i].state);
        assert_int_equal(info.opened, expected[i].opened);
        struct stat status = {0};
        if (info.opened) assert_int_equal(stat(info.path, &status), 0);
        assert_int_equal(info.size, status.st_size);
        assert_int_equal(info.modified_ns,
                         status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
        assert_true(info.device == status.st_dev && info.inode == status.st_ino);
    }
    rs_scene_destroy(scene);
}

static void each_reader_lists_what_it_does_not_use(void **state) {
    (void)state;
    const char *const models[][2] = {
        {"m.gltf",
         "{'asset':{'version':'2.0'},'nodes':[{'mesh':0}],'accessors':[" TRIANGLE_ACCESSOR "],"
         "'bufferViews':[{'buffer':0,'byteLength':36}],'buffers':[{'byteLength':36,'uri':'m.bin'}],"
         "'images':[{'uri':'%69dle.png'}]," ONE_PRIMITIVE("'attributes':{'POSITION':0}") "}"},
        {"m.ply", "ply\nformat ascii 1.0\ncomment TextureFile idle.png\nelement vertex 1\n"
                  "property float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n"},
        {"m.ase",
         "*3DSMAX_ASCIIEXPORT 200\n*MATERIAL_LIST {\n*MATERIAL_COUNT 1\n*MATERIAL 0 {\n"
         "*MATERIAL_NAME 'a'\n*MAP_SPECULAR {\n*MAP_CLASS 'Bitmap'\n*BITMAP 'idle.png'\n}\n}\n}\n"
         "*GEOMOBJECT {\n*NODE_NAME 'n'\n*MESH {\n*MESH_NUMVERTEX 3\n*MESH_NUMFACES 1\n"
         "*MESH_VERTEX_LIST {\n*MESH_VERTEX 0 0 0 0\n*MESH_VERTEX 1 1 0 0\n*MESH_VERTEX 2 0 1 "
         "0\n}\n"
         "*MESH_FACE_LIST {\n*MESH_FACE 0: A: 0 B: 1 C: 2\n}\n}\n*MATERIAL_REF 0\n}\n"}};
    scratch_file("m.bin", (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) {
        if (!rs_can_load(models[i][0])) continue;
        char text[1024];
        (void)snprintf(text, sizeof text, "%s", models[i][1]);
        for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
        rs_scene *scene = load(scratch_text(models[i][0], text));
        assert_int_equal(listed(scene, "idle.png").state, RS_REFERENCE_UNUSED);
        rs_scene_destroy(scene);
    }
}

/* ---- Files that change ---------------------------------------------------------------------- */

typedef struct shrinker {
    const char *path;
    double after; /* this fraction of the load */
} shrinker;

static bool shrink(void *user, double fraction) {
    const shrinker *self = user;
    return fraction <= self->after || truncate(self->path, 0) == 0;
}

static rs_scene *load_shrinking(double after, rs_error *err) {
    shrinker plan = {scratch_path("large.obj"), after};
    FILE *file = fopen(plan.path, "w");
    assert_non_null(file);
    for (int i = 0; i < 12000; i++) assert_int_equal(fprintf(file, "#%998s\n", ""), 1000);
    assert_true(fputs(TRIANGLE, file) >= 0 && fclose(file) == 0);
    return rs_scene_load(plan.path, &(rs_load_options){.on_progress = shrink, .user = &plan}, err);
}

static void a_file_that_shrinks_is_an_error_until_it_has_been_read(void **state) {
    (void)state;
    rs_error err;
    assert_null(load_shrinking(0, &err));
    assert_contains(err.message, "large.obj: it changed while it was read");
    rs_scene *scene = load_shrinking(0.021, &err);
    assert_ok(scene, &err);
    assert_int_equal(rs_scene_describe(scene).triangles, 1);
    rs_scene_destroy(scene);
}

static void a_file_larger_than_memory_is_refused(void **state) {
    (void)state;
    const char *path = scratch_text("sparse.stl", "");
    if (truncate(path, (off_t)rs_host_memory_bytes() + 1) != 0) skip();
    rs_error err;
    assert_null(rs_scene_load(path, NULL, &err));
    assert_contains(err.message, "do not fit in memory");
}

/* The names lie among megabytes that are given back once they are parsed. */
static load_result load_large(const char *name, const char *start, const char *middle,
                              const char *end) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(start, file) >= 0);
    for (int i = 0; i < 12000; i++)
        assert_true(fprintf(file, "%s%999s\n", i == 6000 ? middle : "", "") >= 1000);
    assert_true(fputs(end, file) >= 0 && fclose(file) == 0);
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    return result;
}

#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "                      \
    "0\nendloop\nendfacet\n"

static void a_large_file_keeps_its_names_and_line_numbers(void **state) {
    (void)state;
    load_result result = load_large("large.obj", "v 0 0 \\\n0\nv 1 0 0\nv 0 1 0\n",
                                    "o keel\nusemtl teak\n", "f 1 2 3\n");
    assert_contains(result.warnings, "line 6006: material \"teak\"");
    assert_string_equal(result.scene->instances.items[0].name, "keel");
    rs_scene_destroy(result.scene);

    result = load_large("large.stl", "solid bow\n" FACET "endsolid\n", "solid stern\n",
                        FACET "endsolid\n");
    assert_string_equal(result.scene->instances.items[1].name, "stern");
    rs_scene_destroy(result.scene);

    result = load_large("large.ply",
                        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                        "property float y\nproperty float z\nelement face 1\n"
                        "property list uchar int vertex_indices\nelement edge 1\n"
                        "property int vertex1\nproperty int vertex2\nend_header\n0 0 0\n1 0 0\n",
                        "0 1 0\n", "3 0 1 2\n0 2\n");
    assert_int_equal(result.scene->instances.count, 2);
    rs_scene_destroy(result.scene);
}

/* ---- Large folders -------------------------------------------------------------------------- */

/* Loads a model whose library is missing, and one that names its own in another letter case, in a
 * folder of `count` files. Returns the least CPU time of several rounds. */
static double seconds_in_folder_of(int count) {
    char name[64];
    (void)snprintf(name, sizeof name, "%d/found.mtl", count);
    const char *library = scratch_text(name, "newmtl a\n");
    (void)snprintf(name, sizeof name, "%d/m.obj", count);
    const char *path = scratch_text(name, "mtllib absent.mtl FOUND.mtl\n" TRIANGLE);
    for (int i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "%d/%d", count, i);
        assert_int_equal(link(library, scratch_path(name)), 0);
    }
    rs_scene_destroy(load(path));
    struct stat folder;
    (void)snprintf(name, sizeof name, "%d", count);
    assert_int_equal(stat(scratch_path(name), &folder), 0);
    usleep(folder.st_ctim.tv_nsec ? 30000 : 2100000); /* until the folder's time can be trusted */
    double least = 1e9;
    for (int round = 0; round < 10; round++) {
        const clock_t start = clock();
        for (int i = 0; i < 10; i++) rs_scene_destroy(load(path));
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < least) least = seconds;
    }
    return least;
}

static void a_search_costs_the_same_in_a_large_folder_and_sees_new_files(void **state) {
    (void)state;
    assert_true(seconds_in_folder_of(5000) < 4 * seconds_in_folder_of(100));
    scratch_text("5000/ABSENT.MTL", "newmtl a\n");
    rs_scene *scene = load(scratch_path("5000/m.obj"));
    assert_int_equal(listed(scene, "5000/ABSENT.MTL").state, RS_REFERENCE_READ);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_is_listed_once_with_its_state),
        cmocka_unit_test(each_reader_lists_what_it_does_not_use),
        cmocka_unit_test(a_file_that_shrinks_is_an_error_until_it_has_been_read),
        cmocka_unit_test(a_file_larger_than_memory_is_refused),
        cmocka_unit_test(a_large_file_keeps_its_names_and_line_numbers),
        cmocka_unit_test(a_search_costs_the_same_in_a_large_folder_and_sees_new_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
