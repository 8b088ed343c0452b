/* The animations, cameras and lights of FBX files, which are in centimetres here. */
#include "io/reader.h"
#include "support/fbx_writer.h"
#include "support/invariants.h"
#include "support/poses.h"

/* ---- Writing -------------------------------------------------------------------------------- */

typedef struct connection {
    int child, parent;
    const char *property;
} connection;

static fbx_writer file, *const w = &file;
static connection links[128];
static int link_count, last_id;

static void begin(uint32_t version) {
    link_count = last_id = 0;
    fbx_begin(w, version, 1);
    fbx_record(w, "Objects", "{");
}

static void join(int child, int parent, const char *property) {
    links[link_count++] = (connection){child, parent, property};
}

/* Leaves the object's record open. A parent of -1 is none. */
static int object(const char *kind, const char *name, const char *subclass, int parent,
                  const char *property) {
    fbx_record(w, kind, "LSS{", ++last_id, name, subclass);
    if (parent >= 0) join(last_id, parent, property);
    return last_id;
}

static const char *save(void) {
    fbx_close(w);
    fbx_record(w, "Connections", "{");
    for (const connection *l = links; l < links + link_count; l++)
        fbx_record(w, "C", l->property ? "SLLS" : "SLL", l->property ? "OP" : "OO", l->child,
                   l->parent, l->property);
    fbx_close(w);
    return fbx_save(w, "moving.fbx");
}

typedef struct setting {
    const char *name, *type;
    double values[3];
} setting;

#define SETTINGS(...) ((const setting[]){__VA_ARGS__, {0}})
#define VECTOR(name, x, y, z)                                                                      \
    {                                                                                              \
        name, "Vector3D", {                                                                        \
            x, y, z                                                                                \
        }                                                                                          \
    }
#define NUMBER(name, value)                                                                        \
    {                                                                                              \
        name, "Number", {                                                                          \
            value                                                                                  \
        }                                                                                          \
    }
#define CHOICE(name, value)                                                                        \
    {                                                                                              \
        name, "enum", {                                                                            \
            value                                                                                  \
        }                                                                                          \
    }

/* Ends the object that is open. */
static void end_with(const setting *settings) {
    fbx_record(w, "Properties70", "{");
    for (const setting *s = settings; s && s->name; s++) {
        if (*s->type == 'e')
            fbx_record(w, "P", "SSSSI", s->name, s->type, "", "", (int)s->values[0]);
        else
            fbx_record(w, "P", *s->type == 'V' ? "SSSSFFF" : "SSSSF", s->name, s->type, "", "A",
                       s->values[0], s->values[1], s->values[2]);
    }
    fbx_close(w);
    fbx_close(w);
}

static int node(const char *name, const char *subclass, int parent, const setting *settings) {
    const int id = object("Model", name, subclass, parent, NULL);
    fbx_record(w, "Version", "I", 232);
    end_with(settings);
    return id;
}

/* Triangles whose corners are the vertices in order. Leaves the record open. */
static int triangles(int owner, int count, const double *positions) {
    const int id = object("Geometry", "shape", "Mesh", owner, NULL);
    fbx_record(w, "Vertices", "d", 9 * count, positions);
    fbx_record(w, "PolygonVertexIndex", "i", 3 * count, (double[]){0, 1, -3, 3, 4, -6});
    return id;
}

static void add_triangle(int owner) {
    triangles(owner, 1, (double[]){0, 0, 0, 100, 0, 0, 0, 100, 0});
    fbx_close(w);
}

/* Returns its layer. */
static int take(const char *name) {
    const int stack = object("AnimationStack", name, "", -1, NULL);
    end_with(NULL);
    const int layer = object("AnimationLayer", "layer", "", stack, NULL);
    end_with(NULL);
    return layer;
}

static void curve(int owner, const char *part, double from, double to, double seconds) {
    object("AnimationCurve", "curve", "", owner, part);
    fbx_record(w, "KeyTime", "l", 2, (double[]){0, 46186158000.0 * seconds});
    fbx_record(w, "KeyValueFloat", "f", 2, (double[]){from, to});
    fbx_close(w);
}

static int curves(int layer, int target, const char *property) {
    const int id = object("AnimationCurveNode", "curves", "", layer, NULL);
    end_with(NULL);
    join(id, target, property);
    return id;
}

/* From one vector to another in a second. */
static void drive(int layer, int target, const char *property, const double ends[6]) {
    static const char *const parts[] = {"d|X", "d|Y", "d|Z"};
    const int owner = curves(layer, target, property);
    for (int i = 0; i < 3; i++) curve(owner, parts[i], ends[i], ends[3 + i], 1);
}

/* ---- A character ---------------------------------------------------------------------------- */

/* The bone was bound at (0, y, 0), and turned a quarter about z. */
static void cluster(int skin, int bone, double y, const double *vertices, const double *weights) {
    const int id = object("Deformer", "cluster", "Cluster", skin, NULL);
    fbx_record(w, "Indexes", "i", 2, vertices);
    fbx_record(w, "Weights", "d", 2, weights);
    fbx_record(w, "Transform", "d", 16,
               (double[]){0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, -y, 0, 0, 1});
    fbx_record(w, "TransformLink", "d", 16,
               (double[]){0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, y, 0, 1});
    fbx_close(w);
    join(bone, id, NULL);
}

static void add_blue_texture(int owner) {
    const int material = object("Material", "paint", "", owner, NULL);
    fbx_record(w, "ShadingModel", "S", "lambert");
    fbx_close(w);
    const int texture = object("Texture", "texture", "", material, "DiffuseColor");
    fbx_record(w, "RelativeFilename", "S", "blue.tga");
    fbx_close(w);
    object("Video", "video", "Clip", texture, NULL);
    fbx_record(w, "RelativeFilename", "S", "blue.tga");
    fbx_record(w, "Content", "R", 21,
               (char[]){[2] = 2, [12] = 1, [14] = 1, [16] = 24, [18] = -1, [20] = 0});
    fbx_close(w);
}

static void use_first_material(void) {
    fbx_record(w, "LayerElementMaterial", "I{", 0);
    fbx_record(w, "MappingInformationType", "S", "AllSame");
    fbx_record(w, "ReferenceInformationType", "S", "IndexToDirect");
    fbx_record(w, "Materials", "i", 1, (double[]){0});
    fbx_close(w);
    fbx_record(w, "Layer", "I{", 0);
    fbx_record(w, "LayerElement", "{");
    fbx_record(w, "Type", "S", "LayerElementMaterial");
    fbx_record(w, "TypedIndex", "I", 0);
    fbx_close(w);
    fbx_close(w);
}

/* As Mixamo's: binary, with pre-rotations, an empty take and an embedded texture. The hips are at
 * y = 100 and the spine at 150. The hips walk 200 along z as the spine bends a quarter about z. */
static void add_character(void) {
    const int hips =
        node("mixamorig:Hips", "LimbNode", 0,
             SETTINGS(VECTOR("Lcl Translation", 0, 100, 0), VECTOR("PreRotation", 0, 0, 60),
                      VECTOR("Lcl Rotation", 0, 0, 30)));
    const int spine =
        node("mixamorig:Spine", "LimbNode", hips,
             SETTINGS(VECTOR("Lcl Translation", 50, 0, 0), VECTOR("PreRotation", 0, 0, 20),
                      VECTOR("Lcl Rotation", 0, 0, -20)));
    const int body = node("Body", "Mesh", 0, NULL);
    const int shape = triangles(body, 1, (double[]){10, 100, 0, 10, 150, 0, 0, 200, 0});
    use_first_material();
    fbx_close(w);
    add_blue_texture(body);
    const int skin = object("Deformer", "skin", "Skin", shape, NULL);
    end_with(NULL);
    cluster(skin, hips, 100, (double[]){0, 1}, (double[]){1, 0.25});
    cluster(skin, spine, 150, (double[]){1, 2}, (double[]){0.75, 1});
    take("Take 001");
    const int layer = take("mixamo.com");
    drive(layer, hips, "Lcl Translation", (double[]){0, 100, 0, 0, 100, 200});
    drive(layer, spine, "Lcl Rotation", (double[]){0, 0, -20, 0, 0, 70});
}

static const char *write_character(uint32_t version) {
    begin(version);
    add_character();
    return save();
}

static void a_mixamo_character_plays(void **state) {
    (void)state;
    for (uint32_t version = 7400; version <= 7500; version += 100) {
        rs_scene *scene = load_sound(write_character(version));
        assert_memory_equal(scene->images.items[0].texels, "\0\0\xff\xff", 4);
        assert_int_equal(scene->rig.animations.count, 1);
        assert_string_equal(scene->rig.animations.items[0].info.name, "mixamo.com");
        assert_near(scene->rig.animations.items[0].info.seconds, 1, 1e-6);
        assert_corner(scene, 0, 2, 0, 2, 0);
        for (int step = 0; step <= 4; step++) {
            const double t = step / 4.0, c = cos(t * M_PI / 2), s = sin(t * M_PI / 2);
            pose_at(scene, 0, t);
            assert_corner(scene, 0, 0, 0.1, 1, 2 * t);
            assert_corner(scene, 0, 1, 0.025 + 0.075 * c, 1.5 + 0.075 * s, 2 * t);
            assert_corner(scene, 0, 2, -0.5 * s, 1.5 + 0.5 * c, 2 * t);
        }
        rs_scene_destroy(scene);
    }
}

static void each_of_two_files_moves_its_own_character(void **state) {
    (void)state;
    rs_error err;
    const char *paths[] = {write_character(7400), write_character(7400)};
    rs_scene *scene = rs_scene_load_many(paths, 2, NULL, &err);
    assert_ok(scene, &err);
    pose_at(scene, 1, 1);
    assert_corner(scene, 0, 2, 0, 2, 0);
    assert_corner(scene, 1, 2, -0.5, 1.5, 2);
    rs_scene_destroy(scene);
}

/* ---- Nodes and blend shapes ----------------------------------------------------------------- */

/* Each take drives a part of the transform that does nothing at rest. */
static void every_take_turns_and_scales_about_the_pivots(void **state) {
    (void)state;
    begin(0);
    const int door =
        node("Model::door", "Mesh", 0,
             SETTINGS(VECTOR("RotationPivot", 100, 0, 0), VECTOR("ScalingPivot", 0, 100, 0)));
    add_triangle(door);
    drive(take("turn"), door, "Lcl Rotation", (double[]){0, 0, 0, 0, 0, 90});
    drive(take("grow"), door, "Lcl Scaling", (double[]){1, 1, 1, 3, 3, 3});
    drive(take("slide"), door, "Lcl Translation", (double[]){0, 0, 0, 0, 0, 400});
    rs_scene *scene = load_sound(save());
    const double origins[3][3] = {{1, -1, 0}, {0, -2, 0}, {0, 0, 4}};
    for (uint32_t i = 0; i < 3; i++) {
        pose_at(scene, i, 1);
        assert_corner(scene, 0, 0, origins[i][0], origins[i][1], origins[i][2]);
    }
    pose_at(scene, RS_REST_POSE, 0);
    assert_corner(scene, 0, 0, 0, 0, 0);
    rs_scene_destroy(scene);
}

/* The inverse post-rotation takes +x to +z, and the rotation takes that to -y. */
static void a_post_rotation_is_undone_before_the_keys(void **state) {
    (void)state;
    begin(0);
    const int arm = node("Model::arm", "Mesh", 0, SETTINGS(VECTOR("PostRotation", 0, 90, 0)));
    add_triangle(arm);
    drive(take("turn"), arm, "Lcl Rotation", (double[]){0, 0, 0, 90, 0, 0});
    rs_scene *scene = load_sound(save());
    assert_corner(scene, 0, 1, 0, 0, 1);
    pose_at(scene, 0, 1);
    assert_corner(scene, 0, 1, 0, -1, 0);
    rs_scene_destroy(scene);
}

static void blend_shape(int layer, int deformer, const char *name, double vertex, double seconds) {
    const int channel = object("Deformer", name, "BlendShapeChannel", deformer, NULL);
    fbx_record(w, "DeformPercent", "D", 0);
    end_with(NULL);
    object("Geometry", name, "Shape", channel, NULL);
    fbx_record(w, "Indexes", "i", 2, (double[]){vertex, vertex + 1});
    fbx_record(w, "Vertices", "d", 6, (double[]){0, 0, 100, 0, 0, 100});
    fbx_record(w, "Normals", "d", 6, (double[6]){0});
    fbx_close(w);
    curve(curves(layer, channel, "DeformPercent"), "d|DeformPercent", 0, 100, seconds);
}

/* Two triangles meet at a crease. Corners 1 and 4 are at one place, and move apart. Corners 2 and 3
 * move together, so they are one vertex until the crease splits it. */
static void blend_shapes_have_their_own_keys_and_vertices(void **state) {
    (void)state;
    begin(0);
    const int face = node("Model::face", "Mesh", 0, NULL);
    const int shape = triangles(
        face, 2, (double[]){0, 100, 0, 0, 0, 0, 100, 0, 0, 100, 0, 0, 0, 0, 0, 0, 0, 100});
    fbx_close(w);
    const int deformer = object("Deformer", "shapes", "BlendShape", shape, NULL);
    end_with(NULL);
    const int layer = take("talk");
    blend_shape(layer, deformer, "fast", 0, 0.25);
    blend_shape(layer, deformer, "slow", 2, 1);
    drive(layer, face, "Lcl Translation", (double[6]){0}); /* which gives the take its length */
    rs_scene *scene = load_sound(save());
    assert_corner(scene, 0, 0, 0, 1, 0);
    pose_at(scene, 0, 0.25);
    assert_corner(scene, 0, 0, 0, 1, 1);
    assert_corner(scene, 0, 1, 0, 0, 1);
    assert_corner(scene, 0, 2, 1, 0, 0.25);
    assert_corner(scene, 0, 3, 1, 0, 0.25);
    assert_corner(scene, 0, 4, 0, 0, 0);
    rs_scene_destroy(scene);
}

/* ---- Cameras and lights --------------------------------------------------------------------- */

static int attach(const char *kind, const char *name, const setting *settings) {
    const int id = node(name, kind, 0, SETTINGS(VECTOR("Lcl Translation", 0, 0, 300)));
    object("NodeAttribute", "attribute", kind, id, NULL);
    end_with(settings);
    return id;
}

#define TWO_BY_ONE NUMBER("AspectWidth", 400), NUMBER("AspectHeight", 200), NUMBER("NearPlane", 10)
#define FILM                                                                                       \
    CHOICE("ApertureMode", 3), NUMBER("FocalLength", 25.4), NUMBER("FilmWidth", 2),                \
        NUMBER("FilmHeight", 2)

static void a_camera_has_its_lens_however_that_is_stated(void **state) {
    (void)state;
    const double half = 2 * atan(0.5) / rs_radians(1); /* of a view that is 90 degrees wide */
    const struct {
        const setting *settings;
        double fov_degrees, ortho_height;
    } cases[] = {
        {SETTINGS(TWO_BY_ONE, NUMBER("FieldOfView", 30)), 30, 0},
        {SETTINGS(TWO_BY_ONE, CHOICE("ApertureMode", 1), NUMBER("FieldOfView", 90)), half, 0},
        {SETTINGS(TWO_BY_ONE, CHOICE("ApertureMode", 0), NUMBER("FieldOfViewX", 90),
                  NUMBER("FieldOfViewY", half)),
         half, 0},
        {SETTINGS(TWO_BY_ONE, FILM, CHOICE("GateFit", 3)), half, 0},
        {SETTINGS(TWO_BY_ONE, FILM, CHOICE("GateFit", 1)), 90, 0},
        {SETTINGS(TWO_BY_ONE, CHOICE("CameraProjectionType", 1), NUMBER("OrthoZoom", 20)), 0, 3}};
    for (size_t i = 0; i < 3 * RS_COUNT_OF(cases); i++) {
        begin((uint32_t[]){0, 7400, 7500}[i % 3]);
        add_triangle(node("part", "Mesh", 0, NULL));
        attach("Camera", i % 3 ? "shot" : "Model::shot", cases[i / 3].settings);
        rs_scene *scene = load_sound(save());
        assert_int_equal(scene->cameras.count, 1);
        assert_string_equal(scene->cameras.items[0].name, "shot");
        const rs_camera *camera = &scene->cameras.items[0].camera;
        assert_near(camera->fov_degrees, cases[i / 3].fov_degrees, 1e-4);
        assert_near(camera->ortho_height, cases[i / 3].ortho_height, 1e-6);
        assert_near(camera->min_aspect, 2, 1e-5);
        assert_near(camera->near_distance, 0.1, 1e-6);
        rs_scene_destroy(scene);
    }
}

static void cameras_face_x_and_lights_face_down_as_their_nodes_move(void **state) {
    (void)state;
    begin(0);
    add_triangle(node("Model::part", "Mesh", 0, NULL));
    const int shot = attach("Camera", "Model::shot", NULL);
    const int lamp = attach("Light", "Model::lamp",
                            SETTINGS(CHOICE("LightType", 2), NUMBER("Intensity", 200),
                                     NUMBER("InnerAngle", 20), NUMBER("OuterAngle", 60)));
    const int layer = take("pan");
    drive(layer, shot, "Lcl Rotation", (double[]){0, 0, 0, 0, 90, 0});
    drive(layer, lamp, "Lcl Rotation", (double[]){0, 0, 0, 90, 0, 0});
    rs_scene *scene = load_sound(save());
    const rs_camera *camera = &scene->cameras.items[0].camera;
    const rs_light_desc *light = &scene->lights.items[0];
    assert_vector(camera->eye, 0, 0, 3);
    assert_vector(camera->target, 1, 0, 3);
    assert_vector(camera->up, 0, 1, 0);
    assert_vector(light->position, 0, 0, 3);
    assert_vector(light->direction, 0, -1, 0);
    assert_vector((double[]){light->type, light->inner_degrees, light->outer_degrees},
                  RS_LIGHT_SPOT, 10, 30);
    assert_near(light->color[0], 2 * (9 + 10 + 10) / 3.0, 1e-4); /* the squared distances */
    pose_at(scene, 0, 1);
    assert_vector(camera->target, 0, 0, 2);
    assert_vector(light->direction, 0, 0, -1);
    rs_scene_destroy(scene);
}

/* ---- Damage --------------------------------------------------------------------------------- */

static void a_damaged_file_gives_a_sound_scene_or_none(void **state) {
    (void)state;
    uint64_t seed = 16;
    for (int i = 0; i < 40; i++) {
        begin(7400);
        add_character();
        attach("Camera", "shot", SETTINGS(TWO_BY_ONE, FILM));
        attach("Light", "lamp", SETTINGS(CHOICE("DecayType", 2)));
        save();
        file.data[random_bits(&seed) % file.size] ^= (char)(1 << i % 7);
        rs_scene *scene = rs_scene_load(scratch_file("bad.fbx", file.data, file.size), NULL, NULL);
        if (!scene) continue;
        if (scene->rig.animations.count) pose_at(scene, 0, 0.5);
        assert_null(find_flaw(scene));
        rs_scene_destroy(scene);
    }
}

int main(void) {
    if (!rs_built_with_assimp()) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mixamo_character_plays),
        cmocka_unit_test(each_of_two_files_moves_its_own_character),
        cmocka_unit_test(every_take_turns_and_scales_about_the_pivots),
        cmocka_unit_test(a_post_rotation_is_undone_before_the_keys),
        cmocka_unit_test(blend_shapes_have_their_own_keys_and_vertices),
        cmocka_unit_test(a_camera_has_its_lens_however_that_is_stated),
        cmocka_unit_test(cameras_face_x_and_lights_face_down_as_their_nodes_move),
        cmocka_unit_test(a_damaged_file_gives_a_sound_scene_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
