/* How long a scene file's objects will take, guessed before they are checked. */
#include "io/scene_file/cost.h"

#include <stdio.h>
#include <string.h>

#include "scene/clusters/clusters.h"

enum { USUAL_SEGMENTS = 64, TRIANGLES_PER_SQUARE_SEGMENT = 4, DENSE_PER_SQUARE_SEGMENT = 12 };

double rs_object_cost(const rs_reader *reader, const json_t *object) {
    const char *model = json_string_value(json_object_get(object, "model"));
    if (model) return rs_reader_cost(reader, model);
    const char *shape = json_string_value(json_object_get(object, "shape"));
    const double given = json_number_value(json_object_get(object, "segments"));
    const double segments = fmin(given > 0 ? given : USUAL_SEGMENTS, RS_MAX_TRIANGLES);
    const bool dense = shape && strcmp(shape, "bumpy_sphere") == 0;
    const double triangles =
        segments * segments * (dense ? DENSE_PER_SQUARE_SEGMENT : TRIANGLES_PER_SQUARE_SEGMENT);
    return triangles * RS_CLUSTER_COST * 100 / (100 - RS_SHAPE_PERCENT);
}

/* Whether no earlier object had the same model or shape. */
static bool is_new(json_t *seen, const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "model"));
    if (!name) name = json_string_value(json_object_get(object, "shape"));
    char key[1024];
    (void)snprintf(key, sizeof key, "%a %a %s",
                   json_number_value(json_object_get(object, "segments")),
                   json_number_value(json_object_get(object, "thickness")), name ? name : "");
    return !json_object_get(seen, key) && rs_remember(seen, key, 0, NULL);
}

double rs_objects_cost(const rs_reader *reader, const json_t *objects) {
    json_t *seen = json_object();
    double cost = 0;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        if (is_new(seen, object)) cost += rs_object_cost(reader, object);
    }
    json_decref(seen);
    return cost;
}
