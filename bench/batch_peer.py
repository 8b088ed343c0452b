"""The job of batch.sh, done by pyrender on llvmpipe: batch_peer.py LIST OUT.

It has a process for each core and the fastest PNG level. Like rastrum it takes four
samples a pixel, but it lights with one lamp, which costs less than an environment.
"""

import functools
import importlib
import math
import multiprocessing
import os
import sys
from pathlib import Path

SIZE, VIEWS = 512, 12
FOV, ELEVATION, AZIMUTH = math.radians(45), math.radians(15), math.radians(25)

os.environ.update(
    PYOPENGL_PLATFORM="egl",
    EGL_PLATFORM="surfaceless",
    LIBGL_ALWAYS_SOFTWARE="1",
    OPENBLAS_NUM_THREADS="1",
)
pyrender, trimesh, image = map(importlib.import_module, ["pyrender", "trimesh", "PIL.Image"])


renderer = functools.cache(lambda: pyrender.OffscreenRenderer(SIZE, SIZE))  # one to a process


def framing_distance(extents: list[float]) -> float:
    """That of rastrum's turntable, so that both shade as many pixels."""
    radius, height = math.hypot(extents[0], extents[2]) / 2, extents[1] / 2
    sine, cosine = math.sin(ELEVATION), math.cos(ELEVATION)
    slope = math.tan(FOV / 2) / 1.06
    reaches = [
        radius * math.hypot(cosine, 1 / slope) + height * sine,
        radius * abs(cosine - sine / slope) + height * abs(sine + cosine / slope),
        radius * abs(cosine + sine / slope) + height * abs(sine - cosine / slope),
    ]
    return max(reaches)


def render(name: str, out: Path) -> None:
    model = trimesh.load(name, force="scene", process=False)
    scene = pyrender.Scene.from_trimesh_scene(model, bg_color=[32, 34, 38], ambient_light=[0.3] * 3)
    center, distance = model.bounds.mean(axis=0), framing_distance(model.extents)
    camera = scene.add(pyrender.PerspectiveCamera(FOV, znear=distance / 100))
    scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
    folder = out / name
    folder.mkdir(parents=True)
    for view in range(VIEWS):
        azimuth = AZIMUTH + math.tau * view / VIEWS
        pose = trimesh.transformations.euler_matrix(-ELEVATION, azimuth, 0)
        pose[:3, 3] = center + distance * pose[:3, 2]
        scene.set_pose(camera, pose)
        color, _ = renderer().render(scene, pyrender.RenderFlags.RGBA)
        image.fromarray(color).save(folder / f"color_{view:03}.png", compress_level=1)


if __name__ == "__main__":
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        names = Path(sys.argv[1]).read_text().splitlines()
        pool.map(functools.partial(render, out=Path(sys.argv[2])), names, chunksize=1)
