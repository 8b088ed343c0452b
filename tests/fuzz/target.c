/* A libFuzzer target for the reader that RASTRUM_FUZZ_FILE's extension calls for. Each input is
 * written to that file, beside the samples that it may refer to. RASTRUM_FUZZ_MODEL, if set, is a
 * model that refers to the file, and is loaded in its place. scripts/fuzz.sh sets all this up. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/image/read.h"
#include "scene/scene.h"
#include "support/allocator.h"
#include "support/invariants.h"

/* A few valid bytes can ask for a billion triangles. Such inputs run out of memory, quickly. */
enum { MAX_BLOCK_BYTES = 2 << 20 };

/* Exact bounds can visit most vertices of every instance, which instrumented code is too slow for.
 */
enum { MAX_FRAMED_INSTANCES = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the place of pthread_create. Without threads a run is quicker, and can be repeated. */
int refuse_thread(void) __asm__("__wrap_pthread_create");
int refuse_thread(void) {
    return EAGAIN;
}

static void require(bool ok, const char *problem) {
    if (ok) return;
    (void)fprintf(stderr, "%s\n", problem);
    abort();
}

static void check_message(void *user, const char *message) {
    (void)user;
    require(*message && !strchr(message, '\n'), "a message is not one line");
}

static bool check_progress(void *user, double fraction) {
    double *last = user;
    require(fraction >= *last && fraction <= 1, "progress goes backwards or past the end");
    *last = fraction;
    return true;
}

static bool load_environment(const char *path, rs_error *err) {
    rs_environment *environment = rs_environment_load(path, err);
    const bool loaded = environment;
    rs_environment_destroy(environment);
    return loaded;
}

static bool load_image(const char *path, rs_error *err) {
    rs_image_job job = {0};
    if (!rs_file_read(path, &job.encoded, err)) return false;
    require(rs_decode_images(NULL, &job, 1, RS_NO_PROGRESS, err), "decoding was cancelled");
    rs_file_free(&job.encoded);
    free(job.image.texels);
    *err = job.error;
    return err->status == RS_OK;
}

static bool load_cameras(const char *path, rs_error *err) {
    rs_camera_list list;
    if (!rs_camera_list_load(path, 0, 0, &list, err)) return false;
    for (const char *const *warning = list.warnings; *warning; warning++)
        check_message(NULL, *warning);
    for (uint32_t i = 0; i < list.count; i++) {
        const rs_lens *lens = list.cameras[i].lens;
        require(!lens || rs_lens_model_name(lens->model, NULL), "a lens has no model");
        require(strlen(list.info[i].name) < MAX_BLOCK_BYTES, "a name has no end");
    }
    rs_camera_list_free(&list);
    return true;
}

static bool load_scene(const char *path, rs_error *err) {
    double progress = 0;
    const rs_load_options options = {.on_warning = check_message,
                                     .on_progress = check_progress,
                                     .user = &progress,
                                     .confine = true};
    rs_scene *scene = rs_scene_load(path, &options, err);
    if (!scene) return false;
    const uint32_t animations = (uint32_t)scene->rig.animations.count;
    if (animations) (void)rs_scene_animate(scene, animations - 1, 0.5, NULL);
    const char *flaw = find_flaw(scene);
    require(!flaw, flaw);
    rs_camera camera = {0};
    if (scene->instances.count <= MAX_FRAMED_INSTANCES)
        rs_camera_frame(&camera, scene, 1, RS_DEFAULT_AZIMUTH, RS_DEFAULT_ELEVATION);
    rs_scene_destroy(scene);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = getenv("RASTRUM_FUZZ_FILE"), *model = getenv("RASTRUM_FUZZ_MODEL");
    require(path && strchr(path, '.'), "RASTRUM_FUZZ_FILE must name a file with an extension");
    (void)remove(path); /* some file systems flush a file that is overwritten */
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write");

    limit_allocations(MAX_BLOCK_BYTES);
    rs_error err = {0};
    const char *extension = strrchr(path, '.');
    const bool loaded = strstr(path, "/files/views/")    ? load_cameras(path, &err)
                        : strcmp(extension, ".hdr") == 0 ? load_environment(path, &err)
                        : strcmp(extension, ".image") == 0
                            ? load_image(path, &err)
                            : load_scene(model && *model ? model : path, &err);
    if (loaded) return 0;
    require(err.status != RS_OK, "a failure has no status");
    check_message(NULL, err.message);
    return 0;
}
