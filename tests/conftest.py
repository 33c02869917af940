import signal

from hypothesis import HealthCheck, settings

# The same few examples on every run, and no time limits, since the first call of a kernel compiles it.
settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")

# A shell's background jobs ignore Ctrl-C, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
