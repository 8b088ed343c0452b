/* The state of the 3MF reader. */
#ifndef RS_IO_3MF_MODEL_H
#define RS_IO_3MF_MODEL_H

#include "io/3mf/xml.h"
#include "io/image/read.h"

#define RS_3MF_NONE UINT32_MAX

typedef enum rs_3mf_kind {
    RS_3MF_UNDEFINED, /* only referred to */
    RS_3MF_OBJECT,
    RS_3MF_TEXTURE,
    RS_3MF_MATERIALS, /* base or composite; this and those below are property groups */
    RS_3MF_COLORS,
    RS_3MF_TEXTURE_COORDINATES,
    RS_3MF_LAYERS /* multiproperties */
} rs_3mf_kind;

/* A component or a build item. Here and below, a resource goes by its index in the model. */
typedef struct rs_3mf_reference {
    uint32_t object;
    rs_transform transform;
} rs_3mf_reference;

/* A triangle's property group, or RS_3MF_NONE, and an index into it for each corner. */
typedef struct rs_3mf_properties {
    uint32_t group, indices[3];
} rs_3mf_properties;

typedef struct rs_3mf_object {
    RS_LIST(double) positions;
    RS_LIST(uint32_t) indices;
    RS_LIST(rs_3mf_properties) properties; /* one for each triangle, or none */
    RS_LIST(rs_3mf_reference) components;

    bool is_being_counted;
    uint32_t nodes, height;              /* of its tree of components; zero until counted */
    RS_LIST(rs_instance_data) instances; /* of its mesh, in its own coordinates */
} rs_3mf_object;

typedef struct rs_3mf_layer {
    uint32_t group;
    bool multiplies;
} rs_3mf_layer;

typedef struct rs_3mf_group {
    size_t count;
    RS_LIST(float) values; /* linear RGBA, or u and v */
    uint32_t texture;
    RS_LIST(rs_3mf_layer) layers;
    RS_LIST(uint32_t) indices; /* for each property, one into each layer */
} rs_3mf_group;

typedef struct rs_3mf_texture {
    uint32_t image;     /* index in the model, or RS_3MF_NONE */
    rs_texture sampler; /* without an image */
    bool bordered[2];   /* tile style "none", in u and in v */
} rs_3mf_texture;

typedef struct rs_3mf_resource {
    rs_3mf_kind kind;
    uint32_t part, id;
    union {
        rs_3mf_object object;
        rs_3mf_group group;
        rs_3mf_texture texture;
    };
} rs_3mf_resource;

typedef struct rs_3mf_part {
    bool is_model;
    double millimetres; /* in its unit; zero if it states none */
    uint32_t image;     /* counted from 1 */
} rs_3mf_part;

typedef struct rs_3mf_image {
    uint32_t part;
    rs_image handle; /* once the scene owns the texels */
    uint32_t backdrops;
} rs_3mf_image;

/* What a material is made from. All its bytes count as a key. */
typedef struct rs_3mf_surface {
    uint32_t texture;      /* or RS_3MF_NONE */
    uint32_t has_backdrop; /* which shows through the texture's alpha */
    float backdrop[3], color[4];
} rs_3mf_surface;

/* A property, with its layers resolved. The colour multiplies the texture. */
typedef struct rs_3mf_corner {
    rs_3mf_surface surface;
    float uv[2];
} rs_3mf_corner;

typedef struct rs_3mf_model {
    const rs_reader *reader;
    rs_package package;
    rs_3mf_part *parts;            /* one for each of the package's */
    RS_LIST(uint32_t) model_parts; /* the root first */
    rs_names resource_numbers;     /* by part and ID */
    RS_LIST(rs_3mf_resource) resources;
    RS_LIST(rs_3mf_reference) items;
    size_t reference_count, triangle_count;

    RS_LIST(rs_3mf_image) images;
    rs_image_job *jobs;        /* one for each image */
    rs_3mf_surface plain;      /* of a triangle without properties */
    rs_names material_numbers; /* by surface */
    RS_LIST(rs_material) materials;

    const char *undrawn_element;
    bool lacks_group, layers_differ; /* from what is drawn */
} rs_3mf_model;

/* Parses the root model part, and those that it refers to. */
bool rs_3mf_parse(rs_3mf_model *model);

bool rs_3mf_decode_images(rs_3mf_model *model);
void rs_3mf_free_images(rs_3mf_model *model);

/* `group` may be RS_3MF_NONE. */
bool rs_3mf_resolve(rs_3mf_model *model, uint32_t group, uint32_t index, rs_3mf_corner *corner);

/* Adds a material to the scene, unless the same surface made it before. Zero on failure. */
rs_material rs_3mf_material(rs_3mf_model *model, const rs_3mf_surface *surface);

/* Gives the object's mesh to the scene, and fills its `instances`. */
bool rs_3mf_add_mesh(rs_3mf_model *model, rs_3mf_resource *resource);

#endif
