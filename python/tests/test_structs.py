"""The binding's copies of rastrum.h, against what a C compiler makes of the header."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rastrum import _library, _structs
from rastrum.array import OUTPUTS

HEADER = Path(__file__).parents[2] / "src" / "rastrum.h"


def claims():
    for name, struct in vars(_structs).items():
        if name.startswith("RS_"):
            yield f"{name} == {struct}"
        if not name.startswith("rs_"):
            continue
        yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
        for field, kind in struct._fields_:
            if field == "reserved":
                continue
            member = f"(({name} *)0)->{field}"
            yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
            yield f"sizeof({member}) == {ctypes.sizeof(kind)}"
            real = kind in (ctypes.c_float, ctypes.c_double)
            yield f"_Generic({member}, float: 1, double: 1, default: 0) == {int(real)}"
    for prefix, members in _structs.ENUMS.items():
        for value, member in enumerate(members):
            yield f"{prefix}{member.upper()} == {value}"
    for name, kind in OUTPUTS.items():
        yield f"RS_OUTPUT_{name.upper()} == {kind.bit}"


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_structs_and_enums_match_the_header():
    source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims())
    command = ["cc", "-std=c11", "-fsyntax-only", "-include", HEADER, "-x", "c", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_functions_take_as_many_arguments_as_the_header_says():
    declared = dict(re.findall(r"RS_API[^(;]*?(rs_\w+)\(([^)]*)\)", HEADER.read_text()))
    for name, (_, *arguments) in _library._SIGNATURES.items():
        if not name.startswith("rs_python_"):
            parameters = [each for each in declared[name].split(",") if each != "void"]
            assert len(arguments) == len(parameters), name
            doubles = [bool(re.fullmatch(r"\s*double \w+", each)) for each in parameters]
            assert [each is ctypes.c_double for each in arguments] == doubles, name
