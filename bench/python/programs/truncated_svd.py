"""Latent semantic analysis with 100 components."""

import sys

import scipy.sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

X = TfidfTransformer().fit_transform(scipy.sparse.load_npz(sys.argv[1]))
model = TruncatedSVD(min(100, X.shape[0] // 4), random_state=0).fit(X)
print(model.explained_variance_ratio_.sum())
