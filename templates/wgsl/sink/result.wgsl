//! needs: OutputWords Value encode output_store
//! provides: finish_result store_result

// This is the sink of a scan or a reduction.

fn finish_result(value: Value, index: u32) -> OutputWords { return encode(value); }

fn store_result(index: u32, value: Value) { output_store(index, finish_result(value, index)); }
