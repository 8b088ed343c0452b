/* rastrum batch, run again: after its sources have changed, beside another run, and on a folder
 * that release 0.1 wrote. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/digest.h"
#include "base/memory.h"
#include "support/batch.h"
#include "support/saved.h"

#define COLOR QUICK "--size 1x1 --eye 0,0,0 --target 0,0,-1 --tonemap none "
#define PAINTED "mtllib m.mtl\nusemtl a\nv -1 -1 -1\nv 1 -1 -1\nv 0 1 -1\nvt 0 0\nf 1/1 2/1 3/1\n"
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 70\n"

static void write_red_image(const char *name) {
    const uint8_t tga[18 + 3] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [20] = 255};
    scratch_file(name, tga, sizeof tga);
}

static void assert_red(const char *folder) {
    uint8_t *pixel = read_saved_png(formatted("%s/m.obj/color_000.png", folder), 1, 1);
    assert_memory_equal(pixel, "\xFF\0\0\xFF", 4);
    free(pixel);
}

static void assert_redone_once_it_has_arrived(void (*arrive)(const char *), const char *name) {
    assert_sums(run_rastrum("batch late -o early" COLOR), 0,
                "1 rendered, 0 done before, 0 failed, 1 incomplete, 1 with warnings");
    assert_listed("early", "m.obj", "status", "incomplete");
    scratch_text("late/readme.txt", "");
    for (int i = 0; i < 2; i++)
        assert_sums(run_rastrum("batch late -o early" COLOR), 0,
                    "0 rendered, 1 done before, 0 failed, 1 incomplete, 1 with warnings");
    arrive(name);
    assert_sums(run_rastrum("batch late -o early" COLOR), 0,
                "1 rendered, 0 done before, 0 failed, in");
    assert_listed("early", "m.obj", "status", "\"ok\"");
    assert_red("early");
    assert_int_equal(unlink(scratch_path(name)), 0);
}

static void write_library(const char *name) {
    scratch_text(name, "newmtl a\nKd 1 1 1\nmap_Kd maps/red.tga\n");
}

static void a_model_is_redone_when_what_it_lacked_arrives(void **state) {
    (void)state;
    scratch_text("late/m.obj", PAINTED);
    write_library("late/m.mtl");
    const char *const images[] = {"late/maps/red.tga", "late/maps/RED.TGA", "late/red.tga"};
    for (size_t i = 0; i < RS_COUNT_OF(images); i++)
        assert_redone_once_it_has_arrived(write_red_image, images[i]);
    scratch_text(images[0], LFS_POINTER);
    assert_redone_once_it_has_arrived(write_red_image, images[0]);

    assert_int_equal(rename(scratch_path("late/maps"), scratch_path("late/MAPS")), 0);
    assert_redone_once_it_has_arrived(write_red_image, "late/MAPS/Red.tga");

    write_red_image(images[0]);
    assert_int_equal(unlink(scratch_path("late/m.mtl")), 0);
    assert_redone_once_it_has_arrived(write_library, "late/m.mtl");
}

static void an_oversized_texture_makes_a_model_incomplete(void **state) {
    (void)state;
    const uint8_t tga[18 + 3 * 16385] = {[2] = 2, [12] = 1, [13] = 64, [14] = 1, [16] = 24};
    scratch_file("wide/maps/red.tga", tga, sizeof tga);
    scratch_text("wide/m.obj", PAINTED);
    write_library("wide/m.mtl");
    scratch_text("wide/warned.obj", "v 0 0 0\nv 1 0 0\n");
    assert_sums(run_rastrum("batch wide -o narrow" TINY), 0,
                "2 rendered, 0 done before, 0 failed, 1 incomplete, 2 with warnings");
    assert_listed("narrow", "m.obj", "error", "without a texture");
    assert_listed("narrow", "warned.obj", "status", "\"ok\"");
}

static int watch_opening(const char *name) {
    const int watch = inotify_init1(IN_CLOEXEC);
    if (watch < 0) skip();
    assert_true(inotify_add_watch(watch, scratch_path(name), IN_OPEN) >= 0);
    return watch;
}

static void await_opening(int watch) {
    assert_int_equal(poll(&(struct pollfd){watch, POLLIN, 0}, 1, 60000), 1);
    assert_int_equal(close(watch), 0);
}

static void a_model_that_is_replaced_while_it_loads_is_drawn_from_the_new_file(void **state) {
    (void)state;
    FILE *slow = fopen(write_triangle("swap/m.obj", 1), "ae");
    for (int i = 0; i < 500000; i++) assert_true(fputs("f 1 2 3\n", slow) >= 0);
    assert_int_equal(fclose(slow), 0);
    const char *newer = write_triangle("newer.obj", 2);
    const int watch = watch_opening("swap/m.obj");
    const pid_t run = start_rastrum("batch swap -o swapped" TINY);
    await_opening(watch);
    assert_int_equal(rename(newer, scratch_path("swap/m.obj")), 0);
    assert_status(await_rastrum(run), 0);
    assert_status(run_rastrum("batch swap -o swapped" TINY), 0);
    assert_drawn_from("swapped/m.obj", 2);
}

static void the_line_follows_the_folder_when_runs_overlap(void **state) {
    (void)state;
    write_triangle("pair/a.obj", 1);
    write_triangle("pair/b.obj", 2);
    assert_status(run_rastrum("batch pair -o shared" TINY), 0);

    /* The first run reads the manifest and waits at a.obj, while the second redoes b.obj. */
    const int locks = open(scratch_path("shared/.lock"), O_RDWR | O_CLOEXEC);
    struct flock byte = {
        .l_type = F_WRLCK, .l_start = (off_t)(digest_of("a.obj") >> 2), .l_len = 1};
    assert_int_equal(fcntl(locks, F_SETLK, &byte), 0);
    const int watch = watch_opening("shared/manifest.jsonl");
    const pid_t first = start_rastrum("batch pair -o shared --jobs 1" TINY);
    await_opening(watch);
    assert_status(run_rastrum("batch pair -o shared --shard 1/2" COLOR), 0);
    assert_listed("shared", "b.obj", "settings", "outputs=color.png");
    assert_int_equal(close(locks), 0);
    assert_status(await_rastrum(first), 0);
    assert_drawn_from("shared/b.obj", 2);
    assert_listed("shared", "b.obj", "settings", "outputs=depth.npy");
}

static void a_deleted_model_is_no_longer_ok(void **state) {
    (void)state;
    write_triangle("sets/one/kept.obj", 1);
    const char *lost = write_triangle("sets/one/lost.obj", 2);
    const char *elsewhere = write_triangle("sets/two/far.obj", 3);
    assert_status(run_rastrum("batch sets -o thinned" TINY), 0);
    assert_int_equal(rename(lost, scratch_path("lost.obj")), 0);
    assert_int_equal(unlink(elsewhere), 0);
    assert_sums(run_rastrum("batch sets/one --root sets -o thinned" TINY), 0, "1 in the manifest");
    assert_listed("thinned", "one/lost.obj", "status", "failed");
    assert_listed("thinned", "one/lost.obj", "stale", "true");
    assert_listed("thinned", "two/far.obj", "status", "ok"); /* not in this run's folder */
    assert_drawn_from("thinned/one/lost.obj", 2);

    assert_int_equal(rename(scratch_path("lost.obj"), lost), 0);
    for (int i = 0; i < 2; i++)
        assert_sums(run_rastrum("batch sets -o thinned --shard %d/2" TINY, i), 0,
                    "0 rendered, 1 done");
    assert_listed("thinned", "one/lost.obj", "status", "ok");
    assert_listed("thinned", "two/far.obj", "status", "failed");
}

#define RELEASED_FLAGS " --size 1x1 --samples 1 --outputs depth.png "

/* The folder and the line of m.obj as release 0.1 wrote them, which listed only the files read.
 * `outputs_and_views` starts the settings, and has one output. */
static void write_as_released(const char *input, const char *output, const char *const *sources,
                              const char *warnings, const char *outputs_and_views) {
    char settings[96], image[32];
    (void)snprintf(settings, sizeof settings, "outputs=%s size=1x1 samples=1", outputs_and_views);
    const int dot = (int)strcspn(outputs_and_views, ".");
    (void)snprintf(image, sizeof image, "%.*s_000%.4s", dot, outputs_and_views,
                   outputs_and_views + dot);
    char *model = realpath(scratch_path(formatted("%s/m.obj", input)), NULL), *line, *text;
    assert_true(
        asprintf(&line,
                 "{\"version\": 1, \"name\": \"m.obj\", \"file\": \"%s\", \"status\": \"ok\", "
                 "\"settings\": \"%s\", \"views\": 1, \"triangles\": 1%s}",
                 model, settings, warnings) > 0);
    scratch_text(formatted("%s/m.obj/%s", output, image), "old");
    scratch_text(formatted("%s/m.obj/cameras.json", output), "older");
    uint64_t digest = DIGEST_START;
    for (const char *const *name = sources; *name; name++) {
        struct stat status;
        assert_int_equal(stat(scratch_path(*name), &status), 0);
        digest = digest_number(digest, (uint64_t)status.st_size);
        digest = digest_number(digest, (uint64_t)status.st_mtim.tv_sec);
        digest = digest_number(digest, (uint64_t)status.st_mtim.tv_nsec);
    }
    const uint64_t outputs =
        digest_number(digest_of(image), 3) + digest_number(digest_of("cameras.json"), 5);
    digest = digest_number(digest_of(settings), digest);
    digest = digest_number(digest_number(digest, outputs), digest_of(line));

    FILE *stamp = fopen(scratch_path(formatted("%s/m.obj/.stamp", output)), "we");
    assert_true(fprintf(stamp, "%016" PRIx64 "%c%s%c%s%c", digest, 0, line, 0, model, 0) > 0);
    for (; *sources; sources++) assert_true(fprintf(stamp, "%s%c", scratch_path(*sources), 0) > 0);
    assert_int_equal(fclose(stamp), 0);
    assert_true(asprintf(&text, "%s\n", line) > 0);
    scratch_text(formatted("%s/manifest.jsonl", output), text);
    free(text);
    free(line);
    free(model);
}

static void a_folder_of_the_first_release_resumes(void **state) {
    (void)state;
    write_triangle("plain/m.obj", 1);
    write_as_released("plain", "old", (const char *[]){"plain/m.obj", NULL}, "", "depth.png");
    assert_sums(run_rastrum("batch plain -o old --allow plain" RELEASED_FLAGS), 0,
                "0 rendered, 1 done");
    assert_saved_text("old/m.obj/depth_000.png", "old");
    assert_listed("old", "m.obj", "status", "ok");
    write_triangle("plain/m.obj", 10);
    assert_sums(run_rastrum("batch plain -o old" RELEASED_FLAGS), 0, "1 rendered");

    scratch_text("bare/m.obj", PAINTED);
    write_library("bare/m.mtl");
    write_as_released("bare", "older", (const char *[]){"bare/m.obj", "bare/m.mtl", NULL},
                      ", \"warnings\": [\"cannot find maps/red.tga\"]", "depth.png");
    write_red_image("bare/maps/red.tga");
    assert_sums(run_rastrum("batch bare -o older" RELEASED_FLAGS), 0, "1 rendered");
}

static void pictures_with_the_look_of_the_first_release_are_drawn_again(void **state) {
    (void)state;
    write_triangle("lit/m.obj", 1);
    write_as_released("lit", "dull", (const char *[]){"lit/m.obj", NULL}, "", "color.png");
    assert_sums(run_rastrum("batch lit -o dull --size 1x1 --samples 1"), 0, "1 rendered, 0 done");
    assert_sums(run_rastrum("batch lit -o dull --size 1x1 --samples 1"), 0, "0 rendered, 1 done");
    write_as_released("lit", "grey", (const char *[]){"lit/m.obj", NULL}, "", "albedo.npy");
    assert_sums(run_rastrum("batch lit -o grey --size 1x1 --samples 1 --outputs albedo"), 0,
                "1 rendered, 0 done");
}

static void views_that_the_first_release_drew_as_pinholes_are_drawn_again(void **state) {
    (void)state;
    static const struct {
        const char *folder, *lens, *sums;
    } cases[] = {{"pinhole", "\"k1\": 0", "0 rendered, 1 done"},
                 {"barrel", "\"k1\": -0.2", "1 rendered, 0 done"},
                 {"parallel", "\"orthographic\": true", "1 rendered, 0 done"}};
    write_triangle("seen/m.obj", 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char views[256], start[64];
        (void)snprintf(views, sizeof views,
                       "{\"fl_x\": 1, \"w\": 1, \"h\": 1, %s, \"frames\": [{\"transform_matrix\": "
                       "[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]}]}",
                       cases[i].lens);
        scratch_text("transforms.json", views);
        (void)snprintf(start, sizeof start, "depth.png views=%016" PRIx64,
                       digest_more(DIGEST_START, views, strlen(views)));
        write_as_released("seen", cases[i].folder, (const char *[]){"seen/m.obj", NULL}, "", start);
        assert_sums(
            run_rastrum("batch seen -o %s --views transforms.json" RELEASED_FLAGS, cases[i].folder),
            0, cases[i].sums);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_redone_when_what_it_lacked_arrives),
        cmocka_unit_test(an_oversized_texture_makes_a_model_incomplete),
        cmocka_unit_test(a_model_that_is_replaced_while_it_loads_is_drawn_from_the_new_file),
        cmocka_unit_test(the_line_follows_the_folder_when_runs_overlap),
        cmocka_unit_test(a_deleted_model_is_no_longer_ok),
        cmocka_unit_test(a_folder_of_the_first_release_resumes),
        cmocka_unit_test(pictures_with_the_look_of_the_first_release_are_drawn_again),
        cmocka_unit_test(views_that_the_first_release_drew_as_pinholes_are_drawn_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
