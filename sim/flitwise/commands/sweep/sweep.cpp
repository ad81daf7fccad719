#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <string>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/jobs_option.hpp"
#include "flitwise/commands/sweep/sweep_charts.hpp"
#include "flitwise/commands/sweep/sweep_document.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/report/writers/writers.hpp"
#include "flitwise/study/sweep/output_directory.hpp"

namespace flitwise {
namespace {

/// An override applies to the study if its path starts with a key of the study. Otherwise it
/// applies to the scenario, and its path is removed from the varied parameters.
Study read_study_argument(const Invocation& invocation) {
  const Value argument = invocation.get_value("study");
  Value definition =
      inline_scenario(argument.is_scalar() ? Value::load(argument.text()) : argument);
  std::vector<std::string> fixed_paths;
  for (const std::string& assignment : invocation.overrides) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".="));
    if (key == "scenario" || key == "vary" || key == "seeds" || key == "name") {
      definition = inline_scenario(definition.with_override(assignment));
    } else {
      definition = definition.with("scenario", definition.at("scenario").with_override(assignment));
      fixed_paths.push_back(assignment.substr(0, assignment.find('=')));
    }
  }
  Study study = read_study(definition);
  for (const std::string& path : fixed_paths) study.remove_varied_path(path);
  return study;
}

Document handle_sweep_command(const Invocation& invocation) {
  const Study study = read_study_argument(invocation);
  const std::filesystem::path output_directory = invocation.get_value("out").file_path();
  const auto shard = invocation.find_value("share");
  Runner runner = make_command_runner(invocation);
  const SweepTask task{output_directory,
                       shard ? read_shard(*shard) : detect_launcher_shard(std::getenv),
                       get_version()};
  const SweepResult result = run_sweep(study, task, runner);
  Document document = make_sweep_document(result);
  if (!document.is_partial) {
    const std::filesystem::path results_path = output_directory / sweep_results_file_name;
    write_file(results_path, format_csv(document));
    const std::size_t reused_run_count = study.get_run_count() - result.executed_run_count;
    if (reused_run_count > 0) {
      invocation.report_status(std::format("{} of {} runs were already in the output directory",
                                           reused_run_count, study.get_run_count()));
    }
    invocation.report_status("wrote " + results_path.string());
  }
  if (invocation.charts_requested) document.charts = make_sweep_charts(result);
  return document;
}

}  // namespace

Command make_sweep_command() {
  return {
      .name = "sweep",
      .summary = "Run a parameter sweep of a scenario, on all cores or on a cluster",
      .examples = {"flitwise sweep examples/efficiency-sweep.yaml --out results",
                   "flitwise sweep examples/link-length.yaml --out length --report length.html",
                   "srun -n 64 flitwise sweep study.yaml --out results"},
      .arguments = {{"study", "FILE", "Study YAML file", "", true},
                    {"--out", "DIR", "Output directory for results.csv; a rerun resumes from it",
                     "", true},
                    make_jobs_option(),
                    {"--share", "I/N",
                     "Run shard I (0-based) of N (default: detected under Slurm and mpirun)"}},
      .handler = handle_sweep_command,
  };
}

}  // namespace flitwise
