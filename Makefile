PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# The demo has a server of its own, so its synthetic rows never reach your graph.
DEMO := env -u NEO4J_URI CDA_HOME="$(CURDIR)/.demo" $(BIN)/cda

.PHONY: install demo demo-stop test lint benchmark

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

demo: $(INSTALLED)
	$(DEMO) ingest examples/synthetic_entries.tsv examples/synthetic_mirnas.tsv
	$(DEMO) train --metapaths all
	$(DEMO) predict --disease "Synthetic amber disease 1" --top 10
	$(DEMO) db browser
	@echo "All of this data is synthetic. 'make demo-stop' stops the demo's server."

demo-stop: $(INSTALLED)
	$(DEMO) db stop

test: $(INSTALLED)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks
