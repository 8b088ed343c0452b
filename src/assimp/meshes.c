/* Assimp's meshes, whose faces have any number of corners. */
#include <stdlib.h>

#include "kernels/core/color.h"
#include "model.h"
#include "scene/mesh/polygon.h"

typedef RS_LIST(uint32_t) index_list;

typedef struct converter {
    rs_assimp_model *model;
    rs_error *err;
    size_t index;
    const struct aiMesh *source;
    index_list indices[RS_POINTS + 1]; /* three to a primitive, by rs_topology */
    rs_polygon polygon;
    rs_assimp_deformer deformer;
    uint32_t parts_sent;
} converter;

static bool add_polygon(converter *c, const struct aiFace *face) {
    rs_polygon *polygon = &c->polygon;
    polygon->points.count = 0;
    for (size_t i = 0; i < face->mNumIndices; i++) {
        const struct aiVector3D v = c->source->mVertices[face->mIndices[i]];
        if (!isfinite(v.x) || !isfinite(v.y) || !isfinite(v.z)) {
            c->model->dropped_faces++;
            return true;
        }
        if (!RS_LIST_PUSH(&polygon->points, ((rs_dvec3){v.x, v.y, v.z}), c->err)) return false;
    }
    if (!rs_polygon_triangulate(polygon, c->err)) return false;
    for (size_t i = 0; i < polygon->triangles.count; i++)
        if (!RS_LIST_PUSH(&c->indices[RS_TRIANGLES], face->mIndices[polygon->triangles.items[i]],
                          c->err))
            return false;
    return true;
}

static bool add_face(converter *c, const struct aiFace *face) {
    const uint32_t corners = face->mIndices ? face->mNumIndices : 0;
    if (corners > RS_MAX_POLYGON_CORNERS)
        return rs_fail(c->err, RS_ERR_LIMIT, "a face has %u corners; the limit is %d", corners,
                       RS_MAX_POLYGON_CORNERS);
    for (size_t i = 0; i < corners; i++)
        if (face->mIndices[i] >= c->source->mNumVertices)
            return rs_fail(c->err, RS_ERR_FORMAT, "index %u is out of range: it has %u vertices",
                           face->mIndices[i], c->source->mNumVertices);
    if (corners > 3) return add_polygon(c, face);
    for (uint32_t i = 0; corners && i < 3; i++)
        if (!RS_LIST_PUSH(&c->indices[3 - corners], face->mIndices[i < corners ? i : corners - 1],
                          c->err))
            return false;
    return true;
}

/* Leaves `to` NULL if `from` is. rs_duplicate's threads would use up the memory limit. */
static bool copy_floats(const converter *c, const void *from, size_t width, float **to) {
    if (!from) return true;
    *to = rs_alloc(c->source->mNumVertices, width * sizeof **to, c->err);
    if (*to) memcpy(*to, from, c->source->mNumVertices * width * sizeof **to);
    return *to != NULL;
}

static bool copy_uvs(const converter *c, const struct aiVector3D *from, float **to) {
    if (!from) return true;
    float *uvs = *to = rs_alloc(c->source->mNumVertices, 2 * sizeof **to, c->err);
    for (size_t i = 0; uvs && i < c->source->mNumVertices; i++) {
        uvs[2 * i] = from[i].x;
        uvs[2 * i + 1] = 1 - from[i].y; /* Assimp's v points up */
    }
    return uvs != NULL;
}

static bool copy_vertices(const converter *c, rs_mesh_data *mesh) {
    _Static_assert(sizeof(ai_real) == sizeof(float), "Assimp's vectors are copied as floats");
    const struct aiMesh *source = c->source;
    const bool lit = mesh->topology != RS_LINES; /* a line's normals are a face's, or undefined */
    mesh->vertex_count = source->mNumVertices;
    if (!copy_floats(c, source->mVertices, 3, &mesh->positions) ||
        !copy_floats(c, lit ? source->mNormals : NULL, 3, &mesh->normals) ||
        !copy_floats(c, source->mColors[0], 4, &mesh->colors) ||
        !copy_uvs(c, source->mTextureCoords[0], &mesh->uvs[0]) ||
        !copy_uvs(c, source->mTextureCoords[1], &mesh->uvs[1]))
        return false;
    for (size_t i = 0; mesh->colors && i < 4 * (size_t)mesh->vertex_count; i++) {
        const float value = fminf(fmaxf(mesh->colors[i], 0), 1);
        mesh->colors[i] = i % 4 == 3 ? value : rs_srgb_decode(value);
    }
    return true;
}

static void send_part(const converter *c, rs_mesh_data *mesh, const uint32_t *sources) {
    rs_assimp_mesh_header header = {.source = (uint32_t)c->index,
                                    .topology = mesh->topology,
                                    .vertex_count = mesh->vertex_count,
                                    .primitive_count = mesh->triangle_count,
                                    .skin = c->deformer.skin,
                                    .influence_count = c->deformer.influence_count,
                                    .first_weight = c->deformer.first_weight,
                                    .target_count = c->deformer.target_count};
    for (int i = 0; i < RS_ASSIMP_ATTRIBUTES; i++)
        if (*rs_assimp_attribute_of(mesh, i).values) header.attributes |= 1U << i;
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_MESH, .mesh = header},
                   rs_assimp_text(&c->source->mName));
    rs_parent_send_array(mesh->indices, mesh->triangle_count, 3 * sizeof *mesh->indices);
    for (int i = 0; i < RS_ASSIMP_ATTRIBUTES; i++) {
        const rs_assimp_attribute from = rs_assimp_attribute_of(mesh, i);
        if (*from.values)
            rs_parent_send_array(*from.values, mesh->vertex_count, from.width * sizeof(float));
    }
    rs_assimp_send_deformer(&c->deformer, sources, mesh->vertex_count);
}

/* The caller frees the mesh. */
static bool add_part(converter *c, rs_mesh_data *mesh, uint32_t *number) {
    if (!copy_vertices(c, mesh)) return false;
    /* A skin that nothing moves is posed once, here. */
    if (c->deformer.influences && !c->deformer.skin) rs_assimp_pose(c->model, &c->deformer, mesh);
    uint32_t *sources = rs_alloc(mesh->vertex_count, sizeof *sources, c->err);
    const bool ok = sources && rs_assimp_weld(mesh, c->deformer.hashes, sources, c->err);
    if (ok) send_part(c, mesh, sources);
    free(sources);
    *number = ++c->parts_sent;
    return ok;
}

static bool add_mesh(converter *c, rs_assimp_mesh *result) {
    if (!result->first_place || !c->source->mVertices || !c->source->mFaces) return true;
    result->skinned = c->source->mNumBones && c->source->mBones;
    if (!rs_assimp_make_deformer(c->model, c->index, &c->deformer)) return false;
    for (size_t i = 0; i < c->source->mNumFaces; i++)
        if (!add_face(c, &c->source->mFaces[i])) return false;
    for (int topology = 0; topology <= RS_POINTS; topology++) {
        index_list *indices = &c->indices[topology];
        if (indices->count == 0) continue;
        if (indices->count / 3 > RS_MAX_TRIANGLES)
            return rs_fail(c->err, RS_ERR_LIMIT, "it is past the limit of %d triangles",
                           RS_MAX_TRIANGLES);
        rs_mesh_data mesh = {.topology = (rs_topology)topology,
                             .triangle_count = (uint32_t)(indices->count / 3),
                             .indices = indices->items};
        *indices = (index_list){0};
        const bool ok = add_part(c, &mesh, &result->parts[topology]);
        free(mesh.indices);
        for (int i = 0; i < RS_ASSIMP_ATTRIBUTES; i++)
            free(*rs_assimp_attribute_of(&mesh, i).values);
        if (!ok) return false;
    }
    return true;
}

bool rs_assimp_send_meshes(rs_assimp_model *model) {
    converter c = {.model = model, .err = model->err};
    bool ok = true;
    for (size_t i = 0; ok && i < model->source->mNumMeshes; i++) {
        c.index = i;
        c.source = model->source->mMeshes[i];
        ok = add_mesh(&c, &model->meshes[i]) ||
             rs_fail_in(c.err, "mesh %zu \"%s\"", i, rs_assimp_text(&c.source->mName));
        rs_assimp_free_deformer(&c.deformer);
    }
    for (int topology = 0; topology <= RS_POINTS; topology++) free(c.indices[topology].items);
    rs_polygon_free(&c.polygon);
    return ok;
}
