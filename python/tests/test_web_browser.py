"""The viewer's page in Chromium. Pixels are those of its screenshots."""

import contextlib
import io
import os
import re
import shutil
import socket
import threading
import urllib.parse

import numpy as np
import pytest
from PIL import Image
from web_helpers import ABSENT, FLAGS, LOOK, PATIENCE, RED, Program, eventually, write_square

import rastrum

webdriver = pytest.importorskip("selenium.webdriver")

SIZE = (900, 480)
CLOSE_BUTTON = (871, 22)  # of a panel


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def resize(self, width, height, ratio=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, url):
        self.resize(*SIZE)
        self.driver.get(url)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def status(self):
        return self.value("document.getElementById('status').textContent")

    def area(self):
        """The picture's centre and height."""
        eventually(lambda: self.value("document.getElementById('picture').dataset.exact") == "true")
        box = self.value("document.getElementById('picture').getBoundingClientRect()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, box["height"]

    def red_box(self):
        """The centre, width and height of what is exactly red."""
        image = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")
        rows, columns = np.nonzero((np.asarray(image) == RED).all(axis=-1))
        if not len(rows):
            return np.zeros(4)
        low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
        return np.concatenate([(low + high) / 2, high - low])

    def shows(self, *box):
        with contextlib.suppress(AssertionError):
            eventually(lambda: np.allclose(self.red_box(), box, atol=2))
        assert self.red_box() == pytest.approx(box, abs=2)

    def mouse(self, kind, x, y, **more):
        event = {"type": f"mouse{kind}", "x": x, "y": y} | more
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def drag(self, x, y, dx, dy, button="left", modifiers=0):
        held = {"button": button, "modifiers": modifiers}
        self.mouse("Moved", x, y)
        self.mouse("Pressed", x, y, **held)
        for step in range(1, 5):
            self.mouse("Moved", x + dx * step / 4, y + dy * step / 4, **held)
        self.mouse("Released", x + dx, y + dy, **held)

    def touch(self, *moments):
        kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, [*moments, []], strict=True):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            event = {"type": kind, "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def press(self, key):
        webdriver.ActionChains(self.driver, duration=0).send_keys(key).perform()


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("no Chromium, or no chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in "headless", "disable-gpu", "disable-dev-shm-usage", "force-color-profile=srgb":
        options.add_argument(f"--{flag}")
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it does not start as root with one
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield Browser(running)


@pytest.fixture
def program(tmp_path):
    with Program(write_square(tmp_path), "--web", *FLAGS, cwd=tmp_path) as running:
        yield running


@pytest.fixture
def view(browser, program):
    """The centre and the height of the picture, of which the square fills half."""
    browser.open(program.url)
    return square_view(browser)


def square_view(browser):
    browser.area()
    x, y, height = browser.area()
    browser.shows(x, y, height / 2, height / 2)
    return x, y, height


def test_a_drag_orbits(browser, view):
    x, y, height = view
    browser.drag(x, y, height / 3, 0)  # 60 degrees
    browser.shows(x, y, height / 4, height / 2)


@pytest.mark.parametrize("how", [{"button": "middle"}, {"modifiers": 8}], ids=["middle", "shift"])
def test_a_drag_pans(browser, view, how):
    x, y, height = view
    browser.drag(x, y, 40, 24, **how)
    browser.shows(x + 40, y + 24, height / 2, height / 2)


def test_the_wheel_zooms(browser, view):
    x, y, height = view
    browser.mouse("Wheel", x, y, deltaX=0, deltaY=200)
    browser.shows(x, y, height / 2 * 0.85**2, height / 2 * 0.85**2)


def test_a_double_click_picks_and_centres(browser, program, view):
    x, y, height = view
    actions = webdriver.ActionChains(browser.driver, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(int(x) + 40, int(y) + 20)
    actions.double_click().perform()
    assert "tile: instance 0" in program.says("instance")
    eventually(lambda: np.allclose(browser.red_box()[:2] - browser.area()[:2], (-40, -20), atol=2))


def test_one_finger_orbits_and_two_zoom_and_pan(browser, view):
    x, y, height = view
    browser.touch([(x, y)], [(x + height / 6, y)], [(x + height / 3, y)])
    browser.shows(x, y, height / 4, height / 2)
    browser.touch([(x - 80, y), (x + 80, y)], [(x - 40, y), (x + 40, y)])
    eventually(lambda: np.allclose(browser.red_box()[2:], (height / 8, height / 4), atol=2))
    left, top, *size = browser.red_box()
    browser.touch([(x - 80, y), (x + 80, y)], [(x - 80, y + 30), (x + 80, y + 30)])
    browser.shows(left, top + 30, *size)


def test_a_tap_closes_a_panel_that_a_key_opened(browser, view):
    x, y, height = view
    browser.press("v")
    eventually(lambda: browser.area()[0] < x - 100)
    browser.touch([CLOSE_BUTTON])
    browser.shows(x, y, height / 2, height / 2)


def test_keys_reach_the_viewer_and_it_says_when_it_has_ended(browser, program, view):
    browser.press("p")
    assert "--ortho 4 " in program.says("--eye")
    browser.press(webdriver.Keys.ESCAPE)
    browser.press(webdriver.Keys.ESCAPE)
    assert program.process.wait(PATIENCE) == 0
    eventually(lambda: browser.status() == "The viewer has ended.")


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_picture_follows_the_size_and_density(browser, view, ratio):
    browser.resize(1000, 400, ratio)
    eventually(lambda: browser.value("document.getElementById('overlay').width") == 1000 * ratio)
    x, y, height = ratio * np.array(browser.area())
    browser.shows(x, y, height / 2, height / 2)
    eventually(lambda: browser.value("document.getElementById('picture').height") == height)


@contextlib.contextmanager
def tunnel(port):
    """As ssh -L with another port. It gives that port, and a function that cuts its connections."""
    ends = []

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with contextlib.suppress(OSError):
            while True:
                pair = server.accept()[0], socket.create_connection(("127.0.0.1", port))
                ends.extend(pair)
                for direction in pair, pair[::-1]:
                    threading.Thread(target=copy, args=direction, daemon=True).start()

    def cut():
        for end in [ends.pop() for _ in list(ends)]:
            with end, contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1], cut
        server.shutdown(socket.SHUT_RDWR)
        cut()


def test_a_dropped_connection_resumes_with_the_same_view(browser, program):
    with tunnel(program.port) as (port, cut):
        browser.open(program.url.replace(f":{program.port}/", f":{port}/"))
        x, y, height = square_view(browser)
        browser.drag(x, y, 40, 0, button="middle")
        browser.shows(x + 40, y, height / 2, height / 2)
        browser.value("document.getElementById('picture').width = 0")
        cut()
        browser.shows(x + 40, y, height / 2, height / 2)
        assert browser.status() == ""
        browser.drag(x, y, 0, 20, button="middle")
        browser.shows(x + 40, y + 20, height / 2, height / 2)


def test_a_wrong_token_gets_no_page(browser, program):
    browser.open(program.url.replace(program.token, "0" * 32))
    assert "The token is wrong" in browser.value("document.body.innerText")
    assert browser.value("document.querySelector('canvas')") is None


def test_a_name_is_shown_as_text_and_nothing_is_fetched(browser, tmp_path):
    name = '<img src=x onerror="document.title=1">椅子.obj'
    with Program(write_square(tmp_path, name), "--web", *FLAGS) as program:
        browser.open(program.url)
        eventually(lambda: browser.driver.title == f"{name} - rastrum")
        assert browser.value("document.images.length") == 0
        assert browser.value("performance.getEntriesByType('resource').length") == 0


@pytest.fixture
def show():
    with contextlib.ExitStack() as viewers:

        def start(scene, **flags):
            try:
                return viewers.enter_context(rastrum.show(scene, **LOOK | flags))
            except rastrum.Error as error:
                if re.search(ABSENT, str(error)):
                    pytest.skip(str(error))
                raise

        yield start


def test_a_notebook_follows_a_scene_that_the_program_changes(browser, show, tmp_path):
    scene = rastrum.load(write_square(tmp_path))
    viewer = show(scene)
    browser.open(viewer.url)
    x, y, height = square_view(browser)
    scene.set_transform(0, np.diag([0.5, 1, 1, 1]))
    browser.shows(x, y, height / 4, height / 2)
    scene.add_instance(scene.meshes[0], np.diag([1.25, 0.25, 1, 1]), material="red")
    browser.shows(x, y, height * 0.625, height / 2)

    (tmp_path / "cell.html").write_text(viewer._repr_html_())
    browser.resize(1000, 600)
    browser.driver.get("file://" + urllib.parse.quote(str(tmp_path / "cell.html")))
    eventually(lambda: (box := browser.red_box())[3] > 250 and abs(box[2] - 1.25 * box[3]) < 3)
    viewer.close()
    assert viewer.closed


def test_an_empty_scene_is_framed_once_it_has_something(browser, show):
    scene = rastrum.Scene()
    viewer = show(scene, eye=None, target=None, ortho=None)
    browser.open(viewer.url)
    browser.area()
    mesh = scene.add_mesh([(500, 0, 0), (600, 0, 0), (500, 100, 0)], [(0, 1, 2)])
    scene.add_instance(mesh, material=rastrum.Material(base_color=(1.0, 0, 0)))
    eventually(lambda: browser.red_box()[3] > SIZE[1] / 4)
    browser.press(webdriver.Keys.ESCAPE)
    browser.press(webdriver.Keys.ESCAPE)
    assert viewer.wait(PATIENCE)


def test_show_raises_what_is_wrong(show, square):
    port = urllib.parse.urlsplit(show(square).url).port
    with pytest.raises(rastrum.FileError, match="already in use"):
        show(square, port=port)
    with pytest.raises(rastrum.ArgumentError, match="--samples cannot be '3'"):
        show(square, samples=3)
    with pytest.raises(rastrum.ArgumentError, match="--colour is an unknown flag"):
        show(square, colour=True)
    with pytest.raises(TypeError, match="rastrum.load"):
        rastrum.show("model.glb")
