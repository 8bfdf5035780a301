# The apps and the command line. The targets are divided to minimize compile time: host-only code is compiled once for
# both back ends, in unity files, and includes no scheduler header.
find_package(CLI11 CONFIG REQUIRED GLOBAL)
find_package(fmt 9 CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

include(libraries.cmake)
include_directories(.)

# Compiled at -O0, together with the commands. Code that uses CLI11, fmt, JSON or <format> belongs here.
set(core_sources cli/commands.cpp cli/main.cpp cli/options.cpp cli/output.cpp cli/progress.cpp
  text/input_file.cpp text/message.cpp text/output_file.cpp)
# Compiled at -O2. Host code whose running time depends on the size of the input belongs here.
set(host_sources cli/trace.cpp png.cpp text/lines.cpp text/samples.cpp)

# evener_add_app(<name> [OPTIMIZATION g] [HOST <file.cpp>...] [COMMAND <file.cpp>...])
#
# Adds <name>/run.cu and <name>/command.cpp to evener[-cpu], and defines evener-<name>[-cpu] with this app only. HOST
# lists the app's optimized host files. COMMAND lists any other -O0 files that its command needs.
function(evener_add_app name)
  cmake_parse_arguments(PARSE_ARGV 1 app "" OPTIMIZATION "HOST;COMMAND")
  if(NOT DEFINED app_OPTIMIZATION)
    set(app_OPTIMIZATION 2)
  endif()
  evener_add_host_library(evener_${name}_command 0 ${name}/command.cpp ${app_COMMAND})
  evener_add_standalone_executables(evener-${name} ${app_OPTIMIZATION} SOURCES ${name}/run.cu
    LIBRARIES evener_${name}_command)
  list(APPEND command_sources ${name}/command.cpp ${app_COMMAND})
  list(APPEND host_sources ${app_HOST})
  list(APPEND device_sources_o${app_OPTIMIZATION} ${name}/run.cu)
  return(PROPAGATE command_sources host_sources device_sources_o${app_OPTIMIZATION})
endfunction()

evener_add_app(chain)
evener_add_app(fib)
evener_add_app(graph HOST graph/distance_writer.cpp COMMAND graph/summary.cpp)
evener_add_app(inversion HOST inversion/event_series.cpp)
evener_add_app(knapsack HOST knapsack/knapsack_problem.cpp)
evener_add_app(mandelbrot HOST mandelbrot/dwell_png.cpp)
evener_add_app(mixed)
evener_add_app(queens)
evener_add_app(queues OPTIMIZATION g)
evener_add_app(reduce HOST reduce/sum_check.cpp)
evener_add_app(reyes HOST reyes/camera.cpp reyes/patch_parser.cpp reyes/reader.cpp)
evener_add_app(serve HOST serve/request_statistics.cpp)
evener_add_app(sort COMMAND cli/text_input.cpp)
evener_add_app(stress OPTIMIZATION g)
evener_add_app(tree)
evener_add_app(trisolve HOST trisolve/matrix_entry_reader.cpp trisolve/matrix_parser.cpp trisolve/rhs_parser.cpp
  trisolve/sequential.cpp trisolve/shapes.cpp trisolve/solution.cpp)
evener_add_app(uts)
evener_add_app(wavefront)
evener_add_app(wordcount HOST wordcount/top_words.cpp COMMAND cli/text_input.cpp)

list(REMOVE_DUPLICATES command_sources)
evener_add_host_library(evener_host 2 ${host_sources})
evener_add_host_library(evener_commands 0 ${core_sources} ${command_sources} cli/tour.cpp)
evener_add_host_library(evener_cli_core 0 ${core_sources})  # for the standalone executables
foreach(target evener_commands evener_cli_core)
  target_compile_definitions(${target} PRIVATE EVENER_VERSION="${PROJECT_VERSION}")
endforeach()

# evener-tour[-cpu] has only the default command.
set(tour_sources chain fib mandelbrot mixed queens tree uts wavefront)
list(TRANSFORM tour_sources APPEND /run.cu)
evener_add_host_library(evener_tour_command 0 cli/tour.cpp)
evener_add_standalone_executables(evener-tour 2 SOURCES ${tour_sources} LIBRARIES evener_tour_command)

file(GLOB variant_sources CONFIGURE_DEPENDS variants/*.cu)
set(variant_optimization_cpu g)
set(variant_optimization_cuda 0)  # of the host code only

foreach(back_end IN LISTS evener_back_ends)
  evener_get_executable_name(executable evener ${back_end})
  add_executable(${executable})
  evener_use_back_end(${executable} ${back_end})
  evener_add_device_library(evener_apps_${back_end} ${back_end} 2 back_end.cu ${device_sources_o2})
  evener_add_device_library(evener_apps_og_${back_end} ${back_end} g ${device_sources_og})
  # The linker keeps the first definition of an inline function, so the optimized objects come first.
  target_link_libraries(${executable} PRIVATE evener_apps_${back_end} evener_host evener_apps_og_${back_end} evener_commands
    evener_graphs)
  if(EVENER_BUILD_VARIANTS)
    evener_add_device_library(evener_variants_${back_end} ${back_end} ${variant_optimization_${back_end}} ${variant_sources})
    target_link_libraries(${executable} PRIVATE evener_variants_${back_end})
  endif()
endforeach()

if(EVENER_BUILD_VARIANTS AND TARGET evener)
  evener_add_relocatable_sources(evener variants/gpu/dynamic.cu)
endif()
