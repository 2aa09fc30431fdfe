"""Each publisher's layout, with invented rows."""

import io
import json

import numpy as np
import pytest
from scipy.io import savemat

from cda.errors import InputError
from cda.ingest import LAYOUTS, read_sources

ID = "hsa_circ_0900001"
OBO = r"""format-version: 1.2

[Term]
id: MONDO:0900001
name: blue toe
synonym: "the \"blues\"" EXACT []
xref: MESH:D900001 {source="MONDO:equivalentTo"}
xref: MESH:D900002 {source="MONDO:relatedTo"}
is_a: MONDO:0900002 {source="x"} ! toe disease
is_a: BFO:0000016

[Term]
id: HP:0900001
name: blueness

[Typedef]
id: part_of
"""
PURL = "http://purl.obolibrary.org/obo/"
BLUE_TOE = {
    "id": f"{PURL}MONDO_0900001",
    "lbl": "blue toe",
    "type": "CLASS",
    "meta": {
        "synonyms": [{"pred": "hasExactSynonym", "val": 'the "blues"'}],
        "xrefs": [{"val": "MESH:D900001"}, {"val": "MESH:D900002"}],
        "basicPropertyValues": [
            {
                "pred": "http://www.w3.org/2004/02/skos/core#exactMatch",
                "val": "http://identifiers.org/mesh/D900001",
            }
        ],
    },
}
IS_A = {"sub": BLUE_TOE["id"], "pred": "is_a", "obj": f"{PURL}MONDO_0900002"}
OBOGRAPHS = json.dumps({"graphs": [{"nodes": [BLUE_TOE], "edges": [IS_A]}]})
CHAIN = "chain 9 chr1 248956422 + 0 9 chr1 249250621 + 0 9 1\n9\n"

# layout, text with | for a tab, table, columns, rows
CASES = [
    (
        "circr2disease",
        "CRD ID|circRNA Name|Synonyms|Gene Symbol|Disease Name|Expression pattern|PubMed ID"
        "|Region|Strand|Species\n"
        "1|circA1|N/A|A1|Gout|Upregulated\xa0|11111111|chr1:1-9|-|Human\n2|circB2|||Gout||11111111|||rats",
        "evidence",
        "circrna synonyms host_gene regulation papers position strand",
        [["circA1", "", "A1", "up", "11111111", "chr1:1-9", "-"]],
    ),
    (
        "circr2disease-mirna",
        "circRNA Name|Disease Name|Species|miRNA validated|miRNA predicted|miRNA target|RBP validated\n"
        "circA1|Gout|Human|miR-1, miR-2|miR-3|G1|P1",
        "evidence",
        "mirna predicted_mirna gene protein unpublished",
        [["miR-1, miR-2", "miR-3", "G1", "P1", False]],
    ),
    (
        "circrnadisease",
        "pmid|pub_time|circrna_id|circ_rna_name|circrna_synonyms|Disease_Details|Disease_MONDO_id"
        "|species_details\n"
        f"11111111|2020|{ID}|circA1|cA|gout|MONDO:1|Homo sapiens\n"
        "11111111|2020|||cB|gout|MONDO:1|Homo sapiens",
        "evidence",
        "circrna synonyms disease disease_id",
        [[ID, "circA1; cA", "gout", "MONDO:1"], ["cB", "", "gout", "MONDO:1"]],
    ),
    (
        "hmdd",
        "code|PMID|miRNA|disease|description\ntissue_expression_down|11111111|hsa-mir-1|Gout|x\n"
        "genetics_knock down_promote|11111111|hsa-mir-2|Gout|x",
        "evidence",
        "mirna regulation",
        [["hsa-mir-1", "down"], ["hsa-mir-2", ""]],
    ),
    (
        "mirtarbase",
        "miRNA|Species (miRNA)|Target Gene|Species (Target Gene)|Support Type|References (PMID)\n"
        "hsa-miR-1|hsa|G1|hsa|Functional MTI|11111111\nhsa-miR-1|hsa|G2|hsa|Non-Functional MTI|11111111\n"
        "hsa-miR-1|hsa|G3|mmu|Functional MTI|11111111",
        "evidence",
        "mirna gene",
        [["hsa-miR-1", "G1"]],
    ),
    (
        "targetscan",
        "Target gene|Representative miRNA|Cumulative weighted context++ score\nG1|hsa-miR-1|-0.5",
        "evidence",
        "mirna predicted_mirna gene",
        [["", "hsa-miR-1", "G1"]],
    ),
    (
        "disgenet",
        "geneId|geneSymbol|DSI|diseaseId|diseaseName|score|NofPmids\n7|G1|0.5|C0900001|Gout|0.3|12345",
        "evidence",
        "gene gene_id disease_id papers unpublished",
        [["G1", "7", "C0900001", "", False]],
    ),
    (
        "pairs",
        f"{ID},hsa-miR-1\n{ID},mmu-miR-1",
        "evidence",
        "circrna predicted_mirna",
        [[ID, "hsa-miR-1"], [ID, "mmu-miR-1"]],
    ),
    (
        "circbase",
        "# chrom|start|end|strand|circRNA ID|genomic length|spliced seq length|samples|annotation"
        f"|best transcript|gene symbol\nchr1|100|900|-|{ID}|800|300|K562, H9|CDS|NM_1|None",
        "catalogue",
        "circrna chrom start end strand length host_gene",
        [[ID, "chr1", 100, 900, "-", 300, ""]],
    ),
    (
        "circbank",
        f"circBankID|circbaseID|position|strand|splicedSeqLength|annotation\nb1|{ID}|chr1:100-900|+|300|CDS\n"
        f"b2|{ID}|chr1|+|300|CDS",
        "catalogue",
        "circbank_id start end",
        [["b1", 100, 900]],
    ),
    (
        "exorbase",
        f"circID|circBase ID|Genomic position|Strand|Gene type\nexo_circ_1|{ID}|chr1:1-9|+|x\n"
        "exo_circ_2|NA|chr1:2-9|+|x",
        "circrna_synonyms",
        "names",
        [[f"exo_circ_1\t{ID}"]],
    ),
    (
        "hgnc",
        'hgnc_id,symbol,status,alias_symbol,prev_symbol,entrez_id\nHGNC:1,G1,Approved,"A, B",OLD,7\n'
        "HGNC:2,G2,Entry Withdrawn,,,",
        "genes",
        "symbol hgnc entrez previous aliases",
        [["G1", "HGNC:1", "7", "OLD", "A\tB"]],
    ),
    ("mirbase-aliases", "MI0900001|old;new;", "mirna_names", "accession names", [["MI0900001", "old\tnew"]]),
    (
        "sssom",
        "# a: b\nsubject_id|predicate_id|object_id\nMONDO:1|skos:exactMatch|DOID:1\n"
        "MONDO:1|skos:broadMatch|DOID:2",
        "term_xrefs",
        "id xref relation",
        [["MONDO:1", "DOID:1", "exact"]],
    ),
    (
        "mimminer-matrix",
        "900001|1.0|0.5|0.1\n900002|0.5|1.0|0.0\n900003|0.1|0.0|1.0\n",
        "phenotype_similarity",
        "first second score",
        [["OMIM:900001", "OMIM:900002", 0.5]],
    ),
    (
        "fasta",
        f">{ID} x\nacgt\nAC\n>hsa-miR-1 MIMAT0900001\nUGAG\n>bad\nAC!T\n",
        "sequences",
        "kind name sequence from_literature",
        [["circrna", ID, "ACGTAC", False], ["mirna", "hsa-miR-1", "UGAG", False]],
    ),
    (
        "aliases",
        "kind,alias,target\nDisease,BT,blue toe\ndisease,X,a\ndisease,x,b\ncolour,a,b",
        "aliases",
        "kind alias target",
        [["disease", "BT", "blue toe"]],
    ),
    (
        "junctions",
        "chr1|100|900|j|0|-\nchr2|200|800|j|0|+",
        "positions",
        "position strand",
        [["chr1:100-900", "-"], ["chr2:200-800", "+"]],
    ),
    (
        "junctions",
        "chr1 100 900\nchr2 200 800",
        "positions",
        "position",
        [["chr1:100-900"], ["chr2:200-800"]],
    ),
    ("junctions", "chr1|CIRIquant|circRNA|101|900|2.5|-|.|a b;", "positions", "position", [["chr1:101|900"]]),
    (
        "junctions",
        "circRNA_ID|chr|circRNA_start|circRNA_end|#junction_reads|#non_junction_reads"
        "|junction_reads_ratio|strand\nchr1:101|chr1|101|900|5|9|0.5|+",
        "positions",
        "position strand",
        [["chr1:101|900", "+"]],
    ),
    ("chain", CHAIN, "chain", "text", [[CHAIN]]),
]


@pytest.mark.parametrize(
    ("layout", "content", "table", "columns", "expected"), CASES, ids=[c[0] for c in CASES]
)
@pytest.mark.parametrize("named", [False, True])
def test_layout(read, layout, content, table, columns, expected, named):
    source = read(content.replace("|", "\t"), layout=layout if named else None).source
    assert source.layouts == (layout,) and layout in LAYOUTS
    assert source.tables[table][columns.split()].to_numpy().tolist() == expected


@pytest.mark.parametrize("content", [OBO, OBO.replace("\n", "\r\n"), OBOGRAPHS], ids=["obo", "crlf", "json"])
def test_mondo_as_published(read, content):
    source = read(content).source
    assert {name: table.to_numpy().tolist() for name, table in source.tables.items()} == {
        "terms": [["MONDO:0900001", "blue toe", False, ""]],
        "term_synonyms": [["MONDO:0900001", 'the "blues"', "EXACT"]],
        "term_parents": [["MONDO:0900001", "MONDO:0900002"]],
        "term_xrefs": [["MONDO:0900001", "MESH:D900001", "exact"]],
    }
    assert "Monarch" in source.credit


@pytest.mark.parametrize(
    "content",
    [
        "circID\tS1\tS2\tS3\nexo_circ_1\t1.5\tNA\t2000\nexo_circ_2\t0\t1\t2\nTotal\t1.5\t1\t2002\n",
        "S1\tS2\tS3\nexo_circ_1\t1.5\tNA\t2000\nexo_circ_2\t0\t1\t2\n",
        ";S3;S2;S1;p value\nexo_circ_1;2000;;1,5;0,1\nexo_circ_2;2;1;0;0,2\nexo_circ_3;2;oops;0;0,2\n",
    ],
)
def test_expression(rows, content):
    first, second = rows(content, "circrna samples values", "expression")
    assert first[:2] == ["exo_circ_1", "S1\tS2\tS3"]
    np.testing.assert_array_equal([first[2], second[2]], [[1.5, np.nan, 2000], [0, 1, 2]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("circRNA\tbaseMean\tlog2FoldChange\tpvalue\tpadj\ncircA1\t9\t1\t0.1\t0.2\n", "no known layout"),
        ("circRNA\ta\tb\tc\ncircA1\t1,234\t1\t2\n", "decimal comma or a thousands"),
        ("chain 9 chr1 249250621 + 0 9 chr1 248956422 + 0 9 1\n9\n", "hg38 to hg19"),
        ("900001\t1.0\t0.5\t0.1\n900002\t0.5\t1.0\t0.0\n", "2 rows for 3"),
    ],
)
def test_look_alikes_are_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_faulty_first_row_of_a_headerless_table_is_reported(read):
    reading = read(f"My pairs\nhsa-miR-1,{ID},7\n" + f"hsa-miR-2,{ID}\n" * 9)
    assert reading.counts[["loaded", "filtered", "rejected"]].to_numpy().tolist() == [[9, 1, 1]]


@pytest.mark.parametrize(
    "start", ["100000", "100000.0", "100,000", "100\xa0000", "1e+05", "1.00000E+05", "１０００００"]
)
def test_coordinates_as_programs_write_them(rows, start):
    assert rows(f"chr1\t{start}\t200000\n", "position", "positions") == [["chr1:100000-200000"]]


def test_a_rounded_coordinate_is_rejected(read):
    assert read("chr1\t1.64E+07\t16400900\nchr1\t100\t900\n").rejects["row"].tolist() == [1]


def test_matlab_sequences_are_from_the_literature(rows):
    savemat(
        out := io.BytesIO(), {"list": np.array([["circA1/cA", "ACGT"]], dtype=object)}, do_compression=True
    )
    assert rows(out.getvalue(), "name sequence from_literature", "sequences") == [["circA1/cA", "ACGT", True]]


def test_the_hmcda_folder_loads_only_when_asked_for(save, tmp_path):
    names = {
        "circRNA": [[1, "circA1"], [2, "circA1"]],
        "miRNA": [[1, "miR-1"]],
        "Disease": [[1, "gout"], [2, "flu"]],
    }
    folder = save(names, "paper/data.xlsx").parent
    for name in ("circrna_mirna", "mirna_disease"):
        save("1\t1\n", f"paper/{name}.dat")
    save("1\t1\n2\t1\n3\t1\n", "paper/circrna_disease.dat"), save("1\t2\n", "paper/disease_disease.dat")
    with pytest.raises(InputError, match="--as hmcda"):
        read_sources([tmp_path])
    (reading,) = read_sources([folder], layout="hmcda")
    evidence = reading.source.tables["evidence"]
    assert evidence["numbered"].all()
    assert evidence["circrna"].tolist()[:2] == ["1\tcircA1", "2\tcircA1"]
    assert evidence[["disease", "related_disease"]].to_numpy().tolist()[-1] == ["1\tgout", "2\tflu"]
    assert reading.rejects["row"].tolist() == [3]
