//! NumPy's `.npy` files. An element of one scalar type is a row of the array; any other is a record.

use anyhow::{Context, bail, ensure};
use npyz::{DType, Endianness, Order, WriterBuilder};

use crate::check::{Choice, Element, Scalar};

/// NumPy's code for the type, without the byte order.
fn code(scalar: Scalar) -> String {
    format!("{}{}", &scalar.word()[..1], scalar.bytes())
}

/// The scalars of one item of the array, and how many items make an element.
fn items(element: &Element) -> (Vec<Scalar>, u64) {
    let scalars: Vec<_> = element.scalars().collect();
    if scalars.iter().all(|&scalar| scalar == scalars[0]) {
        (vec![scalars[0]], scalars.len() as u64)
    } else {
        (scalars, 1)
    }
}

/// The leaves of every element, in order. Rows are allowed only if there is a `width` to set.
pub fn read(bytes: &[u8], element: &Element, width: Option<&mut Option<u32>>) -> anyhow::Result<Vec<u64>> {
    let mut data = bytes;
    let header = npyz::NpyHeader::from_reader(&mut data).context("not a valid .npy file")?;
    let (scalars, per_element) = items(element);
    let fields = match header.dtype() {
        DType::Record(fields) => fields.into_iter().map(|field| field.dtype).collect(),
        plain => vec![plain],
    };
    let is_big_endian = |(field, &scalar): (&DType, &Scalar)| match field {
        DType::Plain(plain) if plain.to_string()[1..] == code(scalar) => Some(plain.endianness() == Endianness::Big),
        _ => None,
    };
    let orders = fields.iter().zip(&scalars).map(is_big_endian).collect::<Option<Vec<_>>>();
    let Some(orders) = orders.filter(|_| fields.len() == scalars.len()) else {
        let (found, needed) =
            (header.dtype().descr(), scalars.iter().map(|&scalar| code(scalar)).collect::<Vec<_>>().join(","));
        bail!("the array's dtype is {found}, but `{element}` needs '{needed}'; convert it with `.astype('{needed}')`");
    };

    let shape = header.shape();
    let outer = match shape.split_last() {
        Some((&last, outer)) if per_element > 1 && last == per_element => outer,
        Some((1, outer @ [_])) if per_element == 1 && width.is_none() => outer,
        _ if per_element == 1 => shape,
        _ => &[],
    };
    match (outer, width) {
        ([_], _) => {}
        ([_, columns], Some(width)) => *width = Some(u32::try_from(*columns).context("the array's rows are too wide")?),
        _ if per_element == 1 => bail!("the array's shape is {shape:?}, but `{element}` needs (n,)"),
        _ => bail!("the array's shape is {shape:?}, but `{element}` needs (n, {per_element})"),
    }
    let item_bytes: u64 = scalars.iter().map(|scalar| u64::from(scalar.bytes())).sum();
    let needed = shape.iter().fold(item_bytes, |bytes, &size| bytes.saturating_mul(size));
    ensure!(
        data.len() as u64 == needed,
        "the array's shape needs {needed} bytes of data, but the file has {}",
        data.len()
    );

    let mut leaves = Vec::new();
    for item in 0..needed / item_bytes {
        // In Fortran's order, the first index changes fastest.
        let transposed =
            || shape.iter().rev().fold((0, item), |(at, rest), size| (at * size + rest % size, rest / size)).0;
        let mut rest = &data[(if header.order() == Order::C { item } else { transposed() } * item_bytes) as usize..];
        for (scalar, &is_big_endian) in scalars.iter().zip(&orders) {
            let bytes = rest.split_off(..scalar.bytes() as usize).unwrap_or_default().iter();
            let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            leaves.push(if is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) });
        }
    }
    Ok(leaves)
}

pub fn write(bytes: &[u8], element: &Element, width: Option<u32>) -> anyhow::Result<Vec<u8>> {
    let (scalars, per_element) = items(element);
    let plain = |scalar| DType::Plain(format!("<{}", code(scalar)).parse().expect("the code is valid"));
    let field = |(at, &scalar)| npyz::Field { name: format!("f{at}"), dtype: plain(scalar) };
    let dtype = if let [only] = scalars[..] {
        plain(only)
    } else {
        DType::Record(scalars.iter().enumerate().map(field).collect())
    };
    let len = (bytes.len() / element.stride as usize) as u64;
    let mut shape = width.map(u64::from).map_or(vec![len], |width| vec![len / width.max(1), width]);
    shape.extend((per_element > 1).then_some(per_element));

    let mut file = Vec::new();
    npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut file).write_header_only()?;
    for bytes in bytes.chunks(element.stride as usize) {
        file.extend(
            element.leaves.iter().flat_map(|leaf| &bytes[leaf.offset as usize..][..leaf.scalar.bytes() as usize]),
        );
    }
    Ok(file)
}
