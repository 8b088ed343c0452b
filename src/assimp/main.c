/* rastrum-assimp: imports one model with Assimp, and sends it to the library, which started it.
 * Assimp may hang or crash on a damaged file, so it has a process of its own. Memory that lasts for
 * the whole import is left to the end of the process. */
#include <assimp/postprocess.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "model.h"

/* Only its log tells that Assimp left out a face or changed an index. */
typedef struct complaints {
    size_t count;
    rs_error first;
} complaints;

static bool is_harmless(const char *text) {
    return strstr(text, "no material assigned") || strstr(text, "ignoring additional") ||
           strstr(text, "animation track") || strstr(text, "Unexpected effect input mapping");
}

/* A line reads "Error, T0: text". */
static void note_line(const char *line, char *user) {
    complaints *log = (complaints *)user;
    const char *text = strstr(line, ": ");
    if (!text || strncmp(line, "Error,", 6) != 0) return;
    text += 2;
    if (is_harmless(text)) return;
    if (log->count++ == 0) rs_error_set(&log->first, RS_OK, "%.*s", (int)strcspn(text, "\n"), text);
}

static bool import(rs_assimp_model *model, const char *name, rs_bytes file) {
    const unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_GenUVCoords | aiProcess_TransformUVCoords;
    if (model->is_fbx && !rs_assimp_prepare_fbx(model, file)) return false;
    if (model->is_x3d && !rs_assimp_prepare_x3d(model, &file)) return false;
    static complaints log;
    aiAttachLogStream(&(struct aiLogStream){note_line, (char *)&log});
    model->source = aiImportFileEx(name, steps, rs_assimp_files(name, file));
    if (!model->source) {
        const char *why = aiGetErrorString();
        return rs_fail(model->err, strstr(why, "bad_alloc") ? RS_ERR_MEMORY : RS_ERR_FORMAT,
                       "the file is damaged, truncated or of a kind that Assimp cannot read: %s",
                       why);
    }
    if (log.count)
        rs_parent_warn("parts may be missing or wrong, as Assimp reports: %s%s", log.first.message,
                       log.count > 1 ? " (and more)" : "");
    return true;
}

static bool convert(rs_assimp_model *model, rs_bytes file) {
    /* Such a scene has at most stand-ins for its bones. */
    if (model->source->mFlags & AI_SCENE_FLAGS_INCOMPLETE || !model->source->mRootNode) return true;
    model->meshes = rs_alloc(model->source->mNumMeshes, sizeof *model->meshes, model->err);
    if (!model->meshes || !rs_assimp_list_nodes(model) ||
        (model->is_collada && !rs_assimp_scan_collada(model, file)) ||
        (model->is_fbx && !rs_assimp_read_fbx_attributes(model, file)) ||
        !rs_assimp_send_animations(model) || !rs_assimp_send_meshes(model) ||
        !rs_assimp_send_materials(model))
        return false;
    rs_assimp_send_instances(model);
    /* Assimp's other importers each have conventions of their own for these. */
    if (model->is_fbx || model->is_collada) {
        rs_assimp_send_cameras(model);
        rs_assimp_send_lights(model);
    }
    return true;
}

int main(int count, char **arguments) {
    const char *extension = count == 2 ? strrchr(arguments[1], '.') : NULL;
    if (!extension || !rs_parent_connect()) {
        (void)fputs("rastrum-assimp is a part of rastrum, and is started by its library\n", stderr);
        return 2;
    }
    rs_error err = {0};
    rs_assimp_model model = {.err = &err,
                             .is_fbx = strcasecmp(extension, ".fbx") == 0,
                             .is_x3d = strcasecmp(extension, ".x3d") == 0,
                             .is_collada = strcasecmp(extension, ".dae") == 0 ||
                                           strcasecmp(extension, ".zae") == 0,
                             .is_amf = strcasecmp(extension, ".amf") == 0};
    model.z_up = model.is_amf || strcasecmp(extension, ".blend") == 0;
    const rs_bytes file = rs_parent_receive_file();
    if (import(&model, arguments[1], file) && convert(&model, file))
        rs_parent_send(
            (rs_assimp_message){.kind = RS_ASSIMP_END, .dropped_faces = model.dropped_faces}, "");
    else
        rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_FAILURE, .status = err.status},
                       err.message);
    rs_parent_finish();
}
