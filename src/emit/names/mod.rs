//! Hands out every identifier in a shader.
//!
//! naga's writers and our patches see only placeholders, so no name of the user's can matter to them. Once the
//! text is written, the public names are allocated first, and all others keep clear of those and of the text's words.

mod allocate;
mod temporaries;

use std::collections::HashMap;

use naga::{AddressSpace, Function, Module, TypeInner};

use crate::check::PREFIX;
use crate::check::reserved::Language;
use crate::lower::{Functions, Shader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    EntryPoint,
    Binding,
    Type,
    /// This is any other declaration of the module.
    Global,
    /// It belongs to the struct whose own name has this number.
    Member(usize),
    /// It belongs to the function whose own name has this number.
    Local(usize),
}

struct Wish {
    kind: Kind,
    in_module: String,
    wanted: String,
    /// This says whether users rely on the name.
    is_public: bool,
}

#[derive(Default)]
pub struct Names {
    /// A placeholder holds a position in this list.
    wishes: Vec<Wish>,
    /// The private declarations of an included file start with this.
    prefix: String,
    temporaries: temporaries::Named,
}

/// It ends in a letter and is no keyword, so naga writes it unchanged. No word of any language contains it.
const MARK: &str = "zqj";

fn placeholder(number: usize) -> String {
    format!("{MARK}{number}{MARK}")
}

impl Names {
    /// Replaces a kernel's names with placeholders. Its entry points and bindings are public.
    pub fn of_kernel(shader: &mut Shader) -> Self {
        let is_public = |kind| matches!(kind, Kind::EntryPoint | Kind::Binding);
        Self::default().hiding(&mut shader.module, |kind, name| is_public(kind).then(|| name.to_owned()))
    }

    /// Does the same for a file of functions.
    pub fn of_functions(shader: &mut Shader, Functions { prefix, public, .. }: &Functions) -> Self {
        let public: HashMap<_, _> = public.iter().cloned().collect();
        let public_name =
            |kind, name: &str| public.get(name).filter(|_| matches!(kind, Kind::Type | Kind::Global)).cloned();
        Self { prefix: prefix.clone(), ..Self::default() }.hiding(&mut shader.module, public_name)
    }

    fn hiding(mut self, module: &mut Module, public_name: impl Fn(Kind, &str) -> Option<String>) -> Self {
        rename_all(module, |kind, name| {
            let (wanted, is_public) = match (kind, public_name(kind, name)) {
                (Kind::Member(owner), _) => (name.to_owned(), self.wishes[owner].is_public),
                (_, Some(public)) => (public, true),
                _ => (name.strip_prefix(PREFIX).unwrap_or(name).to_owned(), false),
            };
            self.add(Wish { kind, in_module: name.into(), wanted, is_public })
        });
        let entry_points = module.entry_points.iter().map(|entry_point| &entry_point.function);
        for function in module.functions.iter().map(|(_, function)| function).chain(entry_points) {
            let key =
                |value: &naga::Handle<_>| (function.name.clone().unwrap_or_default(), format!("_e{}", value.index()));
            self.temporaries.extend(function.named_expressions.iter().map(|(value, name)| (key(value), name.clone())));
        }
        self
    }

    fn add(&mut self, wish: Wish) -> String {
        self.wishes.push(wish);
        placeholder(self.wishes.len() - 1)
    }

    /// Returns the placeholder for a public name that a patch declares.
    pub fn add_public(&mut self, name: &str) -> String {
        self.add(Wish { kind: Kind::Global, in_module: String::new(), wanted: name.into(), is_public: true })
    }

    /// Returns the placeholder of what had this name in the module, if it has that.
    pub fn find(&self, kind: Kind, name: &str) -> Option<String> {
        self.wishes.iter().position(|wish| wish.kind == kind && wish.in_module == name).map(placeholder)
    }

    /// Gives a binding's variable a private name, and returns a new placeholder for its public one.
    pub fn split_binding(&mut self, name: &str) -> String {
        for wish in self.wishes.iter_mut().filter(|wish| wish.kind == Kind::Binding && wish.in_module == name) {
            (wish.wanted, wish.is_public) = (format!("{name}_block"), false);
        }
        self.add_public(name)
    }

    /// Replaces the placeholders. No name will be one of `macros`.
    pub fn reveal(&self, text: &str, language: Language, macros: &[String]) -> String {
        let text = &temporaries::tidy(text, &self.temporaries);
        let allocated = allocate::allocate(self, text, language, macros);
        map_words(text, |word| allocated.names.get(word).map_or(word, String::as_str)) + &allocated.typedefs
    }
}

/// Gives the names in the module itself, because naga writes them into SPIR-V as they are.
pub fn named_finally(shader: &Shader) -> Shader {
    let mut shader = shader.clone();
    let names = Names::of_kernel(&mut shader);
    let all = (0..names.wishes.len()).map(placeholder).collect::<Vec<_>>().join(" ");
    let allocated = allocate::allocate(&names, &all, Language::Wgsl, &[]);
    rename_all(&mut shader.module, |_, placeholder| allocated.names[placeholder].clone());
    shader
}

/// Calls `rename` for each name in turn. An owner comes before its members or locals.
fn rename_all(module: &mut Module, mut rename: impl FnMut(Kind, &str) -> String) {
    let mut count = 0;
    let mut visit = |kind, name: &mut Option<String>| {
        *name = Some(rename(kind, name.as_deref().unwrap_or("local")));
        count += 1;
        count - 1
    };
    let predeclared: Vec<_> = module.special_types.predeclared_types.values().copied().collect();
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        if let (TypeInner::Struct { members, .. }, false) = (&mut ty.inner, predeclared.contains(&handle)) {
            let owner = visit(Kind::Type, &mut ty.name);
            members.iter_mut().for_each(|member| _ = visit(Kind::Member(owner), &mut member.name));
            module.types.replace(handle, ty);
        }
    }
    for (_, constant) in module.constants.iter_mut().filter(|(_, constant)| constant.name.is_some()) {
        visit(Kind::Global, &mut constant.name);
    }
    for (_, variable) in module.global_variables.iter_mut() {
        let is_bound = variable.binding.is_some() || variable.space == AddressSpace::Immediate;
        visit(if is_bound { Kind::Binding } else { Kind::Global }, &mut variable.name);
    }
    let mut visit_function = |kind, function: &mut Function| {
        let local = Kind::Local(visit(kind, &mut function.name));
        function.arguments.iter_mut().for_each(|argument| _ = visit(local, &mut argument.name));
        function.local_variables.iter_mut().for_each(|(_, variable)| _ = visit(local, &mut variable.name));
        for name in function.named_expressions.values_mut() {
            let mut renamed = Some(std::mem::take(name));
            visit(local, &mut renamed);
            *name = renamed.unwrap_or_default();
        }
    };
    module.functions.iter_mut().for_each(|(_, function)| visit_function(Kind::Global, function));
    for entry_point in &mut module.entry_points {
        visit_function(Kind::EntryPoint, &mut entry_point.function);
        entry_point.name = entry_point.function.name.clone().unwrap_or_default();
    }
}

fn is_boundary(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

pub fn map_words<'a>(text: &'a str, replace: impl Fn(&'a str) -> &'a str) -> String {
    let pieces = text.split_inclusive(is_boundary).flat_map(|piece| {
        let word = piece.trim_end_matches(is_boundary);
        [replace(word), &piece[word.len()..]]
    });
    pieces.collect()
}
