import io
import json
import sys

import pytest


@pytest.fixture
def live(baccarat, monkeypatch):
    def call(items, *options):
        raw = items if isinstance(items, bytes) else items.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return baccarat("live", *options)

    return call


@pytest.fixture
def states(live):
    def call(items, *options):
        result = live(items, "--json", *options)
        assert result.code == 0, result.err
        return [json.loads(line) for line in result.out.splitlines()]

    return call
