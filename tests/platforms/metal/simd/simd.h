// A stand-in for Metal's header of this name. Kernels use nothing from it, but it takes the name `simd`.
#pragma once

namespace simd {}
