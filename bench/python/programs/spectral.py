"""The spectral embedding of a graph of nearest neighbours, in eight dimensions."""

import sys

import numpy as np
import scipy.sparse
from sklearn.manifold import SpectralEmbedding

graph = scipy.sparse.load_npz(sys.argv[1])
points = SpectralEmbedding(8, affinity="precomputed", random_state=0).fit_transform(graph)
print(np.abs(points).sum())
