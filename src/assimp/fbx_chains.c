/* The chains of nodes that Assimp makes of FBX transforms. A link is named NAME_$AssimpFbx$_PART,
 * and the node called NAME comes last. */
#include <stdio.h>

#include "model.h"

static const char TAG[] = "_$AssimpFbx$_";

/* From the top down. */
static const struct {
    const char *name;
    bool is_keyed;
} PARTS[] = {{"Translation", true},
             {"RotationOffset", false},
             {"RotationPivot", false},
             {"PreRotation", false},
             {"Rotation", true},
             {"PostRotation", false},
             {"RotationPivotInverse", false},
             {"ScalingOffset", false},
             {"ScalingPivot", false},
             {"Scaling", true},
             {"ScalingPivotInverse", false},
             {"GeometricTranslation", false},
             {"GeometricRotation", false},
             {"GeometricScaling", false}};

enum { NO_LINK = RS_COUNT_OF(PARTS) };

/* Its place in PARTS, if the node is a link above the one that the start of `name` calls. */
static size_t rank_of(const struct aiNode *link, const char *name, size_t length) {
    const char *own = rs_assimp_text(&link->mName);
    if (strncmp(own, name, length) != 0 || strncmp(own + length, TAG, sizeof TAG - 1) != 0)
        return NO_LINK;
    size_t rank = 0;
    while (rank < NO_LINK && strcmp(own + length + sizeof TAG - 1, PARTS[rank].name) != 0) rank++;
    return rank;
}

const char *rs_assimp_fbx_part(const struct aiNode *link, const struct aiNode *node) {
    const char *name = rs_assimp_text(&node->mName);
    const size_t rank = rank_of(link, name, strlen(name));
    return rank == NO_LINK ? NULL : PARTS[rank].name;
}

/* Assimp leaves out a link that does nothing at rest, unless the last animation drives it. */
bool rs_assimp_complete_fbx_chain(const struct aiNode *parent, const struct aiNode **child,
                                  rs_error *err) {
    const char *name = rs_assimp_text(&(*child)->mName), *tag = strstr(name, TAG);
    const size_t length = tag ? (size_t)(tag - name) : strlen(name);
    const size_t above = rank_of(parent, name, length), below = rank_of(*child, name, length);
    if (above == NO_LINK && below == NO_LINK) return true;
    size_t rank = above == NO_LINK ? 0 : above + 1;
    while (rank < below && !PARTS[rank].is_keyed) rank++;
    if (rank >= below) return true;

    struct new_link {
        struct aiNode node, *child;
    } *link = rs_alloc(1, sizeof *link, err);
    if (!link) return false;
    struct aiString *text = &link->node.mName;
    const int size = snprintf(text->data, sizeof text->data, "%.*s%s%s", (int)length, name, TAG,
                              PARTS[rank].name);
    if ((size_t)size >= sizeof text->data) return true; /* no channel can name it */
    aiIdentityMatrix4(&link->node.mTransformation);
    link->child = (struct aiNode *)*child;
    link->node.mChildren = &link->child;
    link->node.mNumChildren = 1;
    *child = &link->node;
    return true;
}
