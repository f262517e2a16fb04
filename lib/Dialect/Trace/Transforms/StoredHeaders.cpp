//===- StoredHeaders.cpp - Reads the headers of a run folder --------------===//

#include "Dialect/Trace/Transforms/StoredHeaders.h"
#include "Support/RunFormat.h"
#include "Support/TextFile.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
namespace json = llvm::json;

namespace {
class HeaderReader {
public:
  HeaderReader(StringRef folder, MLIRContext *context)
      : folder(folder), context(context) {}

  LogicalResult read();

  std::vector<StoredProbe> probes;

private:
  /// It returns false after it has reported a fault to the path.
  using LineReader = function_ref<bool(const json::Value &, json::Path)>;

  std::string getPath(StringRef name) const {
    return (folder + "/" + name).str();
  }
  InFlightDiagnostic emitErrorIn(StringRef name, unsigned line) const {
    return emitError(FileLineColLoc::get(context, getPath(name), line, 1));
  }
  LogicalResult readManifest();
  LogicalResult readLines(StringRef name, LineReader readLine);
  bool readProbe(const json::Value &line, json::Path path);
  bool readHit(const json::Value &line, json::Path path);

  StringRef folder;
  MLIRContext *context;
  bool isComplete = false;
  json::Object lineCounts;
};
} // namespace

LogicalResult HeaderReader::readManifest() {
  std::unique_ptr<llvm::MemoryBuffer> file =
      openSourceFile(getPath(run_format::kManifestFile), /*root=*/"");
  if (!file)
    return emitError(UnknownLoc::get(context))
           << "'" << folder << "' is not a run folder: "
           << (llvm::sys::fs::exists(folder) ? "it has no run.json"
                                             : "it does not exist");
  std::optional<json::Value> parsed = llvm::expectedToOptional(
      json::parse(decodeText(file->getBuffer()).value_or("")));
  const json::Object *manifest = parsed ? parsed->getAsObject() : nullptr;
  if (!manifest || manifest->getString("format") != run_format::kName ||
      !manifest->getInteger("format_version"))
    return emitErrorIn(run_format::kManifestFile, 1)
           << "this is not the manifest of a Sonde run";
  int64_t version = manifest->getInteger("format_version").value_or(0);
  if (version > run_format::kVersion)
    return emitErrorIn(run_format::kManifestFile, 1)
           << "the run has format version " << version
           << ", but this Sonde reads up to version " << run_format::kVersion
           << "; upgrade Sonde";

  isComplete = manifest->getBoolean("complete") == true;
  if (const json::Object *counts = manifest->getObject("lines"))
    lineCounts = *counts;
  return success();
}

LogicalResult HeaderReader::readLines(StringRef name, LineReader readLine) {
  if (!isComplete && !llvm::sys::fs::exists(getPath(name)))
    return success();
  std::unique_ptr<llvm::MemoryBuffer> file =
      openFile(getPath(name), "run's file", context);
  if (!file)
    return failure();

  StringRef text = file->getBuffer();
  int64_t count = 0;
  unsigned number = 0;
  for (StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    std::optional<json::Value> value =
        llvm::expectedToOptional(json::parse(decodeText(line).value_or("")));
    // A program that dies may leave half a line.
    if (!value && !isComplete && line.end() == text.end())
      break;
    json::Path::Root root;
    if (!readLine(value.value_or(nullptr), root))
      return emitErrorIn(name, number) << toString(root.getError());
    ++count;
  }
  if (isComplete && lineCounts.getInteger(name) != count)
    return emitErrorIn(name, 1)
           << "the file has " << count
           << " lines, which is not what run.json says; is it cut short?";
  return success();
}

bool HeaderReader::readProbe(const json::Value &line, json::Path path) {
  StoredProbe &probe = probes.emplace_back();
  json::ObjectMapper keys(line, path);
  if (!keys || !keys.map("name", probe.name) || !keys.map("op", probe.op) ||
      !keys.map("file", probe.file) || !keys.map("line", probe.line) ||
      !keys.map("module", probe.module))
    return false;
  const json::Array *values = line.getAsObject()->getArray("values");
  if (!values) {
    path.report("expected 'values' to be a list");
    return false;
  }
  return llvm::all_of(*values, [&](const json::Value &value) {
    json::ObjectMapper valueKeys(value, path);
    return valueKeys && valueKeys.map("type", probe.valueTypes.emplace_back());
  });
}

bool HeaderReader::readHit(const json::Value &line, json::Path path) {
  uint64_t id = 0, number = 0;
  std::optional<std::string> header;
  json::ObjectMapper keys(line, path);
  if (!keys || !keys.map("probe", id) || !keys.map("hit", number) ||
      !keys.map("header", header))
    return false;
  if (id >= probes.size()) {
    path.report("expected 'probe' to be the id of a probe");
    return false;
  }
  // Threads can record their hits out of order.
  if (header && number >= probes[id].headerHit) {
    probes[id].headerHit = number;
    probes[id].header = std::move(header);
  }
  return true;
}

LogicalResult HeaderReader::read() {
  auto addProbe = [&](const json::Value &line, json::Path path) {
    return readProbe(line, path);
  };
  auto addHit = [&](const json::Value &line, json::Path path) {
    return readHit(line, path);
  };
  if (failed(readManifest()) ||
      failed(readLines(run_format::kProbesFile, addProbe)) ||
      failed(readLines(run_format::kHitsFile, addHit)))
    return failure();
  if (!isComplete)
    emitWarning(UnknownLoc::get(context))
        << "the run in '" << folder
        << "' is incomplete, so headers may be missing or early";
  return success();
}

FailureOr<std::vector<StoredProbe>>
trace::readStoredHeaders(StringRef folder, MLIRContext *context) {
  HeaderReader reader(folder, context);
  if (failed(reader.read()))
    return failure();
  return std::move(reader.probes);
}
