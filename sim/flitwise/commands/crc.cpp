#include <cmath>
#include <format>
#include <string>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/corruption_fields.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/link/crc/crc_analysis.hpp"
#include "flitwise/link/protocol_reader.hpp"

namespace flitwise {
namespace {

void add_crc_strength_fields(Document& document, const CrcStrength& strength) {
  const int distance = strength.hamming_distance;
  document.add_field(
      {"hamming_distance",
       strength.is_distance_exact ? "Hamming distance" : "Hamming distance, lower bound"},
      distance);
  document.add_field({"hamming_distance_exact", ""}, strength.is_distance_exact);
  const std::string title = std::format("undetected {}-bit patterns{}", distance,
                                        strength.is_count_exact ? "" : ", estimated");
  // A double represents integers exactly only up to 2^53.
  if (strength.is_count_exact && strength.min_weight_pattern_count < 0x1p53) {
    document.add_field({"undetected_patterns", title},
                       std::llround(strength.min_weight_pattern_count));
  } else {
    document.add_field(make_significant_column("undetected_patterns", title),
                       strength.min_weight_pattern_count);
  }
  document.add_field({"undetected_patterns_exact", ""}, strength.is_count_exact);
  document.add_field({"undetected_example", "example pattern (bit positions)"}, strength.example);
}

void add_undetected_error_fields(Document& document, const Protocol& protocol,
                                 const CrcStrength& strength) {
  const UndetectedErrorStats errors = compute_undetected_error_stats(protocol, strength);
  document.add_field(make_significant_column(
                         "ber", protocol.fec ? "bit error rate, before FEC" : "bit error rate"),
                     protocol.ber);
  document.add_field(make_significant_column("damaged_per_span", "error probability per span"),
                     errors.error_probability);
  document.add_field(
      make_significant_column("undetected_per_span", "undetected error probability per span"),
      errors.undetected_probability);
  document.add_field(make_significant_column("undetected_per_s", "undetected errors per second"),
                     errors.undetected_per_second);
  add_corruption_time_field(document, errors.undetected_per_second);
  document.notes.emplace_back(
      "Rates are for one direction of a link saturated with maximum-length spans, with independent "
      "bit errors.");
  if (protocol.fec) {
    document.notes.emplace_back(
        "With FEC, the rates are estimates: an uncorrectable codeword is modelled as a random "
        "error pattern.");
  }
}

/// Plots the error probabilities for bit error rates from 1e-15 to 1e-2, at 4 points per decade.
Chart make_undetected_error_chart(Protocol protocol, const CrcStrength& strength) {
  Series error_series{"corrupted"};
  Series undetected_series{"corrupted and undetected"};
  for (int step = -60; step <= -8; ++step) {
    protocol.ber = std::pow(10.0, step / 4.0);
    const UndetectedErrorStats errors = compute_undetected_error_stats(protocol, strength);
    error_series.points.push_back({protocol.ber, errors.error_probability});
    undetected_series.points.push_back({protocol.ber, errors.undetected_probability});
  }
  return {"Undetected error probability", XyPlot{{"bit error rate", "", Axis::Scale::log},
                                                 {"fraction of spans", "", Axis::Scale::log},
                                                 {error_series, undetected_series}}};
}

Value ensure_hex_prefix(const Value& digits) {
  const bool has_prefix = digits.text().starts_with("0x") || digits.text().starts_with("0X");
  return has_prefix ? digits : Value::of_text("0x" + digits.text(), digits.get_location());
}

Document handle_crc_command(const Invocation& invocation) {
  Value definition = resolve_reference(
      CatalogKind::protocol, invocation.apply_overrides(invocation.get_value("protocol")));
  if (const auto polynomial = invocation.find_value("polynomial")) {
    definition = definition.with("crc.polynomial", ensure_hex_prefix(*polynomial));
  }
  if (const auto ber = invocation.find_value("ber")) definition = definition.with("ber", *ber);
  const Protocol protocol = read_protocol(definition);
  const Value polynomial = definition.at("crc").at("polynomial");
  const int span_bits = get_max_span_bits(protocol);
  if (span_bits <= protocol.crc.width) {
    polynomial.fail(std::format(
        "the CRC width ({} bits) must be less than its span ({} bits); increase the frame size",
        protocol.crc.width, span_bits));
  }
  const auto stripe_bits =
      static_cast<int>(invocation.get_value("stripe").integer(1, protocol.get_flit_bits()));
  const CrcStrength strength = analyse_crc(protocol.crc, span_bits);

  Document document{.title = std::format("CRC analysis of {}", protocol.name)};
  document.add_field({"protocol", ""}, protocol.name);
  document.add_field({"polynomial", "polynomial"}, std::format("0x{:X}", protocol.crc.polynomial));
  document.add_field({"width_bits", "width", "bits"}, protocol.crc.width);
  document.add_field({"span_bits", "maximum span", "bits"}, span_bits);
  document.add_field({"span_flits", "maximum span", "flits"}, span_bits / protocol.get_flit_bits());
  document.add_field({"burst_bits", "guaranteed burst detection on one lane", "bits"},
                     find_max_detected_burst(protocol, stripe_bits));
  add_crc_strength_fields(document, strength);
  add_undetected_error_fields(document, protocol, strength);
  const Provenance provenance = polynomial.provenance();
  if (provenance.kind == Provenance::Kind::assumed) {
    document.notes.push_back(std::format("The polynomial is assumed{}{}.",
                                         provenance.source.empty() ? "" : ": ", provenance.source));
  }
  if (invocation.charts_requested) {
    document.charts.push_back(make_undetected_error_chart(protocol, strength));
  }
  document.inputs.push_back({protocol.name, definition});
  return document;
}

}  // namespace

Command make_crc_command() {
  return {
      .name = "crc",
      .summary = "Compute the Hamming distance and undetected error rate of a protocol's CRC",
      .examples = {"flitwise crc nvlink1", "flitwise crc nvlink1 --polynomial 0x107 --ber 1e-6"},
      .arguments = {{"protocol", "PROTOCOL", "Built-in protocol or YAML file", "", true},
                    {"--polynomial", "HEX",
                     "Override the generator polynomial; include its leading term: 0x107"},
                    {"--ber", "RATE", "Override the protocol's raw bit error rate"},
                    {"--stripe", "BITS", "Consecutive bits of a flit per lane", "1"}},
      .handler = handle_crc_command,
  };
}

}  // namespace flitwise
