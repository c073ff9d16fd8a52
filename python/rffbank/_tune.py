"""The search for each channel's settings."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ._call import Call, spec_for
from ._keywords import IN_MEMORY, check_job
from ._kinds import is_lazy, kind_of
from ._progress import Progress, listening

# The most rows that tune reads unless it is told.
_USUAL_ROWS = 20_000


class Settings(dict[str, Any]):
    """The contents of a settings file. Give it to a job or a Bank as `settings`."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file, which `settings` and the command's --settings also take."""
        Path(path).write_text(json.dumps(self, indent=2) + "\n", encoding="utf-8")


def search(job: str, x: object, progress: Progress, flags: Mapping[str, object]) -> Settings:
    """Does what `tune` describes."""
    check_job(job)
    verb = f"tune {job}"
    samples = kind_of(x, flags).input
    spec = spec_for(verb, flags, samples)
    if is_lazy(samples.data):
        rows = int(spec["rows"]) if spec.get("rows", "").isdecimal() else _USUAL_ROWS
        samples = samples.part(slice(rows))
        samples = replace(samples, data=np.asarray(samples.data))
    with Call("run", verb, samples, spec | {"output": IN_MEMORY}) as call, listening(progress, verb) as listener:
        call.finish(listener)
        settings = Settings(json.loads(call.take_file("output")))
    call.tell()
    return settings
