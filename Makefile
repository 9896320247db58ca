PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
TEST_ENV := COURSE_OFFLINE=1 NO_GCE_CHECK=true

.PHONY: install lab test lint notebooks outputs bench reference lock

install: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) course_utils/runtime/python_version.py
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv)
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.txt -e .
	touch $@

lab: $(READY)
	$(BIN)/course lab

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

ifdef LESSON
test: $(READY)
	$(TEST_ENV) $(BIN)/pytest --nbval-lax tests/lessons notebooks/$(LESSON)_*.ipynb -k $(LESSON)_
else
test: lint
	$(TEST_ENV) $(BIN)/pytest -n 2 --dist loadgroup --nbval-lax tests notebooks/*.ipynb
endif

notebooks: $(READY)
	$(BIN)/python -m course_utils.authoring notebooks $(LESSON)

outputs: notebooks
	$(BIN)/python -m course_utils.authoring outputs $(LESSON)

lock: $(READY)
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--custom-compile-command "make lock" -o requirements.txt
