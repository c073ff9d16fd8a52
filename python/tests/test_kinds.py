from datetime import datetime, timezone

import mne
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import assert_same_bits

import rffbank

NAMES = ["Fp1", "=A,B", "3", "Cz", "Oz", "ECG"]


@pytest.fixture
def frame(x):
    frame = pd.DataFrame(x, pd.date_range("2024-03-31", periods=len(x), freq="4ms", tz="Europe/Paris"), NAMES)
    frame.attrs["site"] = "ward"
    return frame


@pytest.fixture
def raw(x):
    codes = np.zeros(len(x))
    codes[[100, 1300]] = 5, 2**24 + 1
    info = mne.create_info([*NAMES, "buttons"], 250, ["eeg"] * 5 + ["ecg", "stim"])
    raw = mne.io.RawArray(np.vstack([x.T * 1e-5, codes]), info, first_samp=500, verbose=False)
    raw.set_meas_date(datetime(2024, 1, 1, tzinfo=timezone.utc))
    raw.info["bads"] = ["Oz"]
    return raw.set_annotations(mne.Annotations([1.0], [0.5], ["eyes closed"]))


def test_a_frame_keeps_its_index_and_names(x, frame):
    want = pd.DataFrame(rffbank.cancel(x, ref=[5, 2, 1]), frame.index, ["Fp1", "Cz", "Oz"])
    got = rffbank.cancel(frame, ref=["ECG", "3", "=A,B"])
    pd.testing.assert_frame_equal(got, want, check_exact=True)
    assert got.attrs == frame.attrs


def test_a_forecast_and_its_band_go_on_from_a_frames_index(frame):
    result = rffbank.run("predict", frame[:-3], ahead=3, coverage=0.8)
    for forecast in (result.output, result.lower, result.upper):
        pd.testing.assert_index_equal(forecast.index, frame.index[-3:])
    assert (result.lower < result.upper).all(axis=None)


def test_a_frames_times_give_the_rate(x, frame):
    assert_same_bits(rffbank.cancel(frame.iloc[:, :5], mains=50), rffbank.cancel(x[:, :5], mains=50, sample_rate=250))
    with pytest.raises(ValueError, match="`sample_rate`"):
        rffbank.cancel(frame.reset_index(drop=True), mains=50)
    with pytest.raises(ValueError, match="sort them oldest first"):
        rffbank.clean(frame[::-1])
    with pytest.warns(rffbank.RffbankWarning, match="out of order"):
        rffbank.clean(frame[::-1], ignore_times=True)


def test_events_have_the_frames_own_names(frame):
    assert list(rffbank.run("clean", frame, report=False).events["channel"]) == ["Fp1", "=A,B", "Cz", "Cz", "3"]


def test_a_number_is_a_label_before_it_is_a_position(x):
    frame = pd.DataFrame(x, columns=[5, 4, 3, 2, 1, 0])
    assert list(rffbank.cancel(frame, ref=0).columns) == [5, 4, 3, 2, 1]


def test_a_series_comes_back_as_one(x, frame):
    want = pd.Series(rffbank.clean(x[:, 0]), frame.index, name="Fp1")
    pd.testing.assert_series_equal(rffbank.clean(frame["Fp1"]), want, check_exact=True)


def test_mixed_columns_keep_their_types(x, frame):
    mixed = pd.DataFrame(
        {
            "when": frame.index,
            "small": x[:, 0].astype(np.float32),
            "note": "fine",
            "huge": (x[:, 1] * 1000).astype(np.int64) * (2**45 + 1),
            "count": pd.array(np.rint(x[:, 3] * 100), "Int16"),
        }
    )
    cleaned = rffbank.clean(mixed)
    assert cleaned.dtypes.equals(mixed.dtypes)
    assert list(mixed.compare(cleaned).index) == [700, 1500, 1800, 1801]
    assert not cleaned.isna().any(axis=None)
    assert list(rffbank.predict(mixed, channels="small").columns) == ["when", "small", "note"]


def test_text_is_never_silently_taken_for_a_channel_or_skipped(frame):
    with pytest.raises(TypeError, match="`ref` has column 6, which holds no numbers"):
        rffbank.cancel(frame.assign(note="fine"), ref="note")
    with pytest.warns(rffbank.RffbankWarning, match="'Cz' has numbers as text"):
        rffbank.clean(frame.astype({"Cz": str}))


@pytest.mark.parametrize("labels", [["cat", "dog"], pd.Categorical(["b", "a"]), [False, True], [7, 3]])
def test_labels_come_back_as_they_went_in(labels, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((1500, 2)), columns=["u", "v"])
    table["kind"] = pd.Series(labels).take((table.u > 0).astype(int)).array
    got = rffbank.classify(table, label="kind", state=tmp_path / "model")
    assert got.kind.dtype == table.kind.dtype
    assert (got.kind == table.kind).mean() > 0.9
    unseen = rffbank.classify(table[["u", "v"]], state=tmp_path / "model", freeze=True)
    assert (unseen.kind == table.kind.tolist()).mean() > 0.9


def test_an_xarray_keeps_its_dimensions_and_coordinates(x, frame):
    coords = {"sensor": NAMES, "time": frame.index, "depth": ("sensor", np.arange(6.0)), "trial": 4}
    array = xr.DataArray(x.T, coords, ("sensor", "time"), "eeg", {"units": "V"})
    want = array[:5].copy(data=rffbank.cancel(x, ref=5).T)
    xr.testing.assert_identical(rffbank.cancel(array, ref="ECG"), want)
    xr.testing.assert_identical(rffbank.clean(array[0]), array[0].copy(data=rffbank.clean(x[:, 0])))


def test_a_raw_is_cleaned_to_the_commands_bits(raw, command):
    before = raw.get_data()
    cleaned = rffbank.clean(raw)
    assert_same_bits(cleaned.get_data()[:6].T, command("clean", before[:6].T)[0])
    assert_same_bits(raw.get_data(), before)


@pytest.mark.parametrize(("job", "flags"), [("clean", {}), ("predict", {}), ("cancel", {"ref": "ECG"})])
@pytest.mark.filterwarnings("ignore:.*worse")
def test_a_raw_from_a_file_keeps_all_but_its_samples(raw, tmp_path, job, flags):
    raw.save(tmp_path / "a_raw.fif", fmt="double", verbose=False)
    raw = mne.io.read_raw_fif(tmp_path / "a_raw.fif", verbose=False)
    result = getattr(rffbank, job)(raw, **flags)
    assert not mne.utils.object_diff(result.info, raw.info)
    assert result.annotations == raw.annotations
    assert result.first_samp == 500
    assert mne.find_events(result, "buttons", verbose=False).tolist() == [[600, 0, 5], [1800, 0, 2**24 + 1]]
    assert not np.array_equal(result.get_data("Fp1"), raw.get_data("Fp1"))


def test_an_arrays_repairs_become_annotations(raw):
    marks = rffbank.clean(raw, array=True).annotations
    gap = marks[list(marks.description).index("gap in Cz")]
    assert (gap["onset"], gap["duration"], gap["ch_names"]) == ((500 + 1800) / 250, 2 / 250, ("Cz",))
    assert "eyes closed" in marks.description
    assert len(raw.annotations) == 1


def test_a_trained_model_gives_targets_that_the_input_lacks(frame, raw, tmp_path):
    rffbank.identify(frame, input="ECG", target=["Cz", "Oz"], state=tmp_path / "model")
    use = {"input": "ECG", "state": tmp_path / "model", "freeze": True}
    assert list(rffbank.identify(frame[["ECG"]], **use).columns) == ["Cz", "Oz"]
    assert list(rffbank.identify(xr.DataArray(frame["ECG"]), **use).channel) == ["Cz", "Oz"]
    with pytest.raises(ValueError, match="another unit.*`same_units`"):  # A Raw is in volts.
        rffbank.identify(raw.copy().pick("ECG"), **use)
    estimate = rffbank.identify(raw.copy().pick("ECG"), same_units=True, **use)
    assert estimate.ch_names == ["Cz", "Oz"]
    assert estimate.annotations == raw.annotations
