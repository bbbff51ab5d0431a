//! provides: row_width

fn row_width() -> u32 { return 0xffffffffu; }
