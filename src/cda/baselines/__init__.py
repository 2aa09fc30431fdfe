"""The baselines that need no neural network."""
