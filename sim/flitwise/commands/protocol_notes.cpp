#include "flitwise/commands/protocol_notes.hpp"

#include <ranges>
#include <set>
#include <string>
#include <vector>

namespace flitwise {

void add_assumed_format_note(Document& document, std::span<const LinkType> link_types) {
  std::set<std::string> unique_names;
  for (const LinkType& type : link_types) {
    if (type.has_assumed_format) unique_names.insert(type.protocol.name);
  }
  if (unique_names.empty()) return;
  const std::vector<std::string> names(std::from_range, unique_names);
  document.notes.push_back("The packet format of " + format_cell(names, {}) +
                           " is assumed, not published; see `flitwise show " + names.front() +
                           "`.");
}

}  // namespace flitwise
