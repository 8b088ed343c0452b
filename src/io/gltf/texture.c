/* Textures, their samplers and transforms, and the images behind them. */
#include <inttypes.h>

#include "io/gltf/pointer.h"
#include "io/gltf/property.h"
#include "scene/clusters/clusters.h"

enum { NEAREST = 9728, LINEAR = 9729, CLAMP = 33071, MIRROR = 33648, REPEAT = 10497 };
enum { NEAREST_MIPMAP_NEAREST = 9984, LINEAR_MIPMAP_NEAREST = 9985, NEAREST_MIPMAP_LINEAR = 9986 };

static bool read_wrap(const rs_gltf *gltf, const json_t *sampler, const char *key, rs_wrap *wrap) {
    uint64_t code = REPEAT;
    if (!rs_gltf_whole(gltf, sampler, key, &code)) return false;
    switch (code) {
    case REPEAT: *wrap = RS_WRAP_REPEAT; return true;
    case CLAMP: *wrap = RS_WRAP_CLAMP; return true;
    case MIRROR: *wrap = RS_WRAP_MIRROR; return true;
    default:
        return rs_gltf_fail(gltf, sampler, key, "expected %d, %d or %d, found %" PRIu64, REPEAT,
                            CLAMP, MIRROR, code);
    }
}

static bool read_sampler(const rs_gltf *gltf, const json_t *owner, rs_texture *texture) {
    rs_gltf_item sampler;
    uint64_t magnify = 0, minify = 0;
    const bool ok = rs_gltf_follow(gltf, owner, "sampler", "samplers", &sampler) &&
                    read_wrap(gltf, sampler.json, "wrapS", &texture->wrap_u) &&
                    read_wrap(gltf, sampler.json, "wrapT", &texture->wrap_v) &&
                    rs_gltf_whole(gltf, sampler.json, "magFilter", &magnify) &&
                    rs_gltf_whole(gltf, sampler.json, "minFilter", &minify);
    texture->nearest = magnify == NEAREST;
    texture->no_mipmaps = minify == NEAREST || minify == LINEAR;
    /* Exporters write NEAREST_MIPMAP_LINEAR, which is OpenGL's default, beside a smooth magFilter.
     * The Khronos renderer filters that pair anisotropically, which blends texels. */
    if (minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST ||
        (minify == NEAREST_MIPMAP_LINEAR && texture->nearest))
        texture->min_filter = RS_FILTER_NEAREST;
    if (minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST)
        texture->mipmap_filter = RS_FILTER_NEAREST;
    return ok;
}

bool rs_gltf_read_uv_transform(const rs_gltf *gltf, const json_t *use, rs_uv_parameters *uv) {
    const json_t *extension = NULL;
    *uv = (rs_uv_parameters){.scale = {1, 1}};
    return rs_gltf_extension(gltf, use, "KHR_texture_transform", &extension) &&
           rs_gltf_doubles(gltf, extension, "offset", uv->offset, 2) &&
           rs_gltf_doubles(gltf, extension, "rotation", &uv->rotation, 1) &&
           rs_gltf_doubles(gltf, extension, "scale", uv->scale, 2);
}

/* An image that cannot be used is a warning. Running out of memory is still a failure. */
static bool warn_and_skip(const rs_gltf *gltf, size_t index, const rs_error *why) {
    if (why->status == RS_ERR_MEMORY)
        return rs_fail(gltf->err, why->status, "images[%zu]: %s", index, why->message);
    rs_gltf_image *image = &gltf->images[index];
    if (image->unusable) return true;
    image->unusable = true;
    rs_reader_reject(gltf->reader, image->blob.path);
    const json_t *json = json_array_get(rs_gltf_list(gltf, "images"), index);
    const char *file = image->blob.file.data ? json_string_value(rs_gltf_get(json, "uri")) : "";
    rs_warn(gltf->reader, "images[%zu]: %s%s%s; drawing without this texture", index, file,
            *file ? ": " : "", why->message);
    gltf->scene->missing_textures++;
    return true;
}

static bool open_image(rs_gltf *gltf, rs_gltf_item item) {
    rs_gltf_blob *blob = &gltf->images[item.index].blob;
    const char *uri = NULL;
    if (!rs_gltf_string(gltf, item.json, "uri", &uri)) return false;
    if (rs_gltf_get(item.json, "bufferView")) {
        rs_gltf_view view;
        if (!rs_gltf_open_view(gltf, item.json, &view)) return false;
        blob->bytes = view.bytes;
        return true;
    }
    rs_error why = {RS_ERR_FORMAT, "there is no \"uri\" and no \"bufferView\""};
    return (uri && rs_gltf_open_uri(gltf->reader, uri, true, blob, &why)) ||
           warn_and_skip(gltf, item.index, &why);
}

/* Gives the number of the image's job for this colour space, or 0 if it cannot be opened. */
static bool queue_image(rs_gltf *gltf, rs_gltf_item item, bool linear, uint32_t *job) {
    rs_gltf_image *image = &gltf->images[item.index];
    if (!image->unusable && !image->blob.bytes.data && !open_image(gltf, item)) return false;
    if (!image->unusable && !image->jobs[linear]) {
        const rs_image_job added = {.encoded = image->blob.bytes, .linear = linear};
        if (!RS_LIST_PUSH(&gltf->image_jobs, added, gltf->err)) return false;
        image->jobs[linear] = (uint32_t)gltf->image_jobs.count;
    }
    *job = image->jobs[linear];
    return true;
}

/* KTX2 is the last choice, since it only leads to a warning that names the image. */
static bool choose_source(const rs_gltf *gltf, const json_t *texture, rs_gltf_item *source) {
    const json_t *webp = NULL, *basisu = NULL;
    if (!rs_gltf_extension(gltf, texture, "EXT_texture_webp", &webp) ||
        !rs_gltf_extension(gltf, texture, "KHR_texture_basisu", &basisu))
        return false;
    const json_t *plain = rs_gltf_get(texture, "source") ? texture : basisu;
    return rs_gltf_follow(gltf, rs_gltf_get(webp, "source") ? webp : plain, "source", "images",
                          source);
}

bool rs_gltf_read_texture(rs_gltf *gltf, const json_t *owner, const char *key, bool linear,
                          rs_texture *texture) {
    const json_t *use = NULL, *transform = NULL;
    if (!rs_gltf_object(gltf, owner, key, &use)) return false;
    if (!use) return true;

    rs_gltf_item item, source;
    uint64_t uv_set = 0;
    rs_uv_parameters uv;
    if (!rs_gltf_require(gltf, use, "index") ||
        !rs_gltf_follow(gltf, use, "index", "textures", &item) ||
        !choose_source(gltf, item.json, &source) || !read_sampler(gltf, item.json, texture) ||
        !rs_gltf_whole(gltf, use, "texCoord", &uv_set) ||
        !rs_gltf_extension(gltf, use, "KHR_texture_transform", &transform) ||
        !rs_gltf_whole(gltf, transform, "texCoord", &uv_set) ||
        !rs_gltf_read_uv_transform(gltf, use, &uv))
        return false;
    rs_set_uv_transform(texture->transform, &uv);
    if (!source.json || uv_set > 1) {
        rs_gltf_notify(gltf, source.json ? RS_GLTF_THIRD_UV_SET : RS_GLTF_NO_SOURCE);
        return true;
    }
    texture->uv_set = (uint32_t)uv_set;
    return queue_image(gltf, source, linear, &texture->image.id);
}

static bool add_image(rs_gltf *gltf, size_t index, size_t job_index) {
    rs_image_job *job = &gltf->image_jobs.items[job_index];
    if (job->error.status != RS_OK) return warn_and_skip(gltf, index, &job->error);
    gltf->decoded[job_index] = rs_scene_adopt_image(gltf->scene, &job->image, gltf->err);
    return gltf->decoded[job_index].id != 0;
}

bool rs_gltf_add_images(rs_gltf *gltf) {
    gltf->decoded = rs_alloc(gltf->image_jobs.count, sizeof *gltf->decoded, gltf->err);
    if (!gltf->decoded) return false;
    const double cost = rs_images_cost(gltf->image_jobs.items, gltf->image_jobs.count);
    const rs_progress progress =
        rs_progress_part(rs_percent(gltf->reader->progress, 100 - RS_GLTF_MESHES_PERCENT), cost,
                         cost + (double)gltf->triangles * RS_CLUSTER_COST);
    if (!rs_decode_images(gltf->scene, gltf->image_jobs.items, gltf->image_jobs.count, progress,
                          gltf->err))
        return false;
    for (size_t i = 0; i < json_array_size(rs_gltf_list(gltf, "images")); i++) {
        for (int linear = 0; linear < 2; linear++) {
            const uint32_t job = gltf->images[i].jobs[linear];
            if (job && !add_image(gltf, i, job - 1)) return false;
        }
    }
    return true;
}
