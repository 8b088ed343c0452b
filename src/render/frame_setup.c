#include "render/frame_setup.h"

#include "render/scene/records.h"
#include "scene/camera.h"

RS_SAME_CHOICE(RS_FACES_FRONT, RS_CULL_BACK);
RS_SAME_CHOICE(RS_FACES_BOTH, RS_CULL_NONE);
RS_SAME_CHOICE(RS_MODE_OVERDRAW, RS_SHADING_OVERDRAW);
RS_SAME_CHOICE(RS_OPERATOR_ACES, RS_TONEMAP_ACES);
RS_SAME_CHOICE(RS_OPERATOR_NONE, RS_TONEMAP_NONE);

enum {
    POINTS_TO_A_SIDE = 64,  /* of the largest that a sparse cloud gets */
    MAX_VIEWS = 4096,       /* of a run; it fits a grid's depth */
    MAX_INSTANCES = 1 << 21 /* of a run with several views; counting BVH roots and lights too */
};

rs_view_volume rs_volume_of(const rs_view *view) {
    return rs_camera_volume(&view->camera, view->width, view->height);
}

rs_projection rs_project_view(const rs_resident *resident, const rs_view *view) {
    const rs_view_volume volume = rs_volume_of(view);
    return rs_projection_of(&volume, &resident->bounds, resident->tables.last_id);
}

static rs_vec4 background_of(const rs_view *view) {
    if (view->background == RS_BACKGROUND_TRANSPARENT) return rs_v4(0, 0, 0, 0);
    const uint8_t dark_grey[3] = {0x20, 0x22, 0x26};
    const uint8_t *color =
        view->background == RS_BACKGROUND_COLOR ? view->background_color : dark_grey;
    return rs_extend(rs_scale(rs_v3(color[0], color[1], color[2]), 1.0F / 255), 1);
}

rs_tonemap_operator rs_tonemap_for(const rs_frame *frame, const rs_view *view) {
    if (view->shading > RS_SHADING_UNLIT) return RS_OPERATOR_NONE;
    if (view->tonemap == RS_TONEMAP_NEUTRAL) return RS_OPERATOR_NEUTRAL;
    if (view->tonemap != RS_TONEMAP_AUTO) return (rs_tonemap_operator)view->tonemap;
    const bool lit = view->shading == RS_SHADING_PBR && frame->draw.scene.has_lit;
    return lit ? RS_OPERATOR_NEUTRAL : RS_OPERATOR_NONE;
}

static void set_shading(rs_frame *frame, const rs_view *view) {
    frame->mode = (rs_shading_mode)view->shading;
    const bool picture = frame->mode <= RS_MODE_UNLIT;
    frame->display.tonemap = rs_tonemap_for(frame, view);
    frame->display.exposure = picture ? view->exposure : 1;
    frame->display.background = background_of(view);
    frame->display.shows_environment = picture && view->background == RS_BACKGROUND_ENVIRONMENT;
    frame->state.blends = picture;
    frame->state.shows_overdraw = frame->mode == RS_MODE_OVERDRAW;
}

static void set_clip_plane(rs_frame *frame, const rs_view *view) {
    const rs_dvec3 normal = rs_dvec3_load(view->clip_normal);
    if (normal.x == 0 && normal.y == 0 && normal.z == 0) return;
    frame->draw.has_clip_plane = frame->state.masks_opaque = true;
    frame->draw.clip_normal = rs_narrow(rs_dnormalize(normal));
    memcpy(frame->draw.clip_point, view->clip_point, sizeof view->clip_point);
    if (view->cull == RS_CULL_AUTO) frame->state.faces = RS_FACES_BOTH;
}

void rs_frame_set_rows(rs_frame *frame, int32_t top, int32_t count) {
    frame->draw.target.height = count;
    frame->draw.target.tiles_y = (count + RS_TILE - 1) / RS_TILE;
    frame->draw.target.center_y = frame->draw.target.whole_height * (RS_PIXEL / 2) - top * RS_PIXEL;
}

void rs_frame_set_views(rs_frame *frame, uint32_t count) {
    frame->draw.target.views = count;
    frame->draw.target.layout = rs_key_layout_for(frame->draw.scene.last_id, count);
}

uint32_t rs_frame_room_for_views(const rs_frame *frame, uint32_t tile_samples) {
    const rs_scene_tables *scene = &frame->draw.scene;
    const rs_target *target = &frame->draw.target;
    const uint32_t samples =
        (uint32_t)(target->tiles_x * target->tiles_y * target->samples) * RS_TILE * RS_TILE;
    const uint32_t view_instances =
        scene->instance_count + scene->root_count + scene->light_count + 1;
    const uint32_t room = rs_umin(rs_umin(tile_samples / samples, MAX_INSTANCES / view_instances),
                                  rs_umin(rs_key_max_views(scene->last_id), MAX_VIEWS));
    const uint32_t splats = scene->splats.cluster_count * RS_CLUSTER_SPLATS;
    return rs_umax(splats ? rs_umin(room, tile_samples / splats) : room, 1);
}

void rs_frame_use_device_cameras(rs_frame *frame, rs_projection *cameras, uint32_t count) {
    rs_frame_set_views(frame, count);
    frame->draw.cameras = cameras;
    frame->device_cameras = true;
    frame->may_clip = frame->far_planes_differ = true; /* the host cannot rule them out */
}

/* A prediction, which saves a pass. Should rounding prove it wrong, the run counts as overflowed.
 */
static bool needs_clipping(const rs_projection *camera, bool perspective, const rs_box *bounds) {
    for (int i = 0; i < 8; i++) {
        const rs_dvec3 corner = rs_dsub(rs_box_corner(bounds, i), rs_dvec3_load(camera->eye));
        const double d = rs_ddot(corner, rs_dvec3_load(camera->to_d)) + camera->d_at_eye;
        const double across = fmax(fabs(rs_ddot(corner, rs_dvec3_load(camera->to_x))),
                                   fabs(rs_ddot(corner, rs_dvec3_load(camera->to_y))));
        if (!(d > 1 && across < RS_GUARD_BAND * (perspective ? d : 1))) return true;
    }
    return false;
}

void rs_frame_allow_for(rs_frame *frame, const rs_resident *resident, const rs_projection *camera) {
    frame->may_clip |= !camera->has_lens &&
                       needs_clipping(camera, frame->draw.target.perspective, &resident->bounds);
    frame->far_planes_differ |= camera->far_key != frame->draw.camera.far_key;
}

void rs_frame_set_up(rs_frame *frame, const rs_resident *resident, const rs_view *view) {
    memset(frame, 0, sizeof *frame);
    frame->draw.scene = resident->tables;
    frame->draw.camera = rs_project_view(resident, view);
    frame->lenses.used = frame->draw.camera.has_lens;
    if (frame->lenses.used) frame->lenses.volume = rs_volume_of(view);
    frame->draw.target.perspective = view->camera.ortho_height == 0;
    rs_frame_allow_for(frame, resident, &frame->draw.camera);
    frame->draw.target.width = (int32_t)view->width;
    frame->draw.target.tiles_x = (frame->draw.target.width + RS_TILE - 1) / RS_TILE;
    frame->draw.target.whole_height = (int32_t)view->height;
    rs_frame_set_rows(frame, 0, frame->draw.target.whole_height);
    rs_frame_set_views(frame, 1);
    /* Splats are evaluated once for each pixel. */
    const bool only_splats = resident->tables.splats.instance_count && !resident->tables.last_id;
    rs_target_set_samples(&frame->draw.target, only_splats ? 1 : view->samples);
    frame->state.faces = (rs_faces)view->cull;

    const float largest = rs_clamp((float)view->height / POINTS_TO_A_SIDE, 1, RS_MAX_STROKE);
    frame->state.sizes_points = view->point_size == 0 && resident->tables.has_points;
    const float point_size = frame->state.sizes_points ? largest : view->point_size;
    frame->state.point_reach = (int32_t)lrintf(point_size * RS_PIXEL / 2);
    frame->state.line_reach = (int32_t)lrintf(view->line_width * RS_PIXEL / 2);

    set_shading(frame, view);
    set_clip_plane(frame, view);
}
