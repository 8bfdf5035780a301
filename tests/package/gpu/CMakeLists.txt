enable_language(CUDA)
if(GIT_URL)
  set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)  # so that one of the two methods checks -rdc=true
endif()

add_library(queens_library OBJECT ../queens.cu)
target_link_libraries(queens_library PUBLIC evener::cuda)
if(NOT GIT_URL)
  evener_precompile_host(queens_library)
endif()

add_executable(queens)
target_link_libraries(queens PRIVATE queens_library)
set_target_properties(queens PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
