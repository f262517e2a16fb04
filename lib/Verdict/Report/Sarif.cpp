//===- Sarif.cpp - Host syncs as SARIF 2.1.0 ------------------------------===//

#include "Verdict/Report/SyncReport.h"
#include "sonde/Version.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;
using json::Array;
using json::Object;

static constexpr StringLiteral kStaleWaiverRule = "stale-waiver";

static std::string toUri(StringRef path) {
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (char c : path) {
    if (isAlnum(c) || StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += "%" + utohexstr(static_cast<uint8_t>(c), /*LowerCase=*/false, 2);
  }
  return uri;
}

static Object toMessage(StringRef text) {
  // In SARIF, brackets make links and braces make placeholders.
  std::string escaped;
  for (char c : text) {
    if (StringRef("[]\\").contains(c))
      escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return Object{{"text", toJsonText(escaped)}};
}

static Object toLocation(const Frame &frame, StringRef fallbackFile = "") {
  Object location;
  StringRef file = frame.file.empty() ? fallbackFile : frame.file;
  if (file.empty())
    return location;
  Object physical{{"artifactLocation", Object{{"uri", toUri(file)}}}};
  if (frame.line != 0)
    physical["region"] = Object{{"startLine", frame.line},
                                {"startColumn", std::max(frame.column, 1U)}};
  location["physicalLocation"] = std::move(physical);
  if (!frame.function.empty())
    location["logicalLocations"] = Array{
        Object{{"name", toJsonText(frame.function)}, {"kind", "function"}}};
  return location;
}

static Object toResult(const SyncReport &report,
                       const SyncReport::Finding &finding) {
  const HostSync &sync = finding.sync;
  Array related, frames;
  for (const auto *remark :
       {&sync.producer, &sync.origin, &sync.feeds, &sync.loop}) {
    // GitHub rejects a whole file for one location that has no file.
    if (!*remark || (*remark)->frame.file.empty())
      continue;
    Object location = toLocation((*remark)->frame);
    location["id"] = related.size();
    location["message"] = toMessage((*remark)->text);
    related.push_back(std::move(location));
  }
  for (const Frame &frame : sync.frames)
    if (!frame.file.empty())
      frames.push_back(Object{{"location", toLocation(frame)}});

  bool isError = report.level == SyncLevel::Error && finding.counts();
  Object result{
      {"ruleId", stringifySyncKind(sync.kind)},
      {"level", isError ? "error" : "warning"},
      {"message", toMessage(sync.getMessage() + ". Hint: " + sync.hint + ".")},
      {"locations", Array{toLocation(sync.frame, finding.input)}},
      {"relatedLocations", std::move(related)},
      {"stacks", Array{Object{{"frames", std::move(frames)}}}}};
  if (report.hasBaseline)
    result["baselineState"] = finding.counts() ? "new" : "unchanged";
  return result;
}

static Object toRule(StringRef id, StringRef title, StringRef description,
                     StringRef help) {
  return Object{{"id", id},
                {"shortDescription", toMessage(title)},
                {"fullDescription", toMessage(description)},
                {"help", toMessage(help)}};
}

static Array getRules() {
  Array rules;
  for (uint32_t i = 0; i <= trace::getMaxEnumValForSyncKind(); ++i) {
    StringRef name = stringifySyncKind(trace::SyncKind(i));
    rules.push_back(toRule(
        name, ("The host waits for the device: " + name).str(),
        "The host stops here until the accelerator has done all its work, and "
        "the accelerator then idles until the host gives it more.",
        "Each result has a hint. If the wait is intended, add the comment "
        "'sonde: allow(REASON)' to its line."));
  }
  rules.push_back(toRule(kStaleWaiverRule, "No sync needs this waiver",
                         "The waiver accepts a sync that is no longer there.",
                         "Delete the waiver."));
  return rules;
}

static Object toResult(const SyncReport &report, const Waiver &stale) {
  Object result{{"ruleId", kStaleWaiverRule},
                {"level", "warning"},
                {"message", toMessage("stale waiver: " + stale.reason)},
                {"locations", Array{toLocation(stale.frame, "-")}}};
  if (report.hasBaseline)
    result["baselineState"] = "new";
  return result;
}

static Object toInvocation(const SyncReport &report) {
  Array notifications;
  for (const HostSync::Remark &error : report.errors)
    notifications.push_back(
        Object{{"level", "error"},
               {"message", toMessage(error.text)},
               {"locations", Array{toLocation(error.frame, "-")}}});
  for (const SyncCoverage::Gap &gap : report.coverage.gaps)
    notifications.push_back(Object{
        {"level", report.level == SyncLevel::Error ? "error" : "warning"},
        {"message", toMessage(gap.getMessage())},
        {"locations", Array{toLocation(gap.frame, "-")}}});
  return Object{{"executionSuccessful", report.isComplete()},
                {"toolExecutionNotifications", std::move(notifications)}};
}

/// Only one result is in memory at a time: as a tree, each takes 100 KB.
static void printRun(const SyncReport &report, json::OStream &json) {
  json.attribute("invocations", Array{toInvocation(report)});
  json.attributeArray("results", [&] {
    // GitHub ignores suppressions, and would show a waived sync as open.
    for (const SyncReport::Finding &finding : report.findings)
      if (!finding.sync.waiver)
        json.value(toResult(report, finding));
    for (const Waiver &waiver : report.staleWaivers)
      json.value(toResult(report, waiver));
  });
  Object driver{
      {"name", "sonde"}, {"version", SONDE_VERSION}, {"rules", getRules()}};
  json.attribute("tool", Object{{"driver", std::move(driver)}});
}

void report::printSarif(const SyncReport &report, raw_ostream &os) {
  json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json.attributeArray("runs",
                        [&] { json.object([&] { printRun(report, json); }); });
    json.attribute("version", "2.1.0");
  });
  os << '\n';
}
