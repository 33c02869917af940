"""Two long calls of LAPACK, without the GIL. SciPy's wrappers hold it, which stalls Ctrl-C."""

import ctypes

import numpy as np


def factor_in_place(matrix: np.ndarray) -> np.ndarray:
    """The upper Cholesky factor of a positive definite matrix."""
    _call("dpotrf", matrix, b"U")
    for column in range(len(matrix)):
        matrix[column + 1 :, column] = 0
    return matrix


def invert_in_place(factor: np.ndarray) -> np.ndarray:
    """The inverse of an upper triangular matrix."""
    _call("dtrtri", factor, b"U", b"N")
    return factor


def _call(routine: str, matrix: np.ndarray, *options: bytes) -> None:
    from numba.extending import get_cython_function_address

    in_place = matrix.flags.f_contiguous and matrix.flags.writeable
    if matrix.dtype != np.float64 or matrix.shape != (len(matrix),) * 2 or not in_place:
        raise ValueError(f"{routine} needs a square, writable float64 matrix in Fortran order")
    size, status = ctypes.c_int(len(matrix)), ctypes.c_int()
    arguments = (*options, ctypes.byref(size), matrix.ctypes.data, ctypes.byref(size), ctypes.byref(status))
    address = get_cython_function_address("scipy.linalg.cython_lapack", routine)
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(arguments))(address)(*arguments)
    if status.value:
        raise np.linalg.LinAlgError(f"{routine} failed at row {status.value}: the matrix is singular")
