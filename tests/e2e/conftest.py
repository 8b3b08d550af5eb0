"""What holds for all tests."""
import functools
import re
import signal

import pytest

RECORDS = re.compile(r"\b(recording|rotating|heap_profile|lttng_daemon|real_programs|stacks) import")


@functools.cache
def records(path):
    return RECORDS.search(path.read_text(encoding="utf-8"))


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the programs that the tests send it to."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    """Marks the tests that record, which scripts/run-tests keeps from running beside each other."""
    if records(item.path):
        item.add_marker(pytest.mark.records)
