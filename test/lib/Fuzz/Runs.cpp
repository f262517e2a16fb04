//===- Runs.cpp - Fuzzes run folders, through reports and a diff ----------===//

#include "Fuzz.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/RunReport.h"

using namespace sonde::report;

bool sonde::fuzz::run(llvm::StringRef input) {
  std::filesystem::path folder = writeFiles(
      input, {"run.json", "probes.jsonl", "hits.jsonl", "totals.jsonl",
              "nan.json", "last_hit", "steps.jsonl", "array.npy"});
  RunReport report;
  if (failed(report.read(folder)))
    return false;
  printText(report, llvm::nulls());
  printHtml(report, llvm::nulls());
  require(!report.has("time") ||
              succeeded(printPerfetto(report, llvm::nulls())),
          "a second read failed");
  std::string json;
  llvm::raw_string_ostream os(json);
  printJson(report, os);
  require(!llvm::errorToBool(llvm::json::parse(json).takeError()),
          "the report is not JSON");

  for (const std::filesystem::path &first : {folder, {SONDE_SAMPLE_RUN}}) {
    diff::Diffs diff;
    if (failed(diff.compute(first, folder, {})))
      continue;
    printText(diff, /*maxRows=*/20, llvm::nulls());
    printJson(diff, llvm::nulls());
    printHtml(diff, llvm::nulls());
  }
  return true;
}
