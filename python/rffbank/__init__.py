"""Thousands of independent nonlinear adaptive filters, on a CPU or a GPU.

    cleaned = rffbank.clean(x)
    quiet = rffbank.cancel(x, ref=["ECG"])
    result = rffbank.run("clean", x)     # also the scores, events and report

x is samples × channels: a NumPy, pandas, xarray or Dask array, or else an MNE Raw. The result is of the same kind.
The keywords are the flags of the rffbank command, with _ for -.
"""

from ._bank import Bank
from ._errors import RffbankWarning
from ._functions import cancel, classify, clean, identify, predict, run, tune
from ._keywords import keywords
from ._result import Report, Result
from ._tune import Settings

__all__ = [
    "Bank",
    "Report",
    "Result",
    "RffbankWarning",
    "Settings",
    "cancel",
    "classify",
    "clean",
    "identify",
    "keywords",
    "predict",
    "run",
    "tune",
]
