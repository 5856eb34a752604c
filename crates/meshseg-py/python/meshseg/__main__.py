"""The `meshseg` command."""

import os
import sys

from . import _native


def _fill_closed_streams() -> None:
    """Keep an output file from taking a closed stream's number, and with it the logs."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def main() -> None:
    """Run the command line that this process was given."""
    _fill_closed_streams()
    sys.exit(_native.main(["meshseg", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
