//===- Collect.cpp - The collect command ----------------------------------===//

#include "Commands/Collect.h"
#include "Record/ArrayFile.h"
#include "Record/FolderClaim.h"
#include "Support/TextFile.h"
#include "Verdict/Blame/TableRun.h"
#include "Verdict/Report/RunReport.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace sonde;
using namespace sonde::report;
using namespace sonde::commands;
using record::Error;
using record::Status;

static Status readManifest(const std::string &path,
                           record::StoredManifest &manifest) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return Error{file.getError().message()};
  std::optional<llvm::StringRef> text = decodeText((*file)->getBuffer());
  if (!text)
    return Error{kNotUtf8};
  return record::parseManifest(*text, manifest);
}

/// Of all the results it takes the one called `table`, or an archive's last.
static Status readTable(const std::string &path, record::TableReader &reader,
                        std::filesystem::path &holder) {
  record::ArrayFile file;
  SONDE_RETURN_IF_FAILED(file.open(path));
  auto named = llvm::find_if(
      file.entries, [](const auto &entry) { return entry.name == "table"; });
  if (named != file.entries.end())
    file.entries = {*named};
  if (file.entries.empty() || (!file.isOrdered && file.entries.size() > 1))
    return Error{"it holds " + std::to_string(file.entries.size()) + " arrays"};
  holder = file.entries.back().path;
  record::Array array;
  SONDE_RETURN_IF_FAILED(file.entries.back().read(array));
  return reader.open(array);
}

static Status collect(const CollectOptions &options, RunReport &report) {
  if (options.folder.empty())
    return Error{"-o needs a folder"};
  record::StoredManifest manifest;
  if (Status status = readManifest(options.manifest, manifest); failed(status))
    return Error{"cannot read the manifest '" + options.manifest +
                 "': " + status.getMessage()};
  record::TableReader reader(manifest);
  std::filesystem::path tableFile;
  if (Status status = readTable(options.table, reader, tableFile);
      failed(status))
    return Error{"cannot read the table '" + options.table +
                 "': " + status.getMessage()};

  record::FolderClaim claim;
  SONDE_RETURN_IF_FAILED(
      claim.take(options.folder, {options.manifest, tableFile}));
  SONDE_RETURN_IF_FAILED(
      blame::writeRun(reader, options.folder, claim.getLaunch()));
  return report.read(record::Rank::get().getPart(options.folder));
}

ExitStatus commands::runCollect(const CollectOptions &options,
                                llvm::raw_ostream &out,
                                llvm::raw_ostream &err) {
  RunReport report;
  if (Status status = collect(options, report); failed(status))
    return fail(status.getError(), err);
  printFinding(report, out);
  out << "wrote " << printable(options.folder) << '\n';
  return report.hasNan() ? ExitStatus::Finding : ExitStatus::Clean;
}
