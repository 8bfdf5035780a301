# Settings for evener's own apps, benchmarks and tests. None of this reaches a project that uses the library.
option(EVENER_BUILD_APPS "Build the command line" ON)
option(EVENER_BUILD_BENCHMARKS "Add bench and sweep to the command line" OFF)
option(EVENER_BUILD_VARIANTS "Add the other techniques and policies to the command line" OFF)
option(EVENER_BUILD_TESTS "Build the tests" ON)
option(EVENER_BUILD_GPU "Build for the GPU too, if there is a CUDA Toolkit" ON)
option(EVENER_UNITY_BUILD "Compile several files at once: faster from scratch, slower after an edit" ON)
set(EVENER_SANITIZER "" CACHE STRING "As for -fsanitize")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "evener needs GCC 13 or newer, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. Set CXX.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

find_program(EVENER_CCACHE ccache)
if(EVENER_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${EVENER_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${EVENER_CCACHE}")
endif()

# The binaries then run on a GPU machine that has none of the packages.
set(Boost_USE_STATIC_LIBS ON)
list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)

# Clang's -Wshadow objects to a procedure's local that has the name of a field of its program.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;$<$<CXX_COMPILER_ID:GNU>:-Wshadow>;-Wconversion>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")

add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-c2y-extensions>")  # Catch2's macros use __COUNTER__

if(EVENER_SANITIZER)
  # Optimizing instrumented code takes longer than most tests do.
  add_compile_options(-fsanitize=${EVENER_SANITIZER} -fno-sanitize-recover=all -O0 -g1)
  add_link_options(-fsanitize=${EVENER_SANITIZER})
else()
  add_link_options(-static-libstdc++ -static-libgcc)
endif()

set(back_ends "")
find_package(Boost CONFIG QUIET COMPONENTS context)
if(TARGET Boost::context)
  list(APPEND back_ends cpu)
endif()

if(EVENER_BUILD_GPU AND (EVENER_BUILD_APPS OR EVENER_BUILD_TESTS))
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
      if(no_gpu)
        set(CMAKE_CUDA_ARCHITECTURES 90)
      else()
        set(CMAKE_CUDA_ARCHITECTURES native)
      endif()
    endif()
    # nvcc 13.0 refuses a host compiler after GCC 15.
    find_program(evener_host_compiler NAMES $ENV{CUDAHOSTCXX} g++-15 g++-14 g++-13 g++-12 g++)
    set(CMAKE_CUDA_HOST_COMPILER "${evener_host_compiler}" CACHE FILEPATH "The compiler that nvcc gives host code to")
    enable_language(CUDA)
    # The level applies to host code only. In this form a target can lower it.
    string(REPLACE -O3 -Xcompiler=-O2 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
    list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)  # or its older libstdc++ would be linked
    list(APPEND back_ends cuda)
  else()
    message(NOTICE "evener: there is no CUDA Toolkit, so only the CPU back end is built")
  endif()
endif()
set(evener_back_ends ${back_ends} CACHE INTERNAL "")

include(cmake/targets.cmake)
