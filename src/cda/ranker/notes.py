"""What a fit drew on, and what would improve it, in sentences for `cda train`."""

from cda.graph import Snapshot
from cda.schema import ASSOCIATED, GENE_IN_DISEASE, HOST_GENE, SUBCLASS, TARGETS, Relation


def source_notes(snapshot: Snapshot) -> list[str]:
    reference, edges = snapshot.reference, snapshot.edges

    def sources(relation: Relation) -> str:
        rows = edges[relation].supporting_row
        if relation is TARGETS:
            rows = rows[edges[relation].support_validated]
        return ", ".join(sorted(set(snapshot.evidence.source[rows])))

    # Whether it is loaded, how to name it if so, and what to load if not.
    kinds = (
        (
            len(reference.catalogue),
            "the circRNA catalogue",
            "circBank's catalogue, to rank unstudied circRNAs",
        ),
        (reference.seen_in.size, "the samples that each circRNA was seen in", "circBase's samples"),
        (len(reference.on_array), "array probes", "the Arraystar probe table"),
        (len(reference.expression), "expression levels", "an expression matrix"),
        (len(reference.term_parents) + len(edges[SUBCLASS]), "the disease ontology", SUBCLASS.supplied_by),
        (len(reference.phenotype_similarity), "phenotype similarity", ""),
        (len(edges[HOST_GENE]), "host genes", ""),
        (len(edges[GENE_IN_DISEASE]), f"disease genes ({sources(GENE_IN_DISEASE)})", "DisGeNET"),
        (edges[TARGETS].validated.any(), f"miRNA targets ({sources(TARGETS)})", "miRTarBase"),
    )
    used = [f"associations ({sources(ASSOCIATED)})", *(name for loaded, name, _ in kinds if loaded)]
    notes = [f"Used: {'; '.join(used)}."]
    if lacking := [source for loaded, _, source in kinds if source and not loaded]:
        notes.append(f"It would improve with: {'; '.join(lacking)}.")
    return notes
