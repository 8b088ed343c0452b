#include "render/light/frame_lights.h"

#include "kernels/light/extra_light_jobs.h"
#include "render/light/environment.h"
#include "render/scene/records.h"
#include "scene/camera.h"

bool rs_key_stands_apart(const rs_scene *scene, const rs_view *view) {
    return view->shadows && !view->environment_shadows && view->shading == RS_SHADING_PBR &&
           scene->lights.count == 0 && view->sun_lux == 0;
}

rs_frame_lights rs_frame_lights_of(const rs_scene *scene, const rs_view *view) {
    rs_frame_lights lights = {.scene = scene, .count = scene->lights.count};
    if (view->sun_lux > 0) {
        double up[3];
        rs_dvec3_store(up, rs_camera_environment_up(&view->camera));
        const rs_dvec3 towards = rs_orbit_direction(view->sun_azimuth, view->sun_elevation, up);
        lights.extra = (rs_light_desc){.type = RS_LIGHT_DIRECTIONAL,
                                       .color = {view->sun_lux, view->sun_lux, view->sun_lux},
                                       .direction = {-towards.x, -towards.y, -towards.z}};
        lights.count++;
    } else if (rs_key_stands_apart(scene, view) && rs_studio_key(view, &lights.extra)) {
        lights.count++;
    }
    return lights;
}

bool rs_frame_lights_attach(const rs_frame_lights *lights, rs_arena *arena, rs_context *context,
                            const rs_run_views *views, rs_frame *frame, rs_error *err) {
    rs_scene_tables *scene = &frame->draw.scene;
    if (lights->count == scene->light_count) return true;
    const uint32_t count =
        (scene->worlds.lights ? rs_world_count(&views->table) : 1) * (uint32_t)lights->count;
    arena->used = count * sizeof *scene->lights;
    if (!rs_arena_fit(arena, &context->allocator, err))
        return rs_fail_in(err, "cannot hold the lights");
    const rs_extra_light_args args = {*scene, rs_light_record_of(&lights->extra),
                                      (rs_light_record *)arena->memory};
    scene->lights = args.lights;
    if (scene->worlds.lights) scene->worlds.lights = args.lights;
    scene->light_count++;
    return rs_run_job(context, RS_STAGE_GEOMETRY, &rs_append_light_job, &args, count, err);
}
