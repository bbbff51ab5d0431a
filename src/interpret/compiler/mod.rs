//! A validated module to [`Code`]: its functions and their statements.

mod constants;
mod effects;
mod expression;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    ArraySize, BinaryOperator, Binding, Block, Expression, Function, Handle, Module, Span, Statement, SwitchValue,
    Type, TypeInner,
};

use super::Fault;
use super::code::{Code, Entry, Instruction, Place, Site};
use super::effect::Effect;
use super::number::Number;
use constants::{Constants, Known};

/// Scalars in the variables and values of a chain of calls, and in all uses of constants.
const MAX_SLOTS: usize = 1 << 22;

/// One value may have this many scalars.
const MAX_VALUE: usize = 1 << 14;

impl Code {
    pub fn compile(module: &Module, info: &ModuleInfo) -> Result<Self, Fault> {
        // The first pass only finds where each function's frame belongs.
        let draft = Self::compile_with(module, info, &[], 2 * MAX_SLOTS)?;
        let frames_end = draft.0.functions.iter().map(|entry| entry.frame.range().end).max().unwrap_or(0);
        let (mut code, constants) = Self::compile_with(module, info, &draft.0.functions, frames_end)?;
        code.slots = constants.after_frames();
        for (_, variable) in module.global_variables.iter() {
            let ty = &module.types[variable.ty].inner;
            let len = (!ty.is_dynamically_sized(&module.types)).then(|| scalar_count(module, ty));
            code.globals.push((variable.name.clone().unwrap_or_default(), len));
        }
        Ok(code)
    }

    fn compile_with(
        module: &Module,
        info: &ModuleInfo,
        draft: &[Entry],
        frames_end: usize,
    ) -> Result<(Self, Constants), Fault> {
        let (mut code, mut constants) = (Self::default(), Constants::new(frames_end));
        // Callees come before their callers.
        let functions =
            module.functions.iter().map(|(handle, it)| (it, &info[handle], module.functions.get_span(handle)));
        let entry_points = module.entry_points.iter().enumerate();
        let entry_points = entry_points.map(|(at, it)| (&it.function, info.get_entry_point(at), Span::UNDEFINED));
        for (index, (function, info, span)) in functions.chain(entry_points).enumerate() {
            let frame = Place { start: draft.get(index).map_or(0, |entry| entry.frame.start), len: 0 };
            let name = function.name.clone().unwrap_or_default();
            let mut compiler = Compiler {
                module,
                function,
                info,
                entry: Entry { name, start: code.instructions.len(), frame, ..Entry::default() },
                code: &mut code,
                constants: &mut constants,
                callees_end: 0,
                variables: Vec::new(),
                known: Known::default(),
                places: vec![None; function.expressions.len()],
                breaks: Vec::new(),
                continues: Vec::new(),
                loops: 0,
                span,
            };
            compiler.function()?;
            let mut entry = compiler.entry;
            entry.frame.start = compiler.callees_end;
            code.functions.push(entry);
        }
        Ok((code, constants))
    }
}

struct Compiler<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    code: &'a mut Code,
    constants: &'a mut Constants,
    entry: Entry,
    /// This is the end of the highest frame among the functions that this one calls.
    callees_end: usize,
    variables: Vec<Place>,
    known: Known,
    places: Vec<Option<Place>>,
    /// These are jumps that wait for the end of the innermost loop or switch, or for its `continuing`.
    breaks: Vec<usize>,
    continues: Vec<usize>,
    loops: usize,
    span: Span,
}

impl Compiler<'_> {
    fn function(&mut self) -> Result<(), Fault> {
        for argument in &self.function.arguments {
            let place = self.allocate(self.len_of(argument.ty))?;
            self.entry.arguments.push(place);
            self.entry.takes_pointers |= self.module.types[argument.ty].inner.pointer_space().is_some();
            self.find_builtins(argument.ty, argument.binding.as_ref(), place);
        }
        self.entry.result = self.allocate(self.function.result.as_ref().map_or(0, |result| self.len_of(result.ty)))?;
        for (_, variable) in self.function.local_variables.iter() {
            let to = self.allocate(self.len_of(variable.ty))?;
            self.variables.push(to);
            let instruction = match variable.init {
                Some(init) => Instruction::Copy { to, from: self.constant(init)? },
                None => Instruction::Zero { to },
            };
            self.push(instruction);
        }
        self.block(&self.function.body)?;
        self.push(Instruction::Return);
        Ok(())
    }

    fn find_builtins(&mut self, ty: Handle<Type>, binding: Option<&Binding>, mut place: Place) {
        match (binding, &self.module.types[ty].inner) {
            (Some(&Binding::BuiltIn(builtin)), _) => self.entry.builtins.push((builtin, place)),
            (_, TypeInner::Struct { members, .. }) => {
                for member in members.iter().filter(|member| member.binding.is_some()) {
                    place.len = self.len_of(member.ty);
                    self.find_builtins(member.ty, member.binding.as_ref(), place);
                    place.start += place.len;
                }
            }
            _ => {}
        }
    }

    /// Compiles a block that may not run.
    fn branch(&mut self, block: &Block) -> Result<(), Fault> {
        let before = self.known.mark();
        self.block(block)?;
        self.known.forget_since(before);
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<(), Fault> {
        for (statement, span) in block.span_iter() {
            if span.is_defined() {
                self.span = *span;
            }
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Fault> {
        match statement {
            Statement::Emit(range) => range.clone().try_for_each(|expression| self.place(expression).map(drop))?,
            Statement::Block(block) => self.block(block)?,
            Statement::If { condition, accept, reject } => match self.number(*condition)? {
                Some(taken) => self.block(if taken != 0 { accept } else { reject })?,
                None => {
                    let to_reject = self.jump_if(*condition, false)?;
                    self.branch(accept)?;
                    let to_end = (!reject.is_empty()).then(|| self.push(Instruction::Jump { target: 0 }));
                    self.land([to_reject]);
                    self.branch(reject)?;
                    self.land(to_end);
                }
            },
            Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
            Statement::Loop { body, continuing, break_if } => {
                let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
                self.push(Instruction::EnterLoop);
                self.loops += 1;
                self.known.forget_all();
                let (target, span) = (self.code.instructions.len(), self.span);
                self.branch(body)?;
                let continues = std::mem::replace(&mut self.continues, outer.1);
                self.land(continues);
                self.branch(continuing)?;
                let exit = break_if.map(|condition| self.jump_if(condition, true)).transpose()?;
                self.span = span;
                self.push(Instruction::Repeat { target });
                let breaks = std::mem::replace(&mut self.breaks, outer.0);
                self.land(breaks.into_iter().chain(exit));
                self.loops -= 1;
                self.push(Instruction::LeaveLoop);
            }
            Statement::Break | Statement::Continue => {
                let jump = self.push(Instruction::Jump { target: 0 });
                if matches!(statement, Statement::Break) { &mut self.breaks } else { &mut self.continues }.push(jump);
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    let from = self.place(*value)?;
                    self.push(Instruction::Copy { to: self.entry.result, from });
                }
                self.push(Instruction::Return);
            }
            &Statement::Store { pointer, value } => {
                let from = self.place(value)?;
                let instruction = match (self.address(pointer)?, self.number(pointer)?) {
                    (Some(address), _) => Instruction::Effect(Effect::Store { address, from }),
                    (_, Some(start)) => Instruction::Copy { to: Place { start: start as usize, ..from }, from },
                    _ => Instruction::Store { pointer: self.place(pointer)?.start, from },
                };
                self.push(instruction);
                // Anything but a scalar has parts, through which it could change unseen.
                let is_known =
                    matches!(self.type_of(value), TypeInner::Scalar(_)) && self.constants.get(from).is_some();
                self.known.set(&self.function.expressions[pointer], is_known.then_some(from));
            }
            Statement::Call { function, arguments, result } => {
                let callee = self.code.functions[function.index()].clone();
                for (&argument, &to) in arguments.iter().zip(&callee.arguments) {
                    let from = self.place(argument)?;
                    self.push(Instruction::Copy { to, from });
                    self.known.set(&self.function.expressions[argument], None);
                }
                self.push(Instruction::Call { target: callee.start });
                self.callees_end = self.callees_end.max(callee.frame.range().end);
                self.entry.has_effects |= callee.has_effects;
                let to = self.result(*result)?;
                self.push(Instruction::Copy { to, from: callee.result });
            }
            other => self.effect(other)?,
        }
        Ok(())
    }

    /// Returns the place for what a statement gives, which is empty if that is nothing.
    fn result(&mut self, result: Option<Handle<Expression>>) -> Result<Place, Fault> {
        let Some(result) = result else { return Ok(Place::default()) };
        let place = self.allocate(self.len(self.type_of(result)))?;
        self.places[result.index()] = Some(place);
        Ok(place)
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[naga::SwitchCase]) -> Result<(), Fault> {
        let (a, to) = (self.place(selector)?.start, self.allocate(1)?.start);
        let mut jumps = Vec::new();
        for case in cases {
            let value = match case.value {
                SwitchValue::I32(value) => value as u64,
                SwitchValue::U32(value) => value.into(),
                SwitchValue::Default => {
                    jumps.push(None);
                    continue;
                }
            };
            let b = self.numbers(&[value])?.start;
            self.push(Instruction::Word { op: BinaryOperator::Equal, to, a, b });
            jumps.push(Some(self.push(Instruction::JumpIf { condition: to, is: true, target: 0 })));
        }
        let to_default = self.push(Instruction::Jump { target: 0 });
        let outer = std::mem::take(&mut self.breaks);
        for (case, jump) in cases.iter().zip(jumps) {
            self.land([jump.unwrap_or(to_default)]);
            self.branch(&case.body)?;
            if !case.fall_through {
                self.statement(&Statement::Break)?;
            }
        }
        let breaks = std::mem::replace(&mut self.breaks, outer);
        self.land(breaks);
        Ok(())
    }

    fn jump_if(&mut self, condition: Handle<Expression>, is: bool) -> Result<usize, Fault> {
        let condition = self.place(condition)?.start;
        Ok(self.push(Instruction::JumpIf { condition, is, target: 0 }))
    }

    /// Points these jumps at the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.code.instructions.len();
        for jump in jumps {
            if let Instruction::Jump { target } | Instruction::JumpIf { target, .. } = &mut self.code.instructions[jump]
            {
                *target = here;
            }
        }
    }

    fn push(&mut self, instruction: Instruction) -> usize {
        self.entry.has_effects |= matches!(instruction, Instruction::Effect(_));
        self.code.instructions.push(match instruction {
            Instruction::Copy { to, from } if from.len == 1 => Instruction::Move { to: to.start, from: from.start },
            other => other,
        });
        let function = self.code.functions.len();
        self.code.sites.push(Site { span: self.span, function, loops: self.loops, variable: None });
        self.code.instructions.len() - 1
    }

    fn check_len(&self, len: usize) -> Result<(), Fault> {
        if len > MAX_VALUE || self.callees_end + self.entry.frame.len + self.constants.uses + len > MAX_SLOTS {
            let message = format!("a value may have {MAX_VALUE} scalars, and all values together {MAX_SLOTS}");
            return Err(Fault::new(message, self.span));
        }
        Ok(())
    }

    fn allocate(&mut self, len: usize) -> Result<Place, Fault> {
        self.check_len(len)?;
        let place = self.entry.frame.part(self.entry.frame.len, len);
        self.entry.frame.len += len;
        Ok(place)
    }

    fn numbers(&mut self, numbers: &[Number]) -> Result<Place, Fault> {
        self.check_len(numbers.len())?;
        Ok(self.constants.add(numbers))
    }

    fn len_of(&self, ty: Handle<Type>) -> usize {
        self.len(&self.module.types[ty].inner)
    }

    fn len(&self, ty: &TypeInner) -> usize {
        scalar_count(self.module, ty)
    }

    fn unsupported(&self) -> Fault {
        Fault::new("this isn't plain arithmetic on values".into(), self.span)
    }
}

fn scalar_count(module: &Module, ty: &TypeInner) -> usize {
    let of = |part: Handle<Type>| scalar_count(module, &module.types[part].inner);
    match *ty {
        TypeInner::Vector { size, .. } => size as usize,
        TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => of(base) * count.get() as usize,
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| of(member.ty)).sum(),
        _ => 1,
    }
}
