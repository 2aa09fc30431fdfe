"""KATZHCDA and the similarity kernels."""
