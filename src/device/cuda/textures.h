/* A scene's images as the texture units read them. */
#ifndef RS_DEVICE_CUDA_TEXTURES_H
#define RS_DEVICE_CUDA_TEXTURES_H

#include "device/cuda/staging.h"
#include "device/device.h"

typedef RS_LIST(cudaTextureObject_t) rs_textures;

/* NULL on failure. */
cudaMipmappedArray_t rs_image_upload(const rs_image_data *image, rs_staging *staging,
                                     rs_error *err);

bool rs_textures_bind(rs_textures *textures, cudaMipmappedArray_t image, rs_texture_record *texture,
                      rs_error *err);

/* Destroys all but the first `count`. */
void rs_textures_trim(rs_textures *textures, size_t count);

#endif
