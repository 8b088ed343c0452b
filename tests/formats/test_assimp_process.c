/* The process that runs Assimp: its limits, its life, and what the library accepts from it. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/assimp/protocol.h"
#include "io/reader.h"
#include "support/gltf_fixture.h"

#define MD5_START                                                                                  \
    "MD5Version 10\ncommandline \"\"\nnumJoints 1\nnumMeshes 1\n"                                  \
    "joints {\n\"o\" -1 ( 0 0 0 ) ( 0 0 0 )\n}\nmesh {\nshader \"s\"\n"

static const char *triangle(void) {
    return scratch_text("triangle.x", "xof 0303txt 0032\n"
                                      "Mesh m { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3; 0, 1, 2;; }\n");
}

static const char *crashing_file(void) {
    return scratch_text("cut.md5mesh", MD5_START "numverts 3\nvert 0 ( 0 0 ) 0 1\n"
                                                 "vert 1 ( 0 0 ) 1 1\nvert 2 ( 0 0 ) 2 1\n"
                                                 "numtris 2\ntri 0 0 1 2\n");
}

static bool loads(const char *path) {
    rs_scene *scene = rs_scene_load(path, NULL, NULL);
    const bool ok = scene != NULL;
    rs_scene_destroy(scene);
    return ok;
}

static void assert_no_child(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

/* ---- An import that does not end ------------------------------------------------------------ */

static const char *endless_file(void) {
    return scratch_text("cut.smd", "version 1\nnodes\n0 \"root\" -1\n");
}

typedef struct interruption {
    int calls;
    void (*action)(void *);
    void *context;
} interruption;

static bool interrupt_tenth_call(void *user, double fraction) {
    (void)fraction;
    interruption *plan = user;
    if (++plan->calls < 10) return true;
    if (plan->action) plan->action(plan->context);
    return false;
}

/* Runs `action` in the midst of an import, then cancels it. False if the import ended first. */
static bool interrupt_import(void (*action)(void *), void *context) {
    interruption plan = {.action = action, .context = context};
    const rs_load_options options = {.on_progress = interrupt_tenth_call, .user = &plan};
    rs_error err = {0};
    rs_scene_destroy(rs_scene_load(endless_file(), &options, &err));
    return err.status == RS_ERR_CANCELLED;
}

static void need_an_assimp_that_hangs(void) {
    if (!interrupt_import(NULL, NULL)) skip();
}

static void cancelling_ends_the_child_at_once(void **state) {
    (void)state;
    const double start = rs_clock_ms();
    need_an_assimp_that_hangs();
    assert_true(rs_clock_ms() - start < 4000);
    assert_no_child();
}

static void a_hang_is_an_error(void **state) {
    (void)state;
    need_an_assimp_that_hangs();
    assert_load_fails(endless_file(), "time limit, 5 s");
    assert_no_child();
}

static void load_here_and_in_a_fork(void *ok) {
    const char *path = triangle();
    const pid_t copy = fork();
    if (copy == 0) _exit(!loads(path));
    int status = -1;
    *(bool *)ok = loads(path) && waitpid(copy, &status, 0) == copy && status == 0;
}

static void an_import_holds_up_no_other_and_no_fork(void **state) {
    (void)state;
    bool ok = false;
    if (!interrupt_import(load_here_and_in_a_fork, &ok)) skip();
    assert_true(ok);
}

static void close_and_poll(void *context) {
    struct pollfd *ends = context;
    close(ends[1].fd);
    (void)poll(ends, 1, 3000);
}

static void the_child_keeps_no_descriptor_of_the_host(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct pollfd watched[2] = {{.fd = ends[0]}, {.fd = ends[1]}};
    if (!interrupt_import(close_and_poll, watched)) skip();
    assert_true(watched[0].revents & POLLHUP);
    close(ends[0]);
}

static void die(void *context) {
    (void)context;
    (void)raise(SIGKILL);
}

static void the_child_dies_with_its_parent(void **state) {
    (void)state;
    need_an_assimp_that_hangs();
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0); /* the orphan becomes ours */
    const pid_t host = fork();
    if (host == 0) _exit(interrupt_import(die, NULL));
    for (int i = 0; i < 2; i++) {
        int status = 0;
        assert_true(wait(&status) > 0);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
}

/* ---- Other failures ------------------------------------------------------------------------- */

static void a_crash_is_an_error_whatever_the_host_does_with_sigchld(void **state) {
    (void)state;
    void (*const handlers[])(int) = {SIG_IGN, SIG_DFL};
    for (size_t i = 0; i < RS_COUNT_OF(handlers); i++) {
        assert_true(signal(SIGCHLD, handlers[i]) != SIG_ERR);
        assert_load_fails(crashing_file(), "damaged");
        assert_true(loads(triangle()));
        assert_no_child();
    }
}

static void a_small_file_cannot_take_gigabytes(void **state) {
    (void)state;
#ifdef RS_SANITIZED
    skip();
#endif
    assert_load_fails(scratch_text("big.md5mesh", MD5_START "numverts 200000000\n}\n"),
                      "limit is 1000 MB");
}

/* ---- Another program in its place ----------------------------------------------------------- */

/* Loads a file in a copy of this program, beside a shell script or, for NULL, beside nothing.
 * The file is more than the socket holds. Returns the error's message. */
static const char *load_beside(const char *script) {
    static const char *host, *model;
    if (!host) {
        static char zeros[4 << 20];
        rs_bytes self;
        assert_true(rs_file_read("/proc/self/exe", &self, NULL));
        host = scratch_file("moved/host", self.data, self.size);
        rs_file_free(&self);
        assert_int_equal(chmod(host, 0700), 0);
        model = scratch_file("moved/zeros.x", zeros, sizeof zeros);
    }
    (void)unlink(scratch_path("moved/rastrum-assimp"));
    if (script) assert_int_equal(chmod(scratch_text("moved/rastrum-assimp", script), 0700), 0);
    const int output = open(scratch_text("moved/said", ""), O_RDWR);
    const pid_t copy = fork();
    if (copy == 0) {
        if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
            chdir(scratch_path("moved")) == 0)
            execl(host, "./host", model, NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    assert_int_equal(waitpid(copy, &status, 0), copy);
    assert_int_equal(status, 0);
    static char said[2048];
    memset(said, 0, sizeof said);
    assert_true(pread(output, said, sizeof said - 1, 0) > 0);
    close(output);
    return said;
}

static int run_as_host(const char *model) {
    rs_error err = {.message = "loaded"};
    if (chdir("/") != 0 || signal(SIGPIPE, SIG_DFL) == SIG_ERR) return EXIT_FAILURE;
    rs_scene_destroy(rs_scene_load(model, NULL, &err));
    return fputs(err.message, stdout) < 0;
}

static void a_program_that_cannot_start_is_named_with_the_cause(void **state) {
    (void)state;
    assert_contains(load_beside(NULL), "moved/rastrum-assimp: No such file");
    assert_contains(load_beside("#!/bin/sh\necho no libassimp.so >&2\n"),
                    "moved/rastrum-assimp: no libassimp.so");
}

static void a_child_that_stops_reading_raises_no_sigpipe(void **state) {
    (void)state;
    assert_contains(load_beside("#!/bin/sh\nprintf '\\0' >&0\n"), "crashed");
}

typedef struct reply {
    rs_assimp_message node, weight, animation, channel;
    float keys[4];
    rs_assimp_message skin;
    rs_assimp_bone bone;
    rs_assimp_message mesh;
    uint32_t indices[3];
    float positions[9];
    rs_influence influences[3];
    uint32_t position_starts[4], displacement[4], normal_starts[4];
    rs_assimp_message image, material, instance, camera, light, end;
} reply;

#define UNMOVED                                                                                    \
    {                                                                                              \
        { [0] = 1, [5] = 1, [10] = 1, [15] = 1 }                                                   \
    }

static const reply valid_reply = {
    .node = {RS_ASSIMP_NODE, .node = {UNMOVED}},
    .weight = {RS_ASSIMP_WEIGHT},
    .animation = {RS_ASSIMP_ANIMATION},
    .channel = {RS_ASSIMP_CHANNEL, .channel = {RS_WEIGHTS, .key_count = 2, .target = 1}},
    .skin = {RS_ASSIMP_SKIN, .bone_count = 1},
    .bone = {UNMOVED, .node = 1},
    .mesh = {RS_ASSIMP_MESH, .mesh = {.vertex_count = 3,
                                      .primitive_count = 1,
                                      .attributes = 1,
                                      .skin = 1,
                                      .influence_count = 1,
                                      .first_weight = 1,
                                      .target_count = 1}},
    .indices = {0, 1, 2},
    .positions = {0, 0, 0, 1, 0, 0, 0, 1, 0},
    .influences = {{0, 1}, {0, 1}, {0, 1}},
    .position_starts = {0, 1, 1, 1},
    .image = {RS_ASSIMP_IMAGE},
    .material = {RS_ASSIMP_MATERIAL},
    .instance = {RS_ASSIMP_INSTANCE, .instance = {{UNMOVED}, .mesh = 1, .material = 1}},
    .camera = {RS_ASSIMP_CAMERA, .camera = {{UNMOVED, .node = 1}}},
    .light = {RS_ASSIMP_LIGHT, .light = {{UNMOVED, .node = 1}}},
    .end = {RS_ASSIMP_END}};

static const char *load_reply(size_t offset, uint32_t value) {
    reply changed = valid_reply;
    memcpy((char *)&changed + offset, &value, sizeof value);
    scratch_file("moved/reply", &changed, sizeof changed);
    return load_beside("#!/bin/sh\nprintf '\\0' >&0\nhead -c 4194312\ncat \"${0%/*}/reply\" >&0\n");
}

static void every_count_and_index_from_the_child_is_checked(void **state) {
    (void)state;
    static const struct {
        size_t offset;
        uint32_t value;
        const char *message;
    } cases[] = {{offsetof(reply, indices), 0, "loaded"},
                 {offsetof(reply, indices), 3, "invalid"},
                 {offsetof(reply, mesh.kind), 99, "invalid"},
                 {offsetof(reply, mesh.text_size), RS_ASSIMP_MAX_TEXT + 1, "invalid"},
                 {offsetof(reply, mesh.mesh.topology), 3, "invalid"},
                 {offsetof(reply, mesh.mesh.topology), RS_POINTS, "invalid"},
                 {offsetof(reply, mesh.mesh.attributes), 2, "invalid"},
                 {offsetof(reply, mesh.mesh.primitive_count), UINT32_MAX, "invalid"},
                 {offsetof(reply, mesh.mesh.vertex_count), UINT32_MAX, "limit"},
                 {offsetof(reply, image.image.width), UINT32_MAX, "limit"},
                 {offsetof(reply, material.material.color.image), 2, "invalid"},
                 {offsetof(reply, instance.kind), RS_ASSIMP_IMAGE, "invalid"},
                 {offsetof(reply, instance.instance.mesh), 0, "invalid"},
                 {offsetof(reply, instance.instance.mesh), 2, "invalid"},
                 {offsetof(reply, instance.instance.material), 2, "invalid"},
                 {offsetof(reply, node.node.parent), 1, "invalid"},
                 {offsetof(reply, animation.kind), RS_ASSIMP_WEIGHT, "invalid"},
                 {offsetof(reply, channel.channel.property), 4, "invalid"},
                 {offsetof(reply, channel.channel.target), 0, "invalid"},
                 {offsetof(reply, channel.channel.target), 2, "invalid"},
                 {offsetof(reply, channel.channel.key_count), UINT32_MAX, "limit"},
                 {offsetof(reply, keys), UINT32_MAX, "loaded"},
                 {offsetof(reply, skin.bone_count), 0, "invalid"},
                 {offsetof(reply, bone.node), 0, "invalid"},
                 {offsetof(reply, bone.node), 2, "invalid"},
                 {offsetof(reply, mesh.mesh.skin), 2, "invalid"},
                 {offsetof(reply, mesh.mesh.influence_count), 0, "invalid"},
                 {offsetof(reply, mesh.mesh.influence_count), UINT32_MAX, "invalid"},
                 {offsetof(reply, mesh.mesh.first_weight), 0, "invalid"},
                 {offsetof(reply, mesh.mesh.first_weight), 2, "invalid"},
                 {offsetof(reply, mesh.mesh.target_count), 2, "invalid"},
                 {offsetof(reply, influences[2].joint), 1, "invalid"},
                 {offsetof(reply, influences[2].weight), UINT32_MAX, "invalid"},
                 {offsetof(reply, position_starts[1]), 2, "invalid"},
                 {offsetof(reply, position_starts[3]), UINT32_MAX, "limit"},
                 {offsetof(reply, displacement[0]), UINT32_MAX, "invalid"},
                 {offsetof(reply, displacement[3]), 1, "invalid"},
                 {offsetof(reply, camera.camera.place.node), 2, "invalid"},
                 {offsetof(reply, light.light.place.node), 2, "invalid"},
                 {offsetof(reply, light.light.type), 3, "invalid"},
                 {offsetof(reply, end.text_size), 1, "crashed"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_contains(load_reply(cases[i].offset, cases[i].value), cases[i].message);
}

int main(int count, char **arguments) {
    if (count == 2) return run_as_host(arguments[1]);
    if (!rs_built_with_assimp()) return TEST_SKIPPED;
    alarm(300); /* a fault here is likely to be a hang */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cancelling_ends_the_child_at_once),
        cmocka_unit_test(a_hang_is_an_error),
        cmocka_unit_test(an_import_holds_up_no_other_and_no_fork),
        cmocka_unit_test(the_child_keeps_no_descriptor_of_the_host),
        cmocka_unit_test(the_child_dies_with_its_parent),
        cmocka_unit_test(a_crash_is_an_error_whatever_the_host_does_with_sigchld),
        cmocka_unit_test(a_small_file_cannot_take_gigabytes),
        cmocka_unit_test(a_program_that_cannot_start_is_named_with_the_cause),
        cmocka_unit_test(a_child_that_stops_reading_raises_no_sigpipe),
        cmocka_unit_test(every_count_and_index_from_the_child_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
