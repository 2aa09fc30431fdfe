"""Write the demo's two tables, in CircR2Disease v2's layouts. Everything in them is invented.

circRNAs, miRNAs and diseases fall into four families, and associations mostly stay within a family. Some
pairs of each family are withheld from the tables: these planted links are what a model should find.
"""

import csv
import random
from pathlib import Path

FAMILIES = ("amber", "coral", "indigo", "jade")
CIRCRNAS, DISEASES, MIRNAS = 25, 6, 5  # per family
FIRST_PMID = 99_000_001  # far beyond any that PubMed has given out

ENTRIES_HEADER = (
    "CRD ID,circRNA Name,Synonyms,Gene Symbol,Disease Name,Expression pattern,PubMed ID,Region,Strand,"
    "Species,Experimental techniques,Brief description,Title"
)
MIRNA_HEADER = "circRNA Name,Disease Name,Species,miRNA validated,miRNA predicted,miRNA target,RBP validated"


def write_tables(folder: Path, seed: int = 0) -> list[tuple[str, str]]:
    """Returns the planted links, as circRNA and disease names."""
    rng = random.Random(seed)
    diseases = {
        family: [f"Synthetic {family} disease {n + 1}" for n in range(DISEASES)] for family in FAMILIES
    }
    findings, planted = [], []
    for family in FAMILIES:
        for number in range(1, CIRCRNAS + 1):
            circrna = f"synthetic-{family}-{number:02}"
            withheld, *reported = rng.sample(diseases[family], rng.randint(3, 5))
            planted.append((circrna, withheld))
            if rng.random() < 0.1:
                reported.append(
                    rng.choice(diseases[rng.choice([each for each in FAMILIES if each != family])])
                )
            findings += [(circrna, disease, family) for disease in reported]
    rng.shuffle(findings)

    entries, sponges = [ENTRIES_HEADER.split(",")], [MIRNA_HEADER.split(",")]
    for number, (circrna, disease, family) in enumerate(findings):
        direction, pmid = rng.choice(["Upregulated", "Downregulated"]), str(FIRST_PMID + number)
        entries.append(
            [str(number + 1), circrna, "N/A", "N/A", disease, direction, pmid, "N/A", "N/A", "Human"]
            + ["Synthetic"] * 2
            + ["Synthetic example, not a real paper"]
        )
        if rng.random() < 0.6:
            mirna = f"miR-synthetic-{family}-{rng.randint(1, MIRNAS)}"
            sponges.append([circrna, disease, "Human", mirna, "N/A", "N/A", "N/A"])
    for name, rows in (("synthetic_entries.tsv", entries), ("synthetic_mirnas.tsv", sponges)):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
    return planted


if __name__ == "__main__":
    write_tables(Path(__file__).parent)
