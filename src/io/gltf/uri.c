/* URIs: embedded data (RFC 2397) and references to files (RFC 3986). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/files/path.h"
#include "io/gltf/property.h"

/* Decodes %XX and returns the size. Any other percent sign stays, as in a bare "100%.png". */
static size_t decode_percents(const char *text, uint8_t *out) {
    size_t size = 0;
    for (; *text; text++) {
        if (*text == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            const char digits[] = {text[1], text[2], '\0'};
            out[size++] = (uint8_t)strtoul(digits, NULL, 16);
            text += 2;
        } else {
            out[size++] = (uint8_t)*text;
        }
    }
    return size;
}

/* In place. Padding is optional, and lines may be wrapped. */
static bool decode_base64(uint8_t *bytes, size_t *size, rs_error *err) {
    static const uint8_t alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t digits[256];
    memset(digits, UINT8_MAX, sizeof digits);
    for (uint8_t i = 0; i < 64; i++) digits[alphabet[i]] = i;

    size_t written = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < *size && bytes[i] != '='; i++) {
        if (digits[bytes[i]] == UINT8_MAX) {
            if (isspace(bytes[i])) continue;
            return rs_fail(err, RS_ERR_FORMAT, "character %zu of the data, 0x%02x, is not base64",
                           i, bytes[i]);
        }
        bits = bits << 6 | digits[bytes[i]];
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes[written++] = (uint8_t)(bits >> bit_count);
    }
    *size = written;
    return true;
}

static bool open_data(const char *uri, rs_gltf_blob *blob, rs_error *err) {
    static const char marker[] = ";base64";
    const size_t marker_length = sizeof marker - 1;
    const char *comma = strchr(uri, ',');
    if (!comma) return rs_fail(err, RS_ERR_FORMAT, "the data URI has no comma before its data");
    const bool is_base64 = (size_t)(comma - uri) >= marker_length &&
                           strncasecmp(comma - marker_length, marker, marker_length) == 0;
    blob->allocation = rs_alloc(strlen(comma), 1, err);
    if (!blob->allocation) return false;
    size_t size = decode_percents(comma + 1, blob->allocation);
    if (is_base64 && !decode_base64(blob->allocation, &size, err)) return false;
    blob->bytes = (rs_bytes){blob->allocation, size};
    return true;
}

static bool open_reference(const rs_reader *reader, const char *uri, bool is_image,
                           rs_gltf_blob *blob, rs_error *err) {
    if (strstr(uri, "://"))
        return rs_fail(err, RS_ERR_IO, "cannot read %s: only local files are opened, not URLs",
                       uri);
    char *name = rs_alloc(strlen(uri) + 1, 1, err);
    if (!name) return false;
    const size_t length = decode_percents(uri, (uint8_t *)name);
    const bool ok = length == strlen(name)
                        ? (is_image ? rs_reader_search_image
                                    : rs_reader_search)(reader, name, &blob->file, &blob->path, err)
                        : rs_fail(err, RS_ERR_FORMAT, "%s is no file name: it holds %%00", uri);
    blob->bytes = blob->file;
    free(name);
    return ok;
}

static bool is_data(const char *uri) {
    return strncasecmp(uri, "data:", 5) == 0;
}

bool rs_gltf_open_uri(const rs_reader *reader, const char *uri, bool is_image, rs_gltf_blob *blob,
                      rs_error *err) {
    return is_data(uri) ? open_data(uri, blob, err)
                        : open_reference(reader, uri, is_image, blob, err);
}

static bool mention(const rs_gltf *gltf, const json_t *owner) {
    const char *uri = json_string_value(rs_gltf_get(owner, "uri"));
    if (!uri || is_data(uri)) return true;
    char *name = rs_alloc(strlen(uri) + 1, 1, gltf->err);
    if (!name) return false;
    (void)decode_percents(uri, (uint8_t *)name);
    const bool ok = rs_reader_mention(gltf->reader, name);
    free(name);
    return ok;
}

bool rs_gltf_mention_unused(const rs_gltf *gltf) {
    const json_t *buffers = rs_gltf_list(gltf, "buffers"), *images = rs_gltf_list(gltf, "images");
    for (size_t i = 0; i < json_array_size(buffers); i++)
        if (!gltf->buffers[i].path && !mention(gltf, json_array_get(buffers, i))) return false;
    for (size_t i = 0; i < json_array_size(images); i++)
        if (!gltf->images[i].blob.path && !mention(gltf, json_array_get(images, i))) return false;
    return true;
}

void rs_gltf_blob_free(rs_gltf_blob *blob) {
    free(blob->allocation);
    free(blob->path);
    rs_file_free(&blob->file);
    *blob = (rs_gltf_blob){0};
}
