//! Limits on how much a program declares. They bound the depth of recursion, here and in naga.

mod constants;

pub use constants::check_constants;

use naga::{Expression, Handle, Module, Type, TypeInner};

use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::Program;

const MAX_KERNELS: usize = 256;
const MAX_OPERATORS: usize = 256;
const MAX_DECLARATIONS: usize = 1024;
/// naga's time grows with the square of a function's length.
const MAX_FUNCTION_BYTES: usize = 64 << 10;
const MAX_TYPE_DEPTH: usize = 32;
/// Structs that each hold two of the one before would take exponential time to walk.
const MAX_STRUCT_BYTES: u32 = 64 << 10;

pub fn check(program: &Program) -> Result<(), Problem> {
    at_most(MAX_KERNELS, "kernels", program.kernels.iter().map(|it| &it.kind.span))?;
    at_most(MAX_OPERATORS, "operators", program.operators.iter().map(|it| &it.function.span))?;
    at_most(MAX_DECLARATIONS, "WGSL declarations", program.declarations.iter().map(|it| &it.keyword.span))?;
    let long = program.declarations.iter().find(|it| it.keyword.value == "fn" && it.span.len() > MAX_FUNCTION_BYTES);
    let Some(long) = long else { return Ok(()) };
    let label = format!("it has {} bytes, and the limit is {MAX_FUNCTION_BYTES}", long.span.len());
    Err(Problem::new("this function is too long", long.keyword.span.clone(), label).help("split it into several"))
}

fn at_most<'a>(limit: usize, things: &str, mut spans: impl Iterator<Item = &'a Span>) -> Result<(), Problem> {
    let Some(span) = spans.nth(limit) else { return Ok(()) };
    let problem = Problem::new(format!("too many {things}"), span.clone(), format!("the limit is {limit}"));
    Err(problem.help("split the program into several"))
}

/// Returns the first type that is past a limit, and which limit.
pub fn find_oversized(module: &Module) -> Option<(Handle<Type>, String)> {
    // A type comes after its parts.
    let mut depths: Vec<usize> = Vec::new();
    for (handle, ty) in module.types.iter() {
        let depth = match &ty.inner {
            TypeInner::Struct { span, .. } if *span > MAX_STRUCT_BYTES => {
                return Some((handle, format!("it takes {span} bytes, and the limit is {MAX_STRUCT_BYTES}")));
            }
            TypeInner::Struct { members, .. } => 1 + members.iter().map(|it| depths[it.ty.index()]).max().unwrap_or(0),
            TypeInner::Array { base, .. } => 1 + depths[base.index()],
            _ => 0,
        };
        if depth > MAX_TYPE_DEPTH {
            return Some((handle, format!("the limit is {MAX_TYPE_DEPTH} levels of structs and arrays")));
        }
        depths.push(depth);
    }
    None
}

/// Returns where a value of a type is first constructed, since naga knows the place of no type but a struct.
pub fn place_of(module: &Module, wanted: Handle<Type>) -> naga::Span {
    let arenas = module.functions.iter().map(|(_, function)| &function.expressions).chain([&module.global_expressions]);
    let constructed = arenas.filter_map(|arena| {
        Some(arena.get_span(arena.fetch_if(|it| matches!(*it, Expression::Compose { ty, .. } if ty == wanted))?))
    });
    [module.types.get_span(wanted)].into_iter().chain(constructed).find(naga::Span::is_defined).unwrap_or_default()
}
