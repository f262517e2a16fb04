//===- Collect.cpp - The collect command ----------------------------------===//

#include "Commands/Collect.h"
#include "Record/ArrayFile.h"
#include "Record/FolderClaim.h"
#include "Report/RunReport.h"
#include "Support/TextFile.h"
#include "Verdict/Blame/TableRun.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace sonde;
using record::Error;
using record::Status;
namespace table = record::table;

static Status parseManifest(llvm::StringRef bytes, table::Manifest &manifest) {
  std::optional<llvm::StringRef> text = decodeText(bytes);
  return text ? manifest.parse(text->str()) : Error{kNotUtf8};
}

static Status readManifest(const std::string &path, table::Manifest &manifest) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  Status status = file ? parseManifest((*file)->getBuffer(), manifest)
                       : Error{file.getError().message()};
  return status ? Error{"cannot read the manifest '" + path +
                        "': " + status->message}
                : Status();
}

/// Of all the results it takes the one called `table`, or an archive's last.
static Status readTable(const std::string &path, table::Reader &reader,
                        std::filesystem::path &holder) {
  record::ArrayFile file;
  record::Array array;
  Status status = file.open(path);
  auto named = llvm::find_if(
      file.entries, [](const auto &entry) { return entry.name == "table"; });
  if (named != file.entries.end())
    file.entries = {*named};
  if (!status &&
      (file.entries.empty() || (!file.isOrdered && file.entries.size() > 1)))
    status =
        Error{"it holds " + std::to_string(file.entries.size()) + " arrays"};
  if (status || (status = file.entries.back().read(array)) ||
      (status = reader.open(array)))
    return Error{"cannot read the table '" + path + "': " + status->message};
  holder = file.entries.back().path;
  return std::nullopt;
}

ExitStatus sonde::runCollect(const CollectOptions &options,
                             llvm::raw_ostream &out, llvm::raw_ostream &err) {
  table::Manifest manifest;
  table::Reader reader(manifest);
  RunReport report;
  record::FolderClaim claim;
  std::filesystem::path tableFile;
  Status status = options.folder.empty()
                      ? Error{"-o needs a folder"}
                      : readManifest(options.manifest, manifest);
  if (status || (status = readTable(options.table, reader, tableFile)) ||
      (status = claim.take(options.folder, {options.manifest, tableFile})) ||
      (status = blame::writeRun(reader, options.folder, claim.getLaunch())) ||
      (status = report.read(record::Rank::get().getPart(options.folder))))
    return fail(*status, err);
  printFinding(report, out);
  out << "wrote " << printable(options.folder) << '\n';
  return report.hasNan() ? ExitStatus::Finding : ExitStatus::Clean;
}
