"""Lenses, against OpenCV's and COLMAP's own projections, and the files that hold them."""

import gc
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import rastrum
from rastrum import Camera

SAMPLES = Path(__file__).parents[2] / "tests/samples/views"
SIZE = (64, 48)
K = np.array([[50, 0, 30.25], [0, 52, 24.5], [0, 0, 1]])
POSE = np.array([(0.36, 0.48, -0.8, 0.1), (-0.8, 0.6, 0, -0.2), (0.48, 0.64, 0.6, 0.15)])
TOLERANCE = 0.05  # pixels

FOCAL, FOCALS = [50, 30.75, 25], [50, 52, 30.75, 25]
COLMAP_MODELS = {
    "SIMPLE_PINHOLE": FOCAL,
    "PINHOLE": FOCALS,
    "SIMPLE_RADIAL": [*FOCAL, -0.15],
    "RADIAL": [*FOCAL, -0.2, 0.05],
    "OPENCV": [*FOCALS, -0.2, 0.05, 0.01, -0.02],
    "OPENCV_FISHEYE": [*FOCALS, 0.1, -0.05, 0.03, -0.02],
    "FULL_OPENCV": [*FOCALS, -0.2, 0.05, 0.01, -0.02, 0.03, 0.1, -0.04, 0.02],
    "FOV": [*FOCALS, 0.9],
    "SIMPLE_RADIAL_FISHEYE": [*FOCAL, 0.1],
    "RADIAL_FISHEYE": [*FOCAL, 0.1, -0.05],
    "THIN_PRISM_FISHEYE": [*FOCALS, 0.1, -0.05, 0.01, -0.02, 0.03, -0.02, 0.015, -0.01],
    "RAD_TAN_THIN_PRISM_FISHEYE": [
        *FOCALS,
        *(0.1, -0.05, 0.03, -0.02, 0.04, 0.06),
        *(0.01, -0.02, 0.015, -0.01, 0.02, 0.012),
    ],
    "SIMPLE_DIVISION": [*FOCAL, -0.2],
    "DIVISION": [*FOCALS, 0.1],
    "SIMPLE_FISHEYE": FOCAL,
    "FISHEYE": FOCALS,
    "EUCM": [*FOCALS, 0.6, 1.1],
    "EQUIRECTANGULAR": SIZE,
}


@pytest.fixture(scope="module")
def room():
    """An octahedron about the origin, so that every ray meets it."""
    corners = np.concatenate([np.eye(3), -np.eye(3)]) * 3
    faces = [(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    return rastrum.Scene.from_mesh(corners, faces)


def assert_projects_to_its_pixels(renderer, room, camera, project):
    """Each pixel's point, in the camera's axes, must come back to it and agree with the depth."""
    frame = renderer.render(room, camera, outputs=("position", "depth"))
    points = frame["position"].numpy().reshape(-1, 3) @ POSE[:, :3].T + POSE[:, 3]
    pixels = np.indices(SIZE[::-1]).reshape(2, -1).T[:, ::-1]
    assert np.linalg.norm(project(points).reshape(-1, 2) - pixels, axis=1).max() < TOLERANCE
    depth = np.linalg.norm(points, axis=1) if camera.has_ray_depth().all() else points[:, 2]
    assert np.allclose(frame["depth"].numpy().ravel(), depth, atol=2e-3)


@pytest.mark.parametrize("count", [4, 5, 8, 12])
@pytest.mark.parametrize("ray_depth", [False, True])
def test_distortion_is_opencvs(renderer, room, count, ray_depth):
    cv2 = pytest.importorskip("cv2")
    terms = [-0.2, 0.05, 0.01, -0.02, 0.03, 0.1, -0.04, 0.02, 0.01, -0.005, -0.01, 0.008]
    row, zero = np.array([terms[:count]]), np.zeros(3)
    camera = Camera.from_opencv(K, POSE, SIZE, distortion=row, ray_depth=ray_depth)
    assert camera.has_ray_depth() == ray_depth
    assert_projects_to_its_pixels(
        renderer, room, camera, lambda points: cv2.projectPoints(points, zero, zero, K, row)[0]
    )


def test_a_fisheye_is_opencvs(renderer, room):
    cv2 = pytest.importorskip("cv2")
    wide, column = K * [[0.6, 1, 1]], np.array([[0.1], [-0.05], [0.02], [-0.002]])
    camera = Camera.from_opencv(wide, POSE, SIZE, lens="fisheye", distortion=column)

    def project(points):
        return cv2.fisheye.projectPoints(points[None], np.zeros(3), np.zeros(3), wide, column)[0]

    assert_projects_to_its_pixels(renderer, room, camera, project)


@pytest.mark.parametrize("model", COLMAP_MODELS)
def test_each_model_that_colmap_writes_projects_as_it_does(renderer, room, model, tmp_path):
    pycolmap = pytest.importorskip("pycolmap")
    if model not in pycolmap.CameraModelId.__members__:
        pytest.skip(f"this pycolmap lacks {model}")
    parameters = COLMAP_MODELS[model]
    theirs = pycolmap.Camera(camera_id=3, model=model, width=64, height=48, params=parameters)
    written = pycolmap.Reconstruction()
    written.add_camera_with_trivial_rig(theirs)
    image = pycolmap.Image(name="photo.jpg", keypoints=np.ones((2, 2)), camera_id=3, image_id=8)
    written.add_image_with_trivial_frame(image, pycolmap.Rigid3d(POSE))
    written.write_text(tmp_path)
    written.write_binary(tmp_path)
    for camera in (
        Camera.load(tmp_path / "images.txt"),
        Camera.load(tmp_path / "images.bin"),
        Camera.from_colmap(model, parameters, POSE, SIZE),
    ):
        assert_projects_to_its_pixels(
            renderer, room, camera, lambda points: theirs.img_from_cam(points) - 0.5
        )


def test_a_fisheye_sees_behind_itself(renderer, room):
    camera = Camera((0, 0, 0), (0, 0, -1), fisheye=270)
    frame = renderer.render(room, camera, size=(1, 9), outputs=("position", "depth"))
    _, y, z = frame["position"].numpy()[:, 0].T
    assert np.allclose(np.degrees(np.arctan2(y, -z)), np.arange(120, -121, -30), atol=0.1)
    assert np.allclose(frame["depth"].numpy()[:, 0], np.hypot(y, z), atol=2e-3)


@pytest.mark.parametrize("copy", [None, False])
def test_each_world_is_seen_through_its_own_lens(renderer, room, copy):
    terms = np.array([(-0.2, 0), (0.1, 0.05), (0, 0)])
    poses = np.tile(np.vstack([POSE, (0, 0, 0, 1)]), (3, 1, 1))
    cameras = Camera.from_opencv(K, poses, SIZE, distortion=terms, copy=copy)
    scales = np.array([np.diag([s, s, s, 1.0]) for s in (1, 2, 3)])
    worlds = rastrum.Worlds(transforms=scales[:, None])
    points = renderer.render(room, cameras, worlds=worlds, outputs="position")["position"].numpy()
    for world, (k1, k2) in enumerate(terms):
        assert np.allclose(np.abs(points[world]).sum(axis=-1), 3 * (world + 1), atol=1e-3)
        seen = points[world] @ POSE[:, :3].T + POSE[:, 3]
        slopes = seen[..., :2] / seen[..., 2:]
        r2 = (slopes**2).sum(axis=-1, keepdims=True)
        pixels = slopes * (1 + k1 * r2 + k2 * r2**2) * K.diagonal()[:2] + K[:2, 2]
        assert np.abs(pixels - np.indices(SIZE).T).max() < TOLERANCE


def test_lenses_outlive_the_cameras_and_scenes_that_they_came_from(tmp_path):
    path = tmp_path / "scene.json"
    cameras = {"wide": {"eye": [0, 0, 4], "distortion": [0.3]}}
    path.write_text(json.dumps({"version": 1, "objects": [{"shape": "box"}], "cameras": cameras}))
    batch = Camera.stack(
        [
            Camera((0, 0, 1), distortion=[(0.1, 0), (0.2, 0)])[::-1],
            rastrum.load(path).camera("wide").turntable(1),
            Camera((0, 0, 1)),
        ]
    )
    pickled = pickle.dumps(batch)
    batch.save(tmp_path / "views.json", SIZE)
    gc.collect()
    for each in batch, pickle.loads(pickled), Camera.load(tmp_path / "views.json"):
        assert each.distortion[:, 0].tolist() == [0.2, 0.1, 0.3, 0]
        assert each.lens.tolist() == ["opencv"] * 3 + ["pinhole"]


def test_views_of_a_file_keep_their_names_and_sizes(renderer, room):
    cameras = Camera.load(SAMPLES)
    assert cameras.names.tolist() == ["a.jpg", "left/b c.jpg"]
    assert cameras.sizes.tolist() == [[64, 48], [48, 64]] and cameras.size is None
    with pytest.raises(rastrum.ArgumentError, match="by_size"):
        renderer.render(room, cameras)
    shapes = {
        batch.names[0]: renderer.render(room, batch, outputs="depth")["depth"].shape
        for batch in cameras.by_size()
    }
    assert shapes == {"a.jpg": (1, 48, 64), "left/b c.jpg": (1, 64, 48)}
    assert renderer.render(room, cameras[1], outputs="depth")["depth"].shape == (64, 48)


def test_a_lost_pose_is_a_warning_and_a_gap_that_is_saved(tmp_path):
    with pytest.warns(rastrum.LoadWarning, match="view 1 is left out"):
        cameras = Camera.load(SAMPLES / "transforms.json")
    cameras.save(tmp_path / "views.json")
    for each in cameras, Camera.load(tmp_path / "views.json"):
        assert each.numbers.tolist() == [0, 2]
        assert each[1].names == "images/c.jpg"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera((0, 0, 1), lens="tele"), "lens is 'tele'"),
        (lambda: Camera((0, 0, 1), lens="fov", distortion=[1, 2]), "'fov' has 1"),
        (lambda: Camera((0, 0, 1), distortion=[np.nan]), "not finite"),
        (lambda: Camera((0, 0, 1), distortion=np.ones(14)), "tilted"),
        (lambda: Camera(np.ones((3, 3)), distortion=np.ones((2, 5))), "distortion"),
        (lambda: Camera((0, 0, 1), fisheye=400), "1 to 360"),
        (lambda: Camera((0, 0, 1), fisheye=90, fov=40), "takes the place"),
        (lambda: Camera.from_colmap("RADIAL", FOCAL, POSE, SIZE), "has 5 parameters"),
    ],
)
def test_bad_lenses_are_named(make, message):
    with pytest.raises(rastrum.ArgumentError, match=message):
        make()
