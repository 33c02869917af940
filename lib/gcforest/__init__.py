"""Deep forest: multi-grained scanning feeding a cascade of forests."""
