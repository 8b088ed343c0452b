"""Pictures behind the scene."""

import numpy as np
import pytest
from PIL import Image

import rastrum
from rastrum import Camera, Scene, Worlds

PICTURES = np.random.default_rng(0).integers(0, 256, (3, 2, 4, 6, 3), np.uint8)
PHOTO = PICTURES[0, 0]
CAMERAS = Camera(np.ones((3, 2, 3)))


@pytest.fixture
def behind(renderer):
    def draw(background, camera=None, **settings):
        frame = renderer.render(Scene(), camera, size=(6, 4), background=background, **settings)
        return frame["color"].numpy()[..., :3]

    return draw


def test_a_photograph_shows_unchanged(behind, tmp_path):
    path = tmp_path / "photo.png"
    Image.fromarray(PHOTO).save(path)
    rgba = np.dstack([PHOTO, PHOTO[..., 0]])
    for given in path, str(path), PHOTO, PHOTO / 255, rgba, Image.fromarray(PHOTO):
        assert np.array_equal(behind(given), PHOTO)
    assert np.array_equal(behind(PHOTO[::-1, :, ::-1]), PHOTO[::-1, :, ::-1])


def test_the_scene_covers_it_and_a_frame_can_be_the_next_ones(renderer, square, behind):
    camera, settings = Camera((0, 0, 1), ortho=4), {"size": (6, 4), "outputs": ("color", "mask")}
    frame = renderer.render(square, camera, background=PHOTO, **settings)
    color, mask = frame["color"].numpy()[..., :3], frame["mask"].numpy()
    assert mask.sum() == 4 and np.array_equal(color[~mask], PHOTO[~mask])
    assert np.array_equal(
        color[mask], renderer.render(square, camera, **settings)["color"].numpy()[mask, :3]
    )
    assert np.array_equal(behind(frame["color"]), color)


def test_each_view_or_world_may_have_its_own(behind):
    each = PICTURES[:, 0]
    assert np.array_equal(behind(each, CAMERAS[:, 0]), each)
    assert np.array_equal(behind(each, worlds=Worlds(count=3)), each)
    assert np.array_equal(behind(each, CAMERAS, worlds=Worlds()), PICTURES[:, [0, 0]])
    assert np.array_equal(behind(PICTURES, CAMERAS, worlds=Worlds()), PICTURES)
    assert (behind(each[:, 0, 0], CAMERAS, worlds=Worlds()) == PICTURES[:, :1, :1, :1]).all()


class Foreign:
    """Another library's array on the host."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_it_may_be_any_array_that_speaks_dlpack(behind):
    assert np.array_equal(behind(Foreign(PHOTO)), PHOTO)
    assert (behind(Foreign(PHOTO[0, 0])) == PHOTO[0, 0]).all()


def test_the_range_of_a_fourth_channel_is_ignored(behind):
    assert np.array_equal(behind(np.dstack([PHOTO / 255, np.full(PHOTO.shape[:2], 255)])), PHOTO)


@pytest.mark.parametrize(
    ("background", "message"),
    [
        (PICTURES[0], r"shape \(2, 4, 6, 3\); use .*\(3, height, width, 3\)"),
        (PHOTO[..., 0], "background has the shape"),
        (PHOTO[:0], "length of background"),
        (PHOTO.astype(int), "int64; use uint8"),
        (PHOTO.astype(float), "floats past 1"),
        (Foreign(PHOTO.astype(float)), "floats past 1"),
        (np.dstack([PHOTO[..., :2], np.full(PHOTO.shape[:2], np.nan)]), "floats past 1"),
        (np.asfortranarray(PICTURES), "even steps"),
        ("nowhere.png", "nowhere.png"),
    ],
)
def test_a_wrong_background_is_named(behind, background, message):
    with pytest.raises(rastrum.Error, match=message):
        behind(background, CAMERAS)
