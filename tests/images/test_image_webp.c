/* WebP textures. */
#include <webp/encode.h>

#include "scene/scene.h"
#include "support/gltf_fixture.h"
#include "support/image_files.h"

enum { WIDTH = 1, HEIGHT = 2 };

static const uint8_t picture[] = {200, 100, 50, 255, 10, 60, 240, 128};

static image_file encode(void) {
    uint8_t *bytes = NULL;
    const size_t size = WebPEncodeLosslessRGBA(picture, WIDTH, HEIGHT, 4 * WIDTH, &bytes);
    image_file file = {0};
    append_bytes(&file, bytes, size);
    WebPFree(bytes);
    return file;
}

static void a_lossless_image_keeps_its_pixels(void **state) {
    (void)state;
    const image_file file = encode();
    assert_decodes_to(&file, WIDTH, HEIGHT, picture, 0);
    assert_withstands_damage(&file, 1); /* a chunk is padded to an even size */
}

static void a_gltf_texture_takes_its_webp_source_before_the_fallback(void **state) {
    (void)state;
    const image_file file = encode();
    rs_scene *scene = load_clean_gltf(
        WITH_MATERIAL(
            "'emissiveTexture':{'index':0}") ",'extensionsRequired':['EXT_texture_webp'],'images':["
                                             "{'uri':'absent.png'},"
                                             "{'bufferView':1}],'textures':[{'source':0,'"
                                             "extensions':{'EXT_texture_webp':{'source':1}}}]",
        file.bytes, file.size);
    assert_memory_equal(scene->images.items[0].texels, picture, sizeof picture);
    rs_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lossless_image_keeps_its_pixels),
        cmocka_unit_test(a_gltf_texture_takes_its_webp_source_before_the_fallback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
