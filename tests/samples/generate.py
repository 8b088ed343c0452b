#!/usr/bin/env python3
"""Writes the samples that are not text, or that hold offsets into one that is not."""

import base64
import gzip
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any
from unittest import mock

HERE = Path(__file__).parent
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
Json = dict[str, Any]


def png() -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = bytes([0, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 0, 255, 255, 99, 99, 99, 128])
    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 2, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [header, b"IDAT" + zlib.compress(rows), b"IEND"])
    )


def bmp() -> bytes:
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 70, 54, 40, 2, 2, 1, 24)
    return header + bytes([255, 0, 0, 0, 255, 0, 0, 0]) * 2


def tga() -> bytes:
    """A run of three pixels, and one by itself."""
    return struct.pack("<2xB9xHHBx", 10, 2, 2, 24) + bytes([130, 255, 0, 0, 0, 0, 255, 0])


def jpeg() -> bytes:
    """Plain grey, with chroma at half the resolution. Each Huffman table has one code."""

    def segment(marker: int, body: list[int]) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + bytes(body)

    tables = segment(0xDB, [0] + [1] * 64) + segment(0xC4, [0, 1] + [0] * 16 + [16, 1] + [0] * 16)
    frame = segment(0xC0, [8, 0, 2, 0, 2, 3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0])
    scan = segment(0xDA, [3, 1, 0, 2, 0, 3, 0, 0, 63, 0])
    return b"\xff\xd8" + tables + frame + scan + b"\x00\x0f\xff\xd9"


def gif() -> bytes:
    """With codes of 8 bits: clear, four pixels, and the end."""
    screen = struct.pack("<6sHHB2x", b"GIF89a", 2, 2, 0x80) + bytes([255, 0, 0, 0, 255, 0])
    frame = struct.pack("<c4xHHx", b",", 2, 2)
    return screen + frame + bytes([7, 6, 128, 0, 1, 1, 0, 129, 0]) + b";"


def tiff() -> bytes:
    """One deflated strip of RGB, after its directory."""
    strip = zlib.compress(bytes([255, 0, 0, 0, 255, 0] * 2))
    tags = {256: 2, 257: 2, 258: 8, 259: 8, 262: 2, 273: 110, 277: 3, 279: len(strip)}
    fields = b"".join(struct.pack("<HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    return struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + fields + bytes(4) + strip


def exr() -> bytes:
    """One line of eight halves, 0x3838 each, as differences in runs."""
    window = struct.pack("<4i", 0, 0, 7, 0)
    attributes = [
        (b"channels", b"chlist", struct.pack("<2s4ix", b"Y", 1, 0, 1, 1)),
        (b"compression", b"compression", b"\1"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    ]
    header = b"v/1\1\2\0\0\0"
    for name, kind, value in attributes:
        header += b"%s\0%s\0" % (name, kind) + struct.pack("<i", len(value)) + value
    return header + struct.pack("<xQii4B", len(header) + 9, 0, 4, 0, 0x38, 14, 128)


def hdr() -> bytes:
    """A row in each encoding: by channel, with repeated pixels, and plain."""
    by_channel = bytes([2, 2, 0, 8, 8, *range(90, 98), 136, 80, 132, 70, 132, 60, 136, 129])
    repeated = bytes([200, 100, 50, 128, 1, 1, 1, 7])
    plain = bytes([40, 50, 60, 127] * 8)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 3 +X 8\n" + by_channel + repeated + plain


def ply(order: str, name: str) -> bytes:
    header = (
        f"ply\nformat binary_{name}_endian 1.0\ncomment TextureFile dots.png\nelement vertex 4\n"
        "property float x\nproperty double y\nproperty short z\nproperty uchar red\n"
        "property uchar green\nproperty uchar blue\nelement face 2\n"
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
    )
    vertices = b"".join(struct.pack(order + "fdh3B", *at, 9, 99, 199) for at in CORNERS)
    faces = [struct.pack(order + "B3iB6f", 3, 0, i, i + 1, 6, 0, 0, 1, 0, 1, 1) for i in (1, 2)]
    return header.encode() + vertices + b"".join(faces)


def stl() -> bytes:
    facets = [(0, 0, 1, *CORNERS[0], *CORNERS[i], *CORNERS[i + 1], 0x801F) for i in (1, 2)]
    return struct.pack("<80sI", b"square", 2) + b"".join(struct.pack("<12fH", *f) for f in facets)


class Arrays:
    """A glTF buffer, with its views and accessors."""

    def __init__(self) -> None:
        self.data = b""
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def view(self, data: bytes) -> int:
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def add(self, code: str, width: int, values: list[int], **more: object) -> int:
        view = self.view(struct.pack(f"<{len(values)}{code}", *values))
        layout = {"componentType": COMPONENTS[code], "type": TYPES[width]}
        self.accessors.append({"bufferView": view, "count": len(values) // width} | layout | more)
        return len(self.accessors) - 1

    def square(self) -> int:
        return self.add("f", 3, [x for at in CORNERS for x in at], min=[0] * 3, max=[1, 1, 0])

    def model(self, buffer: Json, parts: Json) -> bytes:
        arrays = {"bufferViews": self.views, "accessors": self.accessors}
        whole = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": len(self.data)} | buffer]}
        return json.dumps(whole | arrays | parts, separators=(",", ":")).encode()


def textured_glb() -> bytes:
    arrays = Arrays()
    attributes = {
        "POSITION": arrays.square(),
        "NORMAL": arrays.add("f", 3, [0, 0, 1] * 4),
        "TEXCOORD_0": arrays.add("H", 2, [0, 0, 60000, 0, 60000, 60000, 0, 60000], normalized=True),
    }
    indices = arrays.add("B", 1, [0, 1, 2, 0, 2, 3])
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}
    material = {
        "pbrMetallicRoughness": {"baseColorTexture": texture, "metallicFactor": 0},
        "normalTexture": {"index": 1, "scale": 0.5},
        "alphaMode": "MASK",
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}},
    }
    parts = {
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
        "samplers": [{"wrapS": 33071, "magFilter": 9728}],
        "images": [{"bufferView": arrays.view(png())}, {"uri": "dots.png"}],
    }
    text = arrays.model({}, parts)
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(arrays.data), b"BIN") + arrays.data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def skinned_gltf() -> tuple[bytes, bytes]:
    arrays = Arrays()
    attributes = {
        "POSITION": arrays.square(),
        "JOINTS_0": arrays.add("B", 4, [0, 1, 0, 0] * 4),
        "WEIGHTS_0": arrays.add("B", 4, [128, 127, 0, 0] * 4, normalized=True),
    }
    changed = {"bufferView": arrays.view(b"\2"), "componentType": 5121}
    values = {"bufferView": arrays.view(struct.pack("<3f", 0, 0, 1))}
    target = arrays.add("f", 3, [0] * 12, sparse={"count": 1, "indices": changed, "values": values})
    binds = arrays.add("f", 16, [int(i % 5 == 0) for i in range(16)] * 2)
    times = arrays.add("f", 1, [0, 1], min=[0], max=[1])
    samplers = [
        {"input": times, "output": arrays.add("f", 4, [0, 0, 0, 1, 0, 0, 1, 0])},
        {
            "input": times,
            "output": arrays.add("f", 1, [0, 1, 0] * 2),
            "interpolation": "CUBICSPLINE",
        },
    ]
    channels = [
        {"sampler": 0, "target": {"node": 2, "path": "rotation"}},
        {"sampler": 1, "target": {"node": 0, "path": "weights"}},
    ]
    primitive = {"attributes": attributes, "mode": 6, "targets": [{"POSITION": target}]}
    parts = {
        "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0, 1, 0]}],
        "meshes": [{"primitives": [primitive], "weights": [0.5]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": binds}],
        "animations": [{"name": "turn", "samplers": samplers, "channels": channels}],
    }
    return arrays.model({"uri": "skinned.bin"}, parts), arrays.data


def instanced_gltf() -> bytes:
    arrays = Arrays()
    attributes = {"POSITION": arrays.square()}
    places = {"attributes": {"TRANSLATION": arrays.add("f", 3, [0, 0, 0, 2, 0, 0])}}
    variants = {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}}
    strip = {"attributes": attributes, "mode": 5, "extensions": variants}
    nodes = [
        {"mesh": 0, "scale": [1, 2, 1], "extensions": {"EXT_mesh_gpu_instancing": places}},
        {"camera": 0, "children": [0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
    ]
    parts = {
        "scene": 0,
        "scenes": [{"nodes": [1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [strip, {"attributes": attributes, "mode": 2}]}],
        "materials": [{"extensions": {"KHR_materials_unlit": {}}}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "extensions": {
            "KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}, "range": 9}]},
            "KHR_materials_variants": {"variants": [{"name": "plain"}]},
        },
    }
    return arrays.model({"uri": "data:;base64," + base64.b64encode(arrays.data).decode()}, parts)


def packed_gltf() -> bytes:
    """Quantized positions, meshopt's indices, and a material with many layers."""
    arrays = Arrays()
    attributes = {
        "POSITION": arrays.add("h", 3, [0, 0, 0, 9, 0, 0, 9, 9, 0]),
        "COLOR_0": arrays.add("B", 4, [200] * 12, normalized=True),
        "TANGENT": arrays.add("b", 4, [127, 0, 0, 127] * 3, normalized=True),
        "TEXCOORD_1": arrays.add("f", 2, [0, 0, 1, 0, 1, 1]),
    }
    indices = arrays.add("H", 1, [0, 0, 0])
    view = arrays.views[-1]
    arrays.view(bytes([0xD1, 0, 4, 4, 0, 0, 0, 0]))  # 0, 1, 2 as differences
    stream = arrays.views.pop() | {"count": 3, "byteStride": 2, "mode": "INDICES"}
    view["extensions"] = {"EXT_meshopt_compression": stream}
    layers = {
        "transmission": {
            "transmissionFactor": 1,
            "transmissionTexture": {"index": 0, "texCoord": 1},
        },
        "volume": {"thicknessFactor": 1, "attenuationDistance": 2},
        "sheen": {"sheenColorFactor": [1, 1, 1]},
        "specular": {"specularFactor": 0.5},
        "ior": {"ior": 1.4},
        "emissive_strength": {"emissiveStrength": 2},
    }
    parts = {
        "nodes": [{"mesh": 0, "camera": 0, "matrix": [int(i % 5 == 0) for i in range(16)]}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [{"extensions": {f"KHR_materials_{k}": v for k, v in layers.items()}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "dots%2Epng"}],
        "cameras": [
            {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9}}
        ],
        "extensionsRequired": ["EXT_meshopt_compression", "KHR_mesh_quantization"],
    }
    return arrays.model({"uri": "data:;base64," + base64.b64encode(arrays.data).decode()}, parts)


def zip64_3mf() -> bytes:
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    model = f"""<model xmlns="{schemas}/core/2015/02" xmlns:m="{schemas}/material/2015/02">
<resources><basematerials id="1"><base displaycolor="#FF8000"/></basematerials>
<m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#0000FF80"/></m:colorgroup>
<m:texture2d id="3" path="/dots.png" tilestyleu="none"/>
<m:texture2dgroup id="4" texid="3"><m:tex2coord u="0" v="1"/></m:texture2dgroup>
<m:multiproperties id="5" pids="1 4"><m:multi pindices="0 0"/></m:multiproperties>
<object id="6" pid="5" pindex="0"><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="1" pid="2" p1="0" p2="1"/>
</triangles></mesh></object>
<object id="7"><components><component objectid="6"/></components></object></resources>
<build><item objectid="7" transform="1 0 0 0 1 0 0 0 1 2 3 4"/></build></model>"""
    data = io.BytesIO()
    with mock.patch("zipfile.ZIP64_LIMIT", 0), zipfile.ZipFile(data, "w") as archive:
        for name, part in ("3D/3dmodel.model", model.encode()), ("dots.png", png()):
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                member.write(part)
    return data.getvalue()


def colmap_cameras() -> bytes:
    """The model of views/cameras.txt and views/images.txt, as is the next."""
    radial = struct.pack("<Ii2Q4d", 1, 2, 64, 48, 60, 32, 24, -0.125)
    fisheye = struct.pack("<Ii2Q8d", 4, 5, 48, 64, 30, 31, 24.5, 31.5, 0.05, -0.01, 0.002, 0)
    return struct.pack("<Q", 2) + radial + fisheye


def colmap_images() -> bytes:
    turned = struct.pack("<I7dI13sQ", 7, 0.5, 0.5, 0.5, 0.5, 1, 2, 3, 4, b"left/b c.jpg", 0)
    level = struct.pack("<I7dI6sQ", 2, 1, 0, 0, 0, 0, 0, 4, 1, b"a.jpg", 2)
    return (
        struct.pack("<Q", 2) + turned + level + struct.pack("<2dq2dq", 1.5, 2.5, -1, 30.25, 20, 9)
    )


def main() -> None:
    skinned, skinned_data = skinned_gltf()
    files = {
        "dots.png": png(),
        "dots.bmp": bmp(),
        "dots.tga": tga(),
        "dots.jpg": jpeg(),
        "dots.gif": gif(),
        "dots.tif": tiff(),
        "dots.exr": exr(),
        "rows.hdr": hdr(),
        "little.ply": ply("<", "little"),
        "big.ply": ply(">", "big"),
        "binary.stl": stl(),
        "views/cameras.bin": colmap_cameras(),
        "views/images.bin": colmap_images(),
        "zip64.3mf": zip64_3mf(),
        "parts.obj.gz": gzip.compress((HERE / "parts.obj").read_bytes(), mtime=0),
        "text.utf16.stl": (HERE / "text.stl").read_text().encode("utf-16"),
        "textured.glb": textured_glb(),
        "skinned.gltf": skinned,
        "skinned.bin": skinned_data,
        "instanced.gltf": instanced_gltf(),
        "packed.gltf": packed_gltf(),
    }
    for name, data in files.items():
        (HERE / name).write_bytes(data)


if __name__ == "__main__":
    main()
