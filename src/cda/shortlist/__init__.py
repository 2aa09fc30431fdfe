"""From scores to lists that are really new: what is known, who takes which place, and what is written back."""
