"""Loads Python that the user named on purpose. A suite or a run can never cause this."""

import sys
from types import ModuleType
from typing import Any

from workflow.supervision.timelimit import TimeIsUp, time_limit
from workflow.validation.errors import describe, refuse


class Record(dict[str, Any]):
    """What users' functions receive: `task["question"]` and `task.question` both work."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no field “{name}”; the fields are {', '.join(self)}") from None


def load_module(file: str, source: str | bytes, seconds: float = 0) -> ModuleType:
    """Runs the source as a module, for at most `seconds` if that is above zero."""
    module = ModuleType(f"_stagecheck_user_{len(sys.modules)}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # Dataclasses and pickling look their module up.
    try:
        with time_limit(seconds):
            exec(compile(source, file, "exec", dont_inherit=True), module.__dict__)
    except SyntaxError as error:
        raise refuse(file, f"this is not valid Python ({error.msg}). Mend that line.", error.lineno) from None
    except TimeIsUp:
        raise refuse(file, f"loading it took over {seconds:g} s. Look for a loop that never ends.") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        line, frame = None, error.__traceback__
        while frame:
            if frame.tb_frame.f_code.co_filename == file:
                line = frame.tb_lineno
            frame = frame.tb_next
        raise refuse(file, f"loading it raised {describe(error)}. Mend that first.", line) from None
    return module


def own_functions(module: ModuleType) -> dict[str, Any]:
    """The public functions that the module itself defines."""
    return {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and hasattr(value, "__code__") and value.__module__ == module.__name__
    }
