/* Each allocation fails in turn. The call then says so, or does without and gets the same result.
 */
#include <string.h>

#include "base/file.h"
#include "scene/scene.h"
#include "support/allocator.h"
#include "support/invariants.h"
#include "support/samples.h"
#include "support/test.h"

/* Gives a digest of its result, and frees all. */
typedef bool job(const char *path, uint64_t *digest, rs_error *err);

static const char *picture_path;

static void mix(uint64_t *digest, const void *data, size_t size) {
    for (size_t i = 0; data && i < size; i++) *digest = *digest * 31 + ((const uint8_t *)data)[i];
}

static void mix_scene(uint64_t *digest, const rs_scene *scene) {
    const size_t counts[] = {scene->instances.count, scene->materials.count, scene->lights.count,
                             scene->cameras.count,   scene->variants.count,  scene->files.count};
    mix(digest, counts, sizeof counts);
    for (size_t i = 0; i < scene->images.count; i++)
        mix(digest, scene->images.items[i].texels, rs_image_data_bytes(&scene->images.items[i]));
    for (size_t i = 0; i < scene->instances.count; i++) {
        const rs_instance_data *instance = &scene->instances.items[i];
        const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
        mix(digest, instance->name, strlen(instance->name));
        mix(digest, &instance->material, sizeof instance->material);
        mix(digest, &instance->transform, sizeof instance->transform);
        if (mesh->splats) {
            mix(digest, mesh->splats->gaussians, mesh->splats->count * sizeof(rs_gaussian));
            mix(digest, mesh->splats->colors, mesh->splats->count * sizeof(rs_color_block));
        }
        mix(digest, mesh->indices, 3 * sizeof(uint32_t) * mesh->triangle_count);
        mix(digest, mesh->positions, 3 * sizeof(float) * mesh->vertex_count);
        mix(digest, mesh->normals, 3 * sizeof(float) * mesh->vertex_count);
    }
}

static bool load(const char *path, uint64_t *digest, rs_error *err) {
    rs_scene *scene = rs_scene_load(path, NULL, err);
    if (!scene) return false;
    assert_null(find_flaw(scene));
    mix_scene(digest, scene);
    rs_scene_destroy(scene);
    return true;
}

static bool load_cameras(const char *path, uint64_t *digest, rs_error *err) {
    rs_camera_list list;
    if (!rs_camera_list_load(path, 0, 0, &list, err)) return false;
    for (uint32_t i = 0; i < list.count; i++) {
        const rs_camera *camera = &list.cameras[i];
        mix(digest, camera->eye, sizeof camera->eye);
        mix(digest, list.info[i].name, strlen(list.info[i].name));
        if (camera->lens) mix(digest, camera->lens->parameters, sizeof camera->lens->parameters);
    }
    rs_camera_list_free(&list);
    return true;
}

static bool mix_saved(rs_renderer *renderer, rs_output output, uint64_t *digest, rs_error *err) {
    rs_bytes file;
    if (!rs_renderer_save(renderer, output, picture_path, err) ||
        !rs_file_read(picture_path, &file, err))
        return false;
    mix(digest, file.data, file.size);
    rs_file_free(&file);
    return true;
}

static const rs_scene *drawn_scene;

static bool draw_and_save(const char *path, uint64_t *digest, rs_error *err) {
    (void)path;
    rs_view view = rs_scene_view(drawn_scene);
    view.width = view.height = 16;
    view.outputs = RS_OUTPUT_COLOR | RS_OUTPUT_DEPTH;
    view.lighting = RS_LIGHTING_NONE; /* the tables of an environment take long on the CPU */
    view.environment = NULL;
    const rs_renderer_desc desc = {.backend = RS_BACKEND_CPU, .threads = 1, .queue_capacity = 1};
    rs_renderer *renderer = rs_renderer_create(&desc, err);
    const bool ok = renderer && rs_render(renderer, drawn_scene, &view, err) &&
                    mix_saved(renderer, RS_OUTPUT_COLOR, digest, err) &&
                    mix_saved(renderer, RS_OUTPUT_DEPTH, digest, err);
    rs_renderer_destroy(renderer);
    return ok;
}

static void fail_each_allocation(job *run, const char *path) {
    rs_error err;
    uint64_t expected = 0;
    assert_ok(run(path, &expected, &err), &err);
    long turn = 0, faults = 0;
    for (bool failed = true; failed; turn++) {
        uint64_t digest = 0;
        err = (rs_error){.message = "no error"};
        fail_allocation(turn);
        const bool ok = run(path, &digest, &err);
        const allocation_report report = stop_failing();
        failed = report.failed;
        if (report.leaked == 0 && (ok ? digest == expected : err.status == RS_ERR_MEMORY)) continue;
        print_error("%s, allocation %ld: %ld leaked; %s\n", path, turn, report.leaked,
                    ok ? "it succeeded" : err.message);
        faults++;
    }
    assert_true(turn > 5);
    assert_int_equal(faults, 0);
}

static void loading_survives_each_failure(void **state) {
    (void)state;
    for (size_t i = 0; i < sample_count; i++)
        if (strcmp(samples[i].name, samples[i].model) == 0 && rs_can_load(samples[i].model))
            fail_each_allocation(load, sample_path(samples[i].model));
    for (const char *const *name = camera_samples; *name; name++)
        fail_each_allocation(load_cameras, sample_path(*name));
}

static void drawing_and_saving_survive_each_failure(void **state) {
    (void)state;
    picture_path = scratch_path("output");
    const char *const names[] = {"scene.json", "skinned.gltf"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        rs_error err;
        rs_scene *scene = rs_scene_load(sample_path(names[i]), NULL, &err);
        assert_ok(scene, &err);
        drawn_scene = scene;
        fail_each_allocation(draw_and_save, names[i]);
        rs_scene_destroy(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_survives_each_failure),
        cmocka_unit_test(drawing_and_saving_survive_each_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
