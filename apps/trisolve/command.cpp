#include <nlohmann/json.hpp>

#include "cli/options.hpp"
#include "matrix_parser.hpp"
#include "rhs_parser.hpp"
#include "sequential.hpp"
#include "shapes.hpp"
#include "solution.hpp"
#include "text/input_file.hpp"

namespace cli {
namespace {

struct TrisolveArguments {
  std::string input_path{}, shape{}, output_path{};
  std::optional<std::string> rhs_path{};
  bool should_verify = false;
};

std::string read_trisolve_input(const std::string& path) {
  std::string text;
  apps::append_text_file(path, apps::get_free_device_bytes(), text);
  return text;
}

apps::TriangularSystem generate_requested_system(const std::string& shape) {
  const std::size_t colon = shape.find(':');
  const auto* const entry =
      std::ranges::find(apps::matrix_shapes, shape.substr(0, colon), &apps::MatrixShapeInfo::name);
  if (colon == std::string::npos || entry == apps::matrix_shapes.end())
    throw evener::InvalidArgument(
        fmt::format("--generate must be grid2d:SIDE, grid3d:SIDE or band:WIDTH, not {:?}", shape));
  return apps::generate_system(
      entry->shape, parse_number_option("the SIZE of --generate", shape.substr(colon + 1), 1U, entry->max_size));
}

apps::TriangularSystem load_system(const TrisolveArguments& arguments) {
  const std::string& path = arguments.input_path;
  if (path.empty() && arguments.shape.empty())
    throw evener::InvalidArgument("name a file, or - for standard input, or use --generate");
  if (path == "-" && arguments.rhs_path == "-")
    throw evener::InvalidArgument("the matrix and --rhs cannot both be read from standard input");
  apps::TriangularSystem system = path.empty() ? generate_requested_system(arguments.shape)
                                               : apps::parse_lower_triangle(read_trisolve_input(path), path);
  if (const std::optional<std::string>& rhs_path = arguments.rhs_path)
    system.rhs = apps::parse_rhs(read_trisolve_input(*rhs_path), *rhs_path, system.get_row_count());
  return system;
}

void run_trisolve_command(const CommonOptions& common, const TrisolveArguments& arguments) {
  validate_output_path(common, arguments.output_path);
  const apps::TriangularSystem system = load_system(arguments);
  apps::TriangularSolution solution;
  const apps::Measurement measurement = apps::run_trisolve(common.settings, system, solution);
  apps::validate_finite_solution(solution.x);
  const double residual = apps::compute_relative_residual(system, solution.x);
  if (arguments.should_verify && !apps::is_close_to(solution.x, apps::solve_sequentially(system)))
    throw evener::Error(fmt::format("x differs from that of a sequential solve; its residual is {:.3g}", residual));
  if (!arguments.output_path.empty())
    write_output(arguments.output_path, [&](const WriteCallback& write) { apps::write_solution(solution.x, write); });
  const nlohmann::ordered_json results{{"rows", system.get_row_count()},
                                       {"levels", solution.level_count},
                                       {"sum", apps::sum_solution(solution.x)},
                                       {"residual", residual},
                                       {"analysis_ms", solution.analysis_ms}};
  print_results(common, "trisolve", results, measurement, get_text_stream(arguments.output_path));
}

void add_trisolve_command(CLI::App& app, CommonOptions& common) {
  CLI::App& command =
      add_traceable_command(app, common, "trisolve", "Solve L x = b for the lower triangle of a sparse matrix");
  const auto arguments = std::make_shared<TrisolveArguments>();
  CLI::Option* file =
      command
          .add_option("file", arguments->input_path, "A Matrix Market file, optionally gzipped; - for standard input")
          ->type_name("FILE");
  command
      .add_option("--generate", arguments->shape, "Generate a matrix instead: grid2d:SIDE, grid3d:SIDE or band:WIDTH")
      ->type_name("SHAPE:SIZE")
      ->excludes(file);
  command
      .add_option_function<std::string>(
          "--rhs", [=](const std::string& path) { arguments->rhs_path = path; },
          "b, as a Matrix Market vector or plain numbers; all ones by default")
      ->type_name("FILE");
  add_output_option(command, arguments->output_path, "Write x, one value a line");
  command.add_flag("--verify", arguments->should_verify, "Check x against a sequential solve");
  command.callback([=, &common] { run_trisolve_command(common, *arguments); });
}

const bool is_trisolve_command_registered = register_command(145, add_trisolve_command);

}  // namespace
}  // namespace cli
