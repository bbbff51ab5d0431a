//! Tests through the command and the public API.
//!
//! A test that needs a tool has `needs_TOOL` in its path, and fails without it. `scripts/test` gets
//! the tools, and skips such tests by name when it can't.

mod addresses;
mod build_script;
mod c;
mod cases;
mod cli;
mod combinations;
mod compilers;
mod csharp;
mod data_files;
mod diagnostics;
mod docs;
mod domains;
mod examples;
mod functions;
mod fused;
mod fuzz;
mod grammar;
mod hosts;
mod includes;
mod job;
mod limits;
mod manifest;
mod manifest_host;
mod manifest_version_2;
mod moves;
mod named_buffers;
mod names;
mod operators;
mod parts;
mod portability;
mod properties;
mod recipes;
mod references;
mod release;
mod shapes;
mod simulator;
mod sorts;
mod splats;
mod support;
mod tables;
mod targets;
mod warnings;
mod workgroup_memory;
