"""Changes to a scene between frames. Each is compared with a scene that was built so."""

import numpy as np
import pytest
from world_helpers import CAMERA, PAINTS, SETTINGS, SUN, assert_same_view, build

import rastrum
from rastrum import Material, Scene

GOLD = (1, 0.8, 0.3, 1)
SPARE = Material(name="spare", base_color=GOLD)


@pytest.fixture
def check(backend):
    """That an edit makes the usual scene look like another, with no upload."""

    def run(edit, wanted):
        renderer, scene = rastrum.Renderer(backend), build()
        scene.add_material(SPARE)
        renderer.render(scene, CAMERA, env="none", **SETTINGS)
        edit(scene)
        edited = renderer.render(scene, CAMERA, env="none", **SETTINGS)
        assert renderer.usage.uploads == 1
        assert_same_view(edited, renderer.render(wanted, CAMERA, env="none", **SETTINGS))

    return run


def test_a_hidden_instance_keeps_its_number(renderer):
    scene = build()
    for visible, numbers in (False, {-1, 0, 1, 3}), (True, {-1, 0, 1, 2, 3}):
        scene.set_visible("middle", visible)
        assert (
            set(renderer.render(scene, CAMERA, **SETTINGS)["ids"].numpy()[..., 0].flat) == numbers
        )
        assert scene.instances[2].visible == visible


@pytest.mark.parametrize(
    "edit",
    [
        lambda scene: scene.set_material(2, base_color=GOLD),
        lambda scene: scene.set_instance_material("left", SPARE),
        lambda scene: scene.set_instance_material(1, "spare"),
    ],
)
def test_a_material_can_be_changed_or_replaced(check, edit):
    check(edit, build(colors=(PAINTS[0], GOLD, *PAINTS[2:])))


def test_a_change_leaves_the_rest_of_a_material(renderer, depths, square):
    paint = Material(
        name="paint", roughness=0.2, textures={"base_color": np.uint8([[(255, 0, 0)]])}
    )
    square.set_instance_material(0, paint)

    def surface():
        frame = depths(renderer, 1, outputs=("albedo", "roughness", "metallic"))
        return np.hstack([array.numpy()[0, 0] for array in frame.values()])

    square.set_material("paint", metallic=0.5)
    assert surface() == pytest.approx((1, 0, 0, 0.2, 0.5))
    square.set_material(paint, textures={"base_color": None})
    assert surface() == pytest.approx((1, 1, 1, 0.2, 0.5))
    assert square.material_id("paint") == square.instances[0].material_id


def test_later_instances_get_the_default_material_as_it_was(square):
    square.set_material(square.instances[0].material_id, roughness=0)
    square.add_instance(square.meshes[0])
    assert square.instances[1].material_id != square.instances[0].material_id


def test_a_light_can_be_changed(check):
    sun = {"intensity": 2, "color": SUN["color"], "direction": (-1, -1, 0)}
    check(lambda scene: scene.set_light(0, 2, direction=(-1, -1, 0)), build(sun=sun))


def test_a_lights_colour_and_intensity_change_apart():
    scene = Scene()
    light = scene.add_light("spot", 4, color=(0.5, 0.25, 0), position=(1, 2, 3), cone=(10, 20))
    scene.set_light(light, 0)
    scene.set_light(light, 8)
    assert scene.lights[light].color.tolist() == [4, 2, 0]
    scene.set_light(light, color=(0, 0, 0))
    scene.set_light(light, color=(0, 1, 0), range=5)
    kind, color, position, _, reach, cone = scene.lights[light]
    assert (kind, *color, *position, reach, cone) == ("spot", 0, 8, 0, 1, 2, 3, 5, (10, 20))


@pytest.mark.parametrize(
    "arrays", [([], []), (np.zeros((0, 3)), np.zeros((0, 3), int)), ([(0, 0, 0)], [])]
)
def test_an_empty_mesh_draws_nothing(renderer, square, depths, arrays):
    mesh = square.add_mesh(*arrays)
    assert square.add_instance(mesh) == 1 and mesh.indices.shape == (0, 3)
    assert mesh.positions.shape[1:] == (3,)
    assert np.allclose(depths(renderer, 2)["depth"], 2)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda scene: scene.set_visible("left", False), "2 instances are named 'left'.*1, 4"),
        (lambda scene: scene.set_visible(5, False), "instance 5"),
        (lambda scene: scene.set_visible(build().instances[0], False), "another scene"),
        (lambda scene: scene.set_material("gold", metallic=1), "no material named 'gold'"),
        (lambda scene: scene.set_material(Material(), metallic=1), "has not been added"),
        (lambda scene: scene.set_material(1, shine=1), "no field 'shine'"),
        (lambda scene: scene.set_light(1, 2), "light 1"),
    ],
)
def test_a_wrong_edit_is_named(edit, message):
    scene = build()
    scene.set_visible("left", True)
    scene.add_instance(scene.meshes[0], name="left")
    with pytest.raises((rastrum.ArgumentError, TypeError), match=message):
        edit(scene)
