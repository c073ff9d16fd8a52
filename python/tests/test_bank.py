import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_same_bits

import rffbank

JOBS = [("predict", {}), ("clean", {}), ("cancel", {"ref": [5]}), ("identify", {"input": 5, "target": [1, 0]})]


@pytest.mark.parametrize(("job", "flags"), JOBS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_blocks_and_pickles_give_the_bits_of_one_call(x, job, flags, dtype):
    x = (np.nan_to_num(x) * 1000).astype(dtype)
    x[:, 4] = np.arange(len(x)) % 400 == 0  # a trigger
    if job == "predict":
        x = x[:, :4]
    bank = rffbank.Bank(channels=x.shape[1], job=job, **flags)
    bank.calibrate(x[:1000])
    pieces = []
    for block in np.split(x, [1, 1, 300, 1501]):
        pieces.append(bank.step(block))
        bank = pickle.loads(pickle.dumps(bank))
    assert bank.samples == len(x)
    live = {"live": True} if job == "clean" else {}
    assert_same_bits(np.vstack(pieces), getattr(rffbank, job)(x, **flags, **live))


def test_a_released_pickle_carries_on():
    """Version 0.1.0 stepped this bank through the first 300 rows, and its largest error on the next 100 was 0.065."""
    bank = pickle.loads((ROOT / "python/tests/data/bank-0.1.0.pickle").read_bytes())
    x = np.sin(np.arange(300, 400)[:, None] * [0.11, 0.23]) + [0, 50]
    assert (bank.samples, bank.names) == (300, ["a", "b"])
    assert np.abs(bank.step(x) - x).max() < 0.07


def test_a_bank_that_is_not_calibrated_answers_from_the_first_row(x):
    bank = rffbank.Bank(channels=6)
    assert_same_bits([bank.step(row) for row in x], rffbank.predict(x, calibrate=0))
    bank = rffbank.Bank(channels=1)
    assert_same_bits([bank.step(sample) for sample in x[:50, 0]], rffbank.predict(x[:50, 0], calibrate=0))


def test_a_bank_and_the_command_share_checkpoints(x, command, tmp_path):
    state = tmp_path / "state"
    first, _ = command("clean", x[:1100], "--state", state)
    with rffbank.Bank(6, "clean", state=state) as bank:
        second = bank.step(x[1100:2000])
        bank.save(state)
    third, _ = command("clean", x[2000:], "--state", state)
    assert_same_bits(np.vstack([first, second, third]), rffbank.clean(x))
    with pytest.raises(ValueError, match="closed"):
        bank.step(x)


def test_a_frame_must_have_the_banks_names(x):
    frame = pd.DataFrame(x[:50, :3], columns=["a", "b", "c"])
    bank = rffbank.Bank(frame.columns, "cancel", ref="b")
    assert list(bank.step(frame).columns) == bank.names == ["a", "c"]
    assert list(bank.step(frame.iloc[7]).index) == ["a", "c"]
    with pytest.raises(ValueError, match="`block` lacks the bank's channel 'c'"):
        bank.step(frame[["a", "b"]])
    with pytest.raises(ValueError, match=r"`block` has the shape \(50, 2\)"):
        bank.step(x[:50, :2])
    with pytest.raises(ValueError, match="already stepped"):
        bank.calibrate(frame)


@pytest.mark.parametrize("channels", [3, ["a", "b", "c"]])
def test_a_frames_columns_are_found_by_their_names(x, channels):
    frame = pd.DataFrame(x[:600, :3] + [0, 50, 5000], columns=["a", "b", "c"])
    frame.insert(0, "timestamp", np.arange(600) / 100)
    bank = rffbank.Bank(channels)
    first = bank.step(frame[:300])
    second = pickle.loads(pickle.dumps(bank)).step(frame[300:][["c", "timestamp", "a", "b"]])
    pd.testing.assert_frame_equal(pd.concat([first, second]), rffbank.predict(frame, calibrate=0), check_exact=True)


def test_a_bank_gives_the_bands_scores_and_forecast_of_the_function(x):
    frame = pd.DataFrame(x, pd.date_range("2024", periods=len(x), freq="s"))
    bank = rffbank.Bank(6, coverage=0.9, z_scores=True)
    bank.calibrate(frame[:1000])
    got, want = bank.run(frame[:-3]), rffbank.run("predict", frame[:-3], coverage=0.9, z_scores=True)
    for plane in ("output", "lower", "upper", "z_scores"):
        pd.testing.assert_frame_equal(getattr(got, plane), getattr(want, plane), check_exact=True)
    assert got.summary["channels"] == want.summary["channels"]

    for _, row in frame[-3:].iterrows():
        assert bank.run(row).upper.shape == (6,)
    got, want = pickle.loads(pickle.dumps(bank)).forecast(4), rffbank.run("predict", frame, coverage=0.9, ahead=4)
    for plane in ("output", "lower", "upper"):
        pd.testing.assert_frame_equal(getattr(got, plane), getattr(want, plane), check_exact=True)
    assert bank.samples == len(x)


@pytest.mark.parametrize("array", [False, True])
def test_a_bank_lists_the_damage_in_each_block(x, array):
    bank = rffbank.Bank(6, "clean", array=array)
    bank.step(x[:1400])
    result = bank.run(x[1400:2000])
    assert {(100, "ch1"), (400, "ch3")} <= set(result.events[["row", "channel"]].tolist())
    assert abs(result.output[100, 1]) < 3


@pytest.mark.filterwarnings("ignore:the times skip")
@pytest.mark.parametrize("job", ["predict", "cancel"])
def test_a_bank_keeps_lost_rows_as_gaps_and_the_digits_of_a_far_channel(x, job):
    frame = pd.DataFrame(x[:1300, :2] + [0, 1e9], pd.date_range("2024", periods=1300, freq="s"))
    frame = frame.drop(frame.index[[500, 1100, 1101, 1250]])
    flags = {"ref": 0} if job == "cancel" else {}
    bank = rffbank.Bank(2, job, **flags)
    bank.calibrate(frame[:1000])
    cuts = [0, 1, 2, 700, 1099, 1100, 1101, 1296]
    got = pd.concat(bank.step(frame[start:end]) for start, end in pairwise(cuts))
    pd.testing.assert_frame_equal(got, getattr(rffbank, job)(frame, **flags), check_exact=True)


def test_a_bank_that_is_not_calibrated_never_rounds_a_far_channel(x):
    far = x[:1000, :2] + [0, 1e9]
    bank = rffbank.Bank(2)
    assert_same_bits(np.vstack([bank.step(block) for block in np.split(far, 10)]), rffbank.predict(far, calibrate=0))
    bank = rffbank.Bank(2)
    with pytest.raises(ValueError, match="float32 would round"):
        [bank.step(row) for row in far]


def test_a_bank_refuses_a_level_that_it_would_round_and_a_frozen_one_another_unit(tmp_path):
    noise = np.random.default_rng(0).standard_normal((200, 1))
    bank = rffbank.Bank(1, "predict")
    bank.calibrate(noise)
    bank.step(noise)
    bank.save(tmp_path / "state")
    with pytest.raises(ValueError, match="float32 would round"):
        bank.step(noise + 1e9)

    frozen = rffbank.Bank(1, "predict", state=tmp_path / "state", freeze=True)
    with pytest.raises(ValueError, match="`same_units`"):
        frozen.step(1000 * noise)
    frozen.step(noise)
    rffbank.Bank(1, "predict", state=tmp_path / "state", freeze=True, same_units=True).step(1000 * noise)


@pytest.mark.filterwarnings("ignore:the times skip")
def test_a_long_frames_absent_rows_are_not_counted_as_filled():
    frame = pd.DataFrame({"unique_id": "a", "ds": np.arange(300), "y": np.sin(np.arange(300) / 7)})
    frame.loc[150, "y"] = np.nan
    assert rffbank.run("clean", frame.drop([200, 201])).summary["total"]["filled"] == 1


@pytest.mark.filterwarnings("ignore:the times skip")
def test_single_rows_come_to_show_their_step(x):
    frame = pd.DataFrame(x[:40], pd.date_range("2024", periods=40, freq="h"))
    frame = frame.drop(frame.index[30])
    bank = rffbank.Bank(6)
    assert_same_bits([bank.step(row) for _, row in frame.iterrows()], rffbank.predict(frame, calibrate=0))
    assert bank.samples == 40


def test_a_bank_takes_its_seasons_from_a_frames_calendar():
    hours = np.arange(400)
    noise = np.random.default_rng(0).standard_normal(len(hours))
    load = pd.Series(50 + 10 * np.sin(2 * np.pi * hours / 24) + noise, pd.date_range("2024", periods=400, freq="h"))
    bank = rffbank.Bank(1, coverage=0.9)
    for start in range(0, 400, 50):
        bank.step(load[start : start + 50])
    got, want = bank.forecast(24), rffbank.run("predict", load, ahead=24, coverage=0.9, calibrate=0)
    pd.testing.assert_series_equal(got.upper, want.upper, check_exact=True)
    assert 24 in got.summary["seasons"][0]["periods"]


def test_a_short_block_of_many_channels_earns_no_warning(x):
    assert rffbank.Bank(60).run(np.tile(x[:5], 10)).output.shape == (5, 60)


def test_a_bank_does_not_save_over_a_run(x, tmp_path):
    words = [ROOT / "bin/rffbank", "predict", "-", "--width=6", "--calibrate=0", "--state=state", "-o", "-", "-q"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, cwd=tmp_path) as run:
        run.stdin.write(x[0].astype("f4").tobytes())
        run.stdout.read(24)
        with pytest.raises(OSError, match="another run is using it"):
            rffbank.Bank(6).save(tmp_path / "state")


def test_threads_that_share_a_bank_take_turns(x):
    shared, alone = rffbank.Bank(6), rffbank.Bank(6)
    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(shared.step, [x] * 8))
    assert {block.tobytes() for block in got} == {alone.step(x).tobytes() for _ in range(8)}


def test_a_long_path_comes_out_late_by_its_latency() -> None:
    near = np.random.default_rng(0).standard_normal(1000).astype(np.float32)
    bank = rffbank.Bank(2, "cancel", ref=0, lags=1024, sample_rate=8000)
    assert bank.latency == 255
    out = bank.step(np.c_[np.zeros(1000), near])
    np.testing.assert_array_equal(out[255:, 0], near[:-255])
