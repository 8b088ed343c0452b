"""The outputs that describe a surface, of a square that is seen at a slant."""

import io

import numpy as np
import pytest
from PIL import Image

import rastrum
from rastrum import Camera, Material, Scene
from rastrum.array import OUTPUTS

CORNERS = np.array([(-1, 1, 0), (1, 1, 0), (-1, -1, 0), (1, -1, 0)])
FACES = np.array([(0, 2, 1), (1, 2, 3)])
CAMERA = Camera((3, 0, 4), fov=35)  # its right is (0.8, 0, -0.6)


@pytest.fixture(scope="module")
def frame(renderer):
    tilted = np.uint8([[(128, 204, 229)]])  # (0, 0.6, 0.8)
    material = Material(
        roughness=0.3, metallic=0.7, emissive=(2.0, 1, 0), textures={"normal": tilted}
    )
    uvs = CORNERS[:, :2] * (0.5, -0.5) + 0.5
    scene = Scene.from_mesh(CORNERS, FACES, uvs=uvs, normals=[(0, 0, 1)] * 4, material=material)
    scene.set_attribute(scene.meshes[0], CORNERS @ np.arange(15).reshape(3, 5))
    return renderer.render(scene, CAMERA, size=(16, 12), outputs=OUTPUTS, flow_to=Camera((3, 1, 4)))


def test_every_output_of_the_library_has_a_name():
    assert {name: kind.bit for name, kind in OUTPUTS.items()} == rastrum._header.rs_output


def test_the_outputs_have_the_values_of_the_surface(frame):
    mask = frame["mask"].numpy()
    assert mask.dtype == bool and np.array_equal(mask, frame["depth"].numpy() > 0)
    seen = {name: array.numpy()[mask] for name, array in frame.items()}
    points = np.einsum("pc,pcx->px", seen["barycentrics"], CORNERS[FACES[seen["ids"][:, 1]]])
    wanted = {
        "position": points,
        "depth": 5 - points @ (0.6, 0, 0.8),
        "uv": points[:, :2] * (0.5, -0.5) + 0.5,
        "attribute": points @ np.arange(15).reshape(3, 5),
        "roughness": 0.3,
        "metallic": 0.7,
        "emission": (2, 1, 0),
        "camera_normals": (-0.6, 0, 0.8),
        "mapped_normals": (0, 0.6, 0.8),
        "camera_mapped_normals": (-0.48, 0.6, 0.64),
    }
    for name, values in wanted.items():
        assert np.allclose(seen[name], values, atol=0.01), name
        assert not frame[name].numpy()[~mask].any(), name


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_is_exported_saved_and_shown(frame, name, tmp_path):
    array = frame[name]
    array.save(tmp_path / "output.npy")
    for copy in np.load(tmp_path / "output.npy"), np.from_dlpack(array, device="cpu"):
        assert copy.dtype == array.dtype and np.array_equal(copy, array)
    assert Image.open(io.BytesIO(array._repr_png_())).size == (16, 12)


def test_a_mask_is_saved_as_a_picture(frame, tmp_path):
    frame["mask"].save(tmp_path / "mask.png")
    assert np.array_equal(np.asarray(Image.open(tmp_path / "mask.png")) > 0, frame["mask"])
    with pytest.raises(rastrum.ArgumentError, match="mask"):
        frame["mask"].save(tmp_path / "mask.txt")


@pytest.mark.parametrize("name", ["position", "attribute"])
def test_floats_are_saved_as_openexr(frame, name, tmp_path):
    try:
        frame[name].save(tmp_path / "output.exr")
    except rastrum.Error as error:
        if "OpenEXR" not in str(error):
            raise
        pytest.skip("this build has no OpenEXR")
    assert (tmp_path / "output.exr").read_bytes()[:4] == (20000630).to_bytes(4, "little")


def test_an_attribute_may_be_one_number_and_may_be_taken_away(renderer, square, depths):
    mesh = square.meshes[0]
    square.set_attribute(mesh, [7, 7, 7, 7])
    values = depths(renderer, [1, 2], outputs="attribute")["attribute"]
    assert values.shape == (2, 4, 6, 1) and np.allclose(values[1], 7)
    with pytest.raises(rastrum.ArgumentError, match="vertices"):
        square.set_attribute(mesh, [7, 7, 7])
    square.set_attribute(mesh, None)
    with pytest.raises(rastrum.ArgumentError, match="attribute"):
        depths(renderer, 1, outputs="attribute")
