#include "app/cli/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "app/util/text.h"

typedef struct flag {
    flag_group group;
    const char *name;
    const char *value;      /* as --help shows it; NULL for a switch, which sets only `given` */
    const value_type *type; /* or CHOICE: `value` lists an enum's members in order */
    size_t offset;          /* in options */
    const char *help;
} flag;

#define CHOICE NULL
#define AT(field) offsetof(options, field)

enum { DEFAULT_FRAMES = 100, DEFAULT_FPS = 30, USAGE_WIDTH = 29 };

static const flag flags[FLAG_COUNT] = {
    [FLAG_OUTPUT] = {GROUP_OUTPUTS, "output", "OUT.png", &text_type, AT(paths[OUTPUT_COLOR]),
                     "the picture, or .jpg; - is standard output"},
    [FLAG_DEPTH] = {GROUP_OUTPUTS, "depth", "F.npy", &text_type, AT(paths[OUTPUT_DEPTH]),
                    "float32 HxW along the view axis; or 16-bit .png"},
    [FLAG_NORMALS] = {GROUP_OUTPUTS, "normals", "F.npy", &text_type, AT(paths[OUTPUT_NORMALS]),
                      "float32 HxWx3: in world space; or 16-bit .png"},
    [FLAG_IDS] = {GROUP_OUTPUTS, "ids", "F.npy", &text_type, AT(paths[OUTPUT_IDS]),
                  "int32 HxWx2: instance and triangle; .png: instance + 1"},
    [FLAG_LINEAR] = {GROUP_OUTPUTS, "linear", "F.npy", &text_type, AT(paths[OUTPUT_LINEAR]),
                     "float32 HxWx4: light before tone mapping"},
    [FLAG_ALBEDO] = {GROUP_OUTPUTS, "albedo", "F.npy", &text_type, AT(paths[OUTPUT_ALBEDO]),
                     "float32 HxWx3: the linear base colour"},
    [FLAG_POSITION] = {GROUP_OUTPUTS, "position", "F.npy", &text_type, AT(paths[OUTPUT_POSITION]),
                       "float32 HxWx3: points in world space"},
    [FLAG_UV] = {GROUP_OUTPUTS, "uv", "F.npy", &text_type, AT(paths[OUTPUT_UV]),
                 "float32 HxWx2: texture coordinates"},
    [FLAG_BARYCENTRICS] = {GROUP_OUTPUTS, "barycentrics", "F.npy", &text_type,
                           AT(paths[OUTPUT_BARYCENTRICS]),
                           "float32 HxWx3: weights of the triangle's vertices"},
    [FLAG_ROUGHNESS] = {GROUP_OUTPUTS, "roughness", "F.npy", &text_type,
                        AT(paths[OUTPUT_ROUGHNESS]), "float32 HxW, from 0 to 1"},
    [FLAG_METALLIC] = {GROUP_OUTPUTS, "metallic", "F.npy", &text_type, AT(paths[OUTPUT_METALLIC]),
                       "float32 HxW, from 0 to 1"},
    [FLAG_EMISSION] = {GROUP_OUTPUTS, "emission", "F.npy", &text_type, AT(paths[OUTPUT_EMISSION]),
                       "float32 HxWx3: linear emitted light"},
    [FLAG_MASK] = {GROUP_OUTPUTS, "mask", "F.png", &text_type, AT(paths[OUTPUT_MASK]),
                   "white where there is a surface; or uint8 .npy"},
    [FLAG_MAPPED_NORMALS] = {GROUP_OUTPUTS, "mapped-normals", "F.npy", &text_type,
                             AT(paths[OUTPUT_MAPPED_NORMALS]), "as --normals, with normal maps"},
    [FLAG_CAMERA_NORMALS] = {GROUP_OUTPUTS, "camera-normals", "F.npy", &text_type,
                             AT(paths[OUTPUT_CAMERA_NORMALS]), "as --normals, in camera space"},
    [FLAG_CAMERA_MAPPED_NORMALS] = {GROUP_OUTPUTS, "camera-mapped-normals", "F.npy", &text_type,
                                    AT(paths[OUTPUT_CAMERA_MAPPED_NORMALS]),
                                    "in camera space, with normal maps"},
    [FLAG_FLOW] = {GROUP_OUTPUTS, "flow", "F.npy", &text_type, AT(paths[OUTPUT_FLOW]),
                   "float32 HxWx2: optical flow, in pixels"},
    [FLAG_ATTRIBUTE] = {GROUP_OUTPUTS, "attribute", "F.npy", &text_type,
                        AT(paths[OUTPUT_ATTRIBUTE]),
                        "float32 HxWxC: --vertex-values, interpolated"},
    [FLAG_SAVE_CAMERAS] = {GROUP_OUTPUTS, "save-cameras", "F.json", &text_type, AT(cameras_path),
                           "the cameras (of many views: beside the images)"},
    [FLAG_IMAGES] = {GROUP_OUTPUTS, "frames", "N", &count_type, AT(images),
                     "N frames of animation, to names with {frame:04}"},
    [FLAG_FPS] = {GROUP_OUTPUTS, "fps", "F", &rate_type, AT(fps),
                  "frames to a second (30); alone, all of them"},

    [FLAG_FOLDER] = {GROUP_BATCH, "output", "DIR", &text_type, AT(folder),
                     "the folder for all outputs"},
    [FLAG_OUTPUTS] = {GROUP_BATCH, "outputs", "LIST", &text_type, AT(outputs),
                      "render's outputs, such as color.jpg,depth,mask (color)"},
    [FLAG_FORMAT] = {GROUP_BATCH, "format", "npy|exr|png", CHOICE, AT(format),
                     "of each output but colour that can have it"},
    [FLAG_PHOTO_NAMES] = {GROUP_BATCH, "photo-names",
                          .help = "name files after the photographs of --views"},
    [FLAG_ROOT] = {GROUP_BATCH, "root", "FOLDER", &text_type, AT(root),
                   "name models by their path from here"},
    [FLAG_SHARD] = {GROUP_BATCH, "shard", "I/N", &shard_type, AT(shard),
                    "every Nth model; count I from 0 or from 1"},
    [FLAG_DEVICES] = {GROUP_BATCH, "device", "N,N|all", &devices_type, AT(devices),
                      "which GPUs (0)"},
    [FLAG_JOBS] = {GROUP_BATCH, "jobs", "N", &count_type, AT(jobs),
                   "models in work at once (the cores and two)"},

    [FLAG_VIEWS] = {GROUP_VIEWS, "views", "FILE|FOLDER", &text_type, AT(views_path),
                    "JSON or COLMAP cameras; render: to {view} or {name}"},
    [FLAG_VIEWS_UP] = {GROUP_VIEWS, "views-up", "y|z", CHOICE, AT(views_up),
                       "that file's upward axis; z is turned to y (y)"},
    [FLAG_VIEW] = {GROUP_VIEWS, "view", "N", &index_type, AT(view),
                   "only that view of the file, from 0"},

    [FLAG_TURNTABLE] = {GROUP_SHOTS, "turntable", "N", &count_type, AT(turntable),
                        "N views around; render's names need {view:03}"},
    [FLAG_BLENDER_CAMERAS] = {GROUP_SHOTS, "blender-cameras",
                              .help = "save the cameras with Blender's axes and lens too"},
    [FLAG_FLOW_TO] = {GROUP_SHOTS, "flow-to",
                      "next-frame|previous-frame|next-view|previous-view|SECONDS", &flow_type,
                      AT(flow_to), "where flow leads (the next frame, else view)"},
    [FLAG_VERTEX_VALUES] = {GROUP_SHOTS, "vertex-values", "F.npy", &text_type, AT(values_path),
                            "V or VxC numbers, for the attribute output"},
    [FLAG_NORMALIZE] = {GROUP_SHOTS, "normalize",
                        .help = "fit the scene to a cube from -0.5 to 0.5"},
    [FLAG_DEPTH_SCALE] = {GROUP_SHOTS, "depth-scale", "X", &positive_type, AT(depth_scale),
                          "steps of PNG depth to a scene unit (1000)"},
    [FLAG_QUALITY] = {GROUP_SHOTS, "quality", "N", &percent_type, AT(quality),
                      "of JPEG, from 1 to 100 (95)"},

    [FLAG_FRAMES] = {GROUP_TIMING, "frames", "N", &count_type, AT(frames),
                     "stop after N frames (profile: 100)"},
    [FLAG_ORBIT] = {GROUP_TIMING, "orbit", .help = "circle the camera around its target"},
    [FLAG_PLAY] = {GROUP_TIMING, "play", .help = "play the animation, over and over"},
    [FLAG_JSON_FILE] = {GROUP_TIMING, "json", "FILE", &text_type, AT(json_path),
                        "write the times as JSON; - is standard output"},

    [FLAG_WEB] = {GROUP_WEB, "web", "[PORT]", &port_type, AT(port),
                  "show it in a browser, with no display (a free port)"},
    [FLAG_LISTEN] = {GROUP_WEB, "listen", "ADDRESS", &text_type, AT(listen_address),
                     "where --web listens, unencrypted (127.0.0.1)"},

    [FLAG_SECONDS] = {GROUP_PROFILE, "seconds", "S", &duration_type, AT(seconds),
                      "time frames for this long, in place of --frames"},
    [FLAG_INTERVAL] = {GROUP_PROFILE, "interval", "SECONDS", &duration_type, AT(interval),
                       "split the run into snapshots this long"},
    [FLAG_PASS] = {GROUP_PROFILE, "pass", "full|visibility", CHOICE, AT(pass),
                   "all stages, or geometry and raster (full)"},
    [FLAG_CSV] = {GROUP_PROFILE, "csv", "FILE", &text_type, AT(csv_path),
                  "write a row for each frame"},
    [FLAG_TRACE] = {GROUP_PROFILE, "trace", "FILE", &text_type, AT(trace_path),
                    "write a trace for Chrome or Perfetto"},
    [FLAG_PLOT] = {GROUP_PROFILE, "plot", "FILE.svg", &text_type, AT(plot_path),
                   "plot frame times, stacked by stage"},
    [FLAG_HEAT_MAP] = {GROUP_PROFILE, "heat-map", "FILE.png", &text_type, AT(heat_map_path),
                       "the worst frame's estimated cost by pixel"},
    [FLAG_HTML] = {GROUP_PROFILE, "html", "FILE.html", &text_type, AT(html_path),
                   "the whole report, as one page"},
    [FLAG_BASELINE] = {GROUP_PROFILE, "baseline", "OLD.json", &text_type, AT(baseline_path),
                       "show the change since an earlier --json"},
    [FLAG_THRESHOLD] = {GROUP_PROFILE, "threshold", "PERCENT", &threshold_type, AT(threshold),
                        "exit with 3 if frames are this much slower, beyond noise"},

    [FLAG_JSON] = {GROUP_INFO, "json", .help = "print JSON"},
    [FLAG_INSTANCES] = {GROUP_INFO, "instances", .help = "list each id's file, node and material"},

    [FLAG_MODEL_UP] = {GROUP_LOADING, "model-up", "y|z", CHOICE, AT(model_up),
                       "the files' upward axis; z is turned to y (y)"},
    [FLAG_VARIANT] = {GROUP_LOADING, "variant", "NAME", &text_type, AT(variant),
                      "a material variant of the files"},
    [FLAG_SCENE] = {GROUP_LOADING, "scene", "INDEX|NAME", &text_type, AT(scene_name),
                    "one of a glTF file's scenes (its default)"},
    [FLAG_ALLOW] = {GROUP_LOADING, "allow", "DIR", &text_type, AT(allow),
                    "models may open files here too; repeatable"},
    [FLAG_CONFINE] = {GROUP_LOADING, "confine",
                      .help = "refuse references outside a file's folder"},

    [FLAG_ANIMATION] = {GROUP_ANIMATION, "animation", "INDEX|NAME", &text_type, AT(animation_name),
                        "an animation of the files (0)"},
    [FLAG_TIME] = {GROUP_ANIMATION, "time", "SECONDS", &time_type, AT(time),
                   "pose the scene at this time (the rest pose)"},

    [FLAG_CAMERA] = {GROUP_CAMERA, "camera", "INDEX|NAME", &text_type, AT(camera_name),
                     "a camera of the file"},
    [FLAG_EYE] = {GROUP_CAMERA, "eye", "X,Y,Z", &point_type, AT(camera.eye),
                  "where the camera stands"},
    [FLAG_TARGET] = {GROUP_CAMERA, "target", "X,Y,Z", &point_type, AT(camera.target),
                     "what it looks at (the scene's centre)"},
    [FLAG_UP] = {GROUP_CAMERA, "up", "X,Y,Z", &direction_type, AT(camera.up),
                 "upward; angles and light follow it (0,1,0, or a capture's)"},
    [FLAG_AZIMUTH] = {GROUP_CAMERA, "azimuth", "DEGREES", &azimuth_type, AT(azimuth),
                      "frame the scene from +Z towards +X (25)"},
    [FLAG_ELEVATION] = {GROUP_CAMERA, "elevation", "DEGREES", &elevation_type, AT(elevation),
                        "frame the scene from above (15)"},
    [FLAG_FOV] = {GROUP_CAMERA, "fov", "DEGREES", &fov_type, AT(camera.fov_degrees),
                  "vertical field of view (45)"},
    [FLAG_ORTHO] = {GROUP_CAMERA, "ortho", "HEIGHT", &positive_type, AT(camera.ortho_height),
                    "orthographic, this high in scene units"},
    [FLAG_FISHEYE] = {GROUP_CAMERA, "fisheye", "DEGREES", &fisheye_type, AT(fisheye_degrees),
                      "a fisheye with this vertical field of view"},
    [FLAG_PANORAMA] = {GROUP_CAMERA, "panorama", .help = "all directions, equirectangular"},
    [FLAG_LENS] = {GROUP_CAMERA, "lens", "MODEL", &lens_type, AT(lens.model),
                   "pinhole, opencv, fisheye or another model"},
    [FLAG_DISTORTION] = {GROUP_CAMERA, "distortion", "K1,K2,...", &numbers_type, AT(distortion),
                         "its parameters; alone, OpenCV's k1,k2,p1,p2,k3"},
    [FLAG_RAY_DEPTH] = {GROUP_CAMERA, "ray-depth",
                        .help = "depth along each pixel's ray, not the view axis"},
    [FLAG_NEAR] = {GROUP_CAMERA, "near", "D", &positive_type, AT(camera.near_distance),
                   "the near plane (automatic)"},
    [FLAG_FAR] = {GROUP_CAMERA, "far", "D", &positive_type, AT(camera.far_distance),
                  "the far plane (none)"},

    [FLAG_SIZE] = {GROUP_PICTURE, "size", "WxH", &size_type, AT(size),
                   "pixels (1920x1080; view: 1280x720)"},
    [FLAG_SAMPLES] = {GROUP_PICTURE, "samples", "1|4|8", &sample_type, AT(samples),
                      "samples to a pixel (4)"},
    [FLAG_SHADING] = {GROUP_PICTURE, "shading", "pbr|unlit|normals|depth|ids|wireframe|overdraw",
                      CHOICE, AT(shading), "lit materials, or a diagnostic picture (pbr)"},
    [FLAG_ENV] = {GROUP_PICTURE, "env", "FILE|studio|even|none", &environment_type, AT(environment),
                  "the light around the scene; .hdr or .exr (studio)"},
    [FLAG_ENV_ROTATION] = {GROUP_PICTURE, "env-rotation", "DEGREES", &azimuth_type,
                           AT(environment_degrees), "turns it counter-clockwise from above (0)"},
    [FLAG_ENV_UP] = {GROUP_PICTURE, "env-up", "X,Y,Z", &direction_type, AT(camera.environment_up),
                     "where its top is (as --up)"},
    [FLAG_ENV_INTENSITY] = {GROUP_PICTURE, "env-intensity", "X", &positive_type,
                            AT(environment_intensity), "multiplies it (1)"},
    [FLAG_SUN] = {GROUP_PICTURE, "sun", "AZIMUTH,ELEVATION[,LUX]", &sun_type, AT(sun),
                  "adds a sun, of 2 lux unless given; or none"},
    [FLAG_SHADOWS] = {GROUP_PICTURE, "shadows",
                      .help = "lights cast shadows; with none, the studio's key does"},
    [FLAG_ENV_SHADOWS] = {GROUP_PICTURE, "env-shadows",
                          .help = "the environment does too; slower, for final images"},
    [FLAG_NO_SHADOWS] = {GROUP_PICTURE, "no-shadows",
                         .help = "neither do, whatever a scene file says"},
    [FLAG_SHADOW_SAMPLES] = {GROUP_PICTURE, "shadow-samples", "N", &shadow_sample_type,
                             AT(shadow_samples),
                             "directions that the environment casts from (256)"},
    [FLAG_GROUND] = {GROUP_PICTURE, "ground", .help = "an unseen ground catches a soft shadow"},
    [FLAG_GROUND_HEIGHT] = {GROUP_PICTURE, "ground-height", "H", &height_type, AT(ground_height),
                            "the same, at this height (under the scene)"},
    [FLAG_NO_GROUND] = {GROUP_PICTURE, "no-ground", .help = "none, whatever a scene file says"},
    [FLAG_AO] = {GROUP_PICTURE, "ao",
                 .help = "ambient occlusion darkens hollows (on in the studio)"},
    [FLAG_NO_AO] = {GROUP_PICTURE, "no-ao", .help = "no ambient occlusion"},
    [FLAG_EDGES] = {GROUP_PICTURE, "edges", .help = "draw creases and outlines"},
    [FLAG_NO_EDGES] = {GROUP_PICTURE, "no-edges", .help = "do not, whatever a scene file says"},
    [FLAG_EYE_DOME] = {GROUP_PICTURE, "eye-dome",
                       .help = "shade all points by depth (those with no colours)"},
    [FLAG_NO_EYE_DOME] = {GROUP_PICTURE, "no-eye-dome", .help = "shade none of them"},
    [FLAG_BACKGROUND] = {GROUP_PICTURE, "background", "COLOUR|PHOTO", &background_type,
                         AT(background), "'#RRGGBB', transparent, env or a file (dark grey)"},
    [FLAG_HIDE] = {GROUP_PICTURE, "hide", "ID|NAME", &text_type, AT(hide),
                   "instances to leave out; repeatable"},
    [FLAG_TONEMAP] = {GROUP_PICTURE, "tonemap", "auto|aces|none|neutral", CHOICE, AT(tonemap),
                      "tone mapping (auto: neutral if anything is lit)"},
    [FLAG_CLIP] = {GROUP_PICTURE, "clip", "X,Y,Z,NX,NY,NZ", &plane_type, AT(clip),
                   "cut away what is behind a point and normal"},
    [FLAG_EXPOSURE] = {GROUP_PICTURE, "exposure", "X", &positive_type, AT(exposure),
                       "multiplies light before tone mapping (1)"},
    [FLAG_OCCLUSION] = {GROUP_PICTURE, "occlusion", "auto|on|off", CHOICE, AT(occlusion),
                        "skip hidden geometry; the picture is the same (auto: where it pays)"},
    [FLAG_CULL] = {GROUP_PICTURE, "cull", "auto|back|none", CHOICE, AT(cull),
                   "faces to drop (auto: as the material says)"},
    [FLAG_POINT_SIZE] = {GROUP_PICTURE, "point-size", "PIXELS", &stroke_type, AT(point_size),
                         "how wide points are drawn (by their spacing)"},
    [FLAG_LINE_WIDTH] = {GROUP_PICTURE, "line-width", "PIXELS", &stroke_type, AT(line_width),
                         "how wide lines and edges are drawn (1)"},

    [FLAG_BACKEND] = {GROUP_DEVICE, "backend", "auto|cuda|cpu", CHOICE, AT(backend),
                      "what draws (auto: a GPU if there is one)"},
    [FLAG_THREADS] = {GROUP_DEVICE, "threads", "N", &count_type, AT(threads),
                      "threads of the CPU back end (one a core)"},
    [FLAG_MEMORY_LIMIT] = {GROUP_DEVICE, "memory-limit", "MIB", &count_type, AT(memory_limit),
                           "device memory for each renderer (all)"},
    [FLAG_DEVICE] = {GROUP_GPU, "device", "N", &index_type, AT(device), "which GPU (0)"},
};

static const char *const group_titles[GROUP_COUNT] = {
    [GROUP_OUTPUTS] = "Outputs of render (float32 and int32 can be .exr too)",
    [GROUP_BATCH] = "Flags of batch",
    [GROUP_VIEWS] = "Flags of render, batch and profile",
    [GROUP_SHOTS] = "Flags of render and batch",
    [GROUP_TIMING] = "Flags of view and profile",
    [GROUP_WEB] = "Flags of view",
    [GROUP_PROFILE] = "Flags of profile",
    [GROUP_INFO] = "Flags of info",
    [GROUP_LOADING] = "Loading",
    [GROUP_ANIMATION] = "Animation",
    [GROUP_CAMERA] = "Camera",
    [GROUP_PICTURE] = "Picture",
    [GROUP_DEVICE] = "Device"};

/* Pairs of flags that decide the same thing. */
static const flag_id conflicts[][2] = {
    {FLAG_FRAMES, FLAG_SECONDS},  {FLAG_FOV, FLAG_ORTHO},        {FLAG_EYE, FLAG_AZIMUTH},
    {FLAG_EYE, FLAG_ELEVATION},   {FLAG_CAMERA, FLAG_AZIMUTH},   {FLAG_CAMERA, FLAG_ELEVATION},
    {FLAG_VIEWS, FLAG_TURNTABLE}, {FLAG_VIEWS, FLAG_CAMERA},     {FLAG_VIEWS, FLAG_EYE},
    {FLAG_VIEWS, FLAG_TARGET},    {FLAG_VIEWS, FLAG_UP},         {FLAG_VIEWS, FLAG_AZIMUTH},
    {FLAG_VIEWS, FLAG_ELEVATION}, {FLAG_VIEWS, FLAG_FOV},        {FLAG_VIEWS, FLAG_ORTHO},
    {FLAG_VIEWS, FLAG_FISHEYE},   {FLAG_VIEWS, FLAG_PANORAMA},   {FLAG_FISHEYE, FLAG_FOV},
    {FLAG_FISHEYE, FLAG_ORTHO},   {FLAG_FISHEYE, FLAG_LENS},     {FLAG_FISHEYE, FLAG_PANORAMA},
    {FLAG_PANORAMA, FLAG_FOV},    {FLAG_PANORAMA, FLAG_ORTHO},   {FLAG_PANORAMA, FLAG_LENS},
    {FLAG_ORTHO, FLAG_LENS},      {FLAG_ORTHO, FLAG_DISTORTION}, {FLAG_VIEWS, FLAG_ORBIT}};

/* What getopt_long returns. A long flag gives FIRST_FLAG plus its id. */
enum { FILE_ARGUMENT = 1, MISSING_VALUE = ':', FIRST_FLAG = 256 };

bool options_in_groups(flag_id id, unsigned groups) {
    return groups >> flags[id].group & 1;
}

/* `list` is zeroed, and has room for every flag, --help and the terminator. */
static void list_long_flags(unsigned groups, struct option *list) {
    for (flag_id id = 0; id < FLAG_COUNT; id++)
        if (options_in_groups(id, groups))
            *list++ = (struct option){.name = flags[id].name,
                                      .has_arg = id == FLAG_WEB    ? optional_argument
                                                 : flags[id].value ? required_argument
                                                                   : no_argument,
                                      .val = FIRST_FLAG + (int)id};
    *list = (struct option){.name = "help", .val = 'h'};
}

static bool spells(const char *typed, flag_id id) {
    const size_t length = strlen(flags[id].name);
    return strcspn(typed, "=") == length + 2 && strncmp(typed, "--", 2) == 0 &&
           strncmp(typed + 2, flags[id].name, length) == 0;
}

static bool refuse_flag(const char *typed, const char *command, unsigned groups) {
    bool of_another_command = strncmp(typed, "-o", 2) == 0;
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (!spells(typed, id)) continue;
        if (options_in_groups(id, groups)) return fail("--%s takes no value", flags[id].name);
        of_another_command = true;
    }
    return fail("%s %s; see 'rastrum %s --help'", typed,
                of_another_command ? "does not apply to this command" : "is an unknown flag",
                command);
}

/* The last of the two wins. */
static const flag_id opposites[][2] = {{FLAG_SHADOWS, FLAG_NO_SHADOWS},
                                       {FLAG_ENV_SHADOWS, FLAG_NO_SHADOWS},
                                       {FLAG_GROUND, FLAG_NO_GROUND},
                                       {FLAG_GROUND_HEIGHT, FLAG_NO_GROUND},
                                       {FLAG_AO, FLAG_NO_AO},
                                       {FLAG_EDGES, FLAG_NO_EDGES},
                                       {FLAG_EYE_DOME, FLAG_NO_EYE_DOME}};

static bool set_flag(options *opts, flag_id id, const char *text) {
    const flag *entry = &flags[id];
    opts->given[id] = true;
    opts->typed[id] = entry->value ? text : NULL;
    for (size_t i = 0; i < sizeof opposites / sizeof *opposites; i++)
        for (int side = 0; side < 2; side++)
            if (id == opposites[i][side]) opts->given[opposites[i][!side]] = false;
    if (!entry->value || !text) return true;
    if (strncmp(text, "--", 2) == 0)
        return fail("--%s needs a value before %s: %s", entry->name, text, entry->value);
    void *field = (char *)opts + entry->offset;
    if (id == FLAG_ALLOW || id == FLAG_HIDE) {
        text_list *list = field;
        if (list->count == MAX_REPEATS)
            return fail("--%s is given more than %d times; %s", entry->name, MAX_REPEATS,
                        id == FLAG_ALLOW ? "name a folder that holds the others"
                                         : "list ids with commas, as in 3,5,8-12");
        field = (void *)&list->items[list->count++];
    }
    if (entry->type ? entry->type->parse(text, field) : parse_choice(text, entry->value, field))
        return true;
    return fail("--%s cannot be '%s'; use %s", entry->name, text,
                entry->type ? entry->type->expected : entry->value);
}

/* getopt_long finds an optional value only after "=". A number as the next word is one too. */
static void take_port(int argc, char **argv) {
    if (!optarg && optind < argc && *argv[optind] &&
        !argv[optind][strspn(argv[optind], "0123456789")])
        optarg = argv[optind++];
}

/* An abbreviation, which getopt_long accepts, is refused: a later flag could make it ambiguous. */
static bool take_flag(options *opts, int code, const char *typed, const char *command,
                      unsigned groups) {
    const int which = code == MISSING_VALUE ? optopt : code;
    const flag_id output = groups & GROUP(BATCH) ? FLAG_FOLDER : FLAG_OUTPUT;
    const flag_id id = which >= FIRST_FLAG ? (flag_id)(which - FIRST_FLAG) : output;
    const bool known =
        which == 'o' ? options_in_groups(id, groups) : code != '?' && spells(typed, id);
    if (!known) return refuse_flag(typed, command, groups);
    if (code == MISSING_VALUE) return fail("%s needs a value: %s", typed, flags[id].value);
    return set_flag(opts, id, optarg);
}

static bool check_conflicts(const options *opts) {
    for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++)
        if (opts->given[conflicts[i][0]] && opts->given[conflicts[i][1]])
            return fail("--%s and --%s cannot be used together", flags[conflicts[i][0]].name,
                        flags[conflicts[i][1]].name);
    for (flag_id id = FLAG_VIEWS_UP; id <= FLAG_VIEW; id++)
        if (opts->given[id] && !opts->views_path) return fail("--%s needs --views", flags[id].name);
    return true;
}

static bool assemble_lens(options *opts) {
    rs_lens *lens = &opts->lens;
    if (opts->given[FLAG_DISTORTION] && !opts->given[FLAG_LENS]) lens->model = RS_LENS_OPENCV;
    if (opts->given[FLAG_FISHEYE]) lens->model = RS_LENS_FISHEYE;
    if (opts->given[FLAG_PANORAMA]) lens->model = RS_LENS_EQUIRECTANGULAR;
    memcpy(lens->parameters, opts->distortion.values, sizeof lens->parameters);
    uint32_t count = 0;
    const char *model = rs_lens_model_name(lens->model, &count);
    return opts->distortion.count <= count ||
           fail("the lens %s has %u parameters, and --distortion gives %u", model, count,
                opts->distortion.count);
}

bool options_parse(int argc, char **argv, unsigned groups, options *opts) {
    struct option long_flags[FLAG_COUNT + 2] = {0};
    list_long_flags(groups, long_flags);
    char **files = argv + 1; /* gathered over arguments that were already read */
    *opts = (options){.files = (const char *const *)files,
                      .frames = DEFAULT_FRAMES,
                      .fps = DEFAULT_FPS,
                      .shard = {0, 1},
                      .azimuth = RS_DEFAULT_AZIMUTH,
                      .elevation = RS_DEFAULT_ELEVATION};

    optind = 1;
    while (!opts->help) {
        const char *typed = argv[optind];
        const int code = getopt_long(argc, argv, "-:ho:", long_flags, NULL);
        if (code == -1) break;
        if (code == FIRST_FLAG + FLAG_WEB) take_port(argc, argv);
        if (code == FILE_ARGUMENT)
            files[opts->file_count++] = optarg;
        else if (code == 'h')
            opts->help = true;
        else if (!take_flag(opts, code, typed, argv[0], groups))
            return false;
    }
    while (optind < argc) files[opts->file_count++] = argv[optind++]; /* those after "--" */
    return opts->help || (check_conflicts(opts) && assemble_lens(opts));
}

rs_load_options options_for_loading(const options *opts) {
    return (rs_load_options){.variant = opts->variant,
                             .scene = opts->scene_name,
                             .confine = opts->given[FLAG_CONFINE],
                             .allow = opts->allow.items,
                             .allow_count = opts->allow.count};
}

const char *options_flag_name(flag_id id) {
    return flags[id].name;
}

const char *options_choice_name(flag_id id, uint32_t index, size_t *length) {
    const char *name = flags[id].value;
    for (; index > 0 && strchr(name, '|'); index--) name += strcspn(name, "|") + 1;
    *length = strcspn(name, "|");
    return name;
}

void options_print_help(unsigned groups) {
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (!options_in_groups(id, groups)) continue;
        const flag *entry = &flags[id];
        if (group_titles[entry->group] && (id == 0 || entry->group != flags[id - 1].group))
            printf("\n%s:\n", group_titles[entry->group]);
        char usage[80];
        (void)snprintf(usage, sizeof usage, "%s--%s %s",
                       id == FLAG_OUTPUT || id == FLAG_FOLDER ? "-o, " : "", entry->name,
                       entry->value ? entry->value : "");
        const bool fits = strlen(usage) < USAGE_WIDTH;
        if (!fits) printf("  %s\n", usage);
        printf("  %-*s%s\n", USAGE_WIDTH, fits ? usage : "", entry->help);
    }
}
