import sys

import numpy as np
import pytest

from gcforest.utils.audio_utils import select_feature_func


def test_mfcc_has_a_row_for_each_frame():
    pytest.importorskip("librosa")
    tone = np.sin(np.arange(22050) * 0.1).astype(np.float32)
    assert select_feature_func("mfcc")(tone, 22050).shape == (44, 13)


def test_the_extra_is_named_when_librosa_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "librosa", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[audio\]"):
        select_feature_func("mfcc")(np.zeros(100), 22050)


def test_unknown_feature():
    with pytest.raises(ValueError, match="'chroma'.*'mfcc'"):
        select_feature_func("chroma")
