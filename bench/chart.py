"""Draws the workloads that have peers as a chart: chart.py RESULTS.json CHART.svg.

The results are those of `rastrum-bench --json`, or cudaraster.json beside this script. The chart
has no background, and colours that show on both light and dark pages.
"""

import json
import math
import sys
from html import escape
from pathlib import Path
from typing import Any

Json = dict[str, Any]

WIDTH, LEFT, RIGHT, TOP, ROW = 860, 150, 660, 120, 30
RATIO_COLUMN = 90
INK = "#767d86"
# A colour, and an outline about the origin, so that each can be told without the other.
MARKS = {
    "rastrum": ("#e8590c", "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"),
    "CudaRaster": ("#12a089", "M0-7 7 5H-7z"),
    "nvdiffrast": ("#12a089", "M0-7 7 0 0 7-7 0z"),
    "OpenGL": ("#3b82f6", "M-5-5h10v10h-10z"),
}


def text(x: float, y: float, words: str, anchor: str = "start", color: str = INK) -> str:
    place = f'x="{x:.1f}" y="{y + 5:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{color}">{escape(words)}</text>'


def line(x: float, y: float, step: str, opacity: float) -> str:
    return f'<path d="M{x:.1f} {y:.1f}{step}" stroke="{INK}" stroke-opacity="{opacity}"/>'


def mark(name: str, x: float, y: float) -> str:
    color, outline = MARKS[name]
    return f'<path transform="translate({x:.1f} {y:.1f})" d="{outline}" fill="{color}"/>'


def times_of(workload: Json) -> dict[str, float]:
    """Milliseconds by rasterizer, without those that failed."""
    runs = {"rastrum": workload, **workload["peers"]}
    return {name: run["ms"] for name, run in runs.items() if not run.get("failed")}


def chart(results: Json) -> str:
    rows = {workload["name"]: times_of(workload) for workload in results["workloads"]}
    rows = {name: times for name, times in rows.items() if "rastrum" in times and len(times) > 1}
    if not rows:
        raise ValueError("no workload has both rastrum's time and a peer's")
    names = [name for name in MARKS if any(name in times for times in rows.values())]
    powers = [math.log10(ms) for times in rows.values() for ms in times.values()]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
    bottom = TOP + ROW * (len(rows) - 0.5)

    def x_of(ms: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ms) - low) / (high - low)

    leads = [
        min(ms for name, ms in times.items() if name != "rastrum") / times["rastrum"]
        for times in rows.values()
    ]
    peer = names[1] if len(names) == 2 else "the faster peer"
    title = f"Visibility pass: {min(leads):.0f} to {max(leads):.0f} times as fast as {peer}"
    legend = f"Milliseconds for a frame's depth and ids on {results['device']}; left is faster"
    parts = [f"<title>{escape(title)}</title>", f'<g font-size="18">{text(8, 16, title)}</g>']
    parts += [text(8, 42, legend)]
    for power in range(low, high + 1):
        x = x_of(10**power)
        parts += [line(x, TOP - ROW / 2, f"V{bottom}", 0.3)]
        parts += [text(x, bottom + 14, f"{10**power:g} ms", "middle")]
    columns = {name: RIGHT + RATIO_COLUMN * index for index, name in enumerate(names) if index}
    parts += [text(max(columns.values()), TOP - 50, "times rastrum's time", "end")]
    parts += [text(x, TOP - 30, name, "end", MARKS[name][0]) for name, x in columns.items()]
    for index, name in enumerate(names):
        x = LEFT + 120 * index
        parts += [mark(name, x, TOP - 40), text(x + 14, TOP - 40, name, color=MARKS[name][0])]

    for index, (workload, times) in enumerate(rows.items()):
        y, ours = TOP + ROW * index, times["rastrum"]
        parts += [text(8, y, workload)]
        parts += [line(x_of(min(times.values())), y, f"H{x_of(max(times.values())):.1f}", 0.6)]
        parts += [mark(name, x_of(times[name]), y) for name in reversed(names) if name in times]
        if ours == min(times.values()):
            parts += [text(x_of(ours) - 11, y, f"{ours:.3g}", "end", MARKS["rastrum"][0])]
        for name in [name for name in columns if name in times]:
            ratio = times[name] / ours
            parts += [
                text(columns[name], y, f"{ratio:.{int(ratio < 9.95)}f}×", "end", MARKS[name][0])
            ]

    height = round(bottom + 32)
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    font = 'font-family="sans-serif" font-size="14"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *parts, "</svg>\n"]
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        svg = chart(json.loads(Path(sys.argv[1]).read_bytes()))
        Path(sys.argv[2]).write_text(svg, encoding="utf-8")
    except (KeyError, TypeError):
        sys.exit(f"chart.py: {sys.argv[1]} is not from rastrum-bench --json")
    except ValueError as error:
        sys.exit(f"chart.py: {sys.argv[1]}: {error}")
    except OSError as error:
        sys.exit(f"chart.py: {error}")
