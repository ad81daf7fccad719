#include "flitwise/workload/trace/rank_traces.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <system_error>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/config/input_error.hpp"

namespace flitwise::chakra {
namespace {

namespace fs = std::filesystem;
using FilesByRank = std::map<int, fs::path>;

constexpr std::size_t max_replay_tasks = std::size_t{1} << 25;

struct TraceFileName {
  std::string prefix;
  int rank = 0;
};

/// Parses PREFIX.RANK.et or PREFIX.RANK.et.gz. Returns `nullopt` for any other `name`.
std::optional<TraceFileName> parse_trace_file_name(fs::path name) {
  if (name.extension() == ".gz") name = name.stem();
  const std::string rank_suffix = name.stem().extension().string();
  if (name.extension() != ".et" || rank_suffix.empty()) return std::nullopt;
  TraceFileName parsed{name.stem().stem().string()};
  const char* end = rank_suffix.data() + rank_suffix.size();
  const auto [parse_end, error] = std::from_chars(rank_suffix.data() + 1, end, parsed.rank);
  if (error != std::errc{} || parse_end != end || parsed.rank < 0) return std::nullopt;
  return parsed;
}

/// The trace files in `directory`, keyed by prefix. A plain file takes precedence over a compressed
/// file of the same rank.
std::map<std::string, FilesByRank> list_trace_files(const fs::path& directory) {
  std::map<std::string, FilesByRank> files_by_prefix;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(directory.empty() ? "." : directory, error)) {
    const auto name = parse_trace_file_name(entry.path().filename());
    if (!name || !entry.is_regular_file(error)) continue;
    fs::path& file = files_by_prefix[name->prefix][name->rank];
    if (file.empty() || entry.path() < file) file = entry.path();
  }
  return files_by_prefix;
}

/// `path_value` is a prefix, the file of one rank, or a directory whose traces have one prefix.
FilesByRank find_rank_files(const Value& path_value, bool is_replicated) {
  const fs::path path = path_value.file_path();
  const auto name = parse_trace_file_name(path.filename());
  std::error_code error;
  if (fs::is_regular_file(path, error) && (is_replicated || !name)) {
    return {{name ? name->rank : 0, path}};
  }
  const std::string prefix = name ? name->prefix : path.filename().string();
  auto files_by_prefix = list_trace_files(path.parent_path());
  if (!files_by_prefix.contains(prefix) && fs::is_directory(path, error)) {
    files_by_prefix = list_trace_files(path);
    if (files_by_prefix.size() == 1) return files_by_prefix.begin()->second;
  }
  if (files_by_prefix.contains(prefix)) return files_by_prefix[prefix];
  const auto prefixes = std::ranges::to<std::vector>(std::views::keys(files_by_prefix));
  path_value.fail(std::format("found no trace file {}.0.et or .0.et.gz{}",
                              (path.parent_path() / prefix).string(),
                              prefixes.empty() ? "; specify the common prefix of the trace files"
                                               : format_suggestion(prefix, prefixes)));
}

void require_contiguous_ranks(const FilesByRank& files, const Value& path_value) {
  for (int rank = 0; rank < std::ssize(files); ++rank) {
    if (files.contains(rank)) continue;
    path_value.fail(std::format(
        "the trace file of rank {} is missing, but that of rank {} exists; add the file, or set "
        "`replicate: true` to run one rank's trace on all GPUs",
        rank, files.rbegin()->first));
  }
}

/// True if `trace` has a collective node and no send or receive nodes. Such a trace is meaningful
/// only as one rank of several, so it is replicated by default if it is the only file.
bool has_only_collective_communication(const Trace& trace) {
  std::set<NodeType> types;
  for (const TraceNode& node : trace.nodes) {
    if (node.is_communication()) types.insert(node.type);
  }
  return types == std::set{NodeType::comm_collective};
}

void check_task_count(std::size_t task_count, const Value& spec) {
  if (task_count <= max_replay_tasks) return;
  spec.fail(std::format(
      "the node count over all ranks (at least {}) exceeds the limit of {}; use fewer ranks or a "
      "shorter trace",
      task_count, max_replay_tasks));
}

}  // namespace

int RankTraces::get_rank(TaskId task) const {
  return static_cast<int>(std::ranges::upper_bound(task_offsets, task) - task_offsets.begin()) - 1;
}

const TraceNode& RankTraces::get_node(TaskId task) const {
  const int rank = get_rank(task);
  return get_graph(rank).trace.nodes[task - task_offsets[rank]];
}

void RankTraces::throw_task_error(TaskId task, const std::string& message) const {
  const int rank = get_rank(task);
  get_graph(rank).trace.throw_node_error(task - task_offsets[rank],
                                         std::format("of rank {} {}", rank, message));
}

RankTraces read_rank_traces(const Value& spec, const Machine& machine) {
  const auto replicate = spec.find("replicate");
  const bool is_replicated = replicate && replicate->boolean();
  const auto dependencies = spec.find("dependencies");
  const bool data_dependencies_only =
      dependencies && dependencies->choice<bool>({{"all", false}, {"data", true}});

  FilesByRank files = find_rank_files(spec.at("path"), is_replicated);
  if (is_replicated) {
    files = {*files.begin()};
  } else {
    require_contiguous_ranks(files, spec.at("path"));
  }
  const auto gpu_names = spec.find("gpus");
  RankTraces traces{
      .gpus = gpu_names ? read_rank_gpus(*gpu_names, machine) : machine.topology().gpus,
      .task_offsets = {0}};
  if (files.size() > traces.gpus.size()) {
    spec.at("path").fail(std::format(
        "the trace's rank count ({}) exceeds the GPU count ({}); provide one GPU per rank",
        files.size(), traces.gpus.size()));
  }

  std::size_t node_count = 0;
  for (const fs::path& file : std::views::values(files)) {
    traces.graphs.push_back(build_rank_graph(read_trace(file), data_dependencies_only));
    node_count += traces.graphs.back().trace.nodes.size();
    check_task_count(node_count, spec);
  }
  if (is_replicated || (!replicate && files.size() == 1 &&
                        has_only_collective_communication(traces.graphs[0].trace))) {
    traces.replicated_rank = files.begin()->first;
    check_task_count(node_count * traces.gpus.size(), spec);
  } else if (gpu_names && traces.gpus.size() > files.size()) {
    gpu_names->fail(std::format(
        "lists {} GPUs, but the trace file of rank {} is missing; list one GPU per trace file",
        traces.gpus.size(), files.size()));
  } else {
    traces.gpus.resize(files.size());
  }
  for (int rank = 0; rank < traces.get_rank_count(); ++rank) {
    traces.task_offsets.push_back(traces.get_task_count() +
                                  traces.get_graph(rank).trace.nodes.size());
  }
  return traces;
}

}  // namespace flitwise::chakra
