cmake_minimum_required(VERSION 4.4)
project(evener VERSION 0.1.0 LANGUAGES CXX)

include(GNUInstallDirs)
include(cmake/functions.cmake)

# The library. Inside another project, this and its install rules are all that there is.
set(include_directory "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

add_library(evener_cuda INTERFACE)
add_library(evener::cuda ALIAS evener_cuda)
set_target_properties(evener_cuda PROPERTIES EXPORT_NAME cuda)
# C++20 is the newest that nvcc 13.0 compiles. CMake rejects a CUDA feature in a directory that has not enabled CUDA, as
# the consumer of a PUBLIC link may be.
target_compile_features(evener_cuda INTERFACE cxx_std_20 "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_20>")
target_include_directories(evener_cuda INTERFACE ${include_directory})
target_compile_definitions(evener_cuda INTERFACE EVENER_LINKS_CUDA)
# Device code that calls a host function from a __host__ __device__ one is miscompiled, and nvcc only warns.
target_compile_options(evener_cuda INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--diag-error=20011,20013,20014,20015>")

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()

find_package(Boost CONFIG QUIET COMPONENTS context)
if(TARGET Boost::context)
  find_package(Threads REQUIRED)
  add_library(evener_fibers OBJECT simt/fibers/fiber_grid.cpp simt/fibers/collectives.cpp simt/fibers/scheduler.cpp
    simt/fibers/virtual_memory.cpp)
  set_target_properties(evener_fibers PROPERTIES UNITY_BUILD ON POSITION_INDEPENDENT_CODE ON)
  target_include_directories(evener_fibers PRIVATE include)
  target_compile_features(evener_fibers PRIVATE cxx_std_23)
  # Optimized even in a debug build, where it would be most of the time. sanitizers.hpp explains the second flag.
  target_compile_options(evener_fibers PRIVATE -O2 -fno-sanitize=address,thread)
  target_link_libraries(evener_fibers PRIVATE Boost::context Threads::Threads)

  add_library(evener_cpu STATIC $<TARGET_OBJECTS:evener_fibers>)
  add_library(evener::cpu ALIAS evener_cpu)
  set_target_properties(evener_cpu PROPERTIES EXPORT_NAME cpu POSITION_INDEPENDENT_CODE ON)
  target_include_directories(evener_cpu PUBLIC ${include_directory})
  target_compile_features(evener_cpu PUBLIC cxx_std_20)
  evener_cpu_sources(evener_cpu runtime/host/library.cu)
  target_compile_options(evener_cpu PRIVATE -O1)  # the host runtime has no hot loop
  target_compile_definitions(evener_cpu PUBLIC EVENER_PRECOMPILED_HOST)
  target_link_libraries(evener_cpu PRIVATE Boost::context Threads::Threads)
else()
  message(STATUS "evener: Boost.Context (libboost-context-dev) is missing, so there is no evener::cpu")
endif()

include(cmake/install.cmake)

if(EVENER_BUILD_APPS OR EVENER_BUILD_TESTS)
  add_subdirectory(apps/graph graph)
endif()
if(EVENER_BUILD_APPS)
  add_subdirectory(apps)
  add_subdirectory(benchmarks)
endif()
if(EVENER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
