#include "cuda/textures.h"

#include <stdlib.h>

bool rs_textures_add_image(rs_textures *textures, const rs_image_data *image, cudaStream_t stream,
                           rs_error *err) {
    const struct cudaChannelFormatDesc rgba8 = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    const struct cudaExtent size = {image->width, image->height, 0};
    cudaMipmappedArray_t levels;
    if (!RS_LIST_RESERVE(&textures->images, textures->images.count + 1, err) ||
        !rs_cuda(cudaMallocMipmappedArray(&levels, &rgba8, size, image->levels, 0),
                 "allocate a texture", err))
        return false;
    textures->images.items[textures->images.count++] = levels;

    const uint8_t *texels = image->texels;
    for (uint32_t level = 0; level < image->levels; level++) {
        const size_t row = (size_t)4 * rs_mip_size(image->width, level),
                     rows = rs_mip_size(image->height, level);
        cudaArray_t array;
        if (!rs_cuda(cudaGetMipmappedArrayLevel(&array, levels, level), "find a mip level", err) ||
            !rs_cuda(cudaMemcpy2DToArrayAsync(array, 0, 0, texels, row, row, rows,
                                              cudaMemcpyHostToDevice, stream),
                     "upload a texture", err))
            return false;
        texels += row * rows;
    }
    return rs_cuda(cudaStreamSynchronize(stream), "upload a texture", err);
}

static enum cudaTextureAddressMode address_mode(rs_address address) {
    if (address == RS_ADDRESS_REPEAT) return cudaAddressModeWrap;
    return address == RS_ADDRESS_CLAMP ? cudaAddressModeClamp : cudaAddressModeMirror;
}

bool rs_textures_bind(rs_textures *textures, uint32_t image, rs_texture_record *texture,
                      rs_error *err) {
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource);
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = textures->images.items[image];
    const struct cudaTextureDesc sampler = {
        .addressMode = {address_mode(texture->address_u), address_mode(texture->address_v)},
        .filterMode = cudaFilterModeLinear,
        .readMode = cudaReadModeNormalizedFloat,
        .sRGB = !texture->linear,
        .normalizedCoords = 1,
        .mipmapFilterMode = cudaFilterModeLinear,
        .maxMipmapLevelClamp = (float)(texture->levels - 1),
        .disableTrilinearOptimization = 1};
    cudaTextureObject_t object;
    if (!RS_LIST_RESERVE(&textures->objects, textures->objects.count + 1, err) ||
        !rs_cuda(cudaCreateTextureObject(&object, &resource, &sampler, NULL), "create a texture",
                 err))
        return false;
    texture->object = textures->objects.items[textures->objects.count++] = object;
    return true;
}

void rs_textures_clear(rs_textures *textures) {
    for (size_t i = 0; i < textures->objects.count; i++)
        rs_cuda_release(cudaDestroyTextureObject(textures->objects.items[i]));
    for (size_t i = 0; i < textures->images.count; i++)
        rs_cuda_release(cudaFreeMipmappedArray(textures->images.items[i]));
    free(textures->objects.items);
    free((void *)textures->images.items);
    *textures = (rs_textures){0};
}
