#include <cstddef>
#include <filesystem>
#include <string>
#include <system_error>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/jobs_option.hpp"
#include "flitwise/commands/stress/stress_document.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

/// Converts "A,B" to the list [A, B].
Value read_link_option(const Value& option) {
  const std::string& text = option.text();
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos) {
    option.fail("expected the link's two endpoints, such as gpu0,gpu1, but got " +
                quote_text(text));
  }
  return Value::of_list({Value::of_text(text.substr(0, comma), option.get_location()),
                         Value::of_text(text.substr(comma + 1), option.get_location())},
                        option.get_location());
}

/// Returns a scenario by content, but a topology file by path, because the machine's name defaults
/// to the file name.
Value read_stress_input(const Invocation& invocation) {
  const Value argument = invocation.get_value("subject");
  std::error_code ignored_error;
  const bool is_file =
      argument.is_scalar() && std::filesystem::is_regular_file(argument.text(), ignored_error);
  const Value content = is_file ? Value::load(argument.text()) : argument;
  return invocation.apply_overrides(is_stress_scenario(content) ? content : argument);
}

Document handle_stress_command(const Invocation& invocation) {
  StressPlan plan{.input = read_stress_input(invocation),
                  .all_links = invocation.has_value("all-links"),
                  .seed_count = static_cast<int>(invocation.get_value("seeds").integer(1, 10'000))};
  plan.min_mttc_years = invocation.get_value("min-mttc").number(0, 1e30);
  plan.size = invocation.find_value("size");
  if (const auto link = invocation.find_value("link")) {
    if (plan.all_links) link->fail("conflicts with --all-links; pass only one of the two options");
    plan.link = read_link_option(*link);
  }
  if (const auto ber = invocation.find_value("from")) plan.min_ber = ber->number(1e-30, 0.5);
  if (const auto ber = invocation.find_value("to")) {
    plan.max_ber = ber->number(plan.min_ber.value_or(1e-30), 0.5);
  }
  if (const auto count = invocation.find_value("per-decade")) {
    plan.points_per_decade = static_cast<int>(count->integer(1, 50));
  }
  if (const auto name = invocation.find_value("fidelity")) plan.fidelity = read_fidelity(*name);
  Runner runner = make_command_runner(invocation);
  return make_stress_document(run_stress_test(plan, runner));
}

}  // namespace

Command make_stress_command() {
  return {
      .name = "stress",
      .summary = "Sweep a link's bit error rate, and find the break-even rate for disabling it",
      .examples = {"flitwise stress dgx1-p100",
                   "flitwise stress dgx1-p100 --link gpu0,gpu1 --from 1e-7 --to 1e-3 --seeds 10",
                   "flitwise stress examples/one-link.yaml --all-links"},
      .arguments =
          {{"subject", "SCENARIO|TOPOLOGY",
            "Scenario, or a topology for a default workload of GPU-to-GPU writes", "", true},
           {"--link", "A,B", "Endpoints of the stressed link (default: the most utilized link)"},
           {"--all-links", "", "Inject errors on all links"},
           {"--from", "BER", "Minimum raw bit error rate (default: negligible goodput loss)"},
           {"--to", "BER", "Maximum raw bit error rate (default: near-total goodput loss)"},
           {"--per-decade", "N", "Number of error rates per decade"},
           {"--seeds", "N", "Number of runs per error rate", "5"},
           {"--min-mttc", "YEARS", "Minimum acceptable mean time to silent corruption", "1"},
           {"--size", "SIZE", "Total size of the default workload (default: from buffer sizes)"},
           make_fidelity_option(),
           make_jobs_option()},
      .handler = handle_stress_command,
  };
}

}  // namespace flitwise
