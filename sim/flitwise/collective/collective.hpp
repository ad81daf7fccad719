#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The order matters: each algorithm supports a prefix of this enumeration.
enum class Collective { all_reduce, all_gather, reduce_scatter, broadcast, reduce, all_to_all };

enum class Algorithm { automatic, ring, tree, halving_doubling, direct, hierarchical, nvls };

/// NCCL's protocols LL, LL128 and Simple. `nvls` and `send_receive` select the separate costs of
/// the NVLS kernels and of the point-to-point kernels that implement all-to-all.
enum class CollectiveProtocol { ll, ll128, simple, nvls, send_receive };

/// The kernel launch mode: one host thread per GPU, or one thread that launches on all GPUs of a
/// chassis sequentially.
enum class LaunchMode { per_gpu, single_thread };

/// The input keywords of each enumeration, indexed by enumerator value.
const std::vector<std::string>& get_collective_names();
const std::vector<std::string>& get_algorithm_names();
const std::vector<std::string>& get_collective_protocol_names();
const std::vector<std::string>& get_launch_mode_names();

inline const std::string& get_name(Collective kind) {
  return get_collective_names()[std::to_underlying(kind)];
}
inline const std::string& get_name(Algorithm algorithm) {
  return get_algorithm_names()[std::to_underlying(algorithm)];
}
inline const std::string& get_name(CollectiveProtocol protocol) {
  return get_collective_protocol_names()[std::to_underlying(protocol)];
}
inline const std::string& get_name(LaunchMode launch_mode) {
  return get_launch_mode_names()[std::to_underlying(launch_mode)];
}

/// True if `kind` has a root rank.
inline bool is_rooted(Collective kind) {
  return kind == Collective::broadcast || kind == Collective::reduce;
}

/// The ratio of bus bandwidth to algorithm bandwidth (size / time), as nccl-tests defines it.
double compute_bus_factor(Collective kind, int rank_count);

struct CollectiveSpec {
  Collective kind = Collective::all_reduce;
  /// The larger of one rank's input and output buffers, as in nccl-tests.
  Bytes size = 0;
  int root = 0;  ///< the root rank of a broadcast or reduce
  Algorithm algorithm = Algorithm::automatic;
  std::optional<CollectiveProtocol> protocol;  ///< if unset, the tuner selects the protocol
  LaunchMode launch = LaunchMode::per_gpu;
  /// Whether repeated steps and loops are merged into fewer, larger transfers. If unset, the
  /// simulation's fidelity decides.
  std::optional<bool> fold;
};

struct Communicator;

/// Creates the immutable state that all collectives on `gpus` (distinct, in rank order) share. This
/// runs the ring search, so callers should cache the result. `machine` must outlive the
/// communicator. `library` overrides the library that the topology or its GPUs specify.
std::shared_ptr<const Communicator> make_communicator(const Machine& machine,
                                                      std::vector<NodeId> gpus,
                                                      const std::optional<Value>& library = {});

/// Returns `spec`, overridden by the keys `algorithm`, `protocol`, `launch`, `root` and `fold` of
/// `options`. Throws InputError if the algorithm in `options` is unsupported on `communicator`.
CollectiveSpec apply_collective_options(CollectiveSpec spec, const Value& options,
                                        const Communicator& communicator);

}  // namespace flitwise
