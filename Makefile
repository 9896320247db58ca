# Plain python3 may be newer than TensorFlow allows.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin
READY := .venv/installed
AUTHOR := .venv/installed-dev
TEST_ENV := COURSE_OFFLINE=1 NO_GCE_CHECK=true
CHECK_VERSION := course_tools/python_version.py
COLAB_PYTHON ?= python3.13
NOTEBOOK = $(or $(wildcard $(foreach start,$(LESSON) 0$(LESSON) project_$(LESSON),notebooks/$(start)_*.ipynb)), \
	$(error There is no lesson "$(LESSON)". Give a number such as 03, or a capital letter such as A))
NAME = $(basename $(notdir $(NOTEBOOK)))

.PHONY: install install-dev lab test test-colab test-pip lint notebooks outputs address wheel site \
	diagrams bench reference lock

install: $(READY)

install-dev: $(AUTHOR)

# A sound .venv is kept, whatever PYTHON is now. A half-made one is made again.
$(READY): requirements.txt pyproject.toml
	@(test -x $(BIN)/uv -o -x $(BIN)/pip && $(BIN)/python $(CHECK_VERSION) 2>/dev/null) || \
		($(PYTHON) $(CHECK_VERSION) && $(PYTHON) -m venv --clear .venv)
	@echo "Installing the course's libraries. The first time, this takes a few minutes."
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.txt -e .
	touch $@

# Linters, browsers and the site's generator, which no learner needs.
$(AUTHOR): requirements-dev.txt $(READY)
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r $<
	touch $@

lab: $(READY)
	$(BIN)/course lab $(ARGS)

lint: $(AUTHOR)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

ifdef LESSON
test: $(AUTHOR)
	$(TEST_ENV) $(BIN)/pytest --nbval-lax tests/lessons $(NOTEBOOK) -k $(NAME)
else
test: lint
	$(TEST_ENV) $(BIN)/pytest -n 2 --dist loadgroup --nbval-lax tests notebooks/*.ipynb
endif

.venv-colab/installed: tests/colab/requirements.txt | $(READY)
	$(BIN)/uv venv --quiet --clear --no-python-downloads --python $(COLAB_PYTHON) .venv-colab
	$(BIN)/uv pip install --quiet --python .venv-colab -r $<
	touch $@

test-colab: $(AUTHOR) wheel .venv-colab/installed
	$(TEST_ENV) $(BIN)/pytest -v tests/colab/lessons_in_colab.py $(if $(LESSON),-k $(NAME))

# The route that Windows takes. uv installs some locks that pip refuses.
test-pip:
	$(PYTHON) -m venv --clear .venv-pip
	.venv-pip/bin/python -m pip install --quiet -r requirements.txt .
	$(TEST_ENV) .venv-pip/bin/course doctor
	$(TEST_ENV) .venv-pip/bin/course run 00 --quick --out .venv-pip/runs

notebooks: $(READY)
	$(BIN)/python -m course_tools.authoring notebooks $(LESSON)

outputs: notebooks
	$(BIN)/python -m course_tools.authoring outputs $(LESSON)

address: $(READY)
	$(BIN)/python -m course_tools.authoring.colab
	$(BIN)/python -m course_tools.authoring notebooks

wheel: $(READY)
	$(BIN)/uv build --quiet --wheel --clear --out-dir dist

site: $(AUTHOR)
	$(BIN)/python -m course_tools.authoring.site site

diagrams: $(AUTHOR)
	$(BIN)/python -m course_tools.diagrams
	$(BIN)/python -m course_tools.diagrams.stills

bench: $(AUTHOR)
	$(BIN)/python -m benchmarks $(ARGS)

reference: $(READY)
	$(BIN)/python -m course_tools.authoring.reference $(ARGS)

LOCK = $(BIN)/uv pip compile --quiet pyproject.toml --universal --python-version 3.13 \
	--custom-compile-command "make lock" $(ARGS)

lock: $(READY)
	$(LOCK) -o requirements.txt
	$(LOCK) --all-extras --constraint requirements.txt --no-annotate -o requirements-dev.txt
