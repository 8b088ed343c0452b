#include "render/light/environment.h"

#include "kernels/light/environment_jobs.h"
#include "scene/camera.h"
#include "scene/environment.h"

enum { FEWEST_MIRROR_STEPS = 32, MOST_MIRROR_STEPS = 512 };

/* How finely the blurred levels are made. */
typedef struct fineness {
    int32_t steps[RS_ENVIRONMENT_LEVELS - 1];
    float patch_angle; /* the most that a patch may measure, over its distance from the lobe */
    int horizon_depth; /* of the patches along the horizon, where the cosine has a corner */
} fineness;

/* An image may hold a sun. The studio has nothing small and bright, and must be ready at once. */
static const fineness FOR_IMAGES = {{112, 48, 40, 56}, 0.27F, 2};
static const fineness FOR_STUDIO = {{32, 16, 12, 16}, 0.45F, 1};

static bool run(rs_device *device, const rs_job *job, const void *arguments, uint32_t count,
                rs_error *err) {
    return device->enqueue_job(device, job, arguments, count, RS_STAGE_SHADE, err);
}

static bool prepare_lobes(rs_environment_cache *self, rs_allocator *allocator, rs_error *err) {
    if (!rs_check_not_capturing(allocator->device, "the first lit frame", err)) return false;
    const uint32_t count = RS_LOBE_TABLE_SIZE * RS_LOBE_TABLE_SIZE;
    self->lobe_arena.used = 0;
    rs_arena_take(&self->lobe_arena, count, sizeof(rs_vec4));
    if (!rs_arena_fit(&self->lobe_arena, allocator, err)) return false;
    const rs_environment_tables tables = {
        .lobes = rs_arena_take(&self->lobe_arena, count, sizeof(rs_vec4))};
    if (!run(allocator->device, &rs_integrate_lobes_job, &tables, count, err)) return false;
    self->lobes = tables.lobes;
    return true;
}

static uint32_t patch_count(int32_t depth) {
    return (uint32_t)RS_ROOT_PATCHES << 2 * depth;
}

static size_t pixel_count(const rs_panorama *image) {
    return (size_t)image->width * (size_t)image->height;
}

static void lay_out(rs_arena *arena, const fineness *fine, rs_environment_tables *tables,
                    rs_filter_pass *pass) {
    arena->used = 0;
    tables->image.pixels = rs_arena_take(arena, pixel_count(&tables->image), sizeof(rs_vec3));
    const int32_t mirror_steps =
        rs_imin(rs_imax((tables->image.width + 1) / 2, FEWEST_MIRROR_STEPS), MOST_MIRROR_STEPS);
    for (int level = 0; level < RS_ENVIRONMENT_LEVELS; level++) {
        rs_octahedron *map = &tables->levels[level];
        map->steps = level ? fine->steps[level - 1] : mirror_steps;
        map->texels = rs_arena_take(arena, rs_octahedron_texels(map), sizeof *map->texels);
    }
    pass->image = tables->image;
    for (int32_t depth = 0; depth < RS_PATCH_DEPTHS; depth++)
        pass->patches[depth] = rs_arena_take(arena, patch_count(depth), sizeof(rs_sky_patch));
    tables->sheen = pass->sheen = rs_arena_take(arena, 1, sizeof *pass->sheen);
}

static bool build_patches(rs_device *device, rs_filter_pass *pass, rs_error *err) {
    for (pass->depth = RS_PATCH_DEPTHS - 1; pass->depth >= 0; pass->depth--) {
        const bool smallest = pass->depth == RS_PATCH_DEPTHS - 1;
        if (!run(device, smallest ? &rs_gather_patch_job : &rs_merge_patches_job, pass,
                 patch_count(pass->depth), err))
            return false;
    }
    return run(device, &rs_merge_sheen_light_job, pass, RS_SHEEN_LIGHTS, err);
}

/* A lobe is smooth over the hypotenuse of its own width and the distance from its axis. */
static void choose_lobe(rs_filter_pass *pass, float roughness, const fineness *fine) {
    const float alpha = roughness * roughness, width = rs_min(2 * alpha, 1);
    pass->alpha_squared = alpha * alpha;
    for (int depth = 0; depth < RS_PATCH_DEPTHS; depth++) {
        const float size = RS_PI / (float)(RS_ROOT_ROWS << depth), reach = size / fine->patch_angle;
        const bool splits = depth < RS_PATCH_DEPTHS - 1 && reach > width;
        pass->axis_cosines[depth] = splits ? 1 - (reach * reach - width * width) / 2 : INFINITY;
        const bool reaches_horizon = roughness > 0.3F;
        pass->horizon_sines[depth] =
            reaches_horizon && depth < fine->horizon_depth ? 0.6F * size : 0;
    }
}

static bool prepare_maps(rs_environment_cache *self, rs_allocator *allocator,
                         const rs_environment *environment, rs_studio studio, rs_error *err) {
    rs_device *device = allocator->device;
    if (!rs_check_not_capturing(device, "a new environment", err)) return false;
    if (device->captures)
        rs_arena_release(&self->arena, allocator); /* replays still read the old maps */
    const fineness *fine = environment ? &FOR_IMAGES : &FOR_STUDIO;
    rs_environment_tables tables = {
        .image = {.width = environment ? (int32_t)environment->width : RS_STUDIO_WIDTH,
                  .height = environment ? (int32_t)environment->height : RS_STUDIO_HEIGHT}};
    rs_filter_pass pass = {0};
    self->maps = (rs_environment_tables){0};
    lay_out(&self->arena, fine, &tables, &pass);
    if (!rs_arena_fit(&self->arena, allocator, err)) return false;
    lay_out(&self->arena, fine, &tables, &pass);

    const size_t pixels = pixel_count(&tables.image);
    const rs_studio_args painting = {tables.image, studio};
    const bool has_image =
        environment ? device->write(device, tables.image.pixels, environment->rgb,
                                    pixels * sizeof(rs_vec3), err)
                    : run(device, &rs_paint_studio_job, &painting, (uint32_t)pixels, err);
    if (!has_image || !build_patches(device, &pass, err)) return false;
    for (int level = 0; level < RS_ENVIRONMENT_LEVELS; level++) {
        pass.target = tables.levels[level];
        choose_lobe(&pass, (float)level / (RS_ENVIRONMENT_LEVELS - 1), fine);
        if (!run(device, level ? &rs_blur_texel_job : &rs_mirror_texel_job, &pass,
                 rs_octahedron_texels(&pass.target), err))
            return false;
    }
    self->maps = tables;
    self->patches = pass.patches[RS_PATCH_DEPTHS - 1];
    self->sky_light_count = 0;
    self->environment = environment;
    self->studio = studio;
    self->identity = environment ? environment->identity : 0;
    return true;
}

static void lay_out_sky_lights(rs_arena *arena, rs_sky_light_args *args) {
    arena->used = 0;
    args->row_weights = rs_arena_take(arena, RS_SKY_ROWS, sizeof *args->row_weights);
    args->seeds = rs_arena_take(arena, args->count, sizeof *args->seeds);
    args->owners = rs_arena_take(arena, RS_SKY_PATCHES, sizeof *args->owners);
    args->lights = rs_arena_take(arena, args->count, sizeof *args->lights);
}

static bool prepare_sky_lights(rs_environment_cache *self, rs_allocator *allocator, uint32_t count,
                               rs_error *err) {
    rs_device *device = allocator->device;
    if (!rs_check_not_capturing(device, "the first shadows from an environment", err)) return false;
    if (device->captures)
        rs_arena_release(&self->sky_arena, allocator); /* replays still read the old lights */
    self->sky_light_count = 0;
    rs_sky_light_args args = {.patches = self->patches, .count = count};
    lay_out_sky_lights(&self->sky_arena, &args);
    if (!rs_arena_fit(&self->sky_arena, allocator, err)) return false;
    lay_out_sky_lights(&self->sky_arena, &args);
    if (!run(device, &rs_weigh_sky_row_job, &args, RS_SKY_ROWS, err) ||
        !run(device, &rs_seed_sky_light_job, &args, count, err) ||
        !run(device, &rs_assign_sky_patch_job, &args, RS_SKY_PATCHES, err) ||
        !run(device, &rs_gather_sky_light_job, &args, count, err))
        return false;
    self->sky_lights = args.lights;
    self->sky_light_count = count;
    self->samplings++;
    return true;
}

static bool holds(const rs_environment_cache *self, const rs_environment *environment,
                  rs_studio studio) {
    return self->maps.image.pixels && self->environment == environment &&
           (environment ? self->identity == environment->identity : self->studio == studio);
}

bool rs_environment_cache_update(rs_environment_cache *self, rs_allocator *allocator,
                                 const rs_view *view, bool key_apart, rs_error *err) {
    const bool has_color =
        view->pass == RS_PASS_FULL && view->outputs & (RS_OUTPUT_COLOR | RS_OUTPUT_LINEAR);
    const bool shown =
        view->shading == RS_SHADING_UNLIT && view->background == RS_BACKGROUND_ENVIRONMENT;
    self->tables = (rs_environment_tables){0};
    if (!has_color || !(view->shading == RS_SHADING_PBR || shown)) return true;
    if (!self->lobes && !prepare_lobes(self, allocator, err)) return false;
    if (view->environment || view->lighting != RS_LIGHTING_NONE) {
        const rs_studio studio = view->lighting == RS_LIGHTING_EVEN ? RS_STUDIO_EVEN
                                 : key_apart                        ? RS_STUDIO_WITHOUT_KEY
                                                                    : RS_STUDIO_WITH_KEY;
        if (!holds(self, view->environment, studio) &&
            !prepare_maps(self, allocator, view->environment, studio, err))
            return false;
        if (!shown && (view->environment_shadows || view->ground) &&
            self->sky_light_count != view->shadow_samples &&
            !prepare_sky_lights(self, allocator, view->shadow_samples, err))
            return false;
        self->tables = self->maps;
        self->tables.intensity = view->lighting_intensity;
    }
    self->tables.lobes = self->lobes;
    return true;
}

/* One of the environment's axes, in the world. It turns about its own +Y, and is then stood
 * upright. */
static rs_dvec3 axis_of(const rs_view *view, int index) {
    const double turn = rs_radians(fmod(view->environment_degrees, 360));
    const rs_dvec3 axes[3] = {{cos(turn), 0, -sin(turn)}, {0, 1, 0}, {sin(turn), 0, cos(turn)}};
    return rs_turn_upright(axes[index], rs_camera_environment_up(&view->camera));
}

rs_environment_tables rs_environment_for(const rs_environment_cache *self, const rs_view *view) {
    rs_environment_tables tables = self->tables;
    for (int i = 0; i < 3; i++) tables.axes[i] = rs_narrow(axis_of(view, i));
    return tables;
}

bool rs_studio_key(const rs_view *view, rs_light_desc *light) {
    if (view->environment || view->lighting != RS_LIGHTING_STUDIO) return false;
    const float lux = RS_KEY_LUX * view->lighting_intensity;
    const rs_vec3 key = rs_towards_key();
    rs_dvec3 direction = rs_dscale(axis_of(view, 0), -key.x);
    direction = rs_dadd_scaled(direction, axis_of(view, 1), -key.y);
    direction = rs_dadd_scaled(direction, axis_of(view, 2), -key.z);
    *light = (rs_light_desc){.type = RS_LIGHT_DIRECTIONAL, .color = {lux, lux, lux}};
    rs_dvec3_store(light->direction, direction);
    return true;
}

void rs_environment_cache_release(rs_environment_cache *self, rs_allocator *allocator) {
    rs_arena_release(&self->lobe_arena, allocator);
    rs_arena_release(&self->sky_arena, allocator);
    rs_arena_release(&self->arena, allocator);
    *self = (rs_environment_cache){0};
}
