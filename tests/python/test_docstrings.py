"""The examples in the docstrings of the installed package."""

import doctest
import importlib.util
import pkgutil

import numpy as np
import scipy.sparse

import sparsum as sps


def test_examples():
    # The drop-in is a shared library, and no module.
    found = [m.name for m in pkgutil.iter_modules(sps.__path__) if m.name != "libsparsum_cusparse"]
    names = [f"sparsum.{name}" for name in found]
    if importlib.util.find_spec("torch") is None:
        names.remove("sparsum.torch")
    known = {"np": np, "scipy": scipy, "sps": sps}
    results = [
        doctest.testmod(importlib.import_module(name), globs=known) for name in ["sparsum", *names]
    ]
    assert sum(result.attempted for result in results) > 40
    assert sum(result.failed for result in results) == 0
