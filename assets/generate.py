"""Draws the textures beside this file. It needs NumPy and Pillow: python3 assets/generate.py"""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Field = NDArray[np.float64]

SIZE = 512
FOLDER = Path(__file__).parent
V, U = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE


def noise(seed: int, across: float, down: float) -> Field:
    """Tileable noise of unit variance, with about so many waves each way."""
    white = np.random.default_rng(seed).standard_normal((SIZE, SIZE))
    waves = np.fft.fftfreq(SIZE, 1 / SIZE)
    falloff = np.exp(-((waves[None, :] / across) ** 2) - (waves[:, None] / down) ** 2)
    smooth = np.fft.ifft2(np.fft.fft2(white) * falloff).real
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def clouds(seed: int, waves: float) -> Field:
    return np.asarray(sum(noise(seed + i, waves * 2**i, waves * 2**i) / 2**i for i in range(5)))


def per_cell(seed: int, column: Field, row: Field) -> Field:
    """A number in [0, 1) for each cell of a pattern."""
    table = np.random.default_rng(seed).random((64, 64))
    return np.asarray(table[row.astype(int), column.astype(int)])


def step(low: float, high: float, x: ArrayLike) -> Field:
    t = np.clip((np.asarray(x) - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def from_edge(x: Field) -> Field:
    """The distance to the nearest whole number."""
    return np.asarray(np.abs(x - np.round(x)))


def rgb(code: int) -> Field:
    return np.asarray(np.array([code >> 16, code >> 8 & 255, code & 255]) / 255)


def mix(a: Field, b: Field, amount: Field) -> Field:
    return np.asarray(a + (b - a) * amount[..., None])


def save(name: str, pixels: Field, *, palette: bool = True) -> None:
    image = Image.fromarray(np.round(np.clip(pixels, 0, 1) * 255).astype(np.uint8))
    if palette:
        image = image.quantize(128, dither=Image.Dither.NONE)
    image.save(FOLDER / f"{name}.png", optimize=True)


def save_normals(name: str, height: Field, *, palette: bool = True) -> None:
    """`height` is in texels. Green points up the image, as in glTF."""
    right = (np.roll(height, -1, 1) - np.roll(height, 1, 1)) / 2
    down = (np.roll(height, -1, 0) - np.roll(height, 1, 0)) / 2
    normal = np.dstack([-right, down, np.ones_like(height)])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    save(f"{name}_normal", normal / 2 + 0.5, palette=palette)


def star(x: Field, y: Field) -> Field:
    """The radius of the eight-pointed star, two crossed squares, through each point."""
    x, y = from_edge(x), from_edge(y)
    return np.asarray(np.minimum(np.maximum(x, y), (x + y) / np.sqrt(2)))


def brick() -> None:
    row = V * 12
    column = (U * 4 + np.floor(row) / 2) % 4
    inside = np.minimum(from_edge(column) * 3, from_edge(row)) + 0.012 * clouds(1, 20)
    face = step(0.04, 0.13, inside)
    clay = mix(rgb(0x8F4A32), rgb(0xC98B5E), per_cell(2, column, row))
    clay = mix(clay, rgb(0xD9BE9C), 0.35 * step(0.3, 2.5, clouds(10, 7)))
    save("brick", mix(rgb(0xA3937D), clay, face) * (1 + 0.035 * noise(3, 110, 110))[..., None])
    save_normals("brick", 3 * face + 0.55 * clouds(20, 14))


def wood() -> None:
    plank = per_cell(4, np.zeros_like(U), V * 4)
    grain = np.sin(2 * np.pi * (V * 28 + 0.7 * noise(5, 2, 7) + 9 * plank))
    fibre = noise(6, 5, 170)
    face = step(0, 0.035, from_edge(V * 4))
    color = mix(rgb(0x6B4226), rgb(0xB07D4B), 0.25 + 0.5 * plank + 0.13 * grain + 0.1 * fibre)
    save("wood", color * (0.45 + 0.55 * face)[..., None])
    save_normals("wood", 2 * face + 0.12 * fibre + 0.1 * grain)


def marble() -> None:
    veins = np.exp(-9 * from_edge(U + 2 * V + 0.22 * clouds(30, 3)))
    stone = mix(rgb(0xF0EBE1), rgb(0x77746F), 0.75 * veins**2 + 0.2 * step(-1, 3, clouds(40, 5)))
    save("marble", stone)

    x, y = (U + V) * 2 % 4, (U - V) * 2 % 4
    dark = (np.floor(x) + np.floor(y)) % 2
    face = step(0.003, 0.016, np.minimum(from_edge(x), from_edge(y)))
    slabs = mix(stone, mix(rgb(0x1F2E2E), rgb(0x5A6B66), veins**3), dark)
    save("floor", mix(rgb(0x4A453D), slabs, face))
    save_normals("floor", 0.8 * face + 0.25 * noise(7, 9, 9), palette=False)


def tiles() -> None:
    """Glazed stars and crosses, in matt grout."""
    x, y = U * 2, V * 2
    radius, reach = star(x, y), np.sqrt(2) / 4
    color = mix(rgb(0x14787F), rgb(0xEFE6D2), step(reach + 0.002, reach - 0.002, radius))
    color = mix(color, rgb(0x173A78), step(0.252, 0.248, radius))
    color = mix(color, rgb(0xDDA032), step(0.112, 0.108, radius))
    joints = np.min([np.abs(radius - ring) for ring in (0.11, 0.25, reach)], axis=0)
    face = step(0.003, 0.016, joints)
    save("tiles", mix(rgb(0xB8AE9A), color * (1 + 0.05 * clouds(50, 8))[..., None], face))
    save("tiles_surface", np.dstack([0.5 + 0.5 * face, 0.9 - 0.7 * face, np.zeros_like(face)]))
    save_normals("tiles", 1.8 * face + 0.5 * noise(8, 12, 12), palette=False)


def lattice() -> None:
    """A pierced screen: the outlines of stars, joined by spokes."""
    radius = star(U + 0.5, V + 0.5)
    spokes = np.minimum(from_edge(U + V), from_edge(U - V)) / np.sqrt(2)
    rings = np.minimum(np.abs(radius - np.sqrt(2) / 4), np.abs(radius - 0.17))
    line = np.minimum(rings, np.where(radius > 0.17, spokes, 1))
    shade = 0.7 + 0.3 * step(0.03, 0.01, line)
    save("lattice", np.dstack([shade, step(0.034, 0.026, line)]), palette=False)


def frond() -> None:
    """A palm leaf whose stalk starts at the middle of the bottom edge. It does not tile."""
    height, side = 1 - V, np.abs(U - 0.5)
    along = height - 0.9 * side + 0.6 * side**2
    length = 0.4 * np.sqrt(np.clip(np.sin(np.pi * np.clip((along - 0.08) / 0.8, 0, 1)), 1e-9, 1))
    rib = from_edge(along * 18)
    leaflets = step(-0.04, 0.04, 0.4 * (1 - (side / length) ** 2) - rib)
    stalk = step(0.002, -0.002, side - 0.014 * (0.85 - height))
    green = mix(rgb(0x2A6230), rgb(0x7FB04A), np.clip(1.2 * side + 0.5 - 1.5 * rib, 0, 1))
    save("frond", np.dstack([green, np.maximum(leaflets, stalk)]), palette=False)


def hammered() -> None:
    dents = np.random.default_rng(9).random((110, 2))
    nearest = np.min([from_edge(U - u) ** 2 + from_edge(V - v) ** 2 for u, v in dents], axis=0)
    save_normals("hammered", 1100 * nearest)


def save_radiance(name: str, light: Field) -> None:
    """Flat RGBE: three mantissas and a shared exponent to a pixel."""
    _, exponent = np.frexp(light.max(axis=2, keepdims=True))
    pixels = np.dstack([np.ldexp(light, 8 - exponent), exponent + 128]).astype(np.uint8)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(light)} +X {light.shape[1]}\n"
    (FOLDER / f"{name}.hdr").write_bytes(header.encode() + pixels.tobytes())


def shade() -> None:
    """The soft shade under a round object: white at the edges, to blend into a plain floor."""
    radius = 2 * np.hypot(U - 0.5, V - 0.5)
    light = 1 - step(1, 0.3, radius) / (1 + (radius / 0.36) ** 2) ** 1.5
    save("shade", (0.02 + 0.98 * light) ** (1 / 2.2), palette=False)


def sky() -> None:
    """Dusk, as a texture and as an environment: the horizon is half way down."""
    heights = [0.0, 0.38, 0.44, 0.475, 0.5]
    stops = np.array([rgb(c) for c in (0x1B2A55, 0x4C6A9F, 0xB99BB0, 0xF7B98E, 0xFFE0A8)])
    color = np.dstack([np.interp(V, heights, channel) for channel in stops.T])
    save("sky", color, palette=False)
    light = np.where(V[:, :1, None] < 0.52, color[:, :1] ** 2.2, rgb(0x23281C) ** 2.2)
    light = light * (1 + 5 * step(0.42, 0.25, V[:, :1, None]))  # fill light, from above the view
    save_radiance("dusk", np.repeat(light, 16, axis=1))


if __name__ == "__main__":
    for draw in (brick, wood, marble, tiles, lattice, frond, hammered, shade, sky):
        draw()
