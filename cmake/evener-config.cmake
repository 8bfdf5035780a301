# find_package(evener [COMPONENTS cuda cpu]). A program for the GPU alone needs no Boost.
include("${CMAKE_CURRENT_LIST_DIR}/cuda-target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/functions.cmake")

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Boost CONFIG QUIET COMPONENTS context)
  find_package(Threads QUIET)
endif()
if(TARGET Boost::context AND TARGET Threads::Threads)
  include("${CMAKE_CURRENT_LIST_DIR}/cpu-target.cmake" OPTIONAL)
endif()

foreach(evener_component IN LISTS evener_FIND_COMPONENTS)
  if(evener_FIND_REQUIRED_${evener_component} AND NOT TARGET evener::${evener_component})
    set(evener_FOUND FALSE)
    set(evener_NOT_FOUND_MESSAGE
        "There is no evener::${evener_component}. The components are cuda, and cpu, which needs Boost.Context.")
  endif()
endforeach()
