//===- RunJson.cpp - A run's report as JSON, and as a timeline ------------===//

#include "Support/JsonText.h"
#include "Verdict/Report/RunReport.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;
using record::Site;

json::Object report::describeProbe(const record::Run &run, size_t id) {
  const plan::ProbeInfo &probe = run.probes[id];
  return json::Object{
      {"probe", toJsonText(probe.name)},
      {"op", toJsonText(probe.op)},
      {"file", textOrNull(probe.file)},
      {"line", probe.line > 0 ? json::Value(probe.line) : nullptr},
      {"module", probe.modulePath ? toJsonText(*probe.modulePath) : nullptr},
      {"phase", probe.isBackward ? "backward" : "forward"},
      {"rank", run.rank.index}};
}

static json::Object describeSite(const record::Run &run, const Site &site,
                                 SourceLines &sources) {
  const plan::ProbeInfo &probe = run.probes[site.probe];
  json::Object object = describeProbe(run, site.probe);
  object["origin"] = std::string(record::kOriginNames[site.origin]);
  // The op that read an input is not to blame for it.
  if (site.origin == Site::Input) {
    object["op"] = "input";
    object["read_by"] = toJsonText(probe.op);
  }
  object["value"] = textOrNull(getValueName(run, site));
  object["code"] = textOrNull(getCode(probe, sources));
  object["trace_file"] = textOrNull(probe.traceFile);
  object["trace_line"] =
      probe.traceLine > 0 ? json::Value(probe.traceLine) : nullptr;
  object["hit"] = site.hit;
  object["step"] = site.step;
  object["iteration"] = probe.isInLoop ? json::Value(site.hit - 1) : nullptr;
  object["shard"] = site.shard;
  object["library_file"] = textOrNull(probe.libraryFile);
  object["library_line"] =
      probe.libraryLine > 0 ? json::Value(probe.libraryLine) : nullptr;
  object["count"] = site.count > 0 ? json::Value(site.count) : nullptr;
  object["shape"] = site.shape;
  object["index"] = site.count > 0 && site.index.size() == site.shape.size()
                        ? json::Value(site.index)
                        : nullptr;
  return object;
}

static json::Value describeNan(const record::Run &run, SourceLines &sources) {
  if (!run.firstNan)
    return nullptr;
  json::Object object = describeSite(run, run.firstNan->site, sources);
  object["arrived"] = run.firstNan->hasArrived;
  object["infinite"] = run.firstNan->isInfinite;
  object["reached"] = textOrNull(run.firstNan->reached);
  object["cause"] = nullptr;
  if (run.firstNan->cause)
    object["cause"] = describeSite(run, *run.firstNan->cause, sources);
  return object;
}

static json::Value describeRank(const record::Run &run, SourceLines &sources) {
  json::Object object{
      {"rank", run.rank.index}, {"complete", run.isComplete},
      {"steps", run.numSteps},  {"first_nan", describeNan(run, sources)},
      {"last_probe", nullptr},  {"dumps", nullptr}};
  json::Array gaps;
  for (const std::string &gap : run.gaps)
    gaps.push_back(toJsonText(gap));
  object["not_judged"] = std::move(gaps);
  if (run.lastHit) {
    json::Object last = describeProbe(run, run.lastHit->probe);
    last["hit"] = run.lastHit->number;
    object["last_probe"] = std::move(last);
  }
  if (run.dumps)
    object["dumps"] = json::Object{{"files", run.dumps->files},
                                   {"bytes", run.dumps->bytes},
                                   {"over_budget", run.dumps->overBudget},
                                   {"filtered", run.dumps->filtered},
                                   {"unsupported", run.dumps->unsupported}};
  return object;
}

static json::Value describeValue(const plan::ProbeInfo &probe,
                                 const record::Observation &seen) {
  json::Object object{{"value", textOrNull(probe.values[seen.value].variable)},
                      {"dtype", toJsonText(seen.type->name)},
                      {"shape", seen.shape},
                      {"dump", textOrNull(seen.file)}};
  if (!seen.summary)
    return object;
  const record::Summary &summary = *seen.summary;
  object["nan"] = summary.nans;
  object["inf"] = summary.infinities;
  object["zero"] = summary.zeros;
  object["hash"] = summary.hashKind == record::Summary::NoHash
                       ? json::Value(nullptr)
                       : record::formatHash(summary.hash);
  for (auto [key, number] : {std::pair("min", summary.min),
                             {"max", summary.max},
                             {"mean", summary.mean},
                             {"std", summary.deviation}})
    object[key] = summary.countFinite() > 0 && std::isfinite(number)
                      ? json::Value(number)
                      : nullptr;
  return object;
}

static json::Value describeHitProbe(const record::Run &run,
                                    const RunReport::LastSeen &last) {
  const record::RecordedProbe &probe = run.probes[last.probe];
  json::Object object = describeProbe(run, last.probe);
  if (probe.traceLine > 0)
    object["trace_line"] = probe.traceLine;
  object["hits"] = probe.totals.hits;
  object["header"] = probe.header ? toJsonText(*probe.header) : nullptr;
  if (probe.isPost && is_contained(run.builtins, "time")) {
    object["seconds"] = static_cast<double>(probe.totals.nanoseconds) / 1e9;
    object["own_seconds"] =
        static_cast<double>(probe.totals.ownNanoseconds) / 1e9;
  }
  json::Array values;
  for (const record::Observation &seen : last.observations)
    values.push_back(describeValue(probe, seen));
  object["values"] = std::move(values);
  return object;
}

static void printRemarks(const RunReport &report, SourceLines &sources,
                         json::OStream &json) {
  json::Value infinity = nullptr;
  json.attributeArray("discarded_nans", [&] {
    for (const RunReport::Part &part : report.parts) {
      const record::Remarks &remarks = part.run.remarks;
      for (const Site &site : remarks.discarded)
        json.value(describeSite(part.run, site, sources));
      if (remarks.infinity && infinity == nullptr)
        infinity = describeSite(part.run, *remarks.infinity, sources);
    }
  });
  json.attributeArray("undecided_nans", [&] {
    for (const RunReport::Part &part : report.parts)
      for (const Site &site : part.run.remarks.undecided)
        json.value(describeSite(part.run, site, sources));
  });
  json.attribute("first_infinity", infinity);
  json.attribute("vanished_nan",
                 any_of(report.parts, [](const RunReport::Part &part) {
                   return part.run.remarks.hasVanishedNan;
                 }));
}

void report::printJson(const RunReport &report, raw_ostream &os) {
  SourceLines sources;
  json::OStream json(os);
  json.object([&] {
    const RunReport::Part *first = report.findFirstNan();
    json.attribute("format_version", 1);
    json.attribute("first_nan",
                   first ? describeNan(first->run, sources) : nullptr);
    printRemarks(report, sources, json);
    json.attribute("complete", report.isComplete());
    json.attributeArray("builtins", [&] {
      for (const std::string &builtin : report.parts.front().run.builtins)
        json.value(toJsonText(builtin));
    });
    json.attributeArray("ranks", [&] {
      for (const RunReport::Part &part : report.parts)
        json.value(describeRank(part.run, sources));
    });
    json.attribute("missing_ranks", report.getMissingRanks());
    json.attributeArray("probes", [&] {
      for (const RunReport::Part &part : report.parts)
        for (const RunReport::LastSeen &last : part.hitProbes)
          json.value(describeHitProbe(part.run, last));
    });
  });
  os << '\n';
}

/// This is Chrome's trace event format, which counts microseconds.
record::Status report::printPerfetto(const RunReport &report, raw_ostream &os) {
  if (!report.has("time"))
    return record::Error{"the run has no times; record it with the time probe"};
  record::Status status = record::Status::success();
  json::OStream json(os);
  auto printPart = [&](const record::Run &run) {
    json.value(json::Object{
        {"ph", "M"},
        {"name", "process_name"},
        {"pid", run.rank.index},
        {"args",
         json::Object{{"name", "rank " + std::to_string(run.rank.index)}}}});
    record::Run again;
    return record::readRun(run.folder, again, [&](const record::Hit &hit) {
      if (!hit.timing)
        return;
      json::Object arguments = describeProbe(again, hit.probe);
      arguments["hit"] = hit.number;
      json.value(
          json::Object{{"ph", "X"},
                       {"name", toJsonText(again.probes[hit.probe].op)},
                       {"ts", static_cast<double>(hit.timing->start) / 1e3},
                       {"dur", static_cast<double>(hit.timing->duration) / 1e3},
                       {"pid", run.rank.index},
                       {"tid", hit.timing->thread},
                       {"args", std::move(arguments)}});
    });
  };
  json.object([&] {
    json.attributeArray("traceEvents", [&] {
      for (const RunReport::Part &part : report.parts)
        if (succeeded(status))
          status = printPart(part.run);
    });
  });
  os << '\n';
  return status;
}
