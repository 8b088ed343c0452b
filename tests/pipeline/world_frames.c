#include "world_frames.h"

#include <stdlib.h>

void *read_all(rs_renderer *renderer, rs_output output) {
    rs_error err;
    rs_buffer buffer;
    assert_ok(rs_renderer_output(renderer, output, &buffer, &err), &err);
    void *data = test_array(buffer.bytes, 1);
    assert_ok(rs_renderer_read(renderer, output, data, buffer.bytes, &err), &err);
    return data;
}

world_frames draw_worlds(rs_renderer *renderer, const rs_scene *scene, rs_view view,
                         const rs_worlds *worlds) {
    rs_error err;
    view.outputs = ALL_OUTPUTS;
    assert_ok(rs_render_worlds(renderer, scene, &view, worlds, &err), &err);
    const uint32_t count = worlds->count * rs_umax(worlds->cameras_per_world, 1);
    const world_frames drawn = {test_array(count, sizeof(frame)),
                                test_array(worlds->count, sizeof(uint32_t))};
    const frame all = {view.width,
                       view.height,
                       (size_t)view.width * view.height,
                       read_all(renderer, RS_OUTPUT_COLOR),
                       read_all(renderer, RS_OUTPUT_DEPTH),
                       read_all(renderer, RS_OUTPUT_NORMALS),
                       read_all(renderer, RS_OUTPUT_IDS)};
    /* GCC 14.2 vectorises a single loop over all four pointers wrongly. */
    for (uint32_t i = 0; i < count; i++) drawn.views[i] = all;
    for (uint32_t i = 0; i < count; i++) {
        frame *own = &drawn.views[i];
        const size_t first = i * own->pixels;
        own->color += first;
        own->depth += first;
        own->normals += first;
        own->ids += first;
    }
    rs_outputs *outputs = rs_renderer_take(renderer, NULL, &err);
    const bool ok = outputs && rs_outputs_read_faults(outputs, drawn.faults, worlds->count, &err);
    rs_outputs_destroy(outputs);
    assert_ok(ok, &err);
    return drawn;
}

void store_matrix(float out[16], rs_transform *transform) {
    for (int i = 0; i < 16; i++) transform->m[i] = out[i % 4 * 4 + i / 4] = (float)transform->m[i];
}

rs_view over_ground(rs_view view) {
    view.lighting = RS_LIGHTING_STUDIO;
    view.ground = RS_GROUND_UNDER;
    view.shadow_samples = 16;
    return view;
}

void assert_same_ground(const frame *world, const frame *alone) {
    assert_same_geometry(world, alone);
    size_t shadowed = 0, others = 0;
    for (size_t i = 0; i < alone->pixels; i++) {
        shadowed += alone->ids[i].instance < 0 && alone->color[i][3] > 8;
        others += abs(world->color[i][3] - alone->color[i][3]) > 1;
    }
    assert_true(shadowed > 20);
    assert_in_range(others, 0, 1);
}
