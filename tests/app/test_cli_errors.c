/* Wrong usage, bad input and unwritable output: one message, the right status, and no damage. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/process.h"
#include "support/saved.h"

enum { FAILED = 1, USAGE = 2 };

static const char triangle_obj[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

static int write_inputs(void **state) {
    (void)state;
    scratch_text("triangle.obj", triangle_obj);
    scratch_text("out/kept.png", "old");
    return 0;
}

static void assert_outputs_untouched(void) {
    assert_saved_text("out/kept.png", "old");
    assert_int_equal(count_saved("out"), 1);
}

/* The input is missing, so a status of 2 shows that nothing was loaded. */
static void bad_values_are_refused_before_loading(void **state) {
    (void)state;
    const char *const cases[][10] = {
        {"--size", "0x10", "10", "10x", "x10", "-1x5", "16385x1", "4294967297x1", "2x2x2", "1.5x2"},
        {"--samples", "0", "2", "16", "4.0", "four"},
        {"--eye", "1,2", "1,2,3,4", "1,2,", "a,b,c", "nan,0,0", "1e999,0,0", "1;2;3"},
        {"--target", "1"},
        {"--up", "0,0,0"},
        {"--azimuth", "inf", "12deg"},
        {"--elevation", "90.1", "-91"},
        {"--fov", "0", "180", "-45", "nan", "45,5"},
        {"--ortho", "0", "-1"},
        {"--near", "0", "-1"},
        {"--far", "0", "inf"},
        {"--exposure", "0", "-1", "1e-60", "1e60"},
        {"--background", "red", "#12345", "#1234567", "#12345g"},
        {"--shading", "pb", "pbr|unlit"},
        {"--model-up", "x", "-z"},
        {"--env", "sunny"},
        {"--tonemap", "filmic"},
        {"--cull", "front"},
        {"--backend", "gl"},
        {"--device", "-1", "4294967296", "a"},
        {"--threads", "0", "-2"},
        {"--flow-to", "next", "-1", "nan"},
        {"--hide"},
        {"--camera"},
        {"--depth"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const char *flag = cases[i][0], *start = "render missing.obj -o out/kept.png";
        assert_refused(run_rastrum("%s %s", start, flag), USAGE, "needs a value");
        assert_refused(run_rastrum("%s %s --cull none", start, flag), USAGE, "needs a value");
        assert_refused(run_rastrum("%s %s ''", start, flag), USAGE, flag);
        for (size_t k = 1; k < RS_COUNT_OF(cases[i]) && cases[i][k]; k++)
            assert_refused(run_rastrum("%s %s %s", start, flag, cases[i][k]), USAGE, flag);
    }
    assert_outputs_untouched();
}

static void wrong_usage_names_the_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "no command"},
        {"paint a.obj", "'paint' is not a command"},
        {"render -o x.png", "needs a file"},
        {"render a.obj", "needs an output"},
        {"render a.obj -o", "-o needs a value"},
        {"render a.obj -o x.png --sise 4x4", "--sise is an unknown flag"},
        {"render a.obj -o x.png --siz 4x4", "--siz is an unknown flag"},
        {"render a.obj -o x.png -q", "-q is an unknown flag"},
        {"render a.obj -o x.png --seconds 3", "--seconds does not apply"},
        {"render a.obj -o x.png --fov 30 --ortho 2", "--fov and --ortho"},
        {"render a.obj -o x.png --eye 1,2,3 --azimuth 2", "--eye and --azimuth"},
        {"render a.obj -o x.png --camera 0 --elevation 2", "--camera and --elevation"},
        {"render a.obj -o x.png --eye 0,0,0 --target 0,0,0", "eye and target"},
        {"render a.obj -o x.png --near 2 --far 1", "near"},
        {"render a.obj -o x.bmp", "save colour as .png, .jpg or .npy"},
        {"render a.obj --albedo x.png", "save albedo as .npy or .exr"},
        {"render a.obj --flow x.npy", "needs a second moment"},
        {"render a.obj --flow x.npy --flow-to next-view", "needs --turntable or --views"},
        {"render a.obj -o x.png --flow-to 1", "only to the flow output"},
        {"render a.obj --attribute x.npy", "needs --vertex-values"},
        {"render a.obj -o x.png --vertex-values v.npy", "only to the attribute output"},
        {"render a.obj --attribute v.npy --vertex-values ./v.npy", "overwrite the input ./v.npy"},
        {"render a.obj -o x.png --background x.png", "overwrite the input x.png"},
        {"render a.obj --mask x.png --camera-normals x.png", "both write"},
        {"render a.obj -o x.png --views-up z", "needs --views"},
        {"render a.obj -o x.png --blender-cameras", "needs --save-cameras"},
        {"batch in -o out --outputs flow", "needs a second moment"},
        {"batch in -o out --outputs uv.png", "save texture coordinates as"},
        {"batch in -o out --outputs camera_normals,camera-normals", "twice"},
        {"render a.obj -o x.jpg --background transparent", "no transparency"},
        {"render a.obj --depth x.npy --depth-scale 10", "--depth-scale applies only"},
        {"render a.obj -o x.png --turntable 2", "{view:03}"},
        {"render a.obj -o {frame}{view}.png --turntable 12 --frames 12", "runs two numbers"},
        {"render a.obj -o {view}.png --views v.json --fov 30", "--views and --fov"},
        {"render a.obj -o - --depth -", "both write to -"},
        {"render a.obj -o /dev/stdout --depth -", "both write to -"},
        {"render a.obj --ids x.npy --depth ./x.npy", "both write"},
        {"info", "needs a file"},
        {"info a.obj -o x.png", "-o does not apply"},
        {"info a.obj --size 4x4", "--size does not apply"},
        {"info a.obj --json=x.json", "--json takes no value"},
        {"devices a.obj", "takes no file"},
        {"devices --json", "--json does not apply"},
        {"profile a.obj --depth x.npy", "--depth does not apply"},
        {"profile a.obj --frames 0", "--frames"},
        {"profile a.obj --frames 3 --seconds 1", "--frames and --seconds"},
        {"profile a.obj --interval 0", "number of seconds"},
        {"profile a.obj --plot x.png", "writes .svg"},
        {"profile a.obj --json x.json --trace x.json", "both write"},
        {"profile a.obj --pass shade", "full|visibility"},
        {"profile a.obj --json", "--json needs a value"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_refused(run_rastrum("%s", cases[i][0]), USAGE, cases[i][1]);
}

static void input_is_never_overwritten(void **state) {
    (void)state;
    assert_int_equal(symlink("triangle.obj", scratch_path("alias.png")), 0);
    assert_refused(run_rastrum("render triangle.obj -o alias.png"), USAGE, "overwrite the input");
    assert_refused(run_rastrum("profile triangle.obj --json ./triangle.obj"), USAGE, "overwrite");
    assert_saved_text("triangle.obj", triangle_obj);
}

static void file_that_an_input_names_is_never_overwritten(void **state) {
    (void)state;
    const char material[] = "newmtl paint\nmap_Kd paint.png\n";
    scratch_text("paints", material);
    scratch_text("painted.obj",
                 "mtllib paints\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    assert_status(run_rastrum("render triangle.obj --size 3x2 -o paint.png"), 0);
    const outcome texture = run_rastrum("render painted.obj --backend cpu --size 4x4 -o paint.png");
    assert_refused(texture, FAILED, "overwrite the input");
    free(read_saved_png("paint.png", 3, 2));
    assert_refused(run_rastrum("profile painted.obj --backend cpu --csv paints"), FAILED,
                   "overwrite the input");
    assert_saved_text("paints", material);
}

static void bad_input_is_named_and_damages_no_output(void **state) {
    (void)state;
    scratch_text("cut.gltf", "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{");
    scratch_file("cut.glb", "glTF\2\0\0\0\0\4\0\0\x40\0\0\0JSON{\"as", 24);
    scratch_text("cut.json", "{\"version\": 1, ");
    scratch_text("index.obj", "v 0 0 0\nf 1 2 3\n");
    scratch_text("folder.obj/file", "");
    const char *const inputs[] = {"missing.obj", "cut.gltf",  "cut.glb",
                                  "cut.json",    "index.obj", "folder.obj"};
    for (size_t i = 0; i < RS_COUNT_OF(inputs); i++) {
        const char *input = inputs[i];
        assert_refused(run_rastrum("render %s -o out/kept.png --ids out/a.npy", input), FAILED,
                       input);
        assert_refused(run_rastrum("profile %s --json out/a.json", input), FAILED, input);
        assert_refused(run_rastrum("info triangle.obj %s --json", input), FAILED, input);
    }
    assert_refused(run_rastrum("info two\nlines.obj"), FAILED, "two?lines.obj");
    assert_outputs_untouched();
}

static void missing_camera_or_gpu_fails(void **state) {
    (void)state;
    const char *start = "render triangle.obj -o out/kept.png";
    assert_refused(run_rastrum("%s --camera 0", start), FAILED, "no camera '0'");
    assert_refused(run_rastrum("%s --backend cuda --device 999", start), FAILED, "rastrum: ");
    assert_outputs_untouched();
}

static void unwritable_output_is_found_before_loading(void **state) {
    (void)state;
    const char *start = "render missing.obj -o out/kept.png";
    assert_refused(run_rastrum("%s --depth nowhere/a.npy", start), FAILED, "write nowhere/a.npy");
    assert_refused(run_rastrum("%s --ids out", start), FAILED, "Is a directory");
    assert_refused(run_rastrum("%s --ids triangle.obj/a.npy", start), FAILED, "Not a directory");
    assert_refused(run_rastrum("profile missing.obj --json nowhere/a.json"), FAILED, "nowhere");
    assert_outputs_untouched();
}

static void full_disk_is_a_failure(void **state) {
    (void)state;
    const char *small = "triangle.obj --backend cpu --size 4x4";
    assert_refused(run_rastrum("render %s -o /dev/full", small), FAILED, "No space");
    assert_refused(run_rastrum("render %s -o - >/dev/full", small), FAILED, "No space");
    assert_refused(run_rastrum("info triangle.obj >/dev/full"), FAILED, "No space");
    assert_status(run_rastrum("profile %s --json /dev/full", small), FAILED);
}

static void write_that_stops_halfway_keeps_the_old_image(void **state) {
    (void)state;
    assert_status(run_rastrum("--version"), 0); /* a skip must come before the limit */
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, usual.rlim_max}), 0);
    const outcome result =
        run_rastrum("render triangle.obj --backend cpu --size 256x256 -o out/kept.png");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_refused(result, FAILED, "out/kept.png");
    assert_outputs_untouched();
}

static void confine_refuses_what_is_otherwise_followed(void **state) {
    (void)state;
    scratch_text("upload/scene.json",
                 "{\"version\":1,\"objects\":[{\"model\":\"../triangle.obj\"}]}");
    assert_status(run_rastrum("info upload/scene.json"), 0);
    const char *const commands[] = {"info", "profile --backend cpu",
                                    "render --backend cpu -o out/kept.png"};
    for (size_t i = 0; i < RS_COUNT_OF(commands); i++)
        assert_refused(run_rastrum("%s upload/scene.json --confine", commands[i]), FAILED,
                       "confined");
    assert_outputs_untouched();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_values_are_refused_before_loading),
        cmocka_unit_test(wrong_usage_names_the_cause),
        cmocka_unit_test(input_is_never_overwritten),
        cmocka_unit_test(file_that_an_input_names_is_never_overwritten),
        cmocka_unit_test(bad_input_is_named_and_damages_no_output),
        cmocka_unit_test(confine_refuses_what_is_otherwise_followed),
        cmocka_unit_test(missing_camera_or_gpu_fails),
        cmocka_unit_test(unwritable_output_is_found_before_loading),
        cmocka_unit_test(full_disk_is_a_failure),
        cmocka_unit_test(write_that_stops_halfway_keeps_the_old_image),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
