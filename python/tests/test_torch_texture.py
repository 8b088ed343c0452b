"""texture and texture_construct_mip of rastrum.torch."""

import pytest
import torch_reference as reference
from torch_helpers import (
    assert_close,
    assert_finite_differences,
    assert_matches,
    dr,
    evaluate,
    torch,
    uniform,
)

TRILINEAR = "linear-mipmap-linear"
MIPMAPPED = ("linear-mipmap-nearest", TRILINEAR)
FILTERS = ("nearest", "linear", *MIPMAPPED)
BOUNDARIES = ("wrap", "clamp", "zero", "cube")
PIXELS = (2, 9, 13)


def lookups(boundary, sides=(8, 16), count=2, channels=3):
    """tex, uv, uv_da and a bias, which reach past the sides and past both ends of the levels."""
    if boundary == "cube":
        tex = uniform(count, 6, sides[0], sides[0], channels)
        uv = uniform(*PIXELS, 3, low=-2, high=2, seed=1)
        uv[:, :3] = uv[:, :3].sign() + 0.1 * uv[:, :3]  # near the corners
    else:
        tex, uv = uniform(count, *sides, channels), uniform(*PIXELS, 2, low=-1.2, high=2.2, seed=1)
        uv[:, :5] = uv[:, :5] / 3 + 0.35
    scale = 2 ** uniform(*PIXELS, 1, low=-6, high=1, seed=2)
    uv_da = uniform(*PIXELS, 2 * uv.shape[-1], low=-1, seed=3) * scale
    return [tex, uv, uv_da, uniform(*PIXELS, low=-1, high=2, seed=4)]


def assert_samples(inputs, device, filter_mode, boundary, last=None):
    def ours(*tensors):
        return dr.texture(
            *tensors, filter_mode=filter_mode, boundary_mode=boundary, max_mip_level=last
        )

    def expected(tex, *tensors):
        levels = reference.mip_levels(tex, last)
        return reference.texture(levels, *tensors, filter_mode=filter_mode, boundary=boundary)

    assert_matches(ours, expected, inputs, device)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("filter_mode", FILTERS)
@pytest.mark.parametrize("count", [1, 2], ids=["shared", "batched"])
def test_each_mode_follows_the_formulas(backend, filter_mode, boundary, count):
    assert_samples(lookups(boundary, count=count), backend, filter_mode, boundary)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("sides", [(1, 1), (1, 6), (7, 1), (5, 13), (12, 10)], ids=str)
def test_textures_of_any_size_have_mips(backend, boundary, sides):
    inputs = lookups(boundary, sides)
    if max(inputs[0].shape[-3:-1]) == 1 and boundary in ("wrap", "clamp"):
        out = dr.texture(*(each.to(backend) for each in inputs), boundary_mode=boundary)
        assert_close(out, inputs[0].expand(*PIXELS, 3), 1e-6)
    else:
        assert_samples(inputs, backend, TRILINEAR, boundary)


@pytest.mark.parametrize("boundary", ["wrap", "cube"])
@pytest.mark.parametrize("channels", [1, 2, 4, 5, 8])
def test_any_number_of_channels_is_sampled(backend, boundary, channels):
    assert_samples(lookups(boundary, channels=channels), backend, TRILINEAR, boundary)


@pytest.mark.parametrize("boundary", ["clamp", "cube"])
@pytest.mark.parametrize("last", [0, 1, 2, 99])
def test_levels_end_at_max_mip_level(backend, boundary, last):
    assert_samples(lookups(boundary), backend, TRILINEAR, boundary, last)


@pytest.mark.parametrize("given", [(), ("uv_da",), ("bias",), ("uv_da", "bias")], ids=str)
def test_auto_uses_mips_if_anything_chooses_a_level(backend, given):
    def arguments(uv_da, bias):
        return uv_da if "uv_da" in given else None, bias if "bias" in given else None

    assert_matches(
        lambda tex, uv, *rest: dr.texture(tex, uv, *arguments(*rest)),
        lambda tex, uv, *rest: reference.texture(
            reference.mip_levels(tex), uv, *arguments(*rest), TRILINEAR if given else "linear"
        ),
        lookups("wrap"),
        backend,
    )


@pytest.mark.parametrize("filter_mode", ["nearest", "linear"])
def test_a_texel_centre_gives_that_texel(backend, filter_mode):
    tex = uniform(1, 3, 5, 2)
    uv = torch.tensor([[[((i + 0.5) / 5, (j + 0.5) / 3) for i in range(5)] for j in range(3)]])
    assert_close(dr.texture(tex.to(backend), uv.to(backend), filter_mode=filter_mode), tex, 1e-6)


def test_an_odd_side_halves_by_area(backend):
    tex = torch.tensor([1.0, 2, 4, 8, 16], device=backend).view(1, 1, 5, 1)
    uv = torch.tensor([[[(0.25, 0.5), (0.75, 0.5), (0.5, 0.5)]]], device=backend)
    out = dr.texture(tex, uv, mip_level_bias=torch.tensor([[[1.0, 1, 2]]], device=backend))
    assert_close(out.flatten(), [(1 + 2 + 4 / 2) / 2.5, (4 / 2 + 8 + 16) / 2.5, 31 / 5], 1e-6)


def test_the_largest_component_picks_the_face_and_x_then_y_win_ties(backend):
    tex = torch.arange(6.0, device=backend).view(1, 6, 1, 1, 1).expand(1, 6, 4, 4, 1)
    faces = {(3, 1, 2): 0, (-3, 1, 2): 1, (1, 3, 2): 2, (1, -3, 2): 3, (1, 2, 3): 4, (1, 2, -3): 5}
    faces |= {(1, 1, 1): 0, (-1, 1, -1): 1, (-1, 0, 1): 1, (0, 1, 1): 2, (0, -1, -1): 3}
    uv = torch.tensor([[list(faces)]], dtype=torch.float32, device=backend)
    out = dr.texture(tex, uv, filter_mode="nearest", boundary_mode="cube")
    assert out.flatten().tolist() == list(faces.values())


@pytest.mark.parametrize("filter_mode", FILTERS)
def test_a_zero_or_nan_direction_gives_zero_and_no_gradient(backend, filter_mode):
    tex, uv, uv_da, bias = lookups("cube")
    uv[0] = 0
    for axis in range(3):
        uv[1, 3 * axis : 3 * axis + 3, :, axis] = torch.nan
    outputs, gradients = evaluate(
        lambda *tensors: dr.texture(*tensors, filter_mode=filter_mode, boundary_mode="cube"),
        [tex, uv, uv_da, bias],
        backend,
    )
    assert not any(each.any() for each in (*outputs, *gradients))


def test_a_footprint_of_zero_gives_level_0_whatever_the_bias(backend):
    tex, uv, uv_da, bias = lookups("wrap")
    assert_matches(
        dr.texture,
        lambda tex, uv, *_: reference.texture([tex], uv),
        [tex, uv, torch.zeros_like(uv_da), bias + 20],
        backend,
    )


def test_a_whole_level_passes_no_gradient_and_nor_does_a_round_footprint(backend):
    tex, uv, _, bias = lookups("wrap", (8, 8))
    _, (_, to_bias) = evaluate(
        lambda tex, bias: dr.texture(tex, uv.to(backend), None, bias), [tex, bias.round()], backend
    )
    assert not to_bias.any()
    round_footprint = torch.tensor([0.375, 0, 0, 0.375]).repeat(*PIXELS, 1)
    _, (_, _, to_uv_da, to_bias) = evaluate(dr.texture, [tex, uv, round_footprint, bias], backend)
    assert to_bias.any() and not to_uv_da.any()


@pytest.mark.parametrize("boundary", ["zero", "cube"])
@pytest.mark.parametrize("filter_mode", MIPMAPPED)
@pytest.mark.parametrize("count", [0, 1, 3])
def test_listed_mips_set_the_last_level_and_get_their_own_gradients(
    backend, boundary, filter_mode, count
):
    tex, *rest = lookups(boundary, (10, 13))
    shapes = [each.shape for each in reference.mip_levels(tex, count)[1:]]
    assert_matches(
        lambda tex, uv, uv_da, bias, *mip: dr.texture(
            tex, uv, uv_da, bias, list(mip), filter_mode, boundary
        ),
        lambda tex, uv, uv_da, bias, *mip: reference.texture(
            [tex, *mip], uv, uv_da, bias, filter_mode, boundary
        ),
        [tex, *rest, *(uniform(*shape, seed=5 + i) for i, shape in enumerate(shapes))],
        backend,
    )


@pytest.mark.parametrize("boundary", ["wrap", "cube"])
@pytest.mark.parametrize("last", [None, 0, 2])
def test_constructed_mips_keep_their_values_and_pass_gradients_to_tex(backend, boundary, last):
    inputs = lookups(boundary)
    earlier = uniform(*inputs[0].shape, seed=9)
    source = earlier.to(backend, copy=True)
    mip = dr.texture_construct_mip(source, last, cube_mode=boundary == "cube")
    source.zero_()

    def expected(tex, *rest):
        kept = reference.mip_levels(earlier + (tex - tex.detach()), last)[1:]
        return reference.texture([tex, *kept], *rest, TRILINEAR, boundary)

    assert_matches(
        lambda *tensors: dr.texture(*tensors, mip, boundary_mode=boundary),
        expected,
        inputs,
        backend,
    )


def test_max_mip_level_0_turns_given_mips_off(backend):
    inputs = lookups("wrap")
    mip = [torch.zeros(2, 4, 8, 3, device=backend)]
    assert_matches(
        lambda *tensors: dr.texture(*tensors, mip, max_mip_level=0),
        lambda tex, uv, *_: reference.texture([tex], uv),
        inputs,
        backend,
    )


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_texture_agrees_with_finite_differences(backend, boundary):
    if boundary == "cube":
        tex, uv = uniform(1, 6, 2, 2, 1), [(1, 0.8, -0.7), (0.2, -1, 0.75), (0.1, 0.3, 1)]
        uv_da = [0.9, 0.1, -0.2, 0.3, 0.5, -0.1]
    else:
        tex, uv = uniform(1, 4, 4, 1), [(0.3, 0.55), (0.05, 0.7), (0.45, 1.04)]
        uv_da = [0.3, 0.1, -0.05, 0.15]
    bias = torch.tensor([[[0.2, 0.4, 0.6]]])
    inputs = [tex, torch.tensor([[uv]]), torch.tensor([[[uv_da] * 3]]), bias]
    assert_finite_differences(
        lambda *tensors: dr.texture(*tensors, boundary_mode=boundary), inputs, backend
    )
