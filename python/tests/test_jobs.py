import html
import inspect
import json
import re
import tracemalloc

import numpy as np
import pytest
from conftest import assert_same_bits

import rffbank


@pytest.mark.parametrize(
    ("job", "keywords", "flags"),
    [
        ("predict", {"horizon": 3, "features": 32, "seed": np.int64(7)}, "--horizon 3 --features 32 --seed 7"),
        ("predict", {"channels": [4, -5], "fixed_scale": True, "lags": None}, "--channels 4,1 --fixed-scale"),
        ("predict", {"season": [24, 60], "ahead": 5}, "--season 24,60 --ahead 5"),
        ("identify", {"input": 5, "target": 4, "feedback": 2}, "--input 5 --target 4 --feedback 2"),
        ("clean", {"no_repair": False, "channels": slice(1, 4)}, "--channels 1-3"),
        ("clean", {"array": True}, "--array"),
        ("clean", {"offline": True, "threshold": 7.5}, "--offline --threshold 7.5"),
        ("cancel", {"ref": np.arange(6) == 5}, "--ref 5"),
        ("cancel", {"mains": 50, "sample_rate": 1000}, "--mains 50 --sample-rate 1000"),
        ("identify", {"input": "4-5", "target": range(2), "delay": 2}, "--input 4-5 --target 0,1 --delay 2"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*came out")
def test_a_job_gives_the_commands_bits(x, command, job, keywords, flags):
    want, _ = command(job, x, *flags.split())
    assert_same_bits(getattr(rffbank, job)(x, **keywords), want)


def test_bands_and_z_scores_are_the_commands(x, command, tmp_path):
    files = {name: tmp_path / f"{name}.npy" for name in ("lower", "upper", "deviations", "z_scores")}
    command("predict", x, "--coverage=0.9", *(f"--{name.replace('_', '-')}={path}" for name, path in files.items()))
    result = rffbank.run("predict", x, coverage=0.9, deviations=True, z_scores=True)
    for name, path in files.items():
        assert_same_bits(getattr(result, name), np.load(path))
    assert rffbank.run("predict", x, coverage=0.9, lower=False).lower is None
    with pytest.raises(TypeError, match=r"`coverage`.*rffbank\.run"):
        rffbank.predict(x, coverage=0.9)


def test_classify_gives_the_commands_labels(command):
    features = np.random.default_rng(0).standard_normal((1500, 2))
    table = np.column_stack([features, np.where(features[:, 0] > 0, 7, 3)])
    want, printed = command("classify", table, "--label", "2")
    result = rffbank.run("classify", table, label=2)
    np.testing.assert_array_equal(result.output, want)
    assert result.scores["error"][0] == printed["labels"][0]["error"] < 0.1
    assert_same_bits(
        rffbank.classify(table, label=2, scores=True), command("classify", table, "--label=2", "--scores")[0]
    )


@pytest.mark.parametrize(
    "lay_out",
    [
        np.asfortranarray,
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: np.repeat(x, 3, axis=1)[:, ::3],
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
        np.ndarray.tolist,
    ],
    ids=["fortran", "reversed", "strided", "swapped", "unaligned", "list"],
)
def test_the_layout_does_not_matter(x, lay_out):
    assert_same_bits(rffbank.predict(lay_out(x)), rffbank.predict(x))


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "i8", "f2", "f4", "f8", "longdouble"])
def test_clean_keeps_the_type_and_every_digit_of_good_samples(x, dtype):
    samples = (np.nan_to_num(x[:, :3]).astype(np.longdouble) * 10 / 3 + 12).astype(dtype)
    if dtype == "i8":
        samples = samples * (2**55 + 1)
    cleaned = rffbank.clean(samples)
    assert cleaned.dtype == samples.dtype
    assert np.argwhere(cleaned != samples).tolist() == [[700, 0], [1500, 1], [2100, 2]]


def test_one_channel_may_have_one_dimension(x):
    assert_same_bits(rffbank.clean(x[:, 0]), rffbank.clean(x)[:, 0])


def test_a_masked_sample_is_a_gap(x):
    predicted = rffbank.cancel(np.ma.masked_equal(np.nan_to_num(x, nan=99), 99), ref=5)
    assert np.argwhere(predicted.mask).tolist() == [[1800, 3], [1801, 3]]
    assert_same_bits(predicted.data, rffbank.cancel(x, ref=5))


def test_neither_input_nor_output_is_copied():
    samples = np.random.default_rng(0).standard_normal((20_000, 50), np.float32)
    rffbank.clean(samples[:10, :2])
    tracemalloc.start()
    cleaned = rffbank.clean(samples, algorithm="linear")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes / 10
    assert cleaned.flags.writeable


def test_an_array_in_memory_touches_no_disk(python, tmp_path):
    script = """
import os, pickle, tempfile, dask.array as da, numpy as np, pandas as pd, rffbank
tempfile.tempdir = os.environ["TMPDIR"]
x = np.sin(np.arange(1200)[:, None] * [0.1, 0.2])
settings = rffbank.tune("clean", x, effort=0.01, features=12)
assert rffbank.run("clean", pd.DataFrame(x), settings=settings).report.html
rffbank.clean(da.from_array(x, 1100), settings=settings).compute()
rffbank.clean(x, offline=True)
pickle.loads(pickle.dumps(rffbank.Bank(2, "clean", settings=settings))).run(x)
"""
    python(script, TMPDIR=str(tmp_path / "absent"))
    assert not list(tmp_path.iterdir())


def test_a_result_has_the_commands_scores(x, command):
    _, printed = command("predict", x)
    result = rffbank.run("predict", x)
    assert result.summary["channels"] == printed["channels"]
    assert list(result.scores["gain_db"]) == [channel["gain_db"] for channel in printed["channels"]]
    assert not result.scores["worse"].any()
    assert str(result).startswith("predict: 6 channels")
    assert any(note.startswith("backend: cpu") for note in result.notes)


@pytest.mark.parametrize("rate", [None, 256.0, 1000 / 3])
def test_events_list_what_clean_changed(x, rate):
    result = rffbank.run("clean", x, sample_rate=rate, report=False)
    rows, columns = np.nonzero(result.output != x)
    assert list(result.events["row"]) == list(rows) == [700, 1500, 1800, 1801, 2100]
    assert list(result.events["channel"]) == [f"ch{column}" for column in columns]
    np.testing.assert_array_equal(result.events["value"], x[rows, columns])
    assert result.report is None


def test_the_report_shows_in_a_notebook(x, tmp_path):
    result = rffbank.run("clean", x)
    assert "ch5" in result.report.html
    assert html.unescape(re.search('srcdoc="([^"]*)"', result._repr_html_())[1]) == result.report.html
    result.report.save(tmp_path / "saved.html")
    rffbank.clean(x, report=tmp_path / "written.html")
    assert (tmp_path / "saved.html").read_text() == (tmp_path / "written.html").read_text()


def test_a_checkpoint_passes_to_the_command(x, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = rffbank.clean(x[:1200], state="x")
    rest, _ = command("clean", x[1200:], "--state", tmp_path / "x")
    assert_same_bits(np.vstack([first, rest]), rffbank.clean(x))


def test_tuned_settings_serve_python_and_the_command(x, command, tmp_path):
    x = x[:, :2]
    settings = rffbank.tune("predict", x, effort=0.02, features=24)
    settings.save(tmp_path / "tuned.json")
    assert json.loads((tmp_path / "tuned.json").read_text()) == settings
    tuned = rffbank.predict(x, settings=settings)
    assert_same_bits(tuned, command("predict", x, "--settings", tmp_path / "tuned.json")[0])
    assert not np.array_equal(tuned, rffbank.predict(x))


@pytest.mark.parametrize("job", ["predict", "clean", "cancel", "identify", "classify"])
def test_a_signature_has_the_librarys_keywords(job):
    keywords = rffbank.keywords(job).keys()
    assert inspect.signature(getattr(rffbank, job)).parameters.keys() == {"x", "progress", *keywords}
    assert inspect.signature(rffbank.run).parameters.keys() > keywords
    assert "threshold" in inspect.signature(rffbank.Bank).parameters


def test_keywords_are_listed_with_their_help():
    assert "`ref`" in rffbank.keywords("cancel")["mains"]
    assert "effort" in rffbank.keywords("tune clean")
    assert not {"output", "delimiter"} & set(rffbank.keywords("clean"))
