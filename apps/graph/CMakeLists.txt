# For the command line and the tests. An executable that links this must also compile text/message.cpp, which is kept
# out of optimized code because it includes fmt.
file(GLOB format_sources CONFIGURE_DEPENDS formats/*.cpp)
add_library(evener_graphs STATIC build.cpp edge_collector.cpp id_compaction.cpp partitions.cpp reader.cpp sequential.cpp
  shapes.cpp ${format_sources} ../text/numbers.cpp ../text/tokenizer.cpp)
target_include_directories(evener_graphs PRIVATE .. "${PROJECT_SOURCE_DIR}/include")
set_target_properties(evener_graphs PROPERTIES UNITY_BUILD ${EVENER_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
evener_set_optimization(evener_graphs 2)
