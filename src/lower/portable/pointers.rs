//! Pointers as arguments.

use naga::Statement;

use super::rewriter::Rewriter;

/// SPIR-V can pass only a pointer to a whole variable, and naga panics at any other. So `f(&s.b)` gets a copy, which is
/// stored back afterwards. Nothing can tell, because a function reaches its caller's variables only through arguments.
pub fn pass_whole_variables(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Call { function, ref arguments, result } = *statement else { return None };
    let (mut arguments, mut copied) = (arguments.clone(), Vec::new());
    for argument in &mut arguments {
        if it.is_pointer(*argument) && it.base_of(*argument).is_some() {
            let value = it.load(*argument);
            let copy = it.spill("part", value);
            copied.push((std::mem::replace(argument, copy), copy));
        }
    }
    if copied.is_empty() {
        return None;
    }
    it.push(Statement::Call { function, arguments, result });
    for (part, copy) in copied {
        let value = it.load(copy);
        it.store(part, value);
    }
    Some(())
}
