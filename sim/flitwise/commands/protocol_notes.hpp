#pragma once

#include <span>

#include "flitwise/report/document.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Adds a note that lists the protocols in `link_types` whose flit or header size has the
/// provenance `assumed`. Adds nothing if there are none.
void add_assumed_format_note(Document& document, std::span<const LinkType> link_types);

}  // namespace flitwise
