"""The rastrum program, as the package carries it."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "bin" / "rastrum"


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which exec would keep
    os.execv(PROGRAM, ["rastrum", *sys.argv[1:]])


if __name__ == "__main__":
    main()
