/* The sections of a scene file, which docs/scene-format.md describes. Any may be left out. */
#ifndef RS_IO_SCENE_FILE_SECTIONS_H
#define RS_IO_SCENE_FILE_SECTIONS_H

#include "io/reader.h"
#include "io/scene_file/fields.h"

/* Comes first, because the keys of a newer version are not misspellings. */
bool rs_check_version(const rs_json *root, const char *kind, uint32_t newest);

typedef struct rs_orbit {
    double distance, azimuth, elevation;
} rs_orbit;

#define RS_DEFAULT_ORBIT ((rs_orbit){0, RS_DEFAULT_AZIMUTH, RS_DEFAULT_ELEVATION})

/* Checks the keys that place a camera, once they are read, and sets its eye if they orbit. */
bool rs_place_camera(const rs_json *node, rs_orbit around, rs_camera *camera);

/* "render", "environment" and "cameras" of the file's root. */
bool rs_read_view_sections(const rs_reader *reader, const rs_json *root);

bool rs_read_lights_section(rs_scene *scene, const rs_json *lights);

/* A scene file's progress, which its images and objects divide by their costs. */
typedef struct rs_budget {
    double objects_cost, images_cost;
} rs_budget;

static inline rs_progress rs_budget_share(const rs_budget *budget, const rs_reader *reader,
                                          double cost) {
    return rs_progress_part(reader->progress, cost, budget->objects_cost + budget->images_cost);
}

/* `handles` is a JSON object that maps each material's name to its handle's id. The materials
 * fill in the budget's `images_cost`. */
bool rs_read_materials_section(const rs_reader *reader, const rs_json *materials, json_t *handles,
                               rs_budget *budget);
bool rs_read_objects_section(const rs_reader *reader, const rs_json *objects, json_t *handles,
                             const rs_budget *budget);

/* Jansson's objects serve as dictionaries. They fail only when memory runs out. */
static inline bool rs_remember(json_t *dictionary, const char *key, size_t number, rs_error *err) {
    return json_object_set_new_nocheck(dictionary, key, json_integer((json_int_t)number)) == 0 ||
           rs_fail(err, RS_ERR_MEMORY, "out of memory");
}

#endif
