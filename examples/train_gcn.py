"""Trains a graph convolutional network to classify the papers of Citeseer.

Usage: train_gcn.py FOLDER [DEVICE]

The folder has citeseer.mtx.gz with the citations, citeseer_features.mtx.gz with each paper's words,
and citeseer_labels.mtx.gz with each paper's class and split. Two runs give the same weights.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

import sparsum as sps
import sparsum.torch as st

TRAINING, TEST = 1, 3


class Gcn(torch.nn.Module):  # type: ignore[misc]
    """The words are sparse too, so the first layer is two sparse products."""

    def __init__(self, words: int, classes: int, hidden: int = 64) -> None:
        super().__init__()
        self.embedding = torch.nn.Parameter(
            torch.nn.init.xavier_uniform_(torch.empty(words, hidden))
        )
        self.first = st.nn.GCNConv(hidden, hidden)
        self.first.lin = torch.nn.Identity()
        self.second = st.nn.GCNConv(hidden, classes)

    def forward(self, words: st.Matrix, citations: st.Matrix) -> Any:
        kept = words.with_values(functional.dropout(words.values, 0.5, self.training))
        x = self.first(st.spmm(kept, self.embedding, "mean"), citations).relu()
        return self.second(functional.dropout(x, 0.5, self.training), citations)


def train(folder: str, device: str) -> tuple[float, Gcn]:
    """Returns the accuracy on the test split, and the network."""

    def read(name: str) -> st.Matrix:
        matrix = sps.read(Path(folder, f"{name}.mtx.gz"))
        rows, columns = (torch.as_tensor(x, device=device) for x in matrix.nonzero())
        return st.Matrix.from_coo(rows, columns, shape=matrix.shape)

    citations, words = read("citeseer"), read("citeseer_features")
    words = words.with_values(torch.ones(words.nnz, device=device))
    table = sps.read_array(Path(folder, "citeseer_labels.mtx.gz"))
    labels, split = torch.as_tensor(table, dtype=torch.int64, device=device).T

    torch.manual_seed(0)
    network = Gcn(words.shape[1], int(labels.max()) + 1).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4)
    known = labels.masked_fill(split != TRAINING, -1)
    for _ in range(200):
        optimizer.zero_grad()
        functional.cross_entropy(network(words, citations), known, ignore_index=-1).backward()
        optimizer.step()

    guesses = network.eval()(words, citations).argmax(1)
    return float((guesses == labels)[split == TEST].float().mean()), network


if __name__ == "__main__":
    best = "cuda" if torch.cuda.is_available() else "cpu"
    accuracy, _ = train(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else best)
    print(f"{accuracy:.1%} of the test papers are classified correctly")
