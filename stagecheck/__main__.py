"""The `stagecheck` command."""

import sys
from pathlib import Path


def main() -> int:
    """Imports our `workflow`, even where the user has one earlier on the path."""
    sys.path.insert(0, str(Path(__file__).parents[1]))
    import workflow  # noqa: F401

    del sys.path[0]
    from workflow import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
