"""Making Ctrl-C prompt. Python raises it only in the main thread, and only between its own instructions."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, Self

_SECONDS_TO_STOP = 0.5
_SECONDS_A_WAIT = 0.1  # on Windows, a wait without end would not hear Ctrl-C


class _Stopped(BaseException):
    pass


class StoppableJobs:
    """Runs jobs on other threads. Leaving the block stops those that still run, such as after Ctrl-C.

    They stop at their next instruction in Python: the next tree, or round of boosting. A single call
    into compiled code, such as libsvm's, runs to its end in the background, and is not waited for.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._threads: set[int] = set()
        self._stopped = False

    def run(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """Call this on a worker's thread."""
        try:
            try:
                with self._changed:
                    if self._stopped:
                        return None
                    self._threads.add(threading.get_ident())
                return function(*args)
            finally:
                with self._changed:
                    self._threads.discard(threading.get_ident())
                    self._changed.notify()
        except _Stopped:
            return None

    def run_aside(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """Wait for a job that runs on a thread of its own."""
        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                outcome.set_result(self.run(function, args))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        while not outcome.done():
            wait([outcome], _SECONDS_A_WAIT)
        return outcome.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._stopped = True
            for thread in self._threads:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Stopped))
            self._changed.wait_for(lambda: not self._threads, _SECONDS_TO_STOP)

    def __reduce__(self) -> tuple[Any, ...]:
        return StoppableJobs, ()  # joblib stops worker processes itself
