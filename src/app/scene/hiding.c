#include "app/scene/hiding.h"

#include <string.h>

#include "app/util/text.h"

static bool hide(rs_scene *scene, uint32_t instance) {
    rs_error err;
    return rs_scene_set_visible(scene, instance, false, &err) || fail("%s", err.message);
}

static bool lists_ids(const char *text, uint32_t instances) {
    for (uint32_t first, last; *text;)
        if (!read_range(&text, &first, &last) || last >= instances) return false;
    return true;
}

static bool hide_ids(rs_scene *scene, const char *text) {
    for (uint32_t first, last; read_range(&text, &first, &last);)
        for (uint32_t id = first; id <= last; id++)
            if (!hide(scene, id)) return false;
    return true;
}

static bool hide_named(rs_scene *scene, const char *name) {
    rs_instance_info instance;
    bool found = false;
    uint32_t id = 0;
    for (; rs_scene_instance(scene, id, &instance, NULL); id++) {
        if (strcmp(instance.name, name) != 0) continue;
        if (!hide(scene, id)) return false;
        found = true;
    }
    return found || fail("there is no instance '%s' to hide: the scene has %u, from 0, which "
                         "'rastrum info --instances' lists",
                         name, id);
}

/* Numbers are ids where there are such instances, and otherwise a name. */
bool hide_instances(const options *opts, rs_scene *scene) {
    const uint32_t instances = opts->hide.count ? rs_scene_describe(scene).instances : 0;
    for (size_t i = 0; i < opts->hide.count; i++) {
        const char *wanted = opts->hide.items[i];
        if (!(lists_ids(wanted, instances) ? hide_ids : hide_named)(scene, wanted)) return false;
    }
    return true;
}
