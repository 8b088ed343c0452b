#include "app/profile/causes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

const char *const cause_titles[CAUSE_KINDS] = {"objects", "materials", "lights"};

static void offer(ranking *list, cause candidate) {
    if (candidate.cost.ms <= 0) return;
    size_t place = list->count;
    while (place > 0 && list->items[place - 1].cost.ms < candidate.cost.ms) place--;
    if (place == MAX_CAUSES) return;
    if (list->count < MAX_CAUSES) list->count++;
    memmove(list->items + place + 1, list->items + place,
            (list->count - 1 - place) * sizeof candidate);
    list->items[place] = candidate;
}

typedef struct member {
    const char *file, *name;
    uint32_t mesh, index;
} member;

static int compare_objects(const member *a, const member *b) {
    if (a->mesh != b->mesh) return a->mesh < b->mesh ? -1 : 1;
    const int by_name = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return by_name || a->file == b->file ? by_name : strcmp(a->file, b->file);
}

static int by_object(const void *a, const void *b) {
    const member *left = a, *right = b;
    const int order = compare_objects(left, right);
    return order ? order : (left->index > right->index) - (left->index < right->index);
}

static void add_cost(rs_cost *sum, const rs_cost *part) {
    sum->ms += part->ms;
    sum->geometry_ms += part->geometry_ms;
    sum->raster_ms += part->raster_ms;
    sum->shade_ms += part->shade_ms;
    sum->shadows_ms += part->shadows_ms;
    sum->transmission_ms += part->transmission_ms;
    sum->primitives += part->primitives;
    sum->fragments += part->fragments;
}

static bool rank_objects(const rs_scene *scene, const rs_costs *costs, ranking *list) {
    member *members = calloc((size_t)costs->instance_count + 1, sizeof *members);
    if (!members) return false;
    size_t count = 0;
    rs_instance_info info;
    for (uint32_t i = 0; i < costs->instance_count; i++)
        if (costs->instances[i].ms > 0 && rs_scene_instance(scene, i, &info, NULL))
            members[count++] = (member){info.file, info.name, info.mesh.id, i};
    qsort(members, count, sizeof *members, by_object);
    for (const member *next = members, *end = members + count; next < end;) {
        const member *first = next;
        cause object = {.index = first->index, .name = first->name};
        for (; next < end && compare_objects(first, next) == 0; next++, object.instances++)
            add_cost(&object.cost, &costs->instances[next->index]);
        offer(list, object);
    }
    free(members);
    return true;
}

static void rank_materials(const rs_scene *scene, const rs_costs *costs, ranking *list) {
    rs_material_desc desc;
    for (uint32_t id = 1; id <= costs->material_count; id++)
        if (rs_scene_material(scene, (rs_material){id}, &desc, NULL))
            offer(list, (cause){id, .name = desc.name ? desc.name : "",
                                .cost = costs->materials[id - 1]});
}

static void rank_lights(const rs_scene *scene, const rs_costs *costs, ranking *list) {
    static const char *const types[] = {"directional", "point", "spot"};
    rs_light_desc desc;
    for (uint32_t i = 0; i < costs->light_count; i++)
        offer(list,
              (cause){i,
                      .name = rs_scene_light(scene, i, &desc, NULL) ? types[desc.type]
                                                                    : types[RS_LIGHT_DIRECTIONAL],
                      .cost = costs->lights[i]});
}

/* The names in a label are cut short, so that a row stays a row. */
static char *label_of(const rs_scene *scene, cause_kind kind, const cause *item) {
    char text[512], more[32] = "";
    rs_instance_info instance;
    rs_light_desc light;
    const char *name = *item->name ? item->name : "unnamed";
    if (kind == CAUSE_OBJECT && rs_scene_instance(scene, item->index, &instance, NULL)) {
        if (item->instances > 1)
            (void)snprintf(more, sizeof more, " and %u more", item->instances - 1);
        (void)snprintf(text, sizeof text, "%.200s (instance %u%s%s%.200s)",
                       *item->name || !*instance.file ? name : basename(instance.file), item->index,
                       more, *instance.material && !*more ? ", " : "",
                       *more ? "" : instance.material);
    } else if (kind == CAUSE_LIGHT && rs_scene_light(scene, item->index, &light, NULL)) {
        const bool placed = light.type != RS_LIGHT_DIRECTIONAL;
        const double *at = placed ? light.position : light.direction;
        (void)snprintf(text, sizeof text, "%s %s %.4g,%.4g,%.4g (light %u)", name,
                       placed ? "at" : "along", at[0], at[1], at[2], item->index);
    } else if (kind == CAUSE_LIGHT) {
        (void)snprintf(text, sizeof text, "the sun, or the studio's key (light %u)", item->index);
    } else {
        (void)snprintf(text, sizeof text, "%.200s (material %u)", name, item->index);
    }
    return printable_copy(text);
}

bool causes_rank(const rs_scene *scene, const rs_costs *costs, ranking ranked[CAUSE_KINDS]) {
    if (!rank_objects(scene, costs, &ranked[CAUSE_OBJECT])) return fail("out of memory");
    rank_materials(scene, costs, &ranked[CAUSE_MATERIAL]);
    rank_lights(scene, costs, &ranked[CAUSE_LIGHT]);
    for (cause_kind kind = 0; kind < CAUSE_KINDS; kind++)
        for (size_t i = 0; i < ranked[kind].count; i++) {
            cause *item = &ranked[kind].items[i];
            item->label = label_of(scene, kind, item);
            if (!item->label) return fail("out of memory");
        }
    return true;
}

void causes_free(ranking ranked[CAUSE_KINDS]) {
    for (cause_kind kind = 0; kind < CAUSE_KINDS; kind++)
        while (ranked[kind].count) free(ranked[kind].items[--ranked[kind].count].label);
}
