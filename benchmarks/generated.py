"""Invented tables in CircR2Disease's layouts, at a multiple of its size and with its skewed degrees."""

from pathlib import Path

import numpy as np
import pandas as pd

ENTRIES, DISEASES, MIRNAS = 3_800, 300, 900  # about those of CircR2Disease v2's human rows
GENES = 20_000


def _zipf(rng: np.random.Generator, items: int, exponent: float, draws: int) -> np.ndarray:
    weights = (np.arange(items) + 3.0) ** -exponent
    return rng.choice(items, draws, p=weights / weights.sum())


def write_tables(folder: Path, scale: int, seed: int = 0) -> list[Path]:
    """circRNAs and papers grow with the rows. Diseases and miRNAs, being few, grow with their root.

    Genes stop at the number that humans have.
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
    paths = [folder / "generated_entries.tsv", folder / "generated_mirnas.tsv"]
    entries.to_csv(paths[0], sep="\t", index=False)
    sponges[rng.random(rows) < 0.45].to_csv(paths[1], sep="\t", index=False)
    return paths
