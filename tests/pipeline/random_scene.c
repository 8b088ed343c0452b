#include "random_scene.h"

rs_mesh_desc random_triangles(uint64_t *seed, uint32_t count, double reach, double size) {
    float *positions = test_array(count, sizeof(float[9]));
    float *next = positions;
    for (uint32_t i = 0; i < count; i++) {
        const rs_dvec3 centre = random_point(seed, reach);
        for (int corner = 0; corner < 3; corner++) {
            const rs_dvec3 point = rs_dadd(centre, random_point(seed, size));
            *next++ = (float)point.x;
            *next++ = (float)point.y;
            *next++ = (float)point.z;
        }
    }
    return loose_triangles(positions, count);
}

static const float *random_floats(uint64_t *seed, size_t count, double low, double high) {
    float *values = test_array(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)random_between(seed, low, high);
    return values;
}

/* Waves rather than noise, as in real textures: texture units choose their own taps. */
static rs_texture random_texture(rs_scene *scene, uint64_t *seed, rs_slot slot) {
    const uint32_t width = 16 + random_bits(seed) % 50, height = 16U << random_bits(seed) % 3;
    uint8_t(*texels)[4] = test_array(width * height, sizeof *texels);
    for (int channel = 0; channel < 4; channel++) {
        const double phase = random_between(seed, 0, 2 * M_PI);
        const bool is_normal = slot == RS_SLOT_NORMAL;
        const double middle = is_normal && channel == 2 ? 220 : 140, swing = is_normal ? 30 : 90;
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                texels[y * width + x][channel] =
                    (uint8_t)(middle + swing * sin(2 * M_PI * x / width + phase) *
                                           cos(2 * M_PI * y / height + 2 * phase));
    }
    const bool linear = slot != RS_SLOT_BASE_COLOR && slot != RS_SLOT_EMISSIVE;
    rs_texture texture =
        add_texture(scene, (rs_image_desc){width, height, (uint8_t *)texels, .linear = linear});
    texture.wrap_u = (rs_wrap)(random_bits(seed) % 3);
    texture.wrap_v = (rs_wrap)(random_bits(seed) % 3);
    texture.uv_set = random_bits(seed) % 2;
    return texture;
}

static rs_material_desc random_material(rs_scene *scene, uint64_t *seed, rs_alpha_mode mode) {
    rs_material_desc material = rs_default_material();
    for (int i = 0; i < 3; i++) {
        material.base_color[i] = (float)random_between(seed, 0.2, 1);
        material.emissive[i] = (float)random_between(seed, 0, 0.1);
    }
    material.metallic = (float)random_between(seed, 0, 1);
    material.roughness = (float)random_between(seed, 0.5, 1);
    material.two_sided = random_bits(seed) % 2;
    material.unlit = random_bits(seed) % 6 == 0;
    material.alpha_mode = mode;
    material.alpha_cutoff = 0.45F;
    for (rs_slot slot = RS_SLOT_BASE_COLOR; slot <= RS_SLOT_EMISSIVE; slot++)
        if (slot == RS_SLOT_BASE_COLOR || random_bits(seed) % 2)
            material.textures[slot] = random_texture(scene, seed, slot);
    return material;
}

static void add_random_lights(rs_scene *scene, uint64_t *seed) {
    for (rs_light_type type = RS_LIGHT_DIRECTIONAL; type <= RS_LIGHT_SPOT; type++) {
        const float power = type == RS_LIGHT_DIRECTIONAL ? 1 : 8;
        rs_light_desc light = {type, .color = {power, power * 0.9F, power * 0.8F}};
        const rs_dvec3 position = random_point(seed, 3);
        rs_dvec3_store(light.position, position);
        rs_dvec3_store(light.direction, rs_dscale(position, -1));
        add_light(scene, light);
    }
}

static const struct {
    uint32_t count;
    double size;
} SIZE_CLASSES[] = {{600, 0.06}, {150, 0.25}, {12, 1.2}, {2, 5}};

static rs_mesh_desc random_mesh(uint64_t *seed, size_t size_class) {
    rs_mesh_desc desc =
        random_triangles(seed, SIZE_CLASSES[size_class].count, 2.5, SIZE_CLASSES[size_class].size);
    desc.uvs[0] = random_floats(seed, 2 * desc.vertex_count, -0.5, 1.5);
    desc.uvs[1] = random_floats(seed, 2 * desc.vertex_count, 0, 1);
    desc.colors = random_floats(seed, 4 * desc.vertex_count, 0.7, 1);
    return desc;
}

static void place_at_random(rs_scene *scene, uint64_t *seed, rs_mesh mesh, rs_alpha_mode mode) {
    const rs_material_desc material = random_material(scene, seed, mode);
    place(scene, mesh, material, random_rotation(seed));
}

rs_scene *busy_scene(uint64_t seed) {
    rs_scene *scene = new_scene();
    for (size_t i = 0; i < RS_COUNT_OF(SIZE_CLASSES); i++) {
        const rs_mesh mesh = add_mesh(scene, random_mesh(&seed, i));
        place_at_random(scene, &seed, mesh, RS_ALPHA_OPAQUE);
        place_at_random(scene, &seed, mesh, RS_ALPHA_MASK);
    }
    const rs_mesh sphere = add_dense_sphere(scene, 12);
    for (int i = 0; i < 4; i++) {
        const rs_dvec3 at = random_point(&seed, 2);
        const rs_transform shape =
            after(random_rotation(&seed), scaled(i % 2 ? -0.5 : 0.5, 0.3, 0.4));
        place(scene, sphere, rs_default_material(), after(moved(at.x, at.y, at.z), shape));
    }
    add_random_lights(scene, &seed);
    return scene;
}

rs_view busy_view(uint64_t seed) {
    rs_view view = {.camera = {.fov_degrees = 70, .near_distance = 0.3},
                    .width = 131 + 2 * (uint32_t)(seed % 8),
                    .height = 97 - 2 * (uint32_t)(seed % 5),
                    .samples = SAMPLE_COUNTS[seed % RS_COUNT_OF(SAMPLE_COUNTS)],
                    .outputs = ALL_OUTPUTS};
    if (seed % 4 == 3) view.camera.ortho_height = 4;
    if (seed % 5 == 4) view.camera.far_distance = 4;
    rs_dvec3_store(view.camera.eye, rs_dscale(rs_dnormalize(random_point(&seed, 1)), 2.5));
    return view;
}

rs_scene *mixed_scene(uint64_t seed) {
    rs_scene *scene = busy_scene(seed);
    seed = ~seed;
    for (size_t i = 0; i < RS_COUNT_OF(SIZE_CLASSES); i++) {
        rs_mesh_desc desc = random_mesh(&seed, i);
        place_at_random(scene, &seed, add_mesh(scene, desc), RS_ALPHA_BLEND);
        desc.triangle_count = desc.triangle_count / 4 + 2;
        if (i % 2) desc.normals = random_floats(&seed, 3 * desc.vertex_count, -1, 1);
        for (desc.topology = RS_LINES; desc.topology <= RS_POINTS; desc.topology++) {
            const rs_mesh mesh = add_mesh(scene, desc);
            for (rs_alpha_mode mode = RS_ALPHA_OPAQUE; mode <= RS_ALPHA_BLEND; mode++)
                place_at_random(scene, &seed, mesh, mode);
        }
    }
    return scene;
}

rs_view mixed_view(uint64_t seed) {
    static const float strokes[] = {1, 2.5F, 7, 1.25F};
    rs_view view = busy_view(seed);
    view.point_size = strokes[seed % 4];
    view.line_width = strokes[seed / 2 % 4];
    return view;
}
