"""What a Raw says of itself: its types, bad channels and breaks."""

import dask.array as da
import mne
import numpy as np
import pytest
import xarray as xr
from conftest import assert_same_bits
from numpy.typing import NDArray

import rffbank

pytestmark = pytest.mark.filterwarnings("ignore::rffbank.RffbankWarning")
mne.set_log_level("error")


def scalp(channels: int, rows: int = 4000) -> NDArray[np.float64]:
    """Channels × samples that share three smooth sources."""
    rng = np.random.default_rng(0)
    sources = np.array([np.convolve(rng.standard_normal(rows), np.hanning(15), "same") for _ in range(3)])
    return rng.standard_normal((channels, 3)) @ sources + 0.1 * rng.standard_normal((channels, rows))


def raw_of(data: NDArray[np.float64], types: str | list[str] = "eeg") -> mne.io.RawArray:
    return mne.io.RawArray(data, mne.create_info([f"E{i}" for i in range(len(data))], 250, types), first_samp=70)


def changed_channels(raw: mne.io.RawArray, **flags: object) -> list[int]:
    return np.flatnonzero((rffbank.clean(raw, **flags).get_data() != raw.get_data()).any(axis=1)).tolist()


def test_only_data_channels_are_changed_unless_others_are_named() -> None:
    data = scalp(6)
    data[:, 2000] += 500
    raw = raw_of(data, ["eeg", "mag", "eog", "ecg", "misc", "chpi"])
    assert changed_channels(raw) == changed_channels(raw, offline=True) == [0, 1]
    assert changed_channels(raw, channels=["*", "eog"]) == [0, 1, 2]
    assert changed_channels(raw.copy().pick(["ecg", "misc", "chpi"])) == [0, 1]
    assert rffbank.run("clean", raw).scores["status"].tolist() == ["ok"] * 2 + ["auxiliary"] * 4


def test_labels_give_types_on_dask_as_in_one_process() -> None:
    data = scalp(6).T
    data[2000] += 500
    array = xr.DataArray(data, {"channel": ["Fz", "Cz", "Pz", "Oz", "ECG", "EOG"]}, ("time", "channel"))
    want = rffbank.clean(array)
    assert (want[2000] > 400).values.tolist() == [False] * 4 + [True] * 2
    assert_same_bits(rffbank.clean(array.copy(data=da.from_array(data, (2000, 1)))).compute(scheduler="sync"), want)


def test_a_type_names_its_good_channels() -> None:
    raw = raw_of(scalp(5), ["eeg", "eog", "eeg", "eog", "eog"])
    raw.info["bads"] = ["E4"]
    assert_same_bits(rffbank.cancel(raw, ref="eog").get_data(), rffbank.cancel(raw, ref=[1, 3]).get_data())
    raw.info["bads"] = ["E1", "E3", "E4"]
    with pytest.raises(ValueError, match="`ref` has the type 'eog', and all such channels are marked as bad"):
        rffbank.cancel(raw, ref="eog")


def test_a_channel_that_is_marked_bad_fills_no_gap() -> None:
    data = scalp(10)
    data[1] = data[0]
    data[0, 3000:3100] = np.nan
    other = data.copy()
    other[1, 3000:3100] *= 1.1
    filled = []
    for raw in (raw_of(data), raw_of(other)):
        raw.info["bads"] = ["E1"]
        filled.append(rffbank.clean(raw, array=True).get_data("E0"))
    assert_same_bits(*filled)


def test_what_was_not_repaired_is_left_out_of_epochs() -> None:
    data = scalp(10)
    data[4] = 0
    data[:, 2100:2300] = np.nan
    cleaned = rffbank.clean(raw_of(data), array=True)
    assert cleaned.info["bads"] == ["E4"]
    epochs = mne.make_fixed_length_epochs(cleaned, 2, preload=True)
    assert [k for k, reasons in enumerate(epochs.drop_log) if reasons] == [4]


@pytest.mark.parametrize(
    "flags", [{"live": True}, {"offline": True}, {"array": True}, {"array": True, "offline": True}]
)
def test_clean_starts_afresh_at_a_join_and_keeps_what_was_skipped(flags: dict[str, bool]) -> None:
    data = scalp(8)
    data[:, 2000:] += 100 * np.arange(1, 9)[:, None]
    data[:, 3000:3002] = 0
    raw = mne.concatenate_raws([raw_of(data[:, :2000]), raw_of(data[:, 2000:])])
    raw.annotations.append(raw.first_time + 3000 / 250, 2 / 250, "BAD_ACQ_SKIP")
    assert changed_channels(raw, **flags) == []
