"""Skips what needs a GPU and its libraries, among the tests and the pages of the manual alike."""

import importlib.util
from itertools import takewhile

import pytest

import sparsum as sps


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A CUDA device, CuPy and PyTorch are needed by the tests with "cuda" in their files' names,
    and by a page's examples from where it imports PyTorch."""
    lacking = [name for name in ("cupy", "torch") if importlib.util.find_spec(name) is None]
    if sps.why_missing("cuda"):
        lacking.append("a CUDA device")
    if not lacking:
        return
    for item in items:
        if "cuda" in item.path.name:
            item.add_marker(pytest.mark.skip(f"needs {' and '.join(lacking)}"))
        elif isinstance(item, pytest.DoctestItem):
            examples = item.dtest.examples
            examples[:] = takewhile(lambda example: "import torch" not in example.source, examples)
