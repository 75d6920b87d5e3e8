PYTHON_VERSION ?= $(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
PIP_FLAGS := --quiet --only-binary :all: --constraint constraints.txt
UV := .venv-uv/bin/uv
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
GENERATED ?= protos

.PHONY: demo test lint protos system-packages

demo: $(VENV)/installed
	$(BIN)/firstcheck demo

# The tests start hundreds of processes, and some settings keep Python from saving compiled code.
test: $(VENV)/installed-dev system-packages
	$(BIN)/python -m compileall -q protos index_builder services clients
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 4 --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/buf lint protos
	$(BIN)/lint-imports --no-cache
	fresh=$$(mktemp -d) && $(MAKE) -s protos GENERATED=$$fresh && \
	for file in $$(cd $$fresh && find . -type f); do diff $$fresh/$$file protos/$$file || exit; done

protos: $(VENV)/installed-dev
	$(BIN)/python -m grpc_tools.protoc -Iprotos --plugin=protoc-gen-mypy=$(BIN)/protoc-gen-mypy \
		--python_out=$(GENERATED) --grpc_python_out=$(GENERATED) --mypy_out=quiet:$(GENERATED) \
		protos/firstcheck/v1/*.proto

system-packages:
	@command -v redis-server >/dev/null || { \
		echo "The tests need redis-server, which is missing. Installing it."; \
		if command -v apt-get >/dev/null; then \
			$(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq redis-server; \
		elif command -v dnf >/dev/null; then $(SUDO) dnf install -y redis; \
		elif command -v brew >/dev/null; then brew install redis; \
		else echo "Found no apt-get, dnf or brew. Install Redis, and run this again."; exit 1; fi; }

# Any Python will do for this. It starts elsewhere, since pyenv would heed .python-version here.
$(UV):
	cd / && python3 -m venv --clear "$(CURDIR)/.venv-uv"
	.venv-uv/bin/pip install $(PIP_FLAGS) uv

# An environment of another version, or none, is always out of date.
ifeq ($(filter $(PYTHON_VERSION).%,$(shell $(BIN)/python --version 2>/dev/null)),)
.PHONY: $(VENV)/pyvenv.cfg
endif
$(VENV)/pyvenv.cfg: | $(UV)
	@$(UV) venv --clear --no-project --python $(PYTHON_VERSION) $(VENV) >.venv-uv/log 2>&1 || { \
		echo "Cannot find or fetch Python $(PYTHON_VERSION) for $(VENV) (see .venv-uv/log). Install it, and run this again." >&2; \
		exit 1; }

$(BIN)/pip: $(VENV)/pyvenv.cfg
	$(BIN)/python -m ensurepip --default-pip >/dev/null
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt $(BIN)/pip
	$(BIN)/pip install $(PIP_FLAGS) --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt $(BIN)/pip
	$(BIN)/pip install $(PIP_FLAGS) --editable ".[dev]"
	touch $@ $(VENV)/installed
