"""Signals, threads and forks."""

import os
import signal
import threading

import numpy as np
import pytest

import rffbank

# It would take minutes, and has no memory of its own.
ENDLESS = np.broadcast_to(np.float32(1), (3_000_000, 16))
SLOW = {"features": 512, "threads": 1}


@pytest.fixture
def press_ctrl_c():
    """A process that a shell starts in the background ignores the signal, unless it asks for it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_job_and_saves_nothing(press_ctrl_c, tmp_path):
    def press(done, total):
        assert done < total or total == 0
        if done:
            press_ctrl_c()

    with pytest.raises(KeyboardInterrupt):
        rffbank.predict(ENDLESS, state=tmp_path / "state", progress=press, **SLOW)
    assert os.listdir(tmp_path) == []


def test_ctrl_c_stops_a_step_and_the_bank_goes_on(press_ctrl_c):
    bank = rffbank.Bank(16, **SLOW)

    # This thread runs during the step only if that has released the GIL.
    def press():
        while bank.samples == 0:
            threading.Event().wait(0.01)
        press_ctrl_c()

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press).start()
        bank.step(ENDLESS)
    stopped_at = bank.samples
    bank.step(ENDLESS[:3])
    assert 0 < stopped_at == bank.samples - 3 < len(ENDLESS)


def test_progress_is_shown_only_if_wanted(x, capfd):
    rffbank.clean(x)
    assert capfd.readouterr() == ("", "")
    rffbank.clean(x, progress=True)
    assert "clean 100% |####" in capfd.readouterr().err


def test_a_forked_child_works_or_is_told_to_spawn(python):
    script = """
import gc, multiprocessing, numpy as np, rffbank
x = np.sin(np.arange(100.0))

def child(*calls):
    for call in calls:
        try:
            call()
            print("works", flush=True)
        except RuntimeError as error:
            print("spawn" if "spawn" in str(error) else error, flush=True)

def fork(*calls):
    process = multiprocessing.get_context("fork").Process(target=child, args=calls)
    process.start()
    process.join()
    assert process.exitcode == 0

fork(lambda: rffbank.clean(x))
inherited = {"bank": rffbank.Bank(1), "output": rffbank.clean(x)}
with inherited["bank"]._lock:
    fork(lambda: rffbank.clean(x), lambda: rffbank.Bank(1), lambda: inherited["bank"].step(x), inherited.clear)
"""
    assert python(script).split() == ["works", "spawn", "spawn", "spawn", "works"]
