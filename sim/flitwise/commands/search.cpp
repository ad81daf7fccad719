#include "flitwise/study/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/jobs_option.hpp"
#include "flitwise/commands/metric_columns.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/commands/topology_chart/topology_chart.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

Table make_candidate_table(const char* key, const char* title,
                           const std::vector<SearchCandidate>& candidates,
                           const SearchCandidate& best) {
  const bool has_switches = std::ranges::any_of(
      candidates, [](const SearchCandidate& candidate) { return candidate.switch_count > 0; });
  Table table{.key = key,
              .title = title,
              .columns = {{"name", "wiring"},
                          {"links", "links"},
                          {"switches", has_switches ? "switches" : ""},
                          {"diameter", "diameter"},
                          {"even_load_ns", "balanced"},
                          {"flow_time_ns", "flow"},
                          {"time_ns", "time"},
                          get_metric_column(Metric::goodput_GBps),
                          {"margin", "slowdown"},
                          {"cause", "failure"},
                          {"fidelity"},
                          {"fidelity_reason"},
                          {"routing", "routing"}}};
  for (const SearchCandidate& candidate : candidates) {
    const RunSummary& confirmed_run = candidate.confirmed_run;
    table.rows.push_back(
        {candidate.name, candidate.machine->topology().links.size(), candidate.switch_count,
         candidate.diameter, candidate.balanced_load_time, make_time_cell(candidate.flow_run),
         make_time_cell(confirmed_run), confirmed_run.metrics[Metric::goodput_GBps],
         best.get_speedup_over(candidate), make_failure_cell(confirmed_run.failure),
         get_fidelity_name(confirmed_run.fidelity), confirmed_run.fidelity_choice.describe_reason(),
         candidate.routing_algorithm});
  }
  return table;
}

Chart make_candidate_goodput_chart(const SearchResult& result) {
  BarPlot plot{{"goodput", "GB/s"}, {}, {{"confirmed"}, {"flow"}}};
  for (const auto* candidates : {&result.finalists, &result.baselines}) {
    for (const SearchCandidate& candidate : *candidates) {
      plot.categories.push_back(candidate.name);
      plot.series[0].values.push_back(candidate.confirmed_run.metrics[Metric::goodput_GBps]);
      plot.series[1].values.push_back(candidate.flow_run.metrics[Metric::goodput_GBps]);
    }
  }
  return {"Finalists and baselines", std::move(plot)};
}

Document make_search_document(const SearchPlan& plan, const SearchResult& result) {
  const SearchCandidate& best = result.finalists.front();
  Document document{.title = std::format("Wirings of {} GPUs with {}", plan.gpu_count,
                                         format_count(plan.ports_per_gpu, "port")),
                    .failure = best.confirmed_run.failure};
  const Topology& topology = best.machine->topology();
  document.add_field({"gpu", "GPU"}, topology.get_device(topology.gpus.front()).name);
  document.add_field({"protocol", "protocol"}, topology.link_types.front().protocol.name);
  document.add_field({"method", "method"}, result.exhaustive ? "exhaustive" : "local search");
  document.add_field({"wirings_scored", "scored by link load"}, result.scored_graph_count);
  document.add_field({"wirings_simulated", "flow-fidelity runs"}, result.flow_run_count);
  document.add_field({"wirings_confirmed", "confirmation runs"}, result.packet_run_count);
  document.add_seed(plan.seed);
  if (!result.baselines.empty()) {
    const SearchCandidate& best_baseline =
        *std::ranges::min_element(result.baselines, {}, [](const SearchCandidate& baseline) {
          return compute_time_per_byte(baseline.confirmed_run);
        });
    const double speedup = best.get_speedup_over(best_baseline);
    document.add_field({"best_baseline"}, best_baseline.name);
    document.add_field({"margin"}, speedup);
    if (std::isfinite(speedup)) {
      document.add_field({"", "margin"}, std::format("{:.2f} times as fast as the {}", speedup,
                                                     best_baseline.name));
    }
  }
  document.tables = {make_candidate_table("finalists", "Finalists", result.finalists, best),
                     make_candidate_table("baselines", "Baselines", result.baselines, best)};
  // The names of the baselines are long, so text and HTML have their routing in the caption.
  Table& baseline_table = document.tables.back();
  baseline_table.columns.back().title.clear();
  baseline_table.caption =
      "Balanced is the time with the workload's bytes distributed uniformly over all links. "
      "Slowdown is relative to the best finalist.";
  for (const SearchCandidate& baseline : result.baselines) {
    baseline_table.caption +=
        std::format(" The {} uses {} routing.", baseline.name, baseline.routing_algorithm);
  }
  if (std::ssize(result.finalists) < plan.finalist_count) {
    document.notes.push_back(std::format(
        "The list has {} of the {} requested finalists: {}.", result.finalists.size(),
        plan.finalist_count,
        result.omitted_finalist_count == 0
            ? "the search found no other distinct wiring"
            : std::format("the other simulated wirings failed or took more than {} times as long "
                          "as the fastest baseline",
                          max_finalist_slowdown)));
  }
  std::vector<FidelityChoice> choices;
  for (const auto* candidates : {&result.finalists, &result.baselines}) {
    for (const SearchCandidate& candidate : *candidates) {
      choices.push_back(candidate.confirmed_run.fidelity_choice);
    }
  }
  add_fidelity_notes(document, choices, "listed wiring");
  document.charts = {{"Best wiring", make_topology_plot({best.machine, best.channel_utilization})},
                     make_candidate_goodput_chart(result)};
  document.inputs.push_back({"Scenario", plan.scenario});
  record_topology_and_libraries(document, *best.machine);
  return document;
}

/// Writes the topology of each finalist to `directory` and returns the paths. An existing file with
/// different content may be an earlier result or have user edits, so it is never overwritten; all
/// file names get a numeric suffix instead: finalist-1.2.yaml, finalist-2.2.yaml.
std::vector<std::filesystem::path> write_finalists(const std::filesystem::path& directory,
                                                   const std::vector<SearchCandidate>& finalists) {
  int suffix = 1;
  const auto get_path = [&](const SearchCandidate& finalist) {
    return directory / (finalist.name + (suffix > 1 ? std::format(".{}", suffix) : "") + ".yaml");
  };
  const auto has_conflict = [&](const SearchCandidate& finalist) {
    const std::filesystem::path path = get_path(finalist);
    return exists(path) && !has_file_content(path, finalist.topology.to_yaml());
  };
  while (std::ranges::any_of(finalists, has_conflict)) ++suffix;
  std::vector<std::filesystem::path> paths;
  for (const SearchCandidate& finalist : finalists) {
    write_file(paths.emplace_back(get_path(finalist)), finalist.topology.to_yaml());
  }
  return paths;
}

Document handle_search_command(const Invocation& invocation) {
  const bool has_file = invocation.has_value("search");
  Value definition =
      has_file ? invocation.load_input("search") : invocation.apply_overrides(Value());
  for (const char* key : {"gpus", "ports", "gpu", "protocol", "seed"}) {
    if (const auto value = invocation.find_value(key)) definition = definition.with(key, *value);
  }
  if (!has_file && !definition.find("gpus")) {
    throw InputError({"flitwise search"}, "the GPU count is missing; pass a search file or --gpus");
  }
  SearchPlan plan = read_search_plan(definition);
  plan.fidelity = read_fidelity(invocation.get_value("fidelity"));
  const std::filesystem::path output_directory = invocation.get_value("out").file_path();
  make_directories(output_directory);
  Runner runner = make_command_runner(invocation);
  const SearchResult result = search_topologies(plan, runner);
  Document document = make_search_document(plan, result);
  Table& finalist_table = document.tables.front();
  finalist_table.columns.push_back({"file"});
  const auto paths = write_finalists(output_directory, result.finalists);
  for (auto&& [row, path] : std::views::zip(finalist_table.rows, paths)) {
    row.emplace_back(path.string());
  }
  document.add_field({"", "best topology file"}, paths.front().string());
  return document;
}

}  // namespace

Command make_search_command() {
  return {
      .name = "search",
      .summary = "Search for the fastest topology for a workload, and write the finalists as YAML",
      .examples = {"flitwise search --gpus 8 --ports 4",
                   "flitwise search examples/search.yaml --out wirings"},
      .arguments = {{"search", "FILE",
                     "YAML file with GPUs, ports, switches and workload (default: all-to-all)"},
                    {"--gpus", "N", "Number of GPUs"},
                    {"--ports", "N", "Ports per GPU (default: from the GPU model)"},
                    {"--gpu", "GPU", "GPU model (default: p100)"},
                    {"--protocol", "PROTOCOL", "Link protocol (default: from the GPU model)"},
                    {"--seed", "N", "Random seed of the local search and the simulations"},
                    {"--out", "DIR", "Output directory for the finalists", "finalists"},
                    make_fidelity_option("auto"),
                    make_jobs_option()},
      .handler = handle_search_command,
  };
}

}  // namespace flitwise
