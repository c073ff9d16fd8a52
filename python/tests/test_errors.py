import numpy as np
import pandas as pd
import pytest

import rffbank


@pytest.mark.parametrize(
    ("job", "flags", "error", "says"),
    [
        ("clean", {"treshold": 3}, TypeError, "`treshold`; did you mean `threshold`"),
        ("clean", {"ref": 1}, TypeError, "no keyword `ref`"),
        ("clean", {"array": "no"}, TypeError, "`array`"),
        ("clean", {"report": True}, TypeError, "rffbank.run"),
        ("clean", {"progress": 3}, TypeError, "`progress`"),
        ("clean", {"state": 3}, TypeError, "`state`"),
        ("clean", {"state": "no/such/folder"}, FileNotFoundError, "`state`"),
        ("clean", {"settings": "absent.json"}, FileNotFoundError, "`settings`"),
        ("clean", {"settings": {"job": object()}}, TypeError, "`settings`"),
        ("clean", {"freeze": True}, ValueError, "`freeze`.*`state`"),
        ("predict", {"forget": 7}, ValueError, "`forget` is 7"),
        ("predict", {"lags": 0}, ValueError, "`lags`"),
        ("predict", {"min_error": -1}, ValueError, "`min_error`"),
        ("predict", {"algorithm": "magic"}, ValueError, "`algorithm`"),
        ("predict", {"channels": []}, ValueError, "`channels` is empty"),
        ("predict", {"channels": [True]}, TypeError, "`channels`"),
        ("cancel", {}, ValueError, "`ref`"),
        ("cancel", {"ref": 6}, ValueError, "`ref` has 6, and the channels are 0 to 5"),
        ("cancel", {"ref": "ECG"}, ValueError, '`ref`.*no channel is named "ECG"'),
        ("predict", {"horizon": 2.5}, ValueError, "`horizon`"),
        ("identify", {"target": 0}, ValueError, "`input`"),
    ],
)
def test_an_error_names_its_keyword(x, job, flags, error, says):
    with pytest.raises(error, match=says) as raised:
        getattr(rffbank, job)(x, **flags)
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    ("samples", "error", "says"),
    [
        ("recording.edf", TypeError, "load the file"),
        (None, TypeError, "real numbers"),
        ([[1, 2], [3]], TypeError, "no array"),
        (np.ones((9, 2), complex), TypeError, "real numbers"),
        (np.ones((9, 2, 2)), ValueError, "samples × channels"),
        (np.ones((0, 2)), ValueError, "no samples"),
        (np.broadcast_to(1.0, (2, 1 << 40)), ValueError, "transpose"),
        (np.broadcast_to(1.0, (1 << 50, 2)), MemoryError, "not enough memory"),
    ],
    ids=range(8),
)
def test_what_is_no_recording_is_refused(samples, error, says):
    with pytest.raises(error, match=says):
        rffbank.clean(samples)


def test_a_name_is_never_taken_for_a_flag_and_carries_no_control_code(x):
    frame = pd.DataFrame(x[:, :2], columns=["\x1b[31mred", "y"])
    with pytest.raises(ValueError, match='`ref`: .*"a --b-c"') as raised:
        rffbank.cancel(frame, ref="a --b-c")
    assert "red" in str(raised.value) and "\x1b" not in str(raised.value)


def test_a_setting_that_contradicts_a_checkpoint_is_named(x, tmp_path):
    rffbank.predict(x[:50], state=tmp_path / "state")
    with pytest.raises(ValueError, match="it has `horizon` 1, not 2"):
        rffbank.predict(x[:50], state=tmp_path / "state", horizon=2)


def test_a_warning_points_at_the_caller(x):
    with pytest.warns(rffbank.RffbankWarning, match="transpose it") as caught:
        rffbank.clean(x[:100].T)
    assert caught[0].filename == __file__


def test_no_value_of_any_keyword_does_worse_than_raise(python):
    script = """
import warnings, numpy as np, rffbank
warnings.simplefilter("ignore")
x = np.sin(np.arange(60.0)).reshape(20, 3)
x[:, 2] = x[:, 2] > 0
values = [0, -1, 2**31 - 1, 2**70, 1e308, 1e-320, np.nan, "", "-", "\\0\\ud800", b"1", [], [[1]], {}, True, object()]
needs = {"cancel": {"ref": 0}, "identify": {"input": 0, "target": 1}, "classify": {"label": 2}}
tried = set()
for job in ["predict", "clean", "cancel", "identify", "classify"]:
    for keyword in rffbank.keywords(job).keys() - tried:
        tried.add(keyword)
        for value in values:
            try:
                getattr(rffbank, job)(x, **{**needs.get(job, {}), keyword: value})
            except (TypeError, ValueError, OSError, MemoryError):
                pass
print(len(tried))
"""
    assert int(python(script)) > 30
