"""Sparse linear algebra on CPU, CUDA and OpenCL.

The operations take SciPy's and NumPy's arrays as they are:

>>> S = scipy.sparse.csr_array([[2.0, 0.0], [1.0, 3.0]])
>>> sps.matmul(S, S).toarray()
array([[4., 0.],
       [5., 9.]])

A `SparseMatrix` stays on a device between calls:

>>> A = sps.from_scipy(S).to(sps.Device.best())
>>> (A @ A.T).toarray()
array([[ 4.,  2.],
       [ 2., 10.]])
"""

import os as _os
import sys as _sys
import typing as _typing
from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec

if _typing.TYPE_CHECKING:
    from sparsum._public import *  # noqa: F403
    from sparsum._public import __all__ as __all__
else:
    # The library is loaded at its first use. `python -m sparsum.scipy` must leave it to the program
    # to import NumPy and OpenMP, which read the program's settings as they load.
    def __getattr__(name: str) -> object:
        if name == "scipy" or (name.startswith("_") and not name.startswith("__")):
            if _find_spec(f"{__name__}.{name}"):
                return _import_module(f"{__name__}.{name}")
        elif not name.startswith("__") or name in ("__all__", "__version__"):
            _load()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return list(globals())

    def _load() -> None:
        public = _import_module(f"{__name__}._public")
        globals().update({name: getattr(public, name) for name in ("__all__", *public.__all__)})
        # Python looks up a module's names more slowly while it has this function.
        globals().pop("__getattr__", None)

    def _prepare_for_fork() -> None:
        """Another library may have started OpenMP's threads, which a child would wait for. Once it
        is loaded, ours ends them before each fork."""
        if "numpy" in _sys.modules:  # Otherwise the program has computed nothing yet.
            _import_module(f"{__name__}._core")

    _os.register_at_fork(before=_prepare_for_fork)
