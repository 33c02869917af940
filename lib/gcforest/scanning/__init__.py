"""Scanning in scikit-learn's manner: the scanner, its defaults, and the cascade that follows it."""
