PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: demo test browser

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
	mypy
	pytest --numprocesses 2 --dist loadfile

# The report is tested in Chromium. Without it, and without the right to install it, that test skips.
browser:
	@if ! command -v chromium >/dev/null && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	fi

$(VENV)/.cpu $(VENV)/.dev: $(VENV)/.%: pyproject.toml constraints.txt
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --upgrade pip
	$(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
