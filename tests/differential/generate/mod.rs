//! Seeded programs over all of the WGSL that users may write.

mod expressions;
pub mod forms;
mod statements;
mod types;

use std::collections::BTreeMap;

use crate::batch::{Batch, Case, Comparison, Scalars};
use forms::{EXACT, Form, INEXACT};
use types::{Scalar, Type, U32};

/// In one batch. Any three seeds in a row have every form between them.
const EXACT_CASES: usize = EXACT.len().div_ceil(3 * 4);
const INEXACT_CASES: usize = INEXACT.len().div_ceil(3);
const STATEMENT_CASES: usize = 3;

#[derive(Clone)]
struct Variable {
    name: String,
    /// How to read it.
    text: String,
    ty: Type,
    is_constant: bool,
    /// If it can be assigned to, something that only pointers into the same variable share.
    root: Option<String>,
}

struct Generator {
    random: fastrand::Rng,
    /// Some are here twice, to come up more often.
    scalars: Vec<Scalar>,
    declarations: BTreeMap<String, String>,
    scopes: Vec<Vec<Variable>>,
    names: usize,
}

pub fn batch(seed: u64, scalars: Scalars) -> Batch {
    let letters = match scalars {
        Scalars::Basic => "buif",
        Scalars::Half => "buifhhh",
        Scalars::Wide => "buifUUII",
        Scalars::Double => "buifUIdddd",
    };
    let letters = letters.chars().filter_map(|letter| Scalar::ALL.iter().find(|(known, _)| *known == letter));
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        scalars: letters.map(|&(_, scalar)| scalar).collect(),
        declarations: BTreeMap::new(),
        scopes: Vec::new(),
        names: 0,
    };
    generator.declare("bump", "fn bump(p: ptr<function, u32>) -> u32 { *p = *p * 5 + 1; return *p; }".into());
    let turn = |forms: &'static [Form], count: usize| forms.iter().cycle().skip(seed as usize % 3 * count).take(count);
    let exact: Vec<_> = turn(EXACT, EXACT_CASES * 4).collect();
    let mut cases: Vec<_> = exact.chunks(4).map(|forms| generator.exact_case(forms)).collect();
    cases.extend(turn(INEXACT, INEXACT_CASES).map(|form| generator.inexact_case(form)));
    for _ in 0..STATEMENT_CASES {
        let (name, body) = (generator.fresh("statements"), generator.body(Vec::new(), &U32, 2));
        generator.declare(&name, format!("fn {name}(x: vec4u) -> u32 {{\n{body}}}"));
        cases.push(Case { body: format!("return vec4({name}(x));"), comparison: Comparison::Exact });
    }
    let declarations = generator.declarations.into_values().collect::<Vec<_>>().join("\n");
    Batch { name: format!("seed_{seed}"), scalars, declarations, cases }
}

impl Generator {
    /// Each word of the result comes from one form.
    fn exact_case(&mut self, forms: &[&Form]) -> Case {
        let words = forms.iter().map(|form| {
            let ty = self.type_for(form);
            let value = if self.gives(form, &ty) { self.fill(form, &ty, 1) } else { self.expression(&ty, 2) };
            self.hashed(&ty, &value)
        });
        let body = format!("var calls = 0u;\nreturn vec4(\n  {});", words.collect::<Vec<_>>().join(",\n  "));
        Case { body, comparison: Comparison::Exact }
    }

    fn inexact_case(&mut self, form: &Form) -> Case {
        let ty = self.type_for(form);
        let (scalar, value) = (ty.scalar().unwrap(), self.fill(form, &ty, 0));
        let component = if ty.parts().is_empty() { String::new() } else { format!("[x.w % {}]", ty.parts().len()) };
        let words = match scalar {
            Scalar::F64 => "0, u32(bitcast<u64>(v)), u32(bitcast<u64>(v) >> 32), 0",
            _ => "bitcast<u32>(f32(v)), 0, 0, 0",
        };
        let body = format!("var calls = 0u; let v = (-{value}){component};\nreturn vec4({words});");
        let tolerance = match scalar {
            Scalar::F16 => 5e-2,
            Scalar::F32 => 1e-3,
            _ => 1e-11,
        };
        Case { body, comparison: Comparison::Within(tolerance) }
    }

    /// The form's own type, if the program's scalars allow that.
    fn type_for(&mut self, &(scalars, widths, _): &Form) -> Type {
        let has_one = self.scalars.iter().any(|scalar| scalar.is_in(scalars));
        let scalar = self.scalar_in(if has_one { scalars } else { "f" });
        match self.pick(widths.as_bytes()) {
            b'm' => Type::Matrix(scalar, self.random.usize(2..=4), self.random.usize(2..=4)),
            digit => Type::Vector(scalar, usize::from(digit - b'0')),
        }
    }

    fn scalar_in(&mut self, letters: &str) -> Scalar {
        self.pick(&self.scalars.iter().copied().filter(|scalar| scalar.is_in(letters)).collect::<Vec<_>>())
    }

    fn any_type(&mut self, depth: usize) -> Type {
        match self.random.u8(..if depth == 0 { 6 } else { 10 }) {
            0..=2 => Type::Vector(self.scalar_in("buiUIfhd"), 1),
            3 | 4 => Type::Vector(self.scalar_in("buiUIfhd"), self.random.usize(2..=4)),
            5 => Type::Matrix(self.scalar_in("fhd"), self.random.usize(2..=3), self.pick(&[2, 2, 3, 4])),
            6 | 7 => Type::Array(self.any_type(depth - 1).into(), self.random.usize(1..=3)),
            _ => {
                let members: Vec<_> = (0..self.random.usize(1..=3)).map(|_| self.any_type(depth - 1)).collect();
                let declared: String = members.iter().enumerate().map(|(at, ty)| format!("m{at}: {ty}, ")).collect();
                let name = self.fresh("S");
                self.declare(&name, format!("struct {name} {{ {declared}}}"));
                Type::Struct(name, members)
            }
        }
    }

    /// The variables that no other hides.
    fn visible(&self) -> Vec<Variable> {
        let by_name: BTreeMap<_, _> = self.scopes.iter().flatten().map(|it| (&it.name, it.clone())).collect();
        by_name.into_values().collect()
    }

    fn declare(&mut self, name: &str, text: String) {
        self.declarations.entry(name.into()).or_insert(text);
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }
}
