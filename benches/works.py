"""The rows of the benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    # It may also be the path of a program.
    statement: str
    length: int
    # The name of the same work in cub.cu, if it is there.
    cub: str | None = None
    few_keys: bool = False
    # The elements in a row, or in a part on average.
    width: int | None = None
    shape: str | None = None
    # The name of the same work in torch_peer.py.
    torch: str | None = None
    # A further option of `scangen bench`.
    flag: str | None = None

    def options(self) -> list[str]:
        given = {"--len": self.length, "--width": self.width, "--shape": self.shape}
        flags = ["--few-keys"] * self.few_keys + ([self.flag] if self.flag else [])
        return [f"{name}={value}" for name, value in given.items() if value] + flags

    def label(self) -> str:
        notes = [self.few_keys and "16 keys", self.width and f"{self.shape or 'width'} {self.width:,}", self.flag]
        return ", ".join([f"`{self.statement}`", *(note for note in notes if isinstance(note, str))])


SUM = "scan inclusive sum over u32"
SORT = "sort radix over u32"
KEYED = [
    (SORT, 2**26, "keys"),
    (f"{SORT} with u32", 2**26, "pairs"),
    ("sort counting over u32 range 0..256", 2**26, "bytes"),
]
FUNCTION = "scan exclusive sum over u32 within workgroup 256"
RUNS = [
    ("unique over u32", "unique"),
    ("unique over u32 lengths", "run_lengths"),
    ("reduce sum over u32 by key u32", "reduce_by_key"),
    (f"{SUM} by key u32", "scan_by_key"),
]
BY_OFFSETS = "reduce sum over u32 by offsets"
PLANES = [(2**26, 8192), (2**26, 64), (2**26, 2**20), (1080 * 1920, 1920)]
EXPAND = "expand itself over u32"
ELEMENTS = [("vec2<f32>", 26), ("vec3<u32>", 25), ("vec3<u32> packed", 25), ("vec4<f32>", 25), ("f16", 27)]
ELEMENTS += [("u64", 26), ("f64", 26), ("vec4<f64>", 24)]
MATRICES = "transform over mat4x4<f32>"
STRUCTS = ["summarise over Summary", "enclose over Bounds", "multiply_rows over Rows"]
HEADLINE = "scan inclusive max over vec3<f32> workgroup 256"
COMPOSE = "scan inclusive compose over vec2<u32>"
REDUCE = "reduce sum over u32"
SELECT = "select is_odd over u32"
HISTOGRAM = "histogram over u32 range 0..256"
EXAMPLES = "argmax biquad bounding_box brackets log_sum_exp mean_variance moving_average transforms"
PAIRS = f"{SORT} with u32"
ROW_SORT = "sort radix over f32 rows with index numeric"
TOPS = [(64, 2**17, None), (64, 2**23, 2**17), (1024, 2**17, None), (1024, 2**24, None), (8, 2**24, 256)]

# Each is a table, under this heading.
SECTIONS = {
    "Long scans and reductions": [
        Work(SUM, 2**28, "sum_u32"),
        Work(SUM, 2**28 - 1, "sum_u32"),
        Work("scan inclusive sum over f32", 2**28, "sum_f32"),
        Work("scan inclusive max over vec3<f32> packed", 2**26, "max_float3"),
        Work(HEADLINE, 2**26),
        Work(COMPOSE, 2**27, "affine"),
        Work("scan inclusive multiply over vec4<u32>", 2**26, "matrix"),
        Work(REDUCE, 2**28, "reduce_u32"),
        Work(f"{SUM} strategy shared", 2**28, "sum_u32"),
        *(Work(f"{SUM} algorithm {name}", 2**28, "sum_u32") for name in ("multipass", "blelloch", "hillis_steele")),
        Work("scan inclusive sum over f32 deterministic", 2**28),
    ],
    "Everyday lengths": [
        *(Work(SUM, 2**power, "sum_u32") for power in (10, 16, 20, 22, 24)),
        *(Work(REDUCE, 2**power, "reduce_u32") for power in (10, 16, 20, 22, 24)),
        *(Work(SELECT, 2**power, "select") for power in (10, 16, 20, 22, 24)),
        *(Work(PAIRS, 2**power, "pairs") for power in (10, 13, 16, 20, 22)),
        *(Work(SORT, 2**power, "keys") for power in (16, 20)),
        *(Work(f"examples/{name}.scan", 2**22) for name in EXAMPLES.split()),
    ],
    "Other elements": [
        *(Work(f"scan inclusive sum over {element}", 2**power) for element, power in ELEMENTS),
        *(Work(f"{verb} {MATRICES}", 2**22) for verb in ("scan inclusive", "reduce")),
        *(Work(f"scan inclusive {struct}", 2**23) for struct in STRUCTS),
    ],
    "Selections and histograms": [
        Work(SELECT, 2**28, "select"),
        Work(f"{SELECT} rest", 2**26, "partition"),
        *(Work(HISTOGRAM, 2**28, "histogram" + "_few" * few, few) for few in (False, True)),
        *(Work("histogram over u32 range 0..65536", 2**26, few_keys=few) for few in (False, True)),
    ],
    "Sources and sinks": [
        Work(SUM, 2**26, "sum_u32"),
        Work(f"{SUM} map scrambled finish scrambled init buffer total", 2**26),
        Work(f"{SUM} map times_other", 2**26),
        Work(f"{SUM} finish times_other", 2**26),
        Work(f"{REDUCE} map times_other", 2**26),
        Work(SELECT, 2**26, "select"),
        Work(f"{SELECT} finish scrambled needed dispatch 64", 2**26),
        Work(HISTOGRAM, 2**26),
        Work(f"{HISTOGRAM} map top_byte weight times_other", 2**26),
        Work(f"{SORT} map scrambled", 2**26),
    ],
    "Parts": [
        Work(f"{SUM} segmented", 2**28),
        Work(f"{SUM} rows", 2**28, width=1000),
        *(Work(f"{REDUCE} rows", 2**26, width=width) for width in (4, 1000, 2**17)),
        *(Work(statement, 2**26, cub, width=width) for statement, cub in RUNS for width in (4, 1000)),
        *(Work(BY_OFFSETS, 2**26, "reduce_by_offsets", width=width) for width in (4, 32, 256, 1000, 4096)),
        Work(BY_OFFSETS, 2**26, width=2**26),
        *(Work(BY_OFFSETS, 2**26, width=32, shape=shape) for shape in ("skewed", "gapped")),
        *(Work(f"{SUM} by offsets", 2**26, width=width) for width in (4, 1000)),
        *(Work("scan inclusive sum over f32 columns", n, width=width, torch="scan_columns") for n, width in PLANES),
        *(Work("reduce sum over f32 columns", n, width=width, torch="reduce_columns") for n, width in PLANES),
        Work(EXPAND, 2**24, width=4, shape="random", torch="expand"),
        *(Work(EXPAND, 2**24, width=4, shape=shape) for shape in ("skewed", "gapped")),
    ],
    "Sorts": [
        *(Work(statement, n, cub + "_few" * few, few) for statement, n, cub in KEYED for few in (False, True)),
        Work(f"{SORT} strategy shared", 2**26, "keys"),
        Work("sort radix over u64 with u32", 2**24, "long_pairs"),
        Work("sort counting over u32 range 0..262144 with index starts", 2**22, "grid"),
        *(Work(f"{PAIRS} by offsets", 2**24, "sort_by_offsets", width=n) for n in (4, 32, 256, 1000, 4096, 2**17)),
        Work(f"{PAIRS} by offsets", 2**24, width=1000, shape="skewed"),
        *(Work(ROW_SORT, 2**24 // n * n, width=n, torch="sort_rows") for n in (32, 256, 1000, 4096, 2**17)),
        *(
            Work(f"top {k} over f32 numeric with index" + " rows" * bool(width), n, width=width, torch=f"top_{k}")
            for k, n, width in TOPS
        ),
    ],
    "Unity's forms, and fallbacks": [
        Work(SUM, 2**26, "sum_u32", flag="--unity"),
        Work(PAIRS, 2**26, "pairs", flag="--unity"),
        Work(SUM, 2**26, flag="--force-fallback"),
        Work(COMPOSE, 2**27, flag="--force-fallback"),
        *(Work(statement, 2**26, flag="--force-fallback") for statement in (SORT, PAIRS)),
    ],
    "Workgroup functions": [Work(f"{FUNCTION} strategy {strategy}", 2**20) for strategy in ("wave", "shared")],
}

# These get a row in the table of start-up costs.
STARTED = ["scan exclusive sum over u32", HEADLINE, PAIRS, "reduce sum over f32", f"scan inclusive {MATRICES}"]
