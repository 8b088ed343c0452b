/* The lights of FBX and COLLADA. These formats have no unit of light, and their lamps need not fade
 * with distance, as ours do. So a lamp is made as bright at the model as the file has it there. */
#include "model.h"

/* Where the model's vertices are. */
typedef struct spread {
    rs_dvec3 mean;
    double variance;
} spread;

static spread measure(const rs_assimp_model *model) {
    rs_dvec3 sum = {0};
    double squares = 0, count = 0;
    for (size_t i = 0; i < model->source->mNumMeshes; i++) {
        const struct aiMesh *mesh = model->source->mMeshes[i];
        const rs_assimp_node *node = model->meshes[i].first_place;
        for (size_t j = 0; node && mesh->mVertices && j < mesh->mNumVertices; j++) {
            const struct aiVector3D v = mesh->mVertices[j];
            const rs_dvec3 point = rs_transform_point(&node->world, (rs_dvec3){v.x, v.y, v.z});
            if (!isfinite(rs_ddot(point, point))) continue;
            sum = rs_dadd(sum, point);
            squares += rs_ddot(point, point);
            count++;
        }
    }
    const rs_dvec3 mean = rs_dscale(sum, 1 / fmax(count, 1));
    return (spread){mean, fmax(squares / fmax(count, 1) - rs_ddot(mean, mean), 0)};
}

/* What the light is divided by at a distance, in the file's units. */
static double attenuation(const rs_assimp_model *model, const rs_assimp_node *node,
                          const struct aiLight *light, double away) {
    if (model->is_fbx) {
        const double start = fmax(rs_assimp_fbx_property(node, "DecayStart", 0), 1);
        return pow(fmax(away / start, 1), rs_assimp_fbx_property(node, "DecayType", 0));
    }
    const double sum = light->mAttenuationConstant +
                       away * (light->mAttenuationLinear + away * light->mAttenuationQuadratic);
    return sum > 0 ? sum : 1;
}

/* Of a point or spot light whose colour is 1. Blender writes watts, which shine in all directions.
 */
static double candela(const rs_assimp_model *model, const struct aiLight *light,
                      const rs_assimp_node *node, spread vertices) {
    if (rs_assimp_is_from_blender(model)) return 1 / (4 * M_PI);
    const rs_dvec3 to_mean = rs_dsub(vertices.mean, rs_dvec3_load(node->world.m + 12));
    const double squared = rs_ddot(to_mean, to_mean) + vertices.variance;
    return squared / attenuation(model, node, light, sqrt(squared) / rs_assimp_metres(model));
}

/* Both formats state whole angles. Assimp makes up an outer one for COLLADA. */
static void set_cone(const rs_assimp_model *model, const struct aiLight *source,
                     rs_assimp_light *light) {
    const double outer = model->is_fbx ? source->mAngleOuterCone : source->mAngleInnerCone;
    light->outer_degrees = (float)fmin(fmax(outer / rs_radians(2), 0), 90);
    light->inner_degrees =
        (float)fmin(fmax(source->mAngleInnerCone / rs_radians(2), 0), light->outer_degrees);
}

static void send_light(rs_assimp_model *model, const struct aiLight *source, spread vertices) {
    static const rs_transform along_minus_y = {{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}};
    const char *name = rs_assimp_text(&source->mName);
    const rs_assimp_node *node = rs_assimp_find_node(model, name);
    if (!node) return;
    rs_assimp_light light = {0};
    switch (source->mType) {
    case aiLightSource_DIRECTIONAL: light.type = RS_LIGHT_DIRECTIONAL; break;
    case aiLightSource_POINT: light.type = RS_LIGHT_POINT; break;
    case aiLightSource_SPOT:
        light.type = RS_LIGHT_SPOT;
        set_cone(model, source, &light);
        if (light.outer_degrees == 0) return; /* it lights nothing */
        break;
    case aiLightSource_AMBIENT: return; /* the environment does its job */
    default:
        rs_parent_warn("light \"%s\" is left out: it is not a point, spot or directional light",
                       name);
        return;
    }
    light.place = rs_assimp_place_in(model, node, model->is_fbx ? &along_minus_y : &RS_IDENTITY);
    const double scale =
        light.type == RS_LIGHT_DIRECTIONAL ? 1 : candela(model, source, node, vertices);
    const struct aiColor3D color = source->mColorDiffuse;
    const float channels[3] = {color.r, color.g, color.b};
    for (int i = 0; i < 3; i++) light.color[i] = (float)fmax(channels[i] * scale, 0);
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_LIGHT, .light = light}, name);
}

void rs_assimp_send_lights(rs_assimp_model *model) {
    if (!model->source->mNumLights) return;
    const spread vertices = measure(model);
    for (size_t i = 0; i < model->source->mNumLights; i++)
        send_light(model, model->source->mLights[i], vertices);
}
