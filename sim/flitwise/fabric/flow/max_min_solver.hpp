#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace flitwise::flow {

using ResourceId = std::uint32_t;
using FlowClassId = std::uint32_t;

/// The consumption of one resource by one flow class. The solver stores `request_share` and
/// `response_share` only for the caller's statistics.
struct ResourceUsage {
  ResourceId resource = 0;
  double ps_per_byte = 0;     ///< resource time consumed per payload byte
  double request_share = 0;   ///< fraction of the requests that traverse the resource
  double response_share = 0;  ///< fraction of the responses that traverse the resource
  /// Set for acks and read requests, which are arbitrated in a separate traffic class. A priority
  /// usage reduces the capacity available to data, but is not limited to the fair share.
  bool has_priority = false;
};

/// Incremental weighted max-min solver, based on progressive filling. In SimGrid's terms, a
/// resource is a constraint, a flow class is a variable, and a `ResourceUsage` is an element. A
/// flow class represents any number of flows with identical usages, which therefore have the same
/// rate. Rates are in bytes per picosecond per flow, and each resource has a capacity of 1.
///
/// After a change, the solver recomputes a subproblem: the flow classes on the resources that the
/// change saturates or desaturates, with all other rates held constant. The subproblem expands only
/// while a rate on its boundary changes, so the cost depends on the extent of the change and not on
/// the system size. The solution is exact, except that priority load is found by fixed-point
/// iteration.
class MaxMinSolver {
 public:
  ResourceId add_resource();
  /// Adds a resource on which every flow class has the same usage as on `original_id`.
  ResourceId clone_resource(ResourceId original_id);
  /// Adds a class with zero flows. On a saturated resource, rates are proportional to `weight`.
  FlowClassId add_flow_class(double weight, std::span<const ResourceUsage> usages);
  std::span<const ResourceUsage> get_usages(FlowClassId id) const { return classes_[id].usages; }

  /// Sets the flow count and the per-flow rate bound of class `id`. Returns true if the rate equals
  /// `rate_bound`; otherwise the rate is undefined until `solve_next_subproblem` returns `id`. In
  /// both cases, the change may invalidate the rates of other classes.
  bool set_demand(FlowClassId id, std::size_t flow_count, double rate_bound);
  /// True if no flow loads a resource of class `id`.
  bool is_path_idle(FlowClassId id) const;
  bool has_modified_resources() const { return !modified_resources_.empty(); }
  /// Solves the subproblem of one modified resource and returns its flow classes. Returns an empty
  /// span if all rates are valid.
  std::span<const FlowClassId> solve_next_subproblem();
  /// The per-flow rate in the most recent solution.
  double get_rate(FlowClassId id) const { return classes_[id].rate; }

 private:
  static constexpr double unsaturated = std::numeric_limits<double>::infinity();

  /// Identifies `classes_[class_id].usages[usage_index]`.
  struct UsageReference {
    FlowClassId class_id;
    std::uint32_t usage_index;
  };
  struct Resource {
    double load = 0;                  ///< utilization by all flows
    double fair_share = unsaturated;  ///< maximum rate per unit of weight, if saturated
    double priority_load = 0;         ///< the part of `load` from priority usages
    double solved_priority_load = 0;  ///< `priority_load` when `fair_share` was computed
    /// The first `active_count` entries include every non-priority usage of a class with flows.
    /// Idle classes leave that prefix lazily, so that toggling a class does not reorder entries.
    std::vector<UsageReference> usages;
    std::uint32_t active_count = 0;
    bool is_modified = false;
    bool is_contended = false;        ///< member of the current subproblem
    std::uint32_t unfixed_count = 0;  ///< classes whose rate progressive filling has not yet fixed
    double remaining_capacity = 0;
    double unfixed_weight = 0;  ///< load of the unfixed classes per unit of `fair_share`
  };
  struct FlowClass {
    std::vector<ResourceUsage> usages;
    std::vector<std::uint32_t> reference_indices;  ///< per usage: index in `Resource::usages`
    double weight = 0;
    double flow_count = 0;
    double rate_bound = 0;
    double rate = 0;
    double candidate_rate = 0;  ///< result of the most recent progressive filling
    bool is_in_subproblem = false;
    bool is_unfixed = false;
  };
  /// The fair share at which a resource saturates or a flow class reaches its bound.
  struct SaturationPoint {
    double fair_share;
    std::uint32_t id;  ///< a `FlowClassId` if `is_flow_class`, else a `ResourceId`
    bool is_flow_class;
  };

  void add_usage(FlowClassId id, const ResourceUsage& usage);
  void swap_references(Resource& resource, std::uint32_t first_index, std::uint32_t second_index);
  void mark_resource_modified(ResourceId id);
  void mark_contended(ResourceId id);
  void expand_subproblem(std::size_t first_index, std::size_t target_class_count);
  double compute_max_rate(const FlowClass& flow_class) const;
  void initialize_saturation_points();
  void run_progressive_filling();
  void freeze_class_rate(FlowClass& flow_class, double rate);
  bool commit_candidate_rates();
  void add_load(const ResourceUsage& usage, double rate);
  bool invalidates_solution(const ResourceUsage& usage) const;

  std::vector<Resource> resources_;
  std::vector<FlowClass> classes_;
  std::vector<ResourceId> modified_resources_;
  std::vector<FlowClassId> subproblem_classes_;
  std::vector<ResourceId> contended_resources_;
  std::vector<SaturationPoint> saturation_points_;
  std::vector<FlowClassId> updated_classes_;
  std::size_t unfixed_class_count_ = 0;
};

}  // namespace flitwise::flow
