import copy
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import rastrum
from rastrum import Camera, Material, Scene

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
CORNERS = np.array([(-1, 1, 0), (1, 1, 0), (-1, -1, 0), (1, -1, 0)], np.float32)
FACES = np.array([(0, 2, 1), (1, 2, 3)])
TRIANGLE = "v 0 0 0\nv 2 0 0\nv 0 1 3\nf 1 2 3\n"


def moved(*offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def head_on(renderer, scene, output="color", **settings):
    settings = {"size": (8, 8), "samples": 1, "env": "none", "tonemap": "none"} | settings
    camera = Camera((0, 0, 4), ortho=2)
    return renderer.render(scene, camera, outputs=output, **settings)[output].numpy()


def test_a_file_gives_its_mesh_and_bounds(tmp_path):
    path = tmp_path / "drei écken.obj"
    path.write_text(TRIANGLE)
    scene = rastrum.load(path)
    assert scene.triangles == 1
    assert scene.bounds.tolist() == [[0, 0, 0], [2, 1, 3]]
    mesh = scene.instances[0].mesh
    assert mesh.positions[mesh.indices].tolist() == [[[0, 0, 0], [2, 0, 0], [0, 1, 3]]]
    assert rastrum.load(path, str(path)).triangles == 2
    assert rastrum.load(path, up="z").bounds.tolist() == [[0, 0, -1], [2, 3, 0]]

    center, scale = scene.normalize()
    assert (center.tolist(), scale) == ([1, 0.5, 1.5], pytest.approx(1 / 3))
    assert scene.bounds[1] == pytest.approx([1 / 3, 1 / 6, 1 / 2])


def test_failures_are_the_exceptions_that_a_caller_expects(tmp_path):
    with pytest.raises(OSError, match="missing.obj"):
        rastrum.load(tmp_path / "missing.obj")
    (tmp_path / "cut.glb").write_bytes(b"glTF\2\0")
    with pytest.raises(rastrum.FormatError, match="cut.glb"):
        rastrum.load(tmp_path / "cut.glb")
    with pytest.raises(ValueError, match="null"):
        rastrum.load(f"{SAMPLES}/text.ply\0.obj")


def test_what_did_not_stop_a_load_is_a_warning(tmp_path):
    with pytest.warns(rastrum.LoadWarning, match="parts.mtl"):
        rastrum.load(shutil.copy(SAMPLES / "parts.obj", tmp_path))


def test_a_scene_files_settings_hold_until_overridden(renderer, tmp_path):
    (tmp_path / "a.obj").write_text(TRIANGLE)
    (tmp_path / "scene.json").write_text(
        json.dumps(
            {
                "version": 1,
                "objects": [{"model": "a.obj"}],
                "cameras": {"away": {"eye": [0, 0, 9], "target": [0, 0, 10]}},
                "render": {"size": "5x3", "background": "#102030", "shading": "unlit"},
            }
        )
    )
    scene = rastrum.load(tmp_path / "scene.json")
    assert scene.camera("away").eye.tolist() == [0, 0, 9]
    assert renderer.render(scene)["color"].numpy().tolist() == [[[16, 32, 48, 255]] * 5] * 3
    frame = renderer.render(scene, size=(1, 1), background=(1, 2, 3))
    assert frame["color"].numpy().tolist() == [[[1, 2, 3, 255]]]
    with pytest.raises(ValueError, match="away"):
        scene.camera("near")


def test_animations_pose_the_scene():
    scene = rastrum.load(SAMPLES / "skinned.gltf")
    rest = scene.bounds
    name, seconds = scene.animations[0]
    scene.animate(seconds, name)
    assert not np.allclose(scene.bounds, rest)
    scene.animate(None)
    assert np.array_equal(scene.bounds, rest)


def test_arrays_of_any_type_and_order_build_the_same_mesh():
    forms = [
        (CORNERS.tolist(), FACES.tolist()),
        (np.asfortranarray(CORNERS, np.float64), np.asfortranarray(FACES, np.int16)),
        (np.repeat(CORNERS.astype(">f4"), 2, axis=0)[::2], FACES.astype(np.uint64)),
    ]
    for positions, indices in forms:
        (mesh,) = Scene.from_mesh(positions, indices).meshes
        assert np.array_equal(mesh.positions, CORNERS) and np.array_equal(mesh.indices, FACES)
        assert mesh.normals is None


def test_the_width_of_the_indices_chooses_lines_and_points(renderer):
    lines = Scene.from_mesh([(-2, 0.125, 0), (2, 0.125, 0)], [(0, 1)])
    assert lines.meshes[0].indices.tolist() == [[0, 1]]
    assert np.argwhere(head_on(renderer, lines, "depth")).tolist() == [[3, x] for x in range(8)]
    points = Scene.from_mesh([(0.125, 0.125, 0), (-0.875, 0.875, 0)])
    assert np.argwhere(head_on(renderer, points, "depth")).tolist() == [[0, 0], [3, 4]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"positions": CORNERS.T}, r"shape \(3, 4\); use \(N, 3\)"),
        ({"positions": CORNERS * np.nan}, "not finite"),
        ({"indices": FACES + 1}, "index 4, but 4 vertices"),
        ({"indices": FACES - 1}, "index -1"),
        ({"indices": FACES + 2**32}, "index 4294967296"),
        ({"indices": FACES + 0.5}, "use integers"),
        ({"indices": [(0, 1, 3, 2)]}, r"use \(N, 3\)"),
        ({"normals": CORNERS[:3]}, r"use \(4, 3\)"),
        ({"colors": [(255, 0, 0)] * 4}, "uint8"),
        ({"material": Material(textures={"diffuse": np.zeros((1, 1, 3), "u1")})}, "base_color"),
        ({"material": Material(textures={"normal": np.zeros((1, 1, 3))})}, "uint8"),
    ],
)
def test_bad_arrays_are_named(changes, message):
    with pytest.raises(rastrum.ArgumentError, match=message):
        Scene.from_mesh(**{"positions": CORNERS, "indices": FACES} | changes)


def test_instances_are_numbered_and_moved_by_matrices_as_printed(renderer):
    scene = Scene()
    mesh = scene.add_mesh(CORNERS, FACES)
    assert scene.add_instance(mesh, moved(-1, 0, 1), name="left") == 0
    assert scene.add_instance(mesh, moved(1, 0, 2), name="right") == 1
    assert head_on(renderer, scene, "ids")[0, :, 0].tolist() == [0] * 4 + [1] * 4
    uploads = renderer.usage.uploads
    scene.set_transform(1, moved(1, 0, 3))
    assert head_on(renderer, scene, "depth")[0, [0, 7]] == pytest.approx([3, 1], abs=1e-5)
    assert renderer.usage.uploads == uploads
    assert scene.instances[1].name == "right"
    assert np.array_equal(scene.instances[1].transform, moved(1, 0, 3))
    with pytest.raises(ValueError, match="transposed"):
        scene.set_transform(0, moved(1, 2, 3).T)
    with pytest.raises(ValueError, match="another scene"):
        Scene().add_instance(mesh)


def test_textures_and_vertex_colours_show_as_given(renderer):
    texels = np.array([[(255, 0, 0), (0, 128, 0)], [(0, 0, 64), (10, 20, 30)]], np.uint8)
    material = Material(unlit=True, textures={"base_color": rastrum.Texture(texels, nearest=True)})
    scene = Scene.from_mesh(CORNERS, FACES, uvs=[(0, 0), (1, 0), (0, 1), (1, 1)], material=material)
    assert np.abs(head_on(renderer, scene)[::4, ::4, :3] - texels.astype(int)).max() <= 1

    scene = Scene.from_mesh(CORNERS, FACES, colors=np.array([(200, 100, 5)] * 4, np.uint8))
    assert head_on(renderer, scene, shading="unlit")[4, 4].tolist() == [200, 100, 5, 255]


def test_a_matte_surface_reflects_its_share_of_a_light_or_an_environment(renderer):
    matte = Material(base_color=(0.5, 0.25, 1), roughness=1, specular=0)
    scene = Scene.from_mesh(CORNERS, FACES, material=matte)
    sky = rastrum.Environment(np.full((4, 8, 3), 2.0))
    lit = head_on(renderer, scene, "linear", env=sky, env_intensity=2)
    assert lit[4, 4] == pytest.approx([2, 1, 4, 1], rel=0.03)
    scene.add_light("directional", np.pi)
    assert head_on(renderer, scene, "linear")[4, 4] == pytest.approx([0.5, 0.25, 1, 1], rel=0.03)


def test_a_handle_is_never_duplicated(square):
    for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
        with pytest.raises(TypeError, match="each process"):
            duplicate(square)


def test_a_mesh_in_map_coordinates_keeps_its_shape(renderer):
    def depth(offset):
        scene = Scene.from_mesh(CORNERS.astype(float) / 10 + offset, FACES)
        assert np.allclose(np.mean(scene.bounds, axis=0), offset, rtol=0, atol=1e-6)
        return renderer.render(scene, size=(16, 16), outputs="depth")["depth"].numpy()

    near = depth((0, 0, 0))
    assert near.any() and np.allclose(depth((500000.1, 5000000.2, 30)), near, atol=1e-5)


def test_one_of_a_gltf_files_scenes_is_chosen(renderer, tmp_path):
    model = json.loads((Path(__file__).parents[2] / "tests/samples/instanced.gltf").read_bytes())
    model["nodes"] = [{"mesh": 0, "name": name} for name in ("sun", "moon")]
    model["scenes"] = [{"name": "Day", "nodes": [0]}, {"name": "Night", "nodes": [1]}]
    path = tmp_path / "scenes.gltf"
    path.write_text(json.dumps(model))
    assert rastrum.load(path).gltf_scenes == ["Day", "Night"]
    for which, name in (None, "sun"), (0, "sun"), (1, "moon"), ("Night", "moon"):
        for load in rastrum.load, renderer.load:
            assert load(path, scene=which).instances[0].name == name
    with pytest.raises(rastrum.ArgumentError, match="Night"):
        rastrum.load(path, scene=2)
