/* Makes the packed form of a mesh, which kernels/scene/packed.h describes, on all cores. */
#ifndef RS_RENDER_SCENE_MESH_PACKING_H
#define RS_RENDER_SCENE_MESH_PACKING_H

#include "kernels/scene/packed.h"
#include "scene/scene.h"

/* Whether a mesh has such a form. Its vertices must never move. */
bool rs_can_pack(const rs_mesh_data *mesh);

/* Of a GPU's memory, without the hierarchy. The estimate packs a sample of the clusters. */
uint64_t rs_unpacked_bytes(const rs_mesh_data *mesh);
uint64_t rs_estimate_packed_bytes(const rs_mesh_data *mesh);

/* Some of a mesh's clusters, one after another. It starts zeroed, and can be filled again. */
typedef struct rs_packed_clusters {
    RS_LIST(uint8_t) bytes;
    RS_LIST(size_t) starts; /* of each cluster, and then their end */
    RS_LIST(uint8_t) scratch;
} rs_packed_clusters;

bool rs_pack_clusters(const rs_mesh_data *mesh, uint32_t first, uint32_t count,
                      rs_packed_clusters *packed, rs_error *err);
void rs_packed_clusters_free(rs_packed_clusters *packed);

typedef struct rs_packed_map {
    rs_map_run *runs;
    uint32_t *words;
    size_t run_count, word_count;
} rs_packed_map;

/* Free it even after a failure. */
bool rs_pack_map(const rs_mesh_data *mesh, rs_packed_map *map, rs_error *err);
void rs_packed_map_free(rs_packed_map *map);

#endif
