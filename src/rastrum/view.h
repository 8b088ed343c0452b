/* Environments, cameras, and the settings of a picture. rastrum.h includes this. */
#ifndef RASTRUM_VIEW_H
#define RASTRUM_VIEW_H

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

#endif
