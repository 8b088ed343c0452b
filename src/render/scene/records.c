#include "render/scene/records.h"

RS_SAME_CHOICE(RS_ADDRESS_CLAMP, RS_WRAP_CLAMP);
RS_SAME_CHOICE(RS_ADDRESS_MIRROR, RS_WRAP_MIRROR);

static uint8_t nearest_choices(const rs_texture *texture) {
    return (uint8_t)((texture->nearest ? RS_NEAREST_MAGNIFY : 0) |
                     (texture->min_filter == RS_FILTER_NEAREST ? RS_NEAREST_MINIFY : 0) |
                     (texture->mipmap_filter == RS_FILTER_NEAREST ? RS_NEAREST_LEVEL : 0));
}

rs_texture_record rs_texture_record_of(const rs_texture *texture, const rs_image_data *image) {
    const float *t = texture->transform;
    rs_texture_record record = {.to_u = {t[0], t[2], t[4], (float)image->width},
                                .to_v = {t[1], t[3], t[5], (float)image->height},
                                .uv_set = (uint8_t)texture->uv_set,
                                .levels = (uint8_t)(texture->no_mipmaps ? 1 : image->levels),
                                .address_u = (uint8_t)texture->wrap_u,
                                .address_v = (uint8_t)texture->wrap_v,
                                .nearest = nearest_choices(texture),
                                .linear = image->linear};
    record.anisotropic = record.levels > 1 && texture->min_filter == RS_FILTER_LINEAR;
    for (uint32_t level = 0; level < image->levels; level++)
        record.level_start[level] = rs_mip_offset(image->width, image->height, level);
    return record;
}

rs_instance_record rs_instance_record_of(const rs_transform *to_world, uint64_t first_id) {
    rs_instance_record record = {.first_id = first_id};
    for (size_t i = 0; i < 3; i++) {
        record.axes[i] = rs_narrow(rs_dvec3_load(&to_world->m[4 * i]));
        record.origin[i] = to_world->m[12 + i];
    }
    return record;
}

rs_light_record rs_light_record_of(const rs_light_desc *light) {
    rs_light_record record = {.color = rs_load3(light->color),
                              .inverse_range = light->range > 0 ? 1 / light->range : 0,
                              .directional = light->type == RS_LIGHT_DIRECTIONAL,
                              .cone_offset = 1};
    rs_aim_light(&record, rs_dvec3_load(light->direction));
    memcpy(record.position, light->position, sizeof record.position);
    if (light->type == RS_LIGHT_SPOT) {
        const double outer = cos(rs_radians(light->outer_degrees));
        const double scale = 1 / fmax(cos(rs_radians(light->inner_degrees)) - outer, 0.001);
        record.cone_scale = (float)scale;
        record.cone_offset = (float)(-outer * scale);
    }
    return record;
}
