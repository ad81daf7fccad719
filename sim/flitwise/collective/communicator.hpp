#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "flitwise/collective/layout.hpp"
#include "flitwise/collective/library.hpp"
#include "flitwise/config/value.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// An ordered set of GPUs with their rings and library costs; the counterpart of `ncclComm`.
struct Communicator {
  const Machine& machine;
  std::vector<NodeId> gpus;  ///< indexed by rank
  RankLayout layout;
  CollectiveLibrary library;
  /// The aggregate payload rate of the slowest chassis's rings without reverse traffic, in bytes
  /// per second.
  double intra_chassis_rate = 0;
  /// The aggregate payload rate between two chassis, in bytes per second; 0 for a single chassis.
  double inter_chassis_rate = 0;
  /// The maximum over the ranks of the raw one-way rate of a GPU's fabric links, or of its other
  /// links if those are faster, in bytes per second. Faults do not change it.
  double gpu_link_rate = 0;
  bool is_fabric_only = true;  ///< consecutive ranks communicate over fabric links alone
  /// The rate that the tuner assumes for NVLS in place of `intra_chassis_rate`. They differ after a
  /// fault, because one failed link can remove a whole switch from the reduction.
  double nvls_reference_rate = 0;
  std::shared_ptr<const Machine> degraded_machine;  ///< owns `machine` if that has faults

  int get_rank_count() const { return layout.rank_count; }
  /// The factor by which the links of this communicator scale `limit`, a rate of `library`.
  double compute_limit_scale(ScalableRate limit) const;
  /// The scaled value of `limit`, in bytes per second.
  double compute_limit_rate(const ScalableRate& limit) const {
    return limit.rate.to_bytes_per_second() * compute_limit_scale(limit);
  }
};

/// Returns the communicator of the same ranks on the links that `health` leaves operational, or
/// null if those links do not connect the ranks. `health` must not be empty.
std::shared_ptr<const Communicator> make_degraded_communicator(const Communicator& fault_free,
                                                               const LinkHealth& health);

/// Resolves `names` to GPUs in rank order. Throws InputError for a duplicate or a non-GPU node.
std::vector<NodeId> read_rank_gpus(const Value& names, const Machine& machine);

/// Reads the keys `gpus` and `library` of the operation `spec`. Without `gpus`, the ranks are the
/// first `default_rank_count` GPUs of `machine`.
std::shared_ptr<const Communicator> read_communicator(const Value& spec, const Machine& machine,
                                                      std::size_t default_rank_count);

}  // namespace flitwise
