#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// Accepts the singular or plural name of a kind, such as "gpu" or "gpus".
CatalogKind read_catalog_kind(const Value& name);

/// One entry of the built-in catalog.
struct CatalogEntry {
  std::string kind;
  std::string name;
  std::string description;
};

/// Returns the catalog entries of kind `kind_filter`, or all entries if it is unset.
std::vector<CatalogEntry> list_catalog_entries(std::optional<CatalogKind> kind_filter);

/// Returns the kind of `reference`: by catalog lookup for a built-in name, and by its keys for a
/// file or map. Returns `std::nullopt` for a scenario, and throws InputError if the kind is
/// ambiguous or unknown.
std::optional<CatalogKind> detect_catalog_kind(const Value& reference);

struct Inspection {
  Value definition;                        ///< the definition with `extend` resolved
  std::shared_ptr<const Machine> machine;  ///< null except for a machine or a scenario
  Value::Entries libraries;                ///< collective libraries of the GPUs, keyed by name
};

/// Resolves and validates `reference`, which must be a scenario map if `kind` is unset. Throws
/// InputError if the definition is invalid.
Inspection inspect_reference(std::optional<CatalogKind> kind, const Value& reference);

}  // namespace flitwise
