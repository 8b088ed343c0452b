/* Assimp's materials, Phong or physically based, and their textures. */
#include <jansson.h>
#include <stdlib.h>

#include "io/assimp/model.h"
#include "io/image/read.h"
#include "io/path.h"
#include "shade/color.h"

/* Where the image of a job comes from. */
typedef struct image_source {
    const char *name; /* a key of `numbers` */
    rs_bytes file;
    const struct aiTexture *raw; /* embedded, and not encoded */
    bool missing;
    rs_image handle;
} image_source;

typedef struct converter {
    const rs_assimp_model *model;
    rs_error *err;
    json_t *numbers[2]; /* of sRGB and of linear jobs, by name, counted from 1 */
    RS_LIST(rs_image_job) jobs;
    RS_LIST(image_source) sources; /* one for each job */
} converter;

/* Until the images are decoded, their ids count jobs. */
typedef struct draft {
    bool was_read;
    rs_texture color, normal, emission;
    rs_material handles[2]; /* without vertex colours, and with them */
} draft;

/* ---- Images --------------------------------------------------------------------------------- */

static const char *last_name(const char *path) {
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\') path = at + 1;
    return path;
}

/* An embedded image goes by "*NUMBER", or by the name of the file that it once was. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name) {
    if (*name == '*') {
        const unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *found = NULL;
    for (size_t i = 0; i < scene->mNumTextures; i++) {
        const char *path = rs_assimp_text(&scene->mTextures[i]->mFilename);
        if (strcmp(path, name) == 0) return scene->mTextures[i];
        if (!found && strcmp(last_name(path), last_name(name)) == 0) found = scene->mTextures[i];
    }
    return found;
}

/* An image that cannot be used is a warning. Running out of memory is still a failure. */
static bool do_without(const converter *c, image_source *source, const rs_error *why) {
    if (why->status == RS_ERR_MEMORY) return rs_fail(c->err, why->status, "%s", why->message);
    source->missing = true;
    rs_warn(c->model->reader, "texture %s: %s; drawing without it", source->name, why->message);
    return true;
}

static bool open_image(const converter *c, image_source *source, rs_image_job *job) {
    const struct aiTexture *embedded = find_embedded(c->model->source, source->name);
    if (embedded && embedded->pcData) {
        if (embedded->mHeight)
            source->raw = embedded;
        else
            job->encoded = (rs_bytes){(const uint8_t *)embedded->pcData, embedded->mWidth};
        return true;
    }
    rs_error why;
    if (!rs_reader_search(c->model->reader, source->name, &source->file, NULL, &why))
        return do_without(c, source, &why);
    job->encoded = source->file;
    return true;
}

static bool queue_image(converter *c, const char *name, bool linear, uint32_t *number) {
    *number = (uint32_t)json_integer_value(json_object_get(c->numbers[linear], name));
    if (*number) return true;
    *number = (uint32_t)c->jobs.count + 1;
    if (json_object_set_new_nocheck(c->numbers[linear], name, json_integer(*number)) != 0)
        return rs_fail(c->err, RS_ERR_MEMORY, "out of memory for the list of textures");
    const image_source source = {
        .name = json_object_iter_key(json_object_iter_at(c->numbers[linear], name))};
    return RS_LIST_PUSH(&c->sources, source, c->err) &&
           RS_LIST_PUSH(&c->jobs, (rs_image_job){.linear = linear}, c->err) &&
           open_image(c, &c->sources.items[*number - 1], &c->jobs.items[*number - 1]);
}

static void convert_raw(const struct aiTexture *raw, rs_image_job *job) {
    const size_t count = (size_t)raw->mWidth * raw->mHeight;
    job->error = (rs_error){0};
    uint8_t *rgba = rs_alloc(count, 4, &job->error);
    if (!rgba) return;
    for (size_t i = 0; i < count; i++) {
        const struct aiTexel texel = raw->pcData[i];
        memcpy(rgba + 4 * i, (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    const rs_image_desc desc = {
        .width = raw->mWidth, .height = raw->mHeight, .rgba = rgba, .linear = job->linear};
    if (!rs_image_data_create(&desc, &job->image, &job->error)) job->image = (rs_image_data){0};
    free(rgba);
}

static bool add_images(const converter *c) {
    const rs_reader *reader = c->model->reader;
    if (!rs_decode_images(reader->scene, c->jobs.items, c->jobs.count,
                          rs_percent(reader->progress, 15), c->err))
        return false;
    for (size_t i = 0; i < c->jobs.count; i++) {
        rs_image_job *job = &c->jobs.items[i];
        image_source *source = &c->sources.items[i];
        if (source->missing) continue;
        if (source->raw) convert_raw(source->raw, job);
        if (job->error.status != RS_OK) {
            if (!do_without(c, source, &job->error)) return false;
            continue;
        }
        source->handle = rs_scene_adopt_image(reader->scene, &job->image, c->err);
        if (!source->handle.id) return false;
    }
    return true;
}

/* ---- Textures ------------------------------------------------------------------------------- */

static rs_wrap wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror) return RS_WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? RS_WRAP_REPEAT : RS_WRAP_CLAMP;
}

/* Takes the first of two kinds that the material has. */
static bool read_texture(converter *c, const struct aiMaterial *material, enum aiTextureType kind,
                         enum aiTextureType older, rs_texture *texture) {
    struct aiString path = {0};
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    const enum aiTextureType kinds[] = {kind, older};
    for (size_t i = 0; i < RS_COUNT_OF(kinds) && !path.data[0]; i++)
        c->model->api.texture(material, kinds[i], 0, &path, NULL, &uv_set, NULL, NULL, modes, NULL);
    if (!*rs_assimp_text(&path)) return true;
    *texture = (rs_texture){
        .wrap_u = wrap_of(modes[0]), .wrap_v = wrap_of(modes[1]), .uv_set = uv_set == 1};
    return queue_image(c, path.data, older == aiTextureType_NORMALS, &texture->image.id);
}

static bool read_draft(converter *c, const struct aiMaterial *material, draft *to) {
    to->was_read = true;
    return read_texture(c, material, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, &to->color) &&
           read_texture(c, material, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS,
                        &to->normal) &&
           read_texture(c, material, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE,
                        &to->emission);
}

static rs_texture decoded(const converter *c, rs_texture texture) {
    const uint32_t job = texture.image.id;
    if (job && job <= c->sources.count) texture.image = c->sources.items[job - 1].handle;
    return texture;
}

/* ---- Materials ------------------------------------------------------------------------------ */

/* Leaves the values as they were unless the material has that many, all finite and not negative.
 * Assimp's AI_MATKEY macros stand for the key and the two arguments after it. */
static bool get(const converter *c, const struct aiMaterial *material, const char *key,
                unsigned type, unsigned index, float *values, unsigned count) {
    float read[4] = {0};
    unsigned found = count;
    if (c->model->api.floats(material, key, type, index, read, &found) != aiReturn_SUCCESS ||
        found != count || !rs_all_finite(read, count))
        return false;
    for (unsigned i = 0; i < count; i++) values[i] = fmaxf(read[i], 0);
    return true;
}

static void read_finish(const converter *c, const struct aiMaterial *material,
                        rs_material_desc *desc) {
    float shininess = 0, specular[3] = {1, 1, 1};
    get(c, material, AI_MATKEY_COLOR_SPECULAR, specular, 3);
    /* A Phong exponent n is as wide as alpha = sqrt(2 / (n + 2)), which is roughness squared. */
    if (get(c, material, AI_MATKEY_SHININESS, &shininess, 1))
        desc->roughness =
            specular[0] + specular[1] + specular[2] > 0 ? sqrtf(sqrtf(2 / (shininess + 2))) : 1;
    /* Assimp makes up a roughness for Phong materials, but no metalness. */
    if (get(c, material, AI_MATKEY_METALLIC_FACTOR, &desc->metallic, 1))
        get(c, material, AI_MATKEY_ROUGHNESS_FACTOR, &desc->roughness, 1);
    desc->metallic = fminf(desc->metallic, 1);
    desc->roughness = fminf(desc->roughness, 1);
}

static void read_colors(const converter *c, const struct aiMaterial *material,
                        rs_material_desc *desc) {
    float *color = desc->base_color;
    const bool given = get(c, material, AI_MATKEY_BASE_COLOR, color, 3) ||
                       get(c, material, AI_MATKEY_COLOR_DIFFUSE, color, 3);
    for (int i = 0; given && c->model->for_printing && i < 3; i++)
        color[i] = rs_srgb_decode(fminf(color[i], 1));
    get(c, material, AI_MATKEY_COLOR_EMISSIVE, desc->emissive, 3);
    get(c, material, AI_MATKEY_OPACITY, &color[3], 1);
    if (color[3] == 0) color[3] = 1; /* exporters disagree on which end is opaque */
    for (int i = 0; i < 4; i++) color[i] = fminf(color[i], 1);
}

static bool has_cut_outs(const converter *c, const struct aiMaterial *material, rs_image color) {
    struct aiString path;
    return color.id && !c->model->reader->scene->images.items[color.id - 1].opaque &&
           c->model->api.texture(material, aiTextureType_OPACITY, 0, &path, NULL, NULL, NULL, NULL,
                                 NULL, NULL) == aiReturn_SUCCESS;
}

static rs_material add_material(const converter *c, const struct aiMaterial *material,
                                const draft *from, bool on_colors) {
    struct aiString name = {0};
    c->model->api.string(material, AI_MATKEY_NAME, &name);
    rs_material_desc desc = rs_default_material();
    desc.name = rs_assimp_text(&name);
    desc.two_sided = true;
    if (strcmp(desc.name, AI_DEFAULT_MATERIAL_NAME) != 0) {
        read_colors(c, material, &desc);
        read_finish(c, material, &desc);
    }
    desc.textures[RS_SLOT_BASE_COLOR] = decoded(c, from->color);
    desc.textures[RS_SLOT_NORMAL] = decoded(c, from->normal);
    desc.textures[RS_SLOT_EMISSIVE] = decoded(c, from->emission);

    /* In these formats a map, or vertex colours, replace a colour and do not multiply it. */
    const rs_image color = desc.textures[RS_SLOT_BASE_COLOR].image;
    for (int i = 0; i < 3; i++) {
        if (color.id || on_colors) desc.base_color[i] = 1;
        if (from->emission.image.id)
            desc.emissive[i] = desc.textures[RS_SLOT_EMISSIVE].image.id ? 1 : 0;
    }
    if (desc.base_color[3] < 1 || has_cut_outs(c, material, color))
        desc.alpha_mode = RS_ALPHA_BLEND;
    return rs_scene_add_material(c->model->reader->scene, &desc, c->err);
}

static bool add_materials(converter *c, draft *drafts) {
    const struct aiScene *source = c->model->source;
    for (size_t i = 0; i < source->mNumMeshes; i++) {
        const uint32_t index = source->mMeshes[i]->mMaterialIndex;
        if (index >= source->mNumMaterials)
            return rs_fail(c->err, RS_ERR_FORMAT, "mesh %zu: there is no material %u", i, index);
        if (!drafts[index].was_read && !read_draft(c, source->mMaterials[index], &drafts[index]))
            return false;
    }
    if (!add_images(c)) return false;
    for (size_t i = 0; i < source->mNumMeshes; i++) {
        const uint32_t index = source->mMeshes[i]->mMaterialIndex;
        const bool on_colors = source->mMeshes[i]->mColors[0] != NULL;
        rs_material *handle = &drafts[index].handles[on_colors];
        if (!handle->id)
            *handle = add_material(c, source->mMaterials[index], &drafts[index], on_colors);
        if (!handle->id) return false;
        c->model->meshes[i].material = *handle;
    }
    return true;
}

bool rs_assimp_add_materials(const rs_assimp_model *model) {
    converter c = {
        .model = model, .err = model->reader->err, .numbers = {json_object(), json_object()}};
    draft *drafts = rs_alloc(model->source->mNumMaterials, sizeof *drafts, c.err);
    const bool ok = drafts && add_materials(&c, drafts);
    for (size_t i = 0; i < c.jobs.count; i++)
        rs_scene_discard_image(model->reader->scene, &c.jobs.items[i].image);
    for (size_t i = 0; i < c.sources.count; i++) rs_file_unmap(&c.sources.items[i].file);
    free(c.jobs.items);
    free(c.sources.items);
    json_decref(c.numbers[0]);
    json_decref(c.numbers[1]);
    free(drafts);
    return ok;
}
