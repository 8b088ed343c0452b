#include "render/scene/resource_cache.h"

#include <stdlib.h>

#include "render/scene/packer.h"

static void pack_tree(rs_packer *out, const rs_cluster_tree *tree, rs_cluster_tree *copy) {
    const size_t clusters = rs_tree_level_size(tree, 0);
    *copy = *tree;
    copy->clusters = rs_pack_shared(out, tree->clusters, clusters, sizeof(rs_cluster));
    copy->nodes =
        rs_pack_shared(out, tree->nodes, tree->level_start[tree->levels], sizeof(rs_node));
    copy->triangles_before =
        rs_pack_shared(out, tree->triangles_before, clusters + 1, sizeof(uint32_t));
}

static void pack_arrays(rs_packer *out, const rs_mesh_data *mesh, rs_mesh_record *record) {
    const size_t vertices = mesh->vertex_count;
    record->indices = rs_pack_shared(out, mesh->indices, mesh->triangle_count, sizeof(uint32_t[3]));
    record->positions = rs_pack_shared(out, mesh->positions, vertices, sizeof(rs_vec3));
    record->normals = rs_pack_shared(out, mesh->normals, vertices, sizeof(rs_vec3));
    record->tangents = rs_pack_shared(out, mesh->tangents, vertices, sizeof(rs_vec4));
    record->colors = rs_pack_shared(out, mesh->colors, vertices, sizeof(rs_vec4));
    for (int set = 0; set < 2; set++)
        record->uvs[set] = rs_pack_shared(out, mesh->uvs[set], vertices, sizeof(rs_vec2));
}

static bool pack_meshes(rs_packer *out, rs_stock *stock, const rs_mesh_data *meshes, size_t count) {
    for (const rs_mesh_data *mesh = meshes; mesh < meshes + count; mesh++) {
        rs_mesh_record *kept = &stock->meshes.items[mesh->id - 1], record = *kept;
        if (mesh->tree.levels && !record.tree.levels) pack_tree(out, &mesh->tree, &record.tree);
        if (mesh->indices && !record.indices) pack_arrays(out, mesh, &record);
        if (out->writing) *kept = record;
    }
    return !out->failed;
}

bool rs_stock_add_meshes(rs_stock *stock, rs_heap *heap, const rs_mesh_data *meshes, size_t count,
                         rs_error *err) {
    if (count == 0) return true;
    for (size_t i = 0; i < count; i++)
        while (stock->meshes.count < meshes[i].id)
            if (!RS_LIST_PUSH(&stock->meshes, (rs_mesh_record){0}, err)) return false;
    if (!RS_LIST_PUSH(&stock->blocks, (rs_pool){0}, err)) return false;
    rs_packer out = {&stock->blocks.items[stock->blocks.count - 1], heap, .err = err};
    const bool ok = pack_meshes(&out, stock, meshes, count) && rs_packer_fit(&out) &&
                    pack_meshes(&out, stock, meshes, count);
    if (!out.pool->memory) stock->blocks.count--;
    return ok;
}

static bool add_image(rs_stock *stock, rs_heap *heap, const rs_image_data *image, rs_error *err) {
    while (stock->images.count < image->serial)
        if (!RS_LIST_PUSH(&stock->images, NULL, err)) return false;
    void **copy = &stock->images.items[image->serial - 1];
    if (*copy) return true;
    if (!rs_heap_charge(heap, rs_image_data_bytes(image), err)) return false;
    stock->image_bytes += rs_image_data_bytes(image);
    *copy = heap->device->add_image(heap->device, image, err);
    return *copy != NULL;
}

bool rs_stock_add_images(rs_stock *stock, rs_heap *heap, const rs_image_data *images, size_t count,
                         rs_error *err) {
    for (size_t i = 0; i < count && heap->device->add_image; i++)
        if (!add_image(stock, heap, &images[i], err)) return false;
    return true;
}

uint64_t rs_stock_bytes(const rs_stock *stock) {
    uint64_t bytes = stock->image_bytes;
    for (size_t i = 0; i < stock->blocks.count; i++) bytes += stock->blocks.items[i].capacity;
    return bytes;
}

void rs_stock_release(rs_stock *stock, rs_heap *heap) {
    for (size_t i = 0; i < stock->images.count; i++)
        if (stock->images.items[i]) heap->device->drop_image(heap->device, stock->images.items[i]);
    heap->in_use -= stock->image_bytes;
    for (size_t i = 0; i < stock->blocks.count; i++) rs_pool_release(&stock->blocks.items[i], heap);
    free(stock->meshes.items);
    free((void *)stock->images.items);
    free(stock->blocks.items);
    *stock = (rs_stock){0};
}
