#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// The categories of built-in definitions. Their files, in protocols/, topologies/,
/// topologies/devices/{gpus,cpus,switches,nics}/ and topologies/libraries/, are compiled into the
/// library.
enum class CatalogKind { protocol, machine, gpu, cpu, network_switch, nic, library };

inline constexpr CatalogKind all_catalog_kinds[] = {
    CatalogKind::machine,        CatalogKind::protocol, CatalogKind::gpu,    CatalogKind::cpu,
    CatalogKind::network_switch, CatalogKind::nic,      CatalogKind::library};

/// The display name of `kind`, such as "machine", "gpu" or "switch".
std::string get_kind_name(CatalogKind kind);
/// The display name of `kind`: "input", "published", "fitted" or "assumed".
std::string get_name(Provenance::Kind kind);

bool is_built_in(CatalogKind kind, std::string_view name);
/// The names of the built-in definitions of `kind`, in lexicographic order.
std::vector<std::string> list_built_in_names(CatalogKind kind);

/// The maximum number of `extend` references that `resolve_reference` follows.
inline constexpr std::size_t max_extend_chain = 32;

/// Resolves `reference` (a built-in name, a file path or an inline map) to a complete definition.
/// An `extend: REFERENCE` key is resolved recursively, applied with `merge_values` and removed.
Value resolve_reference(CatalogKind kind, const Value& reference);

/// Applies `patch` to `base`. Maps merge key by key, a map applied to a list patches the items
/// selected by index or `name`, and any other `patch` replaces `base`.
Value merge_values(const Value& base, const Value& patch);

struct Parameter {
  std::string path;
  std::string value;
  Provenance provenance;
};

/// Lists every scalar in the resolved `definition`, with `prefix` prepended to each key path.
std::vector<Parameter> list_parameters(const Value& definition, const std::string& prefix = "");

}  // namespace flitwise
