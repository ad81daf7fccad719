#include "flitwise/fabric/flow/max_min_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flitwise::flow {
namespace {

/// The capacity of a resource plus a tolerance for rounding error.
constexpr double saturation_load = 1 + 1e-9;
/// Relative rate changes below `rate_tolerance` are ignored.
constexpr double rate_tolerance = 1e-12;
/// Convergence threshold of the fixed-point iteration on priority load.
constexpr double priority_load_tolerance = 1e-5;
/// `max_priority_iterations` and `min_data_capacity` bound the priority load iteration when it does
/// not converge.
constexpr int max_priority_iterations = 24;
constexpr double min_data_capacity = 0.1;

}  // namespace

ResourceId MaxMinSolver::add_resource() {
  resources_.emplace_back();
  return static_cast<ResourceId>(resources_.size() - 1);
}

ResourceId MaxMinSolver::clone_resource(ResourceId original_id) {
  const ResourceId clone_id = add_resource();
  const Resource& original = resources_[original_id];
  for (const UsageReference reference : original.usages) {
    ResourceUsage usage = classes_[reference.class_id].usages[reference.usage_index];
    usage.resource = clone_id;
    add_usage(reference.class_id, usage);
  }
  Resource& clone = resources_[clone_id];
  clone.load = original.load;
  clone.priority_load = original.priority_load;
  clone.solved_priority_load = original.solved_priority_load;
  clone.fair_share = original.fair_share;
  clone.active_count = original.active_count;
  if (original.is_modified) mark_resource_modified(clone_id);
  return clone_id;
}

FlowClassId MaxMinSolver::add_flow_class(double weight, std::span<const ResourceUsage> usages) {
  const auto id = static_cast<FlowClassId>(classes_.size());
  FlowClass& flow_class = classes_.emplace_back();
  flow_class.weight = weight;
  flow_class.usages.reserve(usages.size());
  flow_class.reference_indices.reserve(usages.size());
  for (const ResourceUsage& usage : usages) add_usage(id, usage);
  return id;
}

void MaxMinSolver::add_usage(FlowClassId id, const ResourceUsage& usage) {
  FlowClass& flow_class = classes_[id];
  std::vector<UsageReference>& references = resources_[usage.resource].usages;
  flow_class.reference_indices.push_back(static_cast<std::uint32_t>(references.size()));
  references.push_back({id, static_cast<std::uint32_t>(flow_class.usages.size())});
  flow_class.usages.push_back(usage);
}

void MaxMinSolver::swap_references(Resource& resource, std::uint32_t first_index,
                                   std::uint32_t second_index) {
  std::swap(resource.usages[first_index], resource.usages[second_index]);
  for (const std::uint32_t index : {first_index, second_index}) {
    const UsageReference reference = resource.usages[index];
    classes_[reference.class_id].reference_indices[reference.usage_index] = index;
  }
}

void MaxMinSolver::mark_resource_modified(ResourceId id) {
  if (resources_[id].is_modified) return;
  resources_[id].is_modified = true;
  modified_resources_.push_back(id);
}

bool MaxMinSolver::set_demand(FlowClassId id, std::size_t flow_count, double rate_bound) {
  FlowClass& flow_class = classes_[id];
  const double previous_total_rate = flow_class.flow_count * flow_class.rate;
  flow_class.flow_count = static_cast<double>(static_cast<std::int64_t>(flow_count));
  flow_class.rate_bound = rate_bound;
  flow_class.rate = compute_max_rate(flow_class);
  const double total_rate_delta = flow_class.flow_count * flow_class.rate - previous_total_rate;
  bool is_uncontended = true;
  for (std::size_t index = 0; index < flow_class.usages.size(); ++index) {
    const ResourceUsage& usage = flow_class.usages[index];
    Resource& resource = resources_[usage.resource];
    if (!usage.has_priority && flow_class.reference_indices[index] >= resource.active_count) {
      swap_references(resource, flow_class.reference_indices[index], resource.active_count++);
    }
    add_load(usage, total_rate_delta);
    if (invalidates_solution(usage)) {
      is_uncontended &= usage.has_priority;
      mark_resource_modified(usage.resource);
    }
  }
  return is_uncontended;
}

bool MaxMinSolver::is_path_idle(FlowClassId id) const {
  return std::ranges::all_of(classes_[id].usages, [&](const ResourceUsage& usage) {
    return resources_[usage.resource].load < saturation_load - 1;
  });
}

void MaxMinSolver::add_load(const ResourceUsage& usage, double rate) {
  Resource& resource = resources_[usage.resource];
  resource.load += rate * usage.ps_per_byte;
  if (usage.has_priority) resource.priority_load += rate * usage.ps_per_byte;
}

/// True if `usage.resource` must be solved again after a change in the load of `usage`.
bool MaxMinSolver::invalidates_solution(const ResourceUsage& usage) const {
  const Resource& resource = resources_[usage.resource];
  if (!usage.has_priority) {
    return resource.fair_share < unsaturated || resource.load > saturation_load;
  }
  if (resource.fair_share == unsaturated) {
    return resource.load > 1 + priority_load_tolerance && resource.active_count > 0;
  }
  return std::abs(resource.priority_load - resource.solved_priority_load) > priority_load_tolerance;
}

/// The rate allowed by `rate_bound` and by the fair shares of the resources outside the subproblem.
double MaxMinSolver::compute_max_rate(const FlowClass& flow_class) const {
  double fair_share = unsaturated;
  for (const ResourceUsage& usage : flow_class.usages) {
    if (usage.has_priority) continue;
    fair_share = std::min(fair_share, resources_[usage.resource].fair_share);
  }
  return std::min(flow_class.rate_bound, fair_share * flow_class.weight);
}

std::span<const FlowClassId> MaxMinSolver::solve_next_subproblem() {
  subproblem_classes_.clear();
  while (subproblem_classes_.empty() && !modified_resources_.empty()) {
    const ResourceId root_id = modified_resources_.back();
    modified_resources_.pop_back();
    if (!resources_[root_id].is_modified) continue;
    contended_resources_.clear();
    mark_contended(root_id);
    std::size_t solved_count = 0;
    for (int iteration = 0; iteration < max_priority_iterations;) {
      // The target size grows quadratically, so the final expansion dominates the total cost.
      expand_subproblem(solved_count, subproblem_classes_.size() * subproblem_classes_.size() / 8);
      solved_count = contended_resources_.size();
      run_progressive_filling();
      const bool has_converged = commit_candidate_rates();
      if (solved_count < contended_resources_.size()) continue;
      if (has_converged) break;
      ++iteration;
    }
    for (const ResourceId id : contended_resources_) resources_[id].is_contended = false;
    for (const FlowClassId id : subproblem_classes_) classes_[id].is_in_subproblem = false;
  }
  return subproblem_classes_;
}

void MaxMinSolver::mark_contended(ResourceId id) {
  if (std::exchange(resources_[id].is_contended, true)) return;
  resources_[id].is_modified = false;
  contended_resources_.push_back(id);
}

/// Breadth-first search that adds the active classes of `contended_resources_`, starting at
/// `first_index`. Another resource of an added class becomes contended if it is modified, or if it
/// is saturated and the subproblem has fewer than `target_class_count` classes.
void MaxMinSolver::expand_subproblem(std::size_t first_index, std::size_t target_class_count) {
  for (std::size_t index = first_index; index < contended_resources_.size(); ++index) {
    Resource& resource = resources_[contended_resources_[index]];
    for (std::uint32_t reference_index = 0; reference_index < resource.active_count;) {
      const FlowClassId id = resource.usages[reference_index].class_id;
      FlowClass& flow_class = classes_[id];
      if (flow_class.flow_count == 0) {
        swap_references(resource, reference_index, --resource.active_count);
        continue;
      }
      ++reference_index;
      if (std::exchange(flow_class.is_in_subproblem, true)) continue;
      subproblem_classes_.push_back(id);
      for (const ResourceUsage& usage : flow_class.usages) {
        const Resource& neighbor = resources_[usage.resource];
        if (neighbor.is_modified || (!usage.has_priority && neighbor.fair_share < unsaturated &&
                                     subproblem_classes_.size() < target_class_count)) {
          mark_contended(usage.resource);
        }
      }
    }
  }
}

void MaxMinSolver::initialize_saturation_points() {
  for (const ResourceId id : contended_resources_) {
    Resource& resource = resources_[id];
    resource.fair_share = unsaturated;
    resource.solved_priority_load = resource.priority_load;
    resource.remaining_capacity = std::max(1 - resource.priority_load, min_data_capacity);
    resource.unfixed_weight = 0;
    resource.unfixed_count = resource.active_count;
  }
  saturation_points_.clear();
  for (const FlowClassId id : subproblem_classes_) {
    FlowClass& flow_class = classes_[id];
    flow_class.is_unfixed = true;
    flow_class.candidate_rate = compute_max_rate(flow_class);
    saturation_points_.push_back({flow_class.candidate_rate / flow_class.weight, id, true});
    for (const ResourceUsage& usage : flow_class.usages) {
      Resource& resource = resources_[usage.resource];
      if (resource.is_contended && !usage.has_priority) {
        resource.unfixed_weight += flow_class.flow_count * flow_class.weight * usage.ps_per_byte;
      }
    }
  }
  for (const ResourceId id : contended_resources_) {
    const Resource& resource = resources_[id];
    if (resource.unfixed_count == 0) continue;
    saturation_points_.push_back(
        {resource.remaining_capacity / resource.unfixed_weight, id, false});
  }
}

/// Increases all weighted rates of the subproblem uniformly, and fixes each rate at the first
/// saturation point that constrains it.
void MaxMinSolver::run_progressive_filling() {
  initialize_saturation_points();
  const auto has_higher_share = [](const SaturationPoint& first, const SaturationPoint& second) {
    return first.fair_share > second.fair_share;
  };
  std::make_heap(saturation_points_.begin(), saturation_points_.end(), has_higher_share);

  for (unfixed_class_count_ = subproblem_classes_.size(); unfixed_class_count_ > 0;) {
    std::pop_heap(saturation_points_.begin(), saturation_points_.end(), has_higher_share);
    const SaturationPoint point = saturation_points_.back();
    saturation_points_.pop_back();
    if (point.is_flow_class) {
      freeze_class_rate(classes_[point.id], classes_[point.id].candidate_rate);
      continue;
    }
    Resource& resource = resources_[point.id];
    if (resource.unfixed_count == 0) continue;
    // Fixing a class at another bottleneck can only increase the fair share of this resource, so a
    // stale heap entry is a lower bound and is updated lazily.
    if (const double fair_share = resource.remaining_capacity / resource.unfixed_weight;
        fair_share > point.fair_share * saturation_load) {
      saturation_points_.push_back({fair_share, point.id, false});
      std::push_heap(saturation_points_.begin(), saturation_points_.end(), has_higher_share);
      continue;
    }
    resource.fair_share = point.fair_share;
    for (std::uint32_t index = 0; index < resource.active_count; ++index) {
      FlowClass& flow_class = classes_[resource.usages[index].class_id];
      freeze_class_rate(flow_class, point.fair_share * flow_class.weight);
    }
  }
}

void MaxMinSolver::freeze_class_rate(FlowClass& flow_class, double rate) {
  if (!flow_class.is_unfixed) return;
  flow_class.is_unfixed = false;
  flow_class.candidate_rate = rate;
  --unfixed_class_count_;
  for (const ResourceUsage& usage : flow_class.usages) {
    Resource& resource = resources_[usage.resource];
    if (!resource.is_contended || usage.has_priority) continue;
    --resource.unfixed_count;
    resource.remaining_capacity -= flow_class.flow_count * rate * usage.ps_per_byte;
    resource.unfixed_weight -= flow_class.flow_count * flow_class.weight * usage.ps_per_byte;
  }
}

/// Applies each `candidate_rate`, and marks the resources whose solution it invalidates as
/// contended. Returns false if priority load has changed, which requires another iteration.
bool MaxMinSolver::commit_candidate_rates() {
  updated_classes_.clear();
  for (const FlowClassId id : subproblem_classes_) {
    FlowClass& flow_class = classes_[id];
    const double rate_delta = flow_class.candidate_rate - flow_class.rate;
    if (std::abs(rate_delta) <= rate_tolerance * flow_class.rate) continue;
    flow_class.rate = flow_class.candidate_rate;
    updated_classes_.push_back(id);
    for (const ResourceUsage& usage : flow_class.usages) {
      add_load(usage, flow_class.flow_count * rate_delta);
    }
  }
  bool has_converged = true;
  for (const FlowClassId id : updated_classes_) {
    for (const ResourceUsage& usage : classes_[id].usages) {
      if (!invalidates_solution(usage)) continue;
      has_converged &= !usage.has_priority;
      mark_contended(usage.resource);
    }
  }
  return has_converged;
}

}  // namespace flitwise::flow
