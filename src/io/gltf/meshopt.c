/* EXT_meshopt_compression and KHR_meshopt_compression: buffer views that are decoded on first use.
 * The decoders may abort on an argument that breaks the rules, so all of those are checked here. */
#include <inttypes.h>
#include <meshoptimizer.h>

#include "io/gltf/property.h"

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL, COLOR };

/* The KHR extension adds the colour filter, and version 1 of the attribute codec. */
#define DECODES_ALL_OF_KHR (MESHOPTIMIZER_VERSION >= 250)
enum { VERSION_1_HEADER = 0xa1 };

/* At best, two bits say that 16 bytes repeat or, in version 1, that 256 do. */
enum { MAX_STRIDE = 256, MAX_EXPANSION = 64, MAX_VERSION_1_EXPANSION = 1024 };

typedef struct stream {
    const json_t *json;
    rs_bytes bytes;
    uint64_t count, stride;
    size_t mode, filter;
} stream;

static bool open_stream(rs_gltf *gltf, stream *in) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE",        "OCTAHEDRAL", "QUATERNION",
                                          "EXPONENTIAL", "COLOR",      NULL};
    rs_gltf_view range = {0};
    const bool ok = rs_gltf_require(gltf, in->json, "count") &&
                    rs_gltf_whole(gltf, in->json, "count", &in->count) &&
                    rs_gltf_require(gltf, in->json, "byteStride") &&
                    rs_gltf_whole(gltf, in->json, "byteStride", &in->stride) &&
                    rs_gltf_require(gltf, in->json, "mode") &&
                    rs_gltf_choice(gltf, in->json, "mode", modes, &in->mode) &&
                    rs_gltf_choice(gltf, in->json, "filter", filters, &in->filter) &&
                    rs_gltf_open_range(gltf, in->json, &range);
    in->bytes = range.bytes;
    return ok;
}

/* What the stride should have been, or NULL if it is right. */
static const char *stride_needed(const stream *in) {
    const uint64_t stride = in->stride;
    if (in->mode != ATTRIBUTES) return stride == 2 || stride == 4 ? NULL : "2 or 4 for indices";
    if (in->filter == OCTAHEDRAL || in->filter == COLOR)
        return stride == 4 || stride == 8 ? NULL : "4 or 8 for its filter";
    if (in->filter == QUATERNION) return stride == 8 ? NULL : "8 for its filter";
    return stride && stride % 4 == 0 && stride <= MAX_STRIDE ? NULL : "a multiple of 4 up to 256";
}

static bool is_version_1(const stream *in) {
    return in->mode == ATTRIBUTES && in->bytes.size && in->bytes.data[0] == VERSION_1_HEADER;
}

static bool check_stream(const rs_gltf *gltf, const stream *in) {
    const char *needed = stride_needed(in);
    if (needed)
        return rs_gltf_fail(gltf, in->json, "byteStride", "expected %s, found %" PRIu64, needed,
                            in->stride);
    if (in->mode != ATTRIBUTES && in->filter != NO_FILTER)
        return rs_gltf_fail(gltf, in->json, "filter", "indices cannot have a filter");
    if (in->mode == TRIANGLES && in->count % 3)
        return rs_gltf_fail(gltf, in->json, "count", "%" PRIu64 " is not a multiple of 3",
                            in->count);
    if (!DECODES_ALL_OF_KHR && (in->filter == COLOR || is_version_1(in)))
        return rs_gltf_fail(gltf, in->json, NULL,
                            "this data needs a build with meshoptimizer 0.25 or newer, such as the "
                            "Python wheel; or pack the model with EXT_meshopt_compression");
    const uint64_t expansion = is_version_1(in) ? MAX_VERSION_1_EXPANSION : MAX_EXPANSION;
    if (in->count * in->stride / expansion > in->bytes.size)
        return rs_gltf_fail(gltf, in->json, "count",
                            "%" PRIu64 " elements cannot come from %zu compressed bytes", in->count,
                            in->bytes.size);
    return true;
}

static bool decode(const stream *in, uint8_t *out) {
    const rs_bytes from = in->bytes;
    if (in->mode == TRIANGLES)
        return meshopt_decodeIndexBuffer(out, in->count, in->stride, from.data, from.size) == 0;
    if (in->mode == INDICES)
        return meshopt_decodeIndexSequence(out, in->count, in->stride, from.data, from.size) == 0;
    if (meshopt_decodeVertexBuffer(out, in->count, in->stride, from.data, from.size) != 0)
        return false;
    if (in->filter == OCTAHEDRAL) meshopt_decodeFilterOct(out, in->count, in->stride);
    if (in->filter == QUATERNION) meshopt_decodeFilterQuat(out, in->count, in->stride);
    if (in->filter == EXPONENTIAL) meshopt_decodeFilterExp(out, in->count, in->stride);
#if DECODES_ALL_OF_KHR
    if (in->filter == COLOR) meshopt_decodeFilterColor(out, in->count, in->stride);
#endif
    return true;
}

/* A file that does not require the extension has the same data uncompressed. */
bool rs_gltf_find_meshopt(const rs_gltf *gltf, const json_t *view, const json_t **extension) {
    static const char khr[] = "KHR_meshopt_compression";
    return rs_gltf_extension(gltf, view, "EXT_meshopt_compression", extension) &&
           ((!DECODES_ALL_OF_KHR && !rs_gltf_requires(gltf, khr)) ||
            rs_gltf_extension(gltf, view, khr, extension));
}

bool rs_gltf_decode_meshopt(rs_gltf *gltf, const json_t *extension, rs_gltf_blob *blob) {
    stream in = {.json = extension};
    if (!open_stream(gltf, &in) || !check_stream(gltf, &in)) return false;
    blob->allocation = rs_alloc(in.count, in.stride, gltf->err);
    if (!blob->allocation) return false;
    blob->bytes = (rs_bytes){blob->allocation, in.count * in.stride};
    return decode(&in, blob->allocation) ||
           rs_gltf_fail(gltf, extension, NULL, "the compressed data is damaged or truncated");
}
