"""Assembles Poisson's equation on a mesh of cubes, and solves it with SciPy's `cg`."""

import sys

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import cg

mesh = np.load(sys.argv[1])
cells, conductivity, free = mesh["cells"], mesh["conductivity"], mesh["free"]
stiff, mass = np.array([[1, -1], [-1, 1]]), np.array([[2, 1], [1, 2]]) / 6
element = sum(
    np.kron(np.kron(a, b), c)
    for a, b, c in ((stiff, mass, mass), (mass, stiff, mass), (mass, mass, stiff))
)
rows, columns = np.repeat(cells, 8, axis=1).ravel(), np.tile(cells, 8).ravel()
values = np.outer(conductivity, element).ravel()
A = scipy.sparse.coo_array((values, (rows, columns))).tocsr()[free][:, free]
x, failure = cg(A, np.ones(A.shape[0]), rtol=1e-8, M=scipy.sparse.diags_array(1 / A.diagonal()))
print(np.nan if failure else x.max())
