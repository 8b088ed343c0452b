"""Times still 32x32 frames from Python, with and without a wait for each.

python bench/small_frames.py [MODEL] [--backend cpu] [--torch]
"""

import argparse
import importlib
import statistics
import time

import rastrum

FRAMES, WARM_UP_FRAMES, RUNS = 2000, 200, 5


def milliseconds_per_frame(
    renderer: rastrum.Renderer, scene: rastrum.Scene, count: int, wait: bool
) -> float:
    """By the wall clock, with one wait after the last frame."""
    camera = scene.frame()
    start = time.perf_counter()
    for _ in range(count):
        frame = renderer.render(scene, camera, size=(32, 32), wait=wait)
    frame.wait()
    return (time.perf_counter() - start) * 1000 / count


def main() -> None:
    parser = argparse.ArgumentParser(description="Times still 32x32 frames from Python.")
    parser.add_argument("model", nargs="?", help="one triangle by default")
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--torch", action="store_true", help="enqueue on PyTorch's stream")
    arguments = parser.parse_args()
    if arguments.torch:
        importlib.import_module("torch").cuda.init()
    renderer = rastrum.Renderer(arguments.backend)
    scene = (
        rastrum.load(arguments.model)
        if arguments.model
        else rastrum.Scene.from_mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)])
    )
    print(f"{renderer}, {scene}: median of {RUNS} runs of {FRAMES} frames")
    for wait in (True, False):
        milliseconds_per_frame(renderer, scene, WARM_UP_FRAMES, wait)
        runs = [milliseconds_per_frame(renderer, scene, FRAMES, wait) for _ in range(RUNS)]
        spread = f"{min(runs):.4f} to {max(runs):.4f}"
        print(f"wait={wait!s:5}  {statistics.median(runs):.4f} ms a frame ({spread})")


if __name__ == "__main__":
    main()
