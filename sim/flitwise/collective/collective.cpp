#include "flitwise/collective/collective.hpp"

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/collective/communicator.hpp"

namespace flitwise {
namespace {

template <typename Enum>
std::optional<Enum> read_optional_enum(const Value& options, const char* key,
                                       const std::vector<std::string>& names) {
  return options.find(key).transform(
      [&](const Value& value) { return static_cast<Enum>(value.keyword(names)); });
}

}  // namespace

const std::vector<std::string>& get_collective_names() {
  static const std::vector<std::string> names{"all_reduce", "all_gather", "reduce_scatter",
                                              "broadcast",  "reduce",     "all_to_all"};
  return names;
}

const std::vector<std::string>& get_algorithm_names() {
  static const std::vector<std::string> names{"auto",   "ring",         "tree", "halving-doubling",
                                              "direct", "hierarchical", "nvls"};
  return names;
}

const std::vector<std::string>& get_collective_protocol_names() {
  static const std::vector<std::string> names{"ll", "ll128", "simple", "nvls", "send-receive"};
  return names;
}

const std::vector<std::string>& get_launch_mode_names() {
  static const std::vector<std::string> names{"per-gpu", "single-thread"};
  return names;
}

double compute_bus_factor(Collective kind, int rank_count) {
  if (is_rooted(kind)) return 1;
  return (kind == Collective::all_reduce ? 2.0 : 1.0) * (rank_count - 1) / rank_count;
}

CollectiveSpec apply_collective_options(CollectiveSpec spec, const Value& options,
                                        const Communicator& communicator) {
  const auto algorithm = read_optional_enum<Algorithm>(options, "algorithm", get_algorithm_names());
  spec.algorithm = algorithm.value_or(spec.algorithm);
  spec.launch = read_optional_enum<LaunchMode>(options, "launch", get_launch_mode_names())
                    .value_or(spec.launch);
  if (const auto protocol = read_optional_enum<CollectiveProtocol>(
          options, "protocol", get_collective_protocol_names())) {
    spec.protocol = protocol;
  }
  if (const auto fold = options.find("fold")) spec.fold = fold->boolean();
  if (const auto root = options.find("root")) {
    spec.root = static_cast<int>(root->integer(0, communicator.get_rank_count() - 1));
  }
  if (algorithm && *algorithm != Algorithm::automatic) {
    const auto support = check_algorithm_support(*algorithm, spec.kind, communicator.layout);
    if (!support) options.at("algorithm").fail(support.error());
  }
  return spec;
}

}  // namespace flitwise
