# The functions that a user's project can call.

# evener_cpu_sources(<target> <file.cu>...)
#
# Compiles .cu files into <target> as C++, for evener::cpu. CMake gives a file one language in all the targets of a
# directory, so each goes through a generated .cpp file, and stays free to be compiled by nvcc as well.
function(evener_cpu_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM name)
    string(MD5 hash "${source}")
    set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/evener_cpu/${name}-${hash}.cpp")
    file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"@source@\"  // NOLINT\n" @ONLY)
    target_sources(${target} PRIVATE "${wrapper}")
  endforeach()
endfunction()

# evener_precompile_host(<target>)
#
# Compiles the host runtime of evener::cuda into <target> once. The sources of <target>, and of those that link it, then
# include only its declarations.
function(evener_precompile_host target)
  set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/evener_host.cu")
  file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include <evener/runtime/host/library.cu>  // NOLINT\n")
  target_sources(${target} PRIVATE "${wrapper}")
  target_compile_definitions(${target} PUBLIC EVENER_PRECOMPILED_HOST)
endfunction()
