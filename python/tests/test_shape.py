"""The settings that show a model's shape."""

import numpy as np

from rastrum import Camera, Scene


def test_ambient_occlusion_and_edges_darken_a_corner_only_when_asked(renderer):
    corner = Scene.from_mesh([(0, 0, 0), *np.eye(3)], [(0, 1, 2), (0, 2, 3), (0, 3, 1)])

    def brightness(**settings):
        frame = renderer.render(corner, Camera((2, 2, 2)), size=(48, 48), **settings)
        return frame["color"].numpy().sum()

    assert brightness() == brightness(ao=False, edges=False)
    assert brightness(ao=True) < brightness()
    assert brightness(edges=True) < brightness()
