"""The program with --web, on a red square that is 2 units wide and seen 4 units high."""

import queue
import re
import subprocess
import threading
import time
from urllib.parse import urlsplit

import pytest

from rastrum.__main__ import PROGRAM

ABSENT = "this build (has no viewer|cannot show)"
PATIENCE = 30
RED = (255, 0, 0)
LOOK = {"shading": "unlit", "tonemap": "none", "background": "#0000ff", "backend": "cpu"}
LOOK |= {"eye": "0,0,5", "target": "0,0,0", "ortho": "4", "samples": "1"}
FLAGS = [f"--{name}={value}" for name, value in LOOK.items()]


def write_square(folder, name="square.obj"):
    (folder / "square.mtl").write_text("newmtl red\nKd 1 0 0\n")
    (folder / name).write_text(
        "mtllib square.mtl\no tile\nusemtl red\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n"
    )
    return folder / name


def eventually(check):
    """Returns its first true value."""
    end = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.03)
    return value


class Program:
    def __init__(self, *arguments, cwd=None):
        self.process = subprocess.Popen(
            [PROGRAM, "view", *arguments],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)]).start()
        first = self.says("")
        if re.search(ABSENT, first):
            pytest.skip(first)
        self.url = re.search(r"http://\S+", first)[0]
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("=")[2]

    def says(self, text):
        """The next line that has this in it."""
        while text not in (line := self._lines.get(timeout=PATIENCE)):
            pass
        return line

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0
