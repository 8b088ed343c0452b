/* Programs built against one release run with the next, so these numbers never change. */
#include "support/test.h"

/* A field that is taken from `reserved` gets a line of its own. */
#define assert_layout(type, size, field, offset)                                                   \
    (assert_int_equal(sizeof(type), size), assert_int_equal(offsetof(type, field), offset))

static void public_structs_keep_their_sizes_and_their_fields_stay_put(void **state) {
    (void)state;
    if (sizeof(void *) != 8) skip();
    assert_layout(rs_error, 1024, message, 4);
    assert_layout(rs_load_options, 128, user, 8);
    assert_layout(rs_load_options, 128, on_progress, 16);
    assert_layout(rs_load_options, 128, variant, 24);
    assert_layout(rs_load_options, 128, confine, 32);
    assert_layout(rs_load_options, 128, allow, 40);
    assert_layout(rs_load_options, 128, allow_count, 48);
    assert_layout(rs_reference_info, 80, inode, 40);
    assert_layout(rs_image, 4, id, 0);
    assert_layout(rs_material, 4, id, 0);
    assert_layout(rs_mesh, 4, id, 0);
    assert_layout(rs_image_desc, 64, linear, 16);
    assert_layout(rs_texture, 64, no_mipmaps, 41);
    assert_layout(rs_texture, 64, mipmap_filter, 48);
    assert_layout(rs_material_desc, 1856, textures, 64);
    assert_layout(rs_material_desc, 1856, ior, 1600);
    assert_layout(rs_material_desc, 1856, specular, 1604);
    assert_layout(rs_material_desc, 1856, specular_color, 1608);
    assert_layout(rs_material_desc, 1856, clearcoat, 1620);
    assert_layout(rs_material_desc, 1856, clearcoat_roughness, 1624);
    assert_layout(rs_material_desc, 1856, clearcoat_normal_scale, 1628);
    assert_layout(rs_material_desc, 1856, sheen_color, 1632);
    assert_layout(rs_material_desc, 1856, sheen_roughness, 1644);
    assert_layout(rs_material_desc, 1856, transmission, 1648);
    assert_layout(rs_material_desc, 1856, thickness, 1652);
    assert_layout(rs_material_desc, 1856, attenuation_color, 1656);
    assert_layout(rs_material_desc, 1856, attenuation_distance, 1668);
    assert_layout(rs_material_desc, 1856, specular_glossiness, 1672);
    assert_layout(rs_material_desc, 1856, iridescence, 1676);
    assert_layout(rs_material_desc, 1856, diffuse_transmission_color, 1708);
    assert_layout(rs_mesh_desc, 192, colors, 56);
    assert_layout(rs_mesh_desc, 192, topology, 64);
    assert_layout(rs_instance_desc, 192, name, 136);
    assert_layout(rs_light_desc, 128, outer_degrees, 72);
    assert_layout(rs_animation_info, 64, seconds, 8);
    assert_layout(rs_camera, 192, far_distance, 96);
    assert_layout(rs_camera, 192, shift, 104);
    assert_layout(rs_camera, 192, stretch, 120);
    assert_layout(rs_camera, 192, environment_up, 136);
    assert_layout(rs_opencv_camera, 256, orthographic, 168);
    assert_layout(rs_camera_list, 64, distorted, 20);
    assert_layout(rs_save_options, 64, jpeg_quality, 8);
    assert_layout(rs_view, 432, time_kernels, 243);
    assert_layout(rs_view, 432, count_work, 244);
    assert_layout(rs_view, 432, shadows, 245);
    assert_layout(rs_view, 432, environment, 248);
    assert_layout(rs_view, 432, environment_degrees, 256);
    assert_layout(rs_view, 432, point_size, 260);
    assert_layout(rs_view, 432, line_width, 264);
    assert_layout(rs_view, 432, occlusion, 268);
    assert_layout(rs_view, 432, clip_point, 288);
    assert_layout(rs_scene_info, 192, bounds_max, 72);
    assert_layout(rs_scene_info, 192, lines, 96);
    assert_layout(rs_scene_info, 192, points, 104);
    assert_layout(rs_scene_info, 192, animations, 112);
    assert_layout(rs_scene_info, 192, variants, 116);
    assert_layout(rs_scene_info, 192, missing_textures, 120);
    assert_layout(rs_scene_info, 192, missing_material_files, 124);
    assert_layout(rs_instance_info, 224, transform, 32);
    assert_layout(rs_instance_info, 224, mesh, 28);
    assert_layout(rs_mesh_info, 128, topology, 32);
    assert_layout(rs_vertices_desc, 128, stream, 32);
    assert_layout(rs_device_info, 344, memory_bytes, 272);
}

static void so_do_the_structs_and_fields_of_later_releases(void **state) {
    (void)state;
    if (sizeof(void *) != 8) skip();
    assert_layout(rs_tensor_call, 72, scratch_bytes, 32);
    assert_layout(rs_tensor_geometry, 64, triangles, 24);
    assert_layout(rs_rasterize_desc, 104, grad_positions, 64);
    assert_layout(rs_interpolate_desc, 120, grad_rast_db, 80);
    assert_layout(rs_tensor_texture, 96, grad_mip_list, 56);
    assert_layout(rs_sample_desc, 120, grad_bias, 80);
    assert_layout(rs_silhouette_desc, 120, boost, 80);
    assert_layout(rs_camera, 192, skew, 160);
    assert_layout(rs_opencv_camera, 256, skew, 176);
    assert_layout(rs_camera, 192, depth_along_ray, 176);
    assert_layout(rs_opencv_camera, 256, lens, 184);
    assert_layout(rs_load_options, 128, scene, 56);
    assert_layout(rs_camera_list, 64, info, 32);
    assert_layout(rs_camera_list, 64, warnings, 48);
    assert_layout(rs_camera_info, 64, height, 16);
    assert_layout(rs_lens, 128, parameters, 8);
    assert_layout(rs_view, 432, flow, 280);
    assert_layout(rs_scene_info, 192, attribute_channels, 128);
    assert_layout(rs_instance_info, 224, visible, 164);
    assert_layout(rs_buffer, 64, channels, 36);
    assert_layout(rs_array, 64, strides, 16);
    assert_layout(rs_world_vertices, 192, normals, 72);
    assert_layout(rs_worlds, 896, opengl_axes, 633);
    assert_layout(rs_backdrop, 128, pixels, 16);
    assert_layout(rs_flow, 64, worlds, 16);
    assert_layout(rs_renderer_desc, 128, memory_limit, 16);
    assert_layout(rs_renderer_desc, 128, tile_samples, 24);
    assert_layout(rs_renderer_info, 488, uploads, 384);
    assert_layout(rs_renderer_info, 488, peak_bytes, 392);
    assert_layout(rs_renderer_info, 488, streamed_bytes, 400);
    assert_layout(rs_buffer, 64, on_device, 24);
    assert_layout(rs_buffer, 64, views, 28);
    assert_layout(rs_kernel_time, 32, ms, 12);
    assert_layout(rs_tally, 64, kept, 32);
    assert_layout(rs_work, 256, fragments_shaded, 168);
    assert_layout(rs_work, 256, points_kept, 200);
    assert_layout(rs_frame_report, 384, work, 24);
    assert_layout(rs_frame_report, 384, phases, 280);
    assert_layout(rs_phase_times, 192, ms, 0);
    assert_layout(rs_cost, 96, fragments, 56);
    assert_layout(rs_costs, 128, height, 48);
}

static void public_enums_keep_their_values(void **state) {
    (void)state;
    assert_int_equal(RS_ERR_CANCELLED, 7);
    assert_int_equal(RS_WRAP_MIRROR, 2);
    assert_int_equal(RS_SLOT_EMISSIVE, 4);
    assert_int_equal(RS_SLOT_SPECULAR_GLOSSINESS, 14);
    assert_int_equal(RS_ALPHA_MASK, 1);
    assert_int_equal(RS_ALPHA_BLEND, 2);
    assert_int_equal(RS_POINTS, 2);
    assert_int_equal(RS_LIGHT_SPOT, 2);
    assert_int_equal(RS_OUTPUT_IDS, 8);
    assert_int_equal(RS_PASS_VISIBILITY, 1);
    assert_int_equal(RS_SHADING_UNLIT, 1);
    assert_int_equal(RS_SHADING_OVERDRAW, 6);
    assert_int_equal(RS_CULL_NONE, 2);
    assert_int_equal(RS_TONEMAP_NONE, 2);
    assert_int_equal(RS_LIGHTING_NONE, 1);
    assert_int_equal(RS_BACKGROUND_TRANSPARENT, 2);
    assert_int_equal(RS_BACKGROUND_ENVIRONMENT, 3);
    assert_int_equal(RS_BACKEND_CPU, 2);
    assert_int_equal(RS_STAGE_ROP, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_structs_keep_their_sizes_and_their_fields_stay_put),
        cmocka_unit_test(so_do_the_structs_and_fields_of_later_releases),
        cmocka_unit_test(public_enums_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
