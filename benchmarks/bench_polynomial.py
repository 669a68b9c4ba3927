"""Polynomial beside a scikit-learn pipeline."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import interpolab as il
from benchmarks.harness import Job, in_parts

QUERIES_A_PART = 10_000  # where the pipeline was quickest, of sizes from 2,500 to 25,000


def jobs() -> Iterator[Job]:
    rng = np.random.default_rng(0)
    X, queries = rng.random((1_000, 2)), rng.random((100_000, 2))
    y = il.functions.franke(X)
    pipeline = make_pipeline(PolynomialFeatures(6, order="F"), LinearRegression())
    yield Job(
        "Polynomial, degree 6: 1,000 rows, 100,000 queries",
        lambda: il.Polynomial(6).fit(X, y).predict(queries),
        {
            "scikit-learn": lambda: pipeline.fit(X, y).predict(queries),
            "scikit-learn in parts": lambda: in_parts(
                pipeline.fit(X, y).predict, queries, QUERIES_A_PART
            ),
        },
        il.functions.franke(queries),
        2,
    )
