#include "support/obj.h"

static rs_scene *last_scene;

static void note_warning(void *user, const char *message) {
    obj_load *load = user;
    load->warnings++;
    rs_error_set(&load->last_warning, RS_OK, "%s", message);
}

int obj_tear_down(void **state) {
    (void)state;
    rs_scene_destroy(last_scene);
    last_scene = NULL;
    return 0;
}

obj_load obj_try_path(const char *path) {
    obj_tear_down(NULL);
    obj_load load = {0};
    const rs_load_options options = {.on_warning = note_warning, .user = &load};
    load.scene = last_scene = rs_scene_load(path, &options, &load.error);
    return load;
}

obj_load obj_try(const char *text) {
    return obj_try_path(scratch_text("model.obj", text));
}

obj_load obj_expect(const char *text, int warnings) {
    return obj_expect_path(scratch_text("model.obj", text), warnings);
}

obj_load obj_expect_path(const char *path, int warnings) {
    const obj_load load = obj_try_path(path);
    assert_ok(load.scene, &load.error);
    assert_ok(load.warnings == warnings, &load.last_warning);
    return load;
}

const rs_mesh_data *obj_mesh(obj_load load, size_t instance) {
    assert_true(instance < load.scene->instances.count);
    return &load.scene->meshes.items[load.scene->instances.items[instance].mesh.id - 1];
}

const rs_material_desc *obj_material(obj_load load, size_t instance) {
    assert_true(instance < load.scene->instances.count);
    return &load.scene->materials.items[load.scene->instances.items[instance].material.id - 1];
}

const float *obj_corner(const rs_mesh_data *mesh, const float *attribute, size_t width,
                        size_t corner) {
    assert_non_null(attribute);
    assert_true(corner < 3 * (size_t)mesh->triangle_count);
    return attribute + width * mesh->indices[corner];
}
