"""Invented tables in CircR2Disease's layouts, at a multiple of its size and with its skewed degrees."""

from pathlib import Path

import numpy as np
import pandas as pd

ENTRIES, DISEASES, MIRNAS = 3_800, 300, 900  # about those of CircR2Disease v2's human rows
GENES = 20_000
ENTRIES_PER_LOAD = 190_000  # with their miRNA rows, what a 12 GB heap can commit


def _zipf(rng: np.random.Generator, items: int, exponent: float, draws: int) -> np.ndarray:
    weights = (np.arange(items) + 3.0) ** -exponent
    return rng.choice(items, draws, p=weights / weights.sum())


def write_tables(folder: Path, scale: int, seed: int = 0) -> list[list[Path]]:
    """The files of each `cda ingest`.

    circRNAs and papers grow with the rows. Diseases and miRNAs, being few, grow with their root,
    and genes stop at the number that humans have.
    At scale 1, as in the real table, most circRNAs have one disease, the busiest have about
    twenty, and the busiest disease has a tenth of the rows.
    """
    rng, rows = np.random.default_rng(seed), ENTRIES * scale
    circrna = _zipf(rng, int(1.5 * rows), 0.6, rows)
    disease = _zipf(rng, int(DISEASES * scale**0.5), 1.3, rows)
    mirna = _zipf(rng, int(MIRNAS * scale**0.5), 0.6, rows)
    entries = pd.DataFrame(
        {
            "CRD ID": np.arange(rows) + 1,
            "circRNA Name": [f"generated-{number}" for number in circrna],
            "Synonyms": "N/A",
            "Gene Symbol": [f"GEN{number % min(rows // 2, GENES)}X" for number in circrna],
            "Disease Name": [f"Generated disease {number}" for number in disease],
            "Expression pattern": rng.choice(["Upregulated", "Downregulated"], rows),
            "PubMed ID": 28_000_000 + rng.integers(int(0.7 * rows), size=rows) * (7_000_000 // rows),
            "Region": "N/A",
            "Strand": "N/A",
            "Species": "Human",
            **dict.fromkeys(("Experimental techniques", "Brief description", "Title"), "Generated"),
        }
    )
    sponges = entries[["circRNA Name", "Disease Name", "Species"]].assign(
        **{"miRNA validated": [f"miR-{10_000 + number}" for number in mirna]},
        **dict.fromkeys(("miRNA predicted", "miRNA target", "RBP validated"), "N/A"),
    )
    sponges, loads = sponges[rng.random(rows) < 0.45], []
    for part, start in enumerate(range(0, rows, ENTRIES_PER_LOAD)):
        loads.append([folder / f"generated_{name}_{part}.tsv" for name in ("entries", "mirnas")])
        for table, path in zip((entries, sponges), loads[-1], strict=True):
            table.loc[start : start + ENTRIES_PER_LOAD - 1].to_csv(path, sep="\t", index=False)
    return loads
