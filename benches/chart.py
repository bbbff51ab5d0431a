#!/usr/bin/env python3
"""Draws the README's chart, as SVG, from the tables that compare.py prints. It reads standard input."""

import re
import sys

# Each line's statement, label and colour.
SHOWN = [
    ("`scan inclusive sum over u32`", "Scan", "#0072b2"),
    ("`reduce sum over u32`", "Reduce", "#009e73"),
    ("`select is_odd over u32`", "Select", "#cc79a7"),
    ("`sort radix over u32 with u32`", "Sort of pairs", "#d55e00"),
]
POWERS = range(10, 29, 2)
LEFT, RIGHT, TOP, BOTTOM = 55, 620, 70, 320


def ratios(rows: list[list[str]], statement: str) -> dict[int, float]:
    """The speed against CUB at each power of two."""
    lengths = ((re.fullmatch(r"2\^(\d+)", row[1]), row[-1]) for row in rows if row[0] == statement)
    found = {int(length[1]): float(ratio.removesuffix("×")) for length, ratio in lengths if length and ratio}
    if len(found) < 2:
        sys.exit(f"error: the tables have {statement} at fewer than two lengths")
    return dict(sorted(found.items()))


def main() -> None:
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin if line.startswith("| `")]
    lines = [(label, colour, ratios(rows, statement)) for statement, label, colour in SHOWN]
    quarters = int(4 * max(max(line.values()) for _, _, line in lines)) + 1

    def x(power: int) -> int:
        return LEFT + round((RIGHT - LEFT) * (power - POWERS[0]) / (POWERS[-1] - POWERS[0]))

    def y(ratio: float) -> int:
        return BOTTOM - round((BOTTOM - TOP) * ratio * 4 / quarters)

    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {RIGHT + 25} {BOTTOM + 48}" width="{RIGHT + 25}"')
    print('     font-family="sans-serif" font-size="13">')
    print('<rect width="100%" height="100%" fill="white"/>')
    print('<text x="10" y="20" font-weight="bold">Speed against CUB on an H100, for u32s. Higher is faster.</text>')
    print(f'<rect x="{LEFT}" y="{y(1)}" width="{RIGHT - LEFT}" height="{BOTTOM - y(1)}" fill="#f2f2f2"/>')
    print(f'<text x="{LEFT + 8}" y="{BOTTOM - 8}" fill="#666">CUB is faster here</text>')
    for ratio in (quarter / 4 for quarter in range(quarters + 1)):
        print(f'<path d="M{LEFT} {y(ratio)}H{RIGHT}" stroke="{"black" if ratio == 1 else "#ddd"}"/>')
        print(f'<text x="{LEFT - 8}" y="{y(ratio) + 4}" text-anchor="end">{ratio:g}×</text>')
    for power in POWERS:
        print(f'<text x="{x(power)}" y="{BOTTOM + 20}" text-anchor="middle">2^{power}</text>')
    print(f'<text x="{(LEFT + RIGHT) // 2}" y="{BOTTOM + 40}" text-anchor="middle">Elements</text>')
    for number, (label, colour, line) in enumerate(lines):
        points = " ".join(f"{x(power)},{y(ratio)}" for power, ratio in line.items())
        print(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for centre_x, centre_y in [(LEFT + 110 * number, 44), *((x(power), y(ratio)) for power, ratio in line.items())]:
            print(f'<circle cx="{centre_x}" cy="{centre_y}" r="4" fill="{colour}"/>')
        print(f'<text x="{LEFT + 110 * number + 10}" y="48">{label}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
