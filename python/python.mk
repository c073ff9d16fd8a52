# The Python package. Paths are relative to the repository root, and docs/python.md explains the targets.

PYTHON_TOOLS := $(CURDIR)/.tools/python
python_tools := $(PYTHON_TOOLS)/environment.yml
# PYTHON builds the wheels. Another than the default needs pip and setuptools.
PYTHON ?= $(PYTHON_TOOLS)/bin/python
python_for_wheels := $(if $(findstring $(PYTHON_TOOLS),$(PYTHON)),$(python_tools))
build_wheel = rm -rf build $(1)/rffbank-*.whl && $(2) $(PYTHON) -m pip wheel -q --no-deps --no-build-isolation --no-index -w $(1) .

.PHONY: wheel cuda-wheel python-library lint-python test-python bench-python bench-dask

$(python_tools): python/environment.yml
	@$(call need_micromamba,the packages of python/environment.yml)
	micromamba create -q -y -p $(PYTHON_TOOLS) -f $<
	cp $< $@

wheel: $(python_for_wheels)
	$(call build_wheel,dist)

cuda-wheel: $(python_for_wheels) cuda-headers
	$(call build_wheel,dist/cuda,$(CUDA_ENV) RFFBANK_TAGS=cuda)

# The library in place, so that python/ can be imported as it is.
python-library: $(python_tools)
	$(PYTHON_TOOLS)/bin/python setup.py -q build_ext --inplace

lint-python: $(python_tools)
	$(PYTHON_TOOLS)/bin/ruff check setup.py python
	$(PYTHON_TOOLS)/bin/ruff format --check setup.py python
	$(PYTHON_TOOLS)/bin/mypy

test-python: build python-library wheel cuda-wheel sim-driver
	$(PYTHON_TOOLS)/bin/pytest -q

bench-python: build python-library
	PYTHONPATH=python $(PYTHON_TOOLS)/bin/python python/benchmarks/calls.py bin/gpubench
	PYTHONPATH=python $(PYTHON_TOOLS)/bin/python python/benchmarks/frames.py

bench-dask: python-library
	PYTHONPATH=python $(PYTHON_TOOLS)/bin/python python/benchmarks/cluster.py
