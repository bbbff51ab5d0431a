//! The changes to naga's SPIR-V.

use std::collections::HashSet;

use ::spirv::{Capability, Decoration, Op, StorageClass};

pub type Instruction<'a> = (Option<Op>, &'a [u32]);

/// Returns the header, and each instruction with its operation.
pub fn parse(words: &[u32]) -> (&[u32], Vec<Instruction<'_>>) {
    let (header, mut rest) = words.split_at(5);
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        instructions.push((Op::from_u32(first & 0xffff), instruction));
        rest = after;
    }
    (header, instructions)
}

/// Raises the bound in the header, and returns the id that this makes room for.
pub fn new_id(module: &mut [u32]) -> u32 {
    let bound = &mut module[3];
    *bound += 1;
    *bound - 1
}

pub fn put(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}

/// Puts an operation that has a result, and returns that result's id.
pub fn put_value(module: &mut Vec<u32>, op: Op, ty: u32, operands: &[u32]) -> u32 {
    let id = new_id(module);
    put(module, op, &[&[ty, id], operands].concat());
    id
}

/// naga asks for 16-bit storage wherever there is an `f16`. Our buffers hold only words.
pub fn strip_16_bit_storage(words: &[u32]) -> Vec<u32> {
    let (header, mut instructions) = parse(words);
    let unused = [Capability::StorageBuffer16BitAccess, Capability::UniformAndStorageBuffer16BitAccess];
    instructions.retain(|&(op, instruction)| match op {
        Some(Op::Capability) => !unused.iter().any(|&capability| capability as u32 == instruction[1]),
        Some(Op::Extension) => {
            !instruction[1..].iter().flat_map(|word| word.to_le_bytes()).eq(*b"SPV_KHR_16bit_storage\0\0\0")
        }
        _ => true,
    });
    header.iter().chain(instructions.into_iter().flat_map(|(_, instruction)| instruction)).copied().collect()
}

/// naga gives every array and struct an explicit layout, which Vulkan forbids in workgroup memory.
/// This keeps it only on the types that buffers use.
pub fn strip_private_layouts(words: &[u32]) -> Vec<u32> {
    let (header, instructions) = parse(words);
    // A type is declared after its parts, so one backward walk finds them all.
    let external = [StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant];
    let mut in_buffers = HashSet::new();
    for &(op, instruction) in instructions.iter().rev() {
        match (op, &instruction[1..]) {
            (Some(Op::TypePointer), &[_, class, pointee]) if external.iter().any(|&known| known as u32 == class) => {
                in_buffers.insert(pointee);
            }
            (Some(Op::TypeArray | Op::TypeRuntimeArray), [id, element, ..]) if in_buffers.contains(id) => {
                in_buffers.insert(*element);
            }
            (Some(Op::TypeStruct), [id, members @ ..]) if in_buffers.contains(id) => in_buffers.extend(members),
            _ => {}
        }
    }

    let layout = [Decoration::ArrayStride, Decoration::Offset, Decoration::MatrixStride, Decoration::ColMajor];
    let kept = instructions.into_iter().filter(|&(op, instruction)| match (op, &instruction[1..]) {
        (Some(Op::Decorate), [id, decoration, ..]) | (Some(Op::MemberDecorate), [id, _, decoration, ..]) => {
            in_buffers.contains(id) || !layout.iter().any(|&known| known as u32 == *decoration)
        }
        _ => true,
    });
    header.iter().chain(kept.flat_map(|(_, instruction)| instruction)).copied().collect()
}
