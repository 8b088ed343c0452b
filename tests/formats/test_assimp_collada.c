/* The animations, cameras and lights of COLLADA files, and an animation of another format. */
#include <stdio.h>

#include "io/reader.h"
#include "support/poses.h"

/* clang-format off */
#define SOURCE(id, numbers, count, stride, parameters, values)                                     \
    "<source id='" id "'><float_array id='" id "-a' count='" numbers "'>" values "</float_array>"  \
    "<technique_common><accessor source='#" id "-a' count='" count "' stride='" stride "'>"        \
    parameters "</accessor></technique_common></source>"
#define PARAMETER(name) "<param name='" name "' type='float'/>"

/* Two keys for one number. */
#define ANIMATION(id, target, times, values)                                                       \
    "<animation id='" id "'>" SOURCE(id "-t", "2", "2", "1", PARAMETER("TIME"), times)             \
    SOURCE(id "-v", "2", "2", "1", PARAMETER("X"), values)                                         \
    "<sampler id='" id "-s'><input semantic='INPUT' source='#" id "-t'/>"                          \
    "<input semantic='OUTPUT' source='#" id "-v'/></sampler>"                                      \
    "<channel source='#" id "-s' target='" target "'/></animation>"
#define ANIMATIONS(all) "<library_animations>" all "</library_animations>"

#define MOVABLE(id, place, inside)                                                                 \
    "<node id='" id "' sid='" id "'><translate sid='at'>" place "</translate>"                     \
    "<rotate sid='turn'>0 0 1 0</rotate>" inside "</node>"
#define TRIANGLE "<instance_geometry url='#g'/>"

/* The triangle is (0, 0, 0) (1, 0, 0) (0, 1, 0). */
static const char *write_collada(const char *asset, const char *libraries, const char *nodes) {
    char text[8192];
    (void)snprintf(
        text, sizeof text,
        "<?xml version='1.0'?><COLLADA version='1.4.1'><asset>%s</asset><library_geometries>"
        "<geometry id='g'><mesh>"
        SOURCE("p", "9", "3", "3", PARAMETER("X") PARAMETER("Y") PARAMETER("Z"), "0 0 0 1 0 0 0 1 0")
        "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"
        "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>"
        "</library_geometries>%s<library_visual_scenes><visual_scene id='s'>%s</visual_scene>"
        "</library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>",
        asset, libraries, nodes);
    return scratch_text("moving.dae", text);
}

#define TWO_SLIDES                                                                                 \
    ANIMATIONS(ANIMATION("short", "a/at.X", "0 1", "0 2") ANIMATION("long", "b/at.Y", "0 2", "0 8"))
#define TWO_PARTS MOVABLE("a", "0 0 0", TRIANGLE) MOVABLE("b", "0 0 0", TRIANGLE)
#define TWO_CLIPS                                                                                  \
    "<library_animation_clips>"                                                                    \
    "<animation_clip id='one' name='one'><instance_animation url='#short'/></animation_clip>"      \
    "<animation_clip id='two' name='two'><instance_animation url='#long'/></animation_clip>"       \
    "</library_animation_clips>"

/* The bone was bound at (0, 1, 0), and holds the last two vertices. */
#define SKIN                                                                                       \
    "<library_controllers><controller id='c'><skin source='#g'>"                                   \
    "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>"                       \
    "<source id='j'><Name_array id='j-a' count='1'>bone</Name_array><technique_common>"            \
    "<accessor source='#j-a' count='1'><param name='JOINT' type='name'/></accessor>"               \
    "</technique_common></source>"                                                                 \
    SOURCE("m", "16", "1", "16", "<param name='TRANSFORM' type='float4x4'/>",                      \
           "1 0 0 0 0 1 0 -1 0 0 1 0 0 0 0 1")                                                     \
    SOURCE("w", "1", "1", "1", PARAMETER("WEIGHT"), "0.5")                                         \
    "<joints><input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' source='#m'/>" \
    "</joints><vertex_weights count='3'><input semantic='JOINT' source='#j' offset='0'/>"          \
    "<input semantic='WEIGHT' source='#w' offset='1'/><vcount>0 1 1</vcount><v>0 0 0 0</v>"        \
    "</vertex_weights></skin></controller></library_controllers>"

#define CAMERA(id, kind, view)                                                                     \
    "<camera id='" id "'><optics><technique_common><" kind ">" view                                \
    "<znear>1</znear><zfar>50</zfar></" kind "></technique_common></optics></camera>"
#define CAMERAS(all) "<library_cameras>" all "</library_cameras>"
#define SHOT(id) "<instance_camera url='#" id "'/>"

#define LAMP(kind, settings)                                                                       \
    "<library_lights><light id='l'><technique_common><" kind "><color>1 2 3</color>" settings      \
    "</" kind "></technique_common></light></library_lights>"
#define LIT_PART MOVABLE("a", "0 0 0", TRIANGLE) MOVABLE("b", "0 0 3", "<instance_light url='#l'/>")
/* clang-format on */

static void animations_play_together_upright_and_in_metres(void **state) {
    (void)state;
    rs_scene *scene = load_sound(
        write_collada("<unit meter='0.5'/><up_axis>Z_UP</up_axis>", TWO_SLIDES, TWO_PARTS));
    assert_int_equal(scene->rig.animations.count, 1);
    assert_near(scene->rig.animations.items[0].info.seconds, 2, 1e-6);
    pose_at(scene, 0, 0.5);
    assert_corner(scene, 0, 0, 0.5, 0, 0);
    assert_corner(scene, 1, 0, 0, 0, -1);
    rs_scene_destroy(scene);
}

static void with_clips_they_play_apart(void **state) {
    (void)state;
    rs_scene *scene =
        load_sound(write_collada("",
                                 ANIMATIONS(ANIMATION("short", "a/at.X", "0 1", "0 2") ANIMATION(
                                     "long", "a/at.X", "0 2", "0 8")) TWO_CLIPS,
                                 TWO_PARTS));
    assert_int_equal(scene->rig.animations.count, 2);
    pose_at(scene, 0, 0.5);
    assert_corner(scene, 0, 0, 1, 0, 0);
    pose_at(scene, 1, 0.5);
    assert_corner(scene, 0, 0, 2, 0, 0);
    rs_scene_destroy(scene);
}

static void every_copy_of_a_node_moves(void **state) {
    (void)state;
    rs_scene *scene = load_sound(write_collada(
        "", ANIMATIONS(ANIMATION("x", "a/at.X", "0 1", "0 2")),
        MOVABLE("a", "0 0 0", TRIANGLE) MOVABLE("b", "0 0 5", "<instance_node url='#a'/>")));
    pose_at(scene, 0, 1);
    assert_corner(scene, 0, 0, 2, 0, 0);
    assert_corner(scene, 1, 0, 2, 0, 5);
    rs_scene_destroy(scene);
}

static void a_skin_follows_its_bone_and_a_vertex_without_one_its_node(void **state) {
    (void)state;
    rs_scene *scene = load_sound(write_collada(
        "", SKIN ANIMATIONS(ANIMATION("bend", "bone/turn.ANGLE", "0 1", "0 90")),
        MOVABLE("bone", "0 1 0", "") MOVABLE("body", "0 0 7", "<instance_controller url='#c'/>")));
    pose_at(scene, 0, 1);
    assert_corner(scene, 0, 0, 0, 0, 7);
    assert_corner(scene, 0, 1, 1, 2, 0);
    assert_corner(scene, 0, 2, 0, 1, 0);
    rs_scene_destroy(scene);
}

static void keys_that_are_not_finite_are_left_out_with_a_warning(void **state) {
    (void)state;
    const load_result result = load_with_warnings(
        write_collada("", ANIMATIONS(ANIMATION("x", "a/at.X", "0 1", "0 nan")), TWO_PARTS));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "not finite");
    pose_at(result.scene, 0, 1);
    assert_corner(result.scene, 0, 1, 1, 0, 0);
    rs_scene_destroy(result.scene);
}

/* Each camera is in the node of the next, and Assimp lists the innermost first. */
static void a_camera_has_its_view_however_that_is_stated(void **state) {
    (void)state;
    rs_scene *scene = load_sound(write_collada(
        "<unit meter='2'/>",
        CAMERAS(CAMERA("o", "orthographic", "<xmag>4</xmag><aspect_ratio>2</aspect_ratio>")
                    CAMERA("x", "perspective", "<xfov>90</xfov><aspect_ratio>2</aspect_ratio>")
                        CAMERA("xy", "perspective", "<xfov>120</xfov><yfov>60</yfov>")
                            CAMERA("y", "perspective", "<yfov> 35 </yfov>")),
        MOVABLE("a", "0 0 1",
                TRIANGLE SHOT("o")
                    MOVABLE("b", "0 0 1",
                            SHOT("y") MOVABLE("c", "0 0 1",
                                              SHOT("xy") MOVABLE("d", "0 0 1", SHOT("x")))))));
    const double views[4][3] = {
        {2 * atan(0.5) / rs_radians(1), 0, 2}, {60, 0, 3}, {35, 0, 0}, {0, 8, 2}};
    assert_int_equal(scene->cameras.count, 4);
    for (int i = 0; i < 4; i++) {
        const rs_camera *camera = &scene->cameras.items[i].camera;
        assert_vector((double[]){camera->fov_degrees, camera->ortho_height, camera->min_aspect},
                      views[i][0], views[i][1], views[i][2]);
        assert_vector(camera->eye, 0, 0, 8 - 2 * i);
        assert_vector(camera->target, 0, 0, 7 - 2 * i);
        assert_near(camera->far_distance, 100, 1e-6);
    }
    rs_scene_destroy(scene);
}

static void a_camera_that_shows_nothing_is_left_out_with_a_warning(void **state) {
    (void)state;
    const load_result result =
        load_with_warnings(write_collada("", CAMERAS(CAMERA("y", "perspective", "<yfov>-5</yfov>")),
                                         MOVABLE("a", "0 0 0", TRIANGLE SHOT("y"))));
    assert_ok(result.scene, &result.err);
    assert_contains(result.warnings, "camera \"a\" is left out");
    assert_int_equal(result.scene->cameras.count, 0);
    rs_scene_destroy(result.scene);
}

static void a_light_is_as_bright_at_the_model_as_the_file_has_it(void **state) {
    (void)state;
    const double squared = (9 + 10 + 10) / 3.0; /* the mean, from the lamp to the vertices */
    const struct {
        const char *asset, *lamp;
        rs_light_type type;
        double red;
    } cases[] = {
        {"", LAMP("directional", ""), RS_LIGHT_DIRECTIONAL, 1},
        {"", LAMP("point", ""), RS_LIGHT_POINT, squared},
        {"", LAMP("spot", "<falloff_angle>50</falloff_angle>"), RS_LIGHT_SPOT, squared},
        {"<unit meter='2'/>",
         LAMP("point", "<constant_attenuation>0</constant_attenuation><quadratic_attenuation>0.5</"
                       "quadratic_attenuation>"),
         RS_LIGHT_POINT, 8},
        {"<contributor><authoring_tool>Blender 3.4</authoring_tool></contributor>",
         LAMP("point", ""), RS_LIGHT_POINT, 1 / (4 * M_PI)}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_scene *scene = load_sound(write_collada(cases[i].asset, cases[i].lamp, LIT_PART));
        assert_int_equal(scene->lights.count, 1);
        const rs_light_desc *light = &scene->lights.items[0];
        assert_int_equal(light->type, cases[i].type);
        assert_near(light->color[0], cases[i].red, 1e-5);
        assert_near(light->color[2], 3 * cases[i].red, 1e-5);
        assert_vector(light->direction, 0, 0, -1);
        if (light->type == RS_LIGHT_SPOT) assert_near(light->outer_degrees, 25, 1e-4);
        rs_scene_destroy(scene);
    }
}

static void a_directx_animation_plays_at_its_own_rate(void **state) {
    (void)state;
    rs_scene *scene = load_sound(scratch_text(
        "slide.x", "xof 0303txt 0032\nAnimTicksPerSecond { 10; }\n"
                   "Frame part { Mesh m { 3; 0;0;0;, 0;0;0;, 0;0;0;; 1; 3; 0, 1, 2;; } }\n"
                   "AnimationSet slide { Animation { { part } AnimationKey { 2; 2;\n"
                   "0; 3; 0, 0, 0;;, 20; 3; 4, 0, 0;;; } } }\n"));
    pose_at(scene, 0, 0.5);
    assert_corner(scene, 0, 0, 1, 0, 0);
    rs_scene_destroy(scene);
}

int main(void) {
    if (!rs_built_with_assimp()) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(animations_play_together_upright_and_in_metres),
        cmocka_unit_test(with_clips_they_play_apart),
        cmocka_unit_test(every_copy_of_a_node_moves),
        cmocka_unit_test(a_skin_follows_its_bone_and_a_vertex_without_one_its_node),
        cmocka_unit_test(keys_that_are_not_finite_are_left_out_with_a_warning),
        cmocka_unit_test(a_camera_has_its_view_however_that_is_stated),
        cmocka_unit_test(a_camera_that_shows_nothing_is_left_out_with_a_warning),
        cmocka_unit_test(a_light_is_as_bright_at_the_model_as_the_file_has_it),
        cmocka_unit_test(a_directx_animation_plays_at_its_own_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
