# Other people's headers are most of what the compiler reads, so each large target reads them once.
# They are never ours, and so no edit makes them stale.
function(precompile_headers target)
  set(headers algorithm array atomic chrono complex filesystem fstream functional map memory mutex
              numeric optional ranges span string variant vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${headers})
  # Without this, ccache could not tell two copies of one precompiled header to be the same.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
