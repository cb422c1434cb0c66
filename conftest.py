"""Skips what needs a GPU and its libraries, among the tests and the pages of the manual alike."""

import importlib.util

import pytest

import sparsum as sps


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Tests and pages with "cuda" in their names need a CUDA device, CuPy and PyTorch."""
    lacking = [name for name in ("cupy", "torch") if importlib.util.find_spec(name) is None]
    if sps.why_missing("cuda"):
        lacking.append("a CUDA device")
    for item in items:
        if lacking and "cuda" in item.path.name:
            item.add_marker(pytest.mark.skip(f"needs {' and '.join(lacking)}"))
