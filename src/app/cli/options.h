/* The command line, parsed. */
#ifndef RASTRUM_APP_CLI_OPTIONS_H
#define RASTRUM_APP_CLI_OPTIONS_H

#include "app/cli/outputs.h"
#include "app/cli/values.h"

/* In the order of --help. */
typedef enum flag_id {
    FLAG_OUTPUT,
    FLAG_DEPTH,
    FLAG_NORMALS,
    FLAG_IDS,
    FLAG_LINEAR,
    FLAG_ALBEDO,
    FLAG_POSITION,
    FLAG_UV,
    FLAG_BARYCENTRICS,
    FLAG_ROUGHNESS,
    FLAG_METALLIC,
    FLAG_EMISSION,
    FLAG_MASK,
    FLAG_MAPPED_NORMALS,
    FLAG_CAMERA_NORMALS,
    FLAG_CAMERA_MAPPED_NORMALS,
    FLAG_FLOW,
    FLAG_ATTRIBUTE,
    FLAG_SAVE_CAMERAS,
    FLAG_IMAGES,
    FLAG_FPS,
    FLAG_FOLDER,
    FLAG_OUTPUTS,
    FLAG_FORMAT,
    FLAG_PHOTO_NAMES,
    FLAG_ROOT,
    FLAG_SHARD,
    FLAG_DEVICES,
    FLAG_JOBS,
    FLAG_VIEWS,
    FLAG_VIEWS_UP,
    FLAG_VIEW,
    FLAG_TURNTABLE,
    FLAG_BLENDER_CAMERAS,
    FLAG_FLOW_TO,
    FLAG_VERTEX_VALUES,
    FLAG_NORMALIZE,
    FLAG_DEPTH_SCALE,
    FLAG_QUALITY,
    FLAG_FRAMES,
    FLAG_ORBIT,
    FLAG_PLAY,
    FLAG_JSON_FILE,
    FLAG_WEB,
    FLAG_LISTEN,
    FLAG_SECONDS,
    FLAG_INTERVAL,
    FLAG_PASS,
    FLAG_CSV,
    FLAG_TRACE,
    FLAG_PLOT,
    FLAG_HEAT_MAP,
    FLAG_HTML,
    FLAG_BASELINE,
    FLAG_THRESHOLD,
    FLAG_JSON,
    FLAG_INSTANCES,
    FLAG_MODEL_UP,
    FLAG_VARIANT,
    FLAG_SCENE,
    FLAG_ALLOW,
    FLAG_CONFINE,
    FLAG_ANIMATION,
    FLAG_TIME,
    FLAG_CAMERA,
    FLAG_EYE,
    FLAG_TARGET,
    FLAG_UP,
    FLAG_AZIMUTH,
    FLAG_ELEVATION,
    FLAG_FOV,
    FLAG_ORTHO,
    FLAG_FISHEYE,
    FLAG_PANORAMA,
    FLAG_LENS,
    FLAG_DISTORTION,
    FLAG_RAY_DEPTH,
    FLAG_NEAR,
    FLAG_FAR,
    FLAG_SIZE,
    FLAG_SAMPLES,
    FLAG_SHADING,
    FLAG_ENV,
    FLAG_ENV_ROTATION,
    FLAG_ENV_UP,
    FLAG_ENV_INTENSITY,
    FLAG_SUN,
    FLAG_SHADOWS,
    FLAG_ENV_SHADOWS,
    FLAG_NO_SHADOWS,
    FLAG_SHADOW_SAMPLES,
    FLAG_GROUND,
    FLAG_GROUND_HEIGHT,
    FLAG_NO_GROUND,
    FLAG_AO,
    FLAG_NO_AO,
    FLAG_EDGES,
    FLAG_NO_EDGES,
    FLAG_EYE_DOME,
    FLAG_NO_EYE_DOME,
    FLAG_BACKGROUND,
    FLAG_HIDE,
    FLAG_CLIP,
    FLAG_TONEMAP,
    FLAG_EXPOSURE,
    FLAG_CULL,
    FLAG_OCCLUSION,
    FLAG_POINT_SIZE,
    FLAG_LINE_WIDTH,
    FLAG_BACKEND,
    FLAG_THREADS,
    FLAG_MEMORY_LIMIT,
    FLAG_DEVICE,
    FLAG_COUNT
} flag_id;

/* A command takes whole groups of flags. A set of groups has the bit GROUP(name) for each. */
typedef enum flag_group {
    GROUP_OUTPUTS,
    GROUP_BATCH,
    GROUP_VIEWS,
    GROUP_SHOTS,
    GROUP_TIMING,
    GROUP_WEB,
    GROUP_PROFILE,
    GROUP_INFO,
    GROUP_LOADING,
    GROUP_ANIMATION,
    GROUP_CAMERA,
    GROUP_PICTURE,
    GROUP_DEVICE,
    GROUP_GPU, /* one of them, where batch takes several */
    GROUP_COUNT
} flag_group;

#define GROUP(name) (1U << GROUP_##name)
#define DRAWING_GROUPS                                                                             \
    (GROUP(LOADING) | GROUP(ANIMATION) | GROUP(CAMERA) | GROUP(PICTURE) | GROUP(DEVICE) |          \
     GROUP(GPU))
#define VIEW_GROUPS (GROUP(TIMING) | DRAWING_GROUPS)

typedef enum up_axis { UP_AXIS_Y, UP_AXIS_Z } up_axis;

enum { MAX_REPEATS = 256 };

/* Every value of a flag that can be repeated, where `typed` has the last. */
typedef struct text_list {
    const char *items[MAX_REPEATS];
    size_t count;
} text_list;

typedef struct options {
    const char *const *files;
    size_t file_count;
    bool help;
    bool given[FLAG_COUNT];
    const char *typed[FLAG_COUNT]; /* the values of those that have one */

    const char *paths[OUTPUT_COUNT], *cameras_path, *views_path, *values_path, *json_path;
    const char *csv_path, *trace_path, *plot_path, *heat_map_path, *html_path, *baseline_path;
    uint32_t frames, images, turntable, view, quality;
    double seconds, interval, fps, time, depth_scale, threshold;
    flow_value flow_to;
    uint32_t model_up, views_up; /* each an up_axis */
    const char *variant, *scene_name, *animation_name, *camera_name;
    text_list allow, hide;
    rs_camera camera;
    rs_lens lens; /* of all the flags that choose one */
    number_list distortion;
    double fisheye_degrees;
    double azimuth, elevation, exposure, point_size, line_width;
    double clip[2][3]; /* a point and a normal */
    environment_value environment;
    double environment_degrees, environment_intensity;
    sun_value sun;
    double ground_height;
    uint32_t size[2], samples, shadow_samples;
    background_value background;
    uint32_t pass, shading, tonemap, cull, occlusion, backend; /* values of rastrum.h's enums */
    uint32_t device, threads;

    uint32_t port;
    const char *listen_address;

    const char *folder, *outputs, *root;
    uint32_t format, shard[2], jobs, memory_limit;
    device_list devices;
} options;

/* Parses the arguments of the command argv[0], which takes the flags of `groups`. Reports wrong
 * usage. It reorders `argv`, and `opts` points into it. */
bool options_parse(int argc, char **argv, unsigned groups, options *opts);

/* What the loading flags ask of the library. It points into `opts`. */
rs_load_options options_for_loading(const options *opts);

bool options_in_groups(flag_id id, unsigned groups);
const char *options_flag_name(flag_id id);

/* The word, `length` bytes long, that selects the value `index` of a flag such as --shading. */
const char *options_choice_name(flag_id id, uint32_t index, size_t *length);

void options_print_help(unsigned groups);

#endif
