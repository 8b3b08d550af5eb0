"""Calls and returns as fast as it can, so that reading its frames while it runs gives torn stacks."""
import sys
import time


def left_leaf(value):
    return value + 1


def right_leaf(value):
    return value - 1


def left(value):
    return left_leaf(value)


def right(value):
    return right_leaf(value)


def numbers():
    yield left(1)


def main():
    while time.process_time() < float(sys.argv[1]):
        for value in range(1000):
            left(value)
            right(value)
            max(numbers(), key=right)


main()
