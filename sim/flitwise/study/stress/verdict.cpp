#include "flitwise/study/stress/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>

namespace flitwise {
namespace {

double get_mean_links_lost(const SeedSummary& runs) {
  return runs.metrics[Metric::links_lost].mean.value_or(0);
}

bool contains_stressed_link(const StressResult& result, const std::set<LinkId>& links) {
  return result.link ? links.contains(*result.link) : !links.empty();
}

/// Returns the most severe reason for which the runs of `row` are worse than those without the
/// link. A link that reaches its retry limit incurs both the replays and the loss of the link.
std::optional<StressResult::Reason> find_removal_reason(const StressResult& result,
                                                        const StressRow& row) {
  using enum StressResult::Reason;
  if (contains_stressed_link(result, row.corrupting_links)) return silent_corruption;
  const double extra_links_lost =
      get_mean_links_lost(row.runs) - get_mean_links_lost(result.error_free);
  if (extra_links_lost >= 1 || (extra_links_lost > 0 && row.runs.failed_run_count > 0)) {
    return retry_limit;
  }
  if (get_mean_goodput_GBps(row.runs) < get_mean_goodput_GBps(result.without_link)) return goodput;
  return std::nullopt;
}

/// Returns the verdict, and sets `reason` and `break_even_ber` of `result`.
StressResult::Verdict search_break_even_ber(StressResult& result, double max_safe_ber,
                                            const std::function<StressRow(double)>& simulate_ber) {
  using enum StressResult::Verdict;
  const auto first_worse = std::ranges::find_if(result.rows, [&](const StressRow& row) {
    return row.ber > max_safe_ber || find_removal_reason(result, row);
  });
  if (first_worse == result.rows.end()) return result.is_link_required() ? required : above_range;
  result.reason = find_removal_reason(result, *first_worse);
  if (result.reason && first_worse->ber > max_safe_ber) {
    result.reason = find_removal_reason(result, simulate_ber(max_safe_ber));
  }
  if (!result.reason) {
    result.reason = StressResult::Reason::expected_corruption;
    result.break_even_ber = max_safe_ber;
    return found;
  }
  if (first_worse == result.rows.begin()) return below_range;

  // Bisection on a logarithmic scale. Invariant: `result.reason` applies at `upper_ber`, and no
  // reason applies at `lower_ber`.
  constexpr double max_bracket_ratio = 1.1;
  double lower_ber = std::prev(first_worse)->ber;
  double upper_ber = std::min(first_worse->ber, max_safe_ber);
  while (upper_ber > max_bracket_ratio * lower_ber) {
    const double midpoint = std::sqrt(lower_ber * upper_ber);
    const auto reason = find_removal_reason(result, simulate_ber(midpoint));
    (reason ? upper_ber : lower_ber) = midpoint;
    if (reason) result.reason = reason;
  }
  result.break_even_ber = std::sqrt(lower_ber * upper_ber);
  return found;
}

}  // namespace

double get_mean_goodput_GBps(const SeedSummary& runs) {
  return runs.failed_run_count > 0 ? 0 : runs.metrics[Metric::goodput_GBps].mean.value_or(0);
}

void set_stress_verdict(StressResult& result, std::optional<double> max_safe_ber,
                        const std::function<StressRow(double)>& simulate_ber) {
  using enum StressResult::Verdict;
  if (contains_stressed_link(result, result.error_free_corrupting_links)) {
    result.verdict = corrupting;
    result.reason = StressResult::Reason::silent_corruption;
  } else if (result.error_free.failed_run_count > 0) {
    result.verdict = not_applicable;
  } else if (result.rows.empty()) {
    result.verdict = unused;
  } else if (result.link && !result.is_link_required() &&
             get_mean_goodput_GBps(result.without_link) >=
                 get_mean_goodput_GBps(result.error_free)) {
    result.verdict = redundant;
    result.reason = StressResult::Reason::goodput;
  } else {
    result.verdict = search_break_even_ber(
        result, max_safe_ber.value_or(std::numeric_limits<double>::infinity()), simulate_ber);
  }
}

}  // namespace flitwise
