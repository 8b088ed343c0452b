/* The jobs around the depth passes of shadows, in the order in which they run. */
#ifndef RS_LIGHT_SHADOW_JOBS_H
#define RS_LIGHT_SHADOW_JOBS_H

#include "kernels/core/job.h"
#include "kernels/light/shadow_cascades.h"

enum {
    RS_BASE_BORDER = 2,      /* texels over which a base map fades into the next face */
    RS_CASCADE_BORDERS = 16, /* a cascade fades out over this fraction of its width */
    RS_STORED_ROWS = 8       /* by one item, so that an idle view takes few threads */
};

typedef struct rs_clear_histogram_args {
    uint64_t *words; /* an item is one of them */
} rs_clear_histogram_args;

RS_SHARED void rs_clear_histogram(const rs_clear_histogram_args *clear, uint32_t item) {
    clear->words[item] = 0;
}

/* An item is a pixel of the depth prepass, for one light. */
typedef struct rs_bin_receivers_args {
    const rs_shadow_light *lights;
    rs_shadow_histogram *histograms;
    rs_target prepass;
    float distance_per_d, distance_at_zero; /* of its projection */
    rs_view_volume camera;                  /* of the prepass */
    rs_camera_axes axes;
    uint32_t image_height; /* of the frame itself */
} rs_bin_receivers_args;

RS_SHARED rs_receiver_sample rs_receiver_at(const rs_bin_receivers_args *args, rs_pixel at,
                                            double depth) {
    const rs_view_volume *camera = &args->camera;
    const double d = args->prepass.perspective ? 1 / depth : 2 - depth;
    const double distance = d * args->distance_per_d + args->distance_at_zero;
    const double span =
        args->prepass.perspective ? 2 * camera->tan_half_fov * distance : camera->ortho_height;
    const double step = span / camera->height;
    const double x = at.x + 0.5 - camera->width * (0.5 + camera->shift[0]);
    const double y = camera->height * (0.5 + camera->shift[1]) - at.y - 0.5;
    rs_dvec3 point = rs_dadd_scaled(camera->eye, args->axes.forward, distance);
    point = rs_dadd_scaled(point, args->axes.right, x * step / camera->stretch);
    point = rs_dadd_scaled(point, args->axes.up, y * step);
    const rs_receiver_sample sample = {point, span / args->image_height};
    return sample;
}

RS_SHARED void rs_bin_receivers(const rs_bin_receivers_args *args, uint32_t item) {
    const rs_target *prepass = &args->prepass;
    const uint32_t light = item / rs_image_area(prepass), pixel = item % rs_image_area(prepass);
    const uint64_t key = prepass->keys[pixel];
    if (!args->lights[light].cascade_count || !rs_key_id(&prepass->layout, key)) return;
    rs_histogram_add(
        &args->histograms[light], &args->lights[light],
        rs_receiver_at(args, rs_nth_pixel(prepass, pixel), rs_key_depth(&prepass->layout, key)));
}

/* An item is a slot. It gets its camera, and its entry in the shader's table. */
typedef struct rs_fit_shadow_args {
    rs_shadow_buffers buffers;
    rs_box bounds;    /* of the scene */
    uint64_t last_id; /* likewise */
    rs_dvec3 eye;     /* of the frame */
    uint32_t side;    /* of a cascade */
} rs_fit_shadow_args;

/* Leaves the slot's camera idle if it holds this frustum already. */
RS_SHARED void rs_aim_slot(const rs_fit_shadow_args *fit, uint32_t item,
                           const rs_shadow_frustum *frustum, double tan_half_fov) {
    rs_shadow_slot *slot = &fit->buffers.slots[item];
    if (rs_same_frustum(frustum, &slot->frustum)) return;
    const rs_view_volume volume = rs_shadow_camera(
        frustum, &fit->bounds, fit->buffers.lights[slot->light].range, tan_half_fov);
    const rs_projection camera = rs_projection_of(&volume, &fit->bounds, fit->last_id);
    fit->buffers.cameras[item] = camera;
    slot->frustum = *frustum;
    slot->eye = volume.eye;
    slot->d_per_z = 1 / camera.distance_per_d;
    slot->d_at_zero = (float)camera.d_at_eye;
}

RS_SHARED void rs_fit_cascade(const rs_fit_shadow_args *fit, uint32_t item) {
    const rs_shadow_buffers *buffers = &fit->buffers;
    const rs_shadow_slot *slot = &buffers->slots[item];
    const rs_shadow_light *light = &buffers->lights[slot->light];
    const rs_shadow_histogram *histogram = &buffers->histograms[slot->light];
    const rs_cascade_choice choice = rs_choose_cascades(histogram, light);
    const uint32_t first = rs_first_base_map(slot->light) - (uint32_t)rs_bit_count(choice.levels);
    if (slot->index == 0) buffers->ranges[slot->light].first = first;

    /* A level always has the same slot, so it is kept while other levels come and go. */
    for (uint32_t level = slot->index; level < RS_SHADOW_LEVELS; level += light->cascade_count) {
        if (!(choice.levels >> level & 1)) continue;
        const rs_shadow_frustum frustum = rs_cascade_frustum(
            &light->bases[choice.base], histogram->bins[choice.base], level, fit->side);
        rs_aim_slot(fit, item, &frustum, light->tan_half_fov[choice.base][level]);
        const uint32_t finer = (uint32_t)rs_bit_count(choice.levels >> (level + 1));
        buffers->maps[first + finer] =
            rs_shadow_map_of(slot, &fit->bounds, fit->eye, (double)fit->side / RS_CASCADE_BORDERS);
    }
}

RS_SHARED void rs_fit_shadow(const rs_fit_shadow_args *fit, uint32_t item) {
    const rs_shadow_buffers *buffers = &fit->buffers;
    const rs_shadow_slot *slot = &buffers->slots[item];
    const rs_shadow_light *light = &buffers->lights[slot->light];
    buffers->cameras[item] = rs_idle_camera();
    if (slot->is_cascade) {
        rs_fit_cascade(fit, item);
        return;
    }
    rs_aim_slot(fit, item, &light->bases[slot->index], light->tan_half_fov[slot->index][0]);
    buffers->maps[rs_first_base_map(slot->light) + slot->index] =
        rs_shadow_map_of(slot, &fit->bounds, fit->eye, RS_BASE_BORDER);
}

/* Keeps the depth of a run's keys, which is half their size. An item is 4 columns of
 * RS_STORED_ROWS rows. */
typedef struct rs_store_shadow_args {
    rs_target target;
    const rs_shadow_slot *slots; /* for each view */
    const rs_projection *cameras;
} rs_store_shadow_args;

RS_SHARED void rs_store_shadow(const rs_store_shadow_args *store, uint32_t item) {
    const uint32_t side = (uint32_t)store->target.width, strip = item / (side / 4);
    const uint32_t view = strip * RS_STORED_ROWS / side;
    if (store->cameras[view].idle) return;
    const rs_shadow_slot *slot = &store->slots[view];
    const uint32_t width = slot->frustum.width, height = slot->frustum.height;
    const uint32_t x = item % (side / 4) * 4, y = strip * RS_STORED_ROWS % side;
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

RS_JOB(clear_histogram, rs_clear_histogram_args)
RS_JOB(bin_receivers, rs_bin_receivers_args)
RS_JOB(fit_shadow, rs_fit_shadow_args)
RS_JOB(store_shadow, rs_store_shadow_args)

#endif
