#!/usr/bin/env python3
"""Times PyTorch as cub.cu times CUB, and takes the same arguments: WORK LENGTH WIDTH TURNS."""

import fcntl
import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable

# Only a machine with a GPU needs it, so the type checker mustn't look for it.
torch = importlib.import_module("torch")

Launch = Callable[[], object]


def down_columns(operation: str, length: int, width: int) -> Launch:
    plane = torch.rand(length // width, width, device="cuda")
    return lambda: getattr(plane, operation)(0)


def expand(length: int, mean: int) -> Launch:
    counts = torch.randint(2 * mean + 1, (length,), device="cuda", dtype=torch.int32)
    # With the total, it needn't wait for the GPU.
    total = int(counts.sum())
    return lambda: torch.repeat_interleave(counts, output_size=total)


def sort_rows(length: int, width: int) -> Launch:
    rows = torch.rand(length // width, width, device="cuda")
    return lambda: torch.sort(rows, stable=True)


def top(wanted: int, length: int, width: int) -> Launch:
    """A width of 1 stands for a buffer without rows."""
    rows = torch.rand(length, device="cuda").view(-1, width if width > 1 else length)
    return lambda: torch.topk(rows, wanted)


WORKS: dict[str, Callable[[int, int], Launch]] = {
    "scan_columns": lambda length, width: down_columns("cumsum", length, width),
    "reduce_columns": lambda length, width: down_columns("sum", length, width),
    "expand": expand,
    "sort_rows": sort_rows,
    **{f"top_{wanted}": functools.partial(top, wanted) for wanted in (8, 64, 1024)},
}


def median_seconds(launch: Launch) -> float:
    start = time.monotonic()
    while time.monotonic() - start < 0.4:
        launch()
        torch.cuda.synchronize()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(21)]
    for before, after in events:
        before.record()
        launch()
        after.record()
    torch.cuda.synchronize()
    return statistics.median(float(before.elapsed_time(after)) for before, after in events) * 1e-3


def main() -> None:
    work, length, width, turns = sys.argv[1:]
    launch = WORKS[work](int(length), int(width))
    torch.cuda.synchronize()
    with open(turns, encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(torch.__version__, median_seconds(launch))


if __name__ == "__main__":
    main()
