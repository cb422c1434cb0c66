#pragma once

// A function marked so is compiled once for AVX2 and once for the baseline, and the loader picks.
// Both round alike, since the lanes are written out in the source and nothing is fused.
#if defined(__x86_64__) && !defined(__clang__)
#define SPARSUM_SIMD_TARGETS [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define SPARSUM_SIMD_TARGETS [[gnu::flatten]]
#endif
