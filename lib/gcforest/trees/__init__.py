"""The native tree engine. Only the `kernels` package imports Numba, and it is loaded on first use."""
