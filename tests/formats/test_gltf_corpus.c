/* Real models, mostly Khronos's samples, with the triangles that each is known to draw. */
#include <stdlib.h>
#include <string.h>

#include "support/gltf_fixture.h"

static const struct {
    const char *name;
    uint64_t triangles;
} models[] = {
    {"gltf/DamagedHelmet.glb", 15452},
    {"gltf/WaterBottle.glb", 4510},
    {"gltf/MetalRoughSpheresNoTextures.glb", 1040409},
    {"gltf/NormalTangentTest.glb", 7774},
    {"gltf/NormalTangentMirrorTest.glb", 5240},
    {"gltf/AlphaBlendModeTest.glb", 61},
    {"gltf/TextureCoordinateTest.glb", 10},
    {"gltf/TextureSettingsTest.glb", 72},
    {"gltf/TextureTransformTest/TextureTransformTest.gltf", 24},
    {"gltf/VertexColorTest.glb", 36},
    {"gltf/NegativeScaleTest.glb", 7724},
    {"gltf/OrientationTest.glb", 524},
    {"gltf/MultiUVTest.glb", 12},
    {"gltf/MeshPrimitiveModes.gltf", 16},
    {"gltf/SimpleSparseAccessor.gltf", 12},
    {"gltf/BoxInterleaved.glb", 12},
    {"gltf/Cameras.gltf", 2},
    {"gltf/Fox.glb", 576},
    {"gltf/Fox-meshopt.glb", 576},
    {"gltf/WaterBottle-webp.glb", 4510},
    {"gltf/CesiumMan.glb", 4672},
    {"gltf/MorphStressTest.glb", 2412},
    {"gltf/AnimatedMorphCube-Quantized/AnimatedMorphCube.gltf", 12},
    {"gltf/InterpolationTest.glb", 110},
    {"gltf/LightsPunctualLamp.glb", 6000},
    {"gltf/SuzanneLights.glb", 7874},
    {"gltf/UnlitTest.glb", 88},
    {"gltf/EmissiveStrengthTest.glb", 90},
    {"gltf/ClearCoatTest.glb", 37116},
    {"gltf/SheenChair.glb", 39936},
    {"gltf/SpecularTest.glb", 44828},
    {"gltf/TransmissionTest.glb", 128775},
    {"gltf/TransmissionRoughnessTest.glb", 77792},
    {"gltf/AttenuationTest.glb", 292},
    {"gltf/SimpleInstancing.glb", 1500},
    {"gltf/Unicode❤♻Test/Unicode❤♻Test.gltf", 2},
    {"gltf/Box With Spaces/Box With Spaces.gltf", 12},
    {"gltf/Sponza.glb", 262267},
};

static void real_models_give_all_their_triangles_and_images(void **state) {
    (void)state;
    for (size_t i = 0; i < RS_COUNT_OF(models); i++) {
        const load_result result = load_with_warnings(corpus_path(models[i].name));
        assert_ok(result.scene, &result.err);
        assert_int_equal(rs_scene_describe(result.scene).triangles, models[i].triangles);
        if (strstr(result.warnings, "images[")) fail_msg("%s", result.warnings);
        rs_scene_destroy(result.scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_models_give_all_their_triangles_and_images),
    };
    return getenv("RASTRUM_CORPUS") ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
