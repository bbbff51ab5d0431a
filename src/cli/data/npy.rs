//! NumPy's `.npy` files.

use anyhow::{Context, bail, ensure};
use npyz::{DType, NpyFile, Order, WriterBuilder};

use crate::check::{Element, Scalar};

/// NumPy's name for the type, and its code without the byte order.
fn dtype(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::U32 => ("uint32", "u4"),
        Scalar::I32 => ("int32", "i4"),
        Scalar::F32 => ("float32", "f4"),
    }
}

/// The components of every element, in order.
pub fn read(bytes: &[u8], element: Element) -> anyhow::Result<Vec<u32>> {
    let mut data = bytes;
    let header = npyz::NpyHeader::from_reader(&mut data).context("not a valid .npy file")?;
    let (name, code) = dtype(element.scalar);
    let found = header.dtype().descr();
    ensure!(
        matches!(header.dtype(), DType::Plain(plain) if plain.to_string().ends_with(code)),
        "the array's dtype is {found}, but `{element}` needs {name}; convert it with `.astype('{name}')`"
    );
    let components = u64::from(element.components);
    let len = match *header.shape() {
        [len] if components == 1 => len,
        [len, columns] if columns == components => len,
        ref shape => {
            let needed = if components == 1 { "(n,)".into() } else { format!("(n, {components})") };
            bail!("the array's shape is {shape:?}, but `{element}` needs {needed}");
        }
    };
    let (size, needed) = (data.len() as u64, len.saturating_mul(components * 4));
    ensure!(size == needed, "the array's shape needs {needed} bytes of data, but the file has {size}");

    let order = header.order();
    let file = NpyFile::with_header(header, data);
    let words: Vec<u32> = match element.scalar {
        Scalar::U32 => file.into_vec()?,
        Scalar::I32 => bytemuck::cast_vec(file.into_vec::<i32>()?),
        Scalar::F32 => bytemuck::cast_vec(file.into_vec::<f32>()?),
    };
    Ok(match order {
        Order::C => words,
        Order::Fortran => {
            (0..len * components).map(|at| words[(at % components * len + at / components) as usize]).collect()
        }
    })
}

pub fn write<'a>(elements: impl ExactSizeIterator<Item = &'a [u32]>, element: Element) -> anyhow::Result<Vec<u8>> {
    let shape = [elements.len() as u64, element.components.into()];
    let shape = if element.components == 1 { &shape[..1] } else { &shape };
    let words = elements.flatten().copied();
    match element.scalar {
        Scalar::U32 => write_as(shape, words),
        Scalar::I32 => write_as(shape, words.map(u32::cast_signed)),
        Scalar::F32 => write_as(shape, words.map(f32::from_bits)),
    }
}

fn write_as<T: npyz::AutoSerialize>(shape: &[u64], values: impl Iterator<Item = T>) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut bytes).begin_nd()?;
    writer.extend(values)?;
    writer.finish()?;
    Ok(bytes)
}
