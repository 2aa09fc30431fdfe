"""From scores to lists that are really new: what is known, who takes which place, what is written back."""
