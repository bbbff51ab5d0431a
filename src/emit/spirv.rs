//! The `spirv` target.

use naga::back::spv::{Options, WriterFlags, ZeroInitializeWorkgroupMemoryMode, write_vec};

use super::{Unit, names, overlay, patches};
use crate::Error;
use crate::lower::{Shader, portable};

pub fn write(unit: &Unit) -> Result<Vec<u8>, Error> {
    of_shader(&unit.shader)
}

pub fn of_shader(shader: &Shader) -> Result<Vec<u8>, Error> {
    let shader = names::named_finally(&portable::for_language(shader, portable::Language::Spirv)?);
    let words = patches::strip_16_bit_storage(&patches::strip_private_layouts(&from_naga(&shader)?));
    let words = overlay::rewrite(&words, &shader)?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn from_naga(shader: &Shader) -> Result<Vec<u32>, Error> {
    let options = Options {
        // Vulkan 1.1, and the first with wave operations.
        lang_version: (1, 3),
        // Only names, which reflection and debuggers show.
        flags: WriterFlags::DEBUG,
        zero_initialize_workgroup_memory: ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        use_storage_input_output_16: false,
        ..Options::default()
    };
    write_vec(&shader.module, &shader.info, &options, None).map_err(Error::internal)
}
