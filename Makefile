# Each target first installs what it needs and the machine lacks. CMake does the building.

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PYTHON ?= python3
MINUTES ?= 30

VENV := .venv
CUPYNUMERIC_VENV := .venv-cupynumeric
CUPY_VENV := .venv-cupy
# These go first, since most mistakes show in them.
CASES := tests/rules/test_cases.py tests/recipes/test_cases.py
SANITIZED := $(BUILD)-sanitize
# This compiles in half the time of -O2 -g. Warnings are left to the ordinary build.
SANITIZED_OPTIONS := -DNUMLIFT_SANITIZE=ON -DNUMLIFT_WERROR=OFF \
  -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -g1 -DNDEBUG"
# Those that give the C code its most varied input, which keeps CI short. `tests` is all of them.
SANITIZED_TESTS ?= $(CASES) tests/check/test_reports.py tests/recipes/test_import.py \
  $(addprefix tests/cli/test_,arguments.py files.py settings.py summary.py) \
  tests/verify/test_reports.py::test_html tests/verify/test_kernels.py \
  tests/run/test_writes.py::test_every_route_is_private_and_compared
C_FILES = $(shell find assess base bench cli driver kernels recipes rewrite tests verify -name '*.[ch]' | sort)

# Only a new build folder takes its generator from here.
export CMAKE_GENERATOR ?= Ninja

.PHONY: all build venv demo test test-cupynumeric cupy-venv test-cupy bench sanitize lint format clean
.PHONY: cuda test-cuda test-gpu test-install deps fuzz lint-quick lint-tidy
.NOTPARALLEL:

all: build

define build_in
	cmake -S . -B $(1) --log-level=WARNING -DNUMLIFT_WERROR=$(WERROR) \
	  -DNUMLIFT_DEPS_DIR="$(abspath $(BUILD))/deps" $(2)
	cmake --build $(1) --parallel $(JOBS)
endef

define pytest_in
	NUMLIFT="$(abspath $(1))/numlift" $(VENV)/bin/pytest -q -n $(JOBS) --maxprocesses 8 \
	  --ignore tests/cupynumeric --ignore tests/cupy $(2)
endef

define test_in
	PATH="$(abspath $(VENV))/bin:$$PATH" \
	  ctest --test-dir $(1) --output-on-failure --no-tests=error --parallel $(JOBS)
	$(call pytest_in,$(1),$(2))
endef

build:
	@scripts/install-packages build
	$(call build_in,$(BUILD))

venv:
	@PYTHON="$(PYTHON)" scripts/install-packages python
	@PYTHON="$(PYTHON)" scripts/make-venv $(VENV)

demo: build venv
	@PATH="$(abspath $(BUILD)):$(abspath $(VENV))/bin:$$PATH" scripts/demo

test: build venv
	@scripts/install-packages test
	$(call test_in,$(BUILD),--exitfirst $(CASES))
	$(call pytest_in,$(BUILD),$(addprefix --ignore=,$(CASES)))

test-cupynumeric: build venv
	@scripts/install-packages test
	@PYTHON="$(PYTHON)" scripts/make-cupynumeric-venv $(CUPYNUMERIC_VENV)
	NUMLIFT="$(abspath $(BUILD))/numlift" $(VENV)/bin/pytest -q -n $(JOBS) --maxprocesses 4 \
	  tests/cupynumeric

cupy-venv:
	@PYTHON="$(PYTHON)" scripts/install-packages python
	@scripts/install-packages cupy
	@PYTHON="$(PYTHON)" scripts/make-cupy-venv $(CUPY_VENV)

test-cupy: build venv cupy-venv
	NUMLIFT="$(abspath $(BUILD))/numlift" $(VENV)/bin/pytest -q -n $(JOBS) --maxprocesses 8 tests/cupy

cuda: venv
	@scripts/install-packages build
	@scripts/install-cuda $(VENV)/bin/python $(BUILD)/deps/cuda
	$(call build_in,$(BUILD),-DNUMLIFT_CUDA=ON)

test-cuda: cuda cupy-venv
	cmake --build $(BUILD) --parallel $(JOBS) --target simulated_cuda
	$(CUPY_VENV)/bin/python tests/gpu/run.py simulator $(BUILD)

# The one target that installs nothing: a machine with a GPU is often offline.
test-gpu:
	@PYTHON="$(PYTHON)" scripts/test-gpu $(BUILD)-gpu

deps:
	cmake -S . -B $(BUILD)/gather --log-level=WARNING -DNUMLIFT_GATHER=all \
	  -DNUMLIFT_DEPS_DIR="$(abspath $(BUILD))/deps"
	$(PYTHON) -m pip install --quiet --upgrade --target deps/python pytest

test-install: build venv
	@scripts/install-packages install
	NUMLIFT="$(abspath $(BUILD))/numlift" $(VENV)/bin/pytest -q tests/install

bench: build venv
	cmake --build $(BUILD) --target bench_compare
	$(VENV)/bin/python bench/compare/kernel.py $(BUILD)/libbench_compare.so
	PATH="$(abspath $(BUILD)):$$PATH" $(VENV)/bin/python bench/compare/overhead.py
	$(VENV)/bin/python bench/reproducibility/rates.py

sanitize: build venv
	@scripts/install-packages test
	$(call build_in,$(SANITIZED),$(SANITIZED_OPTIONS))
	$(call test_in,$(SANITIZED),$(SANITIZED_TESTS))

fuzz: build venv
	@scripts/install-packages fuzz
	$(VENV)/bin/python -m tests.fuzz.run --build $(BUILD) --minutes $(MINUTES)

lint: lint-quick lint-tidy

lint-quick: venv
	@scripts/install-packages lint
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)

lint-tidy: build
	@scripts/install-packages lint
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | \
	  xargs -P $(JOBS) -n 1 scripts/tidy $(BUILD)

format: venv
	@scripts/install-packages lint
	$(VENV)/bin/ruff format
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD) $(SANITIZED) $(BUILD)-gpu deps
