#include "flitwise/collective/tuner.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/config/input_error.hpp"

namespace flitwise {
namespace {

/// Within a chassis of up to this many GPUs, the vendor libraries' tree degenerates to a chain,
/// which is never faster than a ring.
constexpr int max_chain_tree_ranks = 16;

/// The coefficients of the latency-bandwidth model. Hop counts refer to the critical path. A
/// traffic factor is the data volume on the bottleneck links divided by the array size.
struct TuningCoefficients {
  double local_hop_count = 0;
  double network_hop_count = 0;
  double local_traffic_factor = 0;
  double network_traffic_factor = 0;
};

TuningCoefficients compute_tuning_coefficients(Algorithm algorithm, Collective kind,
                                               const RankLayout& layout) {
  const auto chassis_count = static_cast<double>(layout.chassis.size());
  const auto local_rank_count = static_cast<double>(layout.chassis.front().ranks.size());
  const auto compute_tree_depth = [](double node_count) {
    return std::bit_width(static_cast<unsigned>(node_count)) - 1.0;
  };
  const double local_depth = compute_tree_depth(local_rank_count);
  const double network_depth = compute_tree_depth(chassis_count);
  const double phase_count = kind == Collective::all_reduce ? 2 : 1;
  const double bus_factor = compute_bus_factor(kind, layout.rank_count);
  switch (algorithm) {
    case Algorithm::tree:
      return {2 * (chassis_count > 1 ? local_rank_count - 1 : local_depth), 2 * network_depth, 2,
              chassis_count > 2 ? 2 : 1.5};
    case Algorithm::nvls:
      return {1, 2 * network_depth, 1, chassis_count > 2 ? bus_factor : 1};
    case Algorithm::halving_doubling:
      return {phase_count * local_depth, phase_count * network_depth, bus_factor, bus_factor};
    case Algorithm::direct:
      return {phase_count, chassis_count > 1 ? phase_count : 0, bus_factor, bus_factor};
    case Algorithm::hierarchical:
      return {phase_count * (local_rank_count - 1), phase_count * (chassis_count - 1), bus_factor,
              bus_factor};
    default:
      return {phase_count * (layout.rank_count - chassis_count), phase_count * (chassis_count - 1),
              bus_factor, bus_factor};
  }
}

double estimate_collective_seconds(const Communicator& communicator, const CollectiveSpec& spec,
                                   Algorithm algorithm, const TuningEntry& entry) {
  const CollectiveLibrary& library = communicator.library;
  const TuningCoefficients model =
      compute_tuning_coefficients(algorithm, spec.kind, communicator.layout);
  const double local_rate = algorithm == Algorithm::nvls ? communicator.nvls_reference_rate
                                                         : communicator.intra_chassis_rate;
  double seconds_per_byte =
      model.local_traffic_factor / (local_rate * library.link_efficiency * entry.ring_efficiency);
  if (communicator.inter_chassis_rate > 0) {
    const double network_rate = communicator.inter_chassis_rate * entry.network_efficiency;
    seconds_per_byte = std::max(seconds_per_byte, model.network_traffic_factor / network_rate);
  }
  if (entry.protocol == CollectiveProtocol::ll) {
    seconds_per_byte =
        std::max(seconds_per_byte,
                 model.local_traffic_factor / communicator.compute_limit_rate(library.ll_max_rate));
  }
  return to_seconds(entry.base_latency) + model.local_hop_count * to_seconds(entry.hop_latency) +
         model.network_hop_count * to_seconds(entry.network_hop_latency) +
         static_cast<double>(spec.size) * seconds_per_byte;
}

/// True if `Algorithm::automatic` may resolve to `algorithm`, which is ring, tree or NVLS.
bool is_tuner_candidate(const Communicator& communicator, Collective kind, Algorithm algorithm) {
  if (algorithm == Algorithm::ring) return true;
  if (kind != Collective::all_reduce ||
      !check_algorithm_support(algorithm, kind, communicator.layout)) {
    return false;
  }
  const ChassisLayout& chassis = communicator.layout.chassis.front();
  if (algorithm == Algorithm::tree) {
    const bool is_switched = chassis.rings.size() == 1;
    return communicator.layout.chassis.size() > 1 ||
           (is_switched && communicator.get_rank_count() > max_chain_tree_ranks);
  }
  return std::ssize(chassis.ranks) >= communicator.library.nvls_min_ranks;
}

KernelChoice find_min_estimate_kernel(const Communicator& communicator,
                                      const CollectiveSpec& spec) {
  const bool is_automatic = spec.algorithm == Algorithm::automatic;
  // An algorithm without tuning entries is estimated with the entries of the ring algorithm.
  const Algorithm entry_algorithm =
      spec.algorithm == Algorithm::tree ? Algorithm::tree : Algorithm::ring;
  KernelChoice best_choice{is_automatic ? Algorithm::ring : spec.algorithm,
                           spec.protocol.value_or(CollectiveProtocol::simple)};
  double min_seconds = std::numeric_limits<double>::infinity();
  for (const TuningEntry& entry : communicator.library.tuning_entries) {
    if (spec.protocol && entry.protocol != *spec.protocol) continue;
    if (is_automatic ? !is_tuner_candidate(communicator, spec.kind, entry.algorithm)
                     : entry.algorithm != entry_algorithm) {
      continue;
    }
    const Algorithm algorithm = is_automatic ? entry.algorithm : spec.algorithm;
    const double seconds = estimate_collective_seconds(communicator, spec, algorithm, entry);
    if (seconds >= min_seconds) continue;
    min_seconds = seconds;
    best_choice = {algorithm, entry.protocol};
  }
  return best_choice;
}

}  // namespace

KernelChoice choose_kernel(const Communicator& communicator, const CollectiveSpec& spec) {
  const int rank_count = communicator.get_rank_count();
  KernelChoice choice;
  if (spec.kind == Collective::all_to_all) {
    const bool prefers_ll = spec.size / rank_count <= communicator.library.ll_max_send_bytes;
    choice = {spec.algorithm == Algorithm::automatic ? Algorithm::direct : spec.algorithm,
              spec.protocol.value_or(prefers_ll ? CollectiveProtocol::ll
                                                : CollectiveProtocol::send_receive)};
  } else if (spec.algorithm == Algorithm::nvls) {
    choice = {Algorithm::nvls, spec.protocol.value_or(CollectiveProtocol::nvls)};
  } else {
    choice = find_min_estimate_kernel(communicator, spec);
  }
  const auto support = check_algorithm_support(choice.algorithm, spec.kind, communicator.layout);
  if (!support) throw InputError(support.error());
  return choice;
}

}  // namespace flitwise
