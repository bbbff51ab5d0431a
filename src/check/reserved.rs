//! The names that shader languages keep for themselves.

use heck::ToSnakeCase;
use naga::back::{hlsl, msl};
use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Scalar types of HLSL and Metal, to which a size such as `3` or `4x4` may be added.
const SIZED_TYPES: &str = "bfloat bool char double dword float half int long short uchar uint ulong ushort \
    min10float min12int min16float min16int min16uint float16_t float32_t float64_t \
    int16_t int32_t int64_t uint16_t uint32_t uint64_t";

/// Other names of HLSL and Metal that end in a digit.
const NUMBERED: &str = "AddUint64 D3DCOLORtoUBYTE4 ObjectToWorld3x4 ObjectToWorld4x3 WorldToObject3x4 \
    WorldToObject4x3 asfloat16 asint16 asuint16 f16tof32 f32tof16 log10 msad4 pack_clamp_s8 pack_clamp_u8 \
    pack_s8 pack_u8 technique10 technique11 unpack_s8s16 unpack_s8s32 unpack_u8u16 unpack_u8u32 \
    FP_ILOGB0 M_LN2 M_LN10 M_PI_2 M_PI_4 M_SQRT2 M_SQRT1_2";

/// The first language that reserves `name`.
pub fn language(name: &str) -> Option<&'static str> {
    if RESERVED.contains(&name) || BUILTIN_IDENTIFIERS.contains(&name) {
        Some("WGSL")
    } else if ["crate", "self", "super", "scangen"].contains(&name.to_snake_case().as_str()) {
        Some("generated Rust")
    } else if name.ends_with(|c: char| c.is_ascii_digit()) {
        // naga renames all such names, so asking it would tell us nothing.
        let numbered = NUMBERED.split(' ').any(|known| known == name);
        (numbered || is_sized_type(name)).then_some("HLSL or Metal")
    } else {
        renamed_by_naga(name)
    }
}

fn is_sized_type(name: &str) -> bool {
    let name = name.strip_prefix("packed_").unwrap_or(name);
    let mut sizes = SIZED_TYPES.split(' ').filter_map(|scalar| name.strip_prefix(scalar));
    sizes.any(|size| matches!(size.as_bytes(), [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']))
}

/// naga's lists for these languages are private, so we write an empty entry point and see.
fn renamed_by_naga(name: &str) -> Option<&'static str> {
    let mut module = naga::front::wgsl::parse_str("@compute @workgroup_size(1) fn probe() {}").ok()?;
    module.entry_points[0].name = name.to_owned();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).ok()?;

    let (options, pipeline) = Default::default();
    let in_hlsl = hlsl::Writer::new(String::new(), &options, &pipeline).write(&module, &info, None).ok()?;
    let (_, in_msl) = msl::write_string(&module, &info, &Default::default(), &Default::default()).ok()?;
    if in_hlsl.entry_point_names[0].as_deref() != Ok(name) {
        Some("HLSL")
    } else if in_msl.entry_point_names[0].as_deref() != Ok(name) {
        Some("Metal")
    } else {
        None
    }
}
