"""Runs one peer on edge lists, or measures the residual of any result folder.

Both print one JSON object. Every solver decomposes the same matrix: each graph
with its augmented diagonal, degree-scaled if asked, side by side.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sparse
from numpy.typing import NDArray
from scipy.sparse import linalg

Vectors = NDArray[np.floating[Any]]
Matrix = Any  # a SciPy CSR matrix
# A peer prepares what it needs, untimed, and returns the solve.
Peer = Callable[[Matrix, int], Callable[[], Vectors]]


def read(paths: list[str], scale: str, dtype: type) -> tuple[NDArray[Any], Matrix]:
    """Returns the ids and the fused matrix of undirected edge lists without repeats."""
    tables = [pd.read_csv(path, engine="pyarrow") for path in paths]
    ends = [table[end].to_numpy() for table in tables for end in ("source", "target")]
    numbers, ids = pd.factorize(np.concatenate(ends))
    columns = np.split(numbers, np.cumsum([len(end) for end in ends])[:-1])
    n, blocks = len(ids), []
    for table, source, target in zip(tables, columns[::2], columns[1::2], strict=True):
        weights = table["weight"] if "weight" in table else np.ones(len(table))
        half = sparse.csr_matrix((np.asarray(weights, dtype), (source, target)), (n, n))
        block = half + half.T
        strength = block @ np.ones(n, dtype)
        block = block + sparse.diags(strength / (n - 1))
        if scale == "degree":
            factors = sparse.diags((strength + strength.mean()) ** -0.5)
            block = factors @ block @ factors
        blocks.append(block.astype(dtype, copy=False))
    return ids, sparse.hstack(blocks, format="csr") if len(blocks) > 1 else blocks[0].tocsr()


def arpack(matrix: Matrix, dim: int) -> Callable[[], Vectors]:
    if matrix.shape[0] == matrix.shape[1]:
        return lambda: linalg.eigsh(matrix, dim, tol=1e-4)[1]
    # svds squares its tolerance.
    return lambda: linalg.svds(matrix, dim, tol=1e-2, return_singular_vectors="u")[0]


def propack(matrix: Matrix, dim: int) -> Callable[[], Vectors]:
    return lambda: linalg.svds(matrix, dim, tol=1e-4, solver="propack")[0]


def scikit_learn(matrix: Matrix, dim: int) -> Callable[[], Vectors]:
    from sklearn.utils.extmath import randomized_svd

    return lambda: randomized_svd(matrix, dim, n_iter=5, random_state=0)[0]


def graspologic(matrix: Matrix, dim: int) -> Callable[[], Vectors]:
    from graspologic.embed import select_svd

    return lambda: select_svd(sparse.csr_array(matrix), n_components=dim, svd_seed=0)[0]


def spark(matrix: Matrix, dim: int) -> Callable[[], Vectors]:
    """Spark returns right singular vectors, so its rows are the matrix's columns."""
    from pyspark.mllib.linalg.distributed import RowMatrix
    from pyspark.mllib.util import MLUtils
    from pyspark.sql import SparkSession
    from sklearn.datasets import dump_svmlight_file

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.memory": "12g",
        "spark.driver.maxResultSize": "0",
        "spark.ui.enabled": "false",
    }
    session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rows.svm"
        dump_svmlight_file(matrix.T.tocsr(), np.zeros(matrix.shape[1]), path, zero_based=False)
        frame = session.read.format("libsvm").option("numFeatures", matrix.shape[0]).load(path)
        frame = MLUtils.convertVectorColumnsFromML(frame.select("features"))
        rows = RowMatrix(frame.coalesce(session.sparkContext.defaultParallelism))
        # Cached as JVM objects, so that no product goes through Python or a decoder.
        rows._java_matrix_wrapper._java_model.rows().cache().count()
    return lambda: rows.computeSVD(dim).V.toArray()


PEERS: dict[str, Peer] = {
    "arpack": arpack,
    "propack": propack,
    "scikit-learn": scikit_learn,
    "graspologic": graspologic,
    "spark": spark,
}


def solve(peer: str, paths: list[str], scale: str, dim: int, out: Path) -> dict[str, Any]:
    start = time.perf_counter()
    ids, matrix = read(paths, scale, np.float32)
    reading = time.perf_counter() - start
    solver = PEERS[peer](matrix, dim)
    start = time.perf_counter()
    vectors = solver()
    solved = time.perf_counter()
    out.mkdir(exist_ok=True)
    np.save(out / "embedding.npy", vectors)
    writing = time.perf_counter() - solved
    (out / "ids.txt").write_text("\n".join(map(str, ids)))
    return {"seconds": {"read": reading, "solve": solved - start, "write": writing}}


def verify(paths: list[str], scale: str, folder: Path) -> dict[str, Any]:
    """The worst ‖AAᵀu − σ²u‖ / σ² in float64, and the sum of the σ, which a missed value lowers."""
    ids, matrix = read(paths, scale, np.float64)
    order = pd.Index((folder / "ids.txt").read_text().split()).get_indexer(ids.astype(str))
    u = np.load(folder / "embedding.npy")[order].astype(np.float64)
    u /= np.linalg.norm(u, axis=0)
    image = matrix @ (matrix.T @ u)
    squares = np.einsum("ij,ij->j", u, image)
    residuals = np.linalg.norm(image - u * squares, axis=0) / squares
    return {"residual": float(residuals.max()), "total": float(np.sqrt(squares).sum())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=[*PEERS, "verify"])
    parser.add_argument("graphs", nargs="+")
    parser.add_argument("--scale", choices=["none", "degree"], required=True)
    parser.add_argument("--dim", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    if args.action == "verify":
        print(json.dumps(verify(args.graphs, args.scale, args.out)))
    else:
        print(json.dumps(solve(args.action, args.graphs, args.scale, args.dim, args.out)))


if __name__ == "__main__":
    main()
