#include "device/cuda/textures.h"

static bool write_levels(cudaMipmappedArray_t levels, const rs_image_data *image,
                         rs_staging *staging, rs_error *err) {
    const uint8_t *texels = image->texels;
    for (uint32_t level = 0; level < image->levels; level++) {
        const size_t row = (size_t)4 * rs_mip_size(image->width, level),
                     rows = rs_mip_size(image->height, level);
        cudaArray_t array;
        if (!rs_cuda(cudaGetMipmappedArrayLevel(&array, levels, level), "find a mip level", err) ||
            !rs_staging_write_rows(staging, array, texels, row, rows, err))
            return false;
        texels += row * rows;
    }
    return true;
}

cudaMipmappedArray_t rs_image_upload(const rs_image_data *image, rs_staging *staging,
                                     rs_error *err) {
    const struct cudaChannelFormatDesc rgba8 = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    const struct cudaExtent size = {image->width, image->height, 0};
    cudaMipmappedArray_t levels;
    if (!rs_cuda(cudaMallocMipmappedArray(&levels, &rgba8, size, image->levels, 0),
                 "allocate a texture", err))
        return NULL;
    if (write_levels(levels, image, staging, err)) return levels;
    rs_cuda_release(cudaStreamSynchronize(staging->stream)); /* some of it may be on its way */
    rs_cuda_release(cudaFreeMipmappedArray(levels));
    return NULL;
}

static enum cudaTextureAddressMode address_mode(rs_address address) {
    if (address == RS_ADDRESS_REPEAT) return cudaAddressModeWrap;
    return address == RS_ADDRESS_CLAMP ? cudaAddressModeClamp : cudaAddressModeMirror;
}

static bool create_object(rs_textures *textures, cudaMipmappedArray_t image,
                          const rs_texture_record *texture, enum cudaTextureFilterMode filter,
                          uint64_t *handle, rs_error *err) {
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource);
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = image;
    const struct cudaTextureDesc sampler = {
        .addressMode = {address_mode(texture->address_u), address_mode(texture->address_v)},
        .filterMode = filter,
        .readMode = cudaReadModeNormalizedFloat,
        .sRGB = !texture->linear,
        .normalizedCoords = 1,
        .mipmapFilterMode = cudaFilterModeLinear,
        .maxMipmapLevelClamp = (float)(texture->levels - 1),
        .disableTrilinearOptimization = 1};
    cudaTextureObject_t object;
    if (!RS_LIST_RESERVE(textures, textures->count + 1, err) ||
        !rs_cuda(cudaCreateTextureObject(&object, &resource, &sampler, NULL), "create a texture",
                 err))
        return false;
    *handle = textures->items[textures->count++] = object;
    return true;
}

/* An object has one filter, so nearest minification needs a second. */
bool rs_textures_bind(rs_textures *textures, cudaMipmappedArray_t image, rs_texture_record *texture,
                      rs_error *err) {
    uint64_t *objects = texture->objects;
    if (!create_object(textures, image, texture, cudaFilterModeLinear, &objects[0], err))
        return false;
    objects[1] = objects[0];
    return !(texture->nearest & RS_NEAREST_MINIFY) ||
           create_object(textures, image, texture, cudaFilterModePoint, &objects[1], err);
}

void rs_textures_trim(rs_textures *textures, size_t count) {
    while (textures->count > count)
        rs_cuda_release(cudaDestroyTextureObject(textures->items[--textures->count]));
}
