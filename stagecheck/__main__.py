import sys

from stagecheck import _engine

if __name__ == "__main__":
    _engine()
    from workflow.cli import main

    sys.exit(main())
