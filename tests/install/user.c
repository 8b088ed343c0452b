/* A user's program, compiled as C and as C++ against an installed rastrum. It draws a triangle that
 * stands 2 units from the camera, checks that depth, and prints the library's version. */
#include <rastrum.h>
#include <stdio.h>
#include <string.h>

static bool add_triangle(rs_scene *scene, rs_error *err) {
    const float positions[] = {-1, -1, 0, 1, -1, 0, 0, 1, 0};
    rs_mesh_desc mesh;
    memset(&mesh, 0, sizeof mesh);
    mesh.vertex_count = 3;
    mesh.triangle_count = 1;
    mesh.positions = positions;

    rs_instance_desc instance;
    memset(&instance, 0, sizeof instance);
    instance.mesh = rs_scene_add_mesh(scene, &mesh, err);
    return instance.mesh.id && rs_scene_add_instance(scene, &instance, err);
}

static bool measure_depth(rs_renderer *renderer, const rs_scene *scene, float *depth,
                          rs_error *err) {
    rs_view view = rs_scene_view(scene);
    view.camera.eye[2] = 2;
    view.width = view.height = 1;
    view.outputs = RS_OUTPUT_DEPTH;
    return rs_render(renderer, scene, &view, err) &&
           rs_renderer_read(renderer, RS_OUTPUT_DEPTH, depth, sizeof *depth, err);
}

int main(void) {
    rs_error err;
    float depth = 0;
    rs_scene *scene = rs_scene_create(&err);
    rs_renderer *renderer = scene ? rs_renderer_create(NULL, &err) : NULL;
    const bool ok =
        renderer && add_triangle(scene, &err) && measure_depth(renderer, scene, &depth, &err);
    rs_renderer_destroy(renderer);
    rs_scene_destroy(scene);
    puts(ok ? rs_version() : err.message);
    return ok && depth > 1.999F && depth < 2.001F ? 0 : 1;
}
