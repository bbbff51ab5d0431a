//! A compiler for GPU scans, reductions and sorts.
//!
//! A build script calls [`build`], or [`Builder`] for more control. Anything else calls [`compile`]:
//!
//! ```
//! use scangen::{Options, Target};
//!
//! let options = Options::new().target(Target::Hlsl);
//! let outputs = scangen::compile("peaks = scan inclusive max over vec3<f32>", &options)?;
//! assert_eq!(outputs[0].file_name(), "peaks.hlsl");
//! # Ok::<(), scangen::Error>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod build;
mod check;
mod compile;
mod diagnostic;
mod emit;
mod error;
mod files;
mod interpret;
mod lower;
mod plan;
mod syntax;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod runner;
#[cfg(feature = "cli")]
mod simulate;
#[cfg(feature = "cli")]
mod verify;

pub use build::{Builder, build};
pub use compile::{Options, compile, compile_with_warnings};
pub use emit::{Output, Target};
pub use error::Error;

/// The body of the `scangen` command. It isn't part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as command_main;
