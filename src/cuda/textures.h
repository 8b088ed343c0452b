/* A scene's images as the texture units read them. */
#ifndef RS_CUDA_TEXTURES_H
#define RS_CUDA_TEXTURES_H

#include "cuda/check.h"
#include "render/backend.h"

typedef struct rs_textures {
    RS_LIST(cudaMipmappedArray_t) images;
    RS_LIST(cudaTextureObject_t) objects;
} rs_textures;

bool rs_textures_add_image(rs_textures *textures, const rs_image_data *image, cudaStream_t stream,
                           rs_error *err);
bool rs_textures_bind(rs_textures *textures, uint32_t image, rs_texture_record *texture,
                      rs_error *err);
void rs_textures_clear(rs_textures *textures);

#endif
