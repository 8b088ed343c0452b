/* The choice among a file's scenes. Their numbers run on through the files of a load, as those of
 * cameras and animations do. A name serves every file that has it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/gltf/property.h"

/* SIZE_MAX unless `text` is all digits. */
static size_t number_in(const char *text) {
    return *text && !text[strspn(text, "0123456789")] ? strtoull(text, NULL, 10) : SIZE_MAX;
}

/* The place of the wanted scene among those from `first` on, or SIZE_MAX. A number comes before a
 * name, so that every scene can be chosen. */
static size_t find(const rs_scene *scene, size_t first, const char *wanted) {
    const size_t number = number_in(wanted);
    if (number < scene->gltf_scenes.count) return number >= first ? number - first : SIZE_MAX;
    for (size_t i = first; i < scene->gltf_scenes.count; i++)
        if (strcmp(scene->gltf_scenes.items[i], wanted) == 0) return i - first;
    return SIZE_MAX;
}

/* A scene that is not drawn need not be well formed. */
static bool add_names(const rs_gltf *gltf, const json_t *scenes) {
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        const char *name = json_string_value(rs_gltf_get(json_array_get(scenes, i), "name"));
        const char *kept = rs_scene_keep_string(gltf->scene, name ? name : "", gltf->err);
        if (!kept || !RS_LIST_PUSH(&gltf->scene->gltf_scenes, kept, gltf->err)) return false;
    }
    return true;
}

bool rs_gltf_choose_scene(const rs_gltf *gltf, rs_gltf_item *scene) {
    const json_t *scenes = NULL;
    const size_t first = gltf->scene->gltf_scenes.count;
    if (!rs_gltf_array(gltf, gltf->root, "scenes", &scenes) || !add_names(gltf, scenes))
        return false;
    const char *wanted = gltf->reader->options->scene;
    const size_t chosen = wanted ? find(gltf->scene, first, wanted) : SIZE_MAX;
    if (chosen != SIZE_MAX) return rs_gltf_element(gltf, scenes, chosen, scene);
    return rs_gltf_follow(gltf, gltf->root, "scene", "scenes", scene) &&
           (scene->json || !json_array_size(scenes) || rs_gltf_element(gltf, scenes, 0, scene));
}

bool rs_check_gltf_scene(const rs_reader *reader) {
    const rs_scene *scene = reader->scene;
    const char *wanted = reader->options->scene;
    if (!wanted || find(scene, 0, wanted) != SIZE_MAX) return true;
    char known[sizeof reader->err->message] = "";
    size_t used = 0;
    for (size_t i = 0; i < scene->gltf_scenes.count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%zu \"%s\"", i ? ", " : "",
                                 i, scene->gltf_scenes.items[i]);
    return rs_fail(reader->err, RS_ERR_ARGUMENT, "there is no glTF scene \"%s\"; the files have %s",
                   wanted, used ? known : "none");
}

const char *rs_scene_gltf_scene(const rs_scene *scene, uint32_t index) {
    return index < scene->gltf_scenes.count ? scene->gltf_scenes.items[index] : NULL;
}
