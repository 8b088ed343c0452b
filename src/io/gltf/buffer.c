/* Buffers, opened on first use, and views of them. */
#include <inttypes.h>

#include "io/gltf/property.h"

static bool open_buffer(rs_gltf *gltf, rs_gltf_item buffer, rs_gltf_blob *blob) {
    const char *uri = NULL;
    uint64_t length = 0;
    if (!rs_gltf_string(gltf, buffer.json, "uri", &uri) ||
        !rs_gltf_require(gltf, buffer.json, "byteLength") ||
        !rs_gltf_whole(gltf, buffer.json, "byteLength", &length))
        return false;

    if (uri) {
        if (!rs_gltf_open_uri(gltf->reader, uri, false, blob, gltf->err))
            return rs_gltf_fail_in(gltf, buffer.json, "uri");
    } else if (buffer.index == 0 && gltf->binary_chunk.data) {
        blob->bytes = gltf->binary_chunk;
    } else {
        return rs_gltf_fail(gltf, buffer.json, NULL,
                            "the data is missing: there is no \"uri\", and no BIN chunk for it");
    }
    if (length > blob->bytes.size)
        return rs_gltf_fail(gltf, buffer.json, "byteLength",
                            "%s is truncated: it has %zu of %" PRIu64 " bytes",
                            blob->file.data ? uri : "the data", blob->bytes.size, length);
    blob->bytes.size = length;
    return true;
}

bool rs_gltf_open_range(rs_gltf *gltf, const json_t *owner, rs_gltf_view *view) {
    rs_gltf_item buffer;
    uint64_t offset = 0, length = 0;
    if (!rs_gltf_require(gltf, owner, "buffer") ||
        !rs_gltf_follow(gltf, owner, "buffer", "buffers", &buffer) ||
        !rs_gltf_require(gltf, owner, "byteLength") ||
        !rs_gltf_whole(gltf, owner, "byteLength", &length) ||
        !rs_gltf_whole(gltf, owner, "byteOffset", &offset))
        return false;

    rs_gltf_blob *blob = &gltf->buffers[buffer.index];
    if (!blob->bytes.data && !open_buffer(gltf, buffer, blob)) return false;
    if (offset + length > blob->bytes.size)
        return rs_gltf_fail(gltf, owner, NULL,
                            "it ends at byte %" PRIu64 ", but buffers[%zu] has %zu bytes",
                            offset + length, buffer.index, blob->bytes.size);
    view->bytes = (rs_bytes){blob->bytes.data + offset, length};
    return true;
}

bool rs_gltf_open_view(rs_gltf *gltf, const json_t *owner, rs_gltf_view *view) {
    rs_gltf_item item;
    const json_t *meshopt = NULL;
    *view = (rs_gltf_view){0};
    if (!rs_gltf_require(gltf, owner, "bufferView") ||
        !rs_gltf_follow(gltf, owner, "bufferView", "bufferViews", &item) ||
        !rs_gltf_whole(gltf, item.json, "byteStride", &view->stride) ||
        !rs_gltf_find_meshopt(gltf, item.json, &meshopt))
        return false;
    if (!meshopt) return rs_gltf_open_range(gltf, item.json, view);

    rs_gltf_blob *decoded = &gltf->views[item.index];
    if (!decoded->bytes.data && !rs_gltf_decode_meshopt(gltf, meshopt, decoded)) return false;
    view->bytes = decoded->bytes;
    return true;
}
