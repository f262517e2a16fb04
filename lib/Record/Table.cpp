//===- Table.cpp - The manifest of a table --------------------------------===//

#include "Record/Table.h"
#include "Record/RunJson.h"

using namespace sonde::record;
using table::Manifest;

static Json nameColumns(size_t numSizes) {
  Json names = Json::array();
  for (std::string snapshot : {"last.", "first_nan.", "first_inf."}) {
    for (const char *field : {"hit", "clock", "lowest", "highest", "nan", "inf",
                              "zero", "nan_offset", "inf_offset", "min", "max",
                              "sum", "squares", "checksum"})
      names.push_back(snapshot + field);
    for (size_t size = 0; size < numSizes; ++size)
      names.push_back(snapshot + "size" + std::to_string(size));
  }
  return names;
}

std::string Manifest::print() const {
  Json json = {{"format", table::kFormatName},
               {"format_version", table::kFormatVersion},
               {"rows", numRows},
               {"columns", nameColumns(numSizes)},
               {"probes", Json::array()}};
  for (const Probe &probe : probes) {
    Json &entry = json["probes"].emplace_back(toJson(probe.info));
    entry["row"] = probe.row;
    for (size_t index = 0; index < probe.values.size(); ++index)
      if (const ValueRow &value = probe.values[index]; value.row != kClockRow)
        entry["values"][index].update({{"row", value.row},
                                       {"dtype", value.dtype},
                                       {"shape", value.shape}});
  }
  return toLine(json);
}

uint32_t Manifest::getFingerprint() const {
  // FNV-1a.
  uint32_t hash = 2166136261;
  for (const Probe &probe : probes)
    for (char byte : probe.info.name + ' ' + std::to_string(probe.row))
      hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619;
  return hash >> 8;
}

static bool isConsistent(const Manifest &manifest, const table::Probe &probe) {
  auto exists = [&](size_t other, size_t value = 0) {
    return other < manifest.probes.size() &&
           value < manifest.probes[other].values.size() &&
           !manifest.probes[other].info.isExit();
  };
  bool isValid = probe.row < manifest.numRows &&
                 probe.info.numResults <= probe.values.size();
  for (const table::ValueRow &value : probe.values) {
    size_t numSizes = 0;
    for (int64_t size : value.shape) {
      numSizes += size == -1;
      isValid &= size >= -1;
    }
    isValid &= value.row < manifest.numRows && numSizes <= manifest.numSizes;
  }
  for (const ValueInfo &value : probe.info.values) {
    for (size_t source : value.sources)
      isValid &= exists(source);
    for (auto [maker, position] : value.makers)
      isValid &= exists(maker, position);
  }
  return isValid;
}

static table::Probe readProbe(const Json &json) {
  table::Probe probe;
  fromJson(json, probe.info);
  json.at("row").get_to(probe.row);
  for (const Json &entry : json.at("values")) {
    table::ValueRow &value = probe.values.emplace_back();
    if (entry.contains("row"))
      value = {entry.at("row"), entry.at("dtype"), entry.at("shape")};
  }
  return probe;
}

Status Manifest::parse(std::string_view text) try {
  Json json = Json::parse(text);
  if (!json.is_object() || json["format"] != table::kFormatName ||
      !json["format_version"].is_number_unsigned())
    return Error{"it is not the manifest of a table"};
  if (json["format_version"] > table::kFormatVersion)
    return Error{"it has format version " + json["format_version"].dump() +
                 ", but this Sonde reads up to version " +
                 std::to_string(table::kFormatVersion) + "; upgrade Sonde"};
  json.at("rows").get_to(numRows);
  if (numRows == 0)
    return Error{"it has no rows"};
  size_t numFields = json.at("columns").size() / NumSnapshots;
  numSizes = std::max<size_t>(numFields, NumFields) - NumFields;
  if (json["columns"] != nameColumns(numSizes))
    return Error{"its columns are not those of a table"};
  for (const Json &probe : json.at("probes"))
    probes.push_back(readProbe(probe));
  if (!std::is_partitioned(
          probes.begin(), probes.end(),
          [](const Probe &probe) { return !probe.info.isExit(); }))
    return Error{"its exits do not come last"};
  for (const Probe &probe : probes)
    if (!isConsistent(*this, probe))
      return Error{"probe '" + probe.info.name +
                   "' names a row or a probe that is not there"};
  return std::nullopt;
} catch (const Json::exception &error) {
  return Error{error.what()};
}
