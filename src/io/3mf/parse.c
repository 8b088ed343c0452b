/* The XML of 3MF's model parts, to resources and build items. */
#include <stdlib.h>

#include "io/3mf/attributes.h"
#include "io/3mf/model.h"

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"
#define PRODUCTION SCHEMAS "production/2015/06"

enum { MAX_LAYERS = 64 };

typedef enum schema { CORE, MATERIALS, HARMLESS, UNKNOWN } schema;

typedef enum element {
    DOCUMENT,
    MODEL,
    RESOURCES,
    OBJECT,
    MESH,
    VERTICES,
    TRIANGLES,
    COMPONENTS,
    BUILD,
    BASE_MATERIALS,
    COLOR_GROUP,
    TEXTURE_GROUP,
    COMPOSITE_MATERIALS,
    MULTIPROPERTIES,
    LEAF
} element;

typedef struct parser {
    rs_3mf_model *model;
    rs_error *err;
    uint32_t part;
    element open[8]; /* the elements that are read nest less deeply than this */
    int depth, skipped_depth;
    rs_names prefixes;
    RS_LIST(char *) uris; /* by prefix */
    rs_xml_tag tag;
    uint32_t resource;              /* that is being read */
    rs_3mf_properties defaults;     /* of the object */
    uint32_t last_id, last_group;   /* spares most triangles a search */
    RS_LIST(uint32_t) constituents; /* of composites, as indices into `base` */
    uint32_t base;
} parser;

/* ---- Resources ------------------------------------------------------------------------------ */

static rs_3mf_resource *current(const parser *p) {
    return &p->model->resources.items[p->resource];
}

/* A resource gets its index when it is first named, which may be before it is defined. That moves
 * the others in memory. */
static bool find_resource(const parser *p, uint32_t part, uint32_t id, uint32_t *index) {
    rs_3mf_model *model = p->model;
    if (!rs_names_number(&model->resource_numbers, (uint32_t[]){part, id}, 2 * sizeof id, index,
                         p->err))
        return false;
    if (*index < model->resources.count) return true;
    rs_3mf_resource resource;
    memset(&resource, 0, sizeof resource); /* every member of the union */
    resource.part = part;
    resource.id = id;
    return RS_LIST_PUSH(&model->resources, resource, p->err);
}

static bool read_resource(const parser *p, const char *name, uint32_t *index) {
    uint32_t id = 0;
    return rs_xml_index(&p->tag, name, &id) && find_resource(p, p->part, id, index);
}

static bool define(parser *p, rs_3mf_kind kind) {
    if (!read_resource(p, "id", &p->resource)) return false;
    if (current(p)->kind != RS_3MF_UNDEFINED)
        return rs_fail(p->err, RS_ERR_FORMAT, "two resources have the ID %u", current(p)->id);
    current(p)->kind = kind;
    return true;
}

static bool add_property(const parser *p, const float *values, size_t count) {
    rs_3mf_group *group = &current(p)->group;
    for (size_t i = 0; i < count; i++)
        if (!RS_LIST_PUSH(&group->values, values[i], p->err)) return false;
    group->count++;
    return true;
}

static bool on_base_materials(parser *p) {
    return define(p, RS_3MF_MATERIALS);
}

static bool on_base(parser *p) {
    float color[4];
    memcpy(color, rs_default_material().base_color, sizeof color);
    if (rs_xml_attribute(p->tag.attributes, "displaycolor") &&
        !rs_xml_color(&p->tag, "displaycolor", color))
        return false;
    if (color[3] == 0) color[3] = 1; /* left unset: nobody prints in what cannot be seen */
    return add_property(p, color, 4);
}

static bool on_color_group(parser *p) {
    return define(p, RS_3MF_COLORS);
}

static bool on_color(parser *p) {
    float color[4];
    return rs_xml_color(&p->tag, "color", color) && add_property(p, color, 4);
}

static bool read_tile_style(const parser *p, const char *name, rs_wrap *wrap, bool *bordered) {
    const rs_text style = rs_xml_words(&p->tag, name);
    *bordered = rs_text_is_any_case(style, "none");
    if (*bordered || rs_text_is_any_case(style, "clamp"))
        *wrap = RS_WRAP_CLAMP;
    else if (rs_text_is_any_case(style, "mirror"))
        *wrap = RS_WRAP_MIRROR;
    else if (rs_text_size(style) && !rs_text_is_any_case(style, "wrap"))
        return rs_xml_refuse(&p->tag, name, "wrap, mirror, clamp or none");
    return true;
}

static bool on_texture(parser *p) {
    rs_3mf_model *model = p->model;
    if (!define(p, RS_3MF_TEXTURE)) return false;
    rs_3mf_texture *texture = &current(p)->texture;
    texture->image = RS_3MF_NONE;
    texture->sampler.nearest = rs_text_is_any_case(rs_xml_words(&p->tag, "filter"), "nearest");
    if (!read_tile_style(p, "tilestyleu", &texture->sampler.wrap_u, &texture->bordered[0]) ||
        !read_tile_style(p, "tilestylev", &texture->sampler.wrap_v, &texture->bordered[1]))
        return false;
    uint32_t part;
    rs_error why;
    if (!rs_package_find(&model->package, rs_xml_words(&p->tag, "path").at, &part, &why)) {
        rs_warn(model->reader, "texture %u: %s; drawing without it", current(p)->id, why.message);
        model->reader->scene->missing_textures++;
        return true;
    }
    if (!model->parts[part].image) {
        if (!RS_LIST_PUSH(&model->images, (rs_3mf_image){.part = part}, p->err)) return false;
        model->parts[part].image = (uint32_t)model->images.count;
    }
    texture->image = model->parts[part].image - 1;
    return true;
}

static bool on_texture_group(parser *p) {
    uint32_t texture;
    if (!read_resource(p, "texid", &texture) || !define(p, RS_3MF_TEXTURE_COORDINATES))
        return false;
    current(p)->group.texture = texture;
    return true;
}

static bool on_texture_coordinate(parser *p) {
    double u = 0, v = 0;
    if (!rs_xml_numbers(&p->tag, "u", &u, 1) || !rs_xml_numbers(&p->tag, "v", &v, 1)) return false;
    const float uv[2] = {fabs(u) < 1e30 ? (float)u : 0, fabs(v) < 1e30 ? (float)(1 - v) : 0};
    return add_property(p, uv, 2);
}

static bool on_composite_materials(parser *p) {
    if (!read_resource(p, "matid", &p->base)) return false;
    const rs_3mf_resource *base = &p->model->resources.items[p->base];
    if (base->kind != RS_3MF_MATERIALS)
        return rs_xml_refuse(&p->tag, "matid", "the ID of base materials that come before");
    rs_text text = rs_xml_words(&p->tag, "matindices");
    p->constituents.count = 0;
    do {
        uint32_t index;
        if (!rs_xml_take_index(&text, &index) || index >= base->group.count ||
            p->constituents.count == MAX_LAYERS)
            return rs_xml_refuse(&p->tag, "matindices", "1 to 64 indices into the base materials");
        if (!RS_LIST_PUSH(&p->constituents, index, p->err)) return false;
    } while (rs_text_skip_blanks(&text));
    return define(p, RS_3MF_MATERIALS);
}

static bool on_composite(parser *p) {
    const size_t count = p->constituents.count;
    double shares[MAX_LAYERS] = {0}, sum = 0;
    rs_text text = rs_xml_words(&p->tag, "values");
    for (size_t i = 0; i < count && rs_text_skip_blanks(&text); i++) {
        if (!rs_text_number(&text, &shares[i]) || !(shares[i] >= 0 && shares[i] < 1e30))
            return rs_xml_refuse(&p->tag, "values", "numbers from 0 to 1");
        sum += shares[i];
    }
    const float *colors = p->model->resources.items[p->base].group.values.items;
    float color[4] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < 4; j++)
            color[j] += (float)(sum > 0 ? shares[i] / sum : 1 / (double)count) *
                        colors[4 * (size_t)p->constituents.items[i] + j];
    for (size_t j = 0; j < 4; j++) color[j] = color[j] > 0.999F ? 1 : color[j]; /* rounding */
    return add_property(p, color, 4);
}

static bool on_multiproperties(parser *p) {
    if (!define(p, RS_3MF_LAYERS)) return false;
    rs_text ids = rs_xml_words(&p->tag, "pids"), methods = rs_xml_words(&p->tag, "blendmethods");
    do {
        const size_t count = current(p)->group.layers.count;
        uint32_t id;
        if (!rs_xml_take_index(&ids, &id) || count == MAX_LAYERS)
            return rs_xml_refuse(&p->tag, "pids", "1 to 64 IDs");
        rs_3mf_layer layer = {.multiplies =
                                  count && rs_text_is(rs_text_word(&methods), "multiply")};
        if (!find_resource(p, p->part, id, &layer.group) ||
            !RS_LIST_PUSH(&current(p)->group.layers, layer, p->err))
            return false;
    } while (rs_text_skip_blanks(&ids));
    return true;
}

static bool on_multi(parser *p) {
    rs_3mf_group *group = &current(p)->group;
    rs_text text = rs_xml_words(&p->tag, "pindices");
    for (size_t i = 0; i < group->layers.count; i++) {
        uint32_t index = 0;
        if (rs_text_skip_blanks(&text) && !rs_xml_take_index(&text, &index))
            return rs_xml_refuse(&p->tag, "pindices", "a list of indices");
        if (!RS_LIST_PUSH(&group->indices, index, p->err)) return false;
    }
    group->count++;
    return true;
}

/* ---- Objects -------------------------------------------------------------------------------- */

/* Leaves `group` as it is without a "pid". */
static bool read_group(parser *p, uint32_t *group) {
    uint32_t id = RS_3MF_NONE;
    if (!rs_xml_optional_index(&p->tag, "pid", &id)) return false;
    if (id == RS_3MF_NONE) return true;
    if (id != p->last_id && !find_resource(p, p->part, id, &p->last_group)) return false;
    p->last_id = id;
    *group = p->last_group;
    return true;
}

static bool on_object(parser *p) {
    uint32_t group = RS_3MF_NONE, index = 0;
    if (!read_group(p, &group) || !rs_xml_optional_index(&p->tag, "pindex", &index)) return false;
    p->defaults = (rs_3mf_properties){group, {index, index, index}};
    return define(p, RS_3MF_OBJECT);
}

static bool on_vertex(parser *p) {
    static const char *const names[] = {"x", "y", "z"};
    rs_3mf_object *object = &current(p)->object;
    if (object->positions.count / 3 == RS_MAX_TRIANGLES)
        return rs_fail(p->err, RS_ERR_LIMIT, "the limit is %d vertices", RS_MAX_TRIANGLES);
    for (int i = 0; i < 3; i++) {
        double value = 0;
        if (!rs_xml_numbers(&p->tag, names[i], &value, 1) ||
            !RS_LIST_PUSH(&object->positions, value, p->err))
            return false;
    }
    return true;
}

static bool read_properties(parser *p, rs_3mf_properties *properties) {
    *properties = p->defaults;
    if (!read_group(p, &properties->group)) return false;
    uint32_t *indices = properties->indices;
    if (properties->group != p->defaults.group) indices[0] = 0;
    if (!rs_xml_optional_index(&p->tag, "p1", &indices[0])) return false;
    indices[1] = indices[2] = indices[0];
    return rs_xml_optional_index(&p->tag, "p2", &indices[1]) &&
           rs_xml_optional_index(&p->tag, "p3", &indices[2]);
}

static bool on_triangle(parser *p) {
    static const char *const names[] = {"v1", "v2", "v3"};
    rs_3mf_properties properties;
    if (!read_properties(p, &properties)) return false;
    rs_3mf_object *object = &current(p)->object;
    if (object->indices.count / 3 == RS_MAX_TRIANGLES)
        return rs_fail(p->err, RS_ERR_LIMIT, "the limit is %d triangles", RS_MAX_TRIANGLES);
    for (int i = 0; i < 3; i++) {
        uint32_t index = 0;
        if (!rs_xml_index(&p->tag, names[i], &index)) return false;
        if (index >= object->positions.count / 3)
            return rs_fail(p->err, RS_ERR_FORMAT,
                           "%s is %u, which is out of range: the object has %zu vertices", names[i],
                           index, object->positions.count / 3);
        if (!RS_LIST_PUSH(&object->indices, index, p->err)) return false;
    }
    p->model->triangle_count++;
    if (properties.group == RS_3MF_NONE && !object->properties.count) return true;
    while (object->properties.count + 1 < object->indices.count / 3)
        if (!RS_LIST_PUSH(&object->properties, (rs_3mf_properties){.group = RS_3MF_NONE}, p->err))
            return false;
    return RS_LIST_PUSH(&object->properties, properties, p->err);
}

static bool add_model_part(rs_3mf_model *model, const char *name, uint32_t *part) {
    rs_error *err = model->reader->err;
    if (!rs_package_find(&model->package, name, part, err)) return false;
    if (model->parts[*part].is_model) return true;
    model->parts[*part].is_model = true;
    return RS_LIST_PUSH(&model->model_parts, *part, err);
}

static bool read_reference(const parser *p, rs_3mf_reference *reference) {
    double m[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    if (rs_text_size(rs_xml_words(&p->tag, "transform")) &&
        !rs_xml_numbers(&p->tag, "transform", m, 12))
        return false;
    reference->transform = RS_IDENTITY;
    for (int i = 0; i < 12; i++) {
        if (!isfinite(m[i])) return rs_xml_refuse(&p->tag, "transform", "finite");
        reference->transform.m[i / 3 * 4 + i % 3] = m[i];
    }
    const char *path = rs_xml_words(&p->tag, PRODUCTION " path").at;
    uint32_t part = p->part, id = 0;
    p->model->reference_count++;
    return (!*path || add_model_part(p->model, path, &part)) &&
           rs_xml_index(&p->tag, "objectid", &id) && find_resource(p, part, id, &reference->object);
}

static bool on_component(parser *p) {
    rs_3mf_reference component;
    return read_reference(p, &component) &&
           RS_LIST_PUSH(&current(p)->object.components, component, p->err);
}

/* Only the root part's build counts. */
static bool on_item(parser *p) {
    rs_3mf_reference item;
    return p->part != p->model->model_parts.items[0] ||
           (read_reference(p, &item) && RS_LIST_PUSH(&p->model->items, item, p->err));
}

/* ---- The document --------------------------------------------------------------------------- */

static schema schema_of(rs_text uri) {
    if (rs_text_is(uri, SCHEMAS "core/2015/02") || rs_text_is(uri, SCHEMAS "2013/01") ||
        uri.at == uri.end)
        return CORE;
    if (rs_text_is(uri, SCHEMAS "material/2015/02")) return MATERIALS;
    return rs_text_is(uri, PRODUCTION) || rs_text_is(uri, SCHEMAS "trianglesets/2021/07") ? HARMLESS
                                                                                          : UNKNOWN;
}

static bool check_extensions(const parser *p) {
    for (rs_text list = rs_xml_words(&p->tag, "requiredextensions"); rs_text_skip_blanks(&list);) {
        const rs_text prefix = rs_text_word(&list);
        uint32_t number;
        const rs_text uri = rs_names_find(&p->prefixes, prefix.at, rs_text_size(prefix), &number)
                                ? rs_xml_text(p->uris.items[number])
                                : prefix;
        if (schema_of(uri) == UNKNOWN)
            return rs_fail(p->err, RS_ERR_FORMAT,
                           "the file requires the extension %.*s, which rastrum does not draw; "
                           "export it as a plain mesh",
                           RS_TEXT_QUOTE(uri));
    }
    return true;
}

static bool on_model(parser *p) {
    static const struct {
        const char *name;
        double millimetres;
    } units[] = {{"micron", 0.001}, {"millimeter", 1}, {"centimeter", 10},
                 {"inch", 25.4},    {"foot", 304.8},   {"meter", 1000}};
    for (size_t i = 0; i < RS_COUNT_OF(units); i++)
        if (rs_text_is_any_case(rs_xml_words(&p->tag, "unit"), units[i].name))
            p->model->parts[p->part].millimetres = units[i].millimetres;
    return check_extensions(p);
}

static const struct rule {
    const char *name;
    bool (*read)(parser *p); /* optional */
    schema schema;
    element parent, element;
} rules[] = {
    {"vertex", on_vertex, CORE, VERTICES, LEAF},
    {"triangle", on_triangle, CORE, TRIANGLES, LEAF},
    {"color", on_color, MATERIALS, COLOR_GROUP, LEAF},
    {"tex2coord", on_texture_coordinate, MATERIALS, TEXTURE_GROUP, LEAF},
    {"model", on_model, CORE, DOCUMENT, MODEL},
    {"resources", NULL, CORE, MODEL, RESOURCES},
    {"object", on_object, CORE, RESOURCES, OBJECT},
    {"mesh", NULL, CORE, OBJECT, MESH},
    {"vertices", NULL, CORE, MESH, VERTICES},
    {"triangles", NULL, CORE, MESH, TRIANGLES},
    {"components", NULL, CORE, OBJECT, COMPONENTS},
    {"component", on_component, CORE, COMPONENTS, LEAF},
    {"build", NULL, CORE, MODEL, BUILD},
    {"item", on_item, CORE, BUILD, LEAF},
    {"basematerials", on_base_materials, CORE, RESOURCES, BASE_MATERIALS},
    {"base", on_base, CORE, BASE_MATERIALS, LEAF},
    {"colorgroup", on_color_group, MATERIALS, RESOURCES, COLOR_GROUP},
    {"texture2d", on_texture, MATERIALS, RESOURCES, LEAF},
    {"texture2dgroup", on_texture_group, MATERIALS, RESOURCES, TEXTURE_GROUP},
    {"compositematerials", on_composite_materials, MATERIALS, RESOURCES, COMPOSITE_MATERIALS},
    {"composite", on_composite, MATERIALS, COMPOSITE_MATERIALS, LEAF},
    {"multiproperties", on_multiproperties, MATERIALS, RESOURCES, MULTIPROPERTIES},
    {"multi", on_multi, MATERIALS, MULTIPROPERTIES, LEAF},
};

static bool skip_element(parser *p, const char *name) {
    static const char *const shapes[] = {"beamlattice", "displacementmesh", "booleanshape",
                                         "levelset", "mirrormesh"};
    if (p->depth == 0)
        return rs_fail(p->err, RS_ERR_FORMAT, "the root element, <%.80s>, is not 3MF's <model>",
                       name);
    for (size_t i = 0; i < RS_COUNT_OF(shapes); i++)
        if (strcmp(name, shapes[i]) == 0) p->model->undrawn_element = shapes[i];
    p->skipped_depth = 1;
    return true;
}

static bool on_start(void *user, const char *name, const char **attributes) {
    parser *p = user;
    if (p->skipped_depth) {
        p->skipped_depth++;
        return true;
    }
    const char *space = strrchr(name, ' '), *local = space ? space + 1 : name;
    const schema own = schema_of((rs_text){name, space ? space : name});
    for (const struct rule *rule = rules; rule < rules + RS_COUNT_OF(rules); rule++) {
        if (rule->parent != p->open[p->depth] || rule->schema != own ||
            strcmp(rule->name, local) != 0)
            continue;
        p->open[++p->depth] = rule->element;
        p->tag = (rs_xml_tag){attributes, p->err};
        return !rule->read || rule->read(p) || rs_fail_in(p->err, "<%s>", local);
    }
    return skip_element(p, local);
}

static void on_end(void *user) {
    parser *p = user;
    if (p->skipped_depth)
        p->skipped_depth--;
    else
        p->depth--;
}

/* The root element's prefixes, which its list of required extensions uses. */
static bool on_prefix(void *user, const char *prefix, const char *uri) {
    parser *p = user;
    uint32_t number;
    if (p->depth) return true;
    if (!rs_names_number(&p->prefixes, prefix, strlen(prefix), &number, p->err) ||
        !RS_LIST_PUSH(&p->uris, NULL, p->err))
        return false;
    p->uris.items[number] = rs_text_copy(rs_xml_text(uri), p->err);
    return p->uris.items[number];
}

static bool parse_model_part(rs_3mf_model *model, uint32_t part) {
    static const rs_xml_handlers handlers = {on_start, on_end, on_prefix};
    parser p = {.model = model, .err = model->reader->err, .part = part, .last_id = RS_3MF_NONE};
    const bool ok = rs_package_parse(&model->package, part, &handlers, &p);
    for (size_t i = 0; i < p.uris.count; i++) free(p.uris.items[i]);
    free(p.uris.items);
    free(p.constituents.items);
    rs_names_free(&p.prefixes);
    return ok;
}

static bool on_relationship(void *user, const char *name, const char **attributes) {
    (void)name;
    rs_3mf_model *model = user;
    const char *type = rs_xml_attribute(attributes, "Type");
    const char *target = rs_xml_attribute(attributes, "Target");
    uint32_t part;
    return model->model_parts.count || !type || !target ||
           strcmp(type, SCHEMAS "2013/01/3dmodel") != 0 || add_model_part(model, target, &part);
}

bool rs_3mf_parse(rs_3mf_model *model) {
    static const rs_xml_handlers handlers = {.start = on_relationship};
    uint32_t part;
    if (rs_package_find(&model->package, "/_rels/.rels", &part, NULL) &&
        !rs_package_parse(&model->package, part, &handlers, model))
        return false;
    /* Packing a folder by hand leaves out .rels, which is a hidden file. */
    if (!model->model_parts.count && !add_model_part(model, "/3D/3dmodel.model", &part))
        return false;
    for (size_t i = 0; i < model->model_parts.count; i++)
        if (!parse_model_part(model, model->model_parts.items[i])) return false;
    return true;
}
