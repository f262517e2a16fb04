//===- RunHtml.cpp - A run's report as one page ---------------------------===//

#include "Report/JsonText.h"
#include "Report/Page.h"

using namespace llvm;
using namespace sonde;

static json::Value describeRow(const record::Run &run,
                               const RunReport::Summary &summary,
                               SourceLines &sources) {
  const record::RecordedProbe &probe = run.probes[summary.probe];
  json::Object row = describePageRow(probe, sources);
  row["hits"] = probe.totals.hits;
  if (probe.header)
    row["header"] = toJsonText(*probe.header);
  if (const auto &range = probe.totals.extent.range)
    row["range"] = json::Array{range->first, range->second};
  if (is_contained(run.builtins, "time"))
    row["ms"] = static_cast<double>(probe.totals.ownNanoseconds) / 1e6;
  const std::optional<record::FirstNan> &nan = run.firstNan;
  if (nan && nan->site.probe == summary.probe)
    row["mark"] = "first NaN";
  else if (nan && nan->cause && nan->cause->probe == summary.probe)
    row["mark"] = "cause";
  if (probe.totals.extent.sawNan)
    row["nan"] = true;
  return row;
}

void sonde::printHtml(const RunReport &report, raw_ostream &os) {
  std::string finding;
  raw_string_ostream findingStream(finding);
  printFinding(report, findingStream);
  SourceLines sources;
  auto addRanks = [&](json::OStream &json) {
    for (const RunReport::Part &part : report.parts) {
      const record::Run &run = part.run;
      // An op is one row: its post probe, or else its pre probe.
      bool hasPost =
          any_of(run.probes, std::mem_fn(&record::ProbeInfo::isPost));
      json.object([&] {
        json.attribute("rank", run.rank.index);
        json.attribute("isFirst", &part == report.findFirstNan());
        json.attributeArray("rows", [&] {
          for (const RunReport::Summary &summary : part.summaries)
            if (run.probes[summary.probe].isPost == hasPost ||
                (run.firstNan && run.firstNan->site.probe == summary.probe))
              json.value(describeRow(run, summary, sources));
        });
      });
    }
  };
  printPage("run", finding, addRanks, os);
}
