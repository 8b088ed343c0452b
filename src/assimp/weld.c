/* Joins repeated vertices, in place. */
#include "io/common/welder.h"
#include "model.h"

/* The position's bits, and a 64-bit hash of the other attributes. */
static rs_weld_key key_of(const rs_assimp_attribute *attributes, size_t vertex, uint64_t hash) {
    for (const rs_assimp_attribute *a = attributes + 1; a < attributes + RS_ASSIMP_ATTRIBUTES; a++)
        if (*a->values)
            hash = rs_assimp_hash(hash, *a->values + a->width * vertex, a->width * sizeof(float));
    rs_weld_key key = {.words[2] = hash};
    memcpy(&key, *attributes[0].values + 3 * vertex, 3 * sizeof(float));
    return key;
}

bool rs_assimp_weld(rs_mesh_data *mesh, const uint64_t *hashes, uint32_t *sources, rs_error *err) {
    rs_assimp_attribute attributes[RS_ASSIMP_ATTRIBUTES];
    for (int i = 0; i < RS_ASSIMP_ATTRIBUTES; i++) attributes[i] = rs_assimp_attribute_of(mesh, i);
    uint32_t *joined = rs_alloc(mesh->vertex_count, sizeof *joined, err);
    rs_welder welder = {0};
    bool ok = joined && rs_welder_begin(&welder, mesh->vertex_count, err);
    for (size_t i = 0; ok && i < mesh->vertex_count; i++) {
        ok = rs_weld(&welder, key_of(attributes, i, hashes ? hashes[i] : 0), &joined[i], err);
        if (ok) sources[joined[i]] = (uint32_t)i;
        for (const rs_assimp_attribute *a = attributes; ok && a < attributes + RS_ASSIMP_ATTRIBUTES;
             a++)
            if (*a->values)
                memmove(*a->values + a->width * joined[i], *a->values + a->width * i,
                        a->width * sizeof(float));
    }
    for (size_t i = 0; ok && i < 3 * (size_t)mesh->triangle_count; i++)
        mesh->indices[i] = joined[mesh->indices[i]];
    if (ok) mesh->vertex_count = (uint32_t)welder.keys.count;
    rs_welder_end(&welder);
    free(welder.keys.items);
    free(joined);
    return ok;
}
