#!/usr/bin/env python3
"""Times scangen, a plain copy and NVIDIA's CUB in one run, and prints a Markdown table."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Work:
    statement: str
    length: int
    # The name of the same work in cub.cu, if it is there.
    cub: str | None = None


SUM = "scan inclusive sum over u32"
WORKS = [
    Work(SUM, 2**28, "sum_u32"),
    Work(SUM, 2**28 - 1, "sum_u32"),
    Work("scan inclusive sum over f32", 2**28, "sum_f32"),
    Work("scan inclusive max over vec3<f32> packed", 2**26, "max_float3"),
    Work("scan inclusive compose over vec2<u32>", 2**27, "affine"),
    Work("scan inclusive multiply over vec4<u32>", 2**26, "matrix"),
    Work("reduce sum over u32", 2**28, "reduce_u32"),
    Work(f"{SUM} strategy shared", 2**28, "sum_u32"),
    Work(f"{SUM} algorithm multipass", 2**28, "sum_u32"),
    Work("scan inclusive sum over f32 deterministic", 2**28),
    Work(f"{SUM} segmented", 2**28),
    Work(f"{SUM} rows", 2**28),
    Work("reduce sum over u32 rows", 2**28),
    Work(SUM, 2**24, "sum_u32"),
    Work(SUM, 2**20, "sum_u32"),
    Work(SUM, 2**16, "sum_u32"),
]


def output(command: list[str]) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"error: {command[0]} failed with status {result.returncode}")
    return result.stdout


def time_cub(works: list[Work], includes: list[Path]) -> tuple[str, dict[tuple[str, int], float]]:
    """CUB's version, and its seconds for each name and length."""
    distinct = list(dict.fromkeys((work.cub, work.length) for work in works if work.cub))
    with tempfile.TemporaryDirectory() as folder:
        binary = str(Path(folder) / "cub")
        flags = ["-O3", "-std=c++17", "-arch=native", *(f"-I{path}" for path in includes)]
        output(["nvcc", *flags, str(HERE / "cub.cu"), "-o", binary])
        version, *lines = output([binary, *(str(part) for pair in distinct for part in pair)]).split()
    return version, dict(zip(distinct, map(float, lines), strict=True))


def show_length(length: int) -> str:
    power = (length - 1).bit_length()
    return f"2^{power}" + (f" − {2**power - length}" if length != 2**power else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scangen", help="a built scangen binary [default: cargo run --release]")
    parser.add_argument("--cub", type=Path, help="headers of a second CUB; each row takes the faster")
    parser.add_argument("--only", default="", help="only the rows whose statement contains this")
    arguments = parser.parse_args()
    if shutil.which("nvcc") is None:
        sys.exit("error: nvcc isn't on PATH; without it, `scangen bench` still times against a copy")
    cargo = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(HERE.parent / "Cargo.toml"), "--"]
    scangen = [arguments.scangen] if arguments.scangen else cargo
    works = [work for work in WORKS if arguments.only in work.statement]

    cubs = [time_cub(works, includes) for includes in [[], *([[arguments.cub]] if arguments.cub else [])]]
    print("| Statement | Length | scangen (µs) | Copy (µs) | CUB (µs) | Of a copy | Against CUB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    operators = (HERE / "operators.scan").read_text(encoding="utf-8")
    devices = set()
    for work in works:
        bench = ["bench", "-e", operators + work.statement, "--len", str(work.length), "--device", "NVIDIA", "--json"]
        report = json.loads(output([*scangen, *bench]))
        devices.add(f"{report['device']}, driver {report['driver']}")
        (row,) = report["results"]
        cub = min(seconds[work.cub, work.length] for _, seconds in cubs) if work.cub else None
        times = " | ".join(f"{it * 1e6:.1f}" if it else "" for it in (row["seconds"], row["copy_seconds"], cub))
        ratios = f"{row['share_of_copy']:.3f} | " + (f"{cub / row['seconds']:.2f}×" if cub else "")
        print(f"| `{work.statement}` | {show_length(work.length)} | {times} | {ratios} |", flush=True)
    print(f"\n{', '.join(devices)}. CUB {' and '.join(version for version, _ in cubs)}.")


if __name__ == "__main__":
    main()
