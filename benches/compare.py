#!/usr/bin/env python3
"""Times scangen, a plain copy and NVIDIA's CUB or PyTorch in one run, and prints Markdown tables."""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from works import SECTIONS, STARTED, Work

HERE = Path(__file__).resolve().parent

HEADING = [
    "| Statement | Length | scangen (µs) | Copy (µs) | Peer (µs) | Of a copy | Against the peer |",
    "|---|---|--:|--:|--:|--:|--:|",
]
START_UP_HEADING = ["| Statement | WGSL (kB) | Creation (ms) |", "|---|--:|--:|"]

# Shorter work is bound by launches, which a busy processor would slow. So it leaves most cores idle.
SHORTEST_SHARED = 2**24


def output(command: list[str], **variables: str) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, env=os.environ | variables)
    if result.returncode != 0:
        sys.exit(f"error: {shlex.join(command)} failed with status {result.returncode}")
    return result.stdout


def build_cub(binary: Path, headers: Path | None) -> Path:
    flags = ["-O3", "-std=c++17", "-arch=native", *([f"-I{headers}"] if headers else [])]
    output(["nvcc", *flags, str(HERE / "cub.cu"), "-o", str(binary)])
    return binary


def time_peer(peer: str, command: list[str], name: str, work: Work, turns: Path) -> tuple[str, float]:
    """The peer with its version, and its seconds."""
    version, seconds = output([*command, name, str(work.length), str(work.width or 1), str(turns)]).split()
    print(f"{peer} {version}, {work.label()}, {show_length(work.length)}: {float(seconds) * 1e6:.1f} µs", file=sys.stderr)
    return f"{peer} {version}", float(seconds)


def program_of(statement: str) -> str:
    if statement.endswith(".scan"):
        return (HERE.parent / statement).read_text(encoding="utf-8")
    return (HERE / "operators.scan").read_text(encoding="utf-8") + statement


def start_up(scangen: list[str], statement: str) -> str:
    """The row of a statement's WGSL, and of its creation for a long buffer with the driver's cache off."""
    program = program_of(statement)
    size = len(output([*scangen, "compile", "-e", program]).encode())
    command = [*scangen, "bench", "-e", program, f"--len={2**22}", "--device", "NVIDIA", "--json"]
    reports = [json.loads(output(command, __GL_SHADER_DISK_CACHE="0")) for _ in range(3)]
    seconds = statistics.median(report["results"][0]["creation_seconds"] for report in reports)
    return f"| `{statement}` | {size / 1000:.0f} | {seconds * 1000:.0f} |"


def time_scangen(scangen: list[str], work: Work, turns: Path) -> dict[str, Any]:
    options = [*work.options(), "--device", "NVIDIA", "--json", "--turns", str(turns)]
    report = json.loads(output([*scangen, "bench", "-e", program_of(work.statement), *options]))
    result: dict[str, Any] = report | report["results"][0]
    print(markdown(work, result, None), file=sys.stderr)
    return result


def markdown(work: Work, result: dict[str, Any], peer_seconds: float | None) -> str:
    seconds, peer = result["seconds"], peer_seconds or result.get("baseline_seconds")
    times = [f"{it * 1e6:.1f}" if it else "" for it in (seconds, result.get("copy_seconds"), peer)]
    share = f"{result['share_of_copy']:.3f}" if "share_of_copy" in result else ""
    ratio = f"{peer / seconds:.2f}×" if peer else ""
    return f"| {' | '.join([work.label(), show_length(work.length), *times, share, ratio])} |"


def show_length(length: int) -> str:
    power = (length - 1).bit_length()
    return {0: f"2^{power}", 1: f"2^{power} − 1"}.get(2**power - length, f"{length:,}")


def peer_key(work: Work) -> tuple[str | None, int, int | None]:
    return work.cub or work.torch, work.length, work.width


def small_pool(jobs: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(jobs // 3, 1))


def compare(works: list[Work], scangen: list[str], headers: list[Path | None], jobs: int, folder: Path) -> str:
    turns = folder / "turns"
    turns.touch()
    results: dict[Work, Future[dict[str, Any]]] = {}
    peers: dict[tuple[str | None, int, int | None], list[Future[tuple[str, float]]]] = {}
    with ThreadPoolExecutor(len(headers)) as compilers:
        binaries = [compilers.submit(build_cub, folder / f"cub{number}", it) for number, it in enumerate(headers)]
        for is_shared in (False, True):
            chosen = [work for work in works if (work.length >= SHORTEST_SHARED) == is_shared]
            with ThreadPoolExecutor(jobs) if is_shared else small_pool(jobs) as pool, small_pool(jobs) as peer_pool:
                results |= {work: pool.submit(time_scangen, scangen, work, turns) for work in chosen}
                for key, work in {peer_key(work): work for work in chosen}.items():
                    if work.cub:
                        commands = [[str(binary.result())] for binary in binaries]
                        peers[key] = [peer_pool.submit(time_peer, "CUB", it, work.cub, work, turns) for it in commands]
                    elif work.torch:
                        command = [sys.executable, str(HERE / "torch_peer.py")]
                        peers[key] = [peer_pool.submit(time_peer, "PyTorch", command, work.torch, work, turns)]
            wait(binaries)

    def row(work: Work) -> str:
        runs = peers.get(peer_key(work), [])
        return markdown(work, results[work].result(), min((run.result()[1] for run in runs), default=None))

    report, versions = results[works[0]].result(), {run.result()[0] for runs in peers.values() for run in runs}
    lines = [f"{report['device']}, driver {report['driver']}. {', '.join(sorted(versions))}".strip()]
    for title, section in SECTIONS.items():
        if rows := [row(work) for work in section if work in results]:
            lines += ["", f"## {title}", "", *HEADING, *rows]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scangen", help="a built scangen binary [default: cargo run --release]")
    parser.add_argument("--cub", type=Path, help="headers of a second CUB; each row takes the faster")
    parser.add_argument("--only", default="", help="only the rows whose statement matches this regular expression")
    parser.add_argument(
        "--jobs", type=int, default=2, help="rows at once, with up to 7 GB each, and a third as many peers [default: 2]"
    )
    arguments = parser.parse_args()
    works = [work for section in SECTIONS.values() for work in section if re.search(arguments.only, work.statement)]
    started = [statement for statement in STARTED if re.search(arguments.only, statement)]
    if not works and not started:
        sys.exit(f"error: no statement matches {arguments.only!r}")
    if shutil.which("nvcc") is None:
        sys.exit("error: nvcc isn't on PATH; without it, `scangen bench` still times against a copy")
    cargo = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(HERE.parent / "Cargo.toml"), "--"]
    scangen = [arguments.scangen] if arguments.scangen else cargo
    headers: list[Path | None] = [None, *([arguments.cub] if arguments.cub else [])]
    if works:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(works, scangen, headers, max(arguments.jobs, 1), Path(folder)), flush=True)
    if started:
        with small_pool(arguments.jobs) as pool:
            print("", "## Start-up", "", *START_UP_HEADING, *pool.map(lambda it: start_up(scangen, it), started), sep="\n")


if __name__ == "__main__":
    main()
