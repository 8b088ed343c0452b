#include "io/assimp/import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/files/path.h"
#include "scene/animation/deformer.h"
#include "scene/mesh/normals.h"
#include "scene/mesh/repair.h"

/* ---- Meshes and instances ------------------------------------------------------------------- */

static bool indices_are_valid(const rs_mesh_data *mesh) {
    const uint32_t corners = rs_corners_of(mesh->topology);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count ||
            (i % 3 >= corners && mesh->indices[i] != mesh->indices[i - 1]))
            return false;
    return true;
}

static bool receive_mesh(rs_child *child, const rs_assimp_mesh_header *header, rs_mesh_data *mesh) {
    if (header->topology > RS_POINTS || !(header->attributes & 1) || !header->primitive_count ||
        header->primitive_count > RS_MAX_TRIANGLES)
        return rs_child_fail_protocol(child);
    mesh->topology = (rs_topology)header->topology;
    mesh->vertex_count = header->vertex_count;
    mesh->triangle_count = header->primitive_count;
    mesh->indices = rs_child_receive_array(child, mesh->triangle_count, 3 * sizeof(uint32_t));
    if (!mesh->indices) return false;
    if (!indices_are_valid(mesh)) return rs_child_fail_protocol(child);
    for (int i = 0; i < RS_ASSIMP_ATTRIBUTES; i++) {
        if (!(header->attributes >> i & 1)) continue;
        const rs_assimp_attribute to = rs_assimp_attribute_of(mesh, i);
        *to.values = rs_child_receive_array(child, mesh->vertex_count, to.width * sizeof(float));
        if (!*to.values) return false;
    }
    return true;
}

static bool adopt_mesh(rs_import *import, rs_mesh_data *mesh, rs_imported_mesh *result) {
    rs_error *err = import->reader->err;
    uint32_t dropped = 0;
    const bool any_left = rs_mesh_drop_undefined(mesh, &dropped);
    import->dropped_faces += dropped;
    result->skin = import->message.mesh.skin;
    /* A skin has a space of its own. */
    if (any_left && !result->skin) rs_move_to_map_origin(&import->map_origin, mesh);
    if (any_left && mesh->topology == RS_TRIANGLES && !mesh->normals &&
        !rs_mesh_generate_normals(mesh, RS_DEFAULT_CREASE_DEGREES, RS_NO_PROGRESS, err))
        return false;
    if (!rs_import_deformer(import, mesh)) return false;
    if (!any_left) return true;
    if (mesh->deformer && !rs_deformer_measure(mesh, err)) return false;
    result->handle = rs_scene_adopt_mesh(import->reader->scene, mesh, err);
    return result->handle.id != 0;
}

static bool import_mesh(rs_import *import) {
    const rs_reader *reader = import->reader;
    const rs_assimp_mesh_header *header = &import->message.mesh;
    /* Assimp has read the file by the time of the first mesh. */
    if (!rs_progress_spend(rs_percent(reader->progress, import->meshes.count ? 0 : 70),
                           reader->err))
        return false;
    rs_mesh_data mesh = {0};
    rs_imported_mesh result = {0};
    const bool ok = receive_mesh(&import->child, header, &mesh) &&
                    adopt_mesh(import, &mesh, &result) &&
                    RS_LIST_PUSH(&import->meshes, result, reader->err);
    rs_mesh_data_free(&mesh);
    return ok || rs_fail_in(reader->err, "mesh %u \"%s\"", header->source, import->text);
}

static bool import_instance(rs_import *import) {
    const rs_assimp_instance *from = &import->message.instance;
    if (!from->mesh || from->mesh > import->meshes.count || !from->material ||
        from->material > import->materials.count)
        return rs_child_fail_protocol(&import->child);
    const rs_imported_mesh mesh = import->meshes.items[from->mesh - 1];
    if (!mesh.handle.id) return true;
    rs_instance_desc desc = {.mesh = mesh.handle,
                             .material = import->materials.items[from->material - 1],
                             .name = import->text};
    memcpy(desc.transform, from->place.world.m, sizeof desc.transform);
    rs_scene *scene = import->reader->scene;
    if (!rs_scene_add_instance(scene, &desc, import->reader->err))
        return rs_fail_in(import->reader->err, "node \"%s\"", desc.name);
    return rs_import_binding(import, mesh.skin ? RS_FOLLOWER_SKINNED : RS_FOLLOWER_INSTANCE,
                             scene->instances.count - 1, mesh.skin ? mesh.skin : from->place.node);
}

/* ---- Messages ------------------------------------------------------------------------------- */

static bool send_reference(rs_import *import) {
    rs_bytes file;
    rs_error why;
    const rs_reference_state state =
        rs_search_reference(import->reader, import->text, 0, &file, NULL, &why);
    if (state != RS_REFERENCE_READ) {
        if (why.status == RS_ERR_MEMORY)
            return rs_fail(import->reader->err, why.status, "%s", why.message);
        /* Assimp may carry on without a word. It guesses at a shader outside for every MD3. */
        if (state != RS_REFERENCE_MISSING && !strstr(import->text, ".shader"))
            rs_warn(import->reader, "%s", why.message);
        if (import->refusal.status == RS_OK) import->refusal = why;
        return rs_child_send_file(&import->child, NULL);
    }
    const bool ok = rs_child_send_file(&import->child, &file);
    rs_file_free(&file);
    return ok;
}

static bool find_image(rs_import *import) {
    rs_bytes file;
    rs_error why;
    const bool found = rs_reader_search_image(import->reader, import->text, &file, NULL, &why);
    if (!found && why.status == RS_ERR_MEMORY)
        return rs_fail(import->reader->err, why.status, "%s", why.message);
    if (found) rs_file_free(&file);
    return rs_child_send_file(&import->child, found ? &(rs_bytes){(uint8_t[]){1}, 1} : NULL);
}

static bool report_failure(const rs_import *import) {
    const uint32_t status = import->message.status;
    if (status == RS_ERR_MEMORY) return rs_child_fail_memory(&import->child);
    return rs_fail(import->reader->err, status == RS_ERR_LIMIT ? RS_ERR_LIMIT : RS_ERR_FORMAT,
                   "%s%s%s", import->text, import->refusal.status ? "; " : "",
                   import->refusal.message);
}

static bool receive_message(rs_import *import) {
    if (!rs_child_receive(&import->child, &import->message, sizeof import->message)) return false;
    const size_t size = import->message.text_size;
    if (size > RS_ASSIMP_MAX_TEXT) return rs_child_fail_protocol(&import->child);
    import->text[size] = 0;
    return rs_child_receive(&import->child, import->text, size);
}

static bool handle_message(rs_import *import) {
    switch (import->message.kind) {
    case RS_ASSIMP_OPEN: return send_reference(import);
    case RS_ASSIMP_MENTION: return rs_reader_mention(import->reader, import->text);
    case RS_ASSIMP_FIND_IMAGE: return find_image(import);
    case RS_ASSIMP_WARNING: rs_warn(import->reader, "%s", import->text); return true;
    case RS_ASSIMP_FAILURE: return report_failure(import);
    case RS_ASSIMP_NODE: return rs_import_node(import);
    case RS_ASSIMP_WEIGHT: return rs_import_weight(import);
    case RS_ASSIMP_SKIN: return rs_import_skin(import);
    case RS_ASSIMP_CHANNEL: return rs_import_channel(import);
    case RS_ASSIMP_ANIMATION: return rs_import_animation(import);
    case RS_ASSIMP_MESH: return import_mesh(import);
    case RS_ASSIMP_IMAGE: return rs_import_image(import);
    case RS_ASSIMP_MATERIAL: return rs_import_material(import);
    case RS_ASSIMP_INSTANCE: return import_instance(import);
    case RS_ASSIMP_CAMERA: return rs_import_camera(import);
    case RS_ASSIMP_LIGHT: return rs_import_light(import);
    case RS_ASSIMP_END: import->dropped_faces += import->message.dropped_faces; return true;
    default: return rs_child_fail_protocol(&import->child);
    }
}

bool rs_assimp_import(const rs_reader *reader) {
    const rs_rig *rig = &reader->scene->rig;
    rs_import import = {.reader = reader,
                        .nodes_before = rig->nodes.count,
                        .weights_before = rig->weights.count,
                        .skins_before = rig->skins.count,
                        .animations_before = rig->animations.count};
    bool ok = rs_child_start(&import.child, reader);
    while (ok && import.message.kind != RS_ASSIMP_END)
        ok = receive_message(&import) && handle_message(&import);
    rs_child_stop(&import.child);
    if (ok && import.dropped_faces)
        rs_warn(reader, "dropped %" PRIu64 " face%s with a non-finite vertex (NaN or infinity)",
                import.dropped_faces, import.dropped_faces == 1 ? "" : "s");
    if (ok && import.has_bad_keys)
        rs_warn(reader,
                "an animation channel is left out: its keys are out of order or not finite");
    if (ok) rs_scene_pose(reader->scene);
    rs_import_free_images(&import);
    free(import.meshes.items);
    free(import.materials.items);
    return ok;
}
