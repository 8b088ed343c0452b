/* The scene in memory. Readers fill it through rastrum.h and through the functions here. */
#ifndef RS_SCENE_SCENE_H
#define RS_SCENE_SCENE_H

#include "base/memory.h"
#include "base/progress.h"
#include "kernels/scene/cluster.h"
#include "kernels/scene/gaussian.h"
#include "scene/animation/rig.h"
#include "scene/listener.h"

/* From a mesh's vertices to those of its file. Zeroed, it says that they are the same. */
typedef struct rs_vertex_map {
    struct rs_vertex_list *list; /* NULL if the mesh begins with all the file's, in order */
    uint32_t *numbers, count;    /* of the mesh's last `count` vertices; owned */
    uint32_t first;              /* the others are numbered in order from this */
} rs_vertex_map;

/* What rs_scene_mesh has made on first use, where a stored array does not serve. */
typedef struct rs_vertex_arrays {
    uint32_t *indices;
    float *positions, *normals;
    double *precise_positions;
} rs_vertex_arrays;

void rs_vertex_arrays_free(rs_vertex_arrays *arrays);

/* See splats/splat_set.h. */
typedef struct rs_splat_set {
    uint32_t count, degree;
    bool antialiased, linear; /* a reader sets these three, as in rs_splats_desc */
    float blur;
    rs_gaussian *gaussians; /* once adopted, along a space-filling curve */
    rs_color_block *colors; /* rs_color_blocks to a splat, in the same order */
    rs_splat_cluster *clusters;
    rs_box box;      /* of the centres of those that show; inside out if none does */
    rs_box subject;  /* around all but the strays, with their size */
    rs_dvec3 up;     /* a reader sets it, where its format has a usual one; or zero */
    rs_dvec3 origin; /* that centres and boxes are relative to; it becomes the mesh's */
} rs_splat_set;

/* The arrays of rs_mesh_desc, owned. `indices` is never NULL. */
typedef struct rs_mesh_data {
    uint32_t id; /* of its handle; zero until a scene has it */
    uint32_t vertex_count, triangle_count;
    rs_topology topology; /* a line is stored as the triangle (a, b, b), and a point as (a, a, a) */
    uint32_t *indices;
    float *positions, *normals, *tangents, *uvs[2], *colors;
    float *attribute;            /* of rs_scene_set_attribute, by stored vertex; or NULL */
    uint64_t attribute_revision; /* the scene's, when that was set */
    double origin[3]; /* that positions are relative to, so that floats hold map coordinates */
    rs_vertex_map map;
    rs_vertex_arrays arrays;
    bool normals_generated;
    uint32_t *smoothing_groups;   /* then, of each triangle; NULL smooths by angle */
    struct rs_deformer *deformer; /* owned; NULL unless a skin or morph targets move its vertices */
    bool dynamic;                 /* so that a renderer may be given other vertices for it */
    rs_splat_set *splats;         /* owned; NULL unless it is of splats, and so has no triangles */
    rs_cluster_bvh bvh;           /* zero until rs_scene_finish */
} rs_mesh_data;

/* RGBA8 mip levels, largest first, one after another, down to 1x1. */
typedef struct rs_image_data {
    uint32_t width, height, levels;
    bool linear;
    bool opaque; /* every alpha is 255 */
    uint8_t *texels;
    uint32_t serial; /* from 1, in the order that they are announced, which varies */
} rs_image_data;

/* Strings in a scene are never NULL, and belong to its `strings`. */
typedef struct rs_instance_data {
    rs_mesh mesh;
    rs_material material; /* never zero */
    rs_transform transform;
    bool placed_by_caller;         /* so animations leave its transform alone */
    bool visibility_set_by_caller; /* likewise */
    bool hidden;
    const char *name, *file;
} rs_instance_data;

typedef struct rs_camera_data {
    rs_camera camera;
    const char *name;
} rs_camera_data;

/* A handle's id is its index here plus one. */
struct rs_scene {
    RS_LIST(rs_mesh_data) meshes;
    RS_LIST(struct rs_vertex_list *) vertex_lists;
    RS_LIST(rs_image_data) images;
    RS_LIST(rs_material_desc) materials;
    RS_LIST(rs_instance_data) instances;
    RS_LIST(rs_light_desc) lights;
    RS_LIST(rs_camera_data) cameras;
    RS_LIST(rs_reference_info) references;
    RS_LIST(const char *) files;    /* that were read */
    RS_LIST(const char *) variants; /* of materials, that the files offer */
    RS_LIST(const char *) gltf_scenes;
    RS_LIST(char *) strings;
    RS_LIST(void *) lenses; /* that the cameras point to */
    void *edited_names;     /* a tsearch tree of the strings that rs_scene_set_material has added */
    bool light_set_by_caller[RS_MAX_LIGHTS]; /* so animations leave it alone */
    uint32_t missing_textures, missing_material_files;
    uint32_t attribute_channels, meshes_with_attribute;
    rs_rig rig;
    rs_view view;                 /* what a scene file asks for */
    rs_environment *environment;  /* that `view` may point to; owned */
    const char *current_file;     /* recorded in each instance that is added */
    rs_material default_material; /* made when an instance first needs it */

    struct rs_shared_state *shared;
    rs_listener *listener; /* NULL, except during some loads */
    _Atomic uint32_t last_image_serial;

    /* How a renderer tells what changed. An address can be used again, so `identity` adds the time
     * of creation. A mesh's geometry changes only with `mesh_revision`, and an image never. */
    uint64_t identity, mesh_revision, content_revision;
    uint64_t transform_revision;  /* something moved, or was hidden or shown */
    uint64_t assignment_revision; /* an instance took another material */
    uint64_t material_revision, texture_revision, light_revision, attribute_revision;
};

static inline const rs_mesh_data *rs_mesh_of(const rs_scene *scene,
                                             const rs_instance_data *instance) {
    return &scene->meshes.items[instance->mesh.id - 1];
}

static inline uint32_t rs_splat_count(const rs_mesh_data *mesh) {
    return mesh->splats ? mesh->splats->count : 0;
}

/* False if the instance is hidden, or its mesh has no triangles. */
static inline bool rs_is_drawn(const rs_scene *scene, const rs_instance_data *instance) {
    return !instance->hidden && rs_mesh_of(scene, instance)->triangle_count > 0;
}

/* How many of the three stored corners are the primitive's own. The rest repeat the last. */
static inline uint32_t rs_corners_of(rs_topology topology) {
    return 3 - (uint32_t)topology;
}

/* Past every quantised position, and where floats are a centimetre apart. */
#define RS_MAP_DISTANCE 0x1p17F

static inline bool rs_has_origin(const double origin[3]) {
    return origin[0] != 0 || origin[1] != 0 || origin[2] != 0;
}

/* Whether a mesh of this size lies so far from zero that floats lose 1e-5 of its size. */
static inline bool rs_is_far(rs_dvec3 center, double size) {
    return fmax(fmax(fabs(center.x), fabs(center.y)), fabs(center.z)) > 100 * size;
}

static inline double rs_node_size(const rs_node *node) {
    return 2.0 * fmaxf(fmaxf(node->extent[0], node->extent[1]), node->extent[2]);
}

static inline bool rs_all_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

/* A copy of `text` that lasts as long as the scene. NULL gives "". */
const char *rs_scene_keep_string(rs_scene *scene, const char *text, rs_error *err);

/* Checks a caller's matrix, of which all zero is the identity. */
bool rs_resolve_transform(const double matrix[16], rs_transform *transform, rs_error *err);

/* Takes over the arrays, even on failure, and zeroes `mesh`. Checks that indices are in range and
 * positions finite, and that there is a triangle: only a caller's mesh may be empty. */
rs_mesh rs_scene_adopt_mesh(rs_scene *scene, rs_mesh_data *mesh, rs_error *err);
void rs_mesh_data_free(rs_mesh_data *mesh); /* accepts a zeroed value */

/* These check a caller's scene and handle. */
bool rs_scene_has_mesh(const rs_scene *scene, rs_mesh mesh, rs_error *err);
bool rs_scene_has_material(const rs_scene *scene, rs_material material, rs_error *err);

/* Copies an image and makes its mip levels. It needs no scene, so it can run on any thread. */
bool rs_image_data_create(const rs_image_desc *desc, rs_image_data *image, rs_error *err);

/* The same without the copy. The caller sets `linear` and a size within the limit, allocates, fills
 * the first level, and finishes. */
bool rs_image_data_allocate(rs_image_data *image, rs_error *err);
void rs_image_data_finish(rs_image_data *image);

size_t rs_image_data_bytes(const rs_image_data *image); /* of all its levels */

/* Tells the scene's listener, from any thread, of an image that is to be adopted later. */
void rs_scene_announce_image(rs_scene *scene, rs_image_data *image);

/* Takes over the texels, even on failure, and zeroes `image`. */
rs_image rs_scene_adopt_image(rs_scene *scene, rs_image_data *image, rs_error *err);

/* Frees and zeroes an image that may have been announced. Accepts a zeroed value. */
void rs_scene_discard_image(rs_scene *scene, rs_image_data *image);

/* Fails, with the names that there are, unless `name` is NULL or one of the scene's variants. */
bool rs_scene_check_variant(const rs_scene *scene, const char *name, rs_error *err);

bool rs_scene_add_camera(rs_scene *scene, const rs_camera *camera, const char *name, rs_error *err);

/* Evaluates the rig, and moves all that follows it. */
void rs_scene_pose(rs_scene *scene);

/* Builds, on all cores, the clusters of the meshes that were adopted since the last call. */
bool rs_scene_build_clusters(rs_scene *scene, rs_progress progress, rs_error *err);

static inline bool rs_scene_finish(rs_scene *scene, rs_error *err) {
    return rs_scene_build_clusters(scene, RS_NO_PROGRESS, err);
}

#endif
