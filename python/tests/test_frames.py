"""Frames are read by the rules of the command's tables."""

import datetime
import subprocess

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import ROOT, assert_same_bits

import rffbank

pytestmark = pytest.mark.filterwarnings("ignore:.*(came out|times skip)")


def long_of(wide):
    return (
        wide.rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")[["unique_id", "ds", "y"]]
    )


@pytest.fixture
def wide(x):
    times = pd.date_range("2024-01-01", periods=1300, freq="h")
    return pd.DataFrame(x[:1300, :3] + [0, 100, 5000], times, ["web", "db", "cache"])


@pytest.mark.parametrize("seed", range(6))
def test_a_table_gives_the_same_bits_in_every_form(seed, tmp_path):
    rng = np.random.default_rng(seed)
    job, keywords = [("predict", {}), ("clean", {}), ("cancel", {"ref": "a"}), ("predict", {"ahead": 5})][seed % 4]
    rows, step = rng.integers(300, 1200), rng.choice(["20ms", "min", "h", "D"])
    samples = np.sin(np.arange(rows)[:, None] * rng.uniform(0.1, 0.6, 3)) + 0.05 * rng.standard_normal((rows, 3))
    samples[rng.integers(100, rows, 3), [0, 1, 2]] += [30, np.nan, -30]
    times = pd.date_range("2024-01-01", periods=rows, freq=step, name="ds")
    wide = pd.DataFrame(samples * 10.0 ** rng.integers(-3, 4, 3), times, ["a", "b", "c"]).astype(np.float32)
    wide = wide.drop(times[rng.integers(50, rows - 50) :][: rng.integers(0, 6)])

    def command(suffix):
        source, result = tmp_path / f"in.{suffix}", tmp_path / "out.csv"
        wide.to_csv(source) if suffix == "csv" else convert(tmp_path / "in.csv", source)
        flags = [f"--{keyword}={value}" for keyword, value in keywords.items()]
        subprocess.run([ROOT / "bin/rffbank", job, source, "-o", result, "-q", *flags], check=True)
        table = pd.read_csv(result, index_col=0, float_precision="round_trip")
        return table.set_axis(pd.to_datetime(table.index, format="ISO8601"))

    def convert(source, result):
        subprocess.run([ROOT / "bin/rffbank", "convert", source, "-o", result, "-q"], check=True)

    def do(kind):
        return getattr(rffbank, job)(kind, **keywords)

    shuffled = long_of(wide).sort_values("ds", kind="stable")
    want = command("csv")
    for got in [
        command("parquet"),
        do(wide),
        do(wide.reset_index()).set_index("ds"),
        do(long_of(wide)).pivot(index="ds", columns="unique_id", values="y"),
        do(shuffled).pivot(index="ds", columns="unique_id", values="y"),
        do(shuffled.set_index(["unique_id", "ds"])["y"]).unstack(0),
        do(wide.stack(future_stack=True)).unstack(),
        do(xr.DataArray(wide.rename_axis(columns="channel")).T).T.to_pandas(),
    ]:
        assert (list(got.index), list(got.columns)) == (list(want.index), list(want.columns))
        assert_same_bits(got.to_numpy(np.float32), want.to_numpy(np.float32))


def test_a_long_frame_keeps_its_rows_and_other_columns(wide):
    frame = long_of(wide).assign(note="fine").iloc[300:]
    cleaned = rffbank.run("clean", frame, report=False)
    pd.testing.assert_frame_equal(cleaned.output.drop(columns="y"), frame.drop(columns="y"))
    changed = np.flatnonzero(cleaned.output.y != frame.y)
    assert list(changed) == list(cleaned.events["row"]) == [400]
    assert list(cleaned.events["channel"]) == ["web"]


@pytest.mark.parametrize(("job", "keywords"), [("predict", {}), ("predict", {"ahead": 3}), ("cancel", {"ref": "db"})])
def test_series_with_times_of_their_own_are_placed_as_the_command_places_them(wide, tmp_path, job, keywords):
    frame = long_of(wide.assign(disk=wide.web * 2)).drop([*range(40), 1700, 1701, 3000, 3001])
    frame.to_csv(tmp_path / "in.csv", index=False)
    flags = [f"--{keyword}={value}" for keyword, value in keywords.items()]
    subprocess.run([ROOT / "bin/rffbank", job, "in.csv", "-o", "out.csv", "-q", *flags], check=True, cwd=tmp_path)
    want = pd.read_csv(tmp_path / "out.csv", parse_dates=["ds"], float_precision="round_trip")
    got = getattr(rffbank, job)(frame, **keywords)
    assert (list(got.unique_id), list(got.ds)) == (list(want.unique_id), list(want.ds))
    assert_same_bits(got.y.to_numpy(np.float32), want.y.to_numpy(np.float32))


def test_numbers_may_name_series_and_choose_them(wide):
    ids = {"web": 2**60, "db": 2**60 + 1, "cache": 7}
    frame = long_of(wide).rename(columns={"unique_id": "store"}).assign(store=lambda f: f.store.map(ids), price=1.0)
    got = rffbank.predict(frame, series_column="store", value_column="y", channels=[2**60 + 1, 7])
    pd.testing.assert_index_equal(got.index, frame.index[1300:])
    assert_same_bits(got.y, rffbank.predict(wide[["db", "cache"]]).to_numpy().T.ravel())


def test_the_levels_beside_the_time_name_series(wide):
    want = rffbank.predict(wide, ahead=2).to_numpy().T.ravel()
    frame = long_of(wide).assign(shop=np.repeat([1, 1, 2], len(wide)))
    for levels in (["shop", "unique_id", "ds"], ["unique_id", "shop"]):
        assert_same_bits(rffbank.predict(frame.set_index(levels), ahead=2).y, want)
    assert_same_bits(rffbank.predict(frame, series_column="unique_id,shop", ahead=2).y, want)
    with pytest.raises(ValueError, match="level_1.*`series_column`"):
        rffbank.predict(pd.DataFrame(wide.to_numpy()).stack())


def test_series_are_never_run_end_to_end(wide):
    frame = long_of(wide).assign(unique_id=np.repeat([1.5, 2.5, 3.5], len(wide))).rename(columns={"unique_id": "k"})
    with pytest.raises(ValueError, match="`series_column`"):
        rffbank.predict(frame)
    with pytest.raises(ValueError, match="`series_column` has 'store'"):
        rffbank.predict(frame, series_column="store")


def test_a_numeric_time_column_is_the_time(x):
    frame = pd.DataFrame({"time": np.arange(len(x)) / 250, "a": x[:, 0]})
    got = rffbank.cancel(frame, mains=50)
    assert_same_bits(got.time, frame.time)
    assert_same_bits(got.a, rffbank.cancel(x[:, 0], mains=50, sample_rate=250))
    assert_same_bits(rffbank.predict(frame, time_column="none"), rffbank.predict(frame.to_numpy()))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020-01-31", periods=63, freq="ME"),
        pd.bdate_range("2024-01-01", periods=62),
        pd.date_range("2024-02-01", periods=62, tz="Europe/Paris"),
        pd.date_range("2024-02-01", periods=62, freq="15min", tz=datetime.timezone(datetime.timedelta(hours=2))),
        pd.period_range("2001Q1", periods=62, freq="Q"),
        pd.Index(pd.date_range("2024-01-01", periods=62).date, name="day"),
        pd.timedelta_range(0, periods=62, freq="4ms"),
        pd.Index(list(range(1960, 2022)), name="year"),
        pd.Index(np.arange(62) / 4, name="depth"),
        pd.Index(pd.date_range("2024-01-01", periods=62).strftime("%d/%m/%Y")),
        pd.RangeIndex(10, 134, 2),
        pd.date_range("2024-01-01", periods=82, freq="bh", tz="America/New_York"),
        pd.date_range("2024-01-01", periods=62, freq="SME"),
        pd.MultiIndex.from_arrays(np.divmod(np.arange(26), 12) + np.array([[2022], [1]]), names=["year", "month"]),
    ],
    ids=range(14),
)
def test_the_librarys_calendar_continues_an_index(x, index):
    series = pd.Series(x[: len(index) - 4, 0], index[:-4])
    pd.testing.assert_index_equal(rffbank.predict(series, ahead=4).index, index[-4:], exact=True)


def test_the_time_of_an_xarray_is_the_dimension_that_holds_dates(wide):
    array = xr.DataArray(wide.rename_axis(index="valid", columns="station")).T
    want = rffbank.predict(wide, ahead=2)
    for kind in (array, array.chunk(valid=1100, station=2), array.rename(valid="step").swap_dims(step="n")):
        got = rffbank.predict(kind, ahead=2)
        assert isinstance(got.data, da.Array) == bool(kind.chunks)
        assert list(got.coords["valid" if "valid" in got.coords else "step"].to_index()) == list(want.index)
        assert_same_bits(got.T, want)
    with pytest.raises(ValueError, match="`time_column`"):
        rffbank.predict(array.assign_coords(station=wide.index[:3].values))


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("t", np.arange(300) / 100),
        ("year", 1700 + np.arange(300)),
        ("d", pd.date_range("2024", periods=300).astype(str)),
    ],
)
def test_the_time_of_an_xarray_is_found_as_a_tables_is(x, name, times):
    array = xr.DataArray(x[:300].T, {name: times}, ("id", name))
    assert_same_bits(rffbank.predict(array).T, rffbank.predict(x[:300]))
