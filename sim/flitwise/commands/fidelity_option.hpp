#pragma once

#include <string>
#include <vector>

#include "flitwise/commands/command.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// The option --fidelity. Without a `default_value`, the input file's `fidelity` key applies.
Argument make_fidelity_option(std::string default_value = {});

/// Adds the fields "fidelity" and "fidelity_reason". Text and HTML show the reason only if
/// `Fidelity::automatic` made the choice.
void add_fidelity_fields(Document& document, Fidelity fidelity, const FidelityChoice& choice);

/// Adds one note per reason in `choices`, with the number of items that have it. `noun` names one
/// item, such as "row".
void add_fidelity_notes(Document& document, const std::vector<FidelityChoice>& choices,
                        const std::string& noun);

}  // namespace flitwise
