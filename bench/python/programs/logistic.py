"""Logistic regression of ten topics on TF-IDF, scored on a quarter of the documents."""

import sys

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

X = TfidfTransformer().fit_transform(scipy.sparse.load_npz(sys.argv[1]))
topics = np.arange(X.shape[0]) % 10
X_train, X_test, y_train, y_test = train_test_split(X, topics, random_state=0)
print(LogisticRegression(C=10, max_iter=1000).fit(X_train, y_train).score(X_test, y_test))
