#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require

#include "first.glsl"
#include "second.glsl"
#include "first.glsl"

layout(local_size_x = 40) in;
layout(binding = 0) readonly buffer Input { uint numbers[]; };
layout(binding = 1) buffer Output { uint results[]; };

Affine compose(uint x) { return Affine(x | 1u, x); }

void main() {
    uint id = gl_GlobalInvocationID.x, index = gl_LocalInvocationIndex, x = numbers[id];
    value_result scanned = value_with_total(compose(x), index);
    uint rounds = 0u;
    for (float peak = float(x); peak3(vec3(peak), index).y > 1.0; peak *= 0.5) {
        rounds++;
    }
    results[id * 6u] = gl_SubgroupInvocationID;
    results[id * 6u + 1u] = value(compose(x), index).bias2;
    results[id * 6u + 2u] = scanned.total.bias2;
    results[id * 6u + 3u] = rounds;
    if (x % 5u != 0u) {
        results[id * 6u + 4u] = multi_sum(x, peers(x % 3u));
        results[id * 6u + 5u] = uint(lane_sum(int(x)));
    }
}
