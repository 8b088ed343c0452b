/* Objects: a model or a shape, and where its copies go. */
#include "io/scene_file/cost.h"
#include "io/scene_file/grid.h"
#include "io/scene_file/prototype.h"

#include <stdlib.h>
#include <string.h>

typedef enum anchor { ANCHOR_ORIGIN, ANCHOR_CENTER, ANCHOR_BOTTOM } anchor;

typedef struct object {
    const char *name, *model; /* either may be NULL */
    rs_shape_desc shape;
    anchor anchor;
    double fit;
    rs_transform to_world;
    rs_grid grid;
    rs_progress progress; /* for its model or shape, unless an earlier object had the same */

} object;

typedef struct object_reader {
    rs_prototypes prototypes;
    const rs_budget *budget;
    json_t *material_handles;
    RS_LIST(rs_material) materials; /* of the object that was read last */
    double fewest_instances;        /* that the objects checked so far will make */
} object_reader;

static const char *const shape_names[] = {
    [RS_SHAPE_PLANE] = "plane",   [RS_SHAPE_BOX] = "box",
    [RS_SHAPE_SPHERE] = "sphere", [RS_SHAPE_CYLINDER] = "cylinder",
    [RS_SHAPE_CONE] = "cone",     [RS_SHAPE_TORUS] = "torus",
    [RS_SHAPE_KNOT] = "knot",     [RS_SHAPE_BUMPY_SPHERE] = "bumpy_sphere"};

static bool keys_suit_source(const rs_json *node, const object *o) {
    if (o->model)
        return rs_json_forbid(node, "shape", "with \"model\"") &&
               rs_json_forbid(node, "segments", "with \"model\"") &&
               rs_json_forbid(node, "thickness", "with \"model\"");
    if (!rs_json_has(node, "shape")) return rs_json_fail(node, "needs a \"model\" or a \"shape\"");
    return o->shape.shape == RS_SHAPE_TORUS || o->shape.shape == RS_SHAPE_KNOT ||
           rs_json_forbid(node, "thickness", "with this shape");
}

static bool check_matrix(const rs_json *node, const double m[16]) {
    if (m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] != 1)
        return rs_json_fail(node, "\"matrix\" must be affine and go column by column, with the "
                                  "translation last: its bottom row is not 0, 0, 0, 1");
    return rs_json_forbid(node, "translate", "with \"matrix\"") &&
           rs_json_forbid(node, "rotate", "with \"matrix\"") &&
           rs_json_forbid(node, "scale", "with \"matrix\"");
}

static bool read_material_name(void *context, const rs_json *node) {
    object_reader *r = context;
    const json_t *id = rs_look_up(node, r->material_handles, "material");
    return id &&
           RS_LIST_PUSH(&r->materials, (rs_material){(uint32_t)json_integer_value(id)}, node->err);
}

static bool read_material_names(object_reader *r, const rs_json *node) {
    r->materials.count = 0;
    if (json_array_size(node->json)) return rs_read_elements(node, read_material_name, r);
    return !node->json || read_material_name(r, node);
}

static bool read_object(object_reader *r, const rs_json *node, object *o) {
    static const char *const anchors[] = {
        [ANCHOR_ORIGIN] = "origin", [ANCHOR_CENTER] = "center", [ANCHOR_BOTTOM] = "bottom"};
    *o = (object){0};
    double translate[3] = {0}, rotate[3] = {0}, scale[3] = {1, 1, 1};
    const rs_field fields[] = {
        RS_TEXT("name", &o->name),
        RS_TEXT("model", &o->model),
        RS_WORD("shape", &o->shape.shape, shape_names),
        RS_INTEGER("segments", &o->shape.segments, RS_BETWEEN(1, UINT32_MAX)),
        RS_DOUBLE("thickness", &o->shape.thickness, RS_INSIDE(0, 0.5)),
        RS_NESTED("material"),
        RS_WORD("anchor", &o->anchor, anchors),
        RS_DOUBLE("fit", &o->fit, RS_POSITIVE),
        RS_DOUBLES("translate", translate, RS_ANY),
        RS_DOUBLES("rotate", rotate, RS_ANY),
        RS_DOUBLES_OR_ONE("scale", scale, RS_ANY),
        RS_DOUBLES("matrix", o->to_world.m, RS_ANY),
        RS_NESTED("grid"),
    };
    const rs_json material = rs_json_member(node, "material"), grid = rs_json_member(node, "grid");
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields)) || !keys_suit_source(node, o) ||
        !read_material_names(r, &material) || !rs_read_grid(&grid, &o->grid))
        return false;
    if (rs_json_has(node, "matrix")) return check_matrix(node, o->to_world.m);
    o->to_world = rs_transform_from_angles(translate, rotate, scale);
    return true;
}

static bool within_limit(double count, int limit, const char *what, rs_error *err) {
    return count <= limit ||
           rs_fail(err, RS_ERR_LIMIT, "this brings the scene to %.0f %s; the limit is %d", count,
                   what, limit);
}

static bool check_object(void *context, const rs_json *node) {
    object_reader *r = context;
    object o;
    if (!read_object(r, node, &o)) return false;
    r->fewest_instances += o.grid.copies;
    return within_limit(r->fewest_instances, RS_MAX_INSTANCES, "instances", node->err) ||
           rs_json_fail_in(node);
}

/* What "anchor" and "fit" do, before the object is placed. */
static rs_transform normalization(const object *o, rs_prototype *prototype, const rs_scene *scene) {
    rs_transform result = RS_IDENTITY;
    if (o->anchor == ANCHOR_ORIGIN && o->fit == 0) return result;
    rs_prototype_measure(prototype, scene);
    const double *low = prototype->bounds.low, *high = prototype->bounds.high;
    const double longest = fmax(high[0] - low[0], fmax(high[1] - low[1], high[2] - low[2]));
    const double factor = o->fit > 0 && longest > 0 ? o->fit / longest : 1;
    for (int axis = 0; axis < 3; axis++) {
        const bool bottom = o->anchor == ANCHOR_BOTTOM && axis == 1;
        const double pivot = bottom ? low[axis] : (low[axis] + high[axis]) / 2;
        result.m[5 * axis] = factor;
        if (o->anchor != ANCHOR_ORIGIN) result.m[12 + axis] = -factor * pivot;
    }
    return result;
}

/* `name` belongs to the scene, and replaces the parts' own unless it is empty. */
static bool add_parts(rs_scene *scene, const rs_prototype *prototype, const rs_transform *where,
                      rs_material material, const char *name, rs_error *err) {
    for (size_t i = 0; i < prototype->part_count; i++) {
        const rs_instance_data *part = &prototype->parts[i];
        const rs_transform transform = rs_transform_multiply(where, &part->transform);
        rs_instance_desc desc = {.mesh = part->mesh,
                                 .material = material.id ? material : part->material};
        memcpy(desc.transform, transform.m, sizeof transform.m);
        if (!rs_scene_add_instance(scene, &desc, err)) return false;
        /* Millions of copies share these strings. */
        rs_instance_data *added = &scene->instances.items[scene->instances.count - 1];
        added->name = *name ? name : part->name;
        added->file = part->file;
        added->hidden = part->hidden;
    }
    return true;
}

static bool add_lights(rs_scene *scene, const rs_prototype *prototype, const rs_transform *where,
                       rs_error *err) {
    for (size_t i = 0; i < prototype->light_count; i++) {
        rs_light_desc light = prototype->lights[i];
        const rs_dvec3 direction = rs_transform_direction(where, rs_dvec3_load(light.direction));
        rs_dvec3_store(light.position, rs_transform_point(where, rs_dvec3_load(light.position)));
        rs_dvec3_store(light.direction, rs_dnormalize(direction));
        if (!rs_scene_add_light(scene, &light, err)) return false;
    }
    return true;
}

static bool make_room(rs_scene *scene, const rs_prototype *prototype, double copies,
                      rs_error *err) {
    const double instances =
        (double)scene->instances.count + copies * (double)prototype->part_count;
    const double lights = (double)scene->lights.count + copies * (double)prototype->light_count;
    return within_limit(instances, RS_MAX_INSTANCES, "instances", err) &&
           within_limit(lights, RS_MAX_LIGHTS, "lights", err) &&
           RS_LIST_RESERVE(&scene->instances, (size_t)instances, err);
}

static bool add_copies(object_reader *r, const object *o, rs_error *err) {
    rs_scene *scene = r->prototypes.reader->scene;
    rs_prototype *prototype = o->model
                                  ? rs_prototype_of_model(&r->prototypes, o->model, o->progress)
                                  : rs_prototype_of_shape(&r->prototypes, &o->shape);
    if (!prototype || !make_room(scene, prototype, o->grid.copies, err)) return false;
    const char *usual_name = o->model ? "" : shape_names[o->shape.shape];
    const char *name = rs_scene_keep_string(scene, o->name ? o->name : usual_name, err);
    if (!name) return false;
    const rs_transform normalize = normalization(o, prototype, scene);
    for (uint32_t copy = 0; copy < o->grid.copies; copy++) {
        const rs_transform place = rs_grid_place(&o->grid, copy, &o->to_world);
        const rs_transform where = rs_transform_multiply(&place, &normalize);
        rs_material material = {0};
        if (r->materials.count)
            material = r->materials.items[rs_grid_pick(&o->grid, copy, r->materials.count)];
        if (!rs_prototype_bind(prototype, scene, &where, err) ||
            !add_parts(scene, prototype, &where, material, name, err) ||
            !add_lights(scene, prototype, &where, err))
            return false;
    }
    return true;
}

static bool add_object(void *context, const rs_json *node) {
    object o;
    object_reader *r = context;
    const rs_reader *reader = r->prototypes.reader;
    if (!read_object(r, node, &o)) return false;
    o.progress = rs_budget_share(r->budget, reader, rs_object_cost(reader, node->json));
    o.shape.progress = rs_percent(o.progress, RS_SHAPE_PERCENT);
    return add_copies(r, &o, node->err) || rs_json_fail_in(node);
}

bool rs_read_objects_section(const rs_reader *reader, const rs_json *objects, json_t *handles,
                             const rs_budget *budget) {
    object_reader r = {.prototypes.reader = reader,
                       .budget = budget,
                       .material_handles = handles,
                       .fewest_instances = (double)reader->scene->instances.count};
    /* A mistake in the last object is reported before the first large model is read. */
    const bool ok =
        rs_read_elements(objects, check_object, &r) && rs_read_elements(objects, add_object, &r);
    rs_prototypes_free(&r.prototypes);
    free(r.materials.items);
    return ok;
}
