//! A validated module to [`Code`]: its functions and their statements.

mod expression;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    ArraySize, BinaryOperator, Block, Expression, Function, Handle, Module, Scalar, Span, Statement, SwitchValue, Type,
    TypeInner,
};

use super::Fault;
use super::code::{Code, Entry, Instruction, Place};
use super::number::Number;

/// Scalars in all of a module's variables and values.
const MAX_SLOTS: usize = 1 << 22;

/// Scalars in one value.
const MAX_VALUE: usize = 1 << 14;

impl Code {
    pub fn compile(module: &Module, info: &ModuleInfo) -> Result<Self, Fault> {
        let mut code = Self::default();
        // Callees come before their callers.
        for (handle, function) in module.functions.iter() {
            let mut compiler = Compiler {
                module,
                function,
                info: &info[handle],
                code: &mut code,
                entry: Entry { start: 0, arguments: Vec::new(), result: Place::default() },
                variables: Vec::new(),
                places: vec![None; function.expressions.len()],
                breaks: Vec::new(),
                continues: Vec::new(),
                span: module.functions.get_span(handle),
            };
            compiler.function()?;
            let entry = compiler.entry;
            code.functions.push(entry);
        }
        Ok(code)
    }
}

struct Compiler<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    code: &'a mut Code,
    entry: Entry,
    variables: Vec<Place>,
    places: Vec<Option<Place>>,
    /// Jumps that wait for the end of the innermost loop or switch, or for its `continuing`.
    breaks: Vec<usize>,
    continues: Vec<usize>,
    span: Span,
}

impl Compiler<'_> {
    fn function(&mut self) -> Result<(), Fault> {
        self.entry.start = self.code.instructions.len();
        for argument in &self.function.arguments {
            let place = self.allocate(self.len_of(argument.ty))?;
            self.entry.arguments.push(place);
        }
        self.entry.result = self.allocate(self.function.result.as_ref().map_or(0, |result| self.len_of(result.ty)))?;
        for (_, variable) in self.function.local_variables.iter() {
            let to = self.allocate(self.len_of(variable.ty))?;
            self.variables.push(to);
            let instruction = match variable.init {
                Some(init) => Instruction::Copy { to, from: self.constant(&self.function.expressions, init)? },
                None => Instruction::Zero { to },
            };
            self.push(instruction);
        }
        self.block(&self.function.body)?;
        self.push(Instruction::Return);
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
            Statement::If { condition, accept, reject } => {
                let to_reject = self.jump_if(*condition, false)?;
                self.block(accept)?;
                let to_end = self.push(Instruction::Jump { target: 0 });
                self.land([to_reject]);
                self.block(reject)?;
                self.land([to_end]);
            }
            Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
            Statement::Loop { body, continuing, break_if } => {
                let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
                let (target, span) = (self.code.instructions.len(), self.span);
                self.block(body)?;
                let continues = std::mem::replace(&mut self.continues, outer.1);
                self.land(continues);
                self.block(continuing)?;
                let exit = break_if.map(|condition| self.jump_if(condition, true)).transpose()?;
                self.span = span;
                self.push(Instruction::Jump { target });
                let breaks = std::mem::replace(&mut self.breaks, outer.0);
                self.land(breaks.into_iter().chain(exit));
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
            Statement::Store { pointer, value } => {
                let instruction =
                    Instruction::Store { pointer: self.place(*pointer)?.start, from: self.place(*value)? };
                self.push(instruction);
            }
            Statement::Call { function, arguments, result } => {
                let callee = self.code.functions[function.index()].clone();
                for (&argument, &to) in arguments.iter().zip(&callee.arguments) {
                    let from = self.place(argument)?;
                    self.push(Instruction::Copy { to, from });
                }
                self.push(Instruction::Call { target: callee.start });
                if let Some(result) = result {
                    let to = self.allocate(callee.result.len)?;
                    self.places[result.index()] = Some(to);
                    self.push(Instruction::Copy { to, from: callee.result });
                }
            }
            _ => return Err(self.unsupported()),
        }
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[naga::SwitchCase]) -> Result<(), Fault> {
        let (a, to) = (self.place(selector)?, self.allocate(1)?);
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
            let b = self.numbers(&[value])?;
            self.push(Instruction::Binary {
                op: BinaryOperator::Equal,
                scalar: Scalar::U64,
                result: Scalar::BOOL,
                to,
                a,
                b,
            });
            jumps.push(Some(self.push(Instruction::JumpIf { condition: to.start, is: true, target: 0 })));
        }
        let to_default = self.push(Instruction::Jump { target: 0 });
        let outer = std::mem::take(&mut self.breaks);
        for (case, jump) in cases.iter().zip(jumps) {
            self.land([jump.unwrap_or(to_default)]);
            self.block(&case.body)?;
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
        self.code.instructions.push(instruction);
        self.code.spans.push(self.span);
        self.code.instructions.len() - 1
    }

    fn allocate(&mut self, len: usize) -> Result<Place, Fault> {
        let start = self.code.slots.len();
        if len > MAX_VALUE || start + len > MAX_SLOTS {
            let message = format!("a value may have {MAX_VALUE} scalars, and all values together {MAX_SLOTS}");
            return Err(Fault::new(message, self.span));
        }
        self.code.slots.resize(start + len, 0);
        Ok(Place { start, len })
    }

    fn numbers(&mut self, numbers: &[Number]) -> Result<Place, Fault> {
        let place = self.allocate(numbers.len())?;
        self.code.slots[place.range()].copy_from_slice(numbers);
        Ok(place)
    }

    fn len_of(&self, ty: Handle<Type>) -> usize {
        self.len(&self.module.types[ty].inner)
    }

    fn len(&self, ty: &TypeInner) -> usize {
        match *ty {
            TypeInner::Vector { size, .. } => size as usize,
            TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => self.len_of(base) * count.get() as usize,
            TypeInner::Struct { ref members, .. } => members.iter().map(|member| self.len_of(member.ty)).sum(),
            _ => 1,
        }
    }

    fn unsupported(&self) -> Fault {
        Fault::new("this isn't plain arithmetic on values".into(), self.span)
    }
}
