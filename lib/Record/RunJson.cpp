//===- RunJson.cpp - The JSON of what a run records -----------------------===//

#include "Record/RunJson.h"
#include "Record/RunFolder.h"

#include <array>
#include <fstream>

namespace fs = std::filesystem;

namespace sonde::record {

NLOHMANN_JSON_SERIALIZE_ENUM(Dependence,
                             {{Dependence::Any, "any"},
                              {Dependence::Elementwise, "elementwise"},
                              {Dependence::Copy, "copy"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Exit, {{Exit::None, "none"},
                                    {Exit::Value, "value"},
                                    {Exit::Memory, "memory"}})

/// Sites are written while the process exits, when the macro's table is gone.
static constexpr std::array<std::string_view, 3> kOrigins = {"op", "input",
                                                             "unprobed"};

template <typename T>
static void setUnlessEmpty(Json &json, const char *key, const T &field) {
  if (field != T())
    json[key] = field;
}

template <typename T>
static void getIfPresent(const Json &json, const char *key, T &field) {
  if (auto entry = json.find(key); entry != json.end() && !entry->is_null())
    entry->get_to(field);
}

Json toJson(const ProbeInfo &probe) {
  Json json = {{"name", probe.name},
               {"op", probe.op},
               {"phase", probe.isPost ? "post" : "pre"},
               {"file", probe.file},
               {"line", probe.line},
               {"column", probe.column},
               {"results", probe.numResults},
               {"values", Json::array()}};
  for (const ValueInfo &value : probe.values) {
    Json &entry = json["values"].emplace_back(Json{{"type", value.type}});
    setUnlessEmpty(entry, "variable", value.variable);
    setUnlessEmpty(entry, "read", value.isRead);
    setUnlessEmpty(entry, "written", value.isWritten);
    setUnlessEmpty(entry, "sources", value.sources);
    setUnlessEmpty(entry, "makers", value.makers);
    setUnlessEmpty(entry, "prim", value.prim);
    setUnlessEmpty(entry, "input", value.input);
  }
  setUnlessEmpty(json, "code", probe.code);
  setUnlessEmpty(json, "trace_file", probe.traceFile);
  setUnlessEmpty(json, "trace_line", probe.traceLine);
  setUnlessEmpty(json, "signature", probe.signature);
  setUnlessEmpty(json, "dependence", probe.dependence);
  setUnlessEmpty(json, "selects", probe.selects);
  setUnlessEmpty(json, "exit", probe.exit);
  return json;
}

void fromJson(const Json &json, ProbeInfo &probe) {
  json.at("name").get_to(probe.name);
  json.at("op").get_to(probe.op);
  probe.isPost = json.at("phase") == "post";
  json.at("file").get_to(probe.file);
  json.at("line").get_to(probe.line);
  json.at("column").get_to(probe.column);
  json.at("results").get_to(probe.numResults);
  for (const Json &entry : json.at("values")) {
    ValueInfo &value = probe.values.emplace_back();
    entry.at("type").get_to(value.type);
    getIfPresent(entry, "variable", value.variable);
    getIfPresent(entry, "read", value.isRead);
    getIfPresent(entry, "written", value.isWritten);
    getIfPresent(entry, "sources", value.sources);
    getIfPresent(entry, "makers", value.makers);
    getIfPresent(entry, "prim", value.prim);
    getIfPresent(entry, "input", value.input);
  }
  getIfPresent(json, "code", probe.code);
  getIfPresent(json, "trace_file", probe.traceFile);
  getIfPresent(json, "trace_line", probe.traceLine);
  getIfPresent(json, "signature", probe.signature);
  getIfPresent(json, "dependence", probe.dependence);
  getIfPresent(json, "selects", probe.selects);
  getIfPresent(json, "exit", probe.exit);
}

static Json toJson(const Statistics &statistics) {
  Json json = {{"elements", statistics.elements},
               {"nan", statistics.nans},
               {"inf", statistics.infinities},
               {"zero", statistics.zeros},
               {"hash", formatHash(statistics.hash)}};
  setUnlessEmpty(json, "checksum", statistics.isChecksum);
  if (statistics.countFinite() > 0)
    json.update({{"min", statistics.min},
                 {"max", statistics.max},
                 {"mean", statistics.mean},
                 {"std", statistics.deviation}});
  return json;
}

static void fromJson(const Json &json, Statistics &statistics) {
  json.at("elements").get_to(statistics.elements);
  json.at("nan").get_to(statistics.nans);
  json.at("inf").get_to(statistics.infinities);
  json.at("zero").get_to(statistics.zeros);
  statistics.hash =
      std::strtoull(json.at("hash").get<std::string>().c_str(), nullptr, 16);
  getIfPresent(json, "checksum", statistics.isChecksum);
  getIfPresent(json, "min", statistics.min);
  getIfPresent(json, "max", statistics.max);
  getIfPresent(json, "mean", statistics.mean);
  getIfPresent(json, "std", statistics.deviation);
}

Json toJson(const Hit &hit) {
  Json json = {{"probe", hit.probe}, {"hit", hit.number}};
  if (hit.header)
    json["header"] = *hit.header;
  for (const Observation &seen : hit.observations) {
    Json &entry = json["values"].emplace_back(Json{
        {"value", seen.value}, {"dtype", seen.dtype}, {"shape", seen.shape}});
    if (seen.statistics)
      entry["stats"] = toJson(*seen.statistics);
    setUnlessEmpty(entry, "file", seen.file);
  }
  if (hit.timing)
    json.update({{"start_ns", hit.timing->start},
                 {"ns", hit.timing->duration},
                 {"thread", hit.timing->thread}});
  return json;
}

void fromJson(const Json &json, Hit &hit) {
  json.at("probe").get_to(hit.probe);
  json.at("hit").get_to(hit.number);
  if (json.contains("header"))
    hit.header = json["header"].get<std::string>();
  for (const Json &entry : json.value("values", Json::array())) {
    Observation &seen = hit.observations.emplace_back();
    entry.at("value").get_to(seen.value);
    entry.at("dtype").get_to(seen.dtype);
    entry.at("shape").get_to(seen.shape);
    if (entry.contains("stats"))
      fromJson(entry["stats"], seen.statistics.emplace());
    getIfPresent(entry, "file", seen.file);
  }
  if (json.contains("ns"))
    hit.timing = {json.at("start_ns"), json["ns"], json.at("thread")};
}

Json toJson(const Totals &totals) {
  Json json = {{"hits", totals.hits},
               {"ns", totals.nanoseconds},
               {"own_ns", totals.ownNanoseconds}};
  if (totals.extent.range)
    json["range"] = *totals.extent.range;
  setUnlessEmpty(json, "nan", totals.extent.sawNan);
  return json;
}

void fromJson(const Json &json, Totals &totals) {
  totals = {json.at("hits"), json.at("ns"), json.at("own_ns"), {}};
  if (json.contains("range"))
    json["range"].get_to(totals.extent.range.emplace());
  getIfPresent(json, "nan", totals.extent.sawNan);
}

static Json toJson(const Site &site) {
  return {{"origin", kOrigins[site.origin]},
          {"probe", site.probe},
          {"value", site.value},
          {"hit", site.hit},
          {"count", site.count},
          {"shape", site.shape},
          {"index", site.index}};
}

static Site readSite(const Json &json) {
  Site::Origin origin = Site::Op;
  for (Site::Origin other : {Site::Input, Site::Unprobed})
    if (json.at("origin") == kOrigins[other])
      origin = other;
  return {origin,           json.at("probe"), json.at("value"), json.at("hit"),
          json.at("count"), json.at("shape"), json.at("index")};
}

Json toJson(const FirstNan &nan) {
  Json json = toJson(nan.site);
  json["cause"] = nan.cause ? toJson(*nan.cause) : Json();
  json["time_ns"] = nan.time;
  json["arrived"] = nan.hasArrived;
  return json;
}

void fromJson(const Json &json, FirstNan &nan) {
  nan = {readSite(json), std::nullopt, json.at("time_ns")};
  if (!json.at("cause").is_null())
    nan.cause = readSite(json["cause"]);
  getIfPresent(json, "arrived", nan.hasArrived);
}

Json toJson(const Remarks &remarks) {
  Json json = Json::object();
  for (const Site &site : remarks.discarded)
    json["discarded_nans"].push_back(toJson(site));
  if (remarks.infinity)
    json["infinity"] = toJson(*remarks.infinity);
  setUnlessEmpty(json, "untraced_nan", remarks.hasUntracedNan);
  return json;
}

void fromJson(const Json &json, Remarks &remarks) {
  for (const Json &site : json.value("discarded_nans", Json::array()))
    remarks.discarded.push_back(readSite(site));
  if (json.contains("infinity"))
    remarks.infinity = readSite(json["infinity"]);
  getIfPresent(json, "untraced_nan", remarks.hasUntracedNan);
}

Json toJson(const DumpCounts &counts) {
  return {{"files", counts.files},
          {"bytes", counts.bytes},
          {"over_budget", counts.overBudget},
          {"filtered", counts.filtered},
          {"unsupported", counts.unsupported}};
}

void fromJson(const Json &json, DumpCounts &counts) {
  counts = {json.at("files"), json.at("bytes"), json.at("over_budget"),
            json.at("filtered"), json.at("unsupported")};
}

Status readManifest(const fs::path &folder, Json &manifest) {
  fs::path path = folder / kManifestFile;
  std::error_code code;
  if (!fs::is_regular_file(path, code))
    return Error{quote(folder) + " is not a run folder: " +
                 (fs::exists(folder, code) ? "it has no run.json"
                                           : "it does not exist")};
  manifest = Json::parse(std::ifstream(path), nullptr,
                         /*allow_exceptions=*/false);
  if (!manifest.is_object() || manifest["format"] != kFormatName ||
      !manifest["format_version"].is_number_unsigned())
    return Error{"this is not the manifest of a Sonde run", path.string(), 1};
  if (manifest["format_version"] > kFormatVersion)
    return Error{"the run has format version " +
                     manifest["format_version"].dump() +
                     ", but this Sonde reads up to version " +
                     std::to_string(kFormatVersion) + "; upgrade Sonde",
                 path.string(), 1};
  return std::nullopt;
}

} // namespace sonde::record
