"""The generated declarations, against what a C compiler makes of the header."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rastrum import _header

HEADER = Path(__file__).parents[2] / "src" / "rastrum.h"


def claims():
    for name, struct in vars(_header).items():
        if name.startswith("RS_"):
            yield f"{name} == {struct}"
        if not isinstance(struct, type):
            continue
        yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
        for field, kind in struct._fields_:
            member = f"(({name} *)0)->{field}"
            yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
            yield f"sizeof({member}) == {ctypes.sizeof(kind)}"
            real = kind in (ctypes.c_float, ctypes.c_double)
            yield f"_Generic({member}, float: 1, double: 1, default: 0) == {int(real)}"


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_structs_and_enums_match_the_header():
    source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims())
    command = ["cc", "-std=c11", "-fsyntax-only", "-include", HEADER, "-x", "c", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_every_function_has_the_parameters_that_the_header_gives_it():
    source = "".join(each.read_text() for each in (HEADER, *HEADER.parent.glob("rastrum/*.h")))
    declared = dict(re.findall(r"RS_API[^(;]*?(rs_\w+)\(([^)]*)\)", source))
    assert {"rs_render", "rs_tensor_sample"} <= declared.keys()
    for name, listed in declared.items():
        _, *arguments = _header.FUNCTIONS[name]
        parameters = [each for each in listed.split(",") if each != "void"]
        doubles = [bool(re.fullmatch(r"\s*double \w+", each)) for each in parameters]
        assert [each is ctypes.c_double for each in arguments] == doubles, name
