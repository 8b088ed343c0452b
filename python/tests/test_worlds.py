"""Worlds from NumPy's arrays. Each is compared with the same scene, built and drawn alone."""

import sys
import warnings

import numpy as np
import pytest
from world_helpers import (
    CAMERA,
    PAINTS,
    REST,
    SETTINGS,
    TETRAHEDRON,
    assert_same_view,
    build,
    random_transforms,
)

import rastrum
from rastrum import Camera, Fault, Material, Worlds

pytestmark = pytest.mark.filterwarnings("error::rastrum.WorldWarning")

EYES = np.array([[(x, 1 + y, 5) for y in range(2)] for x in (-2, 0, 2)], float)  # 3 x 2


@pytest.fixture
def draw(renderer):
    return lambda scene, camera=CAMERA, **more: renderer.render(scene, camera, **SETTINGS | more)


@pytest.mark.parametrize("shadows", [False, True])
def test_each_world_has_its_own_transforms(draw, shadows):
    transforms = random_transforms(3)
    frames = draw(build(), worlds=Worlds(transforms=transforms), shadows=shadows)
    assert frames["color"].shape == (3, 30, 40, 4) and not np.any(frames.faults)
    for world, own in enumerate(transforms):
        assert_same_view(frames[world], draw(build(own), shadows=shadows))


def test_each_world_has_its_own_visibility_colours_and_materials(draw):
    scene, gold = build(), (1, 0.8, 0.3, 1)
    spare = scene.add_material(Material(base_color=gold))
    tints = np.ones((2, 4, 4))
    tints[1, 0] = (0.5, 1, 0.25, 1)
    worlds = Worlds(
        visible=[(True, False, True, True), (True, True, True, False)],
        colors=tints,
        materials=[(0, 0, spare, 0), (0, scene.instances[2].material_id, 0, 0)],
    )
    frames = draw(scene, worlds=worlds)
    first = build(colors=(*PAINTS[:2], gold, PAINTS[3]))
    first.set_visible("left", False)
    second = build(colors=((0.4, 0.8, 0.2, 1), PAINTS[2], *PAINTS[2:]))
    second.set_visible("right", False)
    assert_same_view(frames[0], draw(first))
    assert_same_view(frames[1], draw(second))


def test_each_world_has_its_own_vertices(draw):
    scene, points = build(), TETRAHEDRON * np.float32([0.5, 1, 1.5])[:, None, None]
    frames = draw(scene, worlds=Worlds(vertices={scene.meshes[1]: points}))
    for world, own in enumerate(points):
        assert_same_view(frames[world], draw(build(vertices=own)))


def test_a_scene_stands_for_its_mesh_and_normals_may_be_given(renderer, square, depths):
    points = square.meshes[0].positions + np.array([(0, 0, 1), (0, 0, 2)])[:, None]
    normals = np.broadcast_to((0.6, 0, 0.8), (1, 4, 3))
    worlds = Worlds(vertices={square: points}, normals={square: normals})
    frames = depths(renderer, 5, outputs=("depth", "normals"), worlds=worlds)
    assert np.allclose(frames["depth"], np.reshape((4, 3), (2, 1, 1)))
    assert np.allclose(frames["normals"], (0.6, 0, 0.8), atol=1e-5)


def test_each_world_has_its_own_lights(draw):
    colors, directions = [[(4.0, 1, 1)], [(1.0, 1, 4)]], [[(1, -1, 0)], [(-1, -2, -1)]]
    worlds = Worlds(light_colors=colors, light_directions=directions)
    frames = draw(build(), worlds=worlds, shadows=True)
    for world in range(2):
        sun = {"color": colors[world][0], "direction": directions[world][0]}
        assert_same_view(frames[world], draw(build(sun=sun), shadows=True))


def test_a_subset_is_named_by_number_name_or_instance(draw):
    scene, transforms = build(), random_transforms(2)
    transforms[:, 2] = REST[2]
    whole = draw(scene, worlds=Worlds(transforms=transforms))
    subsets = (
        [3, 1],
        ["right", "left"],
        [scene.instances[3], "left"],
        np.uint8([3, 1]),
        range(3, 0, -2),
    )
    for subset in subsets:
        worlds = Worlds(instances=subset, transforms=transforms[:, [3, 1]])
        assert_same_view(draw(scene, worlds=worlds), whole)


LAYOUTS = {
    "float32": np.float32,
    "float16": np.float16,
    "lists": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "sliced": lambda a: a.repeat(9, axis=1)[:, ::9],
    "big-endian": lambda a: a.astype(">f4"),
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_array_may_have_any_type_and_strides(draw, layout):
    scene, transforms = build(), random_transforms(3)
    frames = draw(scene, worlds=Worlds(transforms=LAYOUTS[layout](transforms)))
    assert_same_view(frames, draw(scene, worlds=Worlds(transforms=transforms)))


def test_an_axis_of_one_serves_all(draw):
    scene, transforms = build(), random_transforms(1)
    tints = np.array([(1, 1, 1, 1), (0.5, 0.5, 0.5, 1)])[:, None]
    frames = draw(scene, worlds=Worlds(transforms=transforms, colors=tints))
    for world, tint in enumerate(tints):
        assert_same_view(frames[world], draw(build(transforms[0], colors=PAINTS * tint)))
    assert draw(scene, worlds=Worlds(transforms=transforms))["depth"].shape == (1, 30, 40)
    assert draw(scene, worlds=Worlds(transforms=transforms, count=5))["depth"].shape == (5, 30, 40)


def test_worlds_read_their_arrays_at_each_frame_and_before_the_call_returns(draw):
    scene, transforms = build(), random_transforms(2)
    worlds, before = Worlds(transforms=transforms), transforms.copy()
    first = draw(scene, worlds=worlds, wait=False)
    transforms[:] = random_transforms(2, seed=1)
    assert_same_view(draw(scene, worlds=worlds)[1], draw(build(transforms[1])))
    assert_same_view(first[1], draw(build(before[1])))


# ---- Cameras ----


@pytest.mark.parametrize("copy", [None, False])
@pytest.mark.parametrize(
    ("eyes", "axes"),
    [(EYES[0, 0], (3,)), (EYES[:, 0], (3,)), (EYES[:1], (3, 2)), (EYES, (3, 2))],
    ids=["one", "W", "1xC", "WxC"],
)
def test_cameras_are_shared_or_each_worlds_own(draw, eyes, axes, copy):
    transforms = random_transforms(3)
    camera = Camera.from_pose(Camera(eyes).to_pose("opengl"), axes="opengl", fov=50, copy=copy)
    frames = draw(build(), camera, worlds=Worlds(transforms=transforms))
    assert frames["depth"].shape == (*axes, 30, 40)
    for view in np.ndindex(axes):
        alone = Camera(np.broadcast_to(eyes, (*axes, 3))[view], fov=50)
        assert_same_view(frames[view], draw(build(transforms[view[0]]), alone))


@pytest.mark.parametrize("eyes", [EYES[0, 0], EYES[:, 0], EYES], ids=["one", "N", "WxC"])
def test_cameras_that_are_not_copied_need_no_worlds(draw, eyes):
    scene, poses = build(), Camera(eyes).to_opencv((40, 30))[1]
    k = np.array([[[40, 3, 18], [0, 35, 16], [0, 0, 1]]] * 2) + np.eye(3) * [[[0]], [[5]]] * (
        1,
        1,
        0,
    )
    k = k if eyes.ndim == 3 else k[0]
    shared = Camera.from_opencv(k, poses, (40, 30), near=4.5, copy=False)
    for _ in range(2):
        copied = Camera.from_opencv(k, poses, (40, 30), near=4.5)
        assert_same_view(draw(scene, shared), draw(scene, copied))
        poses[..., 0, 3] += 0.25


def test_both_axes_can_be_picked_and_saved(draw, tmp_path):
    depth = draw(build(), Camera(EYES), worlds=Worlds(transforms=random_transforms(3)))["depth"]
    for index in 1, -1, (2, 1), slice(1, 3), (1, slice(1, 2)):
        assert np.array_equal(depth[index], depth.numpy()[index])
        depth[index].save(tmp_path / "depth.npy")
        assert np.array_equal(np.load(tmp_path / "depth.npy"), depth.numpy()[index])
    assert np.array_equal(np.from_dlpack(depth, device="cpu"), depth)
    with pytest.raises(IndexError, match="last index"):
        depth[:, 0]


# ---- Faults ----


def faulty_worlds():
    transforms = random_transforms(4)
    transforms[1, 2, 0, 0] = np.nan
    transforms[3, 1, :3, 1] = 0
    return Worlds(transforms=transforms)


def test_a_faulty_world_is_named_and_spoils_no_other(draw):
    worlds = faulty_worlds()
    with pytest.warns(rastrum.WorldWarning, match="world 1: a transform.*2 worlds") as caught:
        frames = draw(build(), worlds=worlds)
    assert [warning.filename for warning in caught] == [__file__]
    assert frames.faults.numpy().tolist() == [0, Fault.TRANSFORM, 0, Fault.SINGULAR]
    assert np.array_equal(frames.faults[3], Fault.SINGULAR)
    assert np.array_equal(np.array(frames.faults[1:3], copy=True), (Fault.TRANSFORM, 0))
    assert 2 not in frames["ids"][1].numpy()[..., 0]
    assert_same_view(frames[2], draw(build(worlds.transforms[2])))


@pytest.mark.parametrize("wait", [rastrum.Frame.wait, lambda frame: frame[0]["depth"].numpy()])
def test_a_frame_that_was_enqueued_warns_when_the_caller_waits(draw, wait):
    frames = draw(build(), worlds=faulty_worlds(), wait=False)
    assert np.any(frames.faults)
    with pytest.warns(rastrum.WorldWarning, match="world 1"):
        wait(frames)
    frames["color"].numpy()  # once is enough


@pytest.mark.parametrize(
    ("arrays", "fault", "cause"),
    [
        ({"colors": np.full((1, 1, 4), 255.0)}, Fault.COLOR, "colour"),
        ({"materials": [[99]]}, Fault.MATERIAL, "material"),
        ({"light_directions": np.zeros((1, 1, 3))}, Fault.LIGHT, "light"),
        ({"vertices": np.full((1, 4, 3), np.inf)}, Fault.VERTEX, "vertex"),
        ({}, Fault.CAMERA, "camera"),
    ],
)
def test_every_fault_has_its_cause(draw, arrays, fault, cause):
    scene = build()
    if "vertices" in arrays:
        arrays = {"vertices": {scene.meshes[1]: arrays["vertices"]}}
    camera = CAMERA if arrays else Camera.from_pose(np.zeros((4, 4)), axes="opencv", copy=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert draw(scene, camera, worlds=Worlds(**arrays)).faults.numpy().tolist() == [fault]
    assert [str(each.message).startswith(f"world 0: a {cause}") for each in caught] == [True]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"transforms": REST}, r"transforms has the shape \(4, 4, 4\); use \(W, 4, 4, 4\)"),
        ({"transforms": np.zeros((2, 4, 3, 4))}, "transforms has the shape"),
        ({"transforms": np.zeros((0, 4, 4, 4))}, "transforms has the shape"),
        ({"visible": np.ones((2, 3))}, r"visible has the shape \(2, 3\); use \(W, 4\)"),
        ({"visible": np.ones((2, 4)), "instances": [1, 2]}, r"use \(W, 2\)"),
        ({"visible": [[1], [1, 1]]}, "visible is not an array"),
        ({"colors": np.ones((2, 4, 3))}, "colors has the shape"),
        ({"colors": np.ones((2, 4, 4), complex)}, "colors is complex128"),
        ({"colors": np.ones((2, 4, 4), bool)}, "colors is bool"),
        ({"light_colors": np.full((2, 1, 3), 255, np.uint8)}, "light_colors has whole"),
        ({"light_colors": [[(255, 128, 0)]]}, "light_colors has whole"),
        ({"materials": [["gold"]]}, "materials is str"),
        ({"light_positions": np.ones((2, 2, 3))}, r"light_positions.*use \(W, 1, 3\)"),
        ({"visible": np.ones((2, 4)), "materials": np.ones((3, 4))}, "materials is for 3.*visible"),
        ({"visible": np.ones((2, 4)), "count": 3}, "visible is for 2 worlds, and count for 3"),
        ({"count": 0}, "number of worlds"),
        ({"instances": ["nobody"]}, "no instance named 'nobody'"),
        ({"instances": [4]}, "instances has 4"),
        ({"instances": [-1]}, "instances has -1"),
        ({"instances": [True, False, True, True]}, "instances is bool"),
        ({"instances": [1, "left"], "visible": [[1]]}, "twice"),
    ],
)
def test_a_wrong_array_is_named(draw, arrays, message):
    with pytest.raises(rastrum.ArgumentError, match=message):
        draw(build(), worlds=Worlds(**arrays))


def test_wrong_meshes_and_cameras_are_named(draw):
    scene = build()
    mesh, two = scene.meshes[1], Worlds(count=2)
    cases = [
        ({"worlds": Worlds(vertices={mesh: TETRAHEDRON})}, r"vertices of mesh 1.*\(W, 4, 3\)"),
        ({"worlds": Worlds(vertices={build().meshes[1]: [TETRAHEDRON]})}, "another scene"),
        ({"worlds": Worlds(normals={mesh: [TETRAHEDRON]})}, "vertices lacks"),
        ({"worlds": two, "camera": Camera(EYES[:, 0])}, r"camera is for 3 worlds.*camera\[None\]"),
        ({"camera": Camera.from_pose(np.eye(4)[:3], axes="opencv", copy=False)}, "camera_to_world"),
    ]
    for arguments, message in cases:
        with pytest.raises(rastrum.ArgumentError, match=message):
            draw(scene, **arguments)
    with pytest.raises(rastrum.ArgumentError, match="faults"):
        _ = draw(scene).faults


# ---- Costs ----


def test_python_does_no_work_for_each_world_or_instance(renderer, square):
    def events_for(count):
        while len(names) < count:
            names.append(f"part {len(names)}")
            square.add_instance(square.meshes[0], name=names[-1])
        transforms, events = np.broadcast_to(np.eye(4), (count, count, 4, 4)), []
        eyes = np.broadcast_to((0, 0, 3), (count, 3))
        for profile in None, lambda *event: events.append(None):
            sys.setprofile(profile)
            try:
                for instances in names, list(range(count)):
                    worlds = Worlds(instances=instances, transforms=transforms)
                    renderer.render(
                        square, Camera(eyes), worlds=worlds, size=(1, 1), outputs="depth"
                    )
            finally:
                sys.setprofile(None)
        return len(events)

    names = []
    few = events_for(2)
    assert events_for(100) < few + 50


def test_a_steady_loop_allocates_and_uploads_nothing(backend):
    renderer, scene, usages = rastrum.Renderer(backend), build(), []
    for step in range(30):
        points = np.broadcast_to(TETRAHEDRON * (1 + step / 100), (4, 4, 3))
        worlds = Worlds(transforms=random_transforms(4, step), vertices={scene.meshes[1]: points})
        renderer.render(scene, CAMERA, worlds=worlds, env="none", **SETTINGS)
        usages.append((renderer.usage.allocations, renderer.usage.uploads))
    assert usages[-1] == usages[10]
