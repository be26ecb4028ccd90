"""pytest's hooks. They run in every project that has Stagecheck installed, so the work is in `pytest_cases`."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    about = (
        "stagecheck(suite, **options): one test for each case, in the argument `case`. The options are those of run."
    )
    config.addinivalue_line("markers", about)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (marker := metafunc.definition.get_closest_marker("stagecheck")) is None:
        return
    from stagecheck import _engine

    _engine()
    from stagecheck.pytest_cases import parametrize

    parametrize(metafunc, marker)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: "pytest.CallInfo[None]") -> None:
    if call.excinfo and item.get_closest_marker("stagecheck"):
        from stagecheck.pytest_cases import explain_failure

        explain_failure(item, call.excinfo.value)
