//! Replaces a SPIR-V module's bound variables with pointers in its push constants. naga can't write those.

use std::collections::{BTreeMap, HashMap};

use ::spirv::{AddressingModel, Capability, Decoration, MemoryAccess, Op, StorageClass};

use super::alignment::Factors;
use super::declarations::Declarations;
use super::{ALIGNMENT, Layout};
use crate::Error;
use crate::emit::patches::{missing, new_id, parse, put, put_value};

const PUSH_CONSTANT: u32 = StorageClass::PushConstant as u32;
const PHYSICAL: u32 = StorageClass::PhysicalStorageBuffer as u32;

pub fn rewrite(words: &[u32], layout: Layout) -> Result<Vec<u32>, Error> {
    let (header, instructions) = parse(words);
    let known = instructions.into_iter().map(|(op, words)| Some((op?, &words[1..])));
    let instructions: Vec<_> = known.collect::<Option<_>>().ok_or_else(|| missing("known operation"))?;
    let module = Declarations::new(&instructions);
    let mut writer = Writer { words: header.to_vec(), pointers: HashMap::new(), factors: Factors::default() };
    let block = Block::new(&module, layout, &mut writer)?;

    let first = |is_wanted: fn(Op) -> bool| instructions.iter().position(|&(op, _)| is_wanted(op));
    let annotations = first(|op| matches!(op, Op::Decorate | Op::MemberDecorate));
    let functions = first(|op| op == Op::Function);
    let after_capabilities = first(|op| op != Op::Capability);
    for (at, &(op, operands)) in instructions.iter().enumerate() {
        if Some(at) == after_capabilities {
            writer.put(Op::Capability, &[Capability::PhysicalStorageBufferAddresses as u32]);
            writer.put(Op::Extension, &string("SPV_KHR_physical_storage_buffer"));
        } else if Some(at) == annotations {
            block.annotate(&mut writer);
        } else if Some(at) == functions {
            block.declare(&mut writer);
        }
        writer.factors.learn(op, operands);
        writer.translate(&module, &block, op, operands)?;
    }
    Ok(writer.words)
}

fn is_bound(class: u32) -> bool {
    class == StorageClass::StorageBuffer as u32 || class == StorageClass::Uniform as u32
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// A buffer is a variable that becomes a member of the push constants.
struct Buffer<'a> {
    pointer: u32,
    /// This is the struct that it points to, with its number of members.
    block: (u32, u32),
    name: &'a [u32],
    offset: u32,
    /// These apply to a struct's members, once there is no variable to have them.
    qualities: Vec<Decoration>,
    /// These are the ids of a pointer to its member of the push constants, and of that member's number.
    member_pointer: u32,
    member_number: u32,
}

/// This is the new block of push constants. Its first member is the old one's, if there was one.
struct Block<'a> {
    ty: u32,
    pointer: u32,
    variable: u32,
    params: Option<u32>,
    word: u32,
    buffers: BTreeMap<u32, Buffer<'a>>,
}

impl<'a> Block<'a> {
    fn new(module: &Declarations<'a>, layout: Layout, writer: &mut Writer) -> Result<Self, Error> {
        let old = module.variables.iter().find(|(_, (_, class))| *class == PUSH_CONSTANT);
        let word = module.type_id(Op::TypeInt, &[32, 0]).ok_or_else(|| missing("OpTypeInt"))?;
        let mut buffers = BTreeMap::new();
        for (&id, &(pointer, class)) in module.variables.iter().filter(|(_, (_, class))| is_bound(*class)) {
            let binding = module.decoration(id, None, Decoration::Binding).ok_or_else(|| missing("Binding"))?[0];
            let has = |decoration| module.decoration(id, None, decoration).is_some();
            if has(Decoration::Coherent) || has(Decoration::Volatile) {
                return Err(Error::internal("a buffer at an address can't be coherent or volatile"));
            }
            let is_read_only = has(Decoration::NonWritable) || class == StorageClass::Uniform as u32;
            let mut qualities = Vec::from_iter(is_read_only.then_some(Decoration::NonWritable));
            // A driver may assume that bound variables don't overlap, but of pointers it must be told.
            qualities.push(Decoration::Restrict);
            let (block, members) = module.block(pointer);
            let buffer = Buffer {
                pointer,
                block: (block, members.len() as u32),
                name: module.names.get(&id).ok_or_else(|| missing("OpName"))?,
                offset: layout.offset(binding),
                qualities,
                member_pointer: writer.id(),
                member_number: writer.id(),
            };
            buffers.insert(id, buffer);
        }
        Ok(Self {
            ty: writer.id(),
            pointer: writer.id(),
            variable: old.map_or_else(|| writer.id(), |(&id, _)| id),
            params: old.map(|(_, &(pointer, _))| module.block(pointer).1[0]),
            word,
            buffers,
        })
    }

    /// Returns the buffers in order of their offsets, each with the number of its member.
    fn members(&self) -> impl Iterator<Item = (u32, &Buffer<'a>)> {
        let mut buffers: Vec<_> = self.buffers.values().collect();
        buffers.sort_by_key(|buffer| buffer.offset);
        (u32::from(self.params.is_some())..).zip(buffers)
    }

    fn annotate(&self, writer: &mut Writer) {
        let params = string("params");
        let params = self.params.map(|_| (0, &params[..], 0));
        let members = self.members().map(|(member, buffer)| (member, buffer.name, buffer.offset));
        let members: Vec<_> = params.into_iter().chain(members).collect();
        for &(member, name, _) in &members {
            writer.put(Op::MemberName, &[&[self.ty, member], name].concat());
        }
        writer.put(Op::Decorate, &[self.ty, Decoration::Block as u32]);
        for &(member, _, offset) in &members {
            writer.put(Op::MemberDecorate, &[self.ty, member, Decoration::Offset as u32, offset]);
        }
        for Buffer { block: (block, members), qualities, .. } in self.buffers.values() {
            for (member, &quality) in (0..*members).flat_map(|member| qualities.iter().map(move |it| (member, it))) {
                writer.put(Op::MemberDecorate, &[*block, member, quality as u32]);
            }
        }
    }

    fn declare(&self, writer: &mut Writer) {
        let members = self.params.into_iter().chain(self.members().map(|(_, buffer)| buffer.pointer));
        writer.put(Op::TypeStruct, &Vec::from_iter([self.ty].into_iter().chain(members)));
        writer.put(Op::TypePointer, &[self.pointer, PUSH_CONSTANT, self.ty]);
        writer.put(Op::Variable, &[self.pointer, self.variable, PUSH_CONSTANT]);
        for (member, buffer) in self.members() {
            writer.put(Op::TypePointer, &[buffer.member_pointer, PUSH_CONSTANT, buffer.pointer]);
            writer.put(Op::Constant, &[self.word, buffer.member_number, member]);
        }
    }
}

/// This is what is known of a pointer into a buffer.
#[derive(Clone, Copy)]
struct Pointer {
    pointee: u32,
    alignment: u32,
}

struct Writer {
    words: Vec<u32>,
    pointers: HashMap<u32, Pointer>,
    factors: Factors,
}

impl Writer {
    fn id(&mut self) -> u32 {
        new_id(&mut self.words)
    }

    fn put(&mut self, op: Op, operands: &[u32]) {
        put(&mut self.words, op, operands);
    }

    fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        put_value(&mut self.words, op, ty, operands)
    }

    fn translate(&mut self, module: &Declarations, block: &Block, op: Op, operands: &[u32]) -> Result<(), Error> {
        match (op, operands) {
            (Op::MemoryModel, &[_, model]) => self.put(op, &[AddressingModel::PhysicalStorageBuffer64 as u32, model]),
            (Op::Name | Op::Decorate, [id, ..]) if block.buffers.contains_key(id) => {}
            (Op::Variable, &[_, _, class]) if is_bound(class) || class == PUSH_CONSTANT => {}
            (Op::TypePointer, &[id, class, pointee]) if is_bound(class) => self.put(op, &[id, PHYSICAL, pointee]),
            (Op::AccessChain, &[ty, id, base, ref indices @ ..]) => {
                let base = block.buffers.get(&base).map_or(base, |buffer| self.address(block, buffer));
                if let Some(&pointer) = self.pointers.get(&base) {
                    let inner = indices.iter().try_fold(pointer, |outer, &index| self.step(module, outer, index));
                    self.pointers.insert(id, inner.ok_or_else(|| missing("buffer of words"))?);
                }
                self.put(op, &[&[ty, id, base], indices].concat());
            }
            (Op::Load, &[_, _, pointer] | &[_, _, pointer, _]) | (Op::Store, &[pointer, _] | &[pointer, _, _])
                if let Some(Pointer { alignment, .. }) = self.pointers.get(&pointer).copied() =>
            {
                let (fixed, access) = operands.split_at(if op == Op::Load { 3 } else { 2 });
                let access = access.first().unwrap_or(&0) | MemoryAccess::ALIGNED.bits();
                self.put(op, &[fixed, &[access, alignment]].concat());
            }
            (Op::ArrayLength, _) => return Err(Error::internal("a buffer at an address has no length")),
            _ => self.put(op, operands),
        }
        Ok(())
    }

    /// Loads a buffer's address. Drivers merge these loads.
    fn address(&mut self, block: &Block, buffer: &Buffer) -> u32 {
        let member = self.value(Op::AccessChain, buffer.member_pointer, &[block.variable, buffer.member_number]);
        let address = self.value(Op::Load, buffer.pointer, &[member]);
        self.pointers.insert(address, Pointer { pointee: buffer.block.0, alignment: ALIGNMENT });
        address
    }

    /// Follows one index of an access chain.
    fn step(&self, module: &Declarations, Pointer { pointee, alignment }: Pointer, index: u32) -> Option<Pointer> {
        let (inner, distance) = match *module.types.get(&pointee)? {
            (Op::TypeStruct, members) => {
                let member = self.factors.constant(index)?;
                (members[member as usize], module.decoration(pointee, Some(member), Decoration::Offset)?[0])
            }
            (Op::TypeRuntimeArray, &[element]) => {
                let stride = module.decoration(pointee, None, Decoration::ArrayStride)?[0];
                (element, stride * self.factors.of(index).min(ALIGNMENT))
            }
            _ => return None,
        };
        Some(Pointer { pointee: inner, alignment: 1 << (alignment | distance).trailing_zeros() })
    }
}
