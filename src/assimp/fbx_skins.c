/* The bind matrices of FBX skins, which most versions of Assimp get wrong.
 *
 * For each bone, a file gives Transform, from the mesh's node to the bone, and TransformLink, from
 * the bone to the world. The bone's offset is Transform times the node's geometric transform.
 * Assimp 5.2.5 and 5.3 give Transform alone. Other versions discard it, and give
 * inverse(TransformLink) * G, where G is a guess at where the mesh was when it was bound:
 *
 *     up to 5.2.4   the local transforms of its parent and of itself
 *     5.4           the local transform of its parent
 *     6.0           its present place in the world
 *
 * Those versions get the file with the two names exchanged, so that Transform can be recovered. */
#include "model.h"

/* The transforms that G is the product of. With none, Assimp gives Transform. */
enum { OWN = 1, PARENT = 2, ANCESTORS = 4 };

/* ---- Before the import ---------------------------------------------------------------------- */

#define MOVED_NODE(id, x)                                                                          \
    "Model: " id ", \"Model::" id "\", \"Null\" {\nVersion: 232\nProperties70: {\n"                \
    "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\"," x ",0,0\n}\n}\n"
#define IDENTITY "*16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\n"

/* Assimp 5.2.5 calls itself 5.2.4, so a small file tells what G is: its nodes are moved along x by
 * the values of their flags. */
static bool find_guess(rs_assimp_model *model) {
    /* clang-format off */
    static const char file[] =
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
        MOVED_NODE("1", "1") MOVED_NODE("2", "2") MOVED_NODE("3", "4")
        "Geometry: 4, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Deformer: 5, \"Deformer::\", \"Skin\" {\nVersion: 101\n}\n"
        "Deformer: 6, \"SubDeformer::\", \"Cluster\" {\nIndexes: *1 {\na: 0\n}\n"
        "Weights: *1 {\na: 1\n}\nTransform: " IDENTITY "TransformLink: " IDENTITY "}\n}\n"
        "Connections: {\nC: \"OO\",3,0\nC: \"OO\",2,3\nC: \"OO\",1,2\nC: \"OO\",4,1\n"
        "C: \"OO\",5,4\nC: \"OO\",6,5\nC: \"OO\",3,6\n}\n";
    /* clang-format on */
    const struct aiScene *scene = aiImportFileFromMemory(file, sizeof file - 1, 0, "fbx");
    const bool ok = scene && scene->mNumMeshes && scene->mMeshes[0]->mNumBones;
    if (ok) model->fbx_bind_guess = (int)lroundf(scene->mMeshes[0]->mBones[0]->mOffsetMatrix.a4);
    aiReleaseImport(scene);
    return ok || rs_fail(model->err, RS_ERR_FORMAT, "this version of Assimp reads no FBX skins");
}

enum { STEM = sizeof "Transform" - 1, SUFFIX = sizeof "Link" - 1 };

typedef struct fbx_file {
    uint8_t *data;
    size_t size;
    /* In a binary file, from the start of a record to its name. The record begins with the offset
     * of its end, and the name's length is the last byte before the name. 0 in a text file. */
    size_t header_size;
} fbx_file;

/* Whether the `length` bytes at `at` are the whole name of a record that holds a matrix. */
static bool is_name(const fbx_file *file, size_t at, size_t length) {
    if (at <= file->header_size || at + length >= file->size) return false;
    const uint8_t before = file->data[at - 1], after = file->data[at + length];
    if (file->header_size) return before == length && (after == 'd' || after == 'f');
    return (before <= ' ' || before == '{' || before == '}') && after == ':';
}

/* Moves "Link" from one name to the other. Binary records must be neighbours, so that only one
 * offset changes. */
static bool exchange(const fbx_file *file, size_t first, size_t second, bool link_is_first) {
    uint8_t *data = file->data;
    const size_t moved_second = link_is_first ? second - SUFFIX : second + SUFFIX;
    if (file->header_size) {
        uint8_t *record = data + first - file->header_size;
        const size_t width = (file->header_size - 1) / 3;
        uint64_t end = 0;
        memcpy(&end, record, width);
        if (end != second - file->header_size) return false;
        end = moved_second - file->header_size;
        memcpy(record, &end, width);
        data[first - 1] = link_is_first ? STEM : STEM + SUFFIX;
        data[second - 1] = link_is_first ? STEM + SUFFIX : STEM;
    }
    uint8_t *stem_end = data + first + STEM;
    if (link_is_first)
        memmove(stem_end, stem_end + SUFFIX, second - first - SUFFIX);
    else
        memmove(stem_end + SUFFIX, stem_end, second - first);
    memcpy(link_is_first ? data + moved_second + STEM : stem_end, (uint8_t[]){'L', 'i', 'n', 'k'},
           SUFFIX);
    return true;
}

static bool exchange_all(const fbx_file *file) {
    size_t unpaired_links = 0, waiting = 0;
    bool link_is_waiting = false;
    for (size_t at = 0; at < file->size; at += STEM) {
        const uint8_t *found = memmem(file->data + at, file->size - at, "Transform", STEM);
        if (!found) break;
        at = (size_t)(found - file->data);
        const bool is_link =
            is_name(file, at, STEM + SUFFIX) && memcmp(found + STEM, "Link", SUFFIX) == 0;
        if (!is_link && !is_name(file, at, STEM)) continue;
        unpaired_links += is_link;
        if (waiting && is_link != link_is_waiting && exchange(file, waiting, at, link_is_waiting)) {
            unpaired_links--;
            waiting = 0;
        } else {
            waiting = at;
            link_is_waiting = is_link;
        }
    }
    return unpaired_links == 0;
}

bool rs_assimp_prepare_fbx(rs_assimp_model *model, rs_bytes bytes) {
    if (!memmem(bytes.data, bytes.size, "TransformLink", STEM + SUFFIX)) return true;
    if (!find_guess(model)) return false;
    fbx_file file = {(uint8_t *)bytes.data, bytes.size, 0};
    if (bytes.size >= 27 && memcmp(bytes.data, "Kaydara FBX Binary", 18) == 0) {
        uint32_t version;
        memcpy(&version, bytes.data + 23, sizeof version);
        file.header_size = version < 7500 ? 13 : 25;
    }
    return !model->fbx_bind_guess || exchange_all(&file) ||
           rs_fail(model->err, RS_ERR_FORMAT,
                   "a bone has no Transform beside its TransformLink; the file may be damaged");
}

/* ---- After it ------------------------------------------------------------------------------- */

static void prepend(rs_transform *product, const struct aiNode *node) {
    const rs_transform local = rs_assimp_transform(&node->mTransformation);
    *product = rs_transform_multiply(&local, product);
}

rs_transform rs_assimp_fbx_offset(const rs_assimp_model *model, const struct aiNode *node,
                                  const struct aiBone *bone) {
    rs_transform guess = RS_IDENTITY, geometric = RS_IDENTITY;
    int level = OWN;
    /* The root had no transform yet when Assimp made its guess. */
    for (const struct aiNode *at = node; at->mParent; at = at->mParent) {
        const char *part = level == OWN ? rs_assimp_fbx_part(at, node) : NULL;
        if (part && strncmp(part, "Geometric", 9) == 0) prepend(&geometric, at);
        if (at != node && !part) level = level == OWN ? PARENT : ANCESTORS;
        if (model->fbx_bind_guess & level) prepend(&guess, at);
    }
    struct aiMatrix4x4 offset = bone->mOffsetMatrix;
    if (model->fbx_bind_guess) aiMatrix4Inverse(&offset);
    const rs_transform rest = rs_assimp_transform(&offset);
    const rs_transform transform = rs_transform_multiply(&guess, &rest);
    return rs_transform_multiply(&transform, &geometric);
}
