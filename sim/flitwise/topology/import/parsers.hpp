#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/topology/import/discovered_topology.hpp"
#include "flitwise/topology/import/tokenizer.hpp"

namespace flitwise {

// Each parser returns nullopt if the input is in a different format, and throws InputError if the
// input is in the parser's format but malformed.

std::optional<DiscoveredTopology> parse_nvidia_smi(const std::vector<TokenizedLine>& lines,
                                                   const std::string& file_name);
std::optional<DiscoveredTopology> parse_amd_smi(const std::vector<TokenizedLine>& lines,
                                                const std::string& file_name);
std::optional<DiscoveredTopology> parse_nccl_xml(std::string_view text,
                                                 const std::string& file_name);

}  // namespace flitwise
