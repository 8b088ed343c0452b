/* The influences and displacements of a mesh's vertices. Those that were split at a crease, when
 * normals were generated, get copies. */
#include "scene/animation/deformer.h"

#include <stdlib.h>
#include <string.h>

#include "io/assimp/import.h"

/* The vertex that was received for one of the mesh's. */
static size_t source_of(const rs_mesh_data *mesh, size_t vertex) {
    const size_t received = mesh->vertex_count - mesh->map.count;
    return vertex < received ? vertex : mesh->map.numbers[vertex - received];
}

static bool influences_are_valid(const rs_influence *influences, const rs_deformer *deformer) {
    double sum = 0;
    for (size_t i = 0; i < deformer->shape.influence_count; i++) {
        if (influences[i].joint >= deformer->joint_count || influences[i].weight < 0) return false;
        sum += influences[i].weight;
    }
    return fabs(sum - 1) < 1e-6;
}

static bool receive_influences(rs_import *import, const rs_mesh_data *mesh) {
    const rs_assimp_mesh_header *header = &import->message.mesh;
    const rs_rig *rig = &import->reader->scene->rig;
    const size_t count = header->influence_count, size = count * sizeof(rs_influence);
    if (header->skin > rig->skins.count - import->skins_before || !count ||
        count > RS_ASSIMP_MAX_INFLUENCES)
        return rs_child_fail_protocol(&import->child);
    const rs_skin *skin = &rig->skins.items[import->skins_before + header->skin - 1];
    rs_deformer *deformer = mesh->deformer;
    rs_influence *influences = rs_alloc(mesh->vertex_count, size, import->reader->err);
    deformer->shape.influences = influences;
    deformer->shape.influence_count = header->influence_count;
    deformer->shape.first_joint = (uint32_t)skin->first_bone;
    deformer->joint_count = (uint32_t)skin->bone_count;
    if (!influences || !rs_child_receive(&import->child, influences, header->vertex_count * size))
        return false;
    for (size_t i = 0; i < header->vertex_count; i++)
        if (!influences_are_valid(influences + i * count, deformer))
            return rs_child_fail_protocol(&import->child);
    for (size_t i = header->vertex_count; i < mesh->vertex_count; i++)
        memcpy(influences + i * count, influences + source_of(mesh, i) * count, size);
    return true;
}

/* Receives the first of `starts`, and works out those of the copies. */
static bool receive_starts(rs_import *import, const rs_mesh_data *mesh, uint32_t *starts) {
    rs_child *child = &import->child;
    const size_t received = import->message.mesh.vertex_count;
    if (!rs_child_receive(child, starts, (received + 1) * sizeof *starts)) return false;
    for (size_t i = 0; i < received; i++)
        if (starts[i] > starts[i + 1]) return rs_child_fail_protocol(child);
    uint64_t end = starts[received];
    for (size_t i = received; i < mesh->vertex_count; i++) {
        end += starts[source_of(mesh, i) + 1] - starts[source_of(mesh, i)];
        starts[i + 1] = (uint32_t)end;
    }
    return (end <= UINT32_MAX &&
            end * sizeof(rs_displacement) <= rs_assimp_memory_bytes(child->input_bytes)) ||
           rs_child_fail_memory(child);
}

static bool receive_morphs(rs_import *import, const rs_mesh_data *mesh, rs_morphs *morphs) {
    const rs_assimp_mesh_header *header = &import->message.mesh;
    rs_error *err = import->reader->err;
    uint32_t *starts = rs_alloc((size_t)mesh->vertex_count + 1, sizeof *starts, err);
    morphs->starts = starts;
    if (!starts || !receive_starts(import, mesh, starts)) return false;
    const size_t received = starts[header->vertex_count];
    if (!received) {
        free(starts);
        morphs->starts = NULL;
        return true;
    }
    rs_displacement *all = rs_alloc(starts[mesh->vertex_count], sizeof *all, err);
    morphs->displacements = all;
    if (!all || !rs_child_receive(&import->child, all, received * sizeof *all)) return false;
    for (size_t i = 0; i < received; i++) {
        const rs_vec3 v = all[i].offset;
        if (all[i].target >= header->target_count || !rs_all_finite((float[]){v.x, v.y, v.z}, 3))
            return rs_child_fail_protocol(&import->child);
    }
    for (size_t i = header->vertex_count; i < mesh->vertex_count; i++)
        memcpy(all + starts[i], all + starts[source_of(mesh, i)],
               (starts[i + 1] - starts[i]) * sizeof *all);
    return true;
}

static bool receive_targets(rs_import *import, const rs_mesh_data *mesh) {
    const rs_assimp_mesh_header *header = &import->message.mesh;
    const size_t first = import->weights_before + header->first_weight - 1;
    if (!header->first_weight ||
        first + header->target_count > import->reader->scene->rig.weights.count)
        return rs_child_fail_protocol(&import->child);
    mesh->deformer->target_count = header->target_count;
    mesh->deformer->shape.first_weight = (uint32_t)first;
    rs_morphs *morphs = mesh->deformer->shape.morphs;
    for (int i = 0; i < RS_ASSIMP_MORPHED; i++)
        if (!receive_morphs(import, mesh, &morphs[i])) return false;
    return mesh->normals || !morphs[RS_MORPH_NORMAL].starts ||
           rs_child_fail_protocol(&import->child);
}

bool rs_import_deformer(rs_import *import, rs_mesh_data *mesh) {
    const rs_assimp_mesh_header *header = &import->message.mesh;
    if (!header->skin && !header->target_count) return true;
    mesh->deformer = rs_alloc(1, sizeof *mesh->deformer, import->reader->err);
    return mesh->deformer && (!header->skin || receive_influences(import, mesh)) &&
           (!header->target_count || receive_targets(import, mesh));
}
