# What the checks of the Python package and of peers/ need. make fetches it into .tools/python.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - setuptools
  - numpy
  - pandas
  - xarray
  - mne-base
  - dask-core
  - distributed
  - zarr
  - pytest
  - ruff=0.16
  - mypy=1.20
