"""The progress bar of a long call."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A listener is told how much of a total is done, ten times a second.
Listener = Callable[[int, int], object]
Progress = bool | Listener | None

_WIDTH = 30
_QUIET_SECONDS = 1.0


@contextmanager
def listening(progress: Progress, title: str) -> Iterator[Listener | None]:
    """Gives the listener that the keyword `progress` asks for."""
    if callable(progress):
        yield progress
        return
    if not isinstance(progress, bool | None):
        raise TypeError(f"`progress` is {progress!r}; it must be True, False or a function of (done, total)")
    if progress is False or (progress is None and not _is_watched()):
        yield None
        return
    bar = _Bar(title, delay=0 if progress else _QUIET_SECONDS)
    try:
        yield bar.show
    finally:
        bar.erase()


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, title: str, delay: float) -> None:
        self._title = title
        self._start = time.monotonic()
        self._delay = delay
        self._shown = ""

    def show(self, done: int, total: int) -> None:
        seconds = time.monotonic() - self._start
        if seconds < self._delay:
            return
        share = min(done / total, 1) if total > 0 else 0
        self._shown = f"{self._title} {share:4.0%} |{'#' * int(share * _WIDTH):{_WIDTH}}| {seconds:.0f} s"
        print("\r" + self._shown, end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._shown:
            print("\r" + " " * len(self._shown) + "\r", end="", file=sys.stderr, flush=True)
