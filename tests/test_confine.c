/* Which files a model may open. Every file here, inside or outside, is in the scratch folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/gltf_fixture.h"
#include "support/samples.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl brick\nf 1/1 2/1 3/1\n"
#define GLTF(uri, more)                                                                            \
    "{'asset':{'version':'2.0'},'nodes':[{'mesh':0}],'accessors':[" TRIANGLE_ACCESSOR "],"         \
    "'bufferViews':[{'buffer':0,'byteLength':36}],'buffers':[{'byteLength':36,'uri':'" uri         \
    "'}]," more "}"
#define WITH_IMAGE                                                                                 \
    WITH_MATERIAL("'emissiveTexture':{'index':0}")                                                 \
    ",'textures':[{'source':0}],'images':[{'uri':'@'}]"
#define SCENE(more) "{'version':1,'objects':[{'shape':'box'}]," more "}"

/* A place where a format names another file. @ stands for the reference. */
typedef struct referrer {
    const char *name, *text, *target;
    const char *model; /* that is loaded, if not `name` */
} referrer;

static const referrer referrers[] = {
    {"in/a.gltf", GLTF("@", ONE_PRIMITIVE("'attributes':{'POSITION':0}")), "skinned.bin", NULL},
    {"in/a.gltf", GLTF("skinned.bin", WITH_IMAGE), "dots.png", NULL},
    {"in/c.obj", "mtllib @\n" TRIANGLE, "parts.mtl", NULL},
    {"in/a.mtl", "newmtl brick\nmap_Kd @\n", "dots.png", "in/b.obj"},
    {"in/a.mtl", "newmtl brick\nmap_Kd @\n", "dots.png", "in/b.json"},
    {"in/a.ply",
     "ply\nformat ascii 1.0\ncomment TextureFile @\nelement vertex 3\nproperty float x\n"
     "property float y\nproperty float z\nproperty float s\nproperty float t\nelement face 1\n"
     "property list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 "
     "2\n",
     "dots.png", NULL},
    {"in/a.json", "{'version':1,'objects':[{'model':'@'}]}", "parts.obj", NULL},
    {"in/a.json", SCENE("'materials':{'m':{'textures':{'normal':'@'}}}"), "dots.png", NULL},
    {"in/a.json", SCENE("'environment':{'file':'@'}"), "rows.hdr", NULL},
};

#define FOR_EACH_REFERRER(each)                                                                    \
    for (const referrer *(each) = referrers; (each) < referrers + RS_COUNT_OF(referrers); (each)++)

static void fill_folder(const char *folder) {
    for (size_t i = 0; i < sample_count; i++) {
        rs_bytes file;
        assert_true(rs_file_map(sample_path(samples[i].name), &file, NULL));
        char name[256];
        (void)snprintf(name, sizeof name, "%s/%s", folder, samples[i].name);
        scratch_file(name, file.data, file.size);
        rs_file_unmap(&file);
    }
}

static int make_folders(void **state) {
    (void)state;
    const char *const folders[] = {"in", "in/sub", "in-not", "out"};
    for (size_t i = 0; i < RS_COUNT_OF(folders); i++) fill_folder(folders[i]);
    scratch_text("in/b.obj", "mtllib a.mtl\n" TRIANGLE);
    scratch_text("in/b.json", "{\"version\":1,\"objects\":[{\"model\":\"b.obj\"}]}");
    const char *const links[][2] = {{"in/door", "../out"},
                                    {"in/sub/up", ".."},
                                    {"in/chain", "sub/up/door"},
                                    {"in/void", "../absent"},
                                    {"in/loop", "loop"},
                                    {"in/rooted", scratch_path("out")},
                                    {"in/leak.png", "../out/dots.png"},
                                    {"alias", "in"}};
    for (size_t i = 0; i < RS_COUNT_OF(links); i++)
        assert_int_equal(symlink(links[i][1], scratch_path(links[i][0])), 0);
    return 0;
}

static void count_warning(void *user, const char *message) {
    load_result *result = user;
    result->warning_count++;
    (void)snprintf(result->warnings, sizeof result->warnings, "%s", message);
}

/* Its scene says only whether there was one. */
static load_result try_reference(const referrer *from, const char *folder, const char *name,
                                 bool confine) {
    const char *at = strchr(from->text, '@');
    char text[2048];
    (void)snprintf(text, sizeof text, "%.*s%s%s%s", (int)(at - from->text), from->text, folder,
                   name, at + 1);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    scratch_text(from->name, text);
    load_result result = {0};
    const rs_load_options options = {
        .on_warning = count_warning, .user = &result, .confine = confine};
    rs_scene_destroy(
        rs_scene_load(scratch_path(from->model ? from->model : from->name), &options, &result.err));
    return result;
}

static void assert_followed(load_result result) {
    assert_string_equal(result.err.message, "");
    assert_string_equal(result.warnings, "");
}

static void assert_confined(load_result result) {
    assert_contains(result.err.message, "confined to the model's folder");
    assert_int_equal(result.err.status, RS_ERR_IO);
    assert_int_equal(result.warning_count, 0);
}

static void a_way_out_is_followed_unless_confined(void **state) {
    (void)state;
    const char *const ways[] = {"../out/", "sub/../../out/",     "../in-not/",       "../in/",
                                "door/",   "door/../in/",        "sub/up/../out/",   "chain/",
                                "rooted/", scratch_path("out/"), scratch_path("in/")};
    FOR_EACH_REFERRER(from) {
        for (size_t i = 0; i < RS_COUNT_OF(ways); i++) {
            assert_followed(try_reference(from, ways[i], from->target, false));
            assert_confined(try_reference(from, ways[i], from->target, true));
        }
    }
}

static void a_way_that_stays_inside_is_followed(void **state) {
    (void)state;
    const char *const ways[] = {"", "./", "sub//", "sub/../", "sub/up/", "sub/up/sub/"};
    FOR_EACH_REFERRER(from) {
        for (size_t i = 0; i < RS_COUNT_OF(ways); i++)
            assert_followed(try_reference(from, ways[i], from->target, true));
    }
    rs_error err;
    rs_scene *scene =
        rs_scene_load(scratch_path("alias/scene.json"), &(rs_load_options){.confine = true}, &err);
    assert_ok(scene, &err);
    rs_scene_destroy(scene);
}

static void other_spellings_do_not_get_out(void **state) {
    (void)state;
    const referrer *gltf = &referrers[1], *mtl = &referrers[3];
    assert_confined(try_reference(gltf, "%2e%2e%2fout/", "dots.png", true));
    assert_confined(try_reference(mtl, "..\\out\\", "dots.png", true));
    assert_confined(try_reference(mtl, "", "leak.png", true));
    assert_followed(try_reference(mtl, "SUB\\", "Dots.png", true));
    assert_followed(try_reference(mtl, "", "LEAK.png", false));
    assert_contains(try_reference(mtl, "", "LEAK.png", true).warnings, "No such file");
    assert_confined(try_reference(mtl, "loop/", "dots.png", true));
}

static void the_outcome_does_not_tell_what_is_outside(void **state) {
    (void)state;
    const char *const ways[] = {
        "../out/",           "../OUT/",           "door/", "DOOR/", "void/", "absent/door/",
        "absent/../../out/", scratch_path("out/")};
    FOR_EACH_REFERRER(from) {
        char name[64];
        (void)snprintf(name, sizeof name, "secret%s", strchr(from->target, '.'));
        char outside[80];
        (void)snprintf(outside, sizeof outside, "out/%s", name);
        for (size_t i = 0; i < RS_COUNT_OF(ways); i++) {
            const load_result without = try_reference(from, ways[i], name, true);
            const char *path = scratch_text(outside, "<html>");
            const load_result with = try_reference(from, ways[i], name, true);
            assert_int_equal(remove(path), 0);
            assert_true(with.err.status != RS_OK || with.warning_count > 0);
            assert_string_equal(with.err.message, without.err.message);
            assert_string_equal(with.warnings, without.warnings);
        }
    }
}

static void assert_told(load_result result, const char *part) {
    assert_contains(result.err.status == RS_OK ? result.warnings : result.err.message, part);
}

static void urls_pipes_and_folders_are_named_as_such(void **state) {
    (void)state;
    assert_int_equal(mkfifo(scratch_path("in/pipe"), 0600), 0);
    FOR_EACH_REFERRER(from) {
        assert_told(try_reference(from, "file://", scratch_path("absent"), false), "not URLs");
        assert_told(try_reference(from, "", "pipe", false), "not a regular file");
        assert_told(try_reference(from, "", "sub", false), "a folder");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_way_out_is_followed_unless_confined),
        cmocka_unit_test(a_way_that_stays_inside_is_followed),
        cmocka_unit_test(other_spellings_do_not_get_out),
        cmocka_unit_test(the_outcome_does_not_tell_what_is_outside),
        cmocka_unit_test(urls_pipes_and_folders_are_named_as_such),
    };
    return cmocka_run_group_tests(tests, make_folders, NULL);
}
