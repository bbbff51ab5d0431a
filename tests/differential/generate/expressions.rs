//! Expressions of a given type, which are valid WGSL and have one result on every device.

use super::Generator;
use super::forms::{EXACT, Form};
use super::types::{I32, Scalar, Type, U32};

const EDGES: [i64; 10] = [0, 1, 2, 7, 31, 32, 255, 0x7fff_ffff, -1, -0x8000_0000];

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.random.u8(..5) == 0 {
            return self.leaf(ty, depth);
        }
        let forms: Vec<_> = EXACT.iter().filter(|form| self.gives(form, ty)).collect();
        match self.random.u8(..8) {
            0 if ty.scalar().is_some() => {
                let array = self.constant_or_expression(&Type::Array(ty.clone().into(), 3), depth - 1);
                format!("{array}[{}]", self.index(3, depth - 1))
            }
            1 if !ty.parts().is_empty() => self.construct(ty, depth - 1),
            _ if forms.is_empty() => self.construct(ty, depth - 1),
            _ => {
                let form = self.pick(&forms);
                self.fill(form, ty, depth - 1)
            }
        }
    }

    pub fn constant_or_expression(&mut self, ty: &Type, depth: usize) -> String {
        match self.random.u8(..8) {
            0 => self.literal(ty),
            1 => {
                let (name, value) = (self.fresh("K"), self.literal(ty));
                self.declare(&name, format!("const {name} = {value};"));
                name
            }
            _ => self.expression(ty, depth),
        }
    }

    /// Whether the form can have this type, and needs no other scalars than the program's.
    pub fn gives(&self, &(scalars, widths, text): &Form, ty: &Type) -> bool {
        let width = if let Type::Vector(_, width) = ty { width.to_string() } else { "m".into() };
        let holes = text.split('{').skip(1).filter_map(|hole| hole.trim_start_matches(['?', '#']).chars().next());
        let mut needed = holes.filter_map(|letter| Scalar::ALL.iter().find(|(known, _)| *known == letter));
        ty.scalar().is_some_and(|scalar| scalar.is_in(scalars))
            && widths.contains(&width)
            && needed.all(|(_, scalar)| self.scalars.contains(scalar))
    }

    pub fn fill(&mut self, &(_, _, text): &Form, ty: &Type, depth: usize) -> String {
        let (any_width, any) =
            (self.random.usize(2..=4), ["buiUIfhd", "uiUIfhd", "uiUI", "fhd"].map(|it| self.scalar_in(it)));
        let (columns, rows) = match *ty {
            Type::Matrix(_, columns, rows) => (Some(columns), rows),
            _ => (None, ty.parts().len().max(1)),
        };
        let mut pieces = text.trim_start_matches('~').split(['{', '}']);
        let mut filled = pieces.next().unwrap().to_owned();
        while let (Some(hole), Some(after)) = (pieces.next(), pieces.next()) {
            let mut letters = hole.trim_start_matches(['?', '#']).chars();
            let letter = letters.next().unwrap();
            let own = Scalar::ALL.iter().find(|(known, _)| *known == letter).map(|&(_, scalar)| scalar);
            let scalar = own.or("ANZF".find(letter).map(|at| any[at])).or(ty.scalar()).unwrap();
            let sizes = letters.map(|letter| match letter {
                'n' => rows,
                'c' => columns.unwrap(),
                'v' => any_width,
                digit => digit.to_digit(5).unwrap() as usize,
            });
            let wanted = match (&sizes.collect::<Vec<_>>()[..], columns) {
                (&[columns, rows], _) => Type::Matrix(scalar, columns, rows),
                (&[width], _) => Type::Vector(scalar, width),
                (_, Some(columns)) => Type::Matrix(scalar, columns, rows),
                (_, None) => Type::Vector(scalar, rows),
            };
            filled += &match &hole[..1] {
                "#" => wanted.to_string(),
                "?" => self.constant_or_expression(&wanted, depth),
                _ => self.expression(&wanted, depth),
            };
            filled += after;
        }
        if text.starts_with('~') { self.tamed(ty, &filled) } else { filled }
    }

    fn construct(&mut self, ty: &Type, depth: usize) -> String {
        let parts = ty.parts().into_iter().enumerate().map(|(at, part)| match at {
            0 => self.expression(&part, depth),
            _ => self.constant_or_expression(&part, 0),
        });
        format!("{ty}({})", parts.collect::<Vec<_>>().join(", "))
    }

    fn leaf(&mut self, ty: &Type, depth: usize) -> String {
        let known = self.visible().into_iter().filter(|it| !it.is_constant && it.ty.contains(ty)).collect::<Vec<_>>();
        if !known.is_empty() && self.random.u8(..4) != 0 {
            let variable = self.pick(&known);
            return self.part(variable.text, &variable.ty, ty, depth.min(1));
        }
        let &Type::Vector(scalar, width) = ty else { return self.construct(ty, 0) };
        let words = Type::Vector(Scalar::U32, width);
        let [low, high] =
            [(); 2].map(|()| format!("x.{}", (0..width).map(|_| self.pick(&['x', 'y', 'z', 'w'])).collect::<String>()));
        match scalar {
            Scalar::U32 => low,
            Scalar::I32 => format!("{ty}({low})"),
            Scalar::Bool => format!("(({low} & {words}(3)) == {words}(1))"),
            Scalar::U64 | Scalar::I64 => format!("(({ty}({high}) << {words}(32)) | {ty}({low}))"),
            _ => format!("({ty}({low} & {words}(31)) * 0.25 - 4)"),
        }
    }

    /// Goes from a value to a part of it that has the wanted type.
    pub fn part(&mut self, text: String, ty: &Type, wanted: &Type, depth: usize) -> String {
        if ty == wanted {
            return text;
        }
        let parts = ty.parts();
        let index = self.pick(&(0..parts.len()).filter(|&at| parts[at].contains(wanted)).collect::<Vec<_>>());
        let is_computed = depth > 0 && !matches!(ty, Type::Struct(..)) && self.random.bool();
        let accessor = if is_computed { format!("[{}]", self.index(parts.len(), 0)) } else { ty.accessor(index) };
        self.part(text + &accessor, &parts[index], wanted, depth)
    }

    fn index(&mut self, len: usize, depth: usize) -> String {
        let index = format!("min({} & 3, {})", self.expression(&U32, depth), len - 1);
        if self.random.bool() { format!("{I32}({index})") } else { index }
    }

    pub fn literal(&mut self, ty: &Type) -> String {
        let &Type::Vector(scalar, 1) = ty else {
            let count = match self.random.u8(..6) {
                0 => 0,
                1 if matches!(ty, Type::Vector(..)) => 1,
                _ => usize::MAX,
            };
            let parts: Vec<_> = ty.parts().iter().take(count).map(|part| self.literal(part)).collect();
            return format!("{ty}({})", parts.join(", "));
        };
        let edge = if self.random.u8(..4) == 0 { self.random.i64(..) } else { self.pick(&EDGES) };
        match scalar {
            Scalar::Bool => self.random.bool().to_string(),
            Scalar::U32 => format!("{:#x}u", edge as u32),
            Scalar::I32 => format!("i32({})", edge as i32),
            Scalar::U64 => format!("{}lu", edge as u64),
            Scalar::I64 => format!("i64({edge})"),
            _ => format!("{ty}({:?})", f64::from(self.random.i8(-16..=16)) / 4.0),
        }
    }

    pub fn tamed(&mut self, ty: &Type, value: &str) -> String {
        let body = match ty {
            Type::Matrix(..) => {
                let columns =
                    ty.parts().into_iter().enumerate().map(|(at, part)| self.tamed(&part, &format!("v[{at}]")));
                format!("{ty}({})", columns.collect::<Vec<_>>().join(", "))
            }
            _ => "floor(fract(v * 0.125) * 32) * 0.25 - 4".into(),
        };
        let name = format!("tame_{}", ty.word());
        self.declare(&name, format!("fn {name}(v: {ty}) -> {ty} {{ return {body}; }}"));
        format!("{name}({value})")
    }

    /// A `u32` that depends on all of the value.
    pub fn hashed(&mut self, ty: &Type, value: &str) -> String {
        let body = match *ty {
            Type::Vector(Scalar::Bool | Scalar::U32 | Scalar::I32, 1) => return format!("u32({value})"),
            Type::Vector(Scalar::U64 | Scalar::I64, 1) => "u32(v) + 77 * u32(v >> 32)".into(),
            Type::Vector(_, 1) => "u32(v * 4 + 16)".into(),
            _ => {
                let parts = ty.parts().into_iter().enumerate().map(|(at, part)| {
                    format!("{} * {}", self.hashed(&part, &format!("v{}", ty.accessor(at))), self.random.u32(..) | 1)
                });
                parts.collect::<Vec<_>>().join(" + ")
            }
        };
        let name = format!("hash_{}", ty.word());
        self.declare(&name, format!("fn {name}(v: {ty}) -> u32 {{ return {body}; }}"));
        format!("{name}({value})")
    }
}
