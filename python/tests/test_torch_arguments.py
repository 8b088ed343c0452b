"""What rastrum.torch makes of unusual and wrong arguments."""

import re
from functools import partial

import pytest
from torch_helpers import (
    SIZE,
    assert_close,
    assert_same_results,
    dr,
    evaluate,
    ids_of,
    indices,
    rasterize,
    render,
    scene,
    soup,
    torch,
    uniform,
)

import rastrum

NOT_FINITE = [torch.nan, torch.inf, -torch.inf]


def strided(tensor):
    return torch.stack([tensor, tensor], dim=-1)[..., 1]


def misaligned(tensor):
    """Contiguous, but one number past an aligned address."""
    return torch.cat([tensor.new_zeros(1), tensor.flatten()])[1:].view(tensor.shape)


def arguments_of(call, device):
    """Right ones, with each optional tensor."""
    pos, tri = soup()
    rast, rast_db = rasterize(pos, tri)
    color, uv = uniform(2, *SIZE, 3), uniform(2, *SIZE, 2)
    arguments = {
        "rasterize": dict(glctx=dr.RasterizeCudaContext(), pos=pos, tri=tri, resolution=SIZE),
        "interpolate": dict(attr=pos, rast=rast, tri=tri, rast_db=rast_db, diff_attrs="all"),
        "texture": dict(tex=color, uv=uv, uv_da=rast_db, mip_level_bias=uniform(2, *SIZE)),
        "texture_construct_mip": dict(tex=color),
        "antialias": dict(color=color, rast=rast, pos=pos, tri=tri),
        "antialias_construct_topology_hash": dict(tri=tri),
        "edge_gradients": dict(color=color, rast=rast, pos=pos, tri=tri),
    }["rasterize" if call == "DepthPeeler" else call]
    return {name: on(device, value) for name, value in arguments.items()}


def on(device, value):
    return value.to(device) if torch.is_tensor(value) else value


def run(call, arguments, change=lambda tensor: tensor):
    """Outputs and gradients, with `change` applied to each tensor."""
    tensors = {name: each for name, each in arguments.items() if torch.is_tensor(each)}
    floats = {name: each for name, each in tensors.items() if each.is_floating_point()}

    def function(*leaves):
        given = tensors | dict(zip(floats, leaves, strict=True))
        return getattr(dr, call)(**arguments | {name: change(each) for name, each in given.items()})

    return evaluate(function, floats.values())


DIFFERENTIABLE = ["rasterize", "interpolate", "texture", "antialias", "edge_gradients"]
CALLS = [
    *DIFFERENTIABLE,
    "DepthPeeler",
    "texture_construct_mip",
    "antialias_construct_topology_hash",
]


@pytest.mark.parametrize("call", DIFFERENTIABLE)
@pytest.mark.parametrize("layout", [strided, misaligned])
def test_the_layout_in_memory_changes_nothing(backend, call, layout):
    arguments = arguments_of(call, backend)
    assert_same_results(run(call, arguments, layout), run(call, arguments), 1e-5)


@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_each_gradient_is_the_same_alone_and_from_a_broadcast_one(backend, call):
    arguments = arguments_of(call, backend)
    names = [k for k, each in arguments.items() if torch.is_tensor(each) and k != "tri"]
    names = [name for name in names if name != "rast" or call == "interpolate"]

    def gradients(wanted, ones):
        leaves = {name: arguments[name].clone().requires_grad_() for name in wanted}
        out = getattr(dr, call)(**arguments | leaves)
        outputs = out if isinstance(out, tuple) else (out,)
        return torch.autograd.grad(outputs, list(leaves.values()), [ones(o) for o in outputs])

    for name, expected in zip(names, gradients(names, torch.ones_like), strict=True):
        (alone,) = gradients([name], lambda out: out.new_ones(()).expand_as(out))
        assert_close(alone, expected, 1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_half_precision_inputs_are_computed_in_float32(backend, dtype):
    inputs, tri = scene()
    inputs, draw = (
        [each.to(backend, dtype) for each in inputs],
        partial(render, tri=tri.to(backend)),
    )
    outputs, gradients = evaluate(draw, inputs)
    expected, expected_gradients = evaluate(draw, inputs, dtype=torch.float32)
    assert all(map(torch.equal, outputs, expected)) and outputs[0].dtype == torch.float32
    for gradient, wanted in zip(gradients, expected_gradients, strict=True):
        assert_close(gradient, wanted, 0.03)


def assert_second_triangle_is_skipped(inputs, tri, device):
    """Here `tri` or the positions spoil that triangle, which is otherwise seen."""
    good_inputs, good = scene()
    assert (ids_of(rasterize(good_inputs[0], good)[0]) == 2).any()
    others = torch.cat([good[:1], good[2:]]).to(device)
    assert_same_results(
        evaluate(partial(render, tri=tri.to(device)), inputs, device),
        evaluate(partial(render, tri=others), good_inputs, device),
    )


@pytest.mark.parametrize(
    ("dtype", "index"),
    [(torch.int32, index) for index in (-1, 36, 2**31 - 1, -(2**31))]
    + [(torch.int64, index) for index in (-1, 36, 2**32 + 4, 4 - 2**32, 2**63 - 1)],
    ids=str,
)
def test_a_triangle_with_an_index_out_of_range_is_skipped(backend, dtype, index):
    inputs, tri = scene()
    tri = tri.to(dtype)
    tri[1, 1] = index
    assert_second_triangle_is_skipped(inputs, tri, backend)


@pytest.mark.parametrize("value", NOT_FINITE)
@pytest.mark.parametrize("axis", range(4))
def test_a_triangle_with_a_position_that_is_not_finite_is_skipped(backend, value, axis):
    inputs, tri = scene()
    inputs[0][:, 4, axis] = value
    assert_second_triangle_is_skipped(inputs, tri, backend)


def test_triangles_without_area_are_not_drawn(backend):
    inputs, tri = scene()
    tri[1, 1] = tri[1, 0]
    assert_second_triangle_is_skipped(inputs, tri, backend)


@pytest.mark.parametrize("forged", [*NOT_FINITE, -1, 9, 2**24 + 2, 2**32, 3e38])
def test_an_id_that_names_no_triangle_gives_nothing(backend, forged):
    arguments = arguments_of("interpolate", backend)
    arguments["rast"][..., 3] = forged
    outputs, gradients = run("interpolate", arguments)
    assert not any(each.any() for each in (*outputs, *gradients))
    for call in "antialias", "edge_gradients":
        arguments = arguments_of(call, backend)
        ids = arguments["rast"][..., 3]
        ids[ids > 0] = forged
        (out,), (_, _, to_pos) = run(call, arguments)
        assert torch.equal(out, arguments["color"]) and not to_pos.any()


def test_interpolate_gives_zero_for_an_index_out_of_range(backend):
    arguments = arguments_of("interpolate", backend)
    arguments["tri"][:4, 0], arguments["tri"][4:, 2] = -1, 24
    outputs, gradients = run("interpolate", arguments)
    assert not any(each.any() for each in (*outputs, *gradients))


@pytest.mark.parametrize("boundary", ["wrap", "clamp", "zero", "cube"])
@pytest.mark.parametrize("filter_mode", ["nearest", "linear", "linear-mipmap-linear"])
def test_a_lookup_that_is_not_finite_or_is_huge_spoils_no_other(backend, boundary, filter_mode):
    axes, pixels = 3 if boundary == "cube" else 2, (1, 4, 7)
    tex = uniform(1, 6, 5, 5, 3) if boundary == "cube" else uniform(1, 5, 6, 3)
    inputs = [tex, uniform(*pixels, axes), uniform(*pixels, 2 * axes), uniform(*pixels)]
    sample = partial(dr.texture, filter_mode=filter_mode, boundary_mode=boundary)
    (expected,), (_, expected_to_uv, *_) = evaluate(sample, inputs, backend)
    wild = torch.tensor([*NOT_FINITE, 3e38, -3e38, 2.0**31, -(2.0**31)])
    inputs[1][0, 1], inputs[2][0, 2], inputs[3][0, 3] = wild[:, None], wild[:, None], wild
    (out,), (_, to_uv, *_) = evaluate(sample, inputs, backend)
    assert torch.equal(out[0, 0], expected[0, 0])
    assert_close(to_uv[0, 0], expected_to_uv[0, 0])


@pytest.mark.parametrize("empty", ["triangles", "vertices", "both", "images", "channels"])
def test_an_empty_input_draws_nothing(backend, empty):
    (pos, uv, tex), tri = scene()
    if empty in ("triangles", "both"):
        tri = tri[:0]
    if empty in ("vertices", "both"):
        pos, uv = pos[:, :0], uv[:0]
    pos, tex = pos[:0] if empty == "images" else pos, tex[..., :0] if empty == "channels" else tex
    outputs, (to_pos, to_uv, _) = evaluate(
        partial(render, tri=tri.to(backend)), [pos, uv, tex], backend
    )
    corner = tex[0, [0, 0, -1, -1], [0, -1, 0, -1]].mean(0)  # where s = t = 0
    for out in outputs:
        assert_close(out, corner.expand(len(pos), *SIZE, -1))
    assert to_pos.shape == pos.shape and not to_pos.any() and not to_uv.any()


def test_attributes_without_channels_give_images_without_them(backend):
    arguments = arguments_of("interpolate", backend) | {"attr": torch.zeros(24, 0, device=backend)}
    outputs, gradients = run("interpolate", arguments)
    assert [each.shape for each in outputs] == [(2, *SIZE, 0)] * 2
    assert not any(each.any() for each in gradients)


def assert_refused(call, arguments, name, error=rastrum.ArgumentError):
    with pytest.raises(error, match=rf"\b{re.escape(name)}\b"):
        getattr(dr, call)(**arguments)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda tensor: tensor.double(),
        lambda tensor: tensor.to(torch.int16),
        lambda tensor: tensor.flatten(),
        lambda tensor: tensor[None, None],
        lambda tensor: tensor.cpu().numpy(),
        lambda tensor: tensor.to("meta"),
    ],
    ids=["float64", "int16", "flat", "nested", "numpy", "meta"],
)
def test_an_error_names_the_tensor_of_a_wrong_type_shape_or_device(backend, call, spoil):
    arguments = arguments_of(call, backend)
    for name, value in arguments.items():
        if torch.is_tensor(value):
            assert_refused(call, arguments | {name: spoil(value)}, name)


@pytest.mark.gpu
@pytest.mark.parametrize("call", DIFFERENTIABLE)
def test_tensors_on_different_devices_are_an_error(call):
    arguments = arguments_of(call, "cuda")
    for name, value in arguments.items():
        if torch.is_tensor(value):
            assert_refused(call, arguments | {name: value.cpu()}, "must be on")


WRONG = [
    ("rasterize", "glctx", None),
    ("rasterize", "pos", torch.zeros(2, 24, 3)),
    ("rasterize", "pos", torch.zeros(24, 4)),
    ("rasterize", "tri", indices([(0, 1, 2, 3)])),
    *(("rasterize", "resolution", each) for each in (8, (8,), (0, 8), (8, -1), (8.5, 8), None)),
    ("interpolate", "attr", torch.zeros(3, 24, 2)),
    ("interpolate", "rast", torch.zeros(2, *SIZE, 3)),
    ("interpolate", "rast_db", torch.zeros(1, *SIZE, 4)),
    ("interpolate", "rast_db", None),
    *(("interpolate", "diff_attrs", each) for each in ("some", [4], [-5], [0.5], 1)),
    ("texture", "tex", torch.zeros(2, 0, 4, 3)),
    ("texture", "uv", torch.zeros(3, *SIZE, 2)),
    ("texture", "uv", torch.zeros(2, *SIZE, 3)),
    ("texture", "uv_da", torch.zeros(2, *SIZE, 6)),
    ("texture", "mip_level_bias", torch.zeros(2, 1, 1)),
    ("texture", "filter_mode", "cubic"),
    ("texture", "boundary_mode", "mirror"),
    ("texture", "max_mip_level", -1),
    ("texture", "mip", "levels"),
    ("antialias", "color", torch.zeros(2, 1, 20, 3)),
    ("antialias", "pos", torch.zeros(3, 24, 4)),
    ("antialias", "topology_hash", "hash"),
    ("edge_gradients", "color", torch.zeros(1, *SIZE, 3)),
    ("edge_gradients", "pos", torch.zeros(2, 24, 3)),
]


@pytest.mark.parametrize(("call", "name", "value"), WRONG, ids=[f"{c}-{n}" for c, n, _ in WRONG])
def test_an_error_names_the_wrong_argument(backend, call, name, value):
    assert_refused(call, arguments_of(call, backend) | {name: on(backend, value)}, name)


@pytest.mark.parametrize(
    "span", [(-1, 2), (0, -1), (0, 9), (8, 1), (2**31 - 1, 2**31 - 1), (2**32, 1)], ids=str
)
def test_a_range_outside_the_triangles_is_an_error(backend, span):
    arguments = arguments_of("rasterize", backend)
    wrong = {"pos": arguments["pos"][0], "ranges": torch.tensor([(0, 8), span])}
    assert_refused("rasterize", arguments | wrong, "ranges")


@pytest.mark.parametrize("resolution", [(1, 2**32 + 1), (2**15, 2**16)], ids=str)
def test_a_resolution_past_the_limits_is_an_error(backend, resolution):
    arguments = arguments_of("rasterize", backend) | {"resolution": resolution}
    assert_refused("rasterize", arguments, "resolution", rastrum.LimitError)


def test_the_mips_of_another_texture_are_an_error(backend):
    arguments = arguments_of("texture", backend)
    tex = arguments["tex"]
    for mip in dr.texture_construct_mip(tex[:, :4]), [tex], [tex[:, :6, :10]] * 9:
        assert_refused("texture", arguments | {"mip": mip}, "mip")
    unlevelled = {"uv_da": None, "mip_level_bias": None, "filter_mode": "linear-mipmap-nearest"}
    assert_refused("texture", arguments | unlevelled, "uv_da")
    oblong = {"tex": tex.new_zeros(1, 6, 2, 4, 3), "cube_mode": True}
    assert_refused("texture_construct_mip", oblong, "tex")


@pytest.mark.parametrize("rows", [slice(2), slice(None)])
def test_the_hash_of_other_triangles_changes_nothing(backend, rows):
    arguments = arguments_of("antialias", backend)
    other = dr.antialias_construct_topology_hash(arguments["tri"][rows] % 4)
    assert torch.equal(dr.antialias(**arguments, topology_hash=other), dr.antialias(**arguments))
