/* rastrum: a software rasterizer that runs as CUDA kernels, or on the CPU.
 *
 *     rs_error err;
 *     rs_scene *scene = rs_scene_load("model.glb", NULL, &err);
 *     rs_renderer *renderer = rs_renderer_create(NULL, &err);
 *     rs_render(renderer, scene, &(rs_view){.width = 800, .height = 600}, &err);
 *     rs_renderer_save(renderer, RS_OUTPUT_COLOR, "model.png", &err);
 *
 * Space     Right-handed with +Y up. Matrices are column-major. Images start at the top-left.
 * Defaults  Zero a struct, then set what you need. A NULL options, renderer or view descriptor
 *           stands for a zeroed one. Nothing that you pass is kept after the call.
 * Growth    Later releases take new fields from `reserved`, which you leave zero. No struct
 *           changes size and no field moves.
 * Errors    A call that fails returns false, NULL or a zero handle, and fills `err` unless that
 *           is NULL. The library never prints, exits or aborts.
 * Threads   There is no global state. A renderer serves one thread at a time. Any number of
 *           threads may read and render one scene while none changes it.
 * CUDA      Every call leaves the thread's current device and context as it found them. */
#ifndef RASTRUM_H
#define RASTRUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

RS_API const char *rs_version(void); /* "MAJOR.MINOR.PATCH" */

/* ---- Errors and limits ---------------------------------------------------------------------- */

typedef enum rs_status {
    RS_OK,
    RS_ERR_ARGUMENT, /* the caller passed something invalid */
    RS_ERR_IO,       /* a file cannot be opened, read or written */
    RS_ERR_FORMAT,   /* a file is malformed, or needs something that rastrum lacks */
    RS_ERR_LIMIT,    /* the input is past a documented limit */
    RS_ERR_MEMORY,   /* host or device memory is exhausted */
    RS_ERR_DEVICE,   /* there is no usable GPU, or CUDA failed */
    RS_ERR_CANCELLED /* a callback asked to stop */
} rs_status;

typedef struct rs_error {
    rs_status status;
    char message[1020]; /* one line: what failed and on what */
} rs_error;

enum {
    RS_MAX_IMAGE_SIZE = 16384,  /* pixels a side, of an output or a texture */
    RS_MAX_INSTANCES = 1 << 24, /* in a scene */
    RS_MAX_TRIANGLES = 1 << 30, /* in a mesh */
    RS_MAX_LIGHTS = 4096,       /* in a scene */
    RS_MAX_SHADOW_SAMPLES = 4096,
    RS_MAX_SHADOW_LIGHTS = 256, /* in a scene that is drawn with shadows */
    RS_MAX_STROKE = 256,        /* pixels across a point or a line */
    RS_MAX_CHANNELS = 1024,     /* of a vertex attribute */
    RS_MAX_VIEWS = 1 << 20      /* in one call */
};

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

/* ---- Environments --------------------------------------------------------------------------- */

/* Light from all around, as an equirectangular image. A direction is at u = 0.5 + atan2(z, x) / 2
 * pi, and v runs from 0 at +Y to 1 at -Y. It never changes, so any renderers and threads may share
 * it. */
typedef struct rs_environment rs_environment;

/* Reads a Radiance .hdr image or, in a build with OpenEXR, an .exr. */
RS_API rs_environment *rs_environment_load(const char *path, rs_error *err);

/* From 3 floats of linear light to a pixel, top row first. */
RS_API rs_environment *rs_environment_create(uint32_t width, uint32_t height, const float *rgb,
                                             rs_error *err);
RS_API void rs_environment_destroy(rs_environment *environment); /* accepts NULL */

/* ---- Cameras and views ---------------------------------------------------------------------- */

/* How rays bend on their way to the image. Each lists its `parameters`; docs/lenses.md has the
 * formulas. The camera's field of view, stretch, skew and shift still give the focal lengths and
 * the principal point, as they would for a pinhole. */
typedef enum rs_lens_model {
    RS_LENS_PINHOLE,
    RS_LENS_OPENCV,             /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 */
    RS_LENS_POLYNOMIAL,         /* k1 k2 k3 k4 p1 p2, as nerfstudio has them: k4 goes with r^8 */
    RS_LENS_FISHEYE,            /* OpenCV's: k1 k2 k3 k4 */
    RS_LENS_THIN_PRISM_FISHEYE, /* COLMAP's, as are the next four: k1 k2 p1 p2 k3 k4 sx1 sy1 */
    RS_LENS_FISHEYE_624,        /* k0 k1 k2 k3 k4 k5 p0 p1 s0 s1 s2 s3 */
    RS_LENS_FOV,                /* omega */
    RS_LENS_DIVISION,           /* k */
    RS_LENS_EUCM,               /* alpha beta */
    RS_LENS_F_THETA,            /* p0 to p4: a ray's angle, by the radius over the focal length */
    /* These fill the image with all directions, whatever the focal lengths. */
    RS_LENS_EQUIRECTANGULAR,
    RS_LENS_EQUAL_AREA /* likewise, with rows linear in the sine of the latitude */
} rs_lens_model;

typedef struct rs_lens {
    rs_lens_model model;
    double parameters[12];
    uint64_t reserved[3];
} rs_lens;

typedef struct rs_camera {
    double eye[3], target[3]; /* both zero frames the whole scene, as rs_camera_frame does */
    double up[3];             /* +Y */
    double fov_degrees;       /* vertical; 45 */
    double ortho_height;      /* above zero: orthographic, and the view's height in scene units */
    double near_distance;     /* automatic */
    double far_distance;      /* none */
    /* Where the line from eye to target meets a perspective image: right of its centre and below
     * it, as shares of the width and the height. */
    double shift[2];
    double stretch; /* the horizontal focal length over the vertical; 1 */
    /* The width over the height of a view that must show whole. A narrower image keeps that view's
     * width, and shows more above and below. None. */
    double min_aspect;
    /* Where the environment's +Y points, by the shortest turn. It is `up` if that lies along an
     * axis or the camera frames the scene; any other `up` rolls the picture, and this is +Y. */
    double environment_up[3];
    double skew;          /* the pixels that a point moves right for each that it moves down; 0 */
    const rs_lens *lens;  /* a pinhole. What gives you a camera keeps its lens. */
    bool depth_along_ray; /* and not the view axis; so it is anyway if the lens sees 180 degrees */
    uint64_t reserved[1];
} rs_camera;

enum { RS_DEFAULT_AZIMUTH = 25, RS_DEFAULT_ELEVATION = 15 };

/* Sets the eye and the target so that the whole scene shows in an image `aspect` times as wide as
 * it is high. Angles are degrees: the azimuth from +Z towards +X, the elevation towards +Y. With
 * another `up`, those axes take the shortest turn from +Y to it (about X, for -Y). The camera's
 * other fields are respected and kept, but a zero `up` becomes rs_scene_subject's, and a zero
 * `environment_up` becomes `up`. */
RS_API void rs_camera_frame(rs_camera *camera, const rs_scene *scene, double aspect, double azimuth,
                            double elevation);

/* The same from far enough for the scene to show from every side, as on a turntable. */
RS_API void rs_camera_frame_around(rs_camera *camera, const rs_scene *scene, double aspect,
                                   double azimuth, double elevation);

/* Fills in `count` cameras, evenly spaced on the circle that takes `first` counter-clockwise about
 * the line through its target along its `up`. */
RS_API bool rs_camera_turntable(const rs_camera *first, uint32_t count, rs_camera *cameras,
                                rs_error *err);

/* A camera as OpenCV has it: x is right, y down and z forward. A point shows at
 * ((fx x + skew y) / z + cx, fy y / z + cy), where (0, 0) is the centre of the top-left pixel. So a
 * centred camera has cx = (width - 1) / 2. */
typedef struct rs_opencv_camera {
    uint32_t width, height;
    double fx, fy, cx, cy;
    double world_to_camera[16]; /* a rotation and a translation; column-major, unlike OpenCV's */
    bool orthographic;          /* then nothing is divided by z */
    double skew;
    const rs_lens *lens; /* which bends x / z and y / z first; a pinhole */
    uint64_t reserved[8];
} rs_opencv_camera;

RS_API bool rs_camera_from_opencv(const rs_opencv_camera *opencv, rs_camera *camera, rs_error *err);
RS_API bool rs_camera_to_opencv(const rs_camera *camera, uint32_t width, uint32_t height,
                                rs_opencv_camera *opencv, rs_error *err);

typedef enum rs_convention { RS_CONVENTION_OPENCV, RS_CONVENTION_BLENDER } rs_convention;

/* Whether the depth of a camera's image of this size is along each pixel's ray. */
RS_API bool rs_camera_has_ray_depth(const rs_camera *camera, uint32_t width, uint32_t height);

/* The name that files give a model, such as "opencv"; NULL past the last. `parameter_count` may be
 * NULL. */
RS_API const char *rs_lens_model_name(rs_lens_model model, uint32_t *parameter_count);

/* Sets the intrinsics of a camera that has a size, from one of COLMAP's models, such as
 * "SIMPLE_RADIAL", and its `count` parameters. The camera points to `lens` unless it is a pinhole.
 */
RS_API bool rs_intrinsics_from_colmap(const char *model, const double *parameters, size_t count,
                                      rs_opencv_camera *opencv, rs_lens *lens, rs_error *err);

/* What a file says of a view, beside its camera. */
typedef struct rs_camera_info {
    const char *name;       /* of its photograph, in UTF-8 and with any folders; may be empty */
    uint32_t number;        /* its place in the file, from 0, which views that are left out keep */
    uint32_t width, height; /* to draw it at; 0 if any size will do */
    uint64_t reserved[5];
} rs_camera_info;

typedef struct rs_camera_list {
    rs_camera *cameras;
    uint32_t count;
    uint32_t width, height; /* to draw them all at; 0 if any size will do, or if theirs differ */
    bool distorted;         /* never set: each camera has its own lens */
    /* With Blender's, a file that is saved has its terms too, and one that was loaded had them.
     * `cameras` are in the scene's coordinates either way. */
    rs_convention convention;
    const rs_camera_info *info; /* one for each camera; a list to be saved may have NULL */
    /* Of a load, each up to a NULL: the files that it read, and what was wrong but did not stop it.
     */
    const char *const *files;
    const char *const *warnings;
    uint64_t reserved[1];
} rs_camera_list;

/* Reads a views file, a COLMAP model, transforms.json or Gaussian splatting's cameras.json
 * (docs/views.md), for images of this size or, with zeros, of each view's own. Release the list
 * with rs_camera_list_free; its lenses and strings last until then. */
RS_API bool rs_camera_list_load(const char *path, uint32_t width, uint32_t height,
                                rs_camera_list *list, rs_error *err);
RS_API void rs_camera_list_free(rs_camera_list *list); /* accepts a zeroed value */

/* Writes a views file, with each camera in OpenCV's terms too. The list needs a size, or else an
 * `info` with one for each camera. */
RS_API bool rs_camera_list_save(const rs_camera_list *list, const char *path, rs_error *err);

/* docs/outputs.md defines them in full. */
typedef enum rs_output {
    RS_OUTPUT_COLOR = 1,   /* 4 bytes a pixel: sRGB, and straight alpha */
    RS_OUTPUT_DEPTH = 2,   /* 1 float: distance along the view axis, 0 where empty */
    RS_OUTPUT_NORMALS = 4, /* 3 floats: world space, 0 where empty */
    RS_OUTPUT_IDS = 8,     /* 2 int32: the instance and its triangle, -1 where empty */
    /* 4 floats: light before exposure and tone mapping, times alpha, and alpha; no background */
    RS_OUTPUT_LINEAR = 16,
    RS_OUTPUT_ALBEDO = 32, /* 3 floats: the linear base colour, 0 where empty, as are the rest */
    RS_OUTPUT_POSITION = 1 << 6,     /* 3 floats: world space */
    RS_OUTPUT_UV = 1 << 7,           /* 2 floats: the first set of texture coordinates */
    RS_OUTPUT_BARYCENTRICS = 1 << 8, /* 3 floats: the weights of the triangle's three vertices */
    RS_OUTPUT_ROUGHNESS = 1 << 9,    /* 1 float */
    RS_OUTPUT_METALLIC = 1 << 10,    /* 1 float */
    RS_OUTPUT_EMISSION = 1 << 11,    /* 3 floats of linear light */
    RS_OUTPUT_MASK = 1 << 12,        /* 1 byte: 1 where there is a surface */
    /* 3 floats each. Mapped normals have the material's normal map applied. In camera space, x is
     * right, y up and z towards the viewer. */
    RS_OUTPUT_MAPPED_NORMALS = 1 << 13,
    RS_OUTPUT_CAMERA_NORMALS = 1 << 14,
    RS_OUTPUT_CAMERA_MAPPED_NORMALS = 1 << 15,
    RS_OUTPUT_FLOW = 1 << 16, /* 2 floats: pixels right and down, to where rs_view.flow has it */
    RS_OUTPUT_ATTRIBUTE = 1 << 17 /* the floats of rs_scene_set_attribute */
} rs_output;

typedef enum rs_pass {
    RS_PASS_FULL,
    RS_PASS_VISIBILITY /* geometry and raster alone, for timing them; there are no outputs */
} rs_pass;

/* All but the first two show values as they are, with no exposure or tone mapping. */
typedef enum rs_shading {
    RS_SHADING_PBR,
    RS_SHADING_UNLIT,
    RS_SHADING_NORMALS,   /* (n + 1) / 2 in world space, with normal maps */
    RS_SHADING_DEPTH,     /* white at the scene's nearest point to black at its farthest */
    RS_SHADING_IDS,       /* a hue for each instance, and a shade of it for each triangle */
    RS_SHADING_WIREFRAME, /* the edges of visible triangles, over plain clay */
    RS_SHADING_OVERDRAW   /* how many triangles cover each sample: blue for 1 to white for 32 */
} rs_shading;

typedef enum rs_cull { RS_CULL_AUTO, RS_CULL_BACK, RS_CULL_NONE } rs_cull;
/* Whether hidden geometry is found before it is drawn. It changes the time, and never a pixel. */
typedef enum rs_occlusion { RS_OCCLUSION_AUTO, RS_OCCLUSION_ON, RS_OCCLUSION_OFF } rs_occlusion;
/* Auto is neutral, or none if nothing in the scene is lit. */
typedef enum rs_tonemap {
    RS_TONEMAP_AUTO,
    RS_TONEMAP_ACES,
    RS_TONEMAP_NONE,
    RS_TONEMAP_NEUTRAL
} rs_tonemap;
/* The studio has a key light. The even one is the same room with light from all sides. */
typedef enum rs_lighting { RS_LIGHTING_STUDIO, RS_LIGHTING_NONE, RS_LIGHTING_EVEN } rs_lighting;
typedef enum rs_switch { RS_SWITCH_AUTO, RS_SWITCH_ON, RS_SWITCH_OFF } rs_switch;

typedef enum rs_background {
    RS_BACKGROUND_DEFAULT, /* dark grey */
    RS_BACKGROUND_COLOR,
    RS_BACKGROUND_TRANSPARENT,
    RS_BACKGROUND_ENVIRONMENT,
    RS_BACKGROUND_IMAGE
} rs_background;

/* An endless plane, level with the environment, that shows only the shadow on it. */
typedef enum rs_ground { RS_GROUND_NONE, RS_GROUND_UNDER, RS_GROUND_AT_HEIGHT } rs_ground;

enum { RS_DEFAULT_SUN_LUX = 2 }; /* of the program, scene files and Python */

/* Everything about a frame but the scene. */
typedef struct rs_view {
    rs_camera camera;
    uint32_t width, height; /* 1920 and 1080 */
    uint32_t samples;       /* 1, 4 or 8 to a pixel; 4 */
    uint32_t outputs;       /* rs_output bits; colour alone */
    rs_pass pass;
    rs_shading shading;
    rs_cull cull; /* auto follows each material */
    rs_tonemap tonemap;
    float exposure;           /* multiplies light before tone mapping; 1 */
    rs_lighting lighting;     /* the light that surrounds the scene, beside its own lights */
    float lighting_intensity; /* multiplies that light; 1 */
    rs_background background;
    uint8_t background_color[3];       /* sRGB, for RS_BACKGROUND_COLOR */
    bool time_kernels;                 /* fill in rs_frame_report.kernels, at some cost in time */
    bool count_work;                   /* fill in rs_frame_report.work, likewise */
    bool shadows;                      /* from lights, or with none, the studio's key */
    const rs_environment *environment; /* unless NULL, it takes the place of `lighting` */
    float environment_degrees;         /* turns either, counter-clockwise about its own +Y */
    float point_size, line_width;      /* in pixels, up to RS_MAX_STROKE; by the spacing, and 1 */
    rs_occlusion occlusion; /* auto looks for it in large scenes, for as long as that pays */
    const struct rs_backdrop *backdrop; /* for RS_BACKGROUND_IMAGE */
    const struct rs_flow *flow;         /* for RS_OUTPUT_FLOW */
    /* A clipping plane, unless the normal is zero. It keeps the side that the normal points to,
     * and RS_CULL_AUTO then draws both faces. What it cuts away still casts shadows. */
    double clip_point[3], clip_normal[3];
    /* These three change colour and linear light alone; see docs/shape.md. */
    rs_switch ambient_occlusion; /* auto is off */
    rs_switch eye_dome;          /* shades points by depth; auto is for those with no colours */
    bool edges;                  /* draws creases and outlines */
    /* So do these; see docs/shadows.md. */
    bool environment_shadows; /* and those of all lights; it takes the place of ambient occlusion */
    uint32_t shadow_samples;  /* directions of the environment, for those and the ground; 256 */
    rs_ground ground;
    float sun_azimuth, sun_elevation; /* degrees, about the environment's up */
    float sun_lux;                    /* of a white directional light from there; 0 is no sun */
    double ground_height;             /* along that up, for RS_GROUND_AT_HEIGHT */
    uint64_t reserved[7];
} rs_view;

/* Replaces each zero that stands for a fixed default by that default, and checks every field. */
RS_API bool rs_view_resolve(rs_view *view, rs_error *err);

/* ---- Looking into a scene ------------------------------------------------------------------- */

typedef struct rs_scene_info {
    uint64_t triangles;                  /* as drawn: once for each instance, hidden or not */
    uint64_t unique_triangles, vertices; /* as stored */
    uint32_t meshes, instances, materials, images, lights, cameras;
    double bounds_min[3], bounds_max[3]; /* zero for an empty scene */
    uint64_t lines, points; /* as drawn; `triangles` and `unique_triangles` leave them out */
    uint32_t animations, variants;
    /* What the load did without, as it was missing, refused, damaged or too large. */
    uint32_t missing_textures, missing_material_files;
    uint32_t attribute_channels;    /* of rs_scene_set_attribute */
    uint64_t splats, unique_splats; /* Gaussian ones: as drawn, and as stored */
    uint64_t reserved[5];
} rs_scene_info;

/* Its strings are never NULL, and last as long as the scene. */
typedef struct rs_instance_info {
    const char *file, *name, *material;
    uint32_t triangles;
    rs_mesh mesh;
    double transform[16];
    rs_material material_handle;
    bool visible;
    uint64_t splats;
    uint64_t reserved[6];
} rs_instance_info;

/* A mesh before any pose, transform or rs_renderer_set_vertices. Its vertices have the numbers and
 * coordinates of its file or rs_mesh_desc, unused ones too. Meshes that share a list of vertices,
 * as all of an OBJ's do, have the same `positions`. The arrays last as long as the scene. */
typedef struct rs_mesh_info {
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices; /* 3 to each; a line or a point repeats its last */
    const float *positions;  /* 3 to a vertex */
    const float *normals;    /* likewise, or NULL; the first, of a vertex that has several */
    rs_topology topology;
    const double *precise_positions;    /* NULL unless it lies too far from zero for floats */
    uint32_t splat_count, splat_degree; /* a mesh of splats has no vertices or triangles */
    uint64_t reserved[9];
} rs_mesh_info;

RS_API rs_scene_info rs_scene_describe(const rs_scene *scene);
RS_API bool rs_scene_instance(const rs_scene *scene, uint32_t index, rs_instance_info *info,
                              rs_error *err);

/* The box around `count` instances from `first` on, hidden or not, in the current pose and before
 * any rs_renderer_set_vertices. Stray splats are left out. It is zero if they are all empty. */
RS_API bool rs_scene_instance_bounds(const rs_scene *scene, uint32_t first, uint32_t count,
                                     double low[3], double high[3], rs_error *err);

/* The ids of a scene's meshes run from 1 to rs_scene_info.meshes. */
RS_API bool rs_scene_mesh(const rs_scene *scene, rs_mesh mesh, rs_mesh_info *info, rs_error *err);

/* Likewise, those of its materials run to rs_scene_info.materials. Lights count from 0. */
RS_API bool rs_scene_material(const rs_scene *scene, rs_material material, rs_material_desc *desc,
                              rs_error *err);
RS_API bool rs_scene_light(const rs_scene *scene, uint32_t index, rs_light_desc *desc,
                           rs_error *err);

/* A camera of the scene's files, where the current pose has it. `name`, unless NULL, receives its
 * name, which may be empty. */
RS_API bool rs_scene_camera(const rs_scene *scene, uint32_t index, rs_camera *camera,
                            const char **name, rs_error *err);

/* The names of the material variants that its files offer; NULL past the last. */
RS_API const char *rs_scene_variant(const rs_scene *scene, uint32_t index);

/* The names, which may be empty, of the scenes that its glTF files offer; NULL past the last. */
RS_API const char *rs_scene_gltf_scene(const rs_scene *scene, uint32_t index);

/* The files that were read for the scene, buffers and textures too; NULL past the last. */
RS_API const char *rs_scene_file(const rs_scene *scene, uint32_t index);

typedef enum rs_reference_state {
    RS_REFERENCE_READ,
    RS_REFERENCE_MISSING,  /* looked for and not there; each place that was tried is listed */
    RS_REFERENCE_UNUSABLE, /* there, but unreadable, a Git LFS pointer or a damaged image, say */
    RS_REFERENCE_REFUSED,  /* outside the folders that the model may open */
    RS_REFERENCE_UNUSED    /* named but not needed, as an MTL's map_Ks is; it may not exist */
} rs_reference_state;

typedef struct rs_reference_info {
    const char *path; /* lives as long as the scene; may be relative to the working directory */
    rs_reference_state state;
    bool opened; /* or found unreadable. The rest is from before any byte was read; else zero */
    uint64_t size;
    int64_t modified_ns; /* since 1970 */
    uint64_t device, inode;
    uint64_t reserved[4];
} rs_reference_info;

/* Each path that the load depended on or that its files name, once; false past the last. */
RS_API bool rs_scene_reference(const rs_scene *scene, uint32_t index, rs_reference_info *info);

/* The camera and settings that a scene file asks for, with zero for all that it leaves open. */
RS_API rs_view rs_scene_view(const rs_scene *scene);

/* ---- Devices -------------------------------------------------------------------------------- */

typedef enum rs_backend { RS_BACKEND_AUTO, RS_BACKEND_CUDA, RS_BACKEND_CPU } rs_backend;

typedef struct rs_device_info {
    char name[256];
    uint32_t compute_major, compute_minor; /* 0 for the CPU */
    uint32_t processors;                   /* multiprocessors, or the CPU's threads */
    uint64_t memory_bytes;                 /* 0 for the CPU */
    uint64_t reserved[8];
} rs_device_info;

/* The number of CUDA devices. When that is 0, `why_none` says why. */
RS_API uint32_t rs_device_count(rs_error *why_none);
RS_API bool rs_device_describe(uint32_t device, rs_device_info *info, rs_error *err);

/* The cores and the memory that this process may use: the host's, within the calling thread's CPU
 * affinity and the limits of the process's control groups, which are read once. A CPU quota is
 * rounded up to whole cores. Defaults of "one for each core" go by this count. */
RS_API uint32_t rs_core_count(void);
RS_API uint64_t rs_host_memory_bytes(void);

/* ---- Rendering ------------------------------------------------------------------------------ */

typedef struct rs_renderer rs_renderer;

typedef struct rs_renderer_desc {
    rs_backend backend;      /* auto takes the CPU if there is no GPU; one that fails is an error */
    uint32_t device;         /* which GPU */
    uint32_t threads;        /* of the CPU back end; one for each core */
    uint32_t queue_capacity; /* entries that work queues start with; they grow as frames need */
    /* Bytes that the back end may allocate; unlimited. Meshes that do not fit on a GPU, within this
     * or at all, are streamed from page-locked host memory, which does not count. */
    uint64_t memory_limit;
    /* Samples that are drawn at once, at about 24 bytes each. A larger image is drawn in tiles, and
     * more views in several batches. As the memory allows, up to 2^26. */
    uint32_t tile_samples;
    uint64_t reserved[12];
} rs_renderer_desc;

typedef struct rs_renderer_info {
    rs_backend backend; /* never auto */
    rs_device_info device;
    const char *why_cpu; /* why auto took the CPU, else NULL; lasts as long as the renderer */
    uint64_t scene_bytes, frame_bytes; /* the back end's memory, now */
    uint64_t allocations, uploads;     /* of back end memory and of geometry, ever */
    uint64_t peak_bytes;               /* the most that it has held at once */
    uint64_t streamed_bytes;           /* of the scene, which a GPU reads from host memory */
    uint64_t reserved[10];
} rs_renderer_info;

RS_API rs_renderer *rs_renderer_create(const rs_renderer_desc *desc, rs_error *err);
RS_API void rs_renderer_destroy(rs_renderer *renderer); /* accepts NULL */
RS_API rs_renderer_info rs_renderer_describe(const rs_renderer *renderer);

/* Puts a scene on the device in place of the last, unless it is there already. rs_render does
 * this too; call it first to keep that time out of the first frame. */
RS_API bool rs_renderer_upload(rs_renderer *renderer, const rs_scene *scene, rs_error *err);

/* rs_scene_load_many, with meshes and images going to the device while the rest loads. The first
 * frame sends what is left. The callbacks must leave the renderer alone, and it gives up its last
 * scene even on failure. */
RS_API rs_scene *rs_renderer_load(rs_renderer *renderer, const char *const *paths, size_t count,
                                  const rs_load_options *options, rs_error *err);

/* The same, for a renderer that is created meanwhile: CUDA takes longer to start than most files
 * take to load. It gives both a scene and `*renderer`, or neither. */
RS_API rs_scene *rs_renderer_create_and_load(const rs_renderer_desc *desc, rs_renderer **renderer,
                                             const char *const *paths, size_t count,
                                             const rs_load_options *options, rs_error *err);

typedef struct rs_vertices_desc {
    rs_mesh mesh;           /* that rs_scene_make_dynamic has readied */
    uint32_t vertex_count;  /* as rs_scene_mesh gives it */
    const float *positions; /* 3 to a vertex */
    const float *normals;   /* likewise; NULL has the mesh's own follow the positions */
    bool on_device;         /* the arrays are CUDA pointers, on the renderer's GPU */
    void *stream;           /* then, the cudaStream_t whose work they wait for; the default one */
    const double *precise_positions; /* in place of `positions` */
    uint64_t reserved[10];
} rs_vertices_desc;

/* Has this renderer draw a mesh with other vertices from now on, with no new upload. They are
 * numbered and placed as in rs_scene_mesh. The scene's bounds and framing follow the vertices that
 * were set last, while their renderer exists. The arrays have been read on return. A used number
 * that is not finite, or is past 1e30, fails the call and changes nothing. */
RS_API bool rs_renderer_set_vertices(rs_renderer *renderer, const rs_scene *scene,
                                     const rs_vertices_desc *desc, rs_error *err);

/* Draws a frame and waits for it. Its outputs last until the next call. */
RS_API bool rs_render(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                      rs_error *err);

/* The same from each of `count` cameras, which take the place of the view's. They go through the
 * kernels together, and each image equals that of its camera alone. */
RS_API bool rs_render_views(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                            const rs_camera *cameras, uint32_t count, rs_error *err);

/* Enqueues a frame on a cudaStream_t of the renderer's GPU, and returns. NULL is the renderer's own
 * stream; CUDA's default ones are cudaStreamLegacy and cudaStreamPerThread. It draws as
 * rs_render_views, or as rs_render if `cameras` is NULL and `count` 0. All arguments have been read
 * on return. A renderer's frames run in order, whatever their streams. The call may still wait for
 * a new scene, texture or environment, for time_kernels and count_work, or with 4 MB of uploads in
 * flight. On the CPU, the frame is finished on return.
 *
 * If the stream is being captured, the frame goes into that CUDA graph. First draw one like it,
 * with the same scene and environment. Each replay draws the scene and the cameras as they were at
 * the capture into that frame's outputs, in order with the renderer's other frames. While you
 * replay, keep the renderer and set no vertices of that scene. Anything else may change. */
RS_API bool rs_render_async(rs_renderer *renderer, const rs_scene *scene, const rs_view *view,
                            const rs_camera *cameras, uint32_t count, void *stream, rs_error *err);

/* Waits for all frames that were enqueued, and reports any failure of theirs on the device. */
RS_API bool rs_renderer_wait(rs_renderer *renderer, rs_error *err);

/* An output of the last frame, in tightly packed rows, with one view's image after another's. After
 * rs_render_async, `data` is ready for later work on that frame's stream. */
typedef struct rs_buffer {
    const void *data;
    size_t bytes;
    uint32_t width, height;
    bool on_device; /* `data` is a CUDA device pointer */
    uint32_t views;
    bool batch_of_one; /* rs_render_views drew one view, which keeps its first axis in .npy */
    uint32_t channels; /* of RS_OUTPUT_ATTRIBUTE */
    uint64_t reserved[3];
} rs_buffer;

RS_API bool rs_renderer_output(const rs_renderer *renderer, rs_output output, rs_buffer *buffer,
                               rs_error *err);

/* Copies an output to host memory, of which there are `bytes`. */
RS_API bool rs_renderer_read(rs_renderer *renderer, rs_output output, void *destination,
                             size_t bytes, rs_error *err);

/* A frame's outputs, apart from their renderer. They may outlive it, and any thread may use them.
 */
typedef struct rs_outputs rs_outputs;

/* Takes the last frame's outputs away, with no copy. `spent` is NULL, or earlier ones, which are
 * destroyed even on failure: the next frame gets their memory. It does not wait. That frame runs
 * after the streams that were given to rs_outputs_use_on_stream, but after no others. */
RS_API rs_outputs *rs_renderer_take(rs_renderer *renderer, rs_outputs *spent, rs_error *err);
RS_API bool rs_outputs_get(const rs_outputs *outputs, rs_output output, rs_buffer *buffer,
                           rs_error *err);
RS_API bool rs_outputs_read(const rs_outputs *outputs, rs_output output, void *destination,
                            size_t bytes, rs_error *err);
RS_API void rs_outputs_destroy(rs_outputs *outputs); /* accepts NULL; does not wait */

/* Waits for the frame that these are from. Reading and copying them does so too. */
RS_API bool rs_outputs_wait(const rs_outputs *outputs, rs_error *err);

/* Makes a cudaStream_t wait for the frame, and notes that it uses these outputs: their memory is
 * reused or freed only after the work that the stream has when they are destroyed. The stream must
 * last until then or, if it is being captured at that moment, as long as the renderer. NULL is
 * cudaStreamLegacy. A graph that reads outputs does not keep them. On the CPU it does nothing. */
RS_API bool rs_outputs_use_on_stream(rs_outputs *outputs, void *stream, rs_error *err);

/* Copy `count` views of one output, from `first` on: to the host, or within their device. */
RS_API bool rs_outputs_read_views(const rs_outputs *outputs, rs_output output, uint32_t first,
                                  uint32_t count, void *destination, size_t bytes, rs_error *err);
RS_API rs_outputs *rs_outputs_copy_views(const rs_outputs *outputs, rs_output output,
                                         uint32_t first, uint32_t count, rs_error *err);

/* Starts to copy the last frame's colour to the host, and returns at once. The next frame can be
 * drawn while it travels. */
RS_API bool rs_renderer_start_copy(rs_renderer *renderer, rs_error *err);

/* Waits for that copy. Its pixels are in page-locked memory, and last until the next is started. */
RS_API bool rs_renderer_finish_copy(rs_renderer *renderer, rs_buffer *pixels, rs_error *err);

typedef struct rs_save_options {
    double depth_scale;    /* steps of a 16-bit PNG to a scene unit; 1000 */
    uint32_t jpeg_quality; /* 1 to 100; 95 */
    uint64_t reserved[6];
} rs_save_options;

/* Writes an output that is in host memory, on any thread, as the path's extension says: any as
 * NumPy's .npy; floats and ids as OpenEXR's .exr, in a build that has it; colour as .png or .jpg;
 * and depth, normals, the mask and the instances of ids as .png, which fails if a value does not
 * fit. docs/command-line.md has the encodings. With no extension, colour is PNG and the rest .npy.
 * A batch's views get a first axis in .npy, and lie one below another in the rest; 0 views is 1.
 * The file appears whole or not at all, and a failure leaves an existing one as it was. The path
 * "-" is standard output. */
RS_API bool rs_buffer_save(const rs_buffer *buffer, rs_output output, const char *path,
                           const rs_save_options *options, rs_error *err);

/* Whether the path's extension suits the output, and this build. Opens nothing. */
RS_API bool rs_can_save(rs_output output, const char *path, rs_error *err);

/* rs_buffer_save, for an output of the last frame. */
RS_API bool rs_renderer_save(rs_renderer *renderer, rs_output output, const char *path,
                             rs_error *err);

/* Writes any bytes in the same way. */
RS_API bool rs_save_bytes(const void *data, size_t bytes, const char *path, rs_error *err);

/* ---- Timing --------------------------------------------------------------------------------- */

typedef enum rs_stage {
    RS_STAGE_GEOMETRY,
    RS_STAGE_RASTER,
    RS_STAGE_SHADE,
    RS_STAGE_ROP,
    RS_STAGE_COUNT
} rs_stage;

/* The passes of a frame, each of which goes through the stages. */
typedef enum rs_phase {
    RS_PHASE_OPAQUE,       /* with all culling, and the shading of masked surfaces too */
    RS_PHASE_MASKED,       /* the geometry and raster of alpha masks */
    RS_PHASE_TRANSPARENCY, /* its ROP stage shades and blends */
    RS_PHASE_SHADOWS,      /* fitting and drawing their maps */
    RS_PHASE_TRANSMISSION, /* drawing the picture behind transmissive materials */
    RS_PHASE_POSING,       /* skins and morph targets */
    RS_PHASE_SPLATS,       /* culling, binning and blending them */
    RS_PHASE_COUNT,
    RS_PHASE_CAPACITY = 12
} rs_phase;

typedef struct rs_phase_times {
    float ms[RS_PHASE_CAPACITY][RS_STAGE_COUNT];
} rs_phase_times;

typedef struct rs_kernel_time {
    const char *name; /* static; one that ran several times has their sum */
    rs_stage stage;
    float ms;
    uint64_t reserved[2];
} rs_kernel_time;

/* Of those submitted, each is culled for one cause, the first that applies, or is kept. */
typedef struct rs_tally {
    uint64_t submitted;
    uint64_t outside;     /* of the view */
    uint64_t facing_away; /* and one-sided */
    uint64_t no_sample;   /* too small or thin to hold one */
    uint64_t kept;
    uint64_t hidden; /* behind others */
    uint64_t reserved[2];
} rs_tally;

typedef struct rs_work {
    rs_tally clusters;
    rs_tally triangles; /* those of culled clusters count under the cluster's cause */
    /* The kept triangles: drawn by a thread, by a warp or by tiles, or cut at the near plane or
     * the guard band first. */
    uint64_t tiny, medium, large, clipped;
    uint64_t pixels_shaded;    /* that some triangle covers */
    uint64_t fragments_shaded; /* one for each triangle that is visible in each pixel */
    /* Lines and points are culled with their clusters, and are not among the triangles. */
    uint64_t lines_submitted, lines_kept, points_submitted, points_kept;
    uint64_t reserved[6];
} rs_work;

typedef struct rs_frame_report {
    double frame_ms; /* on the device, without upload or read-back; 0 after a GPU's async frame */
    /* With rs_view.time_kernels: every kernel, in order. They last until the next frame. */
    const rs_kernel_time *kernels;
    uint32_t kernel_count;
    rs_work work; /* with rs_view.count_work; of the colour, where that has a run of its own */
    const rs_phase_times *phases; /* the kernels' times again, by phase; they last as long */
    uint64_t reserved[12];
} rs_frame_report;

RS_API rs_frame_report rs_renderer_report(const rs_renderer *renderer); /* of the last frame */

#include "rastrum/costs.h"
#include "rastrum/tensors.h"
#include "rastrum/worlds.h"

#include "rastrum/splats.h" /* after rs_array */

#ifdef __cplusplus
}
#endif

#endif
