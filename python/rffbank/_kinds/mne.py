"""MNE's Raw. As with MNE's own filters, the result keeps the channels that the job did not work on."""

from typing import Any

import mne
import numpy as np

from .._samples import Array, Input, Output
from .kind import Kind, as_table, labels_of

# The types whose values are a state or a position, and no signal even in a recording that has nothing else.
_STATUS_TYPES = ("stim", "chpi", "syst", "ias", "exci")
# How annotations start where MNE's own filters start afresh. The second kind covers rows that were not recorded.
_EDGE, _SKIP = "edge", "bad_acq_skip"


class Raw(Kind):
    holds_annotations = True

    def __init__(self, x: Any) -> None:
        self._raw = x
        self._skipped = _spans(x, _SKIP)
        types = x.get_channel_types()
        units = mne.defaults.DEFAULTS["si_units"]
        data_types = _data_types(x.info)
        bad = [column for column, name in enumerate(x.ch_names) if name in x.info["bads"]]
        self.input = Input(
            as_table(x.get_data(verbose=False).T),
            labels=x.ch_names,
            units=[units.get(kind, "") for kind in types],
            rate=float(x.info["sfreq"]),
            triggers=[column for column, kind in enumerate(types) if kind == "stim"],
            auxiliary=[column for column, kind in enumerate(types) if kind not in data_types],
            bad=bad,
            types={kind: [c for c, own in enumerate(types) if own == kind and c not in bad] for kind in set(types)},
            breaks=[row for span in _spans(x, _EDGE) + self._skipped for row in (span.start, span.stop)],
        )

    def wrap(self, output: Output) -> mne.io.BaseRaw:
        if output.sources is None:
            return self._new_channels(output)
        if output.follows:
            data = np.zeros((len(self._raw.ch_names), len(output.data)))
            raw = mne.io.RawArray(data, self._raw.info, self._raw.last_samp + 1, verbose=False)
        else:
            raw = self._raw.copy().load_data(verbose=False)
        for column, values in zip(output.sources, output.data.T, strict=True):
            # A prediction of event codes is no event.
            if output.job != "predict" or column not in self.input.triggers:
                raw[column, :] = values
        for span in self._skipped if output.job in ("clean", "cancel") else ():
            raw[:, span] = self.input.data[span].T
        return raw.pick(output.sources) if output.follows else raw

    def _new_channels(self, output: Output) -> mne.io.BaseRaw:
        """Wraps labels, or targets that the input lacks."""
        data = labels_of(output, np.dtype(np.float64))
        if data.dtype.kind != "f":
            raise ValueError("the classes are words, which a Raw cannot hold; give `scores`=True, or pass a frame")
        info = mne.create_info(output.names, self._raw.info["sfreq"], "misc")
        raw = mne.io.RawArray(data.T, info, self._raw.first_samp, verbose=False)
        raw.set_meas_date(self._raw.info["meas_date"])
        marks = self._raw.annotations
        raw.annotations.append(marks.onset, marks.duration, marks.description)
        return raw

    def annotate(self, wrapped: Any, stretches: Array, bad: list[str]) -> None:
        wrapped.info["bads"] = list(dict.fromkeys(wrapped.info["bads"] + bad))
        if len(stretches) == 0:
            return
        texts = [_describe(stretch, wrapped) for stretch in stretches]
        onsets = wrapped.first_time + stretches["row"] / self.input.rate
        channels = [[name] for name in stretches["channel"]]
        wrapped.annotations.append(onsets, stretches["samples"] / self.input.rate, texts, ch_names=channels)


def _data_types(info: mne.Info) -> set[str]:
    """Returns the types that MNE's filters change. A recording with none of them is of whatever signals it has."""
    try:
        return {*info.get_channel_types(only_data_chs=True), "ref_meg"}
    except ValueError:
        return set(info.get_channel_types()).difference(_STATUS_TYPES)


def _spans(raw: Any, prefix: str) -> list[slice]:
    """Returns the rows of each annotation whose text has a prefix, in any case."""
    spans = []
    marks = raw.annotations
    for onset, duration, text in zip(marks.onset - raw.first_time, marks.duration, marks.description, strict=True):
        if text.lower().startswith(prefix):
            start, stop = raw.time_as_index([onset, onset + duration], use_rounding=True).clip(0, raw.n_times).tolist()
            spans.append(slice(start, stop))
    return spans


def _describe(stretch: Any, raw: Any) -> str:
    """Returns a stretch's annotation. One that starts with BAD has MNE drop the epochs that it touches."""
    text = f"{stretch['kind']} in {stretch['channel']}"
    if stretch["repaired"]:
        return text
    # A bad channel is left out as a whole, and should cost the others no epoch. But epochs would still hold its gaps.
    is_left_out = stretch["channel"] in raw.info["bads"] and stretch["kind"] != "gap"
    is_most_of_it = 2 * stretch["samples"] > raw.n_times
    return f"unrepaired {text}" if is_left_out or is_most_of_it else f"BAD_unrepaired {text}"
