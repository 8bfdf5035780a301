# Functions that apps/ and benchmarks/ share. The libraries that they define are built only as dependencies.

# Sets <variable> to the name that evener_add_executables() gives to <name> for that back end.
function(evener_get_executable_name variable name back_end)
  if(back_end STREQUAL cpu)
    string(APPEND name -cpu)
  endif()
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

# evener_add_host_library(<target> <level> <file.cpp>...): an object library of one unity file, for both back ends.
function(evener_add_host_library target level)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} PRIVATE CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json PNG::PNG
    ZLIB::ZLIB)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EVENER_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  evener_set_optimization(${target} ${level})
endfunction()

# evener_add_device_library(<target> cpu|cuda <level> <file.cu>...): an object library for one back end.
function(evener_add_device_library target back_end level)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  evener_use_back_end(${target} ${back_end} ${ARGN})
  evener_enable_unity(${target})
  evener_set_optimization(${target} ${level})
endfunction()

# evener_add_relocatable_sources(<executable> <file.cu>...): adds files that launch kernels from the device.
#
# Relocatable device code slows kernels down, so these files go into a separate static library. An executable has only
# one, so that a kernel that two of the files instantiate is device-linked once.
function(evener_add_relocatable_sources executable)
  set(library ${executable}_dynamic)
  if(NOT TARGET ${library})
    add_library(${library} STATIC EXCLUDE_FROM_ALL)
    evener_use_back_end(${library} cuda)
    set_target_properties(${library} PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON
      UNITY_BUILD ${EVENER_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    target_link_libraries(${executable} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${library}>)
  endif()
  target_sources(${library} PRIVATE ${ARGN})
  # One unity file for each calling directory, so that enabling one option does not recompile the files of another.
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME group)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${library} PROPERTIES UNITY_GROUP ${group})
  target_include_directories(${library} PRIVATE "${PROJECT_SOURCE_DIR}/apps" "${PROJECT_SOURCE_DIR}/benchmarks")
endfunction()

# evener_add_standalone_executables(<name> <level> <arguments of evener_add_executables>...)
#
# Defines <name>[-cpu] with the core of the command line and the commands that the arguments add, outside `all`.
function(evener_add_standalone_executables name level)
  evener_add_executables(${name} ${ARGN} SOURCES "${PROJECT_SOURCE_DIR}/apps/back_end.cu" EXCLUDE_FROM_ALL)
  foreach(executable IN LISTS ${name}_targets)
    target_link_libraries(${executable} PRIVATE evener_host evener_cli_core evener_graphs)
    evener_set_optimization(${executable} ${level})
  endforeach()
endfunction()
