"""MNE's Raw. As with MNE's own filters, the result keeps the channels that the job did not work on."""

from typing import Any

import mne
import numpy as np

from .._samples import Array, Input, Output
from .kind import Kind, as_table, labels_of


class Raw(Kind):
    holds_annotations = True

    def __init__(self, x: Any) -> None:
        self._raw = x
        types = x.get_channel_types()
        units = mne.defaults.DEFAULTS["si_units"]
        self.input = Input(
            as_table(x.get_data(verbose=False).T),
            labels=x.ch_names,
            units=[units.get(kind, "") for kind in types],
            rate=float(x.info["sfreq"]),
            triggers=[column for column, kind in enumerate(types) if kind == "stim"],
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

    def annotate(self, wrapped: Any, stretches: Array) -> None:
        if len(stretches) == 0:
            return
        texts = [f"{'' if s['repaired'] else 'unrepaired '}{s['kind']} in {s['channel']}" for s in stretches]
        onsets = wrapped.first_time + stretches["row"] / self.input.rate
        channels = [[name] for name in stretches["channel"]]
        wrapped.annotations.append(onsets, stretches["samples"] / self.input.rate, texts, ch_names=channels)
