//! Chooses a name for each word of a text that isn't the language's own.

use std::collections::{HashMap, HashSet};

use super::{Kind, MARK, Names, is_boundary};
use crate::check::reserved::{Language, ends_in_digit, is_numbered_builtin, plain_spelling};
use crate::lower::OWN_PREFIX;

/// What naga's writers declare for themselves, in a module and in our functions, has names that start like these.
const NAGAS_GLOBALS: &str = "naga_ _naga Construct ZeroValue ret_ __mat __get_ __set_ _frexp_result _modf_result \
    type_ DefaultConstructible";
const NAGAS_LOCALS: &str = "_e loop_init should_continue unnamed";

pub struct Allocated<'a> {
    pub names: HashMap<&'a str, String>,
    /// They give a public name to each struct that can't have that while the file's own code is read.
    pub typedefs: String,
}

struct Request<'a> {
    word: &'a str,
    kind: Kind,
    wanted: String,
    priority: Priority,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Public,
    NagasLocal,
    Member,
    Global,
    /// naga made the word from a placeholder or a type.
    Derived,
    Local,
}

pub fn allocate<'a>(names: &Names, text: &'a str, language: Language, macros: &[String]) -> Allocated<'a> {
    let mut taken = Taken { macros: macros.iter().cloned().collect(), ..Taken::default() };
    let (mut requests, mut seen) = (Vec::new(), HashSet::new());
    for word in words(text).filter(|&word| seen.insert(word)) {
        match request(names, word, language) {
            Some(request) => requests.push(request),
            None => _ = taken.language.insert(word.to_owned()),
        }
    }
    requests.sort_by_key(|request| request.priority);
    let public_members: HashSet<_> = requests.iter().filter(|it| is_public_member(it)).map(|it| &it.wanted).collect();
    let spellings = language.spellings(requests.iter().map(|request| request.wanted.as_str()));

    let mut allocated = Allocated { names: HashMap::new(), typedefs: String::new() };
    for Request { word, kind, wanted, priority } in &requests {
        let spelled = match kind {
            // WGSL's built-in names are free for members, and users' members already avoid its keywords.
            Kind::Member(_) if language == Language::Wgsl => plain_spelling(wanted),
            // In HLSL, a matrix of two rows is a member for each column.
            Kind::Member(_) if !word.ends_with(MARK) => {
                let (spelled, column) = (&spellings[wanted.as_str()], &word[word.len() - 2..]);
                format!("{spelled}{}{column}", if ends_in_digit(spelled) { "_" } else { "" })
            }
            Kind::Member(_) | Kind::Local(_) | Kind::Type if language == Language::Glsl && is_glsl_macro(wanted) => {
                plain_spelling(wanted) + "_"
            }
            // A struct would hide a built-in function that the file calls.
            Kind::Type
                if language == Language::Glsl && taken.language.contains(wanted) && wanted.starts_with("subgroup") =>
            {
                plain_spelling(wanted) + "_"
            }
            _ => spellings[wanted.as_str()].clone(),
        };
        let name = match priority {
            Priority::Public => taken.fresh(&spelled, *kind, true),
            Priority::NagasLocal => taken.fresh(wanted, *kind, false),
            _ => taken.fresh(&private_spelling(spelled, *kind), *kind, false),
        };
        // In HLSL, a member or a variable hides a type of its name.
        let is_hidden = || public_members.contains(wanted) || taken.language.contains(&name);
        let name = if (language, *kind, *priority) == (Language::Hlsl, Kind::Type, Priority::Public) && is_hidden() {
            let private = taken.fresh(&plain_spelling(&format!("{}{name}", names.prefix)), *kind, false);
            allocated.typedefs += &format!("\ntypedef {private} {name};\n");
            private
        } else {
            name
        };
        allocated.names.insert(word, name);
    }
    allocated
}

/// Each extension defines one.
fn is_glsl_macro(name: &str) -> bool {
    name.starts_with("GL_") || name == "VULKAN"
}

fn is_public_member(request: &Request) -> bool {
    request.priority == Priority::Public && matches!(request.kind, Kind::Member(_))
}

/// Returns the words that could name a declaration. What follows `.`, `::` or `@` can't, unless it is a member of ours.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_qualified = false;
    text.split_inclusive(is_boundary).filter_map(move |piece| {
        let word = piece.trim_end_matches(is_boundary);
        let is_free = !std::mem::replace(&mut is_qualified, piece.ends_with(['.', ':', '@'])) || word.contains(MARK);
        Some(word).filter(|word| is_free && word.starts_with(|c: char| !c.is_ascii_digit()))
    })
}

/// Returns `None` for a word that must stay as it is.
fn request<'a>(names: &Names, word: &'a str, language: Language) -> Option<Request<'a>> {
    let prefixed = |name: &str| format!("{}{name}", names.prefix);
    let wish = |number: &str| &names.wishes[number.parse::<usize>().expect("a placeholder holds a number")];
    let starts_as = |starts: &str| starts.split_whitespace().any(|start| word.starts_with(start));
    let (kind, wanted, priority) = match word.split(MARK).collect::<Vec<_>>()[..] {
        [_] if starts_as(NAGAS_LOCALS) && !word.starts_with("_end") => {
            (Kind::Global, word.into(), Priority::NagasLocal)
        }
        [_] if starts_as(NAGAS_GLOBALS) => (Kind::Global, prefixed(word), Priority::Derived),
        [_] => return None,
        ["", number, _] if matches!(wish(number).kind, Kind::Member(_)) => {
            let member = wish(number);
            (member.kind, member.wanted.clone(), if member.is_public { Priority::Public } else { Priority::Member })
        }
        ["", number, ""] => match wish(number) {
            wish if wish.is_public => (wish.kind, wish.wanted.clone(), Priority::Public),
            wish if matches!(wish.kind, Kind::Local(_)) => (wish.kind, wish.wanted.clone(), Priority::Local),
            // Compilers and engines declare more functions and macros than any list has, so the user's keep a prefix.
            wish if wish.kind == Kind::Global && language != Language::Wgsl && names.prefix.is_empty() => {
                (wish.kind, wish.in_module.clone(), Priority::Global)
            }
            wish if wish.in_module.starts_with(OWN_PREFIX) => (wish.kind, wish.wanted.clone(), Priority::Global),
            wish => (wish.kind, prefixed(&wish.wanted), Priority::Global),
        },
        ref pieces => {
            let piece =
                |(at, piece): (usize, &&str)| if at % 2 == 1 { wish(piece).wanted.clone() } else { piece.to_string() };
            let wanted: String = pieces.iter().enumerate().map(piece).collect();
            (Kind::Global, prefixed(&wanted), Priority::Derived)
        }
    };
    Some(Request { word, kind, wanted, priority })
}

/// We can't ask naga which built-in functions and macros end in a digit, so a private name avoids them all.
fn private_spelling(name: String, kind: Kind) -> String {
    let is_global = !matches!(kind, Kind::Member(_) | Kind::Local(_));
    let may_be_builtin = is_global && ends_in_digit(&name) && !name.contains('_') || is_numbered_builtin(&name);
    if may_be_builtin { name + "_" } else { name }
}

#[derive(Default)]
struct Taken {
    /// These are the words that stay as they are.
    language: HashSet<String>,
    macros: HashSet<String>,
    globals: HashSet<String>,
    types: HashSet<String>,
    members: HashSet<String>,
    /// These are members and locals, each with its owner.
    owned: HashSet<(usize, String)>,
}

impl Taken {
    /// Returns the name, or the first free one that adds a number to it.
    fn fresh(&mut self, name: &str, kind: Kind, is_public: bool) -> String {
        let numbered = (1..).map(|number| format!("{}_{number}", name.trim_end_matches('_')));
        let mut candidates = [name.to_owned()].into_iter().chain(numbered.filter(|name| !is_numbered_builtin(name)));
        let name = candidates.find(|name| !self.has(name, kind, is_public)).expect("the numbers never end");
        match kind {
            Kind::Member(owner) | Kind::Local(owner) => self.owned.insert((owner, name.clone())),
            _ => self.globals.insert(name.clone()),
        };
        match kind {
            Kind::Member(_) => _ = self.members.insert(name.clone()),
            Kind::Type => _ = self.types.insert(name.clone()),
            _ => {}
        }
        name
    }

    fn has(&self, name: &String, kind: Kind, is_public: bool) -> bool {
        let is_outer = || self.globals.contains(name) || !is_public && self.language.contains(name);
        match kind {
            _ if self.macros.contains(name) => true,
            // naga's padding members are among the language's words.
            Kind::Member(owner) => {
                self.owned.contains(&(owner, name.clone()))
                    || name.starts_with('_') && self.language.contains(name)
                    || !is_public && self.types.contains(name)
            }
            Kind::Local(owner) => self.owned.contains(&(owner, name.clone())) || is_outer(),
            Kind::Type => is_outer() || !is_public && self.members.contains(name),
            _ => is_outer(),
        }
    }
}
