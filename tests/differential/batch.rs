//! Many functions behind one map, because compiling a shader costs more than running it.

use crate::interpret::{self, Code, Invocation};

/// The inputs for each case.
pub const SAMPLES: usize = 32;

/// Half of all input words are one of these.
const EDGES: [u32; 12] = [0, 0, 1, 2, 4, 31, 32, 65, 0x7fff_ffff, 0x8000_0000, 0x8080_8000, u32::MAX];

/// Besides `bool` and those of 32 bits. A target that has some also has those before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalars {
    Basic,
    Half,
    /// `u64` and `i64`.
    Wide,
    /// Those and `f64`.
    Double,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Exact,
    /// The result is an `f32` in the first word, or an `f64` in the next two. The error is relative, or absolute near zero.
    Within(f64),
}

#[derive(Clone)]
pub struct Case {
    /// Of a function from `x: vec4u` to a `vec4u`.
    pub body: String,
    pub comparison: Comparison,
}

#[derive(Clone)]
pub struct Batch {
    pub name: String,
    pub scalars: Scalars,
    pub declarations: String,
    pub cases: Vec<Case>,
}

impl Batch {
    /// Plain WGSL, with the function `any_case(x: vec4u, index: u32) -> vec4u`.
    pub fn wgsl(&self) -> String {
        let (mut text, mut calls) = (self.declarations.clone(), String::new());
        for (number, case) in self.cases.iter().enumerate() {
            text += &format!("\nfn case{number}(x: vec4u) -> vec4u {{\n{}\n}}\n", case.body);
            // Within a `switch`, FXC would break down on many more cases.
            calls += &format!("if index / {SAMPLES} == {number} {{ return case{number}(x); }}\n");
        }
        text + &format!("fn any_case(x: vec4u, index: u32) -> vec4u {{\n{calls}return x;\n}}\n")
    }

    /// The kernel `k` calls the map in one place only, and [`results_in`] undoes its scan.
    pub fn program(&self) -> String {
        self.wgsl() + "k = scan inclusive xor over vec4u map any_case algorithm hillis_steele workgroup 32\n"
    }

    pub fn input(&self) -> Vec<u32> {
        let mut random = fastrand::Rng::with_seed(1);
        let word = |_| {
            if random.bool() { EDGES[random.usize(..EDGES.len())] } else { random.u32(..) >> random.u32(..3).pow(4) }
        };
        (0..self.cases.len() * SAMPLES * 4).map(word).collect()
    }

    /// What the interpreter makes of the text as it was written, before any rewriting.
    pub fn expected(&self) -> Vec<u32> {
        let source = format!("enable f16, wgpu_f64;\n{}", self.wgsl());
        let parsed = naga::front::wgsl::parse_str(&source);
        let mut module = parsed.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        interpret::complete_returns(&mut module);
        let info = interpret::validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let code = Code::compile(&module, &info).unwrap();
        let function = module.functions.fetch_if(|it| it.name.as_deref() == Some("any_case")).unwrap();
        let (mut invocation, mut words) = (Invocation::new(&code), Vec::new());
        for (index, &x) in (0..).zip(self.input().as_chunks::<4>().0) {
            let result = invocation.call(function, &[&x.map(u64::from), &[index]]).unwrap();
            words.extend(result.iter().map(|&word| word as u32));
        }
        words
    }

    /// Describes the first difference in each case.
    pub fn differences(&self, found: &[u32]) -> Vec<String> {
        let (input, expected) = (self.input(), self.expected());
        assert_eq!(found.len(), expected.len());
        let describe = |(number, case): (usize, &Case)| {
            let mut samples =
                (number * SAMPLES..).take(SAMPLES).map(|at| [&input, found, &expected].map(|it| &it[at * 4..][..4]));
            let [x, found, expected] = samples.find(|[_, found, expected]| !case.comparison.holds(found, expected))?;
            Some(
                format!("case{number}({x:#x?}) is {found:#x?}, not {expected:#x?}")
                    .replace("\n    ", "")
                    .replace(",\n", "")
                    + "\n"
                    + &case.body,
            )
        };
        self.cases.iter().enumerate().filter_map(describe).collect()
    }
}

impl Case {
    /// It holds a place, so that the others keep their inputs.
    pub fn blank() -> Self {
        Self { body: "return x;".into(), comparison: Comparison::Exact }
    }
}

impl Comparison {
    fn holds(self, found: &[u32], expected: &[u32]) -> bool {
        let value = |words: &[u32]| {
            f64::from(f32::from_bits(words[0])) + f64::from_bits(u64::from(words[1]) | u64::from(words[2]) << 32)
        };
        match self {
            Self::Exact => found == expected,
            Self::Within(error) => (value(found) - value(expected)).abs() <= error * (1.0 + value(expected).abs()),
        }
    }
}

/// The map's results, from the kernel's output.
pub fn results_in(scanned: &[u32]) -> Vec<u32> {
    scanned.iter().zip([0; 4].iter().chain(scanned)).map(|(word, before)| word ^ before).collect()
}
