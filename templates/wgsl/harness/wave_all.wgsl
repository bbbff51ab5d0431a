//! needs: InputWords OutputWords pack public_call unpack
//! provides: wave_call

fn wave_call(words: InputWords, mask: vec4<u32>) -> OutputWords { return pack(public_call(unpack(words))); }
