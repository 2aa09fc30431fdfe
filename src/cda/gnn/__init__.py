"""HMCDA and the neural baselines. Importing the package itself, or `presets`, does not import torch."""
