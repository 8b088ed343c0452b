#include "io/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <new>

struct rs_draco {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *mesh = nullptr; // the same object, if it has triangles
};

// glTF's accessor says whether integers are normalised. Draco 1.5.2 has no setter for the flag.
static void clear_normalized(draco::PointAttribute *attribute) {
    attribute->GeometryAttribute::Init(attribute->attribute_type(), attribute->buffer(),
                                       attribute->num_components(), attribute->data_type(), false,
                                       attribute->byte_stride(), attribute->byte_offset());
}

static bool decode(draco::DecoderBuffer *buffer, rs_draco *result) {
    const auto kind = draco::Decoder::GetEncodedGeometryType(buffer);
    if (!kind.ok()) return false;
    auto decoded = draco::Decoder().DecodePointCloudFromBuffer(buffer);
    if (!decoded.ok()) return false;
    result->points = std::move(decoded).value();
    if (kind.value() == draco::TRIANGULAR_MESH)
        result->mesh = static_cast<const draco::Mesh *>(result->points.get());
    for (int i = 0; i < result->points->num_attributes(); i++)
        clear_normalized(result->points->attribute(i));
    return true;
}

rs_status rs_draco_decode(const uint8_t *bytes, size_t size, rs_draco **result) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    auto decoded = std::make_unique<rs_draco>();
    if (!decode(&buffer, decoded.get())) return RS_ERR_FORMAT;
    *result = decoded.release();
    return RS_OK;
} catch (const std::bad_alloc &) {
    return RS_ERR_MEMORY;
} catch (...) {
    return RS_ERR_FORMAT;
}

void rs_draco_free(rs_draco *draco) {
    delete draco;
}

uint32_t rs_draco_vertex_count(const rs_draco *draco) {
    return draco->points->num_points();
}

uint32_t rs_draco_triangle_count(const rs_draco *draco) {
    return draco->mesh ? draco->mesh->num_faces() : 0;
}

void rs_draco_indices(const rs_draco *draco, uint32_t *indices) {
    for (draco::FaceIndex i(0); i < rs_draco_triangle_count(draco); ++i)
        for (const auto &corner : draco->mesh->face(i)) *indices++ = corner.value();
}

bool rs_draco_attribute(const rs_draco *draco, uint32_t id, uint32_t width, float *values) {
    const draco::PointAttribute *attribute = draco->points->GetAttributeByUniqueId(id);
    const uint32_t count = draco->points->num_points();
    if (!attribute || uint32_t(attribute->num_components()) < width ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < count))
        return false;
    for (draco::PointIndex i(0); i < count; ++i, values += width) {
        const draco::AttributeValueIndex entry = attribute->mapped_index(i);
        if (entry.value() >= attribute->size() ||
            !attribute->ConvertValue(entry, int8_t(width), values))
            return false;
    }
    return true;
}
