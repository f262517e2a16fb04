//===- RunHtml.cpp - A run's report as one page ---------------------------===//

#include "Support/JsonText.h"
#include "Verdict/Report/Page.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

static json::Value describeRow(const record::Run &run,
                               const RunReport::LastSeen &last,
                               SourceLines &sources) {
  const record::RecordedProbe &probe = run.probes[last.probe];
  json::Object row = describePageRow(probe, sources);
  if (probe.modulePath)
    row["module"] = toJsonText(*probe.modulePath);
  if (probe.isBackward)
    row["backward"] = true;
  row["hits"] = probe.totals.hits;
  if (probe.header)
    row["header"] = toJsonText(*probe.header);
  if (const auto &range = probe.totals.extent.range)
    row["range"] = json::Array{range->first, range->second};
  if (is_contained(run.builtins, "time"))
    row["ms"] = static_cast<double>(probe.totals.ownNanoseconds) / 1e6;
  const std::optional<record::FirstNan> &nan = run.firstNan;
  if (nan && nan->site.probe == last.probe)
    row["mark"] = "first NaN";
  else if (nan && nan->cause && nan->cause->probe == last.probe)
    row["mark"] = "cause";
  if (probe.totals.extent.sawNan)
    row["nan"] = true;
  return row;
}

static json::Value describeSeries(const ModuleHistory::Key &key,
                                  const ModuleHistory::Points &points) {
  const auto &[path, isBackward, typeName] = key;
  json::Array list;
  for (const auto &[step, point] : points)
    list.push_back(
        json::Array{step, point.largest, point.hasNan, point.hasInfinity});
  return json::Object{
      {"module", toJsonText(path)},
      {"backward", isBackward},
      {"dtype", toJsonText(typeName)},
      {"limit", record::ElementType::get(typeName).getLargest()},
      {"points", std::move(list)}};
}

void report::printHtml(const RunReport &report, raw_ostream &os) {
  std::string finding;
  raw_string_ostream findingStream(finding);
  printFinding(report, findingStream);
  SourceLines sources;
  auto addRanks = [&](json::OStream &json) {
    for (const RunReport::Part &part : report.parts) {
      const record::Run &run = part.run;
      // An op is one row: its post probe, or else its pre probe.
      bool hasPost = any_of(run.probes, std::mem_fn(&plan::ProbeInfo::isPost));
      json.object([&] {
        json.attribute("rank", run.rank.index);
        json.attribute("isFirst", &part == report.findFirstNan());
        json.attributeArray("series", [&] {
          for (const auto &[key, points] : part.history.series)
            json.value(describeSeries(key, points));
        });
        json.attributeArray("rows", [&] {
          for (const RunReport::LastSeen &last : part.hitProbes)
            if (run.probes[last.probe].isPost == hasPost ||
                (run.firstNan && run.firstNan->site.probe == last.probe))
              json.value(describeRow(run, last, sources));
        });
      });
    }
  };
  printPage("run", finding, addRanks, os);
}
