"""Lets the user's code import its own `workflow`, though that is also the name of this package."""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

_NAME = "workflow"
_OURS = Path(__file__).resolve().parents[1]


def prefer_own_workflow(folder: Path) -> None:
    """Where the folder has a module of that name, `import workflow` in the folder's files gives that one."""
    found = PathFinder.find_spec(_NAME, [str(folder)])
    if not (found and found.origin) or Path(found.origin).resolve().parent == _OURS:
        return
    alias, usual_import = f"_stagecheck_user_{_NAME}_{len(sys.modules)}", builtins.__import__
    spec = spec_from_file_location(alias, found.origin, submodule_search_locations=found.submodule_search_locations)

    def is_theirs(file: str | None) -> bool:
        path = Path(file or "/").resolve()
        # Their virtual environment, and Stagecheck in it, may be in the same folder.
        return path.is_relative_to(folder) and not any(map(path.is_relative_to, (_OURS, _OURS.with_name("stagecheck"))))

    def redirected(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or name.partition(".")[0] != _NAME or not is_theirs((globals or {}).get("__file__")):
            return usual_import(name, globals, locals, fromlist, level)
        if alias not in sys.modules and spec and spec.loader:
            sys.modules[alias] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[alias])
        return usual_import(alias + name.removeprefix(_NAME), globals, locals, fromlist, level)

    builtins.__import__ = redirected
