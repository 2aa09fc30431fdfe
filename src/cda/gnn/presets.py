"""HMCDA's settings under the `paper` protocol, chosen on validation pairs. Imports no torch."""

PAPER_SETTINGS = {
    "hide": "edge",
    "learn": "diseases",
    "spread": 1.5,
    "size": 128,
    "heads": 1,
    "dropout": 0.0,
    "epochs": 30,
    "validation": 0.0,
}
