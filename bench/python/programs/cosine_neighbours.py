"""TF-IDF, and the ten nearest documents by cosine for one document in fifty."""

import sys

import scipy.sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors

X = TfidfTransformer().fit_transform(scipy.sparse.load_npz(sys.argv[1]))
distances, _ = NearestNeighbors(n_neighbors=10, metric="cosine").fit(X).kneighbors(X[::50])
print(distances.mean())
