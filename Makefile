PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
# Or each of the tests' many processes would compile Oraq again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test types pytest browser

demo: $(VENV)/.cpu
	dvc repro manifest@demo
	torchrun train/main.py --shards manifests/demo.json
	dvc repro manifest@demo-active
	torchrun train/main.py --shards manifests/demo-active.json
	@for name in demo demo-active; do \
		oraq-pipeline report $$name && \
		oraq predict runs/$$name-demo/model.safetensors data/$$name/download/images/test_0000*.jpg \
			--out runs/$$name-demo/detections.jsonl --draw runs/$$name-demo/drawings || exit; \
	done

test: $(VENV)/.dev browser
	ruff check .
	ruff format --check .
	$(MAKE) --jobs 2 types pytest

types:
	mypy

# By default the files with the fewest tests come last, and those are the slowest.
pytest:
	pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The report is tested in Chromium. Without it, and without the right to install it, that test skips.
browser:
	@if ! command -v chromium >/dev/null && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	fi

$(VENV)/.cpu $(VENV)/.dev: $(VENV)/.%: pyproject.toml constraints.txt
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --upgrade pip
	$(VENV)/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$*]"
	@# On all cores, where pip uses one. Some packages ship files that are not meant to compile.
	$(VENV)/bin/python -m compileall -qq -j 0 $(VENV)/lib >/dev/null 2>&1 || true
	touch $@
