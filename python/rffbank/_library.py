"""Loads the shared library, which rffbank.h documents, and keeps a forked child out of it."""

import ctypes
import functools
import json
import os
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Each function's result, and then its arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "rffbank_flags": (c_void_p,),
    "rffbank_new": (c_uint64, c_char_p, c_void_p, c_size_t, c_size_t),
    "rffbank_lend": (None, c_uint64, c_char_p, c_void_p, c_size_t),
    "rffbank_wait": (c_int, c_uint64, c_int, POINTER(c_int64), POINTER(c_int64)),
    "rffbank_reply": (c_void_p, c_uint64),
    "rffbank_take": (c_void_p, c_uint64, c_char_p),
    "rffbank_step": (c_void_p, c_uint64, c_void_p, c_size_t, c_void_p, c_size_t, c_int, POINTER(c_int64)),
    "rffbank_save": (c_void_p, c_uint64, c_char_p),
    "rffbank_release": (None, c_uint64),
    "rffbank_free": (None, c_void_p),
}

# The process in which the Go runtime was started. That waits for the first call, so a child that is forked
# after a bare import can start its own.
_owner: int | None = None


def is_forked() -> bool:
    """Whether this process was forked from one that had started the Go runtime."""
    return _owner not in (None, os.getpid())


def library() -> ctypes.CDLL:
    """Returns the library, whose functions release the GIL."""
    global _owner
    if is_forked():
        raise RuntimeError(
            "rffbank cannot run in a process that was forked after its parent had used it, since the Go runtime does "
            'not survive a fork; start processes with spawn, as in multiprocessing.get_context("spawn")'
        )
    _owner = os.getpid()
    return _load()


@functools.cache
def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).with_name("librffbank.so")))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype = result
        function.argtypes = arguments
    return loaded


def take_json(address: int) -> Json:
    """Parses and frees text that the library has returned."""
    try:
        parsed: Json = json.loads(ctypes.string_at(address))
        return parsed
    finally:
        library().rffbank_free(address)


class Memory:
    """Samples that the library has handed over. NumPy views them in place, and they are freed with the last view."""

    def __init__(self, address: int, shape: tuple[int, int], dtype: str) -> None:
        self.__array_interface__ = {"version": 3, "data": (address, False), "shape": shape, "typestr": dtype}
        self._free = functools.partial(library().rffbank_free, address)

    def __del__(self) -> None:
        self._free()
