// Loads and stores two adjacent atomics with one instruction. Each is atomic by itself, but the pair is not.
#pragma once

#include <evener/simt/warp.hpp>

namespace evener::simt {

using WordPair = Array<std::uint64_t, 2>;

// `pair` is aligned to 16 bytes. The order is `fenced_order`.
EVENER_INLINE WordPair load_pair(const GlobalAtomic<std::uint64_t>* pair) {
#ifdef __CUDACC__
  WordPair values{};
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(values[0]), "=l"(values[1])
               : "l"(__cvta_generic_to_global(pair))
               : "memory");
  return values;
#else
  return {pair[0].load<fenced_order>(), pair[1].load<fenced_order>()};
#endif
}

EVENER_INLINE void store_pair(GlobalAtomic<std::uint64_t>* pair, const WordPair& values) {
#ifdef __CUDACC__
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};"
               :
               : "l"(__cvta_generic_to_global(pair)), "l"(values[0]), "l"(values[1])
               : "memory");
#else
  pair[0].store<fenced_order>(values[0]);
  pair[1].store<fenced_order>(values[1]);
#endif
}

}  // namespace evener::simt
