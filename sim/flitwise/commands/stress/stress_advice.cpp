#include "flitwise/commands/stress/stress_advice.hpp"

#include <array>
#include <format>
#include <set>
#include <string>
#include <utility>

#include "flitwise/commands/corruption_fields.hpp"

namespace flitwise {
namespace {

/// Returns the endpoints of each of `links`: "gpu0-gpu1, gpu2-gpu3".
std::string format_link_list(const Topology& topology, const std::set<LinkId>& links) {
  std::string text;
  for (const LinkId link : links) {
    const NodeId* ends = topology.links[link].ends;
    text += std::format("{}{}-{}", text.empty() ? "" : ", ", topology.nodes[ends[0]].name,
                        topology.nodes[ends[1]].name);
  }
  return text;
}

const char* get_reason_name(StressResult::Reason reason) {
  constexpr std::array names{"goodput", "retry limit", "silent corruption", "silent corruption"};
  return names.at(std::to_underlying(reason));
}

std::string format_removal_reason(const StressResult& result) {
  switch (result.reason.value_or(StressResult::Reason::goodput)) {
    case StressResult::Reason::goodput:
      return "goodput is higher without it";
    case StressResult::Reason::retry_limit:
      return std::format("{} reaches its retry limit", result.link ? "it" : "a link");
    case StressResult::Reason::silent_corruption:
      return "undetected errors cause silent corruption";
    case StressResult::Reason::expected_corruption:
      return std::format("the mean time to silent corruption falls below {:g} year{} (--min-mttc)",
                         result.min_mttc_years, result.min_mttc_years == 1 ? "" : "s");
  }
  std::unreachable();
}

std::string format_stress_verdict(const StressResult& result) {
  const std::string reason = format_removal_reason(result);
  switch (result.verdict) {
    case StressResult::Verdict::corrupting:
      return std::format("disable {} at any error rate: {}",
                         result.link ? "the link"
                                     : format_link_list(result.machine->topology(),
                                                        result.error_free_corrupting_links),
                         reason);
    case StressResult::Verdict::unused:
      return std::format("none: the workload does not use {}; specify a scenario that uses {}",
                         result.link ? "this link" : "any link", result.link ? "it" : "one");
    case StressResult::Verdict::required:
      return "keep the link: without it, " + result.without_link.failure;
    case StressResult::Verdict::redundant:
      return "disable the link at any error rate: the workload is no slower without it";
    case StressResult::Verdict::below_range:
      return std::format("{}: {}; lower --from to find the break-even rate",
                         result.link ? "disable the link at all tested rates"
                                     : "keep the links below all tested rates",
                         reason);
    case StressResult::Verdict::above_range:
      return std::format("keep the {}; raise --to to find the break-even rate",
                         result.link ? "link at all tested rates: goodput is higher with it"
                                     : "links at all tested rates: they stay up");
    case StressResult::Verdict::found:
      return std::format("{} a rate of {:.2g}: {}{}",
                         result.link ? "disable the link above" : "keep the links below",
                         result.break_even_ber.value_or(0), result.link ? "" : "above it, ",
                         reason);
    case StressResult::Verdict::not_applicable:
      break;
  }
  return "none: the workload fails without errors";
}

/// Returns the links with an undetected error in any run, except the stressed links.
std::set<LinkId> find_other_corrupting_links(const StressResult& result) {
  if (!result.link) return {};
  std::set<LinkId> links = result.error_free_corrupting_links;
  for (const StressRow& row : result.rows) links.insert_range(row.corrupting_links);
  links.erase(*result.link);
  return links;
}

}  // namespace

void add_stress_advice_fields(Document& document, const StressResult& result) {
  const std::set<LinkId> other_links = find_other_corrupting_links(result);
  if (result.verdict == StressResult::Verdict::not_applicable && other_links.empty()) return;
  std::string advice = format_stress_verdict(result);
  if (result.reason && result.is_link_required()) {
    advice +=
        "; the workload requires a replacement, because without it, " + result.without_link.failure;
  }
  if (!other_links.empty()) {
    advice += std::format("; disable {}, where undetected errors cause silent corruption",
                          format_link_list(result.machine->topology(), other_links));
  }
  document.add_field({"break_even_ber"}, result.break_even_ber);
  document.add_field({"advice", "advice"}, advice);
  document.add_field({"advice_reason", result.reason ? "decided by" : ""},
                     result.reason.transform(get_reason_name));
  if (const auto& estimate = result.corruption_estimate) {
    document.add_field({"corruption_estimate_ber"}, estimate->ber);
    document.add_field({"expected_undetected_per_s"}, estimate->undetected_per_second);
    add_corruption_time_field(document, estimate->undetected_per_second,
                              std::format(" at a rate of {:.2g}, by CRC analysis", estimate->ber));
  }
}

}  // namespace flitwise
