/* Assimp's materials, Phong or physically based, and their textures. */
#include <jansson.h>
#include <stdlib.h>

#include "io/common/byte_colors.h"
#include "kernels/core/color.h"
#include "model.h"

typedef struct converter {
    const rs_assimp_model *model;
    rs_error *err;
    json_t *numbers[2]; /* of sRGB and of linear images, by name */
    uint32_t images_sent, materials_sent;
    bool colors_in_bytes;
} converter;

typedef struct draft {
    bool was_read;
    rs_assimp_map color, normal, emission, opacity;
    uint32_t numbers[2]; /* without vertex colours, and with them */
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

static void send_image(const struct aiScene *scene, const char *name, bool linear) {
    const struct aiTexture *embedded = find_embedded(scene, name);
    rs_assimp_image image = {.linear = linear};
    if (embedded && embedded->pcData)
        image = (rs_assimp_image){embedded->mWidth, embedded->mHeight, linear};
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_IMAGE, .image = image}, name);
    if (image.width && !image.height) rs_parent_send_array(embedded->pcData, image.width, 1);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        const struct aiTexel texel = embedded->pcData[i];
        rs_parent_send_array((uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4, 1);
    }
}

static bool number_image(converter *c, const char *name, bool linear, uint32_t *number) {
    *number = (uint32_t)json_integer_value(json_object_get(c->numbers[linear], name));
    if (*number) return true;
    *number = ++c->images_sent;
    send_image(c->model->source, name, linear);
    return json_object_set_new_nocheck(c->numbers[linear], name, json_integer(*number)) == 0 ||
           rs_fail(c->err, RS_ERR_MEMORY, "out of memory for the list of textures");
}

/* ---- Textures ------------------------------------------------------------------------------- */

static rs_wrap wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror) return RS_WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? RS_WRAP_REPEAT : RS_WRAP_CLAMP;
}

/* Takes the first of two kinds that the material has. */
static bool read_texture(converter *c, const struct aiMaterial *material, enum aiTextureType kind,
                         enum aiTextureType older, rs_assimp_map *map) {
    struct aiString path = {0};
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    const enum aiTextureType kinds[] = {kind, older};
    for (size_t i = 0; i < RS_COUNT_OF(kinds) && !path.data[0]; i++)
        aiGetMaterialTexture(material, kinds[i], 0, &path, NULL, &uv_set, NULL, NULL, modes, NULL);
    const rs_x3d_texture *x3d = rs_assimp_x3d_texture(c->model, rs_assimp_text(&path));
    const char *name = x3d ? x3d->url : rs_assimp_text(&path);
    if (!*name) return true;
    *map = (rs_assimp_map){.wrap_u = x3d ? x3d->wrap_u : wrap_of(modes[0]),
                           .wrap_v = x3d ? x3d->wrap_v : wrap_of(modes[1]),
                           .uv_set = uv_set == 1};
    return number_image(c, name, older == aiTextureType_NORMALS, &map->image);
}

static void mention_textures(const rs_assimp_model *model, const struct aiMaterial *material) {
    for (size_t i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        struct aiString path = {0};
        if (strcmp(rs_assimp_text(&property->mKey), _AI_MATKEY_TEXTURE_BASE) == 0 &&
            aiGetMaterialString(material, _AI_MATKEY_TEXTURE_BASE, property->mSemantic,
                                property->mIndex, &path) == aiReturn_SUCCESS &&
            !find_embedded(model->source, rs_assimp_text(&path)) &&
            !rs_assimp_x3d_texture(model, rs_assimp_text(&path)))
            rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_MENTION}, rs_assimp_text(&path));
    }
}

static bool read_draft(converter *c, const struct aiMaterial *material, draft *to) {
    to->was_read = true;
    return read_texture(c, material, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, &to->color) &&
           read_texture(c, material, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS,
                        &to->normal) &&
           read_texture(c, material, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE,
                        &to->emission) &&
           read_texture(c, material, aiTextureType_OPACITY, aiTextureType_OPACITY, &to->opacity);
}

/* ---- Materials ------------------------------------------------------------------------------ */

/* Leaves the values as they were unless the material has that many, all finite and not negative.
 * Assimp's AI_MATKEY macros stand for the key and the two arguments after it. */
static bool get(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                float *values, unsigned count) {
    float read[4] = {0};
    unsigned found = count;
    if (aiGetMaterialFloatArray(material, key, type, index, read, &found) != aiReturn_SUCCESS ||
        found != count || !rs_all_finite(read, count))
        return false;
    for (unsigned i = 0; i < count; i++) values[i] = fmaxf(read[i], 0);
    return true;
}

static void read_finish(const struct aiMaterial *material, rs_assimp_material *desc) {
    float shininess = 0, specular[3] = {1, 1, 1};
    get(material, AI_MATKEY_COLOR_SPECULAR, specular, 3);
    /* A Phong exponent n is as wide as alpha = sqrt(2 / (n + 2)), which is roughness squared. */
    if (get(material, AI_MATKEY_SHININESS, &shininess, 1))
        desc->roughness =
            specular[0] + specular[1] + specular[2] > 0 ? sqrtf(sqrtf(2 / (shininess + 2))) : 1;
    /* Assimp makes up a roughness for Phong materials, but no metalness. */
    if (get(material, AI_MATKEY_METALLIC_FACTOR, &desc->metallic, 1))
        get(material, AI_MATKEY_ROUGHNESS_FACTOR, &desc->roughness, 1);
    desc->metallic = fminf(desc->metallic, 1);
    desc->roughness = fminf(desc->roughness, 1);
}

static bool get_color(const struct aiMaterial *material, float color[3]) {
    return get(material, AI_MATKEY_BASE_COLOR, color, 3) ||
           get(material, AI_MATKEY_COLOR_DIFFUSE, color, 3);
}

static bool has_byte_colors(const struct aiScene *scene) {
    float color[3];
    for (size_t i = 0; i < scene->mNumMaterials; i++)
        if (get_color(scene->mMaterials[i], color) && rs_color_implies_bytes(color)) return true;
    return false;
}

static void read_colors(const converter *c, const struct aiMaterial *material,
                        rs_assimp_material *desc) {
    float *color = desc->base_color;
    const bool given = get_color(material, color);
    if (!rs_settle_color(color, c->colors_in_bytes))
        rs_parent_warn(RS_AMBIGUOUS_COLOR, rs_brightest(color));
    for (int i = 0; given && c->model->is_amf && i < 3; i++)
        color[i] = rs_srgb_decode(fminf(color[i], 1));
    get(material, AI_MATKEY_COLOR_EMISSIVE, desc->emissive, 3);
    rs_settle_unbounded_color(desc->emissive, c->colors_in_bytes);
    /* Assimp finds an FBX opacity only in Opacity and in TransparentColor. */
    float transparency = 0;
    if (!get(material, AI_MATKEY_OPACITY, &color[3], 1) && c->model->is_fbx &&
        get(material, AI_MATKEY_TRANSPARENCYFACTOR, &transparency, 1) && transparency < 1)
        color[3] = 1 - transparency;
    color[3] = rs_settle_alpha(color[3], c->colors_in_bytes);
    if (color[3] == 0) color[3] = 1; /* exporters disagree on which end is opaque */
    for (int i = 0; i < 4; i++) color[i] = fminf(color[i], 1);
}

static void send_material(const converter *c, const struct aiMaterial *material, const draft *from,
                          bool on_colors) {
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    const rs_material_desc plain = rs_default_material();
    rs_assimp_material desc = {.metallic = plain.metallic,
                               .roughness = plain.roughness,
                               .color = from->color,
                               .normal = from->normal,
                               .emission = from->emission,
                               .opacity = from->opacity,
                               .has_vertex_colors = on_colors};
    memcpy(desc.base_color, plain.base_color, sizeof desc.base_color);
    if (strcmp(rs_assimp_text(&name), AI_DEFAULT_MATERIAL_NAME) != 0) {
        read_colors(c, material, &desc);
        read_finish(material, &desc);
    }
    if (c->model->is_fbx && desc.opacity.image) desc.base_color[3] = 1; /* the map replaces it */
    if (c->model->is_x3d) desc.opacity = desc.color; /* a texture's alpha always counts */
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_MATERIAL, .material = desc},
                   rs_assimp_text(&name));
}

static bool send_materials(converter *c, draft *drafts) {
    const struct aiScene *source = c->model->source;
    for (size_t i = 0; i < source->mNumMaterials; i++)
        mention_textures(c->model, source->mMaterials[i]);
    for (size_t i = 0; i < source->mNumMeshes; i++) {
        const uint32_t index = source->mMeshes[i]->mMaterialIndex;
        if (index >= source->mNumMaterials)
            return rs_fail(c->err, RS_ERR_FORMAT, "mesh %zu: there is no material %u", i, index);
        if (!drafts[index].was_read && !read_draft(c, source->mMaterials[index], &drafts[index]))
            return false;
    }
    for (size_t i = 0; i < source->mNumMeshes; i++) {
        const uint32_t index = source->mMeshes[i]->mMaterialIndex;
        const bool on_colors = source->mMeshes[i]->mColors[0] != NULL;
        uint32_t *number = &drafts[index].numbers[on_colors];
        if (!*number) {
            send_material(c, source->mMaterials[index], &drafts[index], on_colors);
            *number = ++c->materials_sent;
        }
        c->model->meshes[i].material = *number;
    }
    return true;
}

bool rs_assimp_send_materials(const rs_assimp_model *model) {
    converter c = {.model = model,
                   .err = model->err,
                   .numbers = {json_object(), json_object()},
                   .colors_in_bytes = has_byte_colors(model->source)};
    draft *drafts = rs_alloc(model->source->mNumMaterials, sizeof *drafts, c.err);
    const bool ok = drafts && send_materials(&c, drafts);
    json_decref(c.numbers[0]);
    json_decref(c.numbers[1]);
    free(drafts);
    return ok;
}
