//! The generated code must be clean under these lints, whether it is used or not.

#![deny(warnings, missing_docs, unsafe_code)]

/// Generated.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

mod unused {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

#[cfg(test)]
mod tests;
