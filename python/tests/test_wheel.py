"""The package as a user installs it."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT, assert_same_bits

FIVE_LINES = """
import mne, numpy as np, rffbank
x = np.load("in.npy")
raw = mne.io.RawArray(x.T, mne.create_info(6, 250, "eeg"), verbose=False)
np.save("cleaned.npy", rffbank.clean(raw).get_data().T)
print(rffbank.__file__)
"""


def install(source, folder, **options):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, "-t", folder, source], check=True, **options
    )
    return folder


def repository(folder):
    """Commits the working tree to a repository of its own."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".tools", "bin", "dist", "*.so"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
        subprocess.run(git + words, check=True)
    return folder


def wheel(folder):
    (found,) = (ROOT / folder).glob("rffbank-*-py3-none-*.whl")
    return found


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_five_lines_clean_a_raw_to_the_commands_bits(source, x, command, python, tmp_path):
    if source == "wheel":
        site = install(wheel("dist"), tmp_path / "site", env={"PATH": ""})
    else:
        site = install(f"git+{repository(tmp_path / 'source').as_uri()}", tmp_path / "site")
    want, _ = command("clean", x)
    assert python(FIVE_LINES, site) == str(site / "rffbank/__init__.py")
    assert_same_bits(np.load(tmp_path / "cleaned.npy"), want)
    assert (site / "rffbank/py.typed").exists()


def test_only_numpy_is_needed(python):
    script = """
import sys, numpy
before = set(sys.modules)
import rffbank
rffbank.run("clean", rffbank.Bank(2).step(numpy.ones((9, 2))))
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {"numpy"})
"""
    assert python(script) == "rffbank"


def test_a_cuda_wheel_uses_a_gpu_if_there_is_one(python, tmp_path):
    site = install(wheel("dist/cuda"), tmp_path / "site")
    script = """
import numpy as np, rffbank
bank = rffbank.Bank(128, threads=1)
x = np.sin(np.arange(300)[:, None] * np.linspace(0.3, 0.5, 128))
assert np.abs(bank.step(x) - x)[-1].max() < 0.05
print(bank.backend, bank.reason)
"""
    assert python(script, site, LD_LIBRARY_PATH=str(ROOT / ".tools/sim/plain")) == "gpu"
    assert python(script, site, CUDA_VISIBLE_DEVICES="").startswith("cpu ")


def test_the_header_serves_a_c_program(tmp_path):
    library = ROOT / "python/rffbank"
    flags = ["-Wall", "-Werror", f"-I{ROOT}/python/capi", f"-L{library}", "-lrffbank", "-lm", f"-Wl,-rpath,{library}"]
    subprocess.run(["cc", ROOT / "python/capi/testdata/example.c", "-o", tmp_path / "example", *flags], check=True)
    assert subprocess.check_output(tmp_path / "example", text=True) == "50.0 became -0.7\n"
