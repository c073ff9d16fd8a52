"""Has setuptools build the Python package's shared library with Go. pyproject.toml has the rest."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError


class BuildWithGo(build_ext):  # type: ignore[misc]
    def get_ext_filename(self, fullname: str) -> str:
        return fullname.replace(".", os.sep) + ".so"

    def build_extension(self, ext: Any) -> None:
        if not shutil.which("go"):
            raise CompileError("building rffbank needs Go on the PATH, and a C compiler; a wheel needs neither")
        library = Path(self.get_ext_fullpath(ext.name))
        # Python hands over arrays, and so needs no Parquet. make cuda-wheel adds the tag cuda.
        tags = "noparquet," + os.environ.get("RFFBANK_TAGS", "")
        flags = ["-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", f"-tags={tags}", "-o", str(library)]
        subprocess.run(["go", "build", *flags, "./python/capi"], check=True, env={**os.environ, "CGO_ENABLED": "1"})
        # The documented header takes the place of the one that cgo writes.
        library.with_suffix(".h").unlink(missing_ok=True)
        shutil.copy("python/capi/rffbank.h", library.parent)


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    """The library is loaded with ctypes, and so is tied to a platform but to no version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    ext_modules=[Extension("rffbank.librffbank", sources=[])],
    cmdclass={"build_ext": BuildWithGo, "bdist_wheel": WheelForAnyPython},
)
