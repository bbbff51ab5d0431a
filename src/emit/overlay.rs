//! Lets the entry points of a SPIR-V module share arrays in workgroup memory.
//!
//! NVIDIA's driver gives each entry point the workgroup memory of the whole module, and loses the device if that is over
//! its limit. So arrays that no entry point has together overlap.

use std::collections::HashMap;

use ::spirv::{Op, StorageClass};
use naga::{AddressSpace, GlobalVariable, Handle};

use super::patches::{Instruction, missing, new_id, parse, put, put_value};
use crate::Error;
use crate::lower::Shader;

const WORKGROUP: u32 = StorageClass::Workgroup as u32;

/// This is a variable that holds arrays of words, nested to any depth.
struct Array {
    id: u32,
    /// These are the ids of its lengths, from the outermost on, and of a word's type.
    lengths: Vec<u32>,
    word: u32,
    words: u32,
    /// This has a bit for each entry point that uses it.
    users: u64,
    /// This is where it lies among all the arrays, in words.
    start: u32,
}

impl Array {
    fn end(&self) -> u32 {
        self.start + self.words
    }
}

/// These arrays overlap, and become one variable with the first's id.
struct Group {
    arrays: Vec<Array>,
    end: u32,
}

/// `words` is what naga wrote for the shader.
pub fn rewrite(words: &[u32], shader: &Shader) -> Result<Vec<u32>, Error> {
    let (header, instructions) = parse(words);
    let groups = overlapping(placed(arrays(&instructions, shader)));
    let mut module = header.to_vec();
    // Each has the id of its group's variable, and of a constant for its offset there.
    let mut members = HashMap::new();
    for Group { arrays, .. } in &groups {
        members.extend(arrays.iter().map(|array| (array.id, (array, arrays[0].id, new_id(&mut module)))));
    }
    let functions = instructions.iter().position(|&(op, _)| op == Some(Op::Function));
    for (at, (op, instruction)) in instructions.into_iter().enumerate() {
        if Some(at) == functions {
            for group in &groups {
                declare(&mut module, group, |array| members[&array.id].2);
            }
        }
        match (op, &instruction[1..]) {
            (Some(Op::Variable), [_, id, ..]) if members.contains_key(id) => {}
            (Some(Op::Name), [id, ..]) if members.get(id).is_some_and(|(_, shared, _)| shared != id) => {}
            (Some(Op::AccessChain), &[ty, id, base, ref indices @ ..])
                if let Some(&(array, shared, offset)) = members.get(&base) =>
            {
                let index = flat_index(&mut module, array, indices)?;
                let index = put_value(&mut module, Op::IAdd, array.word, &[index, offset]);
                put(&mut module, Op::AccessChain, &[ty, id, shared, index]);
            }
            (Some(Op::Load), [_, _, pointer, ..]) | (Some(Op::Store), [pointer, ..])
                if members.contains_key(pointer) =>
            {
                return Err(missing("access to a single word"));
            }
            _ => module.extend(instruction),
        }
    }
    Ok(module)
}

fn arrays(instructions: &[Instruction], Shader { module, info, .. }: &Shader) -> Vec<Array> {
    let (mut declared, mut variables) = (HashMap::new(), Vec::new());
    for &(op, instruction) in instructions {
        match (op, &instruction[1..]) {
            (Some(op @ (Op::TypeInt | Op::TypeArray | Op::TypePointer)), [id, rest @ ..])
            | (Some(op @ Op::Constant), [_, id, rest @ ..]) => _ = declared.insert(*id, (op, rest)),
            (Some(Op::Variable), &[pointer, id, WORKGROUP]) => variables.push((id, declared[&pointer].1[1])),
            _ => {}
        }
    }
    // naga writes the variables in order.
    let handles = module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::WorkGroup);
    let array = |((id, mut ty), handle): (_, Handle<GlobalVariable>)| {
        let mut lengths = Vec::new();
        while let Some(&(Op::TypeArray, &[element, length])) = declared.get(&ty) {
            lengths.push(length);
            ty = element;
        }
        let uses = |&at: &usize| !info.get_entry_point(at)[handle].is_empty();
        let users = (0..module.entry_points.len()).filter(uses).map(|at| 1 << at).sum();
        let words = lengths.iter().map(|length| declared[length].1[0]).product();
        let has_words = !lengths.is_empty() && declared.get(&ty) == Some(&(Op::TypeInt, &[32, 0][..]));
        has_words.then_some(Array { id, lengths, word: ty, words, users, start: 0 })
    };
    variables.into_iter().zip(handles.map(|(handle, _)| handle)).filter_map(array).collect()
}

/// From the longest on, each takes the first place that is clear of those that an entry point has with it.
fn placed(mut arrays: Vec<Array>) -> Vec<Array> {
    arrays.sort_by_key(|array| std::cmp::Reverse(array.words));
    let mut placed: Vec<Array> = Vec::new();
    for mut array in arrays {
        for other in &placed {
            if other.users & array.users != 0 && other.start < array.end() {
                array.start = array.start.max(other.end());
            }
        }
        placed.insert(placed.partition_point(|other| other.start <= array.start), array);
    }
    placed
}

/// The arrays are in order of their starts. One that overlaps no other stays as it is, which helps drivers.
fn overlapping(arrays: Vec<Array>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for array in arrays {
        match groups.last_mut().filter(|group| array.start < group.end) {
            Some(group) => {
                group.end = group.end.max(array.end());
                group.arrays.push(array);
            }
            None => groups.push(Group { end: array.end(), arrays: vec![array] }),
        }
    }
    groups.retain(|group| group.arrays.len() > 1);
    groups
}

fn declare(module: &mut Vec<u32>, Group { arrays, end }: &Group, offset_id: impl Fn(&Array) -> u32) {
    let Array { id, word, start, .. } = arrays[0];
    let [length, ty, pointer] = [(); 3].map(|()| new_id(module));
    put(module, Op::Constant, &[word, length, end - start]);
    put(module, Op::TypeArray, &[ty, word, length]);
    put(module, Op::TypePointer, &[pointer, WORKGROUP, ty]);
    put(module, Op::Variable, &[pointer, id, WORKGROUP]);
    arrays.iter().for_each(|array| put(module, Op::Constant, &[word, offset_id(array), array.start - start]));
}

fn flat_index(module: &mut Vec<u32>, array: &Array, indices: &[u32]) -> Result<u32, Error> {
    if indices.len() != array.lengths.len() {
        return Err(missing("access to a single word"));
    }
    Ok(indices.iter().zip(&array.lengths).skip(1).fold(indices[0], |outer, (&index, &length)| {
        let start = put_value(module, Op::IMul, array.word, &[outer, length]);
        put_value(module, Op::IAdd, array.word, &[start, index])
    }))
}
