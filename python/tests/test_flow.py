"""Optical flow of a square that fills an orthographic view, at 4 pixels to a unit."""

import numpy as np
import pytest
from world_helpers import translations

import rastrum
from rastrum import Camera, Worlds


def camera_at(x=0, y=0):
    target = np.stack(np.broadcast_arrays(x, y, 0), axis=-1)
    return Camera(target + (0, 0, 3), target, ortho=1)


@pytest.fixture
def flow(renderer, square):
    def draw(to, camera=None, **settings):
        camera = camera_at() if camera is None else camera
        frame = renderer.render(square, camera, size=(4, 4), outputs="flow", flow_to=to, **settings)
        values = frame["flow"].numpy()
        assert np.allclose(values, values[..., :1, :1, :], atol=1e-4)
        return values[..., 0, 0, :].round(3).tolist()

    return draw


def test_flow_leads_to_a_snapshot_a_camera_or_both(flow, square):
    square.set_transform(0, translations((0.25, 0.5, 0)))
    later = square.snapshot()
    square.set_transform(0, np.eye(4))
    assert flow(later) == [1, -2]
    assert flow(camera_at(0.5)) == [-2, 0]
    assert flow((camera_at(0.5), later)) == [-1, -2]


def test_a_batch_flows_to_one_camera_or_to_one_each(flow):
    assert flow(camera_at(), camera_at([0, 0.25])) == [[0, 0], [1, 0]]
    assert flow(camera_at([0.5, 0]), camera_at([0, 0.25])) == [[-2, 0], [1, 0]]


def test_worlds_flow_to_other_worlds_and_cameras(flow, square):
    now = Worlds(instances=[0], transforms=translations([[(0, 0, 0)], [(0.25, 0, 0)]]))
    then = Worlds(transforms=translations([[(0.25, 0, 0)], [(0.25, 0.25, 0)]]))
    assert flow(then, worlds=now) == [[1, 0], [0, -1]]
    assert flow(camera_at([0, 0.5]), worlds=now) == [[0, 0], [-2, 0]]
    assert flow((then, camera_at(0.5)), worlds=now) == [[-1, 0], [-2, -1]]
    assert flow(camera_at([0, 0.5]), camera_at([[0, 0.25]]), worlds=now) == [
        [[0, 0], [1, 0]],
        [[-2, 0], [-1, 0]],
    ]
    points = square.meshes[0].positions[None]
    assert flow(
        Worlds(vertices={square: points + (0, 0.5, 0)}), worlds=Worlds(vertices={square: points})
    ) == [[0, -2]]


def test_flow_leads_to_a_camera_that_is_not_copied(renderer, square):
    k = [[8, 0, 1.5], [0, 8, 1.5], [0, 0, 1]]
    now, then = (np.diag([1, -1, -1, 1]) @ translations((x, 0, -2)) for x in (0, 0.25))
    cameras = Camera.from_opencv(k, now, (4, 4)), Camera.from_opencv(k, then, (4, 4), copy=False)
    frame = renderer.render(square, cameras[0], outputs="flow", flow_to=cameras[1])
    assert frame["flow"].shape == (4, 4, 2) and np.allclose(frame["flow"], (1, 0), atol=1e-4)


def test_a_wrong_moment_is_named(flow, renderer, square):
    cases = [
        (lambda: flow(None), "need each other"),
        (lambda: renderer.render(square, flow_to=camera_at()), "need each other"),
        (lambda: flow(rastrum.Scene().snapshot()), "another scene"),
        (lambda: flow(camera_at([0, 1, 2]), camera_at([0, 1])), "flow_to's camera has the shape"),
        (
            lambda: flow(Worlds(visible=[[1]] * 3), worlds=Worlds(count=2)),
            "flow_to's visible is for 3",
        ),
        (lambda: flow((camera_at(), camera_at())), "one of each"),
    ]
    for make, message in cases:
        with pytest.raises((rastrum.ArgumentError, TypeError), match=message):
            make()
