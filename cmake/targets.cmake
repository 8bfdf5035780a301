# Functions that define evener's own executables.

# evener::cuda, with the host runtime compiled once as it is in evener::cpu.
if(cuda IN_LIST evener_back_ends)
  add_library(evener_cuda_host STATIC EXCLUDE_FROM_ALL)
  evener_precompile_host(evener_cuda_host)
  target_link_libraries(evener_cuda_host PUBLIC evener::cuda)
  target_compile_options(evener_cuda_host PRIVATE -Xcompiler=-O1)
endif()

# evener_set_optimization(<target> <level>): sets -O<level> for host code, under either compiler. A sanitizer build
# ignores it, and so does a debug build for level 2.
function(evener_set_optimization target level)
  if(NOT EVENER_SANITIZER AND NOT (level STREQUAL 2 AND CMAKE_BUILD_TYPE STREQUAL Debug))
    target_compile_options(${target} PRIVATE $<IF:$<COMPILE_LANGUAGE:CXX>,-O${level},-Xcompiler=-O${level}>)
  endif()
endfunction()

# evener_enable_unity(<target>): compiles the sources that <target> has so far in one batch for each core, since parsing
# the headers takes longer than most sources do.
function(evener_enable_unity target)
  cmake_host_system_information(RESULT core_count QUERY NUMBER_OF_LOGICAL_CORES)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources source_count)
  math(EXPR batch_size "(${source_count} + ${core_count} - 1) / ${core_count}")
  if(core_count GREATER 8)
    set(batch_size 1)  # or the slowest batch would take longer than all the rest
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EVENER_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE ${batch_size})
endfunction()

# evener_use_back_end(<target> cpu|cuda <file.cu>...): compiles the files into <target> for that back end.
function(evener_use_back_end target back_end)
  if(back_end STREQUAL cpu)
    target_link_libraries(${target} PRIVATE evener::cpu)
    evener_cpu_sources(${target} ${ARGN})
  else()
    target_link_libraries(${target} PRIVATE evener_cuda_host)
    target_sources(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# evener_add_executables(<name> [SOURCES <file>...] [CPU_SOURCES <file>...] [CUDA_SOURCES <file>...]
#                        [LIBRARIES <target>...] [OPTIMIZATION <level>] [EXCLUDE_FROM_ALL])
#
# Defines <name> for the GPU and <name>-cpu for the CPU, if that back end is available and has any sources. Sets
# <name>_targets to the targets that exist.
function(evener_add_executables name)
  cmake_parse_arguments(PARSE_ARGV 1 argument EXCLUDE_FROM_ALL OPTIMIZATION "SOURCES;CPU_SOURCES;CUDA_SOURCES;LIBRARIES")
  set(targets "")
  foreach(back_end IN LISTS evener_back_ends)
    string(TOUPPER ${back_end} prefix)
    set(sources ${argument_SOURCES} ${argument_${prefix}_SOURCES})
    if(NOT sources)
      continue()
    endif()
    set(target ${name})
    if(back_end STREQUAL cpu)
      string(APPEND target -cpu)
    endif()
    add_executable(${target})
    evener_use_back_end(${target} ${back_end} ${sources})
    evener_enable_unity(${target})
    target_link_libraries(${target} PRIVATE ${argument_LIBRARIES})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ${argument_EXCLUDE_FROM_ALL})
    if(DEFINED argument_OPTIMIZATION)
      evener_set_optimization(${target} ${argument_OPTIMIZATION})
    endif()
    list(APPEND targets ${target})
  endforeach()
  set(${name}_targets ${targets} PARENT_SCOPE)
endfunction()
