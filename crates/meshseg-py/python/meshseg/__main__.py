"""The `meshseg` command."""

import sys

from . import _native


def main() -> None:
    """Run the command line that this process was given."""
    sys.exit(_native.main(["meshseg", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
