//! needs: InputWords OutputWords public_call unpack
//! provides: wave_call

fn wave_call(words: InputWords, mask: vec4<u32>) -> OutputWords {
    let peers = public_call(unpack(words));
    return OutputWords(peers.x, peers.y, peers.z, peers.w);
}
