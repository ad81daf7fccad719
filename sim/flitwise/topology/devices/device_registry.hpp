#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

CatalogKind get_catalog_kind(NodeKind kind);

/// Reads a link or forwarding latency. Throws InputError if `latency` exceeds 1 s.
Time read_hop_latency(const Value& latency);

/// Parses the resolved device `definition`, and rejects unknown keys.
Device read_device(NodeKind kind, const Value& definition);

/// Resolves the device and protocol references of one topology, applying the overrides in its
/// `devices` and `protocols` maps. Each distinct reference is added to the topology once.
class DeviceRegistry {
 public:
  DeviceRegistry(Topology& topology, TopologyDefinitions& definitions)
      : topology_(topology), definitions_(definitions) {}

  /// Records the `devices` and `protocols` maps of `definition`. If a name is declared twice, the
  /// definitions are merged and the earlier one takes precedence.
  void add_declarations(const Value& definition);
  /// Throws InputError if a declared name was never referenced.
  void check_declarations_used() const;

  /// Returns the index in `Topology::devices` for `reference`, adding the device on first use.
  std::uint32_t register_device(NodeKind kind, const Value& reference);
  /// Returns the index in `Topology::link_types` for `reference`, adding the type on first use.
  /// `lanes`, if set, overrides the protocol's lane count.
  std::uint32_t register_link_type(const Value& reference, const std::optional<Value>& lanes);

 private:
  struct Declaration {
    std::string name;
    Value definition;
    bool is_used = false;
  };
  struct SymbolTable {
    std::vector<Declaration> declarations;
    std::vector<std::string> referenced_names;
    std::map<std::string, std::uint32_t> index_by_key;  ///< Keyed by the serialized reference.
  };

  /// Returns the complete definition for `reference`, and marks its declaration in `table` as used.
  static Value resolve_definition(SymbolTable& table, CatalogKind kind, const Value& reference);

  Topology& topology_;
  TopologyDefinitions& definitions_;
  SymbolTable devices_;
  SymbolTable protocols_;
};

}  // namespace flitwise
