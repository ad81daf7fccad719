#include "flitwise/config/scalable_rate.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <utility>

#include "flitwise/config/text.hpp"
#include "flitwise/config/value_node.hpp"

namespace flitwise {

double ScalableRate::compute_scale(double link_bytes_per_second) const {
  if (scaling == RateScaling::absolute) return 1;
  // Both bounds keep the result in the range of `Rate`.
  constexpr double max_bytes_per_second = 1e17;
  const double scale =
      std::clamp(link_bytes_per_second / link_rate.to_bytes_per_second(),
                 1 / rate.to_bytes_per_second(), max_bytes_per_second / rate.to_bytes_per_second());
  return scaling == RateScaling::scaled_up ? std::max(scale, 1.0) : scale;
}

std::string_view get_scaling_suffix(RateScaling scaling) {
  constexpr std::array<std::string_view, 3> suffixes{"", " scaled", " scaled up"};
  return suffixes.at(std::to_underlying(scaling));
}

ScalableRate read_scalable_rate(const Value& value, const Value& section) {
  const std::optional<Rate> link_rate = section.find("link_rate").transform(&Value::rate);
  for (const RateScaling scaling : {RateScaling::scaled, RateScaling::scaled_up}) {
    const std::string_view suffix = get_scaling_suffix(scaling);
    if (!normalize_name(value.text()).ends_with(suffix)) continue;
    if (!link_rate) {
      value.fail(std::format("{} requires `link_rate`, the link rate at which it was measured",
                             quote_text(value.text())));
    }
    Value::Node quantity = value.node();
    quantity.text.resize(quantity.text.size() - suffix.size());
    return {Value(std::move(quantity)).rate(), scaling, *link_rate};
  }
  return {value.rate()};
}

}  // namespace flitwise
