//===- RunJson.cpp - The JSON of what a run records -----------------------===//

#include "Record/RunJson.h"
#include "Record/RunFolder.h"

#include <array>
#include <fstream>

namespace fs = std::filesystem;

namespace sonde::record {

template <typename T>
static void setUnlessEmpty(Json &json, const char *key, const T &field) {
  if (field == T())
    return;
  if constexpr (std::is_enum_v<T>)
    json[key] = getNames(field)[static_cast<size_t>(field)];
  else
    json[key] = field;
}

template <typename T>
static void setUnlessEmpty(Json &json, const char *key,
                           const std::optional<T> &field) {
  if (field)
    json[key] = *field;
}

template <typename T>
static void getIfPresent(const Json &json, const char *key,
                         std::optional<T> &field) {
  if (auto entry = json.find(key); entry != json.end() && !entry->is_null())
    field = entry->get<T>();
}

template <typename T>
static void getIfPresent(const Json &json, const char *key, T &field) {
  auto entry = json.find(key);
  if (entry == json.end() || entry->is_null())
    return;
  if constexpr (std::is_enum_v<T>) {
    auto names = getNames(field);
    for (size_t index = 0; index < names.size(); ++index)
      if (entry->get<std::string>() == names[index])
        field = static_cast<T>(index);
  } else {
    entry->get_to(field);
  }
}

Json toJson(const plan::ProbeInfo &probe) {
  Json json = {{"name", probe.name},
               {"op", probe.op},
               {"phase", probe.isPost ? "post" : "pre"},
               {"file", probe.file},
               {"line", probe.line},
               {"column", probe.column},
               {"results", probe.numResults},
               {"values", Json::array()}};
  for (const plan::ValueInfo &value : probe.values) {
    Json &entry = json["values"].emplace_back(Json{{"type", value.type}});
    plan::forEachValueDetail(value, [&](const char *key, const auto &field) {
      setUnlessEmpty(entry, key, field);
    });
  }
  plan::forEachProbeDetail(probe, [&](const char *key, const auto &field) {
    setUnlessEmpty(json, key, field);
  });
  return json;
}

void fromJson(const Json &json, plan::ProbeInfo &probe) {
  json.at("name").get_to(probe.name);
  json.at("op").get_to(probe.op);
  probe.isPost = json.at("phase") == "post";
  json.at("file").get_to(probe.file);
  json.at("line").get_to(probe.line);
  json.at("column").get_to(probe.column);
  json.at("results").get_to(probe.numResults);
  for (const Json &entry : json.at("values")) {
    plan::ValueInfo &value = probe.values.emplace_back();
    entry.at("type").get_to(value.type);
    plan::forEachValueDetail(value, [&](const char *key, auto &field) {
      getIfPresent(entry, key, field);
    });
  }
  plan::forEachProbeDetail(probe, [&](const char *key, auto &field) {
    getIfPresent(json, key, field);
  });
}

static Json toJson(const Summary &summary) {
  Json json = {{"elements", summary.elements},
               {"nan", summary.nans},
               {"inf", summary.infinities},
               {"zero", summary.zeros}};
  if (summary.hashKind != Summary::NoHash)
    json["hash"] = formatHash(summary.hash);
  setUnlessEmpty(json, "checksum", summary.hashKind == Summary::Checksum);
  if (summary.countFinite() > 0)
    json.update({{"min", summary.min},
                 {"max", summary.max},
                 {"mean", summary.mean},
                 {"std", summary.deviation}});
  return json;
}

static void fromJson(const Json &json, Summary &summary) {
  json.at("elements").get_to(summary.elements);
  json.at("nan").get_to(summary.nans);
  json.at("inf").get_to(summary.infinities);
  json.at("zero").get_to(summary.zeros);
  if (json.contains("hash")) {
    summary.hash =
        std::strtoull(json["hash"].get<std::string>().c_str(), nullptr, 16);
    summary.hashKind =
        json.value("checksum", false) ? Summary::Checksum : Summary::Xxh3;
  }
  getIfPresent(json, "min", summary.min);
  getIfPresent(json, "max", summary.max);
  getIfPresent(json, "mean", summary.mean);
  getIfPresent(json, "std", summary.deviation);
}

Json toJson(const Hit &hit) {
  Json json = {{"probe", hit.probe}, {"hit", hit.number}};
  setUnlessEmpty(json, "step", hit.step);
  setUnlessEmpty(json, "header", hit.header);
  for (const Observation &seen : hit.observations) {
    Json &entry = json["values"].emplace_back(Json{{"value", seen.value},
                                                   {"dtype", seen.type->name},
                                                   {"shape", seen.shape}});
    if (seen.summary)
      entry["stats"] = toJson(*seen.summary);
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
  getIfPresent(json, "step", hit.step);
  if (json.contains("header"))
    hit.header = json["header"].get<std::string>();
  for (const Json &entry : json.value("values", Json::array())) {
    Observation &seen = hit.observations.emplace_back();
    entry.at("value").get_to(seen.value);
    seen.type = &ElementType::get(entry.at("dtype").get<std::string>());
    entry.at("shape").get_to(seen.shape);
    if (entry.contains("stats"))
      fromJson(entry["stats"], seen.summary.emplace());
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
  Json json = {{"origin", kOriginNames[site.origin]},
               {"probe", site.probe},
               {"value", site.value},
               {"hit", site.hit},
               {"count", site.count},
               {"shape", site.shape},
               {"index", site.index}};
  setUnlessEmpty(json, "step", site.step);
  setUnlessEmpty(json, "shard", site.shard);
  return json;
}

static Site readSite(const Json &json) {
  Site::Origin origin = Site::Op;
  for (Site::Origin other : {Site::Input, Site::Unprobed, Site::OtherRank})
    if (json.at("origin") == kOriginNames[other])
      origin = other;
  Site site{origin,          json.at("probe"), json.at("value"),
            json.at("hit"),  json.at("count"), json.at("shape"),
            json.at("index")};
  getIfPresent(json, "step", site.step);
  getIfPresent(json, "shard", site.shard);
  return site;
}

Json toJson(const FirstNan &nan) {
  Json json = toJson(nan.site);
  json["cause"] = nan.cause ? toJson(*nan.cause) : Json();
  json["time_ns"] = nan.time;
  json["arrived"] = nan.hasArrived;
  setUnlessEmpty(json, "infinite", nan.isInfinite);
  setUnlessEmpty(json, "reached", nan.reached);
  return json;
}

void fromJson(const Json &json, FirstNan &nan) {
  nan = {readSite(json), std::nullopt, json.at("time_ns")};
  if (!json.at("cause").is_null())
    nan.cause = readSite(json["cause"]);
  getIfPresent(json, "arrived", nan.hasArrived);
  getIfPresent(json, "infinite", nan.isInfinite);
  getIfPresent(json, "reached", nan.reached);
}

Json toJson(const Remarks &remarks) {
  Json json = Json::object();
  for (const Site &site : remarks.discarded)
    json["discarded_nans"].push_back(toJson(site));
  for (const Site &site : remarks.undecided)
    json["undecided_nans"].push_back(toJson(site));
  if (remarks.infinity)
    json["infinity"] = toJson(*remarks.infinity);
  setUnlessEmpty(json, "untraced_nan", remarks.hasUntracedNan);
  setUnlessEmpty(json, "vanished_nan", remarks.hasVanishedNan);
  return json;
}

void fromJson(const Json &json, Remarks &remarks) {
  for (const Json &site : json.value("discarded_nans", Json::array()))
    remarks.discarded.push_back(readSite(site));
  for (const Json &site : json.value("undecided_nans", Json::array()))
    remarks.undecided.push_back(readSite(site));
  if (json.contains("infinity"))
    remarks.infinity = readSite(json["infinity"]);
  getIfPresent(json, "untraced_nan", remarks.hasUntracedNan);
  getIfPresent(json, "vanished_nan", remarks.hasVanishedNan);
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

Json toJson(const StepRanges &ranges) {
  Json json = {{"step", ranges.step}, {"modules", Json::array()}};
  for (const ModuleRange &range : ranges.modules) {
    Json &entry =
        json["modules"].emplace_back(Json{{"module_path", range.modulePath},
                                          {"dtype", range.type->name},
                                          {"largest", range.largest}});
    setUnlessEmpty(entry, "backward", range.isBackward);
    setUnlessEmpty(entry, "nan", range.hasNan);
    setUnlessEmpty(entry, "inf", range.hasInfinity);
  }
  return json;
}

void fromJson(const Json &json, StepRanges &ranges) {
  json.at("step").get_to(ranges.step);
  for (const Json &entry : json.at("modules"))
    ranges.modules.push_back(
        {entry.at("module_path"), entry.value("backward", false),
         &ElementType::get(entry.at("dtype").get<std::string>()),
         entry.at("largest"), entry.value("nan", false),
         entry.value("inf", false)});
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
  if (manifest.is_discarded())
    return Error{"the run's manifest is not valid JSON", path.string(), 1};
  if (!manifest.is_object() || manifest["format"] != run_format::kName ||
      !manifest["format_version"].is_number_unsigned())
    return Error{"this is not the manifest of a Sonde run", path.string(), 1};
  if (manifest["format_version"] > run_format::kVersion)
    return Error{"the run has format version " +
                     manifest["format_version"].dump() +
                     ", but this Sonde reads up to version " +
                     std::to_string(run_format::kVersion) + "; upgrade Sonde",
                 path.string(), 1};
  return Status::success();
}

} // namespace sonde::record
