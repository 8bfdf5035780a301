find_package(Catch2 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)

set(skip_status 77)

function(add_check name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skip_status} TIMEOUT 600
    ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1;TSAN_OPTIONS=allocator_may_return_null=1")
  if(name MATCHES "^gpu/")
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
  endif()
endfunction()

add_library(evener_test_main OBJECT main.cpp ../apps/inversion/event_series.cpp ../apps/text/lines.cpp
  ../apps/text/message.cpp ../apps/text/samples.cpp)
target_include_directories(evener_test_main PUBLIC . ../apps ../include)
set_source_files_properties(main.cpp ../apps/text/message.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(evener_test_main PUBLIC Catch2::Catch2 PRIVATE fmt::fmt-header-only)

# One source for both back ends. Each file is one CTest test. The long suites run many tasks, so they are optimized.
set(long_suites control conformance policies relaunch random_all mixing_warp_groups mixing_narrow random_warp_groups random_narrow phases ranges)
set(short_suites safety service profile queues contention joins dependencies ordered priorities best sort map_reduce reduce outputs heap states
  scratch atomics embedding spawn collectives results memory layout apps reyes failures)
set(cpu_suites debugging graphs graph_files patch_files)
# Under a sanitizer, a suite is left out if the others take the same paths or, for ThreadSanitizer, synchronize alike.
if(EVENER_SANITIZER STREQUAL thread)
  set(long_suites control policies mixing_warp_groups mixing_narrow ranges)
  set(short_suites safety service queues contention dependencies ordered best map_reduce outputs heap atomics relaunch)
elseif(EVENER_SANITIZER)
  set(long_suites relaunch mixing_warp_groups random_narrow)
endif()
set(suites ${long_suites} ${short_suites})
list(TRANSFORM long_suites APPEND .cu OUTPUT_VARIABLE long_sources)
list(TRANSFORM short_suites APPEND .cu OUTPUT_VARIABLE short_sources)

evener_add_executables(evener-tests SOURCES ${short_sources} device.cu
  CPU_SOURCES cpu/debugging.cu cpu/graphs.cpp cpu/graph_files.cpp cpu/patch_files.cpp ../apps/reyes/patch_parser.cpp
  CUDA_SOURCES ${long_sources} gpu/cuda.cu gpu/native.cu LIBRARIES evener_test_main OPTIMIZATION 0)

if(TARGET evener-tests-cpu)
  add_library(evener_long_tests OBJECT)
  evener_use_back_end(evener_long_tests cpu ${long_sources})
  evener_enable_unity(evener_long_tests)
  evener_set_optimization(evener_long_tests 1)
  if(EVENER_SANITIZER)
    target_compile_options(evener_long_tests PRIVATE -O1)
  endif()
  target_link_libraries(evener_long_tests PRIVATE evener_test_main)
  target_link_libraries(evener-tests-cpu PRIVATE evener_long_tests evener_graphs)
  foreach(suite IN LISTS suites cpu_suites)
    add_check(cpu/${suite} evener-tests-cpu --filenames-as-tags "[#${suite}]")
    # Detecting a use after return doubles the time of these, which run many tasks. The other suites keep that check.
    if(suite MATCHES "^(mixing_.*|random_.*|joins|ordered|priorities|sort|reduce|map_reduce|memory|reyes|graphs)$")
      set_property(TEST cpu/${suite} PROPERTY ENVIRONMENT_MODIFICATION
        ASAN_OPTIONS=string_append::detect_stack_use_after_return=0)
    endif()
  endforeach()
endif()

if(TARGET evener-tests)
  foreach(suite IN LISTS suites ITEMS cuda native)
    add_check(gpu/${suite} evener-tests --filenames-as-tags "[#${suite}]~[fault]~[service-fault]")
  endforeach()
  add_check(gpu/shared-libraries "${CMAKE_CURRENT_SOURCE_DIR}/gpu/shared-libraries.sh" "${CMAKE_CUDA_COMPILER}"
    "${PROJECT_SOURCE_DIR}")
  add_check(gpu/fault evener-tests "[fault]")
  add_check(gpu/service-fault evener-tests "[service-fault]")
endif()

# For scripts/conform, which writes policy.hpp.
evener_add_executables(evener-conformance SOURCES conformance.cu device.cu LIBRARIES evener_test_main EXCLUDE_FROM_ALL)
foreach(target IN LISTS evener-conformance_targets)
  target_compile_options(${target} PRIVATE -include "${PROJECT_BINARY_DIR}/policy.hpp")
endforeach()

# add_command_line_check(<script>): runs <script>.sh on the command line of each back end.
function(add_command_line_check script)
  if(TARGET evener-cpu)
    add_check(cpu/${script} "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" $<TARGET_FILE:evener-cpu>)
  endif()
  if(TARGET evener)
    add_check(gpu/${script} "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" $<TARGET_FILE:evener>)
  endif()
endfunction()

add_command_line_check(cli)
add_command_line_check(cli-files)
add_command_line_check(trisolve)
add_command_line_check(public-data)
if(EVENER_BUILD_BENCHMARKS)
  add_command_line_check(benchmarks)
else()
  add_command_line_check(no-benchmarks)
endif()
if(EVENER_BUILD_BENCHMARKS AND EVENER_BUILD_VARIANTS)
  add_command_line_check(workbench)
endif()

if(EVENER_SANITIZER)
  return()  # the rest is about building, or replaces the allocator
endif()

# add_example(<name> <pattern>): runs a program of examples/ on each back end, and matches its output.
function(add_example path pattern)
  cmake_path(GET path FILENAME name)
  if(path MATCHES "^gpu/")
    evener_add_executables(evener-example-${name} CUDA_SOURCES ../examples/${path}.cu OPTIMIZATION 0)
  else()
    evener_add_executables(evener-example-${name} SOURCES ../examples/${path}.cu OPTIMIZATION 0)
  endif()
  foreach(target IN LISTS evener-example-${name}_targets)
    if(target MATCHES -cpu$)
      set(test cpu/example/${name})
    else()
      set(test gpu/example/${name})
    endif()
    add_check(${test} ${target})
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
  endforeach()
endfunction()

add_example(guide "871 takes 178 steps.*at most 51 ties")
add_example(ordering "^280 divisors.44 paths.11 phases.7 steps: 102.640 in all")
add_example(memory "^1229 primes, up to 9973.32000 bytes, then 0.2 palindromes.6000 rolls.3.5 from -2 to 4")
add_example(embedding "^15 squares add up to 49735")
add_example(control "^paused.832040 after [0-9]+ frames.832040 again.Fibonacci::Call failed with code 93")
add_example(service "^55 and 1.10 futures add up to 88")
add_example(nbody "^within 1% of the exact pulls")
add_example(policies "^92 solutions.*Queens::Place")
add_example(algorithms "^332833500.231 (f3 p5|p5 f3).285")
add_example(gpu/native "add up to 5088")
add_example(gpu/queues "^1000 items came in order.8256 from the ring.528 from 32 rows.2080 through the stack")

add_check(docs "${CMAKE_CURRENT_SOURCE_DIR}/docs.sh")
add_check(layering "${CMAKE_CURRENT_SOURCE_DIR}/layering.sh")

set(expect_errors "${CMAKE_CURRENT_SOURCE_DIR}/misuse/expect-errors.sh" "${CMAKE_CURRENT_SOURCE_DIR}/misuse/misuse.cu")
set(compiler_flags -std=c++20 "-I${PROJECT_SOURCE_DIR}/include")

if(cpu IN_LIST evener_back_ends)
  add_check(cpu/misuse ${expect_errors} "${CMAKE_CXX_COMPILER}" ${compiler_flags} -fsyntax-only -xc++)

  evener_add_executables(evener-reuse CPU_SOURCES cpu/reuse.cpp OPTIMIZATION 0)
  target_include_directories(evener-reuse-cpu PRIVATE ../apps)
  add_check(cpu/reuse evener-reuse-cpu)

  # The model checker relies on GCC's instrumentation: see model/checker.hpp.
  find_path(RELACY_DIRECTORY relacy/relacy.hpp)
  if(RELACY_DIRECTORY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_executable(evener-model model/memory.cpp model/lanes.cpp model/main.cpp model/queues.cpp model/runtime.cpp)
    target_include_directories(evener-model PRIVATE model . ../include)
    target_compile_options(evener-model PRIVATE -O2 -g1 -U_FORTIFY_SOURCE)  # which objects to Relacy's longjmp
    set_source_files_properties(model/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
    set_source_files_properties(model/queues.cpp model/runtime.cpp PROPERTIES
      COMPILE_OPTIONS "-O1;-fsanitize=thread;--param=tsan-instrument-func-entry-exit=0")
    target_link_options(evener-model PRIVATE -no-pie)  # so that addr2line finds a race's address
    target_link_libraries(evener-model PRIVATE Boost::context)
    set(modelled_directories queues runtime/balancing runtime/joins runtime/memory runtime/phases runtime/policies
      runtime/ranges runtime/scheduler)
    list(TRANSFORM modelled_directories PREPEND "${PROJECT_SOURCE_DIR}/")
    add_check(cpu/model evener-model ${modelled_directories})
    set_tests_properties(cpu/model PROPERTIES COST 100)  # the longest test starts first
  else()
    message(NOTICE "evener: the model checker needs Relacy (relacy-dev) and GCC, so it is not built")
  endif()
endif()

# These need nvcc, but no GPU.
if(cuda IN_LIST evener_back_ends)
  add_check(nvcc/misuse ${expect_errors} "${CMAKE_CUDA_COMPILER}" ${compiler_flags} -ptx -o misuse.ptx)
  add_check(nvcc/argument "${CMAKE_CURRENT_SOURCE_DIR}/gpu/argument.sh" "${CMAKE_CUDA_COMPILER}" "${PROJECT_SOURCE_DIR}")

  evener_add_executables(evener-failing-cuda CUDA_SOURCES gpu/failing_cuda.cu OPTIMIZATION 0)
  set_target_properties(evener-failing-cuda PROPERTIES CUDA_RUNTIME_LIBRARY Shared)  # so that its own functions win
  target_include_directories(evener-failing-cuda PRIVATE . ../apps)
  add_check(nvcc/failing-cuda evener-failing-cuda)
endif()

foreach(method install fetch)
  set(check_package "${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh" ${method} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  if(cpu IN_LIST evener_back_ends)
    add_check(cpu/package/${method} ${check_package})
  endif()
  if(cuda IN_LIST evener_back_ends)
    add_check(nvcc/package/${method} ${check_package} "${CMAKE_CUDA_COMPILER}")
  endif()
endforeach()
