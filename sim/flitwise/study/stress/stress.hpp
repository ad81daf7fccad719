#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flitwise/study/run_summary.hpp"
#include "flitwise/study/runner.hpp"

namespace flitwise {

/// The parameters of a sweep over the raw bit error rate (BER).
struct StressPlan {
  /// A scenario, or a topology. A topology gets an all-pairs write workload on a subset of its
  /// GPUs.
  Value input;
  /// Total size of the all-pairs workload. If unset, it is derived from the buffer capacity.
  std::optional<Value> size;
  /// Endpoints of the link under test. If unset, the most utilized link of an error-free run is
  /// used.
  std::optional<Value> link;
  bool all_links = false;  ///< applies the BER to every link, and skips the link-removal analysis
  /// Bounds of the BER range. The defaults span the protocol's goodput degradation.
  std::optional<double> min_ber, max_ber;
  std::optional<int> points_per_decade;  ///< BER points per factor of ten
  int seed_count = 5;                    ///< runs per BER point
  std::optional<Fidelity> fidelity;      ///< overrides the scenario's fidelity
  /// The minimum acceptable mean time to corruption (MTTC) of the stressed links, by the analysis
  /// of their CRCs. With 0, only undetected errors that occur in a run affect the verdict.
  double min_mttc_years = 1;
};

struct StressRow {
  double ber = 0;
  SeedSummary runs;
  SampleMean slowdown;  ///< error-free goodput divided by the goodput at `ber`, paired by seed
  SampleMean replays_per_second;
  /// Goodput of the go-back-N model, assuming that a saturated link under test is the bottleneck.
  double closed_form_GBps = 0;
  std::int64_t undetected_error_count = 0;    ///< total over all links and seeds
  std::set<LinkId> corrupting_links;          ///< links with an undetected error in any run
  double expected_undetected_per_second = 0;  ///< on the stressed links; see `CorruptionEstimator`
};

struct StressResult {
  /// The result of comparing the link under test with its removal. With `all_links` no link is
  /// removed, so only silent corruption and the retry limit determine the break-even BER.
  enum class Verdict {
    not_applicable,  ///< an error-free run failed
    corrupting,      ///< the scenario's own errors pass the CRC of a stressed link at a BER of 0
    unused,          ///< the workload sends no packet over the link
    required,        ///< as `above_range`, and the workload cannot complete without the link
    redundant,       ///< removing the link does not reduce goodput
    below_range,     ///< the break-even BER is below the simulated range
    above_range,     ///< the break-even BER is above the simulated range
    found,           ///< `break_even_ber` is set
  };
  /// The criterion by which a stressed link is worse than no link.
  enum class Reason {
    goodput,
    retry_limit,
    silent_corruption,    ///< a run had an undetected error on a stressed link
    expected_corruption,  ///< the mean time to corruption is less than `min_mttc_years`
  };
  struct CorruptionEstimate {
    double ber = 0;
    double undetected_per_second = 0;
  };

  std::shared_ptr<const Machine> machine;
  Value scenario;
  Fidelity fidelity = Fidelity::packet;
  FidelityChoice fidelity_choice;
  /// Node names and total size of the all-pairs workload. Empty and 0 if the input is a scenario.
  std::vector<std::string> writers;
  Bytes size = 0;
  std::optional<LinkId> link;  ///< the link under test; unset with `all_links`
  std::vector<LinkType> link_types_in_use;
  SeedSummary error_free;  ///< the runs at a BER of 0, in which scripted flips still apply
  std::set<LinkId> error_free_corrupting_links;
  std::vector<StressRow> rows;  ///< empty if an error-free run failed or the link is unused
  SeedSummary without_link;
  Verdict verdict = Verdict::not_applicable;
  std::optional<Reason> reason;  ///< unset if the verdict is not to disable the link
  /// The BER above which removing the link is better than keeping it.
  std::optional<double> break_even_ber;
  /// At `break_even_ber`, or else at the nearest simulated BER. Unset if the verdict does not
  /// depend on the BER.
  std::optional<CorruptionEstimate> corruption_estimate;
  double min_mttc_years = 0;  ///< as in the `StressPlan`

  bool is_link_required() const { return without_link.failed_run_count > 0; }
};

/// True if `input` is a scenario, false if it is a topology.
bool is_stress_scenario(const Value& input);

/// Runs the BER sweep and the link-removal analysis of `plan`.
StressResult run_stress_test(const StressPlan& plan, Runner& runner);

}  // namespace flitwise
