/* glTF's material extensions, against the formulas of their specifications. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "brdf_reference.h"
#include "groups.h"
#include "random_scene.h"

/* KHR_materials_specular's fresnel_mix. */
static void dielectric(angles at, const rs_material_desc *material, const double f0[3],
                       double weight, double light[3]) {
    const double vh = rs_ddot(at.v, halfway(at));
    const double body = 1 - weight * schlick(fmax(fmax(f0[0], f0[1]), f0[2]), vh);
    for (int c = 0; c < 3; c++)
        light[c] = body * material->base_color[c] / M_PI * at.l.z +
                   weight * schlick(f0[c], vh) * microfacets(at, NORMAL, material->roughness);
}

static void ior_and_specular_set_a_dielectrics_reflectance(void **state) {
    (void)state;
    static const float cases[][5] = {/* ior, specular, its colour */
                                     {2.4F, 1, 1, 1, 1},
                                     {1, 1, 1, 1, 1},
                                     {1.5F, 0, 1, 1, 1},
                                     {1.5F, 0.5F, 40, 8, 0},
                                     {0, 1, 0.2F, 0.4F, 0.6F}};
    for (size_t i = 0; i < RS_COUNT_OF(cases) * ANGLES; i++) {
        const float *row = cases[i / ANGLES];
        rs_material_desc material = clay();
        material.ior = row[0];
        material.specular = row[1];
        memcpy(material.specular_color, row + 2, 3 * sizeof(float));
        double f0[3], light[3];
        for (int c = 0; c < 3; c++)
            f0[c] = fmin(pow((row[0] - 1) / (row[0] + 1), 2) * row[2 + c], 1);
        dielectric(angles_of(i % ANGLES), &material, f0, row[1], light);
        check_light(scene_of(square(), material), angles_of(i % ANGLES), light);
    }
}

static void specular_glossiness_reflects_its_colour_and_diffuses_the_rest(void **state) {
    (void)state;
    for (size_t i = 0; i < ANGLES; i++) {
        rs_scene *scene = new_scene();
        rs_material_desc material = clay();
        material.specular_glossiness = true;
        material.metallic = 1; /* which is not used */
        material.roughness = 0.5F;
        material.specular_color[0] = 0.5F;
        material.textures[RS_SLOT_SPECULAR_GLOSSINESS] =
            one_texel(scene, (uint8_t[]){51, 102, 153, 204});
        place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
        material.roughness = 1 - 0.5F * 0.8F;
        double light[3];
        dielectric(angles_of(i), &material, (double[]){0.1, 0.4, 0.6}, 1, light);
        check_light(scene, angles_of(i), light);
    }
}

static void a_coat_with_its_own_normal_covers_the_material_and_its_glow(void **state) {
    (void)state;
    for (size_t i = 0; i < (size_t)2 * ANGLES; i++) {
        const angles at = angles_of(i % ANGLES);
        rs_scene *scene = new_scene();
        rs_material_desc material = clay();
        material.emissive[2] = 0.4F;
        material.clearcoat = 0.8F;
        material.clearcoat_roughness = 0.4F;
        material.clearcoat_normal_scale = 0.5F;
        rs_dvec3 normal = NORMAL;
        if (i >= ANGLES) {
            material.textures[RS_SLOT_CLEARCOAT_NORMAL] =
                one_texel(scene, (uint8_t[]){102, 204, 255, 255});
            normal = rs_dnormalize((rs_dvec3){-0.1, 0.3, 1});
        }
        place(scene, add_mesh(scene, square()), material, RS_IDENTITY);
        double light[3];
        dielectric(at, &material, (double[]){0.04, 0.04, 0.04}, 1, light);
        for (int c = 0; c < 3; c++)
            light[c] = mix(light[c] + material.emissive[c], microfacets(at, normal, 0.4),
                           0.8 * schlick(0.04, rs_ddot(normal, at.v)));
        check_light(scene, at, light);
    }
}

static void sheen_on_black_is_the_charlie_lobe(void **state) {
    (void)state;
    for (size_t i = 0; i < (size_t)2 * ANGLES; i++) {
        const angles at = angles_of(i % ANGLES);
        rs_material_desc material = rs_default_material();
        memset(material.base_color, 0, 3 * sizeof(float));
        material.specular = 0;
        material.sheen_color[0] = 1;
        material.sheen_color[1] = 0.5F;
        material.sheen_roughness = i < ANGLES ? 0.5F : 0.9F;
        const double power = 1 / pow(material.sheen_roughness, 2);
        const double sheen = (2 + power) * pow(sin(acos(halfway(at).z)), power) / (2 * M_PI) /
                             (4 * (at.l.z + at.v.z - at.l.z * at.v.z)) * at.l.z;
        check_light(scene_of(square(), material), at, (double[]){sheen, sheen / 2, 0});
    }
}

static rs_material_desc every_layer(void) {
    rs_material_desc material = clay();
    material.ior = 2.5F;
    material.metallic = material.emissive[1] = 0.2F;
    material.clearcoat = material.clearcoat_roughness = material.sheen_roughness = 0.9F;
    material.transmission = 0.5F;
    material.thickness = material.attenuation_distance = 1;
    for (int c = 0; c < 3; c++) material.sheen_color[c] = material.attenuation_color[c] = 0.4F;
    return material;
}

/* Those of the full shader, which a sheen or a coat would hide in part. */
static rs_material_desc every_finish(void) {
    rs_material_desc material = brushed_metal(0.4F, 0.9F, 20);
    material.metallic = 0.3F;
    material.iridescence = material.diffuse_transmission = 0.9F;
    material.iridescence_ior = 2;
    material.iridescence_thickness_min = 0;
    return material;
}

static void check_in_a_white_furnace(rs_material_desc material) {
    rs_error err;
    rs_environment *furnace = rs_environment_create(1, 1, (float[]){0.5F, 0.5F, 0.5F}, &err);
    assert_ok(furnace, &err);
    material.emissive[1] = material.attenuation_distance = 0;
    for (int c = 0; c < 3; c++) material.base_color[c] = material.sheen_color[c] = 1;
    rs_scene *scene = new_scene();
    place(scene, add_dense_sphere(scene, 8), material, RS_IDENTITY);
    rs_view view = square_view(19);
    view.environment = furnace;
    view.background = RS_BACKGROUND_ENVIRONMENT;
    const frame image = draw(scene, view);
    rs_environment_destroy(furnace);
    assert_true(covered_pixels(&image) > image.pixels / 8);
    for (size_t p = 0; p < image.pixels; p++)
        assert_color(&image, p, (rs_dvec3){0.5, 0.5, 0.5}, TOLERANCE);
}

static void white_layers_vanish_in_a_white_furnace(void **state) {
    (void)state;
    rs_material_desc material = every_layer();
    check_in_a_white_furnace(material);
    material.anisotropy = material.dispersion = material.diffuse_transmission = 0.7F;
    check_in_a_white_furnace(material);
}

/* A ball's worth of normals on a square, under a sun and the studio. */
static frame draw_cushion(rs_scene *scene, rs_material_desc material, rs_mesh_desc mesh) {
    static const float normals[] = {-3, 3, 1, 3, 3, 1, -3, -3, 1, 3, -3, 1};
    if (mesh.normals == square().normals) mesh.normals = normals;
    place(scene, add_mesh(scene, mesh), material, RS_IDENTITY);
    add_light(scene,
              (rs_light_desc){RS_LIGHT_DIRECTIONAL, .color = {1, 1, 1}, .direction = {1, 0, -1}});
    rs_view view = square_view(8);
    view.background = RS_BACKGROUND_ENVIRONMENT;
    view.lighting = RS_LIGHTING_STUDIO;
    return draw(scene, view);
}

static int difference(const frame *a, const frame *b) {
    int greatest = 0;
    for (size_t p = 0; p < a->pixels; p++)
        for (int c = 0; c < 3; c++)
            greatest = rs_imax(greatest, abs(a->color[p][c] - b->color[p][c]));
    return greatest;
}

static void each_map_multiplies_its_factor_by_its_own_channel(void **state) {
    (void)state;
    static const struct {
        rs_slot slot;
        int channel;
        size_t factor;
    } maps[] = {
        {RS_SLOT_SPECULAR, 3, offsetof(rs_material_desc, specular)},
        {RS_SLOT_SPECULAR_COLOR, 0, offsetof(rs_material_desc, specular_color)},
        {RS_SLOT_CLEARCOAT, 0, offsetof(rs_material_desc, clearcoat)},
        {RS_SLOT_CLEARCOAT_ROUGHNESS, 1, offsetof(rs_material_desc, clearcoat_roughness)},
        {RS_SLOT_SHEEN_COLOR, 0, offsetof(rs_material_desc, sheen_color)},
        {RS_SLOT_SHEEN_ROUGHNESS, 3, offsetof(rs_material_desc, sheen_roughness)},
        {RS_SLOT_TRANSMISSION, 0, offsetof(rs_material_desc, transmission)},
        {RS_SLOT_THICKNESS, 1, offsetof(rs_material_desc, thickness)},
        {RS_SLOT_IRIDESCENCE, 0, offsetof(rs_material_desc, iridescence)},
        {RS_SLOT_IRIDESCENCE_THICKNESS, 1, offsetof(rs_material_desc, iridescence_thickness)},
        {RS_SLOT_DIFFUSE_TRANSMISSION, 3, offsetof(rs_material_desc, diffuse_transmission)},
        {RS_SLOT_DIFFUSE_TRANSMISSION_COLOR, 0,
         offsetof(rs_material_desc, diffuse_transmission_color)}};
    for (size_t i = 0; i < RS_COUNT_OF(maps); i++) {
        const rs_material_desc material =
            maps[i].slot < RS_SLOT_IRIDESCENCE ? every_layer() : every_finish();
        const frame untouched = draw_cushion(new_scene(), material, square());
        rs_scene *scene = new_scene();
        rs_material_desc mapped = material, weakened = material;
        uint8_t texel[] = {255, 255, 255, 255};
        texel[maps[i].channel] = 51;
        mapped.textures[maps[i].slot] = one_texel(scene, texel);
        *(float *)((char *)&weakened + maps[i].factor) *= 0.2F;
        const frame by_map = draw_cushion(scene, mapped, square());
        const frame by_factor = draw_cushion(new_scene(), weakened, square());
        assert_in_range(difference(&by_map, &by_factor), 0, 1);
        assert_in_range(difference(&by_map, &untouched), 3, 255);
    }
}

/* Every slot has a strip of four texels, and reads its first. `slot` reads the last: in the first
 * UV set by its transform alone, or else by its transform and the second set together. */
static frame draw_with_strips(rs_material_desc material, int slot, uint32_t uv_set, float offset) {
    static const uint8_t strip[] = {200, 220, 250, 255, 200, 220, 250, 255,
                                    200, 220, 250, 255, 40,  60,  140, 50};
    static const float first[] = {0.1F, 0, 0.11F, 0, 0.1F, 1, 0.11F, 1};
    static const float second[] = {0.35F, 0, 0.36F, 0, 0.35F, 1, 0.36F, 1};
    rs_scene *scene = new_scene();
    rs_texture texture = add_texture(scene, (rs_image_desc){4, 1, strip, .linear = true});
    texture.nearest = true;
    for (int i = 0; i <= RS_SLOT_DIFFUSE_TRANSMISSION_COLOR; i++) material.textures[i] = texture;
    material.textures[slot].uv_set = uv_set;
    memcpy(material.textures[slot].transform, (float[]){1, 0, 0, 1, offset, 0}, 6 * sizeof(float));
    rs_mesh_desc mesh = square();
    mesh.uvs[0] = first;
    mesh.uvs[1] = second;
    return draw_cushion(scene, material, mesh);
}

static void every_slot_has_its_own_transform_and_uv_set(void **state) {
    (void)state;
    for (int slot = 0; slot <= RS_SLOT_DIFFUSE_TRANSMISSION_COLOR; slot++) {
        const rs_material_desc material =
            slot < RS_SLOT_IRIDESCENCE ? every_layer() : every_finish();
        const frame unmoved = draw_with_strips(material, 0, 0, 0);
        const frame by_first = draw_with_strips(material, slot, 0, 0.75F);
        const frame by_second = draw_with_strips(material, slot, 1, 0.5F);
        assert_in_range(difference(&by_first, &by_second), 0, 1);
        assert_in_range(difference(&by_first, &unmoved), 2, 255);
    }
}

static void a_plain_material_looks_the_same_beside_an_extended_one(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), every_layer(), moved(9, 0, 0));
    const frame beside = draw_cushion(scene, clay(), square());
    const frame alone = draw_cushion(new_scene(), clay(), square());
    assert_in_range(difference(&beside, &alone), 0, 1);
}

static void an_extended_material_looks_the_same_in_the_full_shader(void **state) {
    (void)state;
    rs_scene *scene = new_scene();
    place(scene, add_mesh(scene, square()), every_finish(), moved(9, 0, 0));
    const frame beside = draw_cushion(scene, every_layer(), square());
    const frame alone = draw_cushion(new_scene(), every_layer(), square());
    assert_in_range(difference(&beside, &alone), 0, 1);
}

/* Small triangles of many materials, whose maps all read one of two equal UV sets. */
static rs_scene *patchwork(uint32_t uv_set) {
    enum { MATERIALS = 40, TRIANGLES = 30, SIDE = 4 };
    uint64_t seed = 5;
    uint8_t texels[SIDE * SIDE * 4];
    float uvs[TRIANGLES * 6];
    for (size_t i = 0; i < RS_COUNT_OF(texels); i++) texels[i] = (uint8_t)random_bits(&seed);
    for (size_t i = 0; i < RS_COUNT_OF(uvs); i++) uvs[i] = (float)random_between(&seed, 0, 1);
    rs_scene *scene = new_scene();
    rs_texture map = add_texture(scene, (rs_image_desc){SIDE, SIDE, texels, .linear = true});
    map.uv_set = uv_set;
    for (int i = 0; i < MATERIALS; i++) {
        rs_mesh_desc mesh = random_triangles(&seed, TRIANGLES, 1.2, 0.3);
        mesh.uvs[0] = mesh.uvs[1] = uvs;
        rs_material_desc material = rs_default_material();
        material.metallic = (float)random_between(&seed, 0, 1);
        material.roughness = (float)random_between(&seed, 0, 1);
        material.two_sided = true;
        for (int slot = 0; slot <= RS_SLOT_EMISSIVE; slot++)
            if (slot == RS_SLOT_METALLIC_ROUGHNESS || random_bits(&seed) % 2)
                material.textures[slot] = map;
        place(scene, add_mesh(scene, mesh), material, random_rotation(&seed));
    }
    return scene;
}

/* The second set makes a material extended, and the CPU then lights it one fragment at a time. */
static void fragments_are_lit_alike_together_and_alone(void **state) {
    (void)state;
    const rs_view view = {
        .camera.eye = {0, 0, 4}, .width = 201, .height = 150, .outputs = ALL_OUTPUTS};
    const frame together = draw(patchwork(0), view), alone = draw(patchwork(1), view);
    assert_true(covered_pixels(&together) > together.pixels / 3);
    for (size_t p = 0; p < together.pixels; p++)
        for (int c = 0; c < 4; c++)
            assert_in_range(abs(together.color[p][c] - alone.color[p][c]), 0, 1);

    const frame regrouped =
        draw_with(new_renderer((rs_renderer_desc){.threads = 1}), patchwork(0), view);
    assert_same_frame(&together, &regrouped);
}

static void degenerate_attributes_leave_no_black_speck(void **state) {
    (void)state;
    static const float values[] = {0, NAN, INFINITY, 1e30F, 1e-30F};
    static const uint8_t texels[][4] = {{180, 90, 220, 255}, {0, 0, 0, 255}, {128, 128, 128, 255}};
    for (size_t i = 0; i < RS_COUNT_OF(values) * 6; i++) {
        float broken[16];
        for (size_t k = 0; k < RS_COUNT_OF(broken); k++) broken[k] = values[i / 6];
        rs_mesh_desc mesh = square();
        *(const float **[]){&mesh.normals, &mesh.tangents, &mesh.uvs[0]}[i % 3] = broken;
        rs_scene *scene = new_scene();
        rs_material_desc material = i % 2 ? every_layer() : clay();
        material.anisotropy = material.iridescence = (float)(i % 2) / 2;
        material.textures[RS_SLOT_NORMAL] = material.textures[RS_SLOT_CLEARCOAT_NORMAL] =
            one_texel(scene, texels[i / 2 % 3]);
        const frame image = draw_cushion(scene, material, mesh);
        for (size_t p = 0; p < image.pixels; p++) assert_in_range(image.color[p][0], 20, 255);
    }
}

static rs_scene *two_halves(rs_material_desc left, rs_material_desc right) {
    rs_scene *scene = new_scene();
    const rs_mesh sheet = add_mesh(scene, square());
    place(scene, sheet, left, moved(-1.07, 0.3, 0));
    place(scene, sheet, right, moved(0.93, 0.3, 0));
    return scene;
}

/* A GPU shades plain and extended materials in passes of their own, even within one pixel. */
static void a_material_looks_the_same_beside_one_of_another_class(void **state) {
    (void)state;
    enum { SIDE = 50 };
    rs_material_desc plain = rs_default_material(), others[] = {plain, plain};
    plain.base_color[0] = 0.1F;
    others[0].clearcoat = others[1].iridescence = 1;
    rs_view view = square_view(SIDE);
    view.lighting = RS_LIGHTING_STUDIO;
    view.samples = 4;
    const frame left = draw(two_halves(plain, plain), view);
    for (size_t i = 0; i < RS_COUNT_OF(others); i++) {
        const frame right = draw(two_halves(others[i], others[i]), view),
                    mixed = draw(two_halves(plain, others[i]), view);
        for (size_t pixel = 0; pixel < mixed.pixels; pixel++) {
            /* They meet a quarter of the way through column 23. */
            const double share = fmin(fmax(23.25 - (double)(pixel % SIDE), 0), 1);
            for (int k = 0; k < 4; k++)
                if (left.color[pixel][3] % 255 == 0)
                    assert_near(mixed.color[pixel][k],
                                share * left.color[pixel][k] + (1 - share) * right.color[pixel][k],
                                share == 0.25 ? 1.5 : 0);
        }
    }
}

int test_materials(void) {
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(a_material_looks_the_same_beside_one_of_another_class),
        PIPELINE_TEST(ior_and_specular_set_a_dielectrics_reflectance),
        PIPELINE_TEST(specular_glossiness_reflects_its_colour_and_diffuses_the_rest),
        PIPELINE_TEST(a_coat_with_its_own_normal_covers_the_material_and_its_glow),
        PIPELINE_TEST(sheen_on_black_is_the_charlie_lobe),
        PIPELINE_TEST(white_layers_vanish_in_a_white_furnace),
        PIPELINE_TEST(each_map_multiplies_its_factor_by_its_own_channel),
        PIPELINE_TEST(every_slot_has_its_own_transform_and_uv_set),
        PIPELINE_TEST(a_plain_material_looks_the_same_beside_an_extended_one),
        PIPELINE_TEST(an_extended_material_looks_the_same_in_the_full_shader),
        PIPELINE_TEST(fragments_are_lit_alike_together_and_alone),
        PIPELINE_TEST(degenerate_attributes_leave_no_black_speck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
