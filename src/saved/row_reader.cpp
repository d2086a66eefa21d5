#include "src/saved/decoding.hpp"
#include "src/saved/reader.hpp"

#include <algorithm>
#include <map>

namespace gpubench {
namespace {

Row read_row(const Field& entry, const Machine& machine) {
  auto row = decoded<Row>(entry);
  const RowId& id = row.id;
  const bool is_on_gpu = id.point.target == Target::gpu;
  const bool copies = is_on_gpu && id.timer != Timer::resident && id.timer != Timer::compute;
  if (!is_on_gpu && id.timer != Timer::total) entry["timer"].refuse("total on the CPU");
  if (is_on_gpu && !machine.gpu) entry["target"].refuse("cpu, as the machine has no GPU");
  if (copies != id.transfer.has_value())
    entry["transfer"].refuse(copies ? "a transfer mode" : "null");
  if (!row.is_verified && !entry.has("function")) entry["verified"].refuse("true");
  const std::string stem = name_of(id);
  const std::string name = entry["run_name"].text();
  if (!name.starts_with(stem)) entry["run_name"].refuse("a name that begins with " + stem);
  row.id.point.series.suffix = name.substr(stem.size());

  if (!row.function) row.id.point.role = role_named(id.point.variant, id.point.target);
  if (!row.library.empty() && !machine.called_libraries.contains(row.library))
    entry["library"].refuse("one of the machine's libraries");
  if (!row.interpolated_from.empty() && row.interpolated_from.size() != 2)
    entry["interpolated_from"].refuse("two sizes");
  if (auto* trace = row.function && row.function->trace ? &*row.function->trace : nullptr)
    trace->launches = trace->launches > 0 ? trace->launches : trace->kernels;
  return row;
}

Measurement read_measurement(const Field& entry) {
  auto one = decoded<Measurement>(entry);
  auto& [median, low, high] = one.time;  // an edited median carries its interval along
  low = std::min(low, median);
  high = std::max(high, median);
  return one;
}

}  // namespace

std::vector<Row> read_rows(const Field& entries, const Machine& machine) {
  std::vector<Row> rows;
  std::map<std::string, std::size_t> places;
  std::map<std::size_t, Measurement> medians;
  for (const Field& entry : entries.items()) {
    const auto [known, is_new] = places.try_emplace(entry["run_name"].text(), rows.size());
    if (is_new) rows.push_back(read_row(entry, machine));
    Row& row = rows[known->second];
    if (entry["time_unit"].text() != "ns") entry["time_unit"].refuse("ns");
    if (entry["run_type"].index_among({"iteration", "aggregate"}) == 0) {
      row.repetitions.emplace_back(read_measurement(entry)).batch =
          entry["iterations"].count() / entry["samples"].count(1);
      continue;
    }
    const bool is_ratio = entry["aggregate_unit"].text() == "percentage";
    row.aggregates.push_back({entry["aggregate_name"].text(),
                              decoded<double>(entry["real_time"], is_ratio ? 0 : rule::ns),
                              is_ratio});
    if (row.aggregates.back().name == "median") medians[known->second] = read_measurement(entry);
  }
  for (const auto& [name, place] : places) {
    if (!rows[place].repetitions.empty()) continue;
    if (!medians.contains(place)) entries.refuse("a list with a repetition or a median of " + name);
    rows[place].repetitions.push_back(medians[place]);
  }
  return rows;
}

}  // namespace gpubench
