"""HMCDA's settings under the `paper` protocol, chosen on validation pairs. Imports no torch."""

PAPER_SETTINGS = {"hide": "edge", "contrast": "any"}
