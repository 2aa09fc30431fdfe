import pytest

from cda.ingest import read_candidates, read_sources
from tests.realdata import DATA

pytestmark = pytest.mark.realdata

# source: layout, rows read, rows loaded
EXPECTED = {
    "The circRNA-disease entries": ("circr2disease", 4201, 3854),
    "The manually curated associations between circRNAs and other associations": (
        "circr2disease-mirna",
        2160,
        2028,
    ),
    "CircR2Disease": ("circr2disease-v1", 739, 659),
    "2017-12-25": ("circrnadisease", 354, 333),
    "Circ2Disease_Association": ("circ2disease", 273, 273),
    "CircRNA_Alias": ("circrna-synonyms", 237, 170),
    "HMDD_V3.2": ("hmdd", 35547, 35547),
    "miRTarBase_SE_WR.hsa": ("mirtarbase", 9180, 9095),
    "curated_gene_disease_associations": ("disgenet", 26522, 26522),
    "9589pair": ("pairs", 9589, 9589),
    "circBank_circrna_annotation": ("circbank", 140790, 140790),
    "arraystar_probes": ("arraystar", 13154, 13154),
    "hg19_circID_to_name": ("circbase-ids", 1954, 1954),
    "expression": ("circbase-expression", 92375, 92375),
    "samples": ("circbase-samples", 22, 22),
    "hsa": ("mirbase-gff", 4801, 4801),
    "doid": ("obo", 13982, 13982),
    "MONDO-ontology-v2025-09-02": ("cellxgene", 30304, 30304),
    "DiseaseSimNet_OMIM": ("mimminer", 19729, 19729),
    "Phenotype2Genes_Full": ("omim-phenotypes", 21249, 21249),
    "scirep.47189": ("expression", 697, 697),
    "circRNAs_001": ("junctions", 12, 12),
    "glioblastoma_RNase_plus_ciriquant": ("junctions", 19344, 19344),
    "output_with_sequences": ("sequences", 2102, 2102),
    "mature": ("fasta", 48885, 48885),
}


@pytest.fixture(scope="module")
def readings():
    return {reading.source.name: reading for reading in read_sources([DATA])}


def test_every_file_loads_with_no_row_rejected(readings):
    files = [path for path in DATA.glob("*/*") if path.parent.name != "hmcda"]
    assert len(readings) == len(files)
    assert sum(len(reading.rejects) for reading in readings.values()) == 0
    found = {
        name: (*reading.source.layouts, *reading.counts[["read", "loaded"]].sum())
        for name, reading in readings.items()
    }
    assert {name: found[name] for name in EXPECTED} == EXPECTED


def test_a_workbook_and_its_gb18030_export_are_one_source(readings):
    book, text = (
        readings[name].source for name in ("CircR2Disease", "CircR2Disease_circRNA-disease_associations")
    )
    assert book.checksum == text.checksum
    assert "Alzheimer’s disease" in set(text.tables["evidence"]["disease"])


def test_reference_values(readings):
    catalogue = readings["circBank_circrna_annotation"].source.tables["catalogue"].set_index("circrna")
    assert catalogue.loc["hsa_circ_0000284", ["start", "end", "host_gene"]].tolist() == [
        33307958,
        33309057,
        "HIPK3",
    ]
    assert (catalogue["host_gene"] == "").sum() == 2463
    assert readings["doid"].source.tables["terms"]["obsolete"].sum() == 2481
    assert readings["Circ2Disease_Association"].source.tables["sequences"]["from_literature"].all()
    assert (readings["mature"].source.tables["sequences"]["kind"] == "mirna").all()


def test_the_hmcda_authors_edges():
    evidence = read_sources([DATA / "hmcda"], layout="hmcda")[0].source.tables["evidence"]
    edges = evidence.drop_duplicates(["circrna", "mirna", "disease", "related_disease"])
    assert edges.groupby("file", sort=False).size().tolist() == [1992, 1838, 1725, 74]


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("expression/scirep.47189.xlsx", (697, 37)),
        ("callers/circRNAs_001.txt", (12, 18)),
        ("callers/glioblastoma_RNase_plus_ciriquant.txt", (19344, 1)),
    ],
)
def test_candidates(file, shape):
    found = read_candidates(DATA / file)
    assert found.rows.shape == shape
    assert (found.names["circrna"] != "").sum() == shape[0]
