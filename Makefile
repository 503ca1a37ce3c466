# With a ROS 2 sourced, .venv is built on top of it. With none, it gets the locked ROS wheels.
PYTHON ?= python3
VENV ?= .venv
SCORECARD_VENV ?= .venv-scorecard
SEED ?= 0

ifdef ROS_DISTRO
BASE := $(VENV)/on-$(ROS_DISTRO)
else
BASE := $(VENV)/on-wheels
endif

# The wheels' start-up hook leaves this behind, and it breaks the Python of any other venv.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# Compiling every module takes longer than the demo, which compiles what it uses.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile

.PHONY: demo faults test lint scorecard scorecard-quick venv

demo: $(BASE)  ## Learn the ball chase over real ROS 2 topics.
	$(VENV)/bin/clrl run chase

test: venv  ## Run every test.
	$(VENV)/bin/python -m pytest

faults: venv  ## Run the fault script at full length.
	$(VENV)/bin/python -m pytest test/faults --full --fault-seed $(SEED) --capture no --verbose

lint: venv  ## Check style, types and layers.
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

scorecard: $(SCORECARD_VENV)/ready  ## Run what is missing or out of date, and rewrite the docs' tables.
	$(SCORECARD_VENV)/bin/python -m benchmarks.scorecard $(ARGS)

scorecard-quick: $(SCORECARD_VENV)/ready  ## The default learner on a few rows, in under 5 minutes.
	$(SCORECARD_VENV)/bin/python -m benchmarks.scorecard --quick $(ARGS)

$(SCORECARD_VENV)/ready: setup.py benchmarks/scorecard/requirements.txt
	$(PYTHON) -m venv $(SCORECARD_VENV)
	$(SCORECARD_VENV)/bin/python -m pip install --quiet --editable '.[go2]' -r benchmarks/scorecard/requirements.txt
	touch $@

venv: $(VENV)/with-extras  ## Build .venv with every extra.

$(BASE): setup.py ros-wheels.lock
ifdef ROS_DISTRO
	$(PYTHON) -m venv --system-site-packages $(if $(wildcard $(VENV)/on-wheels),--clear) $(VENV)
	$(INSTALL) --editable .
else
	$(PYTHON) -m venv $(VENV)
	rm -f $(VENV)/on-*
	$(INSTALL) --editable '.[ros]'
endif
	touch $@

$(VENV)/with-extras: $(BASE)
	$(INSTALL) --editable '.[bags,dask,gym,hexapod,lint,test]'
	$(VENV)/bin/python -m compileall -qq -j 0 $(VENV)/lib clrl_ros || true
	touch $@
