import pytest

from cda import api
from cda.errors import InputError
from tests.graphs import SYNTHETIC, cda, write_ontology, write_table

TERMS = {
    "DOID:1": ("fern blight", None),
    "DOID:2": ("frond blight", "DOID:1"),
    "DOID:3": ("tip blight", "DOID:2"),
    "DOID:4": ("spore blight", "DOID:1"),
}
CATALOGUE_HEADER = (
    "circBankID|circbaseID|position|strand|splicedSeqLength|annotation|bestTranscript|geneSymbol"
)
GENES = [
    "ALFA",
    "BRAV",
    "CHAR",
    "DELT",
    "ECHO",
    "ECHO",
    "FOXT",
    "FOXT",
    "GOLF",
    "HOTL",
    "HOTL",
    "INDI",
    "KILO",
    "KILO",
]


def circ(number):
    return f"hsa_circ_09000{number:02}"


@pytest.fixture(scope="module", autouse=True)
def trained(module_graph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    catalogue = [
        f"hsa_circ{gene}_{n:03}|{circ(n)}|chr1:{n + 1}0000-{n + 1}0900|+|{300 + n}|ANNOTATED|NM_1|{gene}"
        for n, gene in enumerate(GENES)
    ]
    findings = [
        f"{circ(0)}|frond blight|30000001|up|positive",
        f"{circ(1)}|tip blight|30000002|up|positive",
        f"{circ(2)}|fern blight|30000003|down|positive",
        f"{circ(3)}|frond blight|||negative",
        f"{circ(3)}|root rot|30000004|up|positive",
        "circECHO|frond blight|30000005|up|positive",
        f"{circ(4)}|root rot|30000006|down|positive",
        "circFOXT|root rot|30000007|up|positive",
        f"{circ(6)}|root rot|30000008|up|positive",
        f"{circ(9)}|frond blight|30000009|up|positive",
        f"{circ(10)}|root rot|30000010|up|positive",
        f"{circ(12)}|frond blight|30000011|up|positive|circ-KILO",
        f"{circ(13)}|root rot|30000012|up|positive",
    ]
    files = [
        write_ontology(folder / "terms.obo", TERMS),
        write_table(folder / "catalogue.tsv", CATALOGUE_HEADER, *catalogue),
        write_table(
            folder / "lab.tsv", "circRNA|disease|PMID|expression pattern|outcome|synonyms", *findings
        ),
    ]
    api.ingest([*SYNTHETIC, *files])
    api.train(settings={"hmcda.epochs": 3})


def test_known_says_how_a_pair_is_known_and_by_which_papers():
    rows = api.predict("frond blight", all=True, include_known=True).set_index("circrna")
    found = {
        number: (rows["known"][circ(number)], rows["pmids"][circ(number)])
        for number in (0, 1, 2, 3, 4, 6, 10, 13)
    }
    assert found == {
        0: ("yes", [30000001]),
        1: ("subtype", [30000002]),
        2: ("parent", [30000003]),
        3: ("negative", []),
        4: ("same-gene", [30000005]),
        6: ("no", []),
        10: ("no", []),  # another isoform of its gene is published, under an ID of its own
        13: ("same-gene", [30000011]),  # that one's paper calls it by the gene's name
    }


def test_the_default_list_is_new_and_gives_a_molecule_one_place():
    rows = api.predict("frond blight", top=1000)
    assert not rows["known"].isin(["yes", "subtype"]).any()
    assert rows["rank"].tolist() == list(range(1, len(rows) + 1))
    assert rows["score"].is_monotonic_decreasing
    (foxt,) = rows[rows["host_gene"] == "FOXT"].itertuples()
    assert {foxt.circrna.lower(), foxt.may_be_same_as.lower()} == {"circfoxt", circ(6)}
    katz = api.predict("frond blight", all=True, model="katz").set_index("circrna")["rank"]
    assert rows["katz_rank"].tolist() == katz[rows["circrna"]].tolist()


def test_a_named_pair_has_the_place_that_the_list_gives_it():
    listed = api.predict("frond blight", top=1000).set_index("circrna").loc[circ(2)]
    (pair,) = api.predict("DOID:2", circ(2)).itertuples()
    assert (pair.rank, pair.score) == (listed["rank"], listed["score"])
    assert (pair.host_gene, pair.position, pair.build, pair.strand, pair.length) == (
        "CHAR",
        "chr1:30000-30900",
        "hg19",
        "+",
        302,
    )
    assert (pair.up_elsewhere, pair.down_elsewhere, pair.flag) == (0, 1, "")
    assert circ(2) in pair.pubmed_search and "frond+blight" in pair.pubmed_search
    assert api.predict("frond blight", "synthetic-jade-01")["flag"].tolist() == ["no position"]


def test_a_named_circrna_shows_its_known_diseases_too():
    rows = api.predict(circrna=circ(1), all=True).set_index("disease")
    assert rows["known"][["DOID:3", "DOID:2", "DOID:1"]].tolist() == ["yes", "subtype", "subtype"]
    assert rows["up_elsewhere"][["DOID:3", "DOID:2"]].tolist() == [0, 1]


def test_cold_starts_say_which_case_they_are():
    unstudied = api.predict("frond blight", unstudied=True)
    assert set(unstudied["circrna"]) == {circ(n) for n in (5, 7, 8, 11)}
    assert set(unstudied["circrna_case"]) == {"unstudied"}
    assert set(api.predict("spore blight")["disease_case"]) == {"no circRNA yet"}
    assert api.predict("frond blight", "chr2:5000-6000")["circrna_case"].tolist() == ["position only"]
    with pytest.raises(InputError, match="the ranker needs none"):
        api.predict("frond blight", circ(8), model="hmcda")


def test_an_own_list_comes_back_whole_with_its_columns(tmp_path):
    names = [circ(0), circ(2), "not a circRNA", circ(8), "chr1:90001|90900", circ(1), "chr2:5000-6000"]
    path = tmp_path / "hits.csv"
    path.write_text(
        "circRNA,score,log2FC\n" + "".join(f"{name},=A{n},-1.{n}\n" for n, name in enumerate(names))
    )
    rows = api.predict("frond blight", circrnas=path).set_index("circRNA")
    assert rows["status"][names].tolist() == [
        "published",
        "ranked",
        "not recognised",
        "ranked",
        "ranked",
        "published",
        "ranked",
    ]
    assert rows["input_score"][names].tolist() == [f"=A{n}" for n in range(7)]
    assert rows["pmids"][circ(0)] == [30000001]
    assert rows["rank"][circ(8)] == rows["rank"]["chr1:90001|90900"]
    assert sorted(rows["rank"].dropna().unique()) == [1, 2, 3]
    assert rows["rank_in_group"].groupby(rows["group"]).max().dropna().to_dict() == {
        "studied": 1,
        "unstudied": 2,
    }
    printed = cda("predict", "--disease", "frond blight", "--circrnas", path, "--format", "tsv").rows()
    assert printed["input_score"].str.startswith("'=").all()
    assert (printed["log2FC"] < 0).all()


def test_a_list_with_nothing_recognised_still_comes_back():
    assert api.predict("frond blight", circrnas=["what", "ever"])["status"].tolist() == ["not recognised"] * 2


def test_a_gene_name_is_scored_only_if_the_gene_exists_and_another_species_never():
    names = ["circECHO2X", "circHOTL", "mmu_circ_0900008"]
    rows = api.predict("frond blight", circrnas=names).set_index("input").loc[names]
    assert rows["status"].tolist() == ["not recognised", "ranked", "cannot be scored"]
    assert (rows["circrna_case"]["circHOTL"], rows["known"]["circHOTL"]) == ("host gene only", "same-gene")
    with pytest.raises(InputError, match="Did you mean"):
        api.predict(circrna="circECHOO")
    with pytest.raises(InputError, match="only human"):
        api.predict("frond blight", "mmu_circ_0900008")


def test_an_unknown_name_gets_did_you_mean():
    done = cda("predict", "--disease", "frond bligth")
    assert (done.code, done.out) == (2, "")
    assert "Did you mean: frond blight" in done.err


def test_a_list_says_how_far_to_trust_it():
    rows = api.predict("Synthetic amber disease 1")
    assert (rows["above_popularity"] == rows["popularity_rank"] - rows["rank"]).all()
    assert rows["later_reported"].between(0, 1).all()
    notes = " ".join(rows.attrs["notes"])
    assert all(words in notes for words in ("PubMed ID 99000306", "not probabilities", "backtest", "degree"))


def test_the_api_prints_nothing(capfd):
    api.predict("frond blight")
    api.metapaths()
    assert capfd.readouterr() == ("", "")
