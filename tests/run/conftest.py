import json

import pytest

from tests.run.machines import LEVELS, Machine
from tests.verify.conftest import pair, repo, scratch

__all__ = ["pair", "repo", "scratch"]


@pytest.fixture
def on(numlift):
    """Gives a function that runs `verify` at a level, or on a machine, and returns its JSON."""

    def bind(machine):
        machine = LEVELS[machine] if isinstance(machine, str) else machine
        machine.require()

        def verify(*arguments, **keywords):
            options = "--format=json", "--no-noise", *machine.options
            done = numlift("verify", *options, *arguments, under=machine.under, **keywords)
            return {"result": None, **json.loads(done.stdout)}

        return verify

    return bind


@pytest.fixture(params=LEVELS)
def level(request) -> Machine:
    LEVELS[request.param].require()
    return LEVELS[request.param]


@pytest.fixture
def verify(on, level):
    """Runs `verify` at each level in turn."""
    return on(level)
