#include "support/poses.h"

#include "scene/animation/deformer.h"
#include "support/invariants.h"

rs_scene *load_sound(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    assert_null(find_flaw(result.scene));
    return result.scene;
}

void pose_at(rs_scene *scene, uint32_t animation, double seconds) {
    rs_error err;
    assert_ok(rs_scene_animate(scene, animation, seconds, &err), &err);
}

void assert_vector(const double vector[3], double x, double y, double z) {
    if (rs_dlength(rs_dsub(rs_dvec3_load(vector), (rs_dvec3){x, y, z})) < 1e-5) return;
    fail_msg("(%g, %g, %g) is not (%g, %g, %g)", vector[0], vector[1], vector[2], x, y, z);
}

void assert_corner(const rs_scene *scene, size_t instance, size_t corner, double x, double y,
                   double z) {
    const rs_instance_data *placed = &scene->instances.items[instance];
    const rs_mesh_data *mesh = rs_mesh_of(scene, placed);
    const rs_dvec3 at = rs_transform_point(&placed->transform,
                                           rs_posed_position(scene, mesh, mesh->indices[corner]));
    assert_vector((double[]){at.x, at.y, at.z}, x, y, z);
}
