# The benchmarks, and the commands that run them. They depend on apps/, and use the functions of apps/libraries.cmake.
include_directories(. ../apps)

set(harness_sources benchmark.cpp bench_command.cpp selection.cpp)
evener_add_host_library(evener_bench_harness 1 ${harness_sources})  # for the standalone executables

# evener_add_benchmark(<name> [<app>...])
#
# Adds the directory <name> to evener[-cpu] if EVENER_BUILD_BENCHMARKS is on, and defines evener-bench-<name>[-cpu] with
# this benchmark only and the apps that it calls. These files are compiled, if they exist:
#   workloads.cpp   host-only code, once for both back ends
#   workloads.cu    for each back end
#   cpu.cu, gpu.cu  for one back end
#   dynamic_gpu.cu  for the GPU, as relocatable device code
function(evener_add_benchmark name)
  file(GLOB host_files CONFIGURE_DEPENDS ${name}/workloads.cpp)
  file(GLOB cpu_files CONFIGURE_DEPENDS ${name}/workloads.cu ${name}/cpu.cu)
  file(GLOB cuda_files CONFIGURE_DEPENDS ${name}/workloads.cu ${name}/gpu.cu)
  file(GLOB relocatable_files CONFIGURE_DEPENDS ${name}/dynamic_gpu.cu)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/apps/\\0/run.cu" OUTPUT_VARIABLE app_sources)

  set(libraries evener_bench_harness)
  if(host_files)
    evener_add_host_library(evener_bench_${name} 1 ${host_files})
    list(APPEND libraries evener_bench_${name})
  endif()
  evener_add_standalone_executables(evener-bench-${name} 2 SOURCES ${app_sources} CPU_SOURCES ${cpu_files}
    CUDA_SOURCES ${cuda_files} LIBRARIES ${libraries})
  if(relocatable_files AND TARGET evener-bench-${name})
    evener_add_relocatable_sources(evener-bench-${name} ${relocatable_files})
  endif()

  foreach(kind host cpu cuda relocatable)
    set(benchmark_${kind}_sources ${benchmark_${kind}_sources} ${${kind}_files} PARENT_SCOPE)
  endforeach()
endfunction()

evener_add_benchmark(chain chain)
evener_add_benchmark(fib fib)
evener_add_benchmark(graph graph)
evener_add_benchmark(knapsack knapsack)
evener_add_benchmark(mandelbrot mandelbrot)
evener_add_benchmark(memory)
evener_add_benchmark(mixed mixed)
evener_add_benchmark(path_tracer)
evener_add_benchmark(pause)
evener_add_benchmark(phases)
evener_add_benchmark(queens queens)
evener_add_benchmark(queues queues)
evener_add_benchmark(reduce reduce)
evener_add_benchmark(reyes reyes)
evener_add_benchmark(steps)
evener_add_benchmark(text sort wordcount)
evener_add_benchmark(tree tree)
evener_add_benchmark(trisolve trisolve)
evener_add_benchmark(uts uts)
evener_add_benchmark(wavefront wavefront)

if(TARGET evener)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(evener-bench-trisolve PRIVATE CUDA::cusparse)
endif()

evener_add_executables(evener-cliffs CUDA_SOURCES gpu/task_shapes/main.cu OPTIMIZATION 0 EXCLUDE_FROM_ALL)

if(NOT EVENER_BUILD_BENCHMARKS)
  return()
endif()

set(commit_source "${CMAKE_CURRENT_BINARY_DIR}/commit.cpp")
add_custom_target(evener_commit BYPRODUCTS "${commit_source}"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT_FILE=${commit_source}"
    -P "${PROJECT_SOURCE_DIR}/cmake/commit.cmake")
set_source_files_properties("${commit_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
evener_add_host_library(evener_benchmarks 1 ${harness_sources} sweep_command.cpp ${benchmark_host_sources}
  "${commit_source}")

foreach(back_end IN LISTS evener_back_ends)
  evener_get_executable_name(executable evener ${back_end})
  evener_add_device_library(evener_benchmarks_${back_end} ${back_end} 2 ${benchmark_${back_end}_sources})
  target_link_libraries(${executable} PRIVATE evener_benchmarks_${back_end} evener_benchmarks)
endforeach()

if(TARGET evener)
  target_link_libraries(evener PRIVATE CUDA::cusparse)
  evener_add_relocatable_sources(evener ${benchmark_relocatable_sources})
endif()
