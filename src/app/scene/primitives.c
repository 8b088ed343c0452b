#include "app/scene/primitives.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SPLATS = 3 };
static const char *const names[] = {"triangle", "line", "point", "splat"};

static uint64_t count_of(const rs_scene_info *scene, int kind) {
    return (uint64_t[]){scene->triangles, scene->lines, scene->points, scene->splats}[kind];
}

const char *describe_primitives(const rs_scene_info *scene, char text[PRIMITIVES_TEXT_SIZE]) {
    *text = '\0';
    for (int kind = 0; kind <= SPLATS; kind++) {
        const size_t length = strlen(text);
        if (count_of(scene, kind))
            (void)snprintf(text + length, PRIMITIVES_TEXT_SIZE - length, "%s%" PRIu64 " %ss",
                           length ? ", " : "", count_of(scene, kind), names[kind]);
    }
    return *text ? text : "0 triangles";
}

/* rs_scene_mesh knows the topology, but would unpack the whole mesh to tell it. */
const char *primitive_name(const rs_scene_info *scene, const rs_instance_info *instance) {
    if (instance->splats) return names[SPLATS];
    const char *name = NULL;
    for (int kind = 0; kind < SPLATS; kind++)
        if (count_of(scene, kind) >= instance->triangles) name = name ? "primitive" : names[kind];
    return name ? name : "primitive";
}
