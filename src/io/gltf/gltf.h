/* The parts of the glTF reader, and the state that they share.  Reading starts at the scene's nodes
 * and follows references, so what the scene does not use is never opened or decoded. read.c has the
 * order of the steps. */
#ifndef RS_IO_GLTF_GLTF_H
#define RS_IO_GLTF_GLTF_H

#include <jansson.h>

#include "io/common/map_origin.h"
#include "io/image/read.h"
#include "io/reader.h"

/* An element of one of the file's lists. `json` is NULL when an optional reference is absent. */
typedef struct rs_gltf_item {
    const json_t *json;
    size_t index;
} rs_gltf_item;

/* The bytes of a buffer or an image, and whatever must be released with them. */
typedef struct rs_gltf_blob {
    rs_bytes bytes; /* `data` is NULL until it is opened */
    uint8_t *allocation;
    rs_bytes file;
    char *path; /* of the file, if it is one */
} rs_gltf_blob;

typedef struct rs_gltf_image {
    rs_gltf_blob blob;
    uint32_t jobs[2]; /* its sRGB and its linear decoding, counted from 1 in `image_jobs` */
    bool unusable;    /* and the user has been told */
} rs_gltf_image;

typedef struct rs_gltf_material {
    rs_material_desc desc; /* until rs_gltf_add_materials, its image ids count `image_jobs` */
    rs_material handle;
    const json_t *json; /* NULL for the default */
} rs_gltf_material;

typedef struct rs_gltf_primitive {
    rs_mesh mesh;
    size_t material; /* in `used_materials` */
    bool skinned;
} rs_gltf_primitive;

typedef struct rs_gltf_mesh {
    bool was_read, shared;
    size_t first, count; /* in `primitives` */
    size_t skin;         /* that it was read with, counted from 1 in the scene's rig */
} rs_gltf_mesh;

/* What a node has become in the scene. */
typedef struct rs_gltf_role {
    rs_gltf_mesh mesh;
    size_t rig_node; /* counted from 1; files with no skins or animations need none */
    size_t first_weight, weight_count;
    bool has_own_weights; /* stated or animated, so that it cannot share its mesh */
} rs_gltf_role;

typedef struct rs_gltf_node {
    rs_gltf_item item;
    const char *name;
    rs_transform world;
    bool hidden; /* at rest, by itself or with an ancestor */
} rs_gltf_node;

/* Of a file's progress. Images and clusters share the rest. */
enum { RS_GLTF_MESHES_PERCENT = 12 };

typedef struct rs_gltf {
    const rs_reader *reader;
    rs_scene *scene;
    rs_error *err;
    json_t *root;
    rs_bytes binary_chunk; /* of a GLB; `data` is NULL without one */
    uint32_t notices_given;
    uint64_t triangles; /* of the meshes read so far */
    uint64_t unstored;  /* elements of the accessors opened so far that are only zeros */
    rs_map_origin map_origin;
    struct rs_gltf_draco *draco; /* of the primitive being read, if that is compressed */

    /* One for each element of the file's list of that name, filled on first use. */
    rs_gltf_blob *buffers;
    rs_gltf_blob *views; /* only those that are compressed */
    rs_gltf_image *images;
    rs_gltf_mesh *meshes;
    struct rs_vertex_list **vertex_lists; /* of accessors that a primitive uses a part of */
    rs_gltf_role *roles;                  /* of nodes */
    size_t *skins;                        /* counted from 1 in the scene's rig */
    size_t *materials; /* counted from 1 in `used_materials`; an extra last one is the default */

    RS_LIST(rs_gltf_node) nodes; /* the scene's, depth first */
    RS_LIST(rs_gltf_primitive) primitives;
    RS_LIST(rs_gltf_material) used_materials;
    json_t *parameter_sets; /* those in the rig, by what they are of; NULL if there are none */
    bool colors_in_bytes;   /* known once a material is used */
    RS_LIST(rs_image_job) image_jobs;
    rs_image *decoded; /* for each of `image_jobs`; none where it failed */
} rs_gltf;

/* ---- support.c: what rastrum can and cannot draw -------------------------------------------- */

typedef enum rs_gltf_notice {
    RS_GLTF_BAD_KEYS,
    RS_GLTF_BAD_BIND,
    RS_GLTF_ANIMATED_MATRIX,
    RS_GLTF_UNKNOWN_POINTER,
    RS_GLTF_THIRD_UV_SET,
    RS_GLTF_NO_SOURCE,
    RS_GLTF_NO_POSITIONS,
    RS_GLTF_SPARE_CORNERS
} rs_gltf_notice;

/* Warns, the first time only. */
void rs_gltf_notify(rs_gltf *gltf, rs_gltf_notice notice);

/* Checks the file's version and its extensions. */
bool rs_gltf_check_support(const rs_gltf *gltf);
bool rs_gltf_requires(const rs_gltf *gltf, const char *extension); /* after that check */

/* ---- container.c, uri.c, buffer.c, meshopt.c, draco.c: bytes -------------------------------- */

/* Sets `root` and `binary_chunk`. The content tells GLB from text, whatever the file's name. */
bool rs_gltf_parse(rs_gltf *gltf);

/* Decodes a data URI, or reads the file that any other names. */
bool rs_gltf_open_uri(const rs_reader *reader, const char *uri, bool is_image, rs_gltf_blob *blob,
                      rs_error *err);

/* Lists the files of the buffers and images that were not needed. */
bool rs_gltf_mention_unused(const rs_gltf *gltf);
void rs_gltf_blob_free(rs_gltf_blob *blob); /* accepts a zeroed value */

typedef struct rs_gltf_view {
    rs_bytes bytes;
    uint64_t stride; /* 0 is tightly packed */
} rs_gltf_view;

/* The buffer view that `owner` must name as its "bufferView". */
bool rs_gltf_open_view(rs_gltf *gltf, const json_t *owner, rs_gltf_view *view);

/* The bytes that `owner` names with its "buffer", "byteOffset" and "byteLength". */
bool rs_gltf_open_range(rs_gltf *gltf, const json_t *owner, rs_gltf_view *view);

/* The extension to decode a buffer view from, if any. */
bool rs_gltf_find_meshopt(const rs_gltf *gltf, const json_t *view, const json_t **extension);
bool rs_gltf_decode_meshopt(rs_gltf *gltf, const json_t *extension, rs_gltf_blob *blob);

/* Sets `draco` if the primitive is compressed. It must be closed, even after a failure. */
bool rs_gltf_open_draco(rs_gltf *gltf, const json_t *primitive);
void rs_gltf_close_draco(rs_gltf *gltf);

/* ---- texture.c, material.c, variant.c ------------------------------------------------------- */

/* Reads the texture that `owner` may hold under `key`, and queues its image for decoding. */
bool rs_gltf_read_texture(rs_gltf *gltf, const json_t *owner, const char *key, bool linear,
                          rs_texture *texture);

/* Decodes the queued images, adds them to the scene and fills `decoded`. */
bool rs_gltf_add_images(rs_gltf *gltf);

/* Reads a primitive's material unless that was done, and gives its place in `used_materials`. */
bool rs_gltf_use_material(rs_gltf *gltf, const json_t *primitive, size_t *place);
bool rs_gltf_add_materials(rs_gltf *gltf);

/* Adds the names of the file's variants to the scene's. */
bool rs_gltf_add_variants(const rs_gltf *gltf);

/* The material that a primitive has in the variant that was asked for, or else its own. */
bool rs_gltf_choose_material(const rs_gltf *gltf, const json_t *primitive, rs_gltf_item *material);

/* ---- mesh.c, splats.c, scene.c, node.c, instance.c, camera.c, light.c ----------------------- */

#define RS_GLTF_SPLATTING "KHR_gaussian_splatting"

/* Adds a primitive that has that extension. `mesh` is none if it is empty. */
bool rs_gltf_add_splats(rs_gltf *gltf, const json_t *primitive, const json_t *extension,
                        rs_progress progress, rs_mesh *mesh);

/* Fills the `mesh` of a node's role, adding primitives to the scene unless some can be shared. */
bool rs_gltf_use_mesh(rs_gltf *gltf, rs_gltf_item node, rs_gltf_item mesh);

/* Lists the file's scenes, and gives the one that was asked for, else its default, else its first,
 * else none. */
bool rs_gltf_choose_scene(const rs_gltf *gltf, rs_gltf_item *scene);

/* Fills `nodes`, and adds the rig's. The steps below work from that list. */
bool rs_gltf_walk_nodes(rs_gltf *gltf);

bool rs_gltf_add_meshes(rs_gltf *gltf);
bool rs_gltf_add_instances(rs_gltf *gltf);
bool rs_gltf_add_cameras(rs_gltf *gltf);
bool rs_gltf_add_lights(rs_gltf *gltf);

/* ---- morph.c, skin.c, animation.c: the rig -------------------------------------------------- */

bool rs_gltf_add_weights(rs_gltf *gltf);
bool rs_gltf_add_animations(rs_gltf *gltf);

/* Reads a node's skin unless that was done, and gives its place in the rig from 1, or 0. */
bool rs_gltf_use_skin(rs_gltf *gltf, const json_t *node, size_t *skin);

/* Whether some animation moves, shows or hides the node, by itself or with an ancestor. */
bool rs_gltf_moves(const rs_gltf *gltf, const rs_gltf_node *node);

/* Makes something of the scene follow a node, if that ever moves, or the node's skin. A light
 * or a camera may also follow a set of `parameters`, counted from 1. */
bool rs_gltf_bind(const rs_gltf *gltf, const rs_gltf_node *node, rs_follower follower, size_t index,
                  const rs_transform *inner, size_t parameters);

#endif
