//===- SyncReport.cpp - Host syncs as text and JSON -----------------------===//

#include "Verdict/Report/SyncReport.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

size_t SyncReport::countSyncs() const {
  return count_if(findings, std::mem_fn(&Finding::counts));
}

static std::string pluralize(size_t count, StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

void report::printSummary(const SyncReport &report, raw_ostream &os) {
  const SyncCoverage &coverage = report.coverage;
  if (report.numInputs > 0)
    os << "Judged " << pluralize(coverage.numJudgedOps, "op") << ", with "
       << pluralize(coverage.numDeviceValues, "value") << " on the device\n";
  os << pluralize(report.countSyncs(),
                  report.hasBaseline ? "new host sync" : "host sync")
     << " in " << pluralize(report.numInputs, "file");
  size_t numWaived = count_if(
      report.findings, [](const auto &finding) { return finding.sync.waiver; });
  if (numWaived != 0)
    os << ", " << numWaived << " waived";
  if (report.hasBaseline)
    os << ", " << report.findings.size() - report.countSyncs() - numWaived
       << " in the baseline";
  if (report.numFixed != 0)
    os << ", " << report.numFixed << " gone since the baseline";
  if (!report.staleWaivers.empty())
    os << ", " << pluralize(report.staleWaivers.size(), "stale waiver");
  size_t numUnjudged = 0;
  for (const SyncCoverage::Gap &gap : coverage.gaps)
    numUnjudged += gap.numOps;
  if (numUnjudged > 0)
    os << "; " << pluralize(numUnjudged, "op") << " could not be judged";
  if (!report.errors.empty())
    os << "; the check is incomplete, after "
       << pluralize(report.errors.size(), "error");
  os << '\n';
}

static json::Object toJson(const Frame &frame) {
  return json::Object{
      {"file", textOrNull(frame.file)},
      {"line", frame.line ? json::Value(frame.line) : nullptr},
      {"column", frame.column ? json::Value(frame.column) : nullptr},
      {"function", textOrNull(frame.function)}};
}

static json::Object toJson(const HostSync::Remark &remark) {
  json::Object object = toJson(remark.frame);
  object["text"] = toJsonText(remark.text);
  return object;
}

static json::Object toJson(const Waiver &waiver) {
  json::Object object = toJson(waiver.frame);
  object["reason"] = toJsonText(waiver.reason);
  return object;
}

static json::Object toJson(const SyncCoverage::Gap &gap) {
  json::Object object = toJson(gap.frame);
  object["dialect"] = toJsonText(gap.dialect);
  object["op"] = toJsonText(gap.op);
  object["ops"] = gap.numOps;
  object["text"] = toJsonText(gap.getMessage());
  return object;
}

template <typename T>
static json::Value toJson(const std::optional<T> &value) {
  return value ? json::Value(toJson(*value)) : nullptr;
}

template <typename T>
static json::Array toJson(const std::vector<T> &values) {
  json::Array array;
  for (const T &value : values)
    array.push_back(toJson(value));
  return array;
}

static json::Object toJson(const SyncReport::Finding &finding) {
  const HostSync &sync = finding.sync;
  json::Object object = toJson(sync.frame);
  object["kind"] = stringifySyncKind(sync.kind);
  object["op"] = toJsonText(sync.op);
  object["call"] = textOrNull(sync.call);
  object["type"] = textOrNull(sync.type);
  object["description"] = textOrNull(sync.description);
  object["frames"] = toJson(sync.frames);
  object["in_loop"] = sync.loop.has_value();
  object["input"] = toJsonText(finding.input);
  object["function"] = textOrNull(sync.function);
  object["trace_line"] = toJson(sync.traceLine);
  object["callers"] = toJson(sync.callers);
  object["producer"] = toJson(sync.producer);
  object["origin"] = toJson(sync.origin);
  object["feeds"] = toJson(sync.feeds);
  object["loop"] = toJson(sync.loop);
  object["message"] = toJsonText(sync.getMessage());
  object["hint"] = toJsonText(sync.hint);
  object["count"] = sync.run ? json::Value(sync.run->count) : nullptr;
  object["each_step"] =
      sync.run ? json::Value(sync.run->isAtEachStep) : nullptr;
  object["assumed"] = sync.run && sync.run->isAssumed;
  if (sync.waiver)
    object["reason"] = toJsonText(*sync.waiver);
  return object;
}

void report::printJson(const SyncReport &report, raw_ostream &os) {
  using Finding = SyncReport::Finding;
  json::OStream json(os, /*IndentSize=*/2);
  auto list = [&](StringRef key, function_ref<bool(const Finding &)> belongs) {
    json.attributeArray(key, [&] {
      for (const Finding &finding : make_filter_range(report.findings, belongs))
        json.value(toJson(finding));
    });
  };
  json.object([&] {
    json.attribute("device_values", report.coverage.numDeviceValues);
    json.attribute("errors", toJson(report.errors));
    json.attribute("format_version", 1);
    list("in_baseline",
         [](const Finding &finding) { return finding.isInBaseline; });
    json.attribute("judged_ops", report.coverage.numJudgedOps);
    json.attribute("not_judged", toJson(report.coverage.gaps));
    json.attribute("stale_waivers", toJson(report.staleWaivers));
    list("syncs", [](const Finding &finding) { return finding.counts(); });
    list("waived", [](const Finding &finding) {
      return finding.sync.waiver.has_value();
    });
  });
  os << '\n';
}
