#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <cstdint>

namespace flitwise {

/// A directed graph in compressed sparse row form with 32-bit vertex indices: the input to the
/// Boost.Graph algorithms of routing and analysis.
template <typename EdgeIndex = std::uint32_t>
using CsrGraph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, std::uint32_t, EdgeIndex>;

}  // namespace flitwise
