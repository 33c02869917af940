import numpy as np
import pytest
from numpy.testing import assert_allclose

from gcforest.estimators.triangular import factor_in_place, invert_in_place


@pytest.mark.parametrize("size", [1, 2, 150])
def test_the_factor_and_its_inverse_match_numpy(size):
    rows = np.random.default_rng(0).normal(size=(2 * size, size))
    expected = np.linalg.cholesky(rows.T @ rows).T
    factor = factor_in_place(np.asfortranarray(rows.T @ rows))
    assert_allclose(factor, expected, atol=1e-10)
    assert_allclose(invert_in_place(factor), np.linalg.inv(expected), atol=1e-10)


def test_unfit_matrices_are_refused():
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        factor_in_place(np.ones((3, 3), order="F"))
    for matrix in (np.eye(3), np.eye(3, dtype=np.float32, order="F"), np.eye(3, 2, order="F")):
        with pytest.raises(ValueError, match="Fortran order"):
            invert_in_place(matrix)
