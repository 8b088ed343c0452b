#include "support/gltf_fixture.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *parse_properties(const char *properties) {
    char *text = NULL;
    assert_true(asprintf(&text, "{%s}", properties) > 0);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    json_error_t problem;
    json_t *json = json_loads(text, 0, &problem);
    free(text);
    if (!json) fail_msg("%s: %s", properties, problem.text);
    return json;
}

const char *write_gltf(const char *properties, const void *data, size_t size) {
    static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    scratch_file("triangle.bin", triangle, sizeof triangle);
    scratch_file("data.bin", data ? data : "", size);

    char plain[1024];
    (void)snprintf(plain, sizeof plain,
                   "'asset':{'version':'2.0'},'nodes':[{'mesh':0}],%s,'accessors':[%s],"
                   "'bufferViews':[{'buffer':0,'byteLength':36},{'buffer':1,'byteLength':%zu}],"
                   "'buffers':[{'uri':'triangle.bin','byteLength':36},"
                   "{'uri':'data.bin','byteLength':%zu}]",
                   ONE_PRIMITIVE("'attributes':{'POSITION':0}"), TRIANGLE_ACCESSOR, size, size);
    json_t *model = parse_properties(plain);
    assert_int_equal(json_object_update_new(model, parse_properties(properties)), 0);
    const char *path = scratch_path("model.gltf");
    assert_int_equal(json_dump_file(model, path, 0), 0);
    json_decref(model);
    return path;
}

static void keep_warning(void *user, const char *message) {
    load_result *result = user;
    const size_t used = strlen(result->warnings);
    (void)snprintf(result->warnings + used, sizeof result->warnings - used, "%s\n", message);
    result->warning_count++;
}

load_result load_with_warnings(const char *path) {
    load_result result = {0};
    const rs_load_options options = {.on_warning = keep_warning, .user = &result};
    result.scene = rs_scene_load(path, &options, &result.err);
    return result;
}

rs_scene *load_clean_gltf(const char *properties, const void *data, size_t size) {
    const load_result result = load_with_warnings(write_gltf(properties, data, size));
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

void assert_load_fails(const char *path, const char *part) {
    rs_error err = {0};
    if (rs_scene_load(path, NULL, &err)) fail_msg("it loaded, but \"%s\" was expected", part);
    assert_int_not_equal(err.status, RS_OK);
    assert_contains(err.message, path);
    assert_contains(err.message, part);
}

void assert_floats(const float *values, const float *expected, size_t count) {
    assert_non_null(values);
    for (size_t i = 0; values && i < count; i++) assert_near(values[i], expected[i], 1e-6);
}
