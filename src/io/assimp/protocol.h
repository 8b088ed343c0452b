/* What the library and its child process, rastrum-assimp (src/assimp), say to each other. They
 * share a socket, which is the child's standard input. Its argument is the model's file name.
 *
 * The child sends a zero byte once it has started; any text before that is the dynamic linker's.
 * The parent answers with the model, as a file. From then on the child sends messages. A file is
 * its size as a uint64_t, then its bytes. */
#ifndef RS_IO_ASSIMP_PROTOCOL_H
#define RS_IO_ASSIMP_PROTOCOL_H

#include "scene/scene.h"

#define RS_ASSIMP_NO_FILE UINT64_MAX /* in place of a size */

enum { RS_ASSIMP_MAX_TEXT = 4095, RS_ASSIMP_MAX_INFLUENCES = 256 };

/* Meshes, images, materials, nodes, weights and skins are each numbered from 1, and come before
 * what refers to them. Only a file with animations has nodes, weights and skins. */
typedef enum rs_assimp_kind {
    RS_ASSIMP_OPEN,       /* asks for the file that the text names */
    RS_ASSIMP_MENTION,    /* the text names a texture's file, which may not be needed */
    RS_ASSIMP_FIND_IMAGE, /* asks for a file of one byte if the image that the text names is there
                           */
    RS_ASSIMP_WARNING,    /* the text */
    RS_ASSIMP_FAILURE,    /* the text; the last message */
    RS_ASSIMP_NODE,
    RS_ASSIMP_WEIGHT, /* of a morph target; it is 0 at rest */
    RS_ASSIMP_SKIN,
    RS_ASSIMP_CHANNEL,   /* of the latest animation */
    RS_ASSIMP_ANIMATION, /* here and below, the text is a name */
    RS_ASSIMP_MESH,
    RS_ASSIMP_IMAGE,    /* all come before the first material */
    RS_ASSIMP_MATERIAL, /* as the file gives it, before its maps replace its colours */
    RS_ASSIMP_INSTANCE,
    RS_ASSIMP_CAMERA,
    RS_ASSIMP_LIGHT,
    RS_ASSIMP_END
} rs_assimp_kind;

typedef struct rs_assimp_rig_node {
    rs_transform local;
    float rest[3][4]; /* the same by rs_property, for when channels drive it */
    uint32_t parent;  /* or 0 */
} rs_assimp_rig_node;

typedef struct rs_assimp_bone {
    rs_transform inverse_bind;
    uint64_t node;
} rs_assimp_bone;

/* Followed by the keys' times in seconds, then by their values, all as floats. */
typedef struct rs_assimp_channel {
    uint32_t property, key_count;
    uint32_t target; /* a node, or one weight */
} rs_assimp_channel;

static inline uint32_t rs_assimp_key_width(rs_property property) {
    if (property == RS_WEIGHTS) return 1;
    return property == RS_ROTATION ? 4 : 3;
}

enum { RS_ASSIMP_MORPHED = RS_MORPH_NORMAL + 1 }; /* targets move positions and normals */

/* Followed by three indices for each primitive, then by the floats of each attribute it has. With a
 * skin, the rs_influences of each vertex come next. With targets, each morphed attribute then has
 * the two arrays of an rs_morphs. */
typedef struct rs_assimp_mesh_header {
    uint32_t source; /* Assimp's index for it */
    uint32_t topology, vertex_count, primitive_count;
    uint32_t attributes; /* a bit for each; positions are always there */
    uint32_t skin, influence_count;
    uint32_t first_weight, target_count;
} rs_assimp_mesh_header;

/* Followed by width x height RGBA texels or, with no height, by `width` bytes of an encoded image.
 * With no width either, it is the file that the text names. */
typedef struct rs_assimp_image {
    uint32_t width, height, linear;
} rs_assimp_image;

typedef struct rs_assimp_map {
    uint32_t image; /* or 0 */
    uint32_t wrap_u, wrap_v, uv_set;
} rs_assimp_map;

typedef struct rs_assimp_material {
    float base_color[4], emissive[3], metallic, roughness;
    rs_assimp_map color, normal, emission, opacity;
    uint32_t has_vertex_colors;
} rs_assimp_material;

typedef struct rs_assimp_place {
    rs_transform world; /* at rest */
    uint64_t node;      /* to follow; 0 if it never moves */
} rs_assimp_place;

typedef struct rs_assimp_instance {
    rs_assimp_place place;
    uint32_t mesh, material;
} rs_assimp_instance;

/* These face along their -Z. Their fields are those of rs_camera and rs_light_desc. */
typedef struct rs_assimp_camera {
    rs_assimp_place place;
    double fov_degrees, ortho_height, min_aspect, near_distance, far_distance;
} rs_assimp_camera;

typedef struct rs_assimp_light {
    rs_assimp_place place;
    uint32_t type;
    float color[3], inner_degrees, outer_degrees;
} rs_assimp_light;

/* Followed by its text, without a terminator. It has no bool or enum, so any bits are valid. */
typedef struct rs_assimp_message {
    uint32_t kind, text_size;
    union {
        uint32_t status; /* of a failure */
        rs_assimp_rig_node node;
        uint32_t bone_count; /* of a skin, whose rs_assimp_bones follow */
        rs_assimp_channel channel;
        rs_assimp_mesh_header mesh;
        rs_assimp_image image;
        rs_assimp_material material;
        rs_assimp_instance instance;
        rs_assimp_camera camera;
        rs_assimp_light light;
        uint64_t dropped_faces; /* at the end: those left out for a vertex that is not finite */
    };
} rs_assimp_message;

enum { RS_ASSIMP_ATTRIBUTES = 5 };

typedef struct rs_assimp_attribute {
    float **values;
    size_t width;
} rs_assimp_attribute;

static inline rs_assimp_attribute rs_assimp_attribute_of(rs_mesh_data *mesh, int index) {
    const rs_assimp_attribute all[RS_ASSIMP_ATTRIBUTES] = {{&mesh->positions, 3},
                                                           {&mesh->normals, 3},
                                                           {&mesh->uvs[0], 2},
                                                           {&mesh->uvs[1], 2},
                                                           {&mesh->colors, 4}};
    return all[index];
}

/* The child's limits, which grow with the bytes of the files that it has been given. */
static inline double rs_assimp_cpu_seconds(uint64_t input_bytes) {
    return 5 + 5e-6 * (double)input_bytes;
}

static inline uint64_t rs_assimp_memory_bytes(uint64_t input_bytes) {
    return 1000000000 + 500 * input_bytes;
}

#endif
