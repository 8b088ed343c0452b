#include "workloads.h"

#include <stdlib.h>

#include "scan.h"
#include "scene/clusters/clusters.h"
#include "scene/mesh/shapes.h"
#include "splat_room.h"

enum { WIDTH = 1920, HEIGHT = 1080, FOV_DEGREES = 45 };

static const double BUNNY_SCALE = 10;
static const double GRID_ELEVATION = 0.5; /* radians */
static const double GOLDEN_ANGLE = 2.399963229728653;

static void look_from(rs_view *view, double distance, double elevation) {
    rs_dvec3_store(view->camera.eye,
                   (rs_dvec3){0, distance * sin(elevation), distance * cos(elevation)});
}

static bool place(rs_scene *scene, rs_mesh mesh, rs_error *err) {
    return mesh.id && rs_scene_add_instance(scene, &(rs_instance_desc){.mesh = mesh}, err);
}

/* Spreads the scene's one instance over a square grid on the ground, turning each copy further. */
static bool spread(rs_scene *scene, uint32_t side, double spacing, double turn, rs_error *err) {
    const rs_instance_data original = scene->instances.items[0];
    const double middle = (side - 1) / 2.0;
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t row = i / side, column = i % side;
        const double position[3] = {(column - middle) * spacing, 0, (row - middle) * spacing};
        const double rotation[4] = {0, sin(i * turn / 2), 0, cos(i * turn / 2)};
        const rs_transform cell = rs_transform_compose(position, rotation, (double[3]){1, 1, 1});
        const rs_transform placed = rs_transform_multiply(&cell, &original.transform);
        const rs_instance_desc copy = {.mesh = original.mesh, .material = original.material};
        if (i > 0 && !rs_scene_add_instance(scene, &copy, err)) return false;
        if (!rs_scene_set_transform(scene, i, placed.m, err)) return false;
    }
    return true;
}

static bool build_bunny(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    const rs_scene_info info = rs_scene_describe(scene);
    if (info.instances != 1)
        return rs_fail(err, RS_ERR_FORMAT, "%s needs a model of one part, not of %u", self->name,
                       info.instances);
    rs_transform centred = RS_IDENTITY;
    for (size_t axis = 0; axis < 3; axis++) {
        centred.m[5 * axis] = BUNNY_SCALE;
        centred.m[12 + axis] = -BUNNY_SCALE * (info.bounds_min[axis] + info.bounds_max[axis]) / 2;
    }
    look_from(view, self->views ? 3 : 2.6, 0);
    return rs_scene_set_transform(scene, 0, centred.m, err);
}

static bool build_crowd(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    if (!build_bunny(self, scene, view, err)) return false;
    look_from(view, 52, GRID_ELEVATION);
    return spread(scene, 32, 1.8, GOLDEN_ANGLE, err);
}

/* The crowd from inside, where each row hides the next. */
static bool build_crowd_from_inside(const workload *self, rs_scene *scene, rs_view *view,
                                    rs_error *err) {
    if (!build_bunny(self, scene, view, err)) return false;
    look_from(view, 60, 0.003);
    return spread(scene, 64, 1.8, GOLDEN_ANGLE, err);
}

static bool build_dense(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    rs_mesh_data sphere = {0};
    look_from(view, 3, 0);
    return rs_shape_dense_sphere(self->detail, &sphere, err) &&
           place(scene, rs_scene_adopt_mesh(scene, &sphere, err), err) &&
           rs_scene_finish(scene, err);
}

static bool build_field(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    if (!build_dense(self, scene, view, err)) return false;
    look_from(view, 900.0 / 320 * self->side, GRID_ELEVATION);
    return spread(scene, self->side, 2.2, 0, err);
}

enum { FEWEST_LUMP_TRIANGLES = 12, MOST_LUMP_TRIANGLES = 500 };

/* An ellipsoid with radii of its own: two poles, and between them rings of vertices that make as
 * many of the triangles as they can. */
static rs_mesh add_ellipsoid(rs_scene *scene, uint32_t triangles, unsigned short seed[3],
                             rs_error *err) {
    const uint32_t rings = (uint32_t)sqrt(triangles / 5.0), around = triangles / (2 * rings);
    const uint32_t north = rings * around, south = north + 1;
    double radii[3];
    for (int axis = 0; axis < 3; axis++) radii[axis] = 0.35 + 0.15 * erand48(seed);

    float positions[MOST_LUMP_TRIANGLES / 2 + 2][3] = {{0}};
    uint32_t indices[MOST_LUMP_TRIANGLES / 2][6];
    positions[north][1] = (float)radii[1];
    positions[south][1] = (float)-radii[1];
    for (uint32_t i = 0; i < north; i++) {
        const uint32_t ring = i / around, next = ring * around + (i + 1) % around;
        const double down = M_PI * (ring + 1) / (rings + 1), turn = 2 * M_PI * i / around;
        positions[i][0] = (float)(radii[0] * sin(down) * sin(turn));
        positions[i][1] = (float)(radii[1] * cos(down));
        positions[i][2] = (float)(radii[2] * sin(down) * cos(turn));
        const uint32_t above = ring > 0 ? i - around : north;
        const uint32_t below = ring + 1 < rings ? next + around : south;
        memcpy(indices[i], (uint32_t[]){i, next, above, next, i, below}, sizeof indices[i]);
    }
    const rs_mesh_desc lump = {south + 1, 2 * north, (uint32_t *)indices,
                               .positions = (float *)positions};
    return rs_scene_add_mesh(scene, &lump, err);
}

/* Different meshes of 12 to 500 triangles, side by side on a wall that is as high as the view. */
static bool build_wall(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    enum { COLUMNS = 400, MATERIALS = 1000 };
    const uint32_t rows = self->detail / COLUMNS;
    unsigned short seed[3] = {1, 2, 3};
    rs_material materials[MATERIALS];
    for (uint32_t i = 0; i < MATERIALS; i++) {
        rs_material_desc paint = rs_default_material();
        for (int channel = 0; channel < 3; channel++)
            paint.base_color[channel] = (float)erand48(seed);
        materials[i] = rs_scene_add_material(scene, &paint, err);
        if (!materials[i].id) return false;
    }
    for (uint32_t i = 0; i < self->detail; i++) {
        const uint32_t row = i / COLUMNS, column = i % COLUMNS;
        const double x = column - (COLUMNS - 1) / 2.0, y = row - (rows - 1) / 2.0;
        const uint32_t triangles =
            FEWEST_LUMP_TRIANGLES +
            (uint32_t)nrand48(seed) % (MOST_LUMP_TRIANGLES - FEWEST_LUMP_TRIANGLES + 1);
        const rs_instance_desc brick = {
            add_ellipsoid(scene, triangles, seed, err), materials[i % MATERIALS],
            .transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, 0, 1}};
        if (!brick.mesh.id || !rs_scene_add_instance(scene, &brick, err)) return false;
    }
    look_from(view, rows / 2.0 / tan(rs_radians(FOV_DEGREES) / 2), 0);
    return rs_scene_finish(scene, err);
}

/* Equilateral triangles that face the camera, 2 to 4 away from it, centred anywhere on screen. */
static bool build_confetti(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    const double eye_z = 3;
    float *positions = rs_alloc(self->detail, sizeof(float[9]), err);
    if (!positions) return false;

    unsigned short seed[3] = {1, 2, 3};
    float *next = positions;
    for (uint32_t i = 0; i < self->detail; i++) {
        const double x = (erand48(seed) - 0.5) * WIDTH;
        const double y = (erand48(seed) - 0.5) * HEIGHT;
        const double distance = 2 + 2 * erand48(seed);
        const double start = 2 * M_PI * erand48(seed);
        const double pixel = 2 * distance * tan(rs_radians(FOV_DEGREES) / 2) / HEIGHT;
        for (int corner = 0; corner < 3; corner++) {
            const double angle = start + corner * 2 * M_PI / 3;
            *next++ = (float)(pixel * (x + self->radius * cos(angle)));
            *next++ = (float)(pixel * (y + self->radius * sin(angle)));
            *next++ = (float)(eye_z - distance);
        }
    }
    const rs_mesh_desc confetti = {
        .vertex_count = 3 * self->detail, .triangle_count = self->detail, .positions = positions};
    const rs_mesh mesh = rs_scene_add_mesh(scene, &confetti, err);
    free(positions);
    look_from(view, eye_z, 0);
    return place(scene, mesh, err);
}

static bool build_sponza(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    (void)self, (void)scene, (void)err;
    view->camera = (rs_camera){.eye = {7.5, 1.6, -0.3}, .target = {0, 2.6, 0}, .fov_degrees = 60};
    view->pass = RS_PASS_FULL;
    view->samples = 4;
    view->cull = RS_CULL_AUTO;
    return true;
}

static bool build_sponza_ao(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    view->ambient_occlusion = RS_SWITCH_ON;
    return build_sponza(self, scene, view, err);
}

/* The sun is high enough to reach the courtyard's floor. */
static bool build_sponza_sun(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    const rs_light_desc sun = {RS_LIGHT_DIRECTIONAL, {5, 4.6F, 4}, .direction = {-0.3, -1, 0.15}};
    view->shadows = true;
    return build_sponza(self, scene, view, err) && rs_scene_add_light(scene, &sun, err);
}

static bool build_sponza_sky(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    view->environment_shadows = true;
    return build_sponza(self, scene, view, err);
}

static bool build_sponza_outputs(const workload *self, rs_scene *scene, rs_view *view,
                                 rs_error *err) {
    view->outputs = RS_OUTPUT_COLOR | RS_OUTPUT_DEPTH | RS_OUTPUT_NORMALS | RS_OUTPUT_IDS;
    return build_sponza(self, scene, view, err);
}

/* Point lights with a range of 1, anywhere in the nave and the aisles. */
static bool build_sponza_lights(const workload *self, rs_scene *scene, rs_view *view,
                                rs_error *err) {
    static const double low[3] = {-11, 0, -5}, size[3] = {22, 9, 10};
    unsigned short seed[3] = {1, 2, 3};
    for (uint32_t i = 0; i < self->detail; i++) {
        rs_light_desc light = {RS_LIGHT_POINT, .range = 1};
        for (int axis = 0; axis < 3; axis++) {
            light.color[axis] = (float)erand48(seed);
            light.position[axis] = low[axis] + size[axis] * erand48(seed);
        }
        if (!rs_scene_add_light(scene, &light, err)) return false;
    }
    return build_sponza(self, scene, view, err);
}

/* One ball in the nave, whose material needs the largest shader. */
static bool build_sponza_mixed(const workload *self, rs_scene *scene, rs_view *view,
                               rs_error *err) {
    rs_material_desc film = rs_default_material();
    film.iridescence = 1;
    rs_mesh_data sphere = {0};
    if (!rs_shape_dense_sphere(self->detail, &sphere, err)) return false;
    const rs_mesh mesh = rs_scene_adopt_mesh(scene, &sphere, err);
    const rs_instance_desc ball = {mesh, rs_scene_add_material(scene, &film, err),
                                   .transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1}};
    return mesh.id && ball.material.id && rs_scene_add_instance(scene, &ball, err) &&
           rs_scene_finish(scene, err) && build_sponza(self, scene, view, err);
}

static bool add_layer(rs_scene *scene, rs_mesh sheet, double z, unsigned short seed[3],
                      rs_error *err) {
    rs_material_desc tint = rs_default_material();
    for (int i = 0; i < 3; i++) tint.base_color[i] = (float)erand48(seed);
    tint.base_color[3] = 0.05F; /* so faint that even the farthest layer shows */
    tint.alpha_mode = RS_ALPHA_BLEND;
    tint.unlit = true;
    const rs_instance_desc layer = {sheet, rs_scene_add_material(scene, &tint, err),
                                    .transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, z, 1}};
    return layer.material.id && rs_scene_add_instance(scene, &layer, err);
}

/* Sheets that each fill the screen, 2 to 4 away from the camera, at random. */
static bool build_layers(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    static const float positions[] = {-3, -2, 0, 3, -2, 0, 3, 2, 0, -3, 2, 0};
    const rs_mesh_desc desc = {4, 2, indices, .positions = positions};
    const rs_mesh sheet = rs_scene_add_mesh(scene, &desc, err);
    unsigned short seed[3] = {1, 2, 3};
    bool ok = sheet.id;
    for (uint32_t i = 0; ok && i < self->detail; i++)
        ok = add_layer(scene, sheet, 2 * erand48(seed) - 1, seed, err);
    look_from(view, 3, 0);
    view->pass = RS_PASS_FULL;
    view->samples = 4;
    return ok;
}

/* From where all of it is in view, over half the image, so that culling cannot do the work. */
static bool build_points(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    look_from(view, 2.6, 0.9);
    view->camera.eye[1] -= 0.25;
    view->camera.target[1] = -0.25;
    view->pass = RS_PASS_FULL;
    view->point_size = 1;
    return place(scene, scan_create(scene, self->detail, err), err) && rs_scene_finish(scene, err);
}

static bool build_splats(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    view->camera = (rs_camera){.eye = {9, 2, 9}, .fov_degrees = 60};
    view->pass = RS_PASS_FULL;
    return place(scene, splat_room_create(scene, self->detail, err), err);
}

static bool build_capture(const workload *self, rs_scene *scene, rs_view *view, rs_error *err) {
    (void)self, (void)err;
    rs_camera_frame(&view->camera, scene, (double)view->width / view->height, RS_DEFAULT_AZIMUTH,
                    RS_DEFAULT_ELEVATION);
    view->pass = RS_PASS_FULL;
    return true;
}

static const rs_lens RADIAL = {RS_LENS_OPENCV, .parameters = {-0.2, 0.05, 0.001, -0.001}};
static const rs_lens FISHEYE = {RS_LENS_FISHEYE, .parameters = {-0.02, 0.002}};
static const rs_lens PANORAMA = {.model = RS_LENS_EQUIRECTANGULAR};

const workload WORKLOADS[] = {
    {"bunny", .model = MODEL_BUNNY, .with_peers = true, .build = build_bunny},
    {"dense-1m", .with_peers = true, .build = build_dense, .detail = 287},
    {"dense-16m", .with_peers = true, .build = build_dense, .detail = 1148},
    {"dense-100m", .with_peers = true, .heavy = true, .build = build_dense, .detail = 2884},
    {"crowd", .model = MODEL_BUNNY, .with_peers = true, .build = build_crowd},
    {"throng", .model = MODEL_BUNNY, .build = build_crowd_from_inside},
    {"confetti-5", .with_peers = true, .frontal = true, .build = build_confetti, .detail = 1000000,
     .radius = 5},
    {"confetti-20", .with_peers = true, .frontal = true, .build = build_confetti, .detail = 100000,
     .radius = 20},
    {"confetti-200", .with_peers = true, .frontal = true, .build = build_confetti, .detail = 4000,
     .radius = 200},
    {"wall", .with_peers = true, .frontal = true, .build = build_wall, .detail = 100000},
    {"views-256", .model = MODEL_BUNNY, .with_peers = true, .build = build_bunny, .width = 256,
     .height = 256, .views = 256},
    {"thumbnails", "timed by the clock, over the whole call for 1024 shaded views", MODEL_BUNNY,
     .heavy = true, .build = build_bunny, .width = 128, .height = 128, .views = 1024,
     .shaded = true},
    {"sponza", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza},
    {"sponza-4k", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza, .width = 3840,
     .height = 2160},
    {"sponza-8k", .model = MODEL_SPONZA, .heavy = true, .frontal = true, .build = build_sponza,
     .width = 7680, .height = 4320},
    {"sponza-outputs", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza_outputs},
    {"sponza-light", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza_lights,
     .detail = 1},
    {"sponza-lights", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza_lights,
     .detail = 1000},
    {"sponza-mixed", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza_mixed,
     .detail = 10},
    {"sponza-ao", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza_ao},
    {"sponza-sun", .model = MODEL_SPONZA, .frontal = true, .jitter = true,
     .build = build_sponza_sun},
    {"sponza-sky", .model = MODEL_SPONZA, .heavy = true, .frontal = true, .jitter = true,
     .build = build_sponza_sky},
    {"bunny-radial", .model = MODEL_BUNNY, .build = build_bunny, .lens = &RADIAL},
    {"bunny-fisheye", .model = MODEL_BUNNY, .build = build_bunny, .lens = &FISHEYE},
    {"bunny-panorama", .model = MODEL_BUNNY, .build = build_bunny, .lens = &PANORAMA},
    {"dense-16m-radial", .build = build_dense, .detail = 1148, .lens = &RADIAL},
    {"dense-16m-fisheye", .build = build_dense, .detail = 1148, .lens = &FISHEYE},
    {"dense-16m-panorama", .build = build_dense, .detail = 1148, .lens = &PANORAMA},
    {"sponza-radial", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza,
     .lens = &RADIAL},
    {"sponza-fisheye", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza,
     .lens = &FISHEYE, .fov_degrees = 85},
    {"sponza-panorama", .model = MODEL_SPONZA, .frontal = true, .build = build_sponza,
     .lens = &PANORAMA},
    {"layers-64", .heavy = true, .frontal = true, .build = build_layers, .detail = 64},
    {"points-100m", .heavy = true, .build = build_points, .detail = 100000000},
    {"splats-1m", .frontal = true, .pans = true, .build = build_splats, .detail = 1000000},
    {"splats-6m", .heavy = true, .frontal = true, .pans = true, .build = build_splats,
     .detail = 6000000},
    {"splats-6m-4k", .heavy = true, .frontal = true, .pans = true, .build = build_splats,
     .detail = 6000000, .width = 3840, .height = 2160},
    {"splats-100m", .heavy = true, .frontal = true, .pans = true, .build = build_splats,
     .detail = 100000000},
    {"capture", .model = MODEL_CAPTURE, .pans = true, .build = build_capture},
    {"field-100b", .heavy = true, .build = build_field, .detail = 287, .side = 320},
    {"field-shaded", .heavy = true, .build = build_field, .detail = 287, .side = 320,
     .shaded = true},
    {"field-4k", .heavy = true, .build = build_field, .detail = 287, .side = 320, .width = 3840,
     .height = 2160, .shaded = true},
    {"field-1t", .heavy = true, .build = build_field, .detail = 287, .side = 1006},
    {"field-1t-4k", .heavy = true, .build = build_field, .detail = 287, .side = 1006, .width = 3840,
     .height = 2160, .shaded = true},
};
const size_t WORKLOAD_COUNT = RS_COUNT_OF(WORKLOADS);
_Static_assert(RS_COUNT_OF(WORKLOADS) <= 64, "each has a bit in a mask");

bool workload_shuffle(rs_scene *scene, rs_error *err) {
    unsigned short seed[3] = {4, 5, 6};
    for (rs_mesh_data *mesh = scene->meshes.items; mesh < scene->meshes.items + scene->meshes.count;
         mesh++) {
        uint32_t(*triangles)[3] = (uint32_t(*)[3])mesh->indices, held[3];
        for (uint32_t left = mesh->triangle_count; left > 1; left--) {
            uint32_t *chosen = triangles[(uint32_t)(erand48(seed) * left)];
            memcpy(held, chosen, sizeof held);
            memmove(chosen, triangles[left - 1], sizeof held);
            memcpy(triangles[left - 1], held, sizeof held);
        }
        rs_cluster_bvh_free(&mesh->bvh);
    }
    return rs_scene_finish(scene, err);
}

rs_scene *workload_create(const workload *work, const char *model_path, rs_view *view,
                          rs_error *err) {
    *view = (rs_view){.camera.fov_degrees = FOV_DEGREES,
                      .width = work->width ? work->width : WIDTH,
                      .height = work->height ? work->height : HEIGHT,
                      .samples = work->shaded && work->views ? 4 : 1,
                      .pass = work->shaded ? RS_PASS_FULL : RS_PASS_VISIBILITY,
                      .cull = RS_CULL_BACK,
                      .tonemap = RS_TONEMAP_NEUTRAL};
    rs_scene *scene = work->model ? rs_scene_load(model_path, NULL, err) : rs_scene_create(err);
    const bool built = scene && work->build(work, scene, view, err);
    view->camera.lens = work->lens;
    if (work->fov_degrees > 0) view->camera.fov_degrees = work->fov_degrees;
    if (built && rs_view_resolve(view, err)) return scene;
    rs_scene_destroy(scene);
    return NULL;
}
