#include "first.hlsl"
#include "second.hlsl"
#include "first.hlsl"

ByteAddressBuffer input : register(t0);
RWByteAddressBuffer output : register(u1);

Affine ConstructAffine(uint gain, uint bias) { Affine map = { gain, bias }; return map; }
Affine compose(uint x) { return ConstructAffine(x | 1, x); }

[numthreads(40, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    uint x = input.Load(id.x * 4);
    value_result scanned = value_with_total(compose(x), index);
    float peak = x;
    uint rounds = 0;
    for (; peak3(peak.xxx, index).y > 1.0; peak *= 0.5) {
        rounds++;
    }
    output.Store4(id.x * 24, uint4(WaveGetLaneIndex(), value(compose(x), index).bias2, scanned.total.bias2, rounds));
    if (x % 5 != 0) {
        output.Store2(id.x * 24 + 16, uint2(multi_sum(x, peers(x % 3)), lane_sum(int(x))));
    }
}
