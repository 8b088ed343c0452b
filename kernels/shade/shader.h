/* The shader: glTF's metallic-roughness material, for a packet of fragments that share one.
 * No lane reads another, so a fragment's colour does not depend on its packet.
 *
 * scalar.h compiles it for one fragment, and the CPU back end for a SIMD packet. Each defines
 * rs_packet and the functions that are only declared here. */
#ifndef RS_SHADE_SHADER_H
#define RS_SHADE_SHADER_H

#include "kernels/light/sky_shadow.h"
#include "kernels/shade/lanes.h"
#include "kernels/shade/light.h"

typedef struct rs_packet rs_packet;

typedef struct rs_hit_records {
    rs_instance_record instance;
    rs_view_instance view_instance;
} rs_hit_records;

RS_SHARED int rs_packet_count(const rs_packet *packet);
RS_SHARED rs_hit rs_packet_hit(const rs_packet *packet, int lane);
/* For RS_EACH_LANE: a hit with no mesh or material, whose transforms may be put in `records`. */
RS_SHARED rs_hit rs_lane_hit(const rs_packet *packet, int lane, rs_hit_records *records);
RS_SHARED rs_map_reader rs_packet_maps(const rs_packet *packet, int lane);
/* The texture unit. Core maps must be read in the order of rs_map; a missing one is white. */
RS_SHARED void rs_sample_map(rs_packet *packet, rs_map map, rs_lanes4 *texels);
RS_SHARED void rs_sample_main_maps(rs_packet *packet, int count, rs_lanes4 texels[RS_MAIN_MAPS]);
/* rs_environment_diffuse and rs_environment_specular, in each lane. */
RS_SHARED void rs_gather_diffuse(const rs_environment_tables *tables, const rs_lanes3 *normals,
                                 rs_lanes3 *light);
RS_SHARED void rs_gather_specular(const rs_environment_tables *tables, const rs_lanes3 *directions,
                                  const float *roughness, int count, rs_lanes3 *light);

/* A scalar loop over the lanes that hold a fragment. It may follow pointers. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define RS_EACH_FRAGMENT(lane, packet) for (int lane = 0; lane < rs_packet_count(packet); lane++)

/* An rs_surface in each lane. */
typedef struct rs_surfaces {
    rs_lanes3 position, normal, to_eye, face_normal, emissive;
    rs_lanes4 tangent, base_color;
    float metallic[RS_PACKET], roughness[RS_PACKET], occlusion[RS_PACKET];
} rs_surfaces;

RS_SHARED rs_surface rs_get_surface(const rs_surfaces *s, int lane, uint32_t view) {
    const rs_surface surface = {.view = view,
                                .position = rs_get3(&s->position, lane),
                                .normal = rs_get3(&s->normal, lane),
                                .to_eye = rs_get3(&s->to_eye, lane),
                                .face_normal = rs_get3(&s->face_normal, lane),
                                .base_color = rs_get3(&s->base_color.xyz, lane),
                                .emissive = rs_get3(&s->emissive, lane),
                                .metallic = s->metallic[lane],
                                .roughness = s->roughness[lane],
                                .occlusion = s->occlusion[lane],
                                .f0 = rs_splat(RS_DIELECTRIC_F0),
                                .specular = 1};
    return surface;
}

/* Position, normal and tangent. These come first, so that a GPU can free the triangle's registers.
 */
RS_SHARED void rs_find_geometry(const rs_shade_args *shade, rs_shader shader,
                                const rs_texture_record *normal_map, const rs_packet *packet,
                                rs_surfaces *s) {
    RS_EACH_LANE(lane) {
        rs_hit_records records;
        const rs_hit hit = rs_lane_hit(packet, lane, &records);
        rs_put3(&s->position, lane, rs_hit_from_eye(&hit));
    }
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_hit hit = rs_packet_hit(packet, lane);
        rs_put3(&s->normal, lane, rs_vertex_normal(&hit));
    }
    RS_EACH_LANE(lane) {
        rs_hit_records records;
        const rs_hit hit = rs_lane_hit(packet, lane, &records);
        const rs_vec3 front = rs_normal_to_world(&hit.source, rs_get3(&s->normal, lane));
        rs_put3(&s->normal, lane, rs_scale(front, rs_facing(&hit)));
    }
    if (normal_map) {
        RS_EACH_FRAGMENT(lane, packet) {
            const rs_hit hit = rs_packet_hit(packet, lane);
            rs_put4(&s->tangent, lane, rs_tangent_of(shader, &hit, normal_map));
        }
        RS_EACH_LANE(lane) {
            rs_hit_records records;
            const rs_hit hit = rs_lane_hit(packet, lane, &records);
            rs_put4(
                &s->tangent, lane,
                rs_tangent_to_world(&hit, rs_get3(&s->normal, lane), rs_get4(&s->tangent, lane)));
        }
    }
    if (shader != RS_SHADER_SKY_SHADOWS && !rs_casts_shadows(&shade->lighting.shadows)) return;
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_hit hit = rs_packet_hit(packet, lane);
        rs_put3(&s->face_normal, lane, rs_face_normal(&hit.source));
    }
}

/* baseColorFactor times COLOR_0 times baseColorTexture. If `lit`, it reads the other main maps too.
 */
RS_SHARED void rs_find_base_color(rs_packet *packet, bool lit, rs_lanes4 main_maps[RS_MAIN_MAPS],
                                  rs_lanes4 *color) {
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_hit hit = rs_packet_hit(packet, lane);
        rs_put4(color, lane, rs_base_color_factor(&hit));
    }
    rs_sample_main_maps(packet, lit ? RS_MAIN_MAPS : 1, main_maps);
    const rs_lanes4 *texels = &main_maps[RS_MAP_BASE_COLOR];
    RS_EACH_LANE(lane) rs_put4(color, lane, rs_mul4(rs_get4(color, lane), rs_get4(texels, lane)));
}

/* metallicRoughnessTexture, normalTexture, occlusionTexture and emissiveTexture, with their
 * factors. */
RS_SHARED void rs_apply_maps(const rs_material_record *material, rs_packet *packet,
                             const rs_lanes4 main_maps[RS_MAIN_MAPS], rs_surfaces *s) {
    rs_lanes4 packed = main_maps[RS_MAP_METALLIC_ROUGHNESS], texels;
    RS_EACH_LANE(lane) {
        s->metallic[lane] = rs_saturate(material->metallic * packed.xyz.z[lane]);
        s->roughness[lane] = rs_saturate(material->roughness * packed.xyz.y[lane]);
    }
    if (material->maps[RS_MAP_NORMAL]) {
        RS_EACH_LANE(lane) {
            rs_put3(&s->normal, lane,
                    rs_apply_normal_map(rs_get3(&s->normal, lane), rs_get4(&s->tangent, lane),
                                        rs_get4(&main_maps[RS_MAP_NORMAL], lane),
                                        material->normal_scale));
        }
    }
    if (!material->packs_occlusion) rs_sample_map(packet, RS_MAP_OCCLUSION, &packed);
    RS_EACH_LANE(lane) {
        s->occlusion[lane] = rs_mix(1, packed.xyz.x[lane], material->occlusion_strength);
    }
    rs_sample_map(packet, RS_MAP_EMISSIVE, &texels);
    RS_EACH_LANE(lane) {
        rs_put3(&s->emissive, lane, rs_mul(material->emissive, rs_get3(&texels.xyz, lane)));
    }
}

RS_SHARED void rs_find_eye(const rs_draw *draw, const rs_packet *packet, rs_surfaces *s) {
    if (draw->target.perspective) {
        RS_EACH_LANE(lane) {
            const rs_vec3 to_eye = rs_scale(rs_get3(&s->position, lane), -1);
            rs_put3(&s->to_eye, lane, rs_normalize_or(to_eye, rs_get3(&s->normal, lane)));
        }
    } else {
        RS_EACH_FRAGMENT(lane, packet) {
            const uint32_t view = rs_packet_hit(packet, lane).source.view;
            rs_put3(&s->to_eye, lane, rs_camera_of(draw, view)->backward);
        }
    }
}

/* An occlusion map stands for some of the same shadows, so only the darker of the two applies. */
RS_SHARED void rs_find_sky_shadows(const rs_shade_args *shade, const rs_packet *packet,
                                   rs_surfaces *s, rs_sky_shadow *shadows) {
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_source source = rs_packet_hit(packet, lane).source;
        const rs_surface surface = rs_get_surface(s, lane, source.view);
        const float side = rs_dot(surface.face_normal, surface.to_eye) < 0 ? -1.0F : 1.0F;
        const rs_sky_shadow lost =
            rs_sky_shadow_at(&shade->draw, &shade->lighting.sky_shadows, &surface,
                             source.instance->primitive == RS_PRIMITIVE_TRIANGLE
                                 ? rs_scale(surface.face_normal, side)
                                 : surface.normal);
        shadows[lane].diffuse = rs_clamp3(lost.diffuse, 1 - surface.occlusion, 1);
        shadows[lane].specular = rs_clamp3(lost.specular, 1 - surface.occlusion, 1);
        s->occlusion[lane] = 1;
    }
}

/* Emission, plus the environment's light times the occlusion, plus the punctual lights. `shadows`
 * has one for each fragment, or is NULL. */
RS_SHARED void rs_light_plain(const rs_shade_args *shade, const rs_packet *packet,
                              const rs_surfaces *s, const rs_sky_shadow *shadows,
                              rs_lanes3 *light) {
    const rs_environment_tables *environment = &shade->lighting.environment;
    rs_lanes3 diffuse, albedos, reflected, specular;
    rs_lanes4 lobe_weights;
    float n_v[RS_PACKET];
    RS_EACH_LANE(lane) {
        n_v[lane] = rs_view_cosine(rs_get3(&s->normal, lane), rs_get3(&s->to_eye, lane));
        rs_put3(&reflected, lane, rs_reflect(rs_get3(&s->normal, lane), rs_get3(&s->to_eye, lane)));
    }
    /* The three look-ups stand together, so that a GPU waits for them once. */
    for (int lane = 0; lane < RS_PACKET; lane++) /* too many loads to gain from vectors */
        rs_put3(&albedos, lane, rs_lobe_albedos(environment, n_v[lane], s->roughness[lane]));
    rs_gather_diffuse(environment, &s->normal, &diffuse);
    rs_gather_specular(environment, &reflected, s->roughness, rs_packet_count(packet), &specular);
    RS_EACH_LANE(lane) {
        const rs_surface surface = rs_get_surface(s, lane, 0);
        const rs_lobe_weights weights = rs_mix_metallic(
            &surface, rs_environment_fresnel(&surface, n_v[lane], rs_get3(&albedos, lane)));
        rs_put4(&lobe_weights, lane, rs_extend(weights.specular, weights.diffuse));
    }
    if (shadows) {
        RS_EACH_FRAGMENT(lane, packet) {
            rs_put3(&diffuse, lane, rs_in_shadow(rs_get3(&diffuse, lane), shadows[lane].diffuse));
            rs_put3(&specular, lane,
                    rs_in_shadow(rs_get3(&specular, lane), shadows[lane].specular));
        }
    }
    RS_EACH_LANE(lane) {
        const rs_surface surface = rs_get_surface(s, lane, 0);
        const rs_lobe_weights weights = {rs_get3(&lobe_weights.xyz, lane), lobe_weights.w[lane]};
        const rs_vec3 ambient =
            rs_sum_lobes(&surface, weights, rs_get3(&specular, lane), rs_get3(&diffuse, lane));
        rs_put3(light, lane, rs_add_scaled(surface.emissive, ambient, surface.occlusion));
    }
    if (!shade->draw.scene.light_count) return;
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_surface surface = rs_get_surface(s, lane, rs_packet_hit(packet, lane).source.view);
        rs_put3(light, lane, rs_add_punctual(shade, &surface, NULL, rs_get3(light, lane)));
    }
}

/* Glass that is not blended ignores its base colour's alpha. */
RS_SHARED float rs_own_alpha(const rs_shade_args *shade, rs_shader shader,
                             const rs_instance_record *instance, float base_alpha) {
    const bool opaque_glass = rs_is_full(shader) &&
                              rs_shows_background(shade, instance->material) &&
                              instance->pass != RS_PASS_BLENDED;
    return opaque_glass ? 1 : base_alpha;
}

/* Whether the shader gives the base colour factor wherever an instance is hit. */
RS_SHARED bool rs_has_one_color(const rs_shade_args *shade, const rs_instance_record *instance) {
    const rs_material_record *material = instance->material;
    return ((shade->mode == RS_MODE_UNLIT) | material->unlit) & !material->maps[RS_MAP_BASE_COLOR] &
           !instance->mesh->colors;
}

/* The light that leaves each fragment, and its alpha. `shader` does not inspect. */
RS_SHARED void rs_shade_packet(const rs_shade_args *shade, rs_shader shader, rs_packet *packet,
                               rs_lanes4 *colors) {
    const rs_source first = rs_packet_hit(packet, 0).source;
    const rs_material_record *material = first.instance->material;
    const bool bare_stroke =
        first.instance->primitive != RS_PRIMITIVE_TRIANGLE && !first.mesh->normals;
    const bool unlit = shade->mode == RS_MODE_UNLIT || material->unlit;
    const bool lit = !unlit && !bare_stroke;
    rs_surfaces s;
    rs_lanes4 main_maps[RS_MAIN_MAPS];
    memset(&s, 0, sizeof s);
    if (lit) rs_find_geometry(shade, shader, material->maps[RS_MAP_NORMAL], packet, &s);
    rs_find_base_color(packet, lit, main_maps, &s.base_color); /* a warp must be whole here */
    if (!lit) {
        *colors = s.base_color;
        if (unlit || shader == RS_SHADER_PLAIN) return;
        /* Without normals, glTF asks for the sum of the base colour and the emission. A scene
         * with such emission never has the plain shader. */
        RS_EACH_FRAGMENT(lane, packet) {
            const rs_map_reader maps = rs_packet_maps(packet, lane);
            const rs_vec3 emission =
                rs_mul(material->emissive, rs_xyz(rs_read_map(&maps, RS_MAP_EMISSIVE)));
            rs_put3(&colors->xyz, lane, rs_add(rs_get3(&colors->xyz, lane), emission));
            colors->w[lane] = rs_own_alpha(shade, shader, first.instance, colors->w[lane]);
        }
        return;
    }
    rs_apply_maps(material, packet, main_maps, &s);
    /* An occlusion map shows much of what ambient occlusion finds, so the two do not multiply.
     * What is seen through glass has had its own. */
    const bool glass = shader != RS_SHADER_PLAIN && material->transmits;
    RS_EACH_LANE(lane) {
        rs_hit_records records;
        const float visibility = rs_lane_hit(packet, lane, &records).ambient_visibility;
        if (visibility < 1 && !glass) s.occlusion[lane] = rs_min(s.occlusion[lane], visibility);
    }
    rs_find_eye(&shade->draw, packet, &s);
    RS_EACH_LANE(lane) colors->w[lane] = s.base_color.w[lane];
    const bool has_sky_shadows = shader == RS_SHADER_SKY_SHADOWS;
    rs_sky_shadow sky_shadows[RS_PACKET];
    if (has_sky_shadows) rs_find_sky_shadows(shade, packet, &s, sky_shadows);
    if (shader == RS_SHADER_PLAIN || !material->extended) {
        rs_light_plain(shade, packet, &s, has_sky_shadows ? sky_shadows : NULL, &colors->xyz);
        return;
    }
    RS_EACH_FRAGMENT(lane, packet) {
        const rs_hit hit = rs_packet_hit(packet, lane);
        const rs_map_reader maps = rs_packet_maps(packet, lane);
        rs_surface surface = rs_get_surface(&s, lane, hit.source.view);
        if (has_sky_shadows) surface.sky_shadow = sky_shadows[lane];
        const rs_vec4 light = rs_light_layers(shade, shader, &hit, &maps, &surface);
        const float alpha = rs_own_alpha(shade, shader, hit.source.instance, colors->w[lane]);
        rs_put4(colors, lane, rs_extend(rs_xyz(light), alpha * light.w));
    }
}

#endif
