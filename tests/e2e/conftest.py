"""Marks the tests that record, which scripts/run-tests keeps from running beside each other."""
import functools
import re

import pytest

RECORDS = re.compile(r"\b(recording|rotating|heap_profile|lttng_daemon|real_programs|stacks) import")


@functools.cache
def records(path):
    return RECORDS.search(path.read_text(encoding="utf-8"))


def pytest_itemcollected(item):
    if records(item.path):
        item.add_marker(pytest.mark.records)
