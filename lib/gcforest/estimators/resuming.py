"""Where checkpoints reach into a fit. `records.checkpoints` provides them."""

from contextvars import ContextVar
from typing import Any

from sklearn.utils import check_random_state

# The `Checkpoints` of the fit that this thread is running, or None.
CHECKPOINTS: ContextVar[Any] = ContextVar("checkpoints", default=None)


def run_seed(random_state: Any, purpose: str) -> int:
    """A seed drawn from `random_state`. An unseeded run with checkpoints takes that of the run before."""
    seed = int(check_random_state(random_state).randint(2**31 - 1))
    checkpoints = CHECKPOINTS.get()
    return seed if random_state is not None or checkpoints is None else checkpoints.seed(purpose, seed)
