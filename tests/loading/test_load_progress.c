/* Progress and cancellation. A build with sanitizers shows that cancelling leaks nothing. */
#include <math.h>
#include <pthread.h>

#include "support/gltf_fixture.h"

typedef struct listener {
    pthread_t thread;
    int calls, cancel_at; /* it cancels at that call, unless that is 0 */
    double last, longest_step;
    bool misled;
} listener;

static bool hear(void *user, double fraction) {
    listener *l = user;
    l->misled |=
        !pthread_equal(l->thread, pthread_self()) || !(fraction >= l->last && fraction <= 1);
    l->longest_step = fmax(l->longest_step, fraction - l->last);
    l->last = fraction;
    return ++l->calls != l->cancel_at;
}

static listener load(const char *const *paths, size_t count, int cancel_at) {
    listener l = {.thread = pthread_self(), .cancel_at = cancel_at};
    rs_error err;
    rs_scene *scene =
        rs_scene_load_many(paths, count, &(rs_load_options){.on_progress = hear, .user = &l}, &err);
    assert_false(l.misled);
    if (cancel_at && l.calls >= cancel_at) {
        assert_null(scene);
        assert_int_equal(err.status, RS_ERR_CANCELLED);
        assert_int_equal(l.calls, cancel_at);
    } else {
        assert_ok(scene, &err);
        assert_true(l.last == 1);
    }
    rs_scene_destroy(scene);
    return l;
}

static void one_large_mesh_advances_in_small_steps(void **state) {
    (void)state;
    const char *path = scratch_text(
        "dense.json",
        "{\"version\": 1, \"objects\": [{\"shape\": \"bumpy_sphere\", \"segments\": 300}]}");
    const listener l = load(&path, 1, 0);
    assert_true(l.calls > 30 && l.longest_step < 0.35); /* a busy machine can stall the caller */
    for (int cancel_at = 2; cancel_at < l.calls; cancel_at += l.calls / 6)
        load(&path, 1, cancel_at);
}

static void a_load_of_any_format_can_be_cancelled_at_every_call(void **state) {
    (void)state;
    const char *const paths[] = {"tests/data/scene_file/version_1.json",
                                 "tests/data/scene_file/wedge.obj", write_gltf("", NULL, 0)};
    for (size_t i = 0; i <= 3; i++) { /* each alone, then all together */
        int cancel_at = 1;
        while (load(paths + i % 3, i < 3 ? 1 : 3, cancel_at).calls == cancel_at) cancel_at++;
        assert_true(cancel_at > 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_large_mesh_advances_in_small_steps),
        cmocka_unit_test(a_load_of_any_format_can_be_cancelled_at_every_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
