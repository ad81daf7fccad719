#include "flitwise/commands/fidelity_option.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <utility>

#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {

Argument make_fidelity_option(std::string default_value) {
  return {"--fidelity", "auto|packet|bit|flow",
          "Fabric model; auto uses flow only where it is within 3% of packet",
          std::move(default_value)};
}

void add_fidelity_fields(Document& document, Fidelity fidelity, const FidelityChoice& choice) {
  const bool is_requested = choice.reason == FidelityChoice::Reason::requested;
  document.add_field({"fidelity", "fidelity"}, get_fidelity_name(fidelity));
  document.add_field({"fidelity_reason", is_requested ? "" : "fidelity reason"},
                     choice.describe_reason());
}

void add_fidelity_notes(Document& document, const std::vector<FidelityChoice>& choices,
                        const std::string& noun) {
  std::map<FidelityChoice::Reason, std::vector<FidelityChoice>> choices_by_reason;
  for (const FidelityChoice& choice : choices) choices_by_reason[choice.reason].push_back(choice);
  choices_by_reason.erase(FidelityChoice::Reason::requested);
  for (const std::vector<FidelityChoice>& group : std::views::values(choices_by_reason)) {
    const FidelityChoice worst = std::ranges::max(group, {}, &FidelityChoice::probe_error);
    document.notes.push_back(
        std::format("{} used {} fidelity, because {}.", format_count(group.size(), noun),
                    get_fidelity_name(worst.get_selected_fidelity()), worst.describe_reason()));
  }
}

}  // namespace flitwise
