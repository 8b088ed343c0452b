/* Which files a model may open. Every file here, inside or outside, is in the scratch folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "io/files/sandbox.h"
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
        assert_true(rs_file_read(sample_path(samples[i].name), &file, NULL));
        char name[256];
        (void)snprintf(name, sizeof name, "%s/%s", folder, samples[i].name);
        scratch_file(name, file.data, file.size);
        rs_file_free(&file);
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
static load_result try_with(const referrer *from, const char *folder, const char *name,
                            rs_load_options options) {
    const char *at = strchr(from->text, '@');
    char text[2048];
    (void)snprintf(text, sizeof text, "%.*s%s%s%s", (int)(at - from->text), from->text, folder,
                   name, at + 1);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    scratch_text(from->name, text);
    load_result result = {0};
    options.on_warning = count_warning;
    options.user = &result;
    rs_scene_destroy(
        rs_scene_load(scratch_path(from->model ? from->model : from->name), &options, &result.err));
    return result;
}

static load_result try_reference(const referrer *from, const char *folder, const char *name,
                                 bool confine) {
    return try_with(from, folder, name, (rs_load_options){.confine = confine});
}

static load_result try_allowing(const referrer *from, const char *folder, const char *name,
                                const char *allowed) {
    const char *const allow[] = {scratch_path("in-not"), scratch_path(allowed)};
    return try_with(from, folder, name, (rs_load_options){.allow = allow, .allow_count = 2});
}

/* Copies the referrer's target into `folder`, under a name that the model's folder lacks. */
static const char *plant(const referrer *from, const char *folder) {
    static char path[256];
    (void)snprintf(path, sizeof path, "%s/only%s", folder, strchr(from->target, '.'));
    rs_bytes file;
    assert_true(rs_file_read(sample_path(from->target), &file, NULL));
    scratch_file(path, file.data, file.size);
    rs_file_free(&file);
    return strrchr(path, '/') + 1;
}

static bool is_scene_file(const referrer *from) {
    return strstr(from->name, ".json");
}

static void make_link(const char *name, const char *target) {
    assert_int_equal(remove(scratch_text(name, "")), 0); /* for its folders */
    assert_int_equal(symlink(target, scratch_path(name)), 0);
}

/* A buffer is an error, and a model does without anything else. */
static void assert_refused(const referrer *from, load_result result, const char *folder) {
    char advice[512], *real = realpath(scratch_path(folder), NULL);
    (void)snprintf(advice, sizeof advice, "--allow %s (allow= in Python)", real);
    free(real);
    assert_int_equal(result.err.status, from == referrers ? RS_ERR_IO : RS_OK);
    assert_contains(from == referrers ? result.err.message : result.warnings, advice);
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

static void a_model_leaves_its_folder_only_where_allowed(void **state) {
    (void)state;
    const char *const ways[] = {"../out/",
                                "sub/../../out/",
                                "door/",
                                "sub/up/../out/",
                                "chain/",
                                "rooted/",
                                "absent/../../out/",
                                scratch_path("out/"),
                                "..\\\\out\\\\",
                                "DOOR/"};
    FOR_EACH_REFERRER(from) {
        const char *name = plant(from, "out");
        if (is_scene_file(from)) {
            assert_followed(try_reference(from, "../out/", name, false));
            continue;
        }
        for (size_t i = 0; i < RS_COUNT_OF(ways); i++) {
            assert_refused(from, try_reference(from, ways[i], name, false), "out");
            assert_followed(try_allowing(from, ways[i], name, "out"));
            assert_followed(try_allowing(from, ways[i], name, "in/door/"));
        }
        assert_refused(from, try_reference(from, "../in-not/", plant(from, "in-not"), false),
                       "in-not");
    }
    assert_contains(try_allowing(referrers, "", "skinned.bin", "absent").err.message,
                    "cannot allow");
}

static void sibling_folders_serve_images_only(void **state) {
    (void)state;
    make_link("images", "out");
    FOR_EACH_REFERRER(from) {
        if (is_scene_file(from)) continue;
        const char *name = plant(from, "Textures/deep");
        if (strstr(from->target, ".png"))
            assert_followed(try_reference(from, "../textures/deep/", name, false));
        else
            assert_refused(from, try_reference(from, "../Textures/deep/", name, false),
                           "Textures/deep");
        assert_refused(from, try_reference(from, "../images/", plant(from, "out"), false), "out");
        assert_refused(from, try_reference(from, "../maps2/", plant(from, "maps2"), false),
                       "maps2");
    }
}

static rs_status load_linked(const char *tree, const char *to_store, const char *store) {
    const char *const names[][2] = {{"m.gltf", "1f"}, {"m.bin", "2e"}};
    char path[256], target[256];
    (void)snprintf(path, sizeof path, "%s/1f", store);
    char text[] = GLTF("m.bin", ONE_PRIMITIVE("'attributes':{'POSITION':0}"));
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    scratch_text(path, text);
    (void)snprintf(path, sizeof path, "%s/2e", store);
    scratch_file(path, (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    for (int i = 1; i >= 0; i--) {
        (void)snprintf(path, sizeof path, "%s/%s", tree, names[i][0]);
        (void)snprintf(target, sizeof target, "%s/%s", to_store, names[i][1]);
        make_link(path, target);
    }
    rs_error err = {0};
    rs_scene_destroy(rs_scene_load(scratch_path(path), NULL, &err));
    return err.status;
}

static void links_reach_the_store_of_their_own_tree_and_no_other(void **state) {
    (void)state;
    assert_int_equal(load_linked("models--a--b/snapshots/r", "../../blobs", "models--a--b/blobs"),
                     RS_OK);
    assert_int_equal(
        load_linked("repo/sub", "../.git/annex/objects/x", "repo/.git/annex/objects/x"), RS_OK);
    assert_int_equal(load_linked("nix/store/a", "../b", "nix/store/b"), RS_OK);
    assert_int_equal(load_linked("upload", "../models--a--b/blobs", "models--a--b/blobs"),
                     RS_ERR_IO);
    assert_int_equal(load_linked("site/snapshots/r", "../../blobs", "site/blobs"), RS_ERR_IO);
    assert_int_equal(
        load_linked("repo2", "../repo/.git/annex/objects/x", "repo/.git/annex/objects/x"),
        RS_ERR_IO);
    assert_int_equal(load_linked("farm", "../private", "private"), RS_ERR_IO);
}

/* The open is given a path that was checked before one of its folders became a link. */
static void a_link_swapped_in_after_the_check_leads_nowhere(void **state) {
    (void)state;
    const char *path = scratch_text("in/swapped/dots.png", ""), *name;
    rs_folder folder;
    assert_true(rs_folder_open(&folder, scratch_path("in/a.gltf"), NULL));
    const rs_sandbox sandbox = {.model = &folder};
    char real[PATH_MAX];
    assert_int_equal(rs_sandbox_check(&sandbox, path, 0, real), RS_PATH_INSIDE);
    assert_int_equal(rename(scratch_path("in/swapped"), scratch_path("in/former")), 0);
    make_link("in/swapped", "../out");
    assert_int_equal(rs_sandbox_open_parent(&sandbox, real, &name), -1);
    const rs_file_place last = {folder.descriptor, "leak.png", .path = "leak.png"};
    assert_false(rs_file_read_at(last, RS_NO_PROGRESS, &(rs_bytes){0}, &(struct stat){0}, NULL));
    rs_folder_close(&folder);
}

/* The name is in the model's folder too, which is where a refused path falls back to. */
static void a_way_out_fails_a_confined_load(void **state) {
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
    assert_refused(mtl, try_reference(mtl, "", "LEAK.png", false), "out");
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
        for (size_t i = 0; i < 2 * RS_COUNT_OF(ways); i++) {
            const bool confine = i % 2 || is_scene_file(from);
            const load_result without = try_reference(from, ways[i / 2], name, confine);
            const char *path = scratch_text(outside, "<html>");
            const load_result with = try_reference(from, ways[i / 2], name, confine);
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
        cmocka_unit_test(a_model_leaves_its_folder_only_where_allowed),
        cmocka_unit_test(sibling_folders_serve_images_only),
        cmocka_unit_test(links_reach_the_store_of_their_own_tree_and_no_other),
        cmocka_unit_test(a_link_swapped_in_after_the_check_leads_nowhere),
        cmocka_unit_test(a_way_out_fails_a_confined_load),
        cmocka_unit_test(a_way_that_stays_inside_is_followed),
        cmocka_unit_test(other_spellings_do_not_get_out),
        cmocka_unit_test(the_outcome_does_not_tell_what_is_outside),
        cmocka_unit_test(urls_pipes_and_folders_are_named_as_such),
    };
    return cmocka_run_group_tests(tests, make_folders, NULL);
}
