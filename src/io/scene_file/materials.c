/* Named materials and their textures. Every material is read first, so that all the images can be
 * decoded at once. */
#include "io/image/read.h"
#include "io/scene_file/sections.h"

#include <stdlib.h>
#include <string.h>

static const char *const slot_keys[] = {
    [RS_SLOT_BASE_COLOR] = "base_color",
    [RS_SLOT_METALLIC_ROUGHNESS] = "metallic_roughness",
    [RS_SLOT_NORMAL] = "normal",
    [RS_SLOT_OCCLUSION] = "occlusion",
    [RS_SLOT_EMISSIVE] = "emissive",
    [RS_SLOT_SPECULAR] = "specular",
    [RS_SLOT_SPECULAR_COLOR] = "specular_color",
    [RS_SLOT_CLEARCOAT] = "clearcoat",
    [RS_SLOT_CLEARCOAT_ROUGHNESS] = "clearcoat_roughness",
    [RS_SLOT_CLEARCOAT_NORMAL] = "clearcoat_normal",
    [RS_SLOT_SHEEN_COLOR] = "sheen_color",
    [RS_SLOT_SHEEN_ROUGHNESS] = "sheen_roughness",
    [RS_SLOT_TRANSMISSION] = "transmission",
    [RS_SLOT_THICKNESS] = "thickness",
    [RS_SLOT_SPECULAR_GLOSSINESS] = NULL, /* which only glTF has */
    [RS_SLOT_IRIDESCENCE] = "iridescence",
    [RS_SLOT_IRIDESCENCE_THICKNESS] = "iridescence_thickness",
    [RS_SLOT_ANISOTROPY] = "anisotropy",
    [RS_SLOT_DIFFUSE_TRANSMISSION] = "diffuse_transmission",
    [RS_SLOT_DIFFUSE_TRANSMISSION_COLOR] = "diffuse_transmission_color"};
enum { SLOT_COUNT = RS_COUNT_OF(slot_keys) };

/* Where an image is first named. */
typedef struct image_use {
    const char *material, *slot, *file;
    rs_image handle;
} image_use;

typedef struct material_set {
    const rs_reader *reader;
    RS_LIST(rs_material_desc) materials; /* until added, an image's id is its job's index + 1 */
    RS_LIST(rs_image_job) jobs;
    RS_LIST(image_use) uses;
    json_t *job_of_file[2]; /* sRGB, linear */
} material_set;

typedef struct sampling {
    double translate[2], rotate, scale[2];
    uint32_t uv_set;
    rs_wrap wrap_u, wrap_v;
    bool nearest, mipmaps;
} sampling;

static const char *const wraps[] = {
    [RS_WRAP_REPEAT] = "repeat", [RS_WRAP_CLAMP] = "clamp", [RS_WRAP_MIRROR] = "mirror"};

/* One word for both axes, or an array of two. */
static bool read_wrap(const rs_json *node, sampling *how) {
    if (!node->json) return true;
    const bool pair = json_array_size(node->json) == 2;
    const rs_field fields[] = {RS_WORD("u", &how->wrap_u, wraps),
                               RS_WORD("v", &how->wrap_v, wraps)};
    for (size_t axis = 0; axis < 2; axis++) {
        const rs_json word = pair ? rs_json_element(node, axis) : *node;
        if (!rs_read_word(&fields[axis], &word)) return false;
    }
    return true;
}

/* Reads an object that has the keys of `sampling` and at most SLOT_COUNT others. */
static bool read_sampling(const rs_json *node, const rs_field *others, size_t count,
                          sampling *how) {
    const rs_field shared[] = {
        RS_DOUBLES("translate", how->translate, RS_ANY),
        RS_DOUBLE("rotate", &how->rotate, RS_ANY),
        RS_DOUBLES_OR_ONE("scale", how->scale, RS_ANY),
        RS_NESTED("wrap"),
        RS_INTEGER("uv_set", &how->uv_set, RS_BETWEEN(0, 1)),
        RS_FLAG("nearest", &how->nearest),
        RS_FLAG("mipmaps", &how->mipmaps),
    };
    rs_field fields[SLOT_COUNT + RS_COUNT_OF(shared)];
    memcpy(fields, others, count * sizeof *others);
    memcpy(fields + count, shared, sizeof shared);
    const rs_json wrap = rs_json_member(node, "wrap");
    return rs_read_fields(node, fields, count + RS_COUNT_OF(shared)) && read_wrap(&wrap, how) &&
           ((how->scale[0] != 0 && how->scale[1] != 0) ||
            rs_json_fail(node, "\"scale\" must not be zero"));
}

/* The transform is that of KHR_texture_transform. */
static rs_texture texture_of(const sampling *how) {
    const double c = cos(rs_radians(how->rotate)), s = sin(rs_radians(how->rotate));
    return (rs_texture){.wrap_u = how->wrap_u,
                        .wrap_v = how->wrap_v,
                        .uv_set = how->uv_set,
                        .transform = {(float)(c * how->scale[0]), (float)(-s * how->scale[0]),
                                      (float)(s * how->scale[1]), (float)(c * how->scale[1]),
                                      (float)how->translate[0], (float)how->translate[1]},
                        .nearest = how->nearest,
                        .no_mipmaps = !how->mipmaps};
}

static bool request_image(material_set *set, image_use use, bool linear, rs_image *image) {
    rs_error *err = set->reader->err;
    image->id = (uint32_t)json_integer_value(json_object_get(set->job_of_file[linear], use.file));
    if (image->id) return true;
    if (!RS_LIST_PUSH(&set->uses, use, err) ||
        !RS_LIST_PUSH(&set->jobs, (rs_image_job){.linear = linear}, err))
        return false;
    image->id = (uint32_t)set->jobs.count;
    return rs_reader_open(set->reader, use.file, &set->jobs.items[image->id - 1].encoded, NULL,
                          err) &&
           rs_remember(set->job_of_file[linear], use.file, image->id, err);
}

static bool read_texture(material_set *set, const rs_json *node, sampling how, rs_slot slot,
                         rs_material_desc *material) {
    image_use use = {material->name, node->key, json_string_value(node->json), {0}};
    if (!use.file) {
        const rs_field file = RS_TEXT("file", &use.file);
        if (json_is_object(node->json) && !read_sampling(node, &file, 1, &how)) return false;
        if (!use.file) return rs_json_fail(node, "expected a path, or an object with a \"file\"");
    }
    material->textures[slot] = texture_of(&how);
    const bool linear = slot != RS_SLOT_BASE_COLOR && slot != RS_SLOT_EMISSIVE &&
                        slot != RS_SLOT_SPECULAR_COLOR && slot != RS_SLOT_SHEEN_COLOR &&
                        slot != RS_SLOT_DIFFUSE_TRANSMISSION_COLOR;
    return request_image(set, use, linear, &material->textures[slot].image) ||
           rs_json_fail_in(node);
}

static bool read_textures(material_set *set, const rs_json *node, rs_material_desc *material) {
    sampling how = {.scale = {1, 1}, .mipmaps = true};
    rs_field slots[SLOT_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        if (slot_keys[i]) slots[count++] = (rs_field)RS_NESTED(slot_keys[i]);
    if (!read_sampling(node, slots, count, &how)) return false;
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        if (!slot_keys[i]) continue;
        const rs_json texture = rs_json_member(node, slot_keys[i]);
        if (texture.json && !read_texture(set, &texture, how, (rs_slot)i, material)) return false;
    }
    return true;
}

/* A factor that multiplies a texture starts at 1, so that the image shows as it is. */
static void let_textures_through(rs_material_desc *material) {
    for (int i = 0; i < 3; i++) {
        if (material->textures[RS_SLOT_BASE_COLOR].image.id) material->base_color[i] = 1;
        if (material->textures[RS_SLOT_EMISSIVE].image.id) material->emissive[i] = 1;
        if (material->textures[RS_SLOT_SHEEN_COLOR].image.id) material->sheen_color[i] = 1;
    }
    if (material->textures[RS_SLOT_METALLIC_ROUGHNESS].image.id)
        material->metallic = material->roughness = 1;
    if (material->textures[RS_SLOT_CLEARCOAT].image.id) material->clearcoat = 1;
    if (material->textures[RS_SLOT_CLEARCOAT_ROUGHNESS].image.id) material->clearcoat_roughness = 1;
    if (material->textures[RS_SLOT_SHEEN_ROUGHNESS].image.id) material->sheen_roughness = 1;
    if (material->textures[RS_SLOT_TRANSMISSION].image.id) material->transmission = 1;
    if (material->textures[RS_SLOT_THICKNESS].image.id) material->thickness = 1;
    if (material->textures[RS_SLOT_IRIDESCENCE].image.id) material->iridescence = 1;
    if (material->textures[RS_SLOT_ANISOTROPY].image.id) material->anisotropy = 1;
    if (material->textures[RS_SLOT_DIFFUSE_TRANSMISSION].image.id)
        material->diffuse_transmission = 1;
}

static bool read_material(void *context, const rs_json *node) {
    static const char *const modes[] = {
        [RS_ALPHA_OPAQUE] = "opaque", [RS_ALPHA_MASK] = "mask", [RS_ALPHA_BLEND] = "blend"};
    material_set *set = context;
    rs_material_desc material = rs_default_material();
    material.name = node->key;
    float emissive_strength = 1;
    const rs_range unit = RS_BETWEEN(0, 1);
    const rs_field fields[] = {
        RS_COLOR("base_color", material.base_color, unit),
        RS_FLOAT("metallic", &material.metallic, unit),
        RS_FLOAT("roughness", &material.roughness, unit),
        RS_COLOR("emissive", material.emissive, unit),
        RS_FLOAT("emissive_strength", &emissive_strength, RS_NOT_NEGATIVE),
        RS_FLOAT("normal_scale", &material.normal_scale, RS_ANY),
        RS_FLOAT("occlusion_strength", &material.occlusion_strength, unit),
        RS_FLOAT("alpha", &material.base_color[3], unit),
        RS_WORD("alpha_mode", &material.alpha_mode, modes),
        RS_FLOAT("alpha_cutoff", &material.alpha_cutoff, unit),
        RS_FLAG("two_sided", &material.two_sided),
        RS_FLAG("unlit", &material.unlit),
        RS_FLOAT("ior", &material.ior, RS_BETWEEN(1, RS_HUGE)),
        RS_FLOAT("specular", &material.specular, unit),
        RS_COLOR("specular_color", material.specular_color, RS_NOT_NEGATIVE),
        RS_FLOAT("clearcoat", &material.clearcoat, unit),
        RS_FLOAT("clearcoat_roughness", &material.clearcoat_roughness, unit),
        RS_FLOAT("clearcoat_normal_scale", &material.clearcoat_normal_scale, RS_ANY),
        RS_COLOR("sheen_color", material.sheen_color, unit),
        RS_FLOAT("sheen_roughness", &material.sheen_roughness, unit),
        RS_FLOAT("transmission", &material.transmission, unit),
        RS_FLOAT("thickness", &material.thickness, RS_NOT_NEGATIVE),
        RS_COLOR("attenuation_color", material.attenuation_color, unit),
        RS_FLOAT("attenuation_distance", &material.attenuation_distance, RS_POSITIVE),
        RS_FLOAT("dispersion", &material.dispersion, RS_NOT_NEGATIVE),
        RS_FLOAT("diffuse_transmission", &material.diffuse_transmission, unit),
        RS_COLOR("diffuse_transmission_color", material.diffuse_transmission_color, unit),
        RS_FLOAT("iridescence", &material.iridescence, unit),
        RS_FLOAT("iridescence_ior", &material.iridescence_ior, RS_BETWEEN(1, RS_HUGE)),
        RS_FLOAT("iridescence_thickness", &material.iridescence_thickness, RS_NOT_NEGATIVE),
        RS_FLOAT("iridescence_thickness_min", &material.iridescence_thickness_min, RS_NOT_NEGATIVE),
        RS_FLOAT("anisotropy", &material.anisotropy, unit),
        RS_FLOAT("anisotropy_degrees", &material.anisotropy_degrees, RS_ANY),
        RS_NESTED("textures"),
    };
    const rs_json textures = rs_json_member(node, "textures");
    if (!read_textures(set, &textures, &material)) return false;
    let_textures_through(&material);
    if (!rs_read_fields(node, fields, RS_COUNT_OF(fields))) return false;
    for (int i = 0; i < 3; i++) material.emissive[i] *= emissive_strength;
    return RS_LIST_PUSH(&set->materials, material, node->err);
}

static bool add_images(material_set *set, rs_budget *budget) {
    rs_error *err = set->reader->err;
    budget->images_cost = rs_images_cost(set->jobs.items, set->jobs.count);
    if (!rs_decode_images(set->reader->scene, set->jobs.items, set->jobs.count,
                          rs_budget_share(budget, set->reader, budget->images_cost), err))
        return false;
    for (size_t i = 0; i < set->jobs.count; i++) {
        rs_image_job *job = &set->jobs.items[i];
        image_use *use = &set->uses.items[i];
        if (job->error.status == RS_OK)
            use->handle = rs_scene_adopt_image(set->reader->scene, &job->image, err);
        else
            *err = job->error;
        if (!use->handle.id)
            return rs_fail_in(err, "materials.%s.textures.%s: %s", use->material, use->slot,
                              use->file);
    }
    return true;
}

static bool add_materials(material_set *set, json_t *handles) {
    rs_error *err = set->reader->err;
    for (size_t i = 0; i < set->materials.count; i++) {
        rs_material_desc *material = &set->materials.items[i];
        for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
            rs_image *image = &material->textures[slot].image;
            if (image->id) *image = set->uses.items[image->id - 1].handle;
        }
        const rs_material handle = rs_scene_add_material(set->reader->scene, material, err);
        if (!handle.id) return rs_fail_in(err, "materials.%s", material->name);
        if (!rs_remember(handles, material->name, handle.id, err)) return false;
    }
    return true;
}

bool rs_read_materials_section(const rs_reader *reader, const rs_json *materials, json_t *handles,
                               rs_budget *budget) {
    material_set set = {.reader = reader, .job_of_file = {json_object(), json_object()}};
    const bool ok = rs_read_members(materials, read_material, &set) && add_images(&set, budget) &&
                    add_materials(&set, handles);
    for (size_t i = 0; i < set.jobs.count; i++) {
        rs_file_free(&set.jobs.items[i].encoded);
        rs_scene_discard_image(set.reader->scene, &set.jobs.items[i].image);
    }
    json_decref(set.job_of_file[0]);
    json_decref(set.job_of_file[1]);
    free(set.materials.items);
    free(set.jobs.items);
    free(set.uses.items);
    return ok;
}
