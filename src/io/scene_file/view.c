/* Render settings, the environment and cameras. They change only what the file mentions, so that
 * several scene files can be loaded together. */
#include "io/image/environment_read.h"
#include "io/scene_file/lens.h"
#include "io/scene_file/sections.h"
#include "scene/camera.h"

#include <stdlib.h>
#include <string.h>

static bool read_size(const rs_json *node, rs_view *view) {
    if (!node->json) return true;
    const char *text = json_string_value(node->json);
    char *end = NULL;
    const long width = text ? strtol(text, &end, 10) : 0;
    const long height = end && *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (width < 1 || height < 1 || *end)
        return rs_json_fail(node, "expected a string such as \"1920x1080\"");
    if (width > RS_MAX_IMAGE_SIZE || height > RS_MAX_IMAGE_SIZE)
        return rs_json_fail(node, "a side must be at most %d, not %ld", RS_MAX_IMAGE_SIZE,
                            width > height ? width : height);
    view->width = (uint32_t)width;
    view->height = (uint32_t)height;
    return true;
}

static bool read_samples(const rs_field *field, const rs_json *node) {
    if (!rs_read_integers(field, node)) return false;
    const uint32_t samples = *field->to.integers;
    return samples == 1 || samples == 4 || samples == 8 ||
           rs_json_fail(node, "must be 1, 4 or 8, not %u", samples);
}

static bool read_switch(const rs_field *field, const rs_json *node) {
    bool on = false;
    if (!rs_read_flag(&(rs_field)RS_FLAG(field->key, &on), node)) return false;
    *field->to.integers = on ? RS_SWITCH_ON : RS_SWITCH_OFF;
    return true;
}

static bool read_background(const rs_json *node, rs_view *view) {
    if (!node->json) return true;
    const char *text = json_string_value(node->json);
    if (text && strcmp(text, "transparent") == 0)
        view->background = RS_BACKGROUND_TRANSPARENT;
    else if (text && strcmp(text, "env") == 0)
        view->background = RS_BACKGROUND_ENVIRONMENT;
    else if (rs_parse_hex_color(text, view->background_color))
        view->background = RS_BACKGROUND_COLOR;
    else
        return rs_json_fail(node, "expected \"#RRGGBB\", \"transparent\" or \"env\"");
    return true;
}

static bool read_ground(const rs_json *node, rs_view *view) {
    if (!node->json) return true;
    if (json_is_boolean(node->json)) {
        view->ground = json_is_true(node->json) ? RS_GROUND_UNDER : RS_GROUND_NONE;
        return true;
    }
    if (!json_is_object(node->json) || !rs_json_has(node, "height"))
        return rs_json_fail(node, "expected true, false or an object such as {\"height\": 0}");
    view->ground = RS_GROUND_AT_HEIGHT;
    const rs_field height = RS_DOUBLE("height", &view->ground_height, RS_ANY);
    return rs_read_fields(node, &height, 1);
}

static bool read_sun(const rs_json *node, rs_view *view) {
    if (!node->json) return true;
    view->sun_lux = RS_DEFAULT_SUN_LUX;
    const rs_field fields[] = {
        RS_FLOAT("azimuth", &view->sun_azimuth, RS_ANY),
        RS_FLOAT("elevation", &view->sun_elevation, RS_BETWEEN(-90, 90)),
        RS_FLOAT("intensity", &view->sun_lux, RS_NOT_NEGATIVE),
    };
    return rs_read_fields(node, fields, RS_COUNT_OF(fields)) &&
           ((rs_json_has(node, "azimuth") && rs_json_has(node, "elevation")) ||
            rs_json_fail(node, "needs \"azimuth\" and \"elevation\""));
}

static bool read_render(const rs_json *node, rs_view *view) {
    static const char *const shadings[] = {
        [RS_SHADING_PBR] = "pbr",          [RS_SHADING_UNLIT] = "unlit",
        [RS_SHADING_NORMALS] = "normals",  [RS_SHADING_DEPTH] = "depth",
        [RS_SHADING_IDS] = "ids",          [RS_SHADING_WIREFRAME] = "wireframe",
        [RS_SHADING_OVERDRAW] = "overdraw"};
    static const char *const culls[] = {
        [RS_CULL_AUTO] = "auto", [RS_CULL_BACK] = "back", [RS_CULL_NONE] = "none"};
    static const char *const tonemaps[] = {[RS_TONEMAP_AUTO] = "auto",
                                           [RS_TONEMAP_ACES] = "aces",
                                           [RS_TONEMAP_NONE] = "none",
                                           [RS_TONEMAP_NEUTRAL] = "neutral"};
    const rs_range stroke = RS_BETWEEN(1e-3, RS_MAX_STROKE);
    const rs_field fields[] = {
        RS_NESTED("size"),
        {"samples", read_samples, {.integers = &view->samples}, .range = RS_BETWEEN(0, UINT32_MAX)},
        RS_WORD("shading", &view->shading, shadings),
        RS_WORD("cull", &view->cull, culls),
        RS_WORD("tonemap", &view->tonemap, tonemaps),
        RS_FLOAT("exposure", &view->exposure, RS_POSITIVE),
        RS_FLAG("shadows", &view->shadows),
        RS_FLAG("env_shadows", &view->environment_shadows),
        RS_INTEGER("shadow_samples", &view->shadow_samples, RS_BETWEEN(1, RS_MAX_SHADOW_SAMPLES)),
        RS_NESTED("ground"),
        RS_NESTED("sun"),
        {"ao", read_switch, .to.integers = &view->ambient_occlusion},
        {"eye_dome", read_switch, .to.integers = &view->eye_dome},
        RS_FLAG("edges", &view->edges),
        RS_FLOAT("point_size", &view->point_size, stroke),
        RS_FLOAT("line_width", &view->line_width, stroke),
        RS_NESTED("background"),
        RS_NESTED("camera"),
    };
    const rs_json size = rs_json_member(node, "size");
    const rs_json background = rs_json_member(node, "background");
    const rs_json ground = rs_json_member(node, "ground"), sun = rs_json_member(node, "sun");
    return rs_read_fields(node, fields, RS_COUNT_OF(fields)) && read_size(&size, view) &&
           read_ground(&ground, view) && read_sun(&sun, view) && read_background(&background, view);
}

/* Takes over `environment`, which may be NULL. */
static void set_environment(rs_scene *scene, rs_environment *environment) {
    rs_environment_destroy(scene->environment);
    scene->view.environment = scene->environment = environment;
}

static bool load_environment(const rs_reader *reader, const char *reference) {
    rs_bytes file;
    char *path;
    if (!rs_reader_open(reader, reference, &file, &path, reader->err)) return false;
    set_environment(reader->scene, rs_read_environment(file, path, reader->err));
    rs_file_free(&file);
    free(path);
    return reader->scene->environment;
}

static bool read_environment(const rs_reader *reader, const rs_json *node) {
    rs_view *view = &reader->scene->view;
    const char *file = NULL;
    static const char *const sources[] = {
        [RS_LIGHTING_STUDIO] = "studio", [RS_LIGHTING_NONE] = "none", [RS_LIGHTING_EVEN] = "even"};
    const rs_field fields[] = {
        RS_WORD("source", &view->lighting, sources),
        RS_TEXT("file", &file),
        RS_FLOAT("rotation", &view->environment_degrees, RS_ANY),
        RS_FLOAT("intensity", &view->lighting_intensity, RS_NOT_NEGATIVE),
    };
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields))) return false;
    if (file && !rs_json_forbid(node, "source", "with \"file\"")) return false;
    const rs_json place = rs_json_member(node, "file");
    if (file && !load_environment(reader, file)) return rs_json_fail_in(&place);
    /* In a view, zero would stand for the default of 1. */
    const bool dark = rs_json_has(node, "intensity") && view->lighting_intensity == 0;
    if (dark) view->lighting = RS_LIGHTING_NONE;
    if (dark || rs_json_has(node, "source")) set_environment(reader->scene, NULL);
    return true;
}

bool rs_place_camera(const rs_json *node, rs_orbit around, rs_camera *camera) {
    if (rs_json_has(node, "distance")) {
        const rs_dvec3 away = rs_orbit_direction(around.azimuth, around.elevation, camera->up);
        rs_dvec3_store(camera->eye,
                       rs_dadd(rs_dvec3_load(camera->target), rs_dscale(away, around.distance)));
        return rs_json_forbid(node, "eye", "with \"distance\"");
    }
    if (!rs_json_forbid(node, "azimuth", "without \"distance\"") ||
        !rs_json_forbid(node, "elevation", "without \"distance\""))
        return false;
    if (!rs_json_has(node, "eye"))
        return rs_json_forbid(node, "target", "without \"eye\" or \"distance\"");
    return rs_dlength(rs_dsub(rs_dvec3_load(camera->eye), rs_dvec3_load(camera->target))) > 0 ||
           rs_json_fail(node, "\"eye\" and \"target\" are the same point");
}

static bool read_camera(const rs_json *node, rs_camera *camera, rs_lens *lens) {
    rs_orbit around = RS_DEFAULT_ORBIT;
    const rs_field fields[] = {
        RS_DOUBLES("eye", camera->eye, RS_ANY),
        RS_DOUBLES("target", camera->target, RS_ANY),
        RS_DOUBLES("up", camera->up, RS_ANY),
        RS_DOUBLES("env_up", camera->environment_up, RS_ANY),
        RS_DOUBLE("distance", &around.distance, RS_POSITIVE),
        RS_DOUBLE("azimuth", &around.azimuth, RS_ANY),
        RS_DOUBLE("elevation", &around.elevation, RS_BETWEEN(-90, 90)),
        RS_DOUBLE("fov", &camera->fov_degrees, RS_INSIDE(0, 180)),
        RS_DOUBLE("ortho", &camera->ortho_height, RS_POSITIVE),
        RS_DOUBLE("near", &camera->near_distance, RS_POSITIVE),
        RS_DOUBLE("far", &camera->far_distance, RS_POSITIVE),
        RS_LENS_FIELDS,
    };
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields)) || !rs_read_lens(node, camera, lens))
        return false;
    camera->lens = rs_lens_or_null(lens);
    if (rs_json_has(node, "ortho") && !rs_json_forbid(node, "fov", "with \"ortho\"")) return false;
    if (rs_json_has(node, "up") && rs_dlength(rs_dvec3_load(camera->up)) == 0)
        return rs_json_fail(node, "\"up\" has no length");
    if (rs_json_has(node, "far") && camera->far_distance <= camera->near_distance)
        return rs_json_fail(node, "\"far\" must be beyond \"near\"");
    return rs_place_camera(node, around, camera);
}

static bool add_camera(void *scene, const rs_json *node) {
    rs_camera camera = {0};
    rs_lens lens = {0};
    return read_camera(node, &camera, &lens) &&
           (rs_scene_add_camera(scene, &camera, node->key, node->err) || rs_json_fail_in(node));
}

static bool choose_camera(const rs_json *cameras, const rs_json *choice, rs_scene *scene) {
    if (choice->json && !rs_look_up(choice, cameras->json, "camera")) return false;
    const char *name = choice->json ? json_string_value(choice->json)
                                    : json_object_iter_key(json_object_iter(cameras->json));
    if (!name) return true;
    size_t index = scene->cameras.count - 1; /* this file's were added last */
    while (strcmp(scene->cameras.items[index].name, name) != 0) index--;
    scene->view.camera = scene->cameras.items[index].camera;
    return true;
}

bool rs_read_view_sections(const rs_reader *reader, const rs_json *root) {
    rs_scene *scene = reader->scene;
    const rs_json render = rs_json_member(root, "render");
    const rs_json environment = rs_json_member(root, "environment");
    const rs_json cameras = rs_json_member(root, "cameras");
    const rs_json choice = rs_json_member(&render, "camera");
    return read_render(&render, &scene->view) && read_environment(reader, &environment) &&
           rs_read_members(&cameras, add_camera, scene) && choose_camera(&cameras, &choice, scene);
}
