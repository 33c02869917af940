"""What scikit-learn's parameter checks allow, for the parameters that several estimators have."""

from numbers import Integral

from sklearn.utils._param_validation import Interval, StrOptions

from gcforest.estimators.member import ENGINES

AT_LEAST_ONE = Interval(Integral, 1, None, closed="left")
AT_LEAST_TWO = Interval(Integral, 2, None, closed="left")
ENGINE = [StrOptions(set(ENGINES)), None]
N_JOBS = [AT_LEAST_ONE, Interval(Integral, None, 0, closed="neither"), None]
