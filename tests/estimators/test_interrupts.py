import _thread
import threading

import pytest
from sample_models import cascade, entry, samples

import gcforest
from gcforest.estimators.jobs import Job, run_jobs


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_reaches_the_caller_while_a_job_is_stuck(n_jobs):
    release, ended = threading.Event(), []

    def stuck(interrupts):
        if interrupts:
            _thread.interrupt_main()
        release.wait(60)
        ended.append(interrupts)

    with pytest.raises(KeyboardInterrupt):
        run_jobs([Job(stuck, (i == 0,), 60) for i in range(4)], n_jobs)
    assert not ended
    release.set()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_xgboost(n_jobs):
    from xgboost.callback import TrainingCallback

    first, workers = threading.Lock(), set()

    class PressCtrlC(TrainingCallback):
        def after_iteration(self, model, epoch, evals_log):
            workers.add(threading.current_thread())
            if epoch == 2 and first.acquire(blocking=False):
                _thread.interrupt_main()

    member = entry("XGBClassifier", n_estimators=1_000_000, callbacks=[PressCtrlC()])
    model = gcforest.GCForest({"cascade": cascade(member), "n_jobs": n_jobs})
    with pytest.raises(KeyboardInterrupt):
        model.fit(*samples(600, 10))
    for worker in workers - {threading.current_thread()}:
        worker.join(30)
        assert not worker.is_alive()


def test_the_error_of_a_long_job_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_jobs([Job(divmod, (1, 0), 60)], 1)
