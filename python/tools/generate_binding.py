"""Writes the ctypes declarations of C headers: generate_binding.py OUTPUT COMPILER HEADER...

rastrum/_header.pyi describes the result.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from pycparser import CParser, c_ast, c_generator

Node: TypeAlias = Any

# The types of the standard headers, which are left out because pycparser cannot read glibc's.
STANDARD_TYPES = {"bool": "c.c_bool", "size_t": "c.c_size_t"} | {
    f"{sign}int{bits}_t": f"c.c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
BUILT_IN_TYPES = {"void": "None"} | {t: f"c.c_{t}" for t in ("char", "int", "float", "double")}
PREAMBLE = """# Generated from rastrum.h by generate_binding.py.
import ctypes as c
UINT32_MAX = 2**32 - 1
FUNCTIONS = {}"""


def parse(source: str, compiler: str) -> list[Node]:
    typedefs = "".join(f"typedef int {name};\n" for name in STANDARD_TYPES)
    source = typedefs + re.sub(r"(?m)^#include.*", "", source)
    command = [compiler, "-std=c11", "-E", "-P", "-D__attribute__(x)=", "-x", "c", "-"]
    preprocessed = subprocess.check_output(command, input=source, encoding="utf-8")
    return list(CParser().parse(preprocessed).ext[len(STANDARD_TYPES) :])


def expression(node: Node) -> str:
    """Integer constant expressions read the same in C and in Python."""
    return str(c_generator.CGenerator().visit(node))


class Translator:
    def __init__(self) -> None:
        self.types = STANDARD_TYPES | BUILT_IN_TYPES

    def ctype(self, node: Node) -> str:
        if isinstance(node, c_ast.ArrayDecl):
            return f"{self.ctype(node.type)} * ({expression(node.dim)})"
        if not isinstance(node, c_ast.PtrDecl):
            return self.types[" ".join(node.type.names)]
        if isinstance(node.type, c_ast.FuncDecl):
            return f"c.CFUNCTYPE({self.signature(node.type)})"
        is_text = getattr(node.type.type, "names", None) == ["char"]
        return "c.c_char_p" if is_text and isinstance(node.type, c_ast.TypeDecl) else "c.c_void_p"

    def signature(self, function: Node) -> str:
        """The result's type, and then those of the parameters."""
        parameters = [
            "c.c_void_p" if isinstance(each.type, c_ast.ArrayDecl) else self.ctype(each.type)
            for each in function.args.params
        ]
        return ", ".join([self.ctype(function.type), *(p for p in parameters if p != "None")])

    def enum(self, name: str | None, members: list[Node]) -> Iterator[str]:
        following = "0"
        for each in members:
            yield f"{each.name} = {expression(each.value) if each.value else following}"
            following = f"{each.name} + 1"
        if name:
            self.types[name] = "c.c_uint"
            start = os.path.commonprefix([each.name for each in members]).rindex("_") + 1
            items = (f"{each.name[start:].lower()!r}: {each.name}" for each in members)
            yield f"{name} = {{{', '.join(items)}}}"

    def struct(self, name: str, members: list[Node]) -> Iterator[str]:
        if [each.name for each in members] == ["id"]:  # a handle, which is passed as its integer
            self.types[name] = self.ctype(members[0].type)
            return
        self.types[name] = name
        yield f"class {name}(c.Structure):"
        yield "    __slots__ = ()"  # so that a misspelt field is an error
        yield "    _fields_ = ["
        yield from (f"        ({each.name!r}, {self.ctype(each.type)})," for each in members)
        yield "    ]"

    def declaration(self, node: Node) -> Iterator[str]:
        declared = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
        if isinstance(declared, c_ast.FuncDecl):
            yield f"FUNCTIONS[{node.name!r}] = [{self.signature(declared)}]"
        elif isinstance(declared, c_ast.Enum):
            yield from self.enum(node.name, declared.values.enumerators)
        elif not isinstance(declared, c_ast.Struct):
            self.types[node.name] = self.ctype(node.type)
        elif declared.decls:  # an opaque struct is only ever pointed to
            yield from self.struct(node.name, declared.decls)


def main(output: str, compiler: str, *headers: str) -> None:
    source = "".join(Path(header).read_text(encoding="utf-8") for header in headers)
    lines, translator = [PREAMBLE], Translator()
    for node in parse(source, compiler):
        lines += translator.declaration(node)
    lines += map(" = ".join, re.findall(r"(?m)^#define (RS_\w+) (\w+) *(?:/\*.*)?$", source))
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
