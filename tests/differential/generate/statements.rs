//! Statements and functions. Each function has the input `x`, and folds what it computes into `h`.

use super::types::{BOOL, I32, Type, U32};
use super::{Generator, Variable};

/// Few, so that they often hide one another.
const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "g"];

/// Where a statement stands.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    depth: usize,
    may_break: bool,
    may_continue: bool,
    /// `None` where no `return` may stand.
    result: Option<&'a Type>,
}

impl Generator {
    /// A function's body, which also uses the `parameters`.
    pub fn body(&mut self, parameters: Vec<Variable>, result: &Type, depth: usize) -> String {
        let outer = std::mem::replace(&mut self.scopes, vec![parameters]);
        let place = Place { depth, may_break: false, may_continue: false, result: Some(result) };
        let statements = self.statements(place, 3 + depth * 2) + &self.observe_scope();
        let [first, second] = [(); 2].map(|()| self.leave(result));
        let condition = self.expression(&BOOL, 0);
        let end = match self.random.u8(..6) {
            0 => format!("if {condition} {{ {first} }} else {{ {second} }}"),
            1 => format!("loop {{ if h < 1000 {{ {first} }} h /= 1000; }}"),
            2 => format!("switch h % 3 {{ case 1 {{ {first} }} default {{ {second} }} }}"),
            _ => first,
        };
        self.scopes = outer;
        format!("var h = 1u; var calls = 0u;\n{statements}{end}\n")
    }

    fn leave(&mut self, result: &Type) -> String {
        let value = self.expression(result, 1);
        if *result == U32 { format!("return {value} ^ (h + calls);") } else { format!("return {value};") }
    }

    fn statements(&mut self, place: Place, count: usize) -> String {
        (0..count).map(|_| self.statement(place) + "\n").collect()
    }

    fn block(&mut self, place: Place) -> String {
        self.scopes.push(Vec::new());
        let count = self.random.usize(1..4);
        let text =
            self.statements(Place { depth: place.depth.saturating_sub(1), ..place }, count) + &self.observe_scope();
        self.scopes.pop();
        format!("{{\n{text}}}")
    }

    fn observe_scope(&mut self) -> String {
        let variables = self.scopes.last().unwrap().clone();
        variables.iter().map(|it| self.observe(&it.ty, &it.text) + "\n").collect()
    }

    fn observe(&mut self, ty: &Type, value: &str) -> String {
        format!("h = h * 31 + {};", self.hashed(ty, value))
    }

    fn statement(&mut self, place: Place) -> String {
        match self.random.u8(..if place.depth == 0 { 11 } else { 18 }) {
            0..=2 => self.declaration(),
            3..=6 => self.assignment().unwrap_or_else(|| self.declaration()),
            7 => self.pointer().unwrap_or_else(|| format!("_ = {}; const_assert 1 < 2;", self.expression(&U32, 1))),
            8 => {
                let ty = self.any_type(0);
                let value = self.expression(&ty, 2);
                self.observe(&ty, &value)
            }
            9 | 10 => {
                let mut jumps = vec!["h += 5;".to_owned()];
                jumps.extend(
                    [(place.may_break, "break;"), (place.may_continue, "continue;")]
                        .iter()
                        .filter(|it| it.0)
                        .map(|it| it.1.into()),
                );
                jumps.extend(place.result.filter(|_| self.random.u8(..3) == 0).map(|result| self.leave(result)));
                format!("if {} && (x.w & 3) == 0 {{ {} }}", self.expression(&BOOL, 1), self.pick(&jumps))
            }
            11 => {
                let mut text = format!("if {} {}", self.expression(&BOOL, 2), self.block(place));
                if self.random.bool() {
                    text += &format!(" else if {} {}", self.expression(&BOOL, 1), self.block(place));
                }
                if self.random.bool() { format!("{text} else {}", self.block(place)) } else { text }
            }
            12 => self.switch(place),
            13 | 14 => self.repetition(place),
            15 => self.block(place),
            _ => self.call(place.depth - 1),
        }
    }

    fn bind(&mut self, ty: &Type, is_constant: bool, root: Option<String>, text: fn(&str) -> String) -> String {
        let scope = self.scopes.last().unwrap();
        let free: Vec<_> = NAMES.into_iter().filter(|name| scope.iter().all(|it| it.name != *name)).collect();
        let name = if free.is_empty() { self.fresh("v") } else { self.pick(&free).into() };
        let variable = Variable { text: text(&name), name: name.clone(), ty: ty.clone(), is_constant, root };
        self.scopes.last_mut().unwrap().push(variable);
        name
    }

    fn declaration(&mut self) -> String {
        let (ty, kind) = (self.any_type(2), self.random.u8(..10));
        let value = if kind < 3 { self.literal(&ty) } else { self.constant_or_expression(&ty, 2) };
        let keyword = match kind {
            0 => "const",
            1 | 3 | 4 => "let",
            _ => "var",
        };
        let root = (keyword == "var").then(|| self.fresh("root"));
        let name = self.bind(&ty, keyword == "const", root, str::to_owned);
        match kind {
            9 => format!("var {name}: {ty};"),
            4 | 8 => format!("{keyword} {name}: {ty} = {value};"),
            _ => format!("{keyword} {name} = {value};"),
        }
    }

    /// Something that can be assigned to, its type and its variable. A pointer can't point to a vector's component.
    fn target(&mut self, for_pointer: bool, taken: &[String]) -> Option<(String, Type, String)> {
        let free = self.visible().into_iter().filter(|it| it.root.as_ref().is_some_and(|root| !taken.contains(root)));
        let free: Vec<_> = free.collect();
        let variable = (!free.is_empty()).then(|| self.pick(&free))?;
        let (mut text, mut ty) = (variable.text, variable.ty);
        while !(ty.parts().is_empty() || for_pointer && matches!(ty, Type::Vector(..))) && self.random.u8(..4) != 0 {
            let part = self.pick(&ty.parts());
            (text, ty) = (self.child(text, &ty, &part), part);
        }
        Some((text, ty, variable.root?))
    }

    fn child(&mut self, text: String, ty: &Type, part: &Type) -> String {
        match ty {
            Type::Struct(_, members) => text + &ty.accessor(members.iter().position(|it| it == part).unwrap()),
            _ => self.part(text, ty, part, 1),
        }
    }

    fn assignment(&mut self) -> Option<String> {
        let (target, ty, _) = self.target(false, &[])?;
        let (kind, scalar) = (self.random.u8(..4), ty.scalar());
        Some(match ty {
            Type::Vector(scalar, 1) if kind == 0 && scalar.is_integer() => {
                format!("{target}{};", self.pick(&["++", "--"]))
            }
            Type::Vector(scalar, _) if kind < 2 && scalar.is_integer() => {
                let operator = self.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]);
                let distance = Type::Vector(U32.scalar()?, ty.parts().len().max(1));
                format!(
                    "{target} {operator}= {};",
                    self.expression(if operator.len() == 2 { &distance } else { &ty }, 1)
                )
            }
            // A pointer makes both statements mean the same place.
            _ if kind < 2 && scalar.is_some_and(|it| it.is_float()) && ty.parts().len() > 1 => {
                let operator = self.pick(&["+", "-", "*"]);
                let operand = if operator == "*" { Type::Vector(scalar?, 1) } else { ty.clone() };
                let (value, tamed) = (self.expression(&operand, 1), self.tamed(&ty, "*p"));
                format!("{{ let p = &{target}; *p {operator}= {value}; *p = {tamed}; }}")
            }
            _ => format!("{target} = {};", self.constant_or_expression(&ty, 2)),
        })
    }

    fn pointer(&mut self) -> Option<String> {
        let (target, ty, root) = self.target(true, &[])?;
        Some(format!("let {} = &{target};", self.bind(&ty, false, Some(root), |name| format!("(*{name})"))))
    }

    fn switch(&mut self, place: Place) -> String {
        let ty = self.pick(&[U32, I32]);
        let mut labels = vec!["default", "0", "1", if ty == I32 { "-1" } else { "3" }, "2"];
        labels.truncate(self.random.usize(1..=5));
        self.random.shuffle(&mut labels);
        let selector = self.expression(&ty, 1);
        let cases = labels.chunks(self.random.usize(1..=3)).map(|labels| {
            let keyword = if labels == ["default"] { "" } else { "case " };
            format!("{keyword}{}: {}\n", labels.join(", "), self.block(Place { may_break: true, ..place }))
        });
        format!("switch {selector} % 4 {{\n{}}}", cases.collect::<String>())
    }

    /// Every loop ends within four iterations.
    fn repetition(&mut self, place: Place) -> String {
        let (name, inside) = (self.fresh("n"), Place { may_break: true, may_continue: true, ..place });
        let count = if self.random.bool() { "3".into() } else { format!("({} % 4)", self.expression(&U32, 0)) };
        let counter = Variable { name: name.clone(), text: name.clone(), ty: U32, is_constant: false, root: None };
        self.scopes.push(vec![counter]);
        let text = match self.random.u8(..4) {
            0 => format!("for (var {name} = 0u; {name} < {count}; {name}++) {}", self.block(inside)),
            1 => format!("var {name} = 0u; while {name} < {count} {{ {name} += 1; {} }}", self.block(inside)),
            kind => {
                // No `continue` may skip a declaration that `continuing` uses.
                self.scopes.push(Vec::new());
                let apart = Place { depth: 0, may_break: false, may_continue: false, result: None };
                let (first, rest, last) = (self.statements(apart, 2), self.block(inside), self.block(apart));
                let seen = self.observe_scope();
                self.scopes.pop();
                let [test, end] = if kind == 2 { ["if done { break; }", ""] } else { ["", "break if done;"] };
                let start = format!("var {name} = 0u; loop {{ let done = {name} >= {count}; {name}++; {test}");
                format!("{start}\n{first}{rest}\ncontinuing {{ {last}\n{seen}{end} }} }}")
            }
        };
        self.scopes.pop();
        text
    }

    /// Declares a function, and calls it. WGSL forbids two pointers into one variable.
    fn call(&mut self, depth: usize) -> String {
        let (mut parameters, mut declared, mut arguments, mut roots) =
            (Vec::new(), String::new(), String::new(), Vec::new());
        for name in &NAMES[..self.random.usize(1..4)] {
            let (ty, text, root) = match self.target(true, &roots).filter(|_| self.random.u8(..3) != 0) {
                Some((target, ty, root)) => {
                    declared += &format!(", {name}: ptr<function, {ty}>");
                    arguments += &format!(", &{target}");
                    roots.push(root.clone());
                    (ty, format!("(*{name})"), Some(root))
                }
                None => {
                    let (ty, alias) = (self.any_type(2), self.fresh("A"));
                    self.declare(&alias, format!("alias {alias} = {ty};"));
                    declared += &format!(", {name}: {alias}");
                    arguments += &format!(", {}", self.constant_or_expression(&ty, 1));
                    (ty, (*name).into(), None)
                }
            };
            parameters.push(Variable { name: (*name).into(), text, ty, is_constant: false, root });
        }
        let (name, result) = (self.fresh("callee"), if self.random.bool() { U32 } else { self.any_type(2) });
        let body = self.body(parameters, &result, depth.min(1));
        self.declare(&name, format!("fn {name}(x: vec4u{declared}) -> {result} {{\n{body}}}"));
        let call = format!("{name}(x.yzwx{arguments})");
        if self.random.u8(..5) == 0 { call + ";" } else { self.observe(&result, &call) }
    }
}
