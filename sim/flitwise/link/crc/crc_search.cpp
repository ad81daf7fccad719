#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/link/crc/crc_patterns.hpp"

namespace flitwise {
namespace {

double compute_binomial_coefficient(int n, int k) {
  double coefficient = 1;
  for (int i = 0; i < k; ++i) coefficient = coefficient * std::max(0, n - i) / (i + 1);
  return coefficient;
}

/// A hash set of non-zero syndromes with linear probing. Zero marks an empty bucket.
class SyndromeSet {
 public:
  void insert(std::uint32_t syndrome) {
    // A load factor of at most 1/16 resolves most lookups in one probe. Large tables allow 1/2.
    if (++size_ * (buckets_.size() < (1U << 18) ? 16 : 2) > buckets_.size()) grow_table();
    buckets_[find_bucket(syndrome)] = syndrome;
  }
  bool contains(std::uint32_t syndrome) const { return buckets_[find_bucket(syndrome)] != 0; }

 private:
  std::size_t find_bucket(std::uint32_t syndrome) const {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t index = (syndrome * 0x9e3779b97f4a7c15 >> 36) & mask;
    while (buckets_[index] != 0 && buckets_[index] != syndrome) index = (index + 1) & mask;
    return index;
  }
  void grow_table() {
    std::vector<std::uint32_t> old_buckets(2 * buckets_.size());
    old_buckets.swap(buckets_);
    for (const std::uint32_t syndrome : old_buckets) {
      if (syndrome != 0) buckets_[find_bucket(syndrome)] = syndrome;
    }
  }

  std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(64);
  std::size_t size_ = 0;
};

/// A meet-in-the-middle search for undetected error patterns of one weight. Detection is
/// shift-invariant, so the search covers only patterns with an x^0 term, in order of increasing
/// degree. Of the interior terms, `lookup_weight_` (at most 2) are matched in a hash set of
/// syndrome sums, and the remaining `enumerated_weight_` are enumerated.
class UndetectedPatternSearch {
 public:
  UndetectedPatternSearch(const CrcSpec& crc, int span_bits, int weight)
      : syndromes_(compute_crc_syndromes(crc, span_bits)),
        lookup_weight_((std::min(weight, 5) - 1) / 2),
        enumerated_weight_(weight - 2 - lookup_weight_) {}

  PatternSearchResult find_patterns() {
    const int span_bits = static_cast<int>(syndromes_.size());
    const bool can_search_exhaustively = is_within_budget(span_bits - 1);
    PatternSearchResult result;
    for (int degree = 1; degree < span_bits; ++degree) {
      if (!can_search_exhaustively && (result.pattern_count > 0 || !is_within_budget(degree)))
        return result;
      const double pattern_count = count_patterns(degree);
      result.pattern_count += pattern_count * (span_bits - degree);
      if (pattern_count > 0 && result.example.empty())
        result.example = find_undetected_pattern(degree);
      insert_lookup_sums(degree);
    }
    result.is_exhaustive = true;
    return result;
  }

 private:
  /// True if searching all degrees up to `max_degree` takes at most about one second. The budget is
  /// lower for a table of pairs, whose lookups miss the CPU caches.
  bool is_within_budget(int max_degree) const {
    const double lookup_count = compute_binomial_coefficient(max_degree, enumerated_weight_ + 1);
    if (lookup_weight_ < 2) return lookup_count <= 1.5e8;
    return max_degree < 4096 && lookup_count <= 2e7;
  }

  /// Inserts every sum of `lookup_weight_` interior syndromes whose highest exponent is `exponent`.
  void insert_lookup_sums(int exponent) {
    if (lookup_weight_ == 1) lookup_sums_.insert(syndromes_[exponent]);
    for (int lower_exponent = 1; lookup_weight_ == 2 && lower_exponent < exponent; ++lower_exponent)
      lookup_sums_.insert(syndromes_[exponent] ^ syndromes_[lower_exponent]);
  }

  /// The number of undetected patterns with the terms x^0 and x^`degree` as endpoints.
  double count_patterns(int degree) const {
    const std::uint32_t endpoint_sum = 1 ^ syndromes_[degree];
    if (lookup_weight_ == 0) return endpoint_sum == 0 ? 1 : 0;
    // Each pattern matches once for every choice of `lookup_weight_` of its interior terms.
    return static_cast<double>(count_matches(endpoint_sum, enumerated_weight_, degree)) /
           compute_binomial_coefficient(enumerated_weight_ + lookup_weight_, lookup_weight_);
  }

  /// The number of sets of `term_count` exponents in [1, `exponent_limit`) whose syndromes, added
  /// to `sum`, give a member of `lookup_sums_`.
  std::int64_t count_matches(std::uint32_t sum, int term_count, int exponent_limit) const {
    if (term_count == 0) return lookup_sums_.contains(sum) ? 1 : 0;
    std::int64_t match_count = 0;
    for (int exponent = term_count; exponent < exponent_limit; ++exponent) {
      const std::uint32_t next_sum = sum ^ syndromes_[exponent];
      match_count += term_count == 1 ? static_cast<std::int64_t>(lookup_sums_.contains(next_sum))
                                     : count_matches(next_sum, term_count - 1, exponent);
    }
    return match_count;
  }

  /// The bit indices, in CRC order, of one undetected pattern of `degree`.
  std::vector<std::int64_t> find_undetected_pattern(int degree) const {
    std::vector<std::int64_t> terms{0, degree};
    find_cancelling_terms(1 ^ syndromes_[degree], enumerated_weight_ + lookup_weight_, degree,
                          terms);
    for (std::int64_t& term : terms) term = degree - term;
    std::ranges::sort(terms);
    return terms;
  }

  /// Appends to `exponents` a set of `term_count` exponents in [1, `exponent_limit`) whose
  /// syndromes add up to `sum`. Returns false if no such set exists.
  bool find_cancelling_terms(std::uint32_t sum, int term_count, int exponent_limit,
                             std::vector<std::int64_t>& exponents) const {
    if (term_count == 0) return sum == 0;
    if (term_count == lookup_weight_ && !lookup_sums_.contains(sum)) return false;
    for (int exponent = term_count; exponent < exponent_limit; ++exponent) {
      if (!find_cancelling_terms(sum ^ syndromes_[exponent], term_count - 1, exponent, exponents))
        continue;
      exponents.push_back(exponent);
      return true;
    }
    return false;
  }

  std::vector<std::uint32_t> syndromes_;
  int lookup_weight_;
  int enumerated_weight_;
  SyndromeSet lookup_sums_;
};

}  // namespace

std::vector<std::uint32_t> compute_crc_syndromes(const CrcSpec& crc, int span_bits) {
  std::vector<std::uint32_t> syndromes(span_bits, 1);
  for (int exponent = 1; exponent < span_bits; ++exponent)
    syndromes[exponent] = multiply_remainder_by_x(crc, syndromes[exponent - 1]);
  return syndromes;
}

PatternSearchResult search_undetected_patterns(const CrcSpec& crc, int span_bits, int weight) {
  return UndetectedPatternSearch(crc, span_bits, weight).find_patterns();
}

}  // namespace flitwise
