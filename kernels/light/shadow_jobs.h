/* The jobs around the depth passes of shadows, in the order in which they run. */
#ifndef RS_LIGHT_SHADOW_JOBS_H
#define RS_LIGHT_SHADOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/core/rays.h"
#include "kernels/light/shadow_bases.h"
#include "kernels/scene/view_table.h"

enum {
    RS_BASE_BORDER = 2,      /* texels over which a base map fades into the next face */
    RS_CASCADE_BORDERS = 16, /* a cascade fades out over this fraction of its width */
    RS_STORED_ROWS = 8,      /* that are loaded at once */
    RS_STORED_STRIPS = 4     /* of those, for one item, so that an idle view takes few threads */
};

typedef struct rs_shadow_args {
    rs_shadow_buffers buffers;
    rs_view_table views;
    rs_scene_tables scene;
    bool stale; /* the slots hold nothing of use */
    rs_target prepass;
    const rs_projection *prepass_cameras;
} rs_shadow_args;

RS_SHARED uint32_t rs_slot_index(const rs_slot_range *range, uint32_t owner, uint32_t nth) {
    return range->first + owner * range->stride + nth;
}

/* Leaves a slot out of this run. If the slots are stale, it also empties it. */
RS_SHARED void rs_rest_slot(const rs_shadow_args *args, const rs_slot_range *range,
                            uint32_t index) {
    args->buffers.cameras[index] = rs_idle_camera();
    if (!args->stale) return;
    rs_shadow_slot *slot = &args->buffers.slots[index];
    memset(slot, 0, sizeof *slot);
    slot->depths = range->depths + (size_t)(index - range->first) * range->side * range->side;
}

/* Gives a slot a camera, unless it holds this frustum already. */
RS_SHARED void rs_aim_slot(const rs_shadow_args *args, uint32_t index, uint32_t world,
                           const rs_shadow_frustum *frustum, double range) {
    rs_shadow_slot *slot = &args->buffers.slots[index];
    if (rs_same_frustum(frustum, &slot->frustum)) return;
    const rs_box bounds = rs_bounds_of_world(&args->views, world);
    const rs_view_volume volume = rs_shadow_camera(frustum, &bounds, range);
    rs_projection camera = rs_projection_of(&volume, &bounds, args->scene.last_id);
    camera.world = world;
    args->buffers.cameras[index] = camera;
    slot->frustum = *frustum;
    slot->eye = volume.eye;
    slot->d_per_z = 1 / camera.distance_per_d;
    slot->d_at_zero = (float)camera.d_at_eye;
}

/* An item is a light of a world. It runs only when the slots are stale. */
RS_SHARED void rs_fit_base_maps(const rs_shadow_args *args, uint32_t item) {
    const uint32_t world = item / args->scene.light_count, light = item % args->scene.light_count;
    const rs_shadow_plan *plan = &args->buffers.plans[light];
    const rs_box bounds = rs_bounds_of_world(&args->views, world);
    rs_shadow_light *fitted = &args->buffers.lights[item];
    rs_fit_bases(plan, &rs_lights_of_world(&args->scene, world)[light], &bounds, fitted);
    RS_ROLLED
    for (uint32_t i = 0; i < plan->bases.count; i++) {
        const uint32_t index = rs_slot_index(&plan->bases, world, i);
        rs_rest_slot(args, &plan->bases, index);
        if (i < fitted->base_count) rs_aim_slot(args, index, world, &fitted->bases[i], plan->range);
    }
}

RS_SHARED const rs_shadow_light *rs_light_of_view(const rs_shadow_args *args, uint32_t view_light) {
    const uint32_t lights = args->scene.light_count,
                   world = view_light / lights / args->views.views_per_world;
    return &args->buffers.lights[world * lights + view_light % lights];
}

/* An item is 8 bytes of the histograms. */
RS_SHARED void rs_clear_histogram(const rs_shadow_args *args, uint32_t item) {
    ((uint64_t *)args->buffers.histograms)[item] = 0;
}

RS_SHARED rs_receiver_sample rs_receiver_at(const rs_shadow_args *args, rs_pixel at, double depth) {
    const rs_view_volume *whole = rs_volume_in(&args->views, at.view);
    const rs_view_volume camera =
        rs_resize_volume(whole, (uint32_t)args->prepass.width, (uint32_t)args->prepass.height);
    const rs_camera_axes axes = rs_axes_towards(rs_dsub(camera.target, camera.eye), camera.up);
    const rs_projection *projection = &args->prepass_cameras[at.view];
    const double d = args->prepass.perspective ? 1 / depth : 2 - depth;
    const double distance = d * projection->distance_per_d + projection->distance_at_zero;
    if (rs_has_lens(&args->prepass)) {
        const rs_pixel_ray ray = rs_ray_of_pixel(&args->prepass, at);
        const rs_vec3 v = ray.center;
        const double length =
            rs_optics_in(&args->prepass, at.view)->spherical ? distance : distance / v.z;
        const rs_dvec3 direction = rs_dadd_scaled(
            rs_dadd_scaled(rs_dscale(axes.forward, v.z), axes.right, v.x), axes.up, -v.y);
        const rs_receiver_sample sample = {rs_dadd_scaled(camera.eye, direction, length),
                                           length * rs_length(ray.per_y) * camera.height /
                                               whole->height};
        return sample;
    }
    const double span =
        args->prepass.perspective ? 2 * camera.tan_half_fov * distance : camera.ortho_height;
    const double step = span / camera.height;
    const double y = camera.height * (0.5 + camera.shift[1]) - at.y - 0.5;
    const double x = at.x + 0.5 - camera.width * (0.5 + camera.shift[0]) + camera.skew * y;
    rs_dvec3 point = rs_dadd_scaled(camera.eye, axes.forward, distance);
    point = rs_dadd_scaled(point, axes.right, x * step / camera.stretch);
    point = rs_dadd_scaled(point, axes.up, y * step);
    const rs_receiver_sample sample = {point, span / whole->height};
    return sample;
}

/* An item is a pixel of the depth prepass, for one light. */
RS_SHARED void rs_bin_receivers(const rs_shadow_args *args, uint32_t item) {
    const rs_target *prepass = &args->prepass;
    const uint32_t area = rs_image_area(prepass), view_light = item / area;
    const uint32_t pixel = view_light / args->scene.light_count * area + item % area;
    const rs_shadow_light *light = rs_light_of_view(args, view_light);
    const uint64_t key = prepass->keys[pixel];
    if (!light->cascade_count || !rs_key_id(&prepass->layout, key)) return;
    rs_histogram_add(
        &args->buffers.histograms[view_light], light,
        rs_receiver_at(args, rs_nth_pixel(prepass, pixel), rs_key_depth(&prepass->layout, key)));
}

/* Writes the shader's entry for a slot, as a view sees it. */
RS_SHARED void rs_list_map(const rs_shadow_args *args, uint32_t view, uint32_t slot, uint32_t map,
                           double border) {
    const rs_box bounds = rs_bounds_of_world(&args->views, view / args->views.views_per_world);
    args->buffers.maps[map] = rs_shadow_map_of(&args->buffers.slots[slot], &bounds,
                                               rs_volume_in(&args->views, view)->eye, border);
}

RS_SHARED void rs_fit_cascade(const rs_shadow_args *args, uint32_t view_light, uint32_t nth) {
    const rs_shadow_buffers *buffers = &args->buffers;
    const uint32_t view = view_light / args->scene.light_count;
    const rs_slot_range *slots = &buffers->plans[view_light % args->scene.light_count].cascades;
    const rs_shadow_light *light = rs_light_of_view(args, view_light);
    const rs_shadow_histogram *histogram = &buffers->histograms[view_light];
    rs_cascade_choice choice = {0, 0};
    if (light->cascade_count) choice = rs_choose_cascades(histogram, light);
    const uint32_t bases = rs_first_base_map(view_light),
                   first = bases - (uint32_t)rs_bit_count(choice.levels);
    const rs_shadow_range range = {first, bases + light->base_count};
    if (nth == 0) buffers->ranges[view_light] = range;
    if (nth >= slots->count) return;

    const uint32_t slot = rs_slot_index(slots, view, nth);
    rs_rest_slot(args, slots, slot);
    /* A level always has the same slot, so it is kept while other levels come and go. */
    RS_ROLLED
    for (uint32_t level = nth; level < RS_SHADOW_LEVELS; level += slots->count) {
        if (!(choice.levels >> level & 1)) continue;
        const rs_shadow_frustum frustum = rs_cascade_frustum(
            &light->bases[choice.base], histogram->bins[choice.base], level, slots->side);
        rs_aim_slot(args, slot, view / args->views.views_per_world, &frustum, light->range);
        const uint32_t finer = (uint32_t)rs_bit_count(choice.levels >> (level + 1));
        rs_list_map(args, view, slot, first + finer, (double)slots->side / RS_CASCADE_BORDERS);
    }
}

/* An item is one of the maps that a light can have in a view. */
RS_SHARED void rs_fit_shadow(const rs_shadow_args *args, uint32_t item) {
    const uint32_t view_light = item / RS_MAPS_PER_LIGHT, nth = item % RS_MAPS_PER_LIGHT;
    if (nth < RS_SHADOW_CASCADES) {
        rs_fit_cascade(args, view_light, nth);
        return;
    }
    const uint32_t view = view_light / args->scene.light_count, base = nth - RS_SHADOW_CASCADES;
    const rs_slot_range *slots = &args->buffers.plans[view_light % args->scene.light_count].bases;
    if (base < rs_light_of_view(args, view_light)->base_count)
        rs_list_map(args, view, rs_slot_index(slots, view / args->views.views_per_world, base),
                    item, RS_BASE_BORDER);
}

/* Keeps the depth of a run's keys, which is half their size. An item is 4 columns of
 * RS_STORED_STRIPS strips. */
typedef struct rs_store_shadow_args {
    rs_target target;
    const rs_shadow_slot *slots; /* for each view */
    const rs_projection *cameras;
} rs_store_shadow_args;

RS_SHARED void rs_store_strip(const rs_store_shadow_args *store, uint32_t view, uint32_t x,
                              uint32_t y) {
    const uint32_t side = (uint32_t)store->target.width;
    const rs_shadow_slot *slot = &store->slots[view];
    const uint32_t width = slot->frustum.width, height = slot->frustum.height;
    if (x >= width || y >= height) return;

    /* A map that is smaller than its view is the middle of it. */
    const rs_pixel corner =
        rs_pixel_at(view, (int32_t)(x + (side - width) / 2), (int32_t)(y + (side - height) / 2));
    const uint64_t *keys = rs_key_slot(&store->target, corner, 0);
    const rs_key_layout *layout = &store->target.layout;
    rs_vec4 depths[RS_STORED_ROWS]; /* all loads come first, so that a GPU overlaps them */
    RS_UNROLL
    for (int i = 0; i < RS_STORED_ROWS; i++, keys += side)
        depths[i] = rs_v4(rs_key_depth(layout, keys[0]), rs_key_depth(layout, keys[1]),
                          rs_key_depth(layout, keys[2]), rs_key_depth(layout, keys[3]));
    rs_vec4 *out = (rs_vec4 *)slot->depths + (y * width + x) / 4;
    RS_UNROLL
    for (int i = 0; i < RS_STORED_ROWS; i++, out += width / 4) *out = depths[i];
}

RS_SHARED void rs_store_shadow(const rs_store_shadow_args *store, uint32_t item) {
    const uint32_t side = (uint32_t)store->target.width;
    const uint32_t row = item / (side / 4) * RS_STORED_STRIPS * RS_STORED_ROWS, view = row / side;
    if (store->cameras[view].idle) return;
    RS_ROLLED
    for (uint32_t i = 0; i < RS_STORED_STRIPS; i++)
        rs_store_strip(store, view, item % (side / 4) * 4, row % side + i * RS_STORED_ROWS);
}

RS_JOB(fit_base_maps, rs_shadow_args)
RS_JOB(clear_histogram, rs_shadow_args)
RS_JOB(bin_receivers, rs_shadow_args)
RS_JOB(fit_shadow, rs_shadow_args)
RS_JOB(store_shadow, rs_store_shadow_args)

#endif
