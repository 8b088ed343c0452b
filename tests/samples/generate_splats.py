#!/usr/bin/env python3
"""Writes Gaussian splats in each format, from the specifications. It needs NumPy and Pillow.

The samples hold example(3, 1), whose formulas test_splat_files.c repeats.
"""

import gzip
import io
import json
import struct
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).parent
HARMONIC_0 = 0.28209479177387814
Array = NDArray[Any]


class Splats(NamedTuple):
    positions: Array
    scales: Array
    rotations: Array
    opacities: Array
    harmonics: Array

    @property
    def colors(self) -> Array:
        return 0.5 + HARMONIC_0 * self.harmonics[:, 0]

    @property
    def by_channel(self) -> Array:
        """The higher harmonics, as PLY orders them."""
        return self.harmonics[:, 1:].transpose(0, 2, 1).reshape(len(self.positions), -1)


def example(count: int, degree: int) -> Splats:
    i, k = np.mgrid[:count, : 11 + 3 * (degree + 1) ** 2]
    waves = np.sin((i + 1.0) * (k + 2) ** 1.5)
    rotations = waves[:, 6:10] / np.linalg.norm(waves[:, 6:10], axis=1, keepdims=True)
    harmonics = waves[:, 11:].reshape(count, -1, 3)
    harmonics[:, 1:] *= 0.4
    scales = np.exp(waves[:, 3:6] - 3)
    return Splats(waves[:, :3], scales, rotations, 0.6 + 0.3 * waves[:, 10], harmonics)


def to_bytes(values: Array) -> Array:
    return np.array(np.clip(np.rint(values), 0, 255), np.uint8)


def logit(values: Array) -> Array:
    return np.array(np.log(values / (1 - values)))


def share(values: Array, low: Array | float, high: Array | float) -> Array:
    return np.array((values - low) / np.maximum(high - low, 1e-30))


def smallest_three(rotations: Array) -> tuple[Array, Array]:
    largest = np.abs(rotations).argmax(axis=1)
    signed = rotations * np.sign(np.take_along_axis(rotations, largest[:, None], 1))
    return largest, signed[np.arange(4) != largest[:, None]].reshape(-1, 3)


def pack(fields: Array, widths: list[int]) -> Array:
    """From the highest bit down."""
    words = np.zeros(len(fields), np.int64)
    for field, width in zip(fields.T, widths, strict=True):
        words = words << width | np.rint(field).astype(np.int64)
    return words.astype("<u4")


def numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{i}" for i in range(count)]


def ply_of(elements: dict[str, tuple[str, list[str], Array]], comment: str = "") -> bytes:
    lines, body = ["ply", "format binary_little_endian 1.0", f"comment {comment}"], b""
    for name, (kind, properties, rows) in elements.items():
        if properties:
            lines += [f"element {name} {len(rows)}", *(f"property {kind} {p}" for p in properties)]
            body += rows.astype({"float": "<f4", "uint": "<u4", "uchar": "u1"}[kind]).tobytes()
    return "\n".join([*lines, "end_header\n"]).encode() + body


def ply(splats: Splats, comment: str = "") -> bytes:
    names = ["x", "y", "z", "nx", "ny", "nz", *numbered("f_dc", 3)]
    names += [*numbered("f_rest", splats.by_channel.shape[1]), "opacity"]
    names += [*numbered("scale", 3), *numbered("rot", 4)]
    columns = [splats.positions, 0 * splats.positions, splats.harmonics[:, 0], splats.by_channel]
    columns += [logit(splats.opacities), np.log(splats.scales), splats.rotations]
    return ply_of({"vertex": ("float", names, np.column_stack(columns))}, comment)


def compressed_ply(splats: Splats, color_ranges: bool = True) -> bytes:
    values = np.column_stack([splats.positions, np.log(splats.scales), splats.colors])
    chunks = [values[first : first + 256] for first in range(0, len(values), 256)]
    low, high = np.array([c.min(axis=0) for c in chunks]), np.array([c.max(axis=0) for c in chunks])
    own = np.arange(len(values)) // 256
    shares = share(values, low[own], high[own])
    colors = shares[:, 6:] if color_ranges else splats.colors
    largest, three = smallest_three(splats.rotations)
    words = [
        pack(shares[:, :3] * (2047, 1023, 2047), [11, 10, 11]),
        pack(np.column_stack([largest, (three / 2**0.5 + 0.5) * 1023]), [2, 10, 10, 10]),
        pack(shares[:, 3:6] * (2047, 1023, 2047), [11, 10, 11]),
        pack(np.column_stack([colors, splats.opacities]) * 255, [8] * 4),
    ]
    groups = [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]]
    groups = groups[: 2 + color_ranges]
    names = [f"{end}_{name}" for group in groups for end in ("min", "max") for name in group]
    ranges = [end[:, 3 * i : 3 * i + 3] for i in range(len(groups)) for end in (low, high)]
    packed = [f"packed_{name}" for name in ("position", "rotation", "scale", "color")]
    higher = to_bytes((splats.by_channel + 4) / 8 * 255)
    return ply_of(
        {
            "chunk": ("float", names, np.column_stack(ranges)),
            "vertex": ("uint", packed, np.column_stack(words)),
            "sh": ("uchar", numbered("f_rest", higher.shape[1]), higher),
        }
    )


def splat(splats: Splats) -> bytes:
    floats = np.column_stack([splats.positions, splats.scales]).astype("<f4", order="C")
    rest = [255 * splats.colors, 255 * splats.opacities, 128 * splats.rotations + 128]
    return np.column_stack([floats.view(np.uint8), to_bytes(np.column_stack(rest))]).tobytes()


def zstd(data: bytes) -> bytes:
    """A frame of one raw block (RFC 8878), of up to 128 KiB."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + block + data


def spz(splats: Splats, version: int) -> bytes:
    xyzw = np.roll(splats.rotations, -1, axis=1)
    if version == 2:
        rotations = to_bytes((xyzw[:, :3] * np.sign(xyzw[:, 3:]) + 1) * 127.5)
    else:
        largest, three = smallest_three(xyzw)
        fields = 512 * (three < 0) + np.abs(three) * 2**0.5 * 511
        rotations = pack(np.column_stack([largest, fields]), [2, 10, 10, 10])
    arrays = [
        np.rint(splats.positions * 4096).astype("<i4").reshape(-1, 1).view(np.uint8)[:, :3],
        to_bytes(splats.opacities * 255),
        to_bytes((splats.harmonics[:, 0] * 0.15 + 0.5) * 255),
        to_bytes((np.log(splats.scales) + 10) * 16),
        rotations,
        to_bytes(splats.harmonics[:, 1:] * 128 + 128),
    ]
    streams = [array.tobytes() for array in arrays if array.size]
    degree = round(splats.harmonics.shape[1] ** 0.5) - 1
    header = struct.pack("<4sIIBBB", b"NGSP", version, len(xyzw), degree, 12, 0)
    if version < 4:
        return gzip.compress(header + b"\0" + b"".join(streams), mtime=0)
    table = b"".join(struct.pack("<QQ", len(zstd(each)), len(each)) for each in streams)
    return header + struct.pack("<BI12x", len(streams), 32) + table + b"".join(map(zstd, streams))


def webp(pixels: Array, width: int) -> bytes:
    rgba = np.full((-(-len(pixels) // width) * width, 4), 255, np.uint8)
    rgba[: len(pixels), : pixels.shape[1]] = to_bytes(pixels)
    file = io.BytesIO()
    Image.fromarray(rgba.reshape(-1, width, 4)).save(file, "WEBP", lossless=True, exact=True)
    return file.getvalue()


def quantize(values: Array, version: int, axis: int | None) -> tuple[dict[str, Any], Array]:
    """A section of meta.json, and the bytes."""
    if version == 1:
        low, high = values.min(axis=axis), values.max(axis=axis)
        return {"mins": low.tolist(), "maxs": high.tolist()}, 255 * share(values, low, high)
    book = np.unique(values.round(4))
    book = book if len(book) <= 256 else np.linspace(book[0], book[-1], 256)
    return {"codebook": book.tolist()}, np.searchsorted((book[1:] + book[:-1]) / 2, values)


def sog_rotations(rotations: Array, version: int) -> Array:
    if version < 3:
        largest, three = smallest_three(rotations)
        return np.column_stack([(three / 2**0.5 + 0.5) * 255, 252 + largest])
    signed = rotations * np.sign(rotations[:, :1])
    axis = signed[:, 1:] / np.linalg.norm(signed[:, 1:], axis=1, keepdims=True)
    return np.array(128 + 127 * axis * np.arccos(signed[:, :1]) / (np.pi / 2))


def loose_sog(splats: Splats, version: int) -> dict[str, bytes]:
    """Each splat has a palette entry of its own, in reverse order."""
    count, higher = len(splats.positions), splats.harmonics.shape[1] - 1
    logs = np.sign(splats.positions) * np.log1p(np.abs(splats.positions))
    low, high = logs.min(axis=0), logs.max(axis=0)
    steps = np.rint(65535 * share(logs, low, high))
    meta: dict[str, Any] = {"means": {"mins": low.tolist(), "maxs": high.tolist()}, "quats": {}}
    images = {"means_l": steps % 256, "means_u": steps // 256}
    images["quats"] = sog_rotations(splats.rotations, version)
    meta["scales"], images["scales"] = quantize(np.log(splats.scales), version, 0)
    if version == 1:
        meta["means"]["shape"] = [count, 3]
        stored = np.column_stack([splats.harmonics[:, 0], logit(splats.opacities)])
        meta["sh0"], images["sh0"] = quantize(stored, version, 0)
    else:
        meta |= {"version": version, "count": count}
        meta["sh0"], codes = quantize(splats.harmonics[:, 0], version, 0)
        alpha = 255 * splats.opacities if version == 2 else 204 * splats.opacities**0.5
        images["sh0"] = np.column_stack([codes, alpha])
    if higher:
        palette = splats.harmonics[::-1, 1:].reshape(-1, 3)
        meta["shN"], images["shN_centroids"] = quantize(palette, version, None)
        meta["shN"] |= {"count": count, "bands": int(higher**0.5)}
        labels = np.arange(count)[::-1]
        images["shN_labels"] = np.column_stack([labels % 256, labels // 256, 0 * labels])
    files = {}
    for name, pixels in images.items():
        meta[name.split("_")[0]].setdefault("files", []).append(f"{name}.webp")
        width = 64 * higher if name == "shN_centroids" else int(count**0.5) + 1
        files[f"{name}.webp"] = webp(pixels, width)
    return files | {"meta.json": json.dumps(meta).encode()}


def sog(splats: Splats, version: int, folder: str = "") -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in loose_sog(splats, version).items():
            archive.writestr(zipfile.ZipInfo(folder + name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def glb(splats: Splats) -> bytes:
    """Rotations and opacities are normalized integers."""
    arrays = {
        "ROTATION": np.rint(32767 * np.roll(splats.rotations, -1, axis=1)).astype("<i2"),
        "SCALE": splats.scales.astype("<f4"),
        "OPACITY": to_bytes(255 * splats.opacities[:, None]),
    }
    for k in range(splats.harmonics.shape[1]):
        degree = int(k**0.5)
        arrays[f"SH_DEGREE_{degree}_COEF_{k - degree**2}"] = splats.harmonics[:, k].astype("<f4")
    extension = "KHR_gaussian_splatting"
    arrays = {f"{extension}:{name}": array for name, array in arrays.items()}
    arrays["POSITION"] = splats.positions.astype("<f4")
    data, views, accessors = b"", [], []
    for i, array in enumerate(arrays.values()):
        rows = np.pad(array, ((0, 0), (0, 3 * (array.shape[1] == 1))))
        place = {"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes}
        views.append(place | {"byteStride": rows[0].nbytes})
        data += rows.tobytes()
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[array.shape[1]]
        component = {1: 5121, 2: 5122, 4: 5126}[array.itemsize]
        accessor = {"bufferView": i, "type": kind, "componentType": component, "count": len(array)}
        accessors.append(accessor | {"normalized": array.itemsize < 4})
    primitive = {
        "mode": 0,
        "attributes": {name: i for i, name in enumerate(arrays)},
        "extensions": {extension: {"kernel": "ellipse", "colorSpace": "srgb_rec709_display"}},
    }
    root = {
        "asset": {"version": "2.0", "generator": "rastrum's tests/samples/generate_splats.py"},
        "extensionsUsed": [extension],
        "extensionsRequired": [extension],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(root, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def all_files(splats: Splats) -> dict[str, bytes]:
    return {
        "trained.ply": ply(splats),
        "compressed.ply": compressed_ply(splats),
        "plain.splat": splat(splats),
        **{f"version{version}.spz": spz(splats, version) for version in (2, 3, 4)},
        **{f"version{version}.sog": sog(splats, version) for version in (1, 3)},
        **loose_sog(splats, 2),
        "splats.glb": glb(splats),
    }


def main() -> None:
    (HERE / "splats").mkdir(exist_ok=True)
    for name, data in all_files(example(3, 1)).items():
        (HERE / "splats" / name).write_bytes(data)


if __name__ == "__main__":
    main()
