/* The formats that are read through Assimp. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/reader.h"
#include "support/gltf_fixture.h"

static rs_scene *load_clean(const char *path) {
    const load_result result = load_with_warnings(path);
    assert_ok(result.scene, &result.err);
    assert_string_equal(result.warnings, "");
    return result.scene;
}

/* The instance must have a vertex at this place in the world. */
static void assert_has_vertex(const rs_scene *scene, size_t index, rs_dvec3 place) {
    const rs_instance_data *instance = &scene->instances.items[index];
    const rs_mesh_data *mesh = rs_mesh_of(scene, instance);
    double nearest = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *p = mesh->positions + 3 * i;
        const rs_dvec3 at = rs_transform_point(&instance->transform, (rs_dvec3){p[0], p[1], p[2]});
        nearest = fmin(nearest, rs_dlength(rs_dsub(at, place)));
    }
    assert_near(nearest, 0, 1e-5);
}

static const rs_material_desc *material_of(const rs_scene *scene, size_t instance) {
    return &scene->materials.items[scene->instances.items[instance].material.id - 1];
}

/* ---- X3D ------------------------------------------------------------------------------------ */

static const char *write_x3d(const char *shape) {
    char text[1024];
    (void)snprintf(text, sizeof text, "<X3D><Scene><Shape>%s</Shape></Scene></X3D>", shape);
    return scratch_text("shape.x3d", text);
}

/* One red texel; and a white one beside one of a fifth, in grey and in alpha. */
static void write_maps(void) {
    static const uint8_t red[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 0, 0, 255};
    static const uint8_t grey[] = {0, 0, 3, [12] = 2, 0, 1, 0, 8, 0, 255, 51};
    static const uint8_t alpha[] = {0, 0, 2, [12] = 2, 0, 1, 0, 32, 8, 0, 0, 0, 255, 0, 0, 0, 51};
    scratch_file("red & ripe.tga", red, sizeof red);
    scratch_file("grey.tga", grey, sizeof grey);
    scratch_file("alpha.tga", alpha, sizeof alpha);
}

static void assert_color_map(const rs_scene *scene, const char *texels, size_t size,
                             rs_alpha_mode mode) {
    const rs_image image = material_of(scene, 0)->textures[RS_SLOT_BASE_COLOR].image;
    assert_int_not_equal(image.id, 0);
    assert_memory_equal(scene->images.items[image.id - 1].texels, texels, size);
    assert_int_equal(material_of(scene, 0)->alpha_mode, mode);
}

static rs_scene *load_x3d_with_texture(const char *url) {
    char shape[512];
    (void)snprintf(
        shape, sizeof shape,
        "<Appearance><ImageTexture url=%s/></Appearance><IndexedFaceSet coordIndex='0 1 2 -1'>"
        "<Coordinate point='0 0 0 1 0 0 0 1 0'/><TextureCoordinate point='0 0 1 0 0 "
        "1'/></IndexedFaceSet>",
        url);
    write_maps();
    return load_clean(write_x3d(shape));
}

static void an_x3d_texture_is_the_first_of_its_urls_that_is_there(void **state) {
    (void)state;
    static const char *const urls[] = {"'red &amp; ripe.tga'", "\"&quot;red &amp; ripe.tga&quot;\"",
                                       "' \"absent.tga\", \"red &amp; ripe.tga\"\n\"grey.tga\"'"};
    for (size_t i = 0; i < RS_COUNT_OF(urls); i++) {
        rs_scene *scene = load_x3d_with_texture(urls[i]);
        assert_color_map(scene, "\xff\0\0\xff", 4, RS_ALPHA_OPAQUE);
        rs_scene_destroy(scene);
    }
    rs_scene *scene = load_x3d_with_texture("'\"alpha.tga\"' repeatT='false'");
    assert_int_equal(material_of(scene, 0)->textures[RS_SLOT_BASE_COLOR].wrap_u, RS_WRAP_REPEAT);
    assert_int_equal(material_of(scene, 0)->textures[RS_SLOT_BASE_COLOR].wrap_v, RS_WRAP_CLAMP);
    assert_color_map(scene, "\0\0\0\xff\0\0\0\x33", 8, RS_ALPHA_BLEND);
    rs_scene_destroy(scene);
}

#define SQUARE "<Coordinate DEF='p' point='0 0 0, 1 0 0, 1 1 0, 0 1 0'/>"
#define HALVES "<IndexedFaceSet coordIndex='0 1 2 -1 0 2 3' "

static void assert_corners(const rs_mesh_data *mesh, const float *values, size_t width,
                           const float *expected) {
    assert_int_equal(mesh->triangle_count, 2);
    assert_non_null(values);
    for (size_t i = 0; i < 6; i++)
        assert_floats(values + width * mesh->indices[i], expected + width * i, width);
}

static void x3d_corners_and_faces_keep_their_own_attributes(void **state) {
    (void)state;
    rs_scene *scene = load_clean(write_x3d(
        HALVES
        "texCoordIndex='0 1 2 -1 3 4 0' colorPerVertex='false' normalIndex='0 0 0 -1 1 1 0'>" SQUARE
        "<TextureCoordinate point='0 0 1 0 1 1 0.5 0 0.5 1'/><Color color='1 0 0 0 0 1'/>"
        "<Normal vector='0 0 1 0 0.6 0.8'></Normal></IndexedFaceSet>"));
    const rs_mesh_data *mesh = &scene->meshes.items[0];
    assert_corners(mesh, mesh->positions, 3,
                   (float[]){0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0});
    assert_corners(mesh, mesh->uvs[0], 2, (float[]){0, 1, 1, 1, 1, 0, 0.5F, 1, 0.5F, 0, 0, 1});
    assert_corners(mesh, mesh->normals, 3,
                   (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0.6F, 0.8F, 0, 0.6F, 0.8F, 0, 0, 1});
    for (size_t i = 0; i < 6; i++)
        assert_floats(mesh->colors + 4 * (size_t)mesh->indices[i], (float[]){i < 3, 0, i >= 3}, 3);
    rs_scene_destroy(scene);

    assert_load_fails(write_x3d(HALVES "texCoordIndex='0 0 0 -1 0 0 1'>" SQUARE
                                       "<TextureCoordinate point='0 0'/></IndexedFaceSet>"),
                      "index 1 is out of range");
}

static void x3d_polylines_are_lines_with_their_own_colours(void **state) {
    (void)state;
#define PATH "<Coordinate point='0 0 0 1 0 0 1 1 0 1 1 0 0 1 0'/>"
    const char *const sets[] = {
        "<IndexedLineSet coordIndex='0 1 2 -1 3 4' colorPerVertex='false'>" PATH
        "<Color color='1 0 0 0 0 1'/></IndexedLineSet>",
        "<IndexedLineSet coordIndex='0 1 2 -1 2 4 -1' colorIndex='1 1 1 -1 0 0'>" PATH
        "<Color color='0 0 1 1 0 0'/></IndexedLineSet>",
        "<LineSet vertexCount='3 2'>" PATH
        "<Color color='1 0 0 1 0 0 1 0 0 0 0 1 0 0 1'/></LineSet>"};
    for (size_t set = 0; set < RS_COUNT_OF(sets); set++) {
        rs_scene *scene = load_clean(write_x3d(sets[set]));
        const rs_mesh_data *mesh = &scene->meshes.items[0];
        assert_int_equal(mesh->topology, RS_LINES);
        const float ends[6][3] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 1, 0}, {1, 1, 0}, {0, 1, 0}};
        for (size_t i = 0; i < 6; i++) {
            const size_t vertex = mesh->indices[i / 2 * 3 + i % 2]; /* three to a line */
            assert_floats(mesh->positions + 3 * vertex, ends[i], 3);
            assert_floats(mesh->colors + 4 * vertex, (float[]){i < 4, 0, i >= 4}, 3);
        }
        rs_scene_destroy(scene);
    }
    assert_load_fails(write_x3d("<LineSet vertexCount='1e12'>" PATH "</LineSet>"), "vertexCount");
}

static void x3d_triangle_sets_have_a_colour_for_each_vertex(void **state) {
    (void)state;
    rs_scene *scene =
        load_clean(write_x3d("<IndexedTriangleSet index='0 1 2' colorPerVertex='false'>" SQUARE
                             "<Color color='1 0 0 0 1 0 0 0 1 1 1 1'/></IndexedTriangleSet>"));
    const rs_mesh_data *mesh = &scene->meshes.items[0];
    for (size_t i = 0; i < 3; i++)
        assert_floats(mesh->colors + 4 * (size_t)mesh->indices[i],
                      (float[]){i == 0, i == 1, i == 2}, 3);
    rs_scene_destroy(scene);
}

static void other_x3d_shapes_can_use_the_points_of_one_with_seams(void **state) {
    (void)state;
    rs_scene *scene = load_clean(write_x3d(
        HALVES
        "colorPerVertex='false'>" SQUARE "<Color color='1 0 0 0 0 1'/></IndexedFaceSet>"
        "</Shape><Shape><IndexedFaceSet coordIndex='1 2 3'><Coordinate USE='p'/></IndexedFaceSet>"
        "</Shape><Shape><IndexedLineSet coordIndex='1 3 -1'><Coordinate USE='p'/></IndexedLineSet>"
        "</Shape><Shape><PointSet><Coordinate USE='p'></Coordinate></PointSet>"));
    assert_int_equal(scene->instances.count, 4);
    for (size_t i = 1; i < 4; i++) assert_has_vertex(scene, i, (rs_dvec3){0, 1, 0});
    rs_scene_destroy(scene);
}

static void colours_up_to_255_are_scaled(void **state) {
    (void)state;
#define BOX(color) "<Appearance><Material diffuseColor=" color "/></Appearance><Box/>"
    rs_scene *scene = load_clean(write_x3d(BOX("'255 51 0' emissiveColor='0 0 102'")));
    assert_floats(material_of(scene, 0)->base_color, (float[]){1, 0.2F, 0, 1}, 4);
    assert_floats(material_of(scene, 0)->emissive, (float[]){0, 0, 0.4F}, 3);
    rs_scene_destroy(scene);
    const load_result unclear = load_with_warnings(write_x3d(BOX("'3 0.5 0'")));
    assert_contains(unclear.warnings, "a colour of 3 is drawn as 1");
    rs_scene_destroy(unclear.scene);
}

static void lines_have_srgb_vertex_colours(void **state) {
    (void)state;
    rs_scene *scene =
        load_clean(write_x3d("<IndexedLineSet coordIndex='0 1 -1'><Coordinate point='0 0 0 1 0 0'/>"
                             "<Color color='0.5 0 1 0.5 0 1'/></IndexedLineSet>"));
    assert_int_equal(scene->meshes.items[0].topology, RS_LINES);
    assert_near(scene->meshes.items[0].colors[0], 0.21404, 1e-4);
    assert_floats(material_of(scene, 0)->base_color, (float[]){1, 1, 1, 1}, 4);
    rs_scene_destroy(scene);
}

static void only_vertices_that_are_the_same_are_joined(void **state) {
    (void)state;
    rs_scene *scene = load_clean(
        write_x3d("<IndexedFaceSet coordIndex='0 1 2 -1 3 4 5 -1'><Coordinate point='"
                  "0 0 0 1e-9 0 0 1e-9 1e-9 0 0 0 0 1e-9 1e-9 0 0 1e-9 0'/></IndexedFaceSet>"));
    assert_int_equal(scene->meshes.items[0].vertex_count, 4);
    assert_memory_equal(scene->meshes.items[0].indices, ((uint32_t[]){0, 1, 2, 0, 2, 3}),
                        6 * sizeof(uint32_t));
    rs_scene_destroy(scene);
}

/* ---- AC3D ----------------------------------------------------------------------------------- */

static void what_assimp_changes_is_a_warning(void **state) {
    (void)state;
    const load_result result = load_with_warnings(scratch_text(
        "odd.ac", "AC3Db\nMATERIAL \"m\" rgb 1 1 1 amb 0 0 0 emis 0 0 0 spec 0 0 0 shi 0 oops 0\n"
                  "OBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\nSURF 0x0\nmat 0\nrefs "
                  "3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n"));
    assert_ok(result.scene, &result.err);
    assert_int_equal(result.warning_count, 1);
    assert_contains(result.warnings, "as Assimp reports");
    rs_scene_destroy(result.scene);
}

/* ---- DirectX -------------------------------------------------------------------------------- */

/* The bone is at y = 10, and was bound at y = 1. It holds two vertices; the third follows the mesh.
 */
static void a_skin_is_where_its_bones_hold_it(void **state) {
    (void)state;
#define MOVE(x, y) "1; 0; 0; 0; 0; 1; 0; 0; 0; 0; 1; 0; " x "; " y "; 0; 1;;"
    rs_scene *scene = load_clean(scratch_text(
        "skin.x",
        "xof 0303txt 0032\nFrame root {\n"
        "Frame bone { FrameTransformMatrix { " MOVE(
            "0", "10") " } }\n"
                       "Frame body { FrameTransformMatrix { " MOVE(
                           "5", "0") " }\n"
                                     "Mesh m { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3; 0, 1, 2;;\n"
                                     "SkinWeights { \"bone\"; 2; 0, 1; 1, 1; " MOVE(
                                         "0", "-1") " } } } }\n"));
    assert_has_vertex(scene, 0, (rs_dvec3){0, 9, 0});
    assert_has_vertex(scene, 0, (rs_dvec3){1, 9, 0});
    assert_has_vertex(scene, 0, (rs_dvec3){5, 1, 0});
    rs_scene_destroy(scene);
}

/* ---- COLLADA -------------------------------------------------------------------------------- */

/* Two instances of a textured triangle, in centimetres with +Z up. */
static const char *write_collada(const char *image) {
    char text[4096];
    (void)snprintf(
        text, sizeof text,
        "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit meter='0.01'/>"
        "<up_axis>Z_UP</up_axis></asset><library_images><image id='i'><init_from>%s</init_from>"
        "</image></library_images><library_effects><effect id='e'><profile_COMMON><technique "
        "sid='t'><lambert><diffuse><texture texture='i' texcoord='UV0'/></diffuse></lambert>"
        "</technique></profile_COMMON></effect></library_effects><library_materials>"
        "<material id='m'><instance_effect url='#e'/></material></library_materials>"
        "<library_geometries><geometry id='g'><mesh><source id='p'><float_array id='a' count='9'>"
        "0 0 0 100 0 0 0 100 200</float_array><technique_common><accessor source='#a' count='3' "
        "stride='3'><param name='X' type='float'/><param name='Y' type='float'/><param name='Z' "
        "type='float'/></accessor></technique_common></source><source id='u'><float_array id='b' "
        "count='2'>0.5 0.25</float_array><technique_common><accessor source='#b' count='1' "
        "stride='2'><param name='S' type='float'/><param name='T' type='float'/></accessor>"
        "</technique_common></source><vertices id='v'><input semantic='POSITION' source='#p'/>"
        "</vertices><triangles count='1' material='s'><input semantic='VERTEX' source='#v' "
        "offset='0'/><input semantic='TEXCOORD' source='#u' offset='1'/><p>0 0 1 0 2 0</p>"
        "</triangles></mesh></geometry></library_geometries><library_nodes><node id='n'>"
        "<instance_geometry url='#g'><bind_material><technique_common><instance_material "
        "symbol='s' target='#m'/></technique_common></bind_material></instance_geometry></node>"
        "</library_nodes><library_visual_scenes><visual_scene id='w'><node id='one'>"
        "<instance_node url='#n'/></node><node id='two'><translate>500 0 0</translate>"
        "<instance_node url='#n'/></node></visual_scene></library_visual_scenes><scene>"
        "<instance_visual_scene url='#w'/></scene></COLLADA>",
        image);
    static const uint8_t red_tga[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 0, 0, 255};
    scratch_file("model/maps/red.tga", red_tga, sizeof red_tga);
    scratch_file("outside.tga", red_tga, sizeof red_tga);
    return scratch_text("model/two.dae", text);
}

static void collada_is_instanced_upright_in_metres_and_textured(void **state) {
    (void)state;
    rs_scene *scene = load_clean(write_collada("Maps/RED.tga"));
    assert_int_equal(scene->meshes.count, 1);
    assert_int_equal(scene->instances.count, 2);
    assert_has_vertex(scene, 0, (rs_dvec3){0, 2, -1});
    assert_has_vertex(scene, 1, (rs_dvec3){5, 2, -1});
    assert_floats(scene->meshes.items[0].uvs[0], (float[]){0.5F, 0.75F}, 2);
    assert_int_equal(material_of(scene, 0)->textures[RS_SLOT_BASE_COLOR].image.id, 1);
    assert_memory_equal(scene->images.items[0].texels, "\xff\0\0\xff", 4);
    rs_scene_destroy(scene);
}

static void a_missing_texture_is_a_warning(void **state) {
    (void)state;
    const load_result result = load_with_warnings(write_collada("absent.png"));
    assert_ok(result.scene, &result.err);
    assert_int_equal(result.warning_count, 1);
    assert_contains(result.warnings, "absent.png");
    rs_scene_destroy(result.scene);
}

static void a_texture_from_outside_needs_its_folder_allowed(void **state) {
    (void)state;
    const char *folder = scratch_path(".");
    const rs_load_options options[] = {{.allow = &folder, .allow_count = 1},
                                       {0},
                                       {.allow = &folder, .allow_count = 1, .confine = true}};
    for (size_t i = 0; i < RS_COUNT_OF(options); i++) {
        rs_scene *scene = rs_scene_load(write_collada("../outside.tga"), &options[i], NULL);
        assert_int_equal(scene ? scene->images.count : 0, i == 0);
        rs_scene_destroy(scene);
    }
}

/* ---- FBX ------------------------------------------------------------------------------------ */

static void fbx_follows_its_axes_and_its_unit(void **state) {
    (void)state;
    rs_scene *scene = load_clean(scratch_text(
        "inches.fbx", "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                      "GlobalSettings: {\nProperties70: {\n"
                      "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\n"
                      "P: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
                      "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n"
                      "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",2.54\n}\n}\n"
                      "Objects: {\nGeometry: 1, \"Geometry::g\", \"Mesh\" {\n"
                      "Vertices: *9 {\na: 0,0,0,100,0,0,0,100,200\n}\n"
                      "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
                      "Model: 2, \"Model::fin\", \"Mesh\" {\nVersion: 232\n}\n}\n"
                      "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n"));
    assert_string_equal(scene->instances.items[0].name, "fin");
    assert_has_vertex(scene, 0, (rs_dvec3){0, 5.08, -2.54});
    rs_scene_destroy(scene);
}

static void an_embedded_texture_needs_no_file(void **state) {
    (void)state;
    rs_scene *scene = load_clean(scratch_text(
        "blue.fbx",
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::g\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n"
        "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
        "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
        "Model: 2, \"Model::fin\", \"Mesh\" {\nVersion: 232\n}\n"
        "Material: 3, \"Material::m\", \"\" {\nShadingModel: \"lambert\"\n}\n"
        "Texture: 4, \"Texture::t\", \"\" {\nRelativeFilename: \"blue.tga\"\n}\n"
        "Video: 5, \"Video::v\", \"Clip\" {\nRelativeFilename: \"blue.tga\"\n"
        "Content: \"AAACAAAAAAAAAAAAAQABABgA/wAA\"\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\n"
        "C: \"OP\",4,3,\"DiffuseColor\"\nC: \"OO\",5,4\n}\n"));
    assert_int_equal(material_of(scene, 0)->textures[RS_SLOT_BASE_COLOR].image.id, 1);
    assert_memory_equal(scene->images.items[0].texels, "\0\0\xff\xff", 4);
    rs_scene_destroy(scene);
}

/* Textures 4 to 6 are those of write_maps. */
static rs_scene *load_fbx_material(const char *properties, const char *connections) {
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::g\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n"
        "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
        "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
        "Model: 2, \"Model::fin\", \"Mesh\" {\nVersion: 232\n}\n"
        "Material: 3, \"Material::m\", \"\" {\nShadingModel: \"lambert\"\nProperties70: {\n%s}\n}\n"
        "Texture: 4, \"Texture::a\", \"\" {\nRelativeFilename: \"red & ripe.tga\"\n}\n"
        "Texture: 5, \"Texture::b\", \"\" {\nRelativeFilename: \"grey.tga\"\n}\n"
        "Texture: 6, \"Texture::c\", \"\" {\nRelativeFilename: \"alpha.tga\"\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\n%s}\n",
        properties, connections);
    write_maps();
    return load_clean(scratch_text("material.fbx", text));
}

#define NUMBER(name, value) "P: \"" name "\", \"double\", \"Number\", \"\"," value "\n"
#define TINT(value)                                                                                \
    "P: \"TransparentColor\", \"Color\", \"\", \"A\"," value "," value "," value "\n"
#define MAP(texture, property) "C: \"OP\"," texture ",3,\"" property "\"\n"

static void fbx_opacity_is_found_however_it_is_stated(void **state) {
    (void)state;
    static const struct {
        const char *properties;
        double opacity;
    } cases[] = {{NUMBER("TransparencyFactor", "0.6"), 0.4},
                 {NUMBER("TransparencyFactor", "0.6") TINT("0"), 0.4},
                 {NUMBER("TransparencyFactor", "1") TINT("0.25"), 0.75},
                 {NUMBER("TransparencyFactor", "1") TINT("0"), 1},
                 {NUMBER("TransparencyFactor", "0.6") NUMBER("Opacity", "1"), 1}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_scene *scene = load_fbx_material(cases[i].properties, "");
        assert_near(material_of(scene, 0)->base_color[3], cases[i].opacity, 1e-6);
        assert_int_equal(material_of(scene, 0)->alpha_mode == RS_ALPHA_BLEND, cases[i].opacity < 1);
        rs_scene_destroy(scene);
    }
}

static void an_opacity_map_gives_its_alpha_or_its_grey_level(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MAP("4", "DiffuseColor") MAP("5", "TransparentColor"), "\xff\0\0\xff\xff\0\0\x33"},
        {MAP("4", "DiffuseColor") MAP("6", "TransparencyFactor"), "\xff\0\0\xff\xff\0\0\x33"},
        {MAP("5", "TransparentColor"), "\xff\xff\xff\xff\xff\xff\xff\x33"},
        {MAP("6", "DiffuseColor") MAP("6", "TransparentColor"), "\0\0\0\xff\0\0\0\x33"},
        {MAP("5", "DiffuseColor") MAP("5", "TransparentColor"),
         "\xff\xff\xff\xff\x33\x33\x33\xff"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        rs_scene *scene = load_fbx_material(NUMBER("Opacity", "0.5"), cases[i][0]);
        assert_color_map(scene, cases[i][1], 8,
                         cases[i][1][7] == 0x33 ? RS_ALPHA_BLEND : RS_ALPHA_OPAQUE);
        assert_near(material_of(scene, 0)->base_color[3], 1, 0);
        rs_scene_destroy(scene);
    }
}

static void a_file_of_another_kind_is_an_error(void **state) {
    (void)state;
    const char *const names[] = {"bad.fbx", "bad.dae"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        assert_load_fails(scratch_text(names[i], "These are only words.\n"), "damaged");
}

int main(void) {
    if (!rs_built_with_assimp()) return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_have_srgb_vertex_colours),
        cmocka_unit_test(only_vertices_that_are_the_same_are_joined),
        cmocka_unit_test(what_assimp_changes_is_a_warning),
        cmocka_unit_test(a_skin_is_where_its_bones_hold_it),
        cmocka_unit_test(collada_is_instanced_upright_in_metres_and_textured),
        cmocka_unit_test(an_embedded_texture_needs_no_file),
        cmocka_unit_test(a_missing_texture_is_a_warning),
        cmocka_unit_test(a_texture_from_outside_needs_its_folder_allowed),
        cmocka_unit_test(fbx_follows_its_axes_and_its_unit),
        cmocka_unit_test(fbx_opacity_is_found_however_it_is_stated),
        cmocka_unit_test(an_opacity_map_gives_its_alpha_or_its_grey_level),
        cmocka_unit_test(an_x3d_texture_is_the_first_of_its_urls_that_is_there),
        cmocka_unit_test(x3d_corners_and_faces_keep_their_own_attributes),
        cmocka_unit_test(x3d_polylines_are_lines_with_their_own_colours),
        cmocka_unit_test(x3d_triangle_sets_have_a_colour_for_each_vertex),
        cmocka_unit_test(other_x3d_shapes_can_use_the_points_of_one_with_seams),
        cmocka_unit_test(colours_up_to_255_are_scaled),
        cmocka_unit_test(a_file_of_another_kind_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
