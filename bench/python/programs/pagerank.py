"""PageRank by 100 products, written as NetworkX writes it."""

import sys

import numpy as np
import scipy.sparse

A = scipy.sparse.load_npz(sys.argv[1])
count = A.shape[0]
degrees = A.sum(axis=1)
is_dangling = degrees == 0
A = scipy.sparse.diags_array(1 / np.where(is_dangling, 1, degrees), format="csr") @ A
ranks = np.full(count, 1 / count)
for _ in range(100):
    ranks = 0.85 * (ranks @ A + ranks[is_dangling].sum() / count) + 0.15 / count
print(ranks.max())
