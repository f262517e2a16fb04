//===- PlanReader.cpp - Reads what the passes say of the probes -----------===//

#include "Record/PlanReader.h"
#include "Record/RunJson.h"

using namespace sonde;
using namespace sonde::record;

Plan record::decodeCompiledPlan(const char *text) {
  Plan plan;
  for (const Json &probe : Json::parse(text)) {
    fromJson(probe, plan.probes.emplace_back());
    auto &layouts = plan.layouts.emplace_back();
    for (const Json &value : probe["values"])
      forEachLayoutField(layouts.emplace_back(),
                         [&](const char *key, auto &field) {
                           field = value.value(key, field);
                         });
  }
  return plan;
}

static Status checkFormat(Json &json, const char *name, int version,
                          const std::string &description) {
  if (!json.is_object() || json["format"] != name ||
      !json["format_version"].is_number_unsigned())
    return Error{"it is not " + description};
  if (json["format_version"] > version)
    return Error{"it has format version " + json["format_version"].dump() +
                 ", but this Sonde reads up to version " +
                 std::to_string(version) + "; upgrade Sonde"};
  return Status::success();
}

static Error describeWildProbe(const plan::ProbeInfo &probe) {
  return {"probe '" + probe.name +
          "' names a row or a probe that is not there"};
}

static Status readProbes(const Json &json,
                         std::vector<plan::ProbeInfo> &probes) {
  for (const Json &probe : json.at("probes"))
    fromJson(probe, probes.emplace_back());
  if (!std::is_partitioned(probes.begin(), probes.end(),
                           std::not_fn(&plan::ProbeInfo::isExit)))
    return Error{"its exits do not come last"};

  auto exists = [&](size_t probe, size_t value) {
    return probe < probes.size() && value < probes[probe].values.size() &&
           !probes[probe].isExit();
  };
  for (const plan::ProbeInfo &probe : probes) {
    bool isValid = probe.numResults <= probe.values.size();
    for (const plan::ValueInfo &value : probe.values) {
      for (size_t source : value.sources)
        isValid &= exists(source, 0);
      for (auto [maker, position] : value.makers)
        isValid &= exists(maker, position);
    }
    if (!isValid)
      return describeWildProbe(probe);
  }
  return Status::success();
}

Status record::parsePlan(std::string_view text, Plan &plan) try {
  Json json = Json::parse(text);
  SONDE_RETURN_IF_FAILED(
      checkFormat(json, plan::kFormatName, plan::kFormatVersion, "a plan"));
  return readProbes(json, plan.probes);
} catch (const Json::exception &error) {
  return Error{describe(error)};
}

static bool hasItsRows(const table::Manifest &manifest,
                       const table::Probe &probe) {
  bool isValid = probe.row < manifest.numRows;
  for (const table::ValueRow &value : probe.values) {
    size_t numSizes = 0;
    for (int64_t size : value.shape) {
      numSizes += size == -1;
      isValid &= size >= -1;
    }
    isValid &= value.row < manifest.numRows && numSizes <= manifest.numSizes;
  }
  return isValid;
}

static table::Probe readRows(const Json &json, plan::ProbeInfo info) {
  table::Probe probe{std::move(info), json.at("row"), {}};
  for (const Json &entry : json.at("values")) {
    table::ValueRow &value = probe.values.emplace_back();
    if (entry.contains("row"))
      value = {entry.at("row"), entry.at("dtype"), entry.at("shape")};
  }
  return probe;
}

static bool endsWith(std::string_view text, std::string_view end) {
  return text.size() >= end.size() &&
         text.substr(text.size() - end.size()) == end;
}

/// Version 1 lacks the low bits, the mean, the deviation and the shard.
static std::vector<std::string> nameColumns(const table::Manifest &manifest,
                                            const Json &version) {
  std::vector<std::string> names;
  for (std::string &name : manifest.nameColumns())
    if (version != 1 || !(endsWith(name, "_low") || endsWith(name, ".mean") ||
                          endsWith(name, ".std") || endsWith(name, ".shard")))
      names.push_back(std::move(name));
  return names;
}

Status record::parseManifest(std::string_view text,
                             StoredManifest &manifest) try {
  Json json = Json::parse(text);
  SONDE_RETURN_IF_FAILED(checkFormat(json, table::kFormatName,
                                     table::kFormatVersion,
                                     "the manifest of a table"));
  json.at("rows").get_to(manifest.numRows);
  if (manifest.numRows == 0)
    return Error{"it has no rows"};
  json.at("columns").get_to(manifest.columns);
  for (const std::string &name : manifest.columns)
    if (name == "last.size" + std::to_string(manifest.numSizes))
      ++manifest.numSizes;
  if (manifest.columns != nameColumns(manifest, json["format_version"]))
    return Error{"its columns are not those of a table"};

  std::vector<plan::ProbeInfo> infos;
  SONDE_RETURN_IF_FAILED(readProbes(json, infos));
  for (const Json &entry : json["probes"]) {
    manifest.probes.push_back(
        readRows(entry, std::move(infos[manifest.probes.size()])));
    if (!hasItsRows(manifest, manifest.probes.back()))
      return describeWildProbe(manifest.probes.back().info);
  }
  return Status::success();
} catch (const Json::exception &error) {
  return Error{describe(error)};
}
