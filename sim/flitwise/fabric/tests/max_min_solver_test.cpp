#include "flitwise/fabric/flow/max_min_solver.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/core/random_stream.hpp"

namespace flitwise::flow {
namespace {

/// Tracks the rates through the incremental interface of `MaxMinSolver`, as the flow engine does.
struct SolverFixture {
  struct ClassState {
    double weight;
    std::size_t flow_count = 0;
    double rate_bound = 0;
    double rate = 0;
  };

  void add_flow_class(double weight, const std::vector<ResourceUsage>& usages) {
    solver.add_flow_class(weight, usages);
    classes.push_back({weight});
  }

  void set_demand(FlowClassId id, std::size_t flow_count, double rate_bound) {
    classes[id].flow_count = flow_count;
    classes[id].rate_bound = rate_bound;
    if (solver.set_demand(id, flow_count, rate_bound)) classes[id].rate = rate_bound;
  }

  /// Returns the total number of flow classes in the solved subproblems.
  std::size_t solve_rates() {
    std::size_t solved_count = 0;
    for (auto ids = solver.solve_next_subproblem(); !ids.empty();
         ids = solver.solve_next_subproblem()) {
      for (const FlowClassId id : ids) classes[id].rate = solver.get_rate(id);
      solved_count += ids.size();
    }
    return solved_count;
  }

  /// Checks the bottleneck condition of max-min fairness: no resource exceeds its capacity, and
  /// each flow is at its `rate_bound` or has the maximum weighted rate on a saturated resource.
  void expect_max_min_fairness(std::size_t resource_count) const {
    std::vector<double> loads(resource_count);
    std::vector<double> max_weighted_rates(resource_count);
    for (FlowClassId id = 0; id < classes.size(); ++id) {
      const ClassState& state = classes[id];
      if (state.flow_count == 0) continue;
      for (const ResourceUsage& usage : solver.get_usages(id)) {
        loads[usage.resource] +=
            static_cast<double>(state.flow_count) * state.rate * usage.ps_per_byte;
        max_weighted_rates[usage.resource] =
            std::max(max_weighted_rates[usage.resource], state.rate / state.weight);
      }
    }
    EXPECT_LE(std::ranges::max(loads), 1 + 1e-6);
    for (FlowClassId id = 0; id < classes.size(); ++id) {
      const ClassState& state = classes[id];
      if (state.flow_count == 0) continue;
      const bool has_bottleneck =
          std::ranges::any_of(solver.get_usages(id), [&](const ResourceUsage& usage) {
            return loads[usage.resource] > 1 - 1e-6 &&
                   state.rate / state.weight > max_weighted_rates[usage.resource] * (1 - 1e-6);
          });
      EXPECT_LE(state.rate, state.rate_bound * (1 + 1e-6));
      EXPECT_TRUE(has_bottleneck || state.rate > state.rate_bound * (1 - 1e-6))
          << "flow class " << id;
    }
  }

  MaxMinSolver solver;
  std::vector<ClassState> classes;
};

TEST(MaxMinSolver, RedistributesCapacityOfFlowWithOtherBottleneck) {
  SolverFixture fixture;
  const ResourceId slow_resource = fixture.solver.add_resource();
  const ResourceId fast_resource = fixture.solver.add_resource();
  fixture.add_flow_class(1, {{slow_resource, 1}});
  fixture.add_flow_class(1, {{slow_resource, 1}, {fast_resource, 0.25}});
  fixture.add_flow_class(1, {{fast_resource, 0.25}});
  for (FlowClassId id = 0; id < 3; ++id) fixture.set_demand(id, 1, 100);
  fixture.solve_rates();
  EXPECT_DOUBLE_EQ(fixture.classes[0].rate, 0.5);
  EXPECT_DOUBLE_EQ(fixture.classes[1].rate, 0.5);
  EXPECT_DOUBLE_EQ(fixture.classes[2].rate, 3.5);
}

TEST(MaxMinSolver, UpdateDoesNotPropagateThroughUnsaturatedResource) {
  SolverFixture fixture;
  const ResourceId unsaturated_resource = fixture.solver.add_resource();
  for (int pair_index = 0; pair_index < 50; ++pair_index) {
    const ResourceId bottleneck = fixture.solver.add_resource();
    for (int index = 0; index < 2; ++index) {
      fixture.add_flow_class(1, {{bottleneck, 1}, {unsaturated_resource, 0.001}});
    }
  }
  for (FlowClassId id = 0; id < 100; ++id) fixture.set_demand(id, 1, 1);
  EXPECT_EQ(fixture.solve_rates(), 100U);
  fixture.set_demand(0, 2, 1);
  EXPECT_EQ(fixture.solve_rates(), 2U);
}

TEST(MaxMinSolver, MaintainsMaxMinFairnessUnderRandomUpdates) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    RandomStream random(seed, "fair share");
    SolverFixture fixture;
    std::size_t resource_count = 8;
    for (std::size_t index = 0; index < resource_count; ++index) fixture.solver.add_resource();
    for (int update_index = 0; update_index < 150; ++update_index) {
      if (update_index % 10 == 0) {
        std::vector<ResourceUsage> usages{
            {static_cast<ResourceId>(random.below(4)), random.unit()}};
        for (ResourceId id = 4; id < resource_count; ++id) {
          if (random.below(4) == 0) usages.push_back({id, random.unit()});
        }
        fixture.add_flow_class(1 + random.unit(), usages);
      }
      if (update_index % 37 == 0) {
        resource_count = 1 + fixture.solver.clone_resource(random.below(resource_count));
      }
      fixture.set_demand(random.below(fixture.classes.size()), random.below(3), random.unit());
      if (random.below(3) == 0) continue;
      fixture.solve_rates();
      fixture.expect_max_min_fairness(resource_count);
    }
  }
}

}  // namespace
}  // namespace flitwise::flow
