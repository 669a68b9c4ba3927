"""Time the named modules beside their peers; or all of them, and write docs/performance.md."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks.report import peer_table, publish

HERE = Path(__file__).parent


def main() -> None:
    modules = [m.name for m in pkgutil.iter_modules([str(HERE)]) if m.name.startswith("bench_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help=f"any of {', '.join(modules)}")
    chosen = parser.parse_args().modules
    jobs = (job for name in chosen or modules for job in import_module(f"benchmarks.{name}").jobs())
    publish("peers", peer_table(jobs), save=not chosen)


if __name__ == "__main__":
    main()
