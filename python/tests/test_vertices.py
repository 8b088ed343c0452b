"""Vertices as files number them, and meshes that are given new ones against those built anew."""

import base64
import gc
import json
import time

import numpy as np
import pytest

import rastrum

SIDE = 9
MAP = np.array([512345.001, 5412345.002, 312])
OUTPUTS = ("color", "depth", "normals", "ids")


def sheet(height):
    """A grid in shuffled order, whose first and last vertices are unused."""
    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2))
    cells = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    faces = (cells + np.array([0, 1, SIDE + 1, 0, SIDE + 1, SIDE])).reshape(-1, 3)
    numbers = 1 + np.random.default_rng(1).permutation(SIDE * SIDE)
    positions = np.full((SIDE * SIDE + 2, 3), 7.0)
    positions[numbers] = np.column_stack([x, y, height(x, y)])
    return positions, numbers[faces]


# The creases of one lie across those of the other.
REST, FACES = sheet(lambda x, y: -abs(x))
BENT, _ = sheet(lambda x, y: 0.2 * np.sin(3 * x) - 1.3 * abs(y - 0.25))
HALF = len(FACES) // 2


def rows(prefix, values):
    return "".join(f"{prefix}{' '.join(map(repr, row))}\n" for row in np.asarray(values).tolist())


def obj(positions, halves=("o a", "o b")):
    text = rows("v ", positions) + "vt 0 0\nvt 1 0\nvt 0 1\n"
    for statement, faces in zip(halves, (FACES[:HALF] + 1, FACES[HALF:] + 1), strict=True):
        text += statement + "\n" + "".join(f"f {a}/1 {b}/2 {c}/3\n" for a, b, c in faces)
    return "obj", text


def obj_with_groups(positions):
    return obj(positions, ("s 1", "s off"))


def ply(positions, properties="", values=""):
    header = f"ply\nformat ascii 1.0\nelement vertex {len(positions)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {len(FACES)}\nproperty list uchar int vertex_indices\n{properties}"
    faces = "".join(f"3 {a} {b} {c}{values.format(a)}\n" for a, b, c in FACES)
    return "ply", header + "end_header\n" + rows("", positions) + faces


def ply_with_colors(positions):
    properties = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    return ply(positions, properties, " {} 200 90")


def ply_with_uvs(positions):
    return ply(positions, "property list uchar float texcoord\n", " 6 0 0 1 0 0 1")


def gltf(positions):
    data = positions.astype("<f4").tobytes() + FACES.astype("<u4").tobytes()
    start = 12 * len(positions)
    indices = {"bufferView": 0, "componentType": 5125, "count": 3 * HALF, "type": "SCALAR"}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [
            {"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3"},
            indices | {"byteOffset": start},
            indices | {"byteOffset": start + 12 * HALF},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": i} for i in (1, 2)]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return "gltf", json.dumps(document)


def arrays(positions):
    return None, positions


@pytest.fixture(params=[obj, obj_with_groups, ply, ply_with_colors, ply_with_uvs, gltf, arrays])
def source(request):
    return request.param


@pytest.fixture
def build(source, tmp_path):
    def scene_of(positions):
        extension, content = source(positions)
        if not extension:
            scene = rastrum.Scene()
            scene.add_instance(scene.add_mesh(positions, FACES))
            return scene
        path = tmp_path / f"sheet.{extension}"
        path.write_text(content)
        return rastrum.load(path)

    return scene_of


def assert_draws_like(renderer, scene, built):
    """With the default framing."""
    frame, expected = (
        renderer.render(each, size=(48, 48), outputs=OUTPUTS, samples=1) for each in (scene, built)
    )
    same = (frame["ids"].numpy() == expected["ids"].numpy()).all(axis=-1)
    assert same.mean() > 0.998 and (expected["ids"].numpy()[..., 0] >= 0).sum() > 100
    for name, tolerance in {"color": 1, "depth": 1e-3, "normals": 1e-3}.items():
        ours, theirs = (each[name].numpy()[same].astype(float) for each in (frame, expected))
        assert np.allclose(ours, theirs, rtol=0, atol=tolerance), name


@pytest.mark.parametrize("offset", [0, 30, MAP])
def test_meshes_keep_the_numbers_and_coordinates_of_their_file(source, build, offset):
    positions = REST + offset
    if source is gltf:
        positions = positions.astype(np.float32)
    scene = build(positions)
    assert np.array_equal(np.vstack([mesh.indices for mesh in scene.meshes]), FACES)
    for instance in scene.instances:
        assert np.allclose(instance.mesh.positions, positions, rtol=0, atol=4e-6)
        assert np.array_equal(instance.transform, np.eye(4))
        assert instance.mesh.normals is None or instance.mesh.normals.shape == positions.shape


@pytest.mark.parametrize(("before", "after"), [(0, 0), (30, 30), (MAP, MAP), (0, MAP), (MAP, 0)])
def test_new_vertices_draw_and_measure_as_the_file_with_them(
    renderer, source, build, before, after
):
    positions = 3 * BENT + after
    if source is gltf:
        positions = positions.astype(np.float32)
    scene, built = build(REST + before), build(positions)
    for each in scene, built:
        each.move([(0.8, 0, 0.6, 0), (0, 1, 0, 0), (-0.6, 0, 0.8, 0), (0, 0, 0, 1)])
    renderer.render(scene, size=(8, 8))
    renderer.set_vertices(scene, positions)
    assert np.allclose(scene.bounds, built.bounds, rtol=0, atol=1e-5)
    poses = (each.turntable(3).to_opencv((8, 8))[1] for each in (scene, built))
    assert np.allclose(*poses, atol=1e-4)
    for _ in range(2):  # the other scene is drawn in between
        assert_draws_like(renderer, scene, built)


@pytest.mark.parametrize("offset", [0, MAP])
def test_a_mesh_takes_back_its_own_positions(renderer, build, offset):
    scene, built = build(REST + offset), build(REST + offset)
    for mesh in scene.meshes:
        renderer.set_vertices(mesh, mesh.positions)
    assert_draws_like(renderer, scene, built)


def test_floats_at_map_coordinates_draw_as_the_same_doubles(renderer):
    floats = (3 * BENT + MAP).astype(np.float32)
    scenes = (rastrum.Scene.from_mesh(each, FACES) for each in (floats, floats.astype(float)))
    assert_draws_like(renderer, *scenes)


def test_unused_vertices_may_be_undefined(renderer, build):
    scene, positions = build(REST), BENT.copy()
    positions[[0, -1]] = np.nan
    renderer.set_vertices(scene, positions)
    positions[FACES[0, 0]] = np.inf
    with pytest.raises(ValueError, match=f"vertex {FACES[0, 0]} "):
        renderer.set_vertices(scene, positions)
    assert_draws_like(renderer, scene, build(BENT))


def test_given_normals_turn_with_the_surface(renderer):
    normals = BENT * (0.3, 0.2, 0) + (0, 0, 1)
    turn = np.array([(0.8, 0, 0.6), (0, 1, 0), (-0.6, 0, 0.8)])
    scene = rastrum.Scene.from_mesh(BENT, FACES, normals=normals)
    renderer.set_vertices(scene, 2 * BENT @ turn.T)
    built = rastrum.Scene.from_mesh(2 * BENT @ turn.T, FACES, normals=normals @ turn.T)
    assert_draws_like(renderer, scene, built)


def test_each_renderer_has_its_own_vertices_and_the_scene_measures_the_last(backend, square):
    rest = square.meshes[0].positions
    with rastrum.Renderer(backend) as first:
        first.set_vertices(square, 2 * rest)
        with rastrum.Renderer(backend) as second:
            second.set_vertices(square, 5 * rest)
            assert square.bounds[1].tolist() == [5, 5, 0]
            built = rastrum.Scene.from_mesh(2 * rest, square.meshes[0].indices)
            frames = (first.render(each, size=(8, 8), outputs="depth") for each in (square, built))
            assert np.allclose(*(frame["depth"] for frame in frames))
    assert square.bounds[1].tolist() == [1, 1, 0]


def test_a_renderer_keeps_nothing_of_scenes_that_are_gone(backend):
    renderer, held = rastrum.Renderer(backend), set()
    for _ in range(4):
        renderer.set_vertices(rastrum.Scene.from_mesh(REST, FACES), BENT)
        gc.collect()
        held.add(renderer.usage.frame_bytes)
    assert len(held) == 1


def test_setting_every_mesh_takes_linear_time(backend):
    corners = np.float32([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0)])

    def seconds(count):
        scene, renderer = rastrum.Scene(), rastrum.Renderer(backend)
        for _ in range(count):
            scene.add_instance(scene.add_mesh(corners, [(0, 1, 2), (3, 4, 5)]))
        start = time.process_time()
        for index in range(count):
            renderer.set_vertices(scene.meshes[index], corners + index)
        renderer.render(scene, size=(8, 8), outputs="depth")
        assert renderer.usage.uploads == 1
        return time.process_time() - start

    assert seconds(3000) < 30 * seconds(300)


class OnAnotherGpu:
    def __dlpack_device__(self):
        return (2, 7)


def test_a_tensor_on_another_device_is_refused_with_the_cause(renderer, square):
    cause = "on GPU 7, and the renderer on GPU 0" if renderer.backend == "cuda" else "on a GPU"
    with pytest.raises(ValueError, match=cause):
        renderer.set_vertices(square, OnAnotherGpu())


@pytest.mark.gpu
def test_doubles_on_the_gpu_keep_their_digits():
    torch = pytest.importorskip("torch")
    renderer, scene = rastrum.Renderer("cuda"), rastrum.Scene.from_mesh(REST + MAP, FACES)
    renderer.set_vertices(scene, torch.tensor(BENT + MAP, device="cuda"))
    assert_draws_like(renderer, scene, rastrum.Scene.from_mesh(BENT + MAP, FACES))
