"""Compares shadows from the environment with Mitsuba 3's direct lighting.

python bench/mitsuba_shadows.py MODEL... --env FILE.hdr [--backend cpu] [--pictures FOLDER]

Both draw the same triangles and normals on a floor, in one material. It prints the PSNR of the
sRGB pictures, with no tone mapping, over the pixels that the model covers and over its floor too.
"""

import argparse
import math
from pathlib import Path
from typing import Any, NamedTuple

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

import rastrum

SIZE = (480, 270)  # a map has as many texels to a pixel here as at 1920x1080
FOV_DEGREES = 45
GREY = 0.5

# Ours, and the same BRDF in Mitsuba.
MATERIALS: dict[str, tuple[rastrum.Material, dict[str, Any]]] = {
    "matte": (
        rastrum.Material(base_color=(GREY,) * 3, metallic=0, roughness=1, specular=0),
        {"type": "diffuse", "reflectance": GREY},
    ),
    "metal": (
        rastrum.Material(base_color=(GREY,) * 3, metallic=1, roughness=0.4),
        {"type": "principled", "base_color": GREY, "metallic": 1.0, "roughness": 0.4},
    ),
}


class Part(NamedTuple):
    positions: NDArray[Any]
    indices: NDArray[Any]
    normals: NDArray[Any] | None


def parts_of(scene: rastrum.Scene) -> list[Part]:
    """Its instances in world space, and last a floor."""
    parts = []
    for instance in scene.instances:
        mesh, linear = instance.mesh, instance.transform[:3, :3]
        normals = mesh.normals
        if normals is not None:
            normals = normals @ np.linalg.inv(linear)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        parts.append(
            Part(mesh.positions @ linear.T + instance.transform[:3, 3], mesh.indices, normals)
        )
    low, high = scene.bounds
    middle, reach = (low + high) / 2, 0.75 * (high - low).max()
    corners = [
        (middle[0] + x, low[1], middle[2] + z) for x in (-reach, reach) for z in (-reach, reach)
    ]
    return [*parts, Part(np.array(corners), np.array([(0, 1, 2), (2, 1, 3)]), None)]


def mitsuba_mesh(part: Part, bsdf: dict[str, Any]) -> object:
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict({"type": "twosided", "bsdf": bsdf})
    smooth = part.normals is not None
    mesh = mi.Mesh(
        "", len(part.positions), len(part.indices), properties, has_vertex_normals=smooth
    )
    arrays = mi.traverse(mesh)
    arrays["vertex_positions"] = part.positions.astype(np.float32).ravel()
    arrays["faces"] = part.indices.astype(np.uint32).ravel()
    arrays.update()
    if part.normals is not None:  # new positions have replaced them
        arrays["vertex_normals"] = part.normals.astype(np.float32).ravel()
        arrays.update()
    return mesh


def reference(
    parts: list[Part], bsdfs: list[dict[str, Any]], camera: rastrum.Camera, env: str, samples: int
) -> NDArray[Any]:
    transform = mi.ScalarTransform4f
    description: dict[str, object] = {
        "type": "scene",
        "integrator": {"type": "direct", "hide_emitters": True},
        "sensor": {
            "type": "perspective",
            "fov": FOV_DEGREES,
            "fov_axis": "y",
            "to_world": transform().look_at(camera.eye.tolist(), camera.target.tolist(), [0, 1, 0]),
            "sampler": {"type": "ldsampler", "sample_count": samples},
            "film": {
                "type": "hdrfilm",
                "width": SIZE[0],
                "height": SIZE[1],
                "rfilter": {"type": "box"},
            },
        },
        # Its images begin at -Z, and ours at -X.
        "sky": {"type": "envmap", "filename": env, "to_world": transform().rotate([0, 1, 0], 90)},
    }
    for number, (part, bsdf) in enumerate(zip(parts, bsdfs, strict=True)):
        description[f"part{number}"] = mitsuba_mesh(part, bsdf)
    return np.array(mi.render(mi.load_dict(description)))


def encode(light: NDArray[Any]) -> NDArray[Any]:
    light = light[..., :3].clip(0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def decibels(ours: NDArray[Any], theirs: NDArray[Any], mask: NDArray[np.bool_]) -> float:
    return -10 * math.log10(np.mean((ours[mask] - theirs[mask]) ** 2))


def compare(
    renderer: rastrum.Renderer, path: Path, finish: str, options: argparse.Namespace
) -> str:
    model = rastrum.load(path)
    model.normalize()
    parts, camera = parts_of(model), model.frame(fov=FOV_DEGREES, size=SIZE)
    materials = [MATERIALS[finish]] * (len(parts) - 1) + [MATERIALS["matte"]]
    scene = rastrum.Scene()
    for part, (material, _) in zip(parts, materials, strict=True):
        mesh = scene.add_mesh(part.positions, part.indices, normals=part.normals)
        scene.add_instance(mesh, material=material)
    bsdfs = [bsdf for _, bsdf in materials]
    theirs = encode(reference(parts, bsdfs, camera, options.env, options.samples))

    env, pictures, cells = rastrum.Environment(options.env), [theirs], [path.stem, finish]
    for shadows in (True, False):
        frame = renderer.render(
            scene,
            camera,
            size=SIZE,
            samples=8,
            outputs=("linear", "ids"),
            env=env,
            env_shadows=shadows,
        )
        ours, instance = encode(np.asarray(frame["linear"])), np.asarray(frame["ids"])[..., 0]
        on_model = (instance >= 0) & (instance < len(parts) - 1)
        cells += [f"{decibels(ours, theirs, mask):.1f}" for mask in (on_model, instance >= 0)]
        pictures.append(ours)
    if options.pictures:
        strip = (np.hstack(pictures) * 255 + 0.5).astype(np.uint8)
        mi.Bitmap(strip).write(str(options.pictures / f"{path.stem}-{finish}.png"))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares environment shadows with Mitsuba 3.")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--env", required=True, help="an equirectangular .hdr image")
    parser.add_argument("--materials", nargs="+", choices=list(MATERIALS), default=list(MATERIALS))
    parser.add_argument(
        "--samples", type=int, default=256, help="Mitsuba's to a pixel; a power of 4"
    )
    parser.add_argument("--backend", choices=("auto", "cuda", "cpu"), default="auto")
    parser.add_argument(
        "--pictures", type=Path, help="a folder for Mitsuba's, ours, and ours without shadows"
    )
    options = parser.parse_args()
    mi.set_variant("scalar_rgb")
    mi.set_log_level(mi.LogLevel.Error)  # it warns of unused vertices, inside the table
    renderer = rastrum.Renderer(backend=options.backend)
    print("| Model | Material | The model, dB | With its floor | No shadows | With its floor |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    for path in options.models:
        for finish in options.materials:
            print(compare(renderer, path, finish, options), flush=True)


if __name__ == "__main__":
    main()
