"""The flat class's old import path. Scripts that `import *` from it rely on all of these names."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

from gcforest.flat import gcForest

__all__ = ["RandomForestClassifier", "accuracy_score", "gcForest", "np", "train_test_split"]
