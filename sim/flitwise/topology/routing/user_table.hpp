#pragma once

#include "flitwise/topology/routing/zone.hpp"

namespace flitwise::routing {

/// Overrides the next hops in `column` with the user-defined rules for `destination`. Ignores a
/// `via` node whose link has failed or that is a GPU excluded by `forwarding`. If the remaining
/// rules form a forwarding loop, throws InputError if `validate_table` is set and otherwise leaves
/// `column` unchanged.
void apply_user_table(const Topology& topology, Zone& zone, const Destination& destination,
                      Forwarding forwarding, bool validate_table, TableColumn& column);

/// Throws an InputError that lists a channel dependency cycle if the routes of `zone` need more VC
/// levels than `routing.virtual_channels` provides.
void check_deadlock_freedom(const Topology& topology, const Zone& zone);

}  // namespace flitwise::routing
