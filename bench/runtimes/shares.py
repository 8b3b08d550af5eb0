"""Spends its time in three functions as 1 : 2 : 5, twenty calls deep."""
import time


def count(words: int) -> int:
    return len({str(number * 7919 % 1000) for number in range(words)})


def light() -> int:
    return count(1000)


def medium() -> int:
    return count(2000)


def heavy() -> int:
    return count(5000)


def down(depth: int) -> int:
    return down(depth - 1) if depth else light() + medium() + heavy()


start = time.perf_counter()
for _ in range(1500):
    down(20)
print(f"seconds {time.perf_counter() - start:.4f}")
