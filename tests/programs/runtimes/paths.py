"""Spends equal CPU time at the end of several kinds of call path, and prints each as Python's traceback has it.

Usage: paths.py SECONDS_EACH. Each line of output is the time, and a list of [name, line] pairs, outermost first.
"""
import asyncio
import ctypes
import json
import os
import sys
import threading
import time

SECONDS = float(sys.argv[1])


def spin():
    frame, path = sys._getframe(1), []
    while frame:
        path.append([getattr(frame.f_code, "co_qualname", frame.f_code.co_name), frame.f_lineno])
        frame = frame.f_back
    os.write(1, json.dumps([time.time(), path[::-1]]).encode() + b"\n")
    end, total = time.thread_time() + SECONDS, 0
    while time.thread_time() < end:
        for number in range(5000):
            total += number * number  # the hot line
    return total


def down(depth):
    return down(depth - 1) if depth else spin()


class Parser:
    def __init__(self):
        spin()

    @staticmethod
    def feed():
        def größe():
            return [spin() for _ in range(1)]
        return größe()


def produce():
    yield spin()


def delegate():
    yield from produce()


async def leaf_task():
    await asyncio.sleep(0)
    spin()


async def outer_task():
    await leaf_task()


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(left, right):
    spin()
    return 0


def sort_in_c():
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, compare)


def in_child():
    if os.fork() == 0:
        spin()
        os._exit(0)
    os.wait()


def main():
    down(3)
    down(300)
    Parser().feed()
    list(delegate())
    sorted([1], key=lambda _: spin())
    asyncio.run(outer_task())
    sort_in_c()
    in_child()
    threads = [threading.Thread(target=down, args=(depth,)) for depth in (1, 2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


main()
print(json.dumps([time.time(), []]), flush=True)
sys.stdin.read()
