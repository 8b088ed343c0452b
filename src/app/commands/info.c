/* rastrum info: what the files hold. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/commands/commands.h"
#include "app/output/instances.h"
#include "app/scene/setup.h"
#include "app/util/text.h"

static void print_counts(const rs_scene_info *info, bool as_json) {
    const struct {
        const char *key, *label;
        uint64_t value;
    } counts[] = {{"triangles", "triangles", info->triangles},
                  {"lines", "lines", info->lines},
                  {"points", "points", info->points},
                  {"splats", "splats", info->splats},
                  {"unique_triangles", "unique triangles", info->unique_triangles},
                  {"vertices", "vertices", info->vertices},
                  {"meshes", "meshes", info->meshes},
                  {"instances", "instances", info->instances},
                  {"materials", "materials", info->materials},
                  {"images", "images", info->images},
                  {"lights", "lights", info->lights},
                  {"cameras", "cameras", info->cameras},
                  {"animations", "animations", info->animations},
                  {"variants", "variants", info->variants}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (as_json)
            printf("  \"%s\": %" PRIu64 ",\n", counts[i].key, counts[i].value);
        else
            printf("%-18s%" PRIu64 "\n", counts[i].label, counts[i].value);
    }
}

static void print_cell(const char *name) {
    putchar('\t');
    print_name(name);
}

/* What --camera, --animation, --variant and --scene can name. */
static void print_choices(const rs_scene *scene, const rs_scene_info *info) {
    rs_camera camera;
    const char *name;
    if (info->cameras) puts("\ncamera\tname");
    for (uint32_t i = 0; rs_scene_camera(scene, i, &camera, &name, NULL); i++) {
        printf("%u", i);
        print_cell(name);
        putchar('\n');
    }
    rs_animation_info animation;
    if (info->animations) puts("\nanimation\tseconds\tname");
    for (uint32_t i = 0; rs_scene_animation(scene, i, &animation, NULL); i++) {
        printf("%u\t%g", i, animation.seconds);
        print_cell(animation.name);
        putchar('\n');
    }
    if (info->variants) puts("\nvariant");
    for (uint32_t i = 0; (name = rs_scene_variant(scene, i)); i++) {
        print_name(name);
        putchar('\n');
    }
    if (!rs_scene_gltf_scene(scene, 1)) return; /* there is no choice */
    puts("\nscene\tname");
    for (uint32_t i = 0; (name = rs_scene_gltf_scene(scene, i)); i++) {
        printf("%u", i);
        print_cell(name);
        putchar('\n');
    }
}

static void print_text(const rs_scene *scene, bool with_instances) {
    const rs_scene_info info = rs_scene_describe(scene);
    const double *low = info.bounds_min, *high = info.bounds_max;
    print_counts(&info, false);
    printf("%-18s%.9g,%.9g,%.9g to %.9g,%.9g,%.9g\n", "bounds", low[0], low[1], low[2], high[0],
           high[1], high[2]);

    print_choices(scene, &info);

    if (!with_instances) return;
    rs_instance_info instance;
    puts("\nid\ttriangles\tfile\tname\tmaterial");
    for (uint32_t i = 0; rs_scene_instance(scene, i, &instance, NULL); i++) {
        printf("%u\t%u", i, instance.triangles);
        print_cell(instance.file);
        print_cell(instance.name);
        print_cell(instance.material);
        putchar('\n');
    }
}

/* Takes over `value`. */
static bool print_value(const char *before, json_t *value) {
    char *text = dump_json(value, JSON_ENCODE_ANY);
    json_decref(value);
    if (!text) return fail("cannot make JSON: memory is exhausted or a number is not finite");
    printf("%s%s", before, text);
    free(text);
    return true;
}

static bool print_json_cameras(const rs_scene *scene) {
    rs_camera camera;
    const char *name;
    printf(",\n  \"camera_names\": [");
    for (uint32_t i = 0; rs_scene_camera(scene, i, &camera, &name, NULL); i++)
        if (!print_value(i ? ", " : "", name_to_json(name))) return false;
    putchar(']');
    return true;
}

static bool print_json_animations(const rs_scene *scene) {
    rs_animation_info animation;
    printf(",\n  \"animation_list\": [");
    for (uint32_t i = 0; rs_scene_animation(scene, i, &animation, NULL); i++) {
        json_t *row = json_pack("{so sf}", "name", name_to_json(animation.name), "seconds",
                                animation.seconds);
        if (!print_value(i ? ", " : "", row)) return false;
    }
    putchar(']');
    return true;
}

static bool print_json_names(const rs_scene *scene, const char *key,
                             const char *(*name_of)(const rs_scene *, uint32_t)) {
    const char *name;
    printf(",\n  \"%s\": [", key);
    for (uint32_t i = 0; (name = name_of(scene, i)); i++)
        if (!print_value(i ? ", " : "", name_to_json(name))) return false;
    putchar(']');
    return true;
}

static bool print_json_instances(const rs_scene *scene) {
    puts(",");
    return instances_print(scene, stdout) || fail("cannot make JSON: memory is exhausted");
}

static bool print_json(const rs_scene *scene, bool with_instances) {
    const rs_scene_info info = rs_scene_describe(scene);
    const double *low = info.bounds_min, *high = info.bounds_max;
    puts("{");
    print_counts(&info, true);
    json_t *bounds = json_pack("{s[fff] s[fff]}", "min", low[0], low[1], low[2], "max", high[0],
                               high[1], high[2]);
    if (!print_value("  \"bounds\": ", bounds) || !print_json_cameras(scene) ||
        !print_json_animations(scene) ||
        !print_json_names(scene, "variant_names", rs_scene_variant) ||
        !print_json_names(scene, "scene_names", rs_scene_gltf_scene))
        return false;
    if (with_instances && !print_json_instances(scene)) return false;
    puts("\n}");
    return true;
}

static bool run(const options *opts) {
    rs_scene *scene = load_scene(opts);
    if (!scene) return false;
    bool ok = true;
    if (opts->given[FLAG_JSON])
        ok = print_json(scene, opts->given[FLAG_INSTANCES]);
    else
        print_text(scene, opts->given[FLAG_INSTANCES]);
    rs_scene_destroy(scene);
    return ok;
}

const command info_command = {.name = "info",
                              .arguments = "FILE...",
                              .summary = "what the files hold",
                              .takes_files = true,
                              .groups = GROUP(INFO) | GROUP(LOADING),
                              .run = run};
