"""A small scene, random worlds of it, and each such world built as a scene of its own."""

import numpy as np

from rastrum import Camera, Material, Scene

OUTPUTS = ("color", "depth", "normals", "ids", "albedo")
SETTINGS = {"size": (40, 30), "outputs": OUTPUTS, "samples": 1}
CAMERA = Camera((0.5, 2, 5))
NAMES = ("floor", "left", "middle", "right")
PAINTS = ((0.8, 0.8, 0.8, 1), (0.9, 0.2, 0.1, 1), (0.1, 0.7, 0.2, 1), (0.2, 0.3, 0.9, 1))
SUN = {"color": (3.0, 3.0, 3.0), "direction": (0.3, -1, -0.2)}
TETRAHEDRON = 0.4 * np.float32([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])


def translations(offsets):
    matrices = np.tile(np.eye(4), (*np.shape(offsets)[:-1], 1, 1))
    matrices[..., :3, 3] = offsets
    return matrices


REST = translations([(0, -1, 0), (-1.2, 0, 0), (0, 0, 0), (1.2, 0, 0)])


def build(transforms=REST, colors=PAINTS, vertices=TETRAHEDRON, sun=SUN):
    """A floor and three tetrahedra. Instance i has the material i + 1."""
    scene = Scene()
    corners = [(-3, 0, -3), (-3, 0, 3), (3, 0, 3), (3, 0, -3)]
    floor = scene.add_mesh(corners, [(0, 1, 2), (0, 2, 3)])
    solid = scene.add_mesh(vertices, [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])
    for name, transform, color in zip(NAMES, transforms, colors, strict=True):
        mesh = floor if name == "floor" else solid
        scene.add_instance(mesh, transform, material=Material(base_color=color), name=name)
    scene.add_light("directional", **sun)
    return scene


def random_transforms(count, seed=0):
    """count x 4 x 4 x 4, with numbers that bfloat16 holds exactly."""
    random = np.random.default_rng(seed)
    transforms = np.tile(REST, (count, 1, 1, 1))
    transforms[:, 1:, :3] += random.integers(-4, 5, (count, 3, 3, 4)) / 16
    return np.round(transforms * 16) / 16


def assert_same_view(frame, alone):
    for name, array in alone.items():
        given, wanted = frame[name].numpy(), array.numpy()
        assert given.shape == wanted.shape, name
        tolerance = {"color": 1, "ids": 0}.get(name, 1e-4)
        assert np.abs(given.astype(float) - wanted).max() <= tolerance, name
