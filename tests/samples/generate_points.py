#!/usr/bin/env python3
"""Has other programs write the binary point clouds: pip install laspy lazrs pypcd4.

Point i lies at (i % 1000, i // 1000, i % 7) millimetres from CORNER, and its colour is
(255, 51, i % 256).
"""

from pathlib import Path

import laspy  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray
from pypcd4 import Encoding, PointCloud  # type: ignore[import-not-found]

HERE = Path(__file__).parent
CORNER = (500_000, 5_000_000, 100)


def points(count: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    i = np.arange(count)
    positions = np.stack([i % 1000, i // 1000, i % 7], axis=1) / 1000 + CORNER
    return positions, np.stack([0 * i + 255, 0 * i + 51, i % 256], axis=1)


def write_las(path: Path, version: str, point_format: int, count: int) -> None:
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = np.full(3, 0.001), np.array(CORNER)
    cloud = laspy.LasData(header)
    positions, colors = points(count)
    cloud.x, cloud.y, cloud.z = positions.T
    cloud.red, cloud.green, cloud.blue = 257 * colors.T
    cloud.write(path)


def write_pcd(path: Path, encoding: Encoding, count: int) -> None:
    positions, colors = points(count)
    columns = [*positions.T, PointCloud.encode_rgb(colors.astype(np.uint8))]
    types = (np.float64, np.float64, np.float64, np.float32)
    PointCloud.from_points(columns, ("x", "y", "z", "rgb"), types).save(path, encoding)


def main() -> None:
    write_las(HERE / "format7.las", "1.4", 7, 8)
    write_las(HERE / "format7.laz", "1.4", 7, 8)
    write_las(HERE / "format3.laz", "1.2", 3, 8)
    write_las(HERE.parent / "data/chunks.laz", "1.2", 2, 210_000)
    write_pcd(HERE / "binary.pcd", Encoding.BINARY, 8)
    write_pcd(HERE / "packed.pcd", Encoding.BINARY_COMPRESSED, 8)


if __name__ == "__main__":
    main()
