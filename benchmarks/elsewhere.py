"""The same peers on jobs that have no target of their own, to show how far the lead holds."""

from collections.abc import Iterator

import interpolab as il
from benchmarks import bench_rbf
from benchmarks.bench_kriging import deviation_job, kriging_job
from benchmarks.harness import Job
from benchmarks.kriging_statistics import bump, otl_circuit, ridge
from benchmarks.report import peer_table, publish

AIM = 2


def jobs() -> Iterator[Job]:
    yield kriging_job(il.functions.branin.from_unit, 2, 20, AIM)
    yield kriging_job(ridge, 3, 45, AIM)
    yield kriging_job(bump, 3, 100, AIM)
    yield kriging_job(otl_circuit.from_unit, 6, 150, AIM)
    yield deviation_job(500, 200_000, AIM, length=0.05)
    yield deviation_job(500, 200_000, AIM, "matern52")
    yield deviation_job(50, 20_000, AIM, "matern52")
    yield deviation_job(2_000, 900, AIM, "matern52")
    yield bench_rbf.job("thin_plate", 20, 100, AIM)
    yield bench_rbf.job("thin_plate", 100, 2_500, AIM)
    yield bench_rbf.job("cubic", 200, 10_000, AIM, (3, 1))
    yield bench_rbf.job("cubic", 200, 20_000, AIM, (1,) * 5)
    yield bench_rbf.job("cubic", 3_000, 3_000, AIM)


if __name__ == "__main__":
    publish("elsewhere", peer_table(jobs()))
