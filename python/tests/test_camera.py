import json
import pickle
import sys

import numpy as np
import pytest

import rastrum
from rastrum import Camera

K = np.array([[40, 0, 12.25], [0, 50, 9.5], [0, 0, 1]])
SIZE = (32, 24)


def poses(count):
    """Turned a little about Y, and looking at the square from about +Z."""
    angle = np.linspace(-0.4, 0.4, count)
    result = np.tile(np.diag([1.0, -1, -1, 1]), (count, 1, 1))
    result[:, 0, 0], result[:, 0, 2] = np.cos(angle), -np.sin(angle)
    result[:, 2, 0], result[:, 2, 2] = -np.sin(angle), -np.cos(angle)
    result[:, :3, 3] = (0.1, 0.2, 5)
    return result


def test_depth_projects_back_onto_the_mesh_through_opencv_cameras(renderer, square):
    frames = renderer.render(square, Camera.from_opencv(K, poses(3), SIZE), outputs="depth")
    for depth, pose in zip(frames["depth"].numpy(), poses(3), strict=True):
        v, u = np.nonzero(depth)
        seen = np.linalg.solve(K, [u, v, np.ones_like(u)]) * depth[v, u]
        world = pose[:3, :3].T @ (seen - pose[:3, 3:])
        assert np.abs(world[2]).max() < 1e-3
        assert 0.9 < np.abs(world[:2]).max() < 1.001


def test_opencv_cameras_survive_a_round_trip_and_a_file(tmp_path):
    cameras = Camera.from_opencv(K, poses(4)[:, :3], SIZE)
    cameras.save(tmp_path / "views.json")
    for each in (
        cameras,
        Camera.load(tmp_path / "views.json"),
        pickle.loads(pickle.dumps(cameras)),
    ):
        intrinsics, world_to_camera = each.to_opencv()
        assert np.allclose(intrinsics, K) and np.allclose(world_to_camera, poses(4))
    assert cameras[1].to_opencv()[1].shape == (4, 4)


def test_nerf_transforms_load(tmp_path):
    matrix = [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
    path = tmp_path / "transforms.json"
    path.write_text(json.dumps({"camera_angle_x": 1, "frames": [{"transform_matrix": matrix}]}))
    (camera,) = Camera.load(path, (100, 100))
    assert camera.eye == pytest.approx([1, 2, 3])
    assert camera.to_opencv()[0][0, 0] == pytest.approx(50 / np.tan(0.5))


def test_a_turntable_circles_the_scene_and_keeps_it_in_view(renderer, square):
    cameras = square.turntable(4, azimuth=0, elevation=0)
    directions = cameras.eye / np.linalg.norm(cameras.eye[0])
    assert np.allclose(directions, [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)])
    depth = renderer.render(square, cameras, size=(40, 40), outputs="depth")["depth"].numpy()
    assert depth[0, 20, 20] > 0 and not depth[:, [0, -1]].any() and not depth[:, :, [0, -1]].any()


def test_a_turntable_circles_about_its_upward_direction(square):
    eyes = square.turntable(4, azimuth=0, elevation=0, up=(0, 0, 1)).eye
    directions = eyes / np.linalg.norm(eyes[0])
    assert np.allclose(directions, [(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)])


def test_each_view_of_a_batch_equals_that_view_alone(renderer, square):
    cameras = Camera([(1, 0, 3), (0, 1, 4), (-2, 1, 2)], fov=[30, 45, 60])
    settings = {"size": (24, 16), "outputs": ("color", "depth", "normals", "ids")}
    frames = renderer.render(square, cameras, **settings)
    listed = renderer.render(square, [cameras[0], cameras[1:]], **settings)
    for i, camera in enumerate(cameras):
        for name, alone in renderer.render(square, camera, **settings).items():
            assert np.array_equal(frames[i][name], alone)
            assert np.array_equal(listed[name][i], alone)


def test_python_does_no_work_for_each_camera(renderer, square):
    def events_for(count):
        events, matrices = [], poses(count)
        sys.setprofile(lambda *event: events.append(None))
        try:
            for cameras in (Camera(matrices[:, :3, 3]), Camera.from_opencv(K, matrices, (1, 1))):
                renderer.render(square, cameras, size=(1, 1), outputs="depth")["depth"].numpy()
        finally:
            sys.setprofile(None)
        return len(events)

    assert events_for(1000) < events_for(2) + 100


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera((1, 2)), r"eye has the shape \(2,\)"),
        (lambda: Camera(np.ones((4, 3)), fov=[1, 2]), r"fov has the shape \(2,\)"),
        (lambda: Camera((0, 0, 0)), "same point"),
        (lambda: Camera(target=(1, 0, 0)), "needs an eye"),
        (lambda: Camera((0, 0, 1), fov=0), "fov is 0"),
        (lambda: Camera.from_opencv(K.T, poses(1), SIZE), "intrinsics must be"),
        (lambda: Camera.from_opencv(K, [poses(1)[0], poses(1)[0].T], SIZE), "camera 1"),
        (lambda: Camera.from_opencv(K, poses(1), SIZE).to_opencv((8, 8)), "proportions"),
        (lambda: Camera((0, 0, 1)).to_opencv(), "give size"),
        (lambda: Camera((0, 0, 1)).turntable(2**31), "limit"),
    ],
)
def test_bad_cameras_are_named(make, message):
    with pytest.raises(rastrum.Error, match=message):
        make()


# ---- Poses ----

# At (1, 2, 3), with +Y up, looking along -X.
OPENGL = np.array([(0, 0, 1, 1), (0, 1, 0, 2), (-1, 0, 0, 3), (0, 0, 0, 1)])
POSES = {
    "opengl": OPENGL,
    "opencv": np.array([(0, 0, -1, 1), (0, -1, 0, 2), (-1, 0, 0, 3), (0, 0, 0, 1)]),
    "blender": np.array([(0, 0, 1, 1), (1, 0, 0, -3), (0, 1, 0, 2), (0, 0, 0, 1)]),
}


@pytest.mark.parametrize("axes", POSES)
def test_a_pose_is_given_and_taken_with_any_axes(axes):
    for camera in (
        Camera.from_pose(POSES[axes], axes=axes),
        Camera.from_pose(world_to_camera=np.linalg.inv(POSES[axes]), axes=axes),
    ):
        assert np.allclose(
            [camera.eye, camera.target, camera.up], [(1, 2, 3), (0, 2, 3), (0, 1, 0)]
        )
        assert np.allclose(camera.to_opencv((8, 6))[0], Camera((0, 0, 1)).to_opencv((8, 6))[0])
    assert np.allclose(Camera((1, 2, 3), (-4, 2, 3)).to_pose(axes), POSES[axes])


def test_cameras_are_saved_in_blenders_terms(tmp_path):
    scaled = POSES["blender"] * (2, 2, 2, 1)
    Camera.from_pose(scaled, axes="blender").save(tmp_path / "views.json", SIZE, axes="blender")
    (view,) = json.loads((tmp_path / "views.json").read_text())["views"]
    assert np.allclose(view["matrix_world"], POSES["blender"])
    assert np.allclose(Camera.load(tmp_path / "views.json").to_pose("opengl"), OPENGL)


def test_skewed_intrinsics_project_as_in_opencv(renderer, square):
    skewed, pose = K + [[0, 9, 0], [0, 0, 0], [0, 0, 0]], poses(3)[0]
    camera = Camera.from_opencv(skewed, pose, SIZE)
    frame = renderer.render(square, camera, outputs=("position", "mask"))
    v, u = np.nonzero(frame["mask"])
    x, y, z = skewed @ (pose[:3, :3] @ frame["position"].numpy()[v, u].T + pose[:3, 3:])
    assert len(u) > 100 and np.allclose([x / z, y / z], [u, v], atol=0.02)
    assert np.allclose(camera.to_opencv()[0], skewed)


def test_batches_broadcast_to_two_axes():
    cameras = Camera.from_opencv([K, K * [[2], [2], [1]]], poses(3)[:, None], SIZE)
    intrinsics, world_to_camera = cameras.to_opencv()
    assert np.allclose(intrinsics[:, :, 0, 0], [(40, 80)] * 3)
    assert np.allclose(world_to_camera, poses(3)[:, None])
    assert cameras[1].eye.shape == (2, 3) and cameras[1][None].eye.shape == (1, 2, 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera.from_pose(axes="opengl"), "either"),
        (lambda: Camera.from_pose(OPENGL, axes="unity"), "axes is 'unity'"),
        (lambda: Camera.from_pose(OPENGL.T, axes="opengl"), "transposed"),
        (lambda: Camera.from_pose(np.eye(3), axes="blender"), "camera_to_world has the shape"),
        (lambda: Camera.from_pose(OPENGL, axes="opengl", intrinsics=K), "need size"),
        (lambda: Camera.from_pose(OPENGL, axes="blender", copy=False), "cannot be turned"),
        (lambda: Camera.from_pose(OPENGL, axes="opengl", copy=False).eye, "only be drawn"),
        (lambda: Camera.from_opencv(K, OPENGL, SIZE, copy=False).to_opencv((64, 48)), "only be"),
        (lambda: Camera(np.ones((1, 1, 1, 3))), "eye has the shape"),
    ],
)
def test_bad_poses_are_named(make, message):
    with pytest.raises((rastrum.ArgumentError, TypeError), match=message):
        make()


def test_intrinsics_that_are_not_copied_are_for_one_size(renderer, square):
    with pytest.raises(rastrum.ArgumentError, match="intrinsics are for the size"):
        renderer.render(square, Camera.from_opencv(K, OPENGL, SIZE, copy=False), size=(64, 48))
