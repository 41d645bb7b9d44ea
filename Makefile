PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev,logic
BIN := $(VENV)/bin
SAMPLES := data/samples
PACKAGED := $(shell find api cli data grammar learn -type f -not -path '*/__pycache__/*' | sort)
# The editable install links each file, so it is made again whenever the list of files changes.
INSTALLED := $(VENV)/installed-$(firstword $(shell echo $(EXTRAS) $(PACKAGED) | cksum))

.PHONY: setup demo test lint clean

setup: $(INSTALLED)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[$(EXTRAS)]' --config-settings editable_mode=strict
	$(BIN)/python -m compileall -q build/__editable__*
	rm -f $(VENV)/installed-*
	touch $@

demo: setup
	$(BIN)/semparse train $(SAMPLES)/home-train.tsv -o home.model
	$(BIN)/semparse parse -m home.model --format tree "turn off the kitchen lights in twenty minutes"
	$(BIN)/semparse evaluate -m home.model $(SAMPLES)/home-test.tsv
	$(BIN)/semparse train $(SAMPLES)/arithmetic-train.tsv -g arithmetic --from denotation -o sums.model
	$(BIN)/semparse parse -m sums.model "two plus three times four"

test: setup
	$(BIN)/python -m pytest -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p semparse

clean:
	rm -rf $(VENV) build dist *.egg-info home.model sums.model
