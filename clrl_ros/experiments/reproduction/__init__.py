"""Both papers' experiments, with their figures and tables."""
