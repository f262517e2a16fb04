//===- SyncHtml.cpp - Host syncs as one page ------------------------------===//

#include "Verdict/Report/SyncOverview.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

static constexpr StringLiteral kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Host syncs</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70em; margin: 2em auto; padding: 0 1em }
h3 { font-size: 1em; margin: 1.2em 0 0 }
pre { margin: 0.3em 0; padding: 0.4em; background: #8882; overflow-x: auto }
details { margin-left: 1.5em } summary { cursor: pointer }
</style>
<h1>Host syncs</h1>
)";

static void printElement(StringRef tag, const Twine &text, raw_ostream &os) {
  os << '<' << tag << '>';
  printHTMLEscaped(*toJsonText(text.str()).getAsString(), os);
  os << "</" << tag << ">\n";
}

static void printWait(const SyncGroup::Wait &wait, SourceLines &sources,
                      raw_ostream &os) {
  const HostSync &sync = *wait.first;
  const Frame *library = sync.getLibraryFrame();
  os << "<details>";
  printElement("summary",
               Twine(wait.count) + " \u00d7 " + sync.getMessage() +
                   (library ? ", at " + describeBriefly(*library) : ""),
               os);
  printElement("p", "Hint: " + sync.hint, os);
  std::string stack;
  for (const Frame &frame : sync.frames)
    stack += (describeBriefly(frame) + " " + frame.function + "\n    " +
              sources.get(frame.file, frame.line).trim() + "\n")
                 .str();
  printElement("pre", stack, os);
  os << "</details>\n";
}

void report::printHtml(const SyncReport &report, SourceLines &sources,
                       raw_ostream &os) {
  std::string summary;
  raw_string_ostream summaryStream(summary);
  printSummary(report, summaryStream);
  os << kHead;
  printElement("pre", summary, os);
  for (const HostSync::Remark &error : report.errors)
    printElement("p", "Error: " + error.text, os);
  for (const SyncCoverage::Gap &gap : report.coverage.gaps)
    printElement("p", "Not judged: " + gap.getMessage(), os);
  for (const Waiver &waiver : report.staleWaivers)
    printElement("p",
                 "Stale waiver at " + describeBriefly(waiver.frame) + ": " +
                     waiver.reason,
                 os);

  StringRef title;
  for (const SyncGroup &group : groupSyncs(report)) {
    if (std::exchange(title, group.getTitle()) != group.getTitle())
      printElement("h2", title, os);
    const Frame &frame = group.getFirst().frame;
    printElement("h3", Twine(group.count) + " \u00d7 " + describeBriefly(frame),
                 os);
    printElement("pre", sources.get(frame.file, frame.line).trim(), os);
    for (const SyncGroup::Wait &wait : group.waits)
      printWait(wait, sources, os);
  }
  os << "</html>\n";
}
