/* Loading a scene or building one from arrays, and its animations. rastrum.h includes this. */
#ifndef RASTRUM_SCENE_H
#define RASTRUM_SCENE_H

/* ---- Loading a scene ------------------------------------------------------------------------ */

typedef struct rs_scene rs_scene;

typedef struct rs_load_options {
    /* Told of what was wrong but did not stop the load. Called on the loading thread. */
    void (*on_warning)(void *user, const char *message);
    void *user;
    /* Told, on the loading thread, how far the load is, from 0 to 1 and never backwards. Returning
     * false cancels it. */
    bool (*on_progress)(void *user, double fraction);
    const char *variant; /* of KHR_materials_variants, by name; the file's own materials */
    /* For files from strangers: a reference that is absolute, or that leaves the folder of the file
     * named in the call, fails the load. */
    bool confine;
    /* A model opens files only in and below its own folder and these, and images also in such
     * folders as ../textures. They must exist, and do not widen `confine`. */
    const char *const *allow;
    size_t allow_count;
    /* One of rs_scene_gltf_scene's, by number or else by name. A file without it gives its own
     * default scene. */
    const char *scene;
    uint64_t reserved[8];
} rs_load_options;

/* Reads a model or a scene file (.json), as its extension says in any letter case. A model is glTF
 * (.gltf, .glb), OBJ, PLY, STL, OFF, 3MF, a point cloud such as LAS, Gaussian splats or, in a build
 * with Assimp, FBX, COLLADA (.dae) or another that docs/formats.md lists. Any may be gzipped (.gz).
 */
RS_API rs_scene *rs_scene_load(const char *path, const rs_load_options *options, rs_error *err);

/* Reads several files into one scene. */
RS_API rs_scene *rs_scene_load_many(const char *const *paths, size_t count,
                                    const rs_load_options *options, rs_error *err);

/* Whether the name ends in an extension that this build reads, .json included. Opens nothing. */
RS_API bool rs_can_load(const char *path);

RS_API void rs_scene_destroy(rs_scene *scene); /* accepts NULL */

/* ---- Building a scene from arrays ----------------------------------------------------------- */

/* Handles belong to the scene that made them. Zero is "none". */
typedef struct rs_image {
    uint32_t id;
} rs_image;

typedef struct rs_material {
    uint32_t id;
} rs_material;

typedef struct rs_mesh {
    uint32_t id;
} rs_mesh;

typedef struct rs_image_desc {
    uint32_t width, height;
    const uint8_t *rgba; /* width * height * 4 bytes, top row first */
    bool linear;         /* data such as normals or roughness, rather than sRGB colour */
    uint64_t reserved[5];
} rs_image_desc;

typedef enum rs_wrap { RS_WRAP_REPEAT, RS_WRAP_CLAMP, RS_WRAP_MIRROR } rs_wrap;

typedef enum rs_filter_mode { RS_FILTER_LINEAR, RS_FILTER_NEAREST } rs_filter_mode;

typedef struct rs_texture {
    rs_image image;
    rs_wrap wrap_u, wrap_v;
    uint32_t uv_set;    /* 0 or 1 */
    float transform[6]; /* u' = t0 u + t2 v + t4, v' = t1 u + t3 v + t5; all zero is the identity */
    bool nearest;       /* magnify into squares */
    bool no_mipmaps;    /* always read the full-size image */
    rs_filter_mode min_filter, mipmap_filter; /* of a minified image: within a level, and between */
    uint32_t reserved[3];
} rs_texture;

typedef enum rs_slot {
    RS_SLOT_BASE_COLOR,
    RS_SLOT_METALLIC_ROUGHNESS, /* roughness in green, metalness in blue */
    RS_SLOT_NORMAL,
    RS_SLOT_OCCLUSION, /* in red */
    RS_SLOT_EMISSIVE,
    RS_SLOT_SPECULAR, /* in alpha */
    RS_SLOT_SPECULAR_COLOR,
    RS_SLOT_CLEARCOAT,           /* in red */
    RS_SLOT_CLEARCOAT_ROUGHNESS, /* in green */
    RS_SLOT_CLEARCOAT_NORMAL,
    RS_SLOT_SHEEN_COLOR,
    RS_SLOT_SHEEN_ROUGHNESS,       /* in alpha */
    RS_SLOT_TRANSMISSION,          /* in red */
    RS_SLOT_THICKNESS,             /* in green */
    RS_SLOT_SPECULAR_GLOSSINESS,   /* sRGB colour, and glossiness in alpha */
    RS_SLOT_IRIDESCENCE,           /* in red */
    RS_SLOT_IRIDESCENCE_THICKNESS, /* in green */
    RS_SLOT_ANISOTROPY,            /* a direction in red and green, and the strength in blue */
    RS_SLOT_DIFFUSE_TRANSMISSION,  /* in alpha */
    RS_SLOT_DIFFUSE_TRANSMISSION_COLOR,
    RS_SLOT_CAPACITY = 24
} rs_slot;

typedef enum rs_alpha_mode { RS_ALPHA_OPAQUE, RS_ALPHA_MASK, RS_ALPHA_BLEND } rs_alpha_mode;

/* glTF's metallic-roughness material. Zero is no default here: every number counts as it stands,
 * so start from rs_default_material(). */
typedef struct rs_material_desc {
    const char *name;
    float base_color[4]; /* linear RGB and alpha, from 0 to 1 */
    float emissive[3];
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    rs_alpha_mode alpha_mode;
    float alpha_cutoff; /* a mask keeps alpha >= this */
    bool two_sided, unlit;
    rs_texture textures[RS_SLOT_CAPACITY];

    /* glTF's KHR_materials extensions of the same names. */
    float ior;
    float specular, specular_color[3];
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    float sheen_color[3], sheen_roughness;
    float transmission;
    float thickness, attenuation_color[3], attenuation_distance; /* a distance of 0 is infinite */
    /* pbrSpecularGlossiness: base_color is then the diffuse colour, specular_color the reflectance
     * head-on and 1 - roughness the glossiness; metallic, ior and specular are not used. */
    bool specular_glossiness;
    float iridescence, iridescence_ior;
    /* The film's, in nanometres. Its map runs from the second, at 0, to the first. */
    float iridescence_thickness, iridescence_thickness_min;
    float anisotropy, anisotropy_degrees; /* counter-clockwise from the tangent */
    float dispersion;                     /* 20 over the Abbe number */
    float diffuse_transmission, diffuse_transmission_color[3];
    uint64_t reserved[17];
} rs_material_desc;

/* One-sided, opaque, light grey plastic. */
RS_API rs_material_desc rs_default_material(void);

/* Points and lines are drawn a fixed number of pixels wide, and lit only if they have normals.
 * Where this header counts or numbers a mesh's triangles, theirs are meant too. */
typedef enum rs_topology { RS_TRIANGLES, RS_LINES, RS_POINTS } rs_topology;

/* Triangles, counter-clockwise from the front. The arrays hold so many floats to a vertex. A mesh
 * may have no triangles, and then needs no vertices. */
typedef struct rs_mesh_desc {
    uint32_t vertex_count, triangle_count;
    const uint32_t
        *indices; /* 3 to a triangle, 2 to a line, 1 to a point; NULL takes the vertices in order */
    const float *positions; /* 3, finite */
    const float *normals;   /* 3; NULL shades flat */
    const float *tangents;  /* 4, as in glTF; NULL derives them from the texture coordinates */
    const float *uvs[2];    /* 2, or NULL; (0, 0) is an image's top-left corner */
    const float *colors;    /* 4, or NULL; linear RGBA, 0 to 1, times the base colour */
    rs_topology topology;
    const double
        *precise_positions; /* in place of `positions`; map coordinates keep their digits */
    uint64_t reserved[14];
} rs_mesh_desc;

/* One placement of a mesh. Instances are numbered from 0 in the order they are added. */
typedef struct rs_instance_desc {
    rs_mesh mesh;
    rs_material material; /* none is rs_default_material() */
    double transform[16]; /* affine; all zero is the identity */
    const char *name;
    uint64_t reserved[6];
} rs_instance_desc;

typedef enum rs_light_type { RS_LIGHT_DIRECTIONAL, RS_LIGHT_POINT, RS_LIGHT_SPOT } rs_light_type;

typedef struct rs_light_desc {
    rs_light_type type;
    float color[3]; /* linear, times the intensity: lux if directional, else candela */
    double position[3];
    double direction[3];                /* the way the light travels */
    float range;                        /* 0 is unlimited */
    float inner_degrees, outer_degrees; /* a spot's half angles; 0 and 45 */
    uint64_t reserved[6];
} rs_light_desc;

RS_API rs_scene *rs_scene_create(rs_error *err);
RS_API rs_image rs_scene_add_image(rs_scene *scene, const rs_image_desc *desc, rs_error *err);
RS_API rs_material rs_scene_add_material(rs_scene *scene, const rs_material_desc *desc,
                                         rs_error *err);
RS_API rs_mesh rs_scene_add_mesh(rs_scene *scene, const rs_mesh_desc *desc, rs_error *err);
RS_API bool rs_scene_add_instance(rs_scene *scene, const rs_instance_desc *desc, rs_error *err);
RS_API bool rs_scene_add_light(rs_scene *scene, const rs_light_desc *desc, rs_error *err);

/* Moves an instance, which from then on follows no animated node. The next frame sends transforms
 * to the device, but no geometry. */
RS_API bool rs_scene_set_transform(rs_scene *scene, uint32_t instance, const double transform[16],
                                   rs_error *err);

/* These change a scene between frames. The next one sends tables, but no geometry; docs/library.md
 * has the costs. A hidden instance keeps its number, casts no shadow and is left out of the scene's
 * bounds. A visibility, material or light that is set follows no animation from then on. */
RS_API bool rs_scene_set_visible(rs_scene *scene, uint32_t instance, bool visible, rs_error *err);
RS_API bool rs_scene_set_instance_material(rs_scene *scene, uint32_t instance, rs_material material,
                                           rs_error *err);
RS_API bool rs_scene_set_material(rs_scene *scene, rs_material material,
                                  const rs_material_desc *desc, rs_error *err);
RS_API bool rs_scene_set_light(rs_scene *scene, uint32_t light, const rs_light_desc *desc,
                               rs_error *err);

/* Gives a mesh the values that RS_OUTPUT_ATTRIBUTE interpolates: `channels` floats to a vertex,
 * numbered as in rs_scene_mesh. All of a scene's meshes that have values have as many channels.
 * NULL takes them away. */
RS_API bool rs_scene_set_attribute(rs_scene *scene, rs_mesh mesh, uint32_t vertex_count,
                                   uint32_t channels, const float *values, rs_error *err);

/* Moves the whole scene: its instances, lights and cameras. The transform is a rotation and a
 * translation, such as the quarter turn that stands a Z-up model upright. */
RS_API bool rs_scene_move(rs_scene *scene, const double transform[16], rs_error *err);

/* Moves and scales the whole scene so that its bounds are centred on the origin, with a longest
 * side of 1. Lights and cameras go along, and it looks as it did. A point p ends at (p - center) *
 * scale; either may be NULL. */
RS_API bool rs_scene_normalize(rs_scene *scene, double center[3], double *scale, rs_error *err);

/* Readies a mesh for rs_renderer_set_vertices, unless a skin or morph targets deform it. If some of
 * its vertices coincide, the next frame may upload the scene once more. */
RS_API bool rs_scene_make_dynamic(rs_scene *scene, rs_mesh mesh, rs_error *err);

/* ---- Animation ------------------------------------------------------------------------------ */

typedef struct rs_animation_info {
    const char *name; /* never NULL, and lasts as long as the scene */
    double seconds;   /* the time of its last key */
    uint64_t reserved[6];
} rs_animation_info;

RS_API bool rs_scene_animation(const rs_scene *scene, uint32_t index, rs_animation_info *info,
                               rs_error *err);

#define RS_REST_POSE UINT32_MAX

/* Poses the scene as an animation has it at a time, or at rest, as it is after loading. Outside its
 * keys an animation holds still. The next frame deforms meshes on the device, with no upload. */
RS_API bool rs_scene_animate(rs_scene *scene, uint32_t animation, double seconds, rs_error *err);

#endif
