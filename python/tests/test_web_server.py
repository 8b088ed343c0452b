"""The server of `rastrum view --web`, with clients that are not browsers."""

import asyncio
import contextlib
import http.client
import io
import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image
from web_helpers import ABSENT, FLAGS, PATIENCE, Program, eventually, write_square

from rastrum.__main__ import PROGRAM

aiohttp = pytest.importorskip("aiohttp")

ROOT = Path(__file__).parents[2]
PAGE_DOWN = 0x110007
SHAPE = {"type": "shape", "width": 320, "height": 200, "ratio": 1, "visible": True}
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE |= {"Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ=="}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_square(tmp_path_factory.mktemp("web"))


@pytest.fixture(scope="module")
def program(model):
    with Program(model, "--web", *FLAGS) as running:
        yield running


def request(program, target, headers=(), method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", program.port, timeout=PATIENCE)
    connection.request(method, target.format(token=program.token), headers=dict(headers))
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response.status, body.decode()


def talk(program, conversation):
    async def run():
        async with aiohttp.ClientSession() as session, session.ws_connect(program.url) as page:
            await page.send_json(SHAPE)
            return await asyncio.wait_for(conversation(page), PATIENCE)

    return asyncio.run(run())


async def next_update(page):
    data = io.BytesIO(await page.receive_bytes())
    header = json.loads(data.read(int.from_bytes(data.read(4), "little")))
    for part in header["parts"]:
        part["image"] = Image.open(io.BytesIO(data.read(part["bytes"])))
    await page.send_json({"type": "shown"})
    return header


async def exact_picture(page):
    picture = Image.new("RGB", (SHAPE["width"], SHAPE["height"]))
    while True:
        header = await next_update(page)
        for part in header["parts"]:
            if part["kind"] == "png":
                picture.paste(part["image"], tuple(part["place"][:2]))
        if header["exact"] and header["overlay"] == list(picture.size):
            return np.asarray(picture)[: header["area"][3], : header["area"][2]]


async def fall_silent(page, acknowledge=True):
    """Counts the updates until none comes for a second."""
    for count in range(1000):
        try:
            await asyncio.wait_for((next_update if acknowledge else type(page).receive)(page), 1)
        except asyncio.TimeoutError:
            return count
    pytest.fail("the updates never end")


async def close_code(page):
    async for _ in page:
        pass
    return page.close_code


def test_it_listens_on_loopback_alone_and_says_how_to_reach_it(model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = subprocess.run([PROGRAM, "view", model, f"--web={port}"], capture_output=True)
    with Program("--web", str(port), model) as program, Program("--web", model) as other:
        assert refused.returncode == 1 and b"already in use" in refused.stderr
        assert re.fullmatch(rf"http://127\.0\.0\.1:{port}/\?token=[0-9a-f]{{32}}", program.url)
        assert f"ssh -L {port}:127.0.0.1:{port} " in program.says("ssh")
        sockets = psutil.Process(program.process.pid).net_connections()
        assert [each.laddr for each in sockets] == [("127.0.0.1", port)]
        assert other.token != program.token


@pytest.mark.parametrize("flags", [["--web", "65536"], ["--web=x"], ["--listen", "127.0.0.1"]])
def test_wrong_flags_are_wrong_usage(model, flags):
    done = subprocess.run([PROGRAM, "view", model, *flags], capture_output=True, text=True)
    assert done.returncode == 2 and "--web" in done.stderr


@pytest.mark.parametrize("upgrade", [{}, UPGRADE], ids=["page", "socket"])
@pytest.mark.parametrize(
    ("target", "headers", "status"),
    [
        ("/?token={token}", {}, 200),
        ("/?theme=dark&token={token}", {"Cookie": "a=" + "b" * 12000}, 200),
        ("/?token={token}", {"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ("/?token={token}", {"Host": "[::1]:9"}, 200),
        ("/", {}, 403),
        ("/?token=", {}, 403),
        ("/?token={token}0", {}, 403),
        ("/?token={token:.31}", {}, 403),
        ("/?token=" + "0" * 32, {}, 403),
        ("/?token={token}", {"Host": "example.org"}, 403),
        ("/?token={token}", {"Host": "localhost.example.org:80"}, 403),
        ("/?token={token}", {"Host": "127.0.0.1.example.org"}, 403),
        ("/?token={token}", {"Origin": "http://example.org"}, 403),
        ("/?token={token}", {"Origin": "http://127.0.0.1:9"}, 403),
        ("/?token={token}", {"Origin": "null"}, 403),
        ("/?token={token}", {"Origin": "http://" + "a" * 1000}, 403),
        ("/square.obj?token={token}", {}, 404),
        ("/../square.mtl?token={token}", {}, 404),
    ],
)
def test_a_request_needs_the_token_and_our_host_and_origin(
    program, upgrade, target, headers, status
):
    got, body = request(program, target, upgrade | headers)
    assert got == (101 if upgrade and status == 200 else status)
    assert ("<canvas" in body) == (got == 200)


def test_the_page_names_nothing_else_to_fetch(program):
    page = request(program, "/?token={token}")[1]
    assert re.findall(r'(?:src|href)="([^"]*)"', page) == ["data:,"]
    assert "://" not in page


def test_the_picture_at_rest_is_the_one_that_render_draws(tmp_path):
    model, flags = ROOT / "tests/samples/textured.glb", ["--eye=1,2,3", "--backend=cpu"]
    with Program(model, "--web", *flags) as program:
        shown = talk(program, exact_picture)
    size = f"--size={shown.shape[1]}x{shown.shape[0]}"
    subprocess.run([PROGRAM, "render", model, size, *flags, "-o", tmp_path / "a.png"], check=True)
    assert np.array_equal(shown, np.asarray(Image.open(tmp_path / "a.png"))[..., :3])


@pytest.mark.parametrize(("named", "reached"), [("a.obj", {"a.obj"}), (".", {"a.obj", "b.obj"})])
def test_a_page_steps_only_through_what_the_command_named(tmp_path, named, reached):
    async def conversation(page):
        await exact_picture(page)
        await page.send_json({"type": "key", "key": PAGE_DOWN, "down": True})
        titles = {"a.obj"}
        with contextlib.suppress(asyncio.TimeoutError):
            while len(titles) == 1:
                update = await asyncio.wait_for(next_update(page), 1 if len(reached) == 1 else None)
                titles.add(update["title"])
        return titles

    write_square(tmp_path, "a.obj")
    write_square(tmp_path, "b.obj")
    with Program(tmp_path / named, "--web", *FLAGS) as program:
        assert talk(program, conversation) == reached


def test_a_still_view_sends_and_draws_nothing(program):
    async def conversation(page):
        await exact_picture(page)
        await fall_silent(page)
        before = sum(psutil.Process(program.process.pid).cpu_times()[:2])
        assert await fall_silent(page) == 0
        assert sum(psutil.Process(program.process.pid).cpu_times()[:2]) - before < 0.05

    talk(program, conversation)


def test_frames_do_not_queue_for_a_page_that_has_stopped(model):
    async def conversation(page):
        for _ in range(10):
            await next_update(page)
        assert await fall_silent(page, acknowledge=False) <= 8

    with Program(model, "--web", "--orbit", *FLAGS) as program:
        talk(program, conversation)


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["{"], 1007),
        (['{"type": "open", "text": "square.obj"}'], 1007),
        (['{"type": "move", "dx": 1e300}'], 1007),
        (['{"type": "key", "key": "a"}'], 1007),
        ([json.dumps(SHAPE | {"width": 8000, "height": 8000})], 1007),
        ([json.dumps(SHAPE | {"width": 0})], 1007),
        (['{"type": "shown"}'] * 100, 1007),
        ([" " * 3000], 1009),
    ],
)
def test_a_bad_message_closes_that_page_alone(program, messages, code):
    async def conversation(page):
        await page.send_json(SHAPE | {"visible": False})
        for message in messages:
            await page.send_str(message)
        return await close_code(page)

    assert talk(program, conversation) == code
    assert request(program, "/?token={token}")[0] == 200


def test_a_flood_of_messages_closes_the_page(program):
    async def conversation(page):
        closed = asyncio.create_task(close_code(page))
        with pytest.raises(ConnectionError):
            while True:
                for _ in range(100):
                    await page.send_str('{"type": "leave"}')
                await asyncio.sleep(0)
        await closed

    talk(program, conversation)


def test_eight_pages_may_be_open(model):
    async def run(program):
        async with aiohttp.ClientSession() as session:
            pages = [await session.ws_connect(program.url) for _ in range(8)]
            assert request(program, "/?token={token}", UPGRADE)[0] == 503
            await pages[0].close()
            eventually(lambda: request(program, "/?token={token}", UPGRADE)[0] == 101)

    with Program(model, "--web", *FLAGS) as program:
        asyncio.run(run(program))


def test_connections_that_say_nothing_are_dropped_and_shut_no_page_out_for_good(model):
    async def conversation(page):
        await exact_picture(page)
        idle = [socket.create_connection(("127.0.0.1", program.port)) for _ in range(80)]
        start = time.monotonic()
        for each in idle:
            each.settimeout(PATIENCE)
            assert each.recv(1) == b""
            each.close()
        assert time.monotonic() - start < 15
        await page.send_json({"type": "wheel", "x": 160, "y": 100, "dy": 1})
        await exact_picture(page)

    with Program(model, "--web", *FLAGS) as program:
        talk(program, conversation)
        assert request(program, "/?token={token}")[0] == 200


def test_the_benchmark_runs_and_a_slow_link_is_not_overfilled():
    command = sys.executable, ROOT / "bench/web_viewer.py", "--size=320x240", "--seconds=2"
    model = ROOT / "tests/samples/textured.glb"
    done = subprocess.run([*command, "--mbit=2", PROGRAM, model], capture_output=True, text=True)
    if re.search(ABSENT, done.stderr):
        pytest.skip(done.stderr)
    slow = json.loads(done.stdout)["2 Mbit/s, 40 ms"]
    assert slow["fps"] > 0 and slow["mbit_per_second"] < 1.9 and slow["latency_ms_max"] >= 40
