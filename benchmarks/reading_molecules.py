"""The processor time to read tables of molecules of growing length, as the table in docs/speed.md.

    python benchmarks/reading_molecules.py [MOLECULES ...]

The molecules are random chains of small fragments, about as large as drugs. Reading is linear if the time per
molecule stays level.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from pathlib import Path

import graphchef

FRAGMENTS = ("CC", "N", "O", "C(=O)N", "c1ccccc1", "c1ccncc1", "C1CCNCC1", "C(F)(F)", "C(Cl)", "S(=O)(=O)")
BAD_EVERY = 200  # rows


def write_table(path: Path, n_molecules: int) -> None:
    rng = random.Random(0)
    with path.open("w") as file:
        file.write("id,smiles,active\n")
        for row in range(1, n_molecules + 1):
            smiles = "".join(rng.choices(FRAGMENTS, k=rng.randint(4, 10))) + "C2" * (row % BAD_EVERY == 0)
            file.write(f"M{row},{smiles},{rng.randint(0, 1)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[12_500, 25_000, 50_000, 100_000])
    sizes = parser.parse_args().sizes
    print("| Rows | Atoms | Seconds | Microseconds a row |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "molecules.csv"), 100)
        graphchef.load(path, target="active")  # so that imports are not timed
        for size in sizes:
            write_table(path, size)
            start = time.process_time()
            graphs = graphchef.load(path, target="active")
            seconds = time.process_time() - start
            print(
                f"| {size:,} | {graphs.n_nodes:,} | {seconds:.1f} | {seconds / size * 1e6:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
