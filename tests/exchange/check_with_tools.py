"""Check exports with KGX's and SSSOM's own validators: `python check_with_tools.py KGX_FOLDER SSSOM_FILE`.

Run it in an environment of its own, with `pip install kgx sssom biolink-model`: KGX pins older libraries
than ours. What KGX would download is taken from the biolink-model package, so it needs no network.
"""

import json
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

MODEL = files("biolink_model")


def offline(url, **_):
    prefixes = json.loads((MODEL / "prefixmaps" / "biolink_model_prefix_map.json").read_text())
    return SimpleNamespace(text="{}", json=lambda: {"@context": prefixes})


def check_kgx(folder):
    import bmt

    schema = str(MODEL / "schema" / "biolink_model.yaml")
    bmt.Toolkit.__init__.__defaults__ = (schema, "")
    toolkit = bmt.Toolkit(schema)
    with patch("bmt.Toolkit", return_value=toolkit):
        from kgx.transformer import Transformer
        from kgx.validator import Validator

        reader = Transformer()
        reader.transform(
            {"filename": [str(folder / "nodes.tsv"), str(folder / "edges.tsv")], "format": "tsv"}
        )
        graph, validator = reader.store.graph, Validator()
        # Biolink's context has no prefix for circRNAs, or for what only a table names.
        validator.prefixes |= {
            "circbase",
            *(f"cda.{kind}" for kind in ("circrna", "mirna", "disease", "gene")),
        }
        validator.validate(graph)
    negated = sum(bool(edge[-1].get("negated")) for edge in graph.edges(data=True))
    print(f"KGX: {graph.number_of_nodes()} nodes, {graph.number_of_edges()} edges, {negated} negated")
    errors = [
        message for kind in validator.get_errors().values() for each in kind.values() for message in each
    ]
    # Its pattern for class names refuses Biolink's own MicroRNA and NoncodingRNAProduct.
    return [message for message in errors if "is not in CamelCase form" not in message]


def check_sssom(path):
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    mappings = parse_sssom_table(path)
    validate(mappings, fail_on_error=True)
    print(f"SSSOM: {len(mappings.df)} mappings")


if __name__ == "__main__":
    with patch("requests.get", offline):
        check_sssom(sys.argv[2])
        errors = check_kgx(Path(sys.argv[1]))
    sys.exit(json.dumps(errors, indent=1) if errors else 0)
