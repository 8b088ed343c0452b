import numpy as np
import pytest

import rastrum
from rastrum import Camera, Material, Scene, Texture

CORNERS = [(-1, 1, 0), (1, 1, 0), (-1, -1, 0), (1, -1, 0)]
FACES = [(0, 2, 1), (1, 2, 3)]
UVS = [(0, 0), (1, 0), (0, 1), (1, 1)]
ORANGE = (1, 0.21586, 0)  # sRGB's (255, 128, 0), in linear light


def draw(renderer, scene, output, z=4, size=(2, 2), **settings):
    camera = Camera((0, 0, z), ortho=2)
    frame = renderer.render(scene, camera, size=size, outputs=output, env="none", **settings)
    return frame[output].numpy()


def square(**arguments):
    return Scene.from_mesh(CORNERS, FACES, uvs=UVS, **arguments)


def test_back_faces_show_unless_the_material_is_one_sided(renderer):
    assert draw(renderer, square(), "depth", z=-4).all()
    assert draw(renderer, square(material=Material(roughness=1)), "depth", z=-4).all()
    assert not draw(renderer, square(material=Material(two_sided=False)), "depth", z=-4).any()


def test_uv_zero_is_the_top_left_texel(renderer):
    pixels = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]])
    scene = square(material=Material(textures={"base_color": Texture(pixels, nearest=True)}))
    assert np.allclose(
        draw(renderer, scene, "albedo", size=(4, 4))[::2, ::2], pixels / 255, atol=0.01
    )


def test_an_image_is_stored_once_for_each_content_and_colour_space():
    scene, pixels = Scene(), np.zeros((4, 4, 3), np.uint8)
    mesh, texture = scene.add_mesh(CORNERS, FACES, uvs=UVS), Texture(pixels)

    def images_after(**textures):
        scene.add_instance(mesh, material=Material(textures=textures))
        return scene._describe().images

    assert {images_after(base_color=texture) for _ in range(100)} == {1}
    assert images_after(emissive=pixels.copy()) == 1
    assert images_after(normal=texture) == 2
    assert images_after(base_color=pixels.reshape(2, 8, 3)) == 3
    pixels[0] = 255
    assert images_after(base_color=texture) == 4


@pytest.mark.parametrize("color", [ORANGE, (255, 128, 0), np.uint8([255, 128, 0, 255])])
def test_a_base_colour_is_linear_or_srgb_bytes(renderer, color):
    albedo = draw(renderer, square(material=Material(base_color=color)), "albedo")
    assert np.allclose(albedo, ORANGE, atol=1e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: square(material=Material(base_color=(255.0, 128, 0))), "base_color.*255"),
        (lambda: square(material=Material(sheen_color=(200.0, 0, 0))), "sheen_color.*255"),
        (lambda: square(material=Material(base_color=(255, 0, 0, 1))), "alpha"),
        (lambda: square(material=Material(emissive=(255, 128, 0))), "strong light"),
        (lambda: square(colors=np.full((4, 3), 200.0)), "vertex 0.*255"),
        (lambda: Scene().add_light("point", color=(255, 128, 0)), "strong light"),
        (lambda: rastrum.Environment(np.full((2, 4, 3), 200, np.uint8)), "linear light"),
    ],
)
def test_an_ambiguous_colour_is_refused_with_the_cause(make, message):
    with pytest.raises(rastrum.ArgumentError, match=message):
        make()


def test_a_scene_files_colour_may_be_srgb_bytes(renderer, tmp_path):
    (tmp_path / "a.obj").write_text("v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n")
    (tmp_path / "a.json").write_text(
        '{"version": 1, "materials": {"m": {"base_color": [255, 128, 0]}},'
        ' "objects": [{"model": "a.obj", "material": "m"}]}'
    )
    assert np.allclose(
        draw(renderer, rastrum.load(tmp_path / "a.json"), "albedo"), ORANGE, atol=1e-3
    )


def test_a_background_is_bytes_or_fractions_and_never_a_guess(renderer):
    for background in [(255, 51, 0), (1.0, 0.2, 0), "#ff3300"]:
        assert (draw(renderer, Scene(), "color", background=background) == (255, 51, 0, 255)).all()
    assert (draw(renderer, Scene(), "color", background="#010101") == (1, 1, 1, 255)).all()
    with pytest.raises(rastrum.ArgumentError, match="of 1 or of 255"):
        draw(renderer, Scene(), "color", background=(1, 1, 1))
