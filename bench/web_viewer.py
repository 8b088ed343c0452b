#!/usr/bin/env python3
"""Measures `rastrum view --web` as a page would see it, on loopback and through a slow link.

    bench/web_viewer.py build/rastrum Sponza.gltf [FLAG...]

It needs aiohttp, NumPy and Pillow, and prints JSON. The client drags the pointer to and fro, and
decodes every update before it acknowledges it. Now and then the pointer jumps: latency is the time
from sending a jump until the first picture that has it is decoded.
"""

import argparse
import asyncio
import io
import json
import math
import re
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import numpy as np
from numpy.typing import NDArray
from PIL import Image

MOVES_PER_SECOND = 120
JUMP_SECONDS = 0.33  # between jumps, and so the longest latency that can be measured
JUMP_PIXELS = 240
WARM_UP_SECONDS = 0.7
PACKET_BYTES = 4096
THUMBNAIL = (32, 18)


class Link(NamedTuple):
    bits_per_second: float
    round_trip: float


class Shown(NamedTuple):
    at: float
    size: int
    width: int
    thumbnail: NDArray[Any]


async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, link: Link) -> None:
    """One direction of a link. Its queue has no limit, so that a sender which fills it is late."""
    packets: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def accept() -> None:
        free_at = 0.0
        while data := await source.read(PACKET_BYTES):
            free_at = max(free_at, time.monotonic()) + 8 * len(data) / link.bits_per_second
            packets.put_nowait((free_at + link.round_trip / 2, data))
        packets.put_nowait((0, b""))

    accepting = asyncio.create_task(accept())
    while (packet := await packets.get())[1]:
        if (wait := packet[0] - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        sink.write(packet[1])
    sink.close()
    await accepting


async def throttle(port: int, link: Link) -> asyncio.Server:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        both = carry(reader, far_writer, link), carry(far_reader, writer, link)
        await asyncio.gather(*both, return_exceptions=True)

    return await asyncio.start_server(serve, "127.0.0.1", 0)


def decode(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data))
    image.load()
    return image


def thumbnail(strips: list[Image.Image]) -> NDArray[Any]:
    small = [
        np.asarray(strip.resize((160, strip.height), Image.Resampling.NEAREST))[::4]
        for strip in strips
    ]
    return np.asarray(
        Image.fromarray(np.concatenate(small)).resize(THUMBNAIL, Image.Resampling.BOX), np.float32
    )


class Page:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.socket = socket
        self.frames: list[Shown] = []
        self.exact = asyncio.Event()

    async def show(self, arrivals: asyncio.Queue[tuple[float, bytes]]) -> None:
        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(8) as pool:
            while True:
                arrived, data = await arrivals.get()
                end = 4 + int.from_bytes(data[:4], "little")
                header = json.loads(data[4:end])
                ends = list(accumulate((part["bytes"] for part in header["parts"]), initial=end))
                files = [data[start:stop] for start, stop in pairwise(ends)]
                images = await asyncio.gather(
                    *(loop.run_in_executor(pool, decode, f) for f in files)
                )
                now = time.monotonic()
                await self.socket.send_json({"type": "shown", "held": 1000 * (now - arrived)})
                if strips := [image for image in images if image.format == "JPEG"]:
                    self.frames.append(Shown(now, len(data), strips[0].width, thumbnail(strips)))
                (self.exact.set if header["exact"] else self.exact.clear)()

    async def run(self) -> None:
        arrivals: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
        showing = asyncio.create_task(self.show(arrivals))
        try:
            async for message in self.socket:
                arrivals.put_nowait((time.monotonic(), message.data))
        finally:
            showing.cancel()

    async def drag(self, x: float, y: float, seconds: float) -> list[float]:
        """Returns the times of the jumps."""
        await self.socket.send_json({"type": "button", "x": x, "y": y, "button": 1, "down": True})
        start = time.monotonic()
        jumps: list[float] = []
        for step in range(int(seconds * MOVES_PER_SECOND)):
            await asyncio.sleep(start + step / MOVES_PER_SECOND - time.monotonic())
            now = time.monotonic()
            dx = math.copysign(1.5, math.cos(now - start))
            if WARM_UP_SECONDS + len(jumps) * JUMP_SECONDS <= now - start < seconds - JUMP_SECONDS:
                dx += JUMP_PIXELS * (-1) ** len(jumps)
                jumps.append(now)
            x += dx
            await self.socket.send_json({"type": "move", "x": x, "y": y, "dx": dx, "held": 1})
        await self.socket.send_json({"type": "button", "x": x, "y": y, "button": 1})
        return jumps


def latency_ms(frames: list[Shown], jump: float) -> float:
    """The picture that has the jump is the one that differs most from the one before it."""
    changes = [
        (float(np.abs(after.thumbnail - before.thumbnail).mean()), after.at)
        for before, after in pairwise(frames)
        if jump < after.at < jump + JUMP_SECONDS
    ]
    return 1000 * (max(changes)[1] - jump if changes else JUMP_SECONDS)


async def measure(url: str, width: int, height: int, seconds: float) -> dict[str, float]:
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(url, max_msg_size=0) as socket,
    ):
        page = Page(socket)
        running = asyncio.create_task(page.run())
        shape = {"type": "shape", "width": width, "height": height, "ratio": 1, "visible": True}
        await socket.send_json(shape)
        while not page.frames:
            if running.done():
                sys.exit("the viewer closed the connection")
            await asyncio.sleep(0.01)
        start = time.monotonic() + WARM_UP_SECONDS
        jumps = await page.drag(width / 2, height / 2, seconds)
        end = time.monotonic()
        await asyncio.sleep(JUMP_SECONDS / 2)
        await asyncio.wait_for(page.exact.wait(), 30)
        exact = time.monotonic()
        running.cancel()
    frames = [frame for frame in page.frames if start <= frame.at <= end]
    latencies = [latency_ms(page.frames, jump) for jump in jumps]
    figures = {
        "fps": (len(frames) - 1) / (frames[-1].at - frames[0].at),
        "latency_ms_median": statistics.median(latencies),
        "latency_ms_max": max(latencies),
        "jumps": len(jumps),
        "mbit_per_second": 8e-6 * sum(frame.size for frame in frames) / (end - start),
        "picture_width_median": statistics.median(frame.width for frame in frames),
        "seconds_until_lossless": exact - end,
    }
    return {name: round(value, 1) for name, value in figures.items()}


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--seconds", type=float, default=4, help="of each drag")
    parser.add_argument("--mbit", type=float, default=20)
    parser.add_argument("--round-trip-ms", type=float, default=40)
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the file and flags of view")
    given = parser.parse_args()
    width, height = map(int, given.size.split("x"))
    command = given.program, "view", *given.arguments, "--size", given.size, "--web"
    viewer = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    assert viewer.stderr
    try:
        said = ""
        while not (found := re.search(r"http://\S+", said)):
            said += (line := (await viewer.stderr.readline()).decode())
            if not line:
                sys.exit(said)
        url, port = found[0], urlsplit(found[0]).port or 80
        figures = {"loopback": await measure(url, width, height, given.seconds)}
        slow = await throttle(port, Link(1e6 * given.mbit, given.round_trip_ms / 1000))
        url = url.replace(f":{port}/", f":{slow.sockets[0].getsockname()[1]}/")
        name = f"{given.mbit:g} Mbit/s, {given.round_trip_ms:g} ms"
        figures[name] = await measure(url, width, height, given.seconds)
        slow.close()
        print(json.dumps(figures, indent=2))
    finally:
        if viewer.returncode is None:
            viewer.terminate()
        sys.stderr.write((await viewer.communicate())[1].decode())


if __name__ == "__main__":
    asyncio.run(main())
