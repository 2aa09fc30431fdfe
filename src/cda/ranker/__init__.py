"""The default model: trained to predict what the next papers will report."""
