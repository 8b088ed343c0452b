"""scripts/check_includes.py, on small trees of sources."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "scripts" / "check_includes.py"


class CheckIncludes(unittest.TestCase):
    def faults(self, files: dict[str, str]) -> list[str]:
        """Each file includes the names in its value. The exit status must match the output."""
        with tempfile.TemporaryDirectory() as root:
            for name, headers in files.items():
                path = Path(root, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(f'#include "{header}"\n' for header in headers.split()))
            result = subprocess.run(
                [sys.executable, CHECKER, root], capture_output=True, text=True, check=False
            )
        self.assertEqual((result.returncode, result.stderr), (int(bool(result.stdout)), ""))
        return result.stdout.splitlines()

    def test_includes_of_earlier_folders_and_other_projects_pass(self) -> None:
        files = {
            "kernels/core/a.h": "math.h",
            "kernels/rop/b.cu": "kernels/core/a.h",
            "src/rastrum.h": "",
            "src/io/obj/c.h": "rastrum.h kernels/core/a.h",
            "src/io/obj/c.c": "io/obj/c.h",
            "src/app/main.c": "rastrum.h",
        }
        self.assertEqual(self.faults(files), [])

    def test_an_include_against_the_order_is_named_with_its_line(self) -> None:
        for file, spelling, header in [
            ("kernels/raster/a.cuh", "kernels/scene/b.h", "kernels/scene/b.h"),
            ("kernels/profile/a.h", "rastrum.h", "src/rastrum.h"),
            ("src/rastrum.h", "kernels/core/b.h", "kernels/core/b.h"),
            ("src/scene/mesh/a.c", "io/b.h", "src/io/b.h"),
            ("src/scene/a.c", "../io/b.h", "src/io/b.h"),
            ("src/app/cli/a.c", "base/b.h", "src/base/b.h"),
            ("src/app/viewer/display/a.c", "app/viewer/b.h", "src/app/viewer/b.h"),
            ("src/render/a.c", "assimp/b.h", "src/assimp/b.h"),
        ]:
            with self.subTest(file=file, spelling=spelling):
                [fault] = self.faults({file: f"math.h {spelling}", header: ""})
                self.assertRegex(fault, f"^{file}:2: .* may not include {header}$")

    def test_files_that_call_each_other_are_a_cycle(self) -> None:
        files = {"a.h": "", "b.h": "", "a.c": "a.h b.h", "b.c": "b.h a.h"}
        [fault] = self.faults({f"src/base/{name}": text for name, text in files.items()})
        self.assertRegex(fault, "cycle.*src/base/a -> src/base/b")

    def test_a_new_folder_must_be_given_a_place(self) -> None:
        [fault] = self.faults({"kernels/new/a.h": ""})
        self.assertIn("kernels/new/a.h: its folder has no place", fault)


if __name__ == "__main__":
    unittest.main()
