//===- Bisect.cpp - The bisect command ------------------------------------===//

#include "Commands/Bisect.h"
#include "Commands/LoadProgram.h"
#include "Conversion/Signature.h"
#include "Execution/Entry.h"
#include "Record/Npy.h"
#include "Report/BisectReport.h"
#include "Report/TerminalText.h"
#include "Support/MlirVersions.h"
#include "Support/TextFile.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace sonde;
using bisect::Bisection;
using record::Status;
namespace fs = std::filesystem;

static constexpr const char *kInputs = "inputs", *kSummary = "bisect.json";

static Status save(const fs::path &path,
                   function_ref<void(raw_ostream &)> print) {
  llvm::Error error = writeFile(path.string(), print);
  return error ? record::Error{toString(std::move(error))} : Status();
}

static Status findTools(const BisectOptions &options, bisect::Tools &tools) {
  std::string name =
      options.opt.empty()
          ? fs::path(options.self).replace_filename("sonde-opt").string()
          : options.opt;
  llvm::ErrorOr<std::string> opt = llvm::sys::findProgramByName(name);
  if (!opt || !llvm::sys::fs::can_execute(*opt))
    return record::Error{"cannot find the program '" + name + "'"};
  tools.opt = {*opt};
  for (const std::string &plugin : options.dialectPlugins)
    tools.opt.push_back("--load-dialect-plugin=" + plugin);
  for (const std::string &plugin : options.passPlugins)
    tools.opt.push_back("--load-pass-plugin=" + plugin);
  tools.run = {options.self, "run", "--seed=" + std::to_string(options.seed)};
  for (const std::string &library : options.libraries)
    tools.run.push_back("--shared-libs=" + library);
  tools.timeoutSeconds = options.timeoutSeconds;
  return std::nullopt;
}

/// Writes the program as stage 0, and its inputs by position, as passes lose
/// the arguments' names.
static LogicalResult writeProgram(const BisectOptions &options,
                                  Bisection &bisection, raw_ostream &err) {
  Workspace workspace(err);
  OwningOpRef<ModuleOp> module = loadPrograms(options.programs, workspace);
  if (!module)
    return failure();
  Status status = save(bisection.getStage(0), [&](raw_ostream &os) {
    module->print(os, OpPrintingFlags().enableDebugInfo());
    os << '\n';
  });
  func::FuncOp entry = selectEntry(*module, options.entry);
  if (!entry)
    return failure();
  FailureOr<launch::Signature> ports =
      lowerEntry(entry, options.seed, workspace.sources);
  if (failed(ports))
    return failure();
  FailureOr<std::vector<record::Array>> inputs = loadInputs(
      entry, *ports, {options.inputs, options.fillsRandomly, options.seed});
  if (failed(inputs))
    return failure();

  fs::path folder = bisection.tools.scratch / kInputs;
  std::error_code ignored;
  fs::create_directory(folder, ignored);
  for (auto [index, port, input] : llvm::enumerate(ports->arguments, *inputs)) {
    std::string name = "arg" + std::to_string(index);
    status = status
                 ? status
                 : record::writeNpy(folder / (name + ".npy"), input.getView());
    if (!port.isBuffer)
      continue;
    record::RecordedResult &buffer = bisection.buffers.emplace_back();
    StringAttr given = entry.getArgAttrOfType<StringAttr>(index, kNameAttrName);
    buffer.name = "after_" + (given ? given.str()
                              : isa<NameLoc>(entry.getArgument(index).getLoc())
                                  ? port.name
                                  : name);
    buffer.stored.dtype = input.type->name;
    buffer.stored.shape = input.shape;
    buffer.stored.file = fs::absolute(folder / (name + ".npy"), ignored);
  }
  bisection.tools.run.push_back("--entry=" + entry.getName().str());
  if (!inputs->empty())
    bisection.tools.run.push_back("--input=" + folder.string());
  return status
             ? emitError(UnknownLoc::get(&workspace.context), status->message)
             : success();
}

static bool holdsReproducer(const fs::path &folder) {
  auto file = llvm::MemoryBuffer::getFile((folder / kSummary).string());
  // A user may have saved the report itself under that name.
  std::error_code code;
  return file && (*file)->getBuffer().contains("\"sonde-bisect\"") &&
         fs::exists(folder / "before.mlir", code);
}

static Status checkIsWritable(const fs::path &folder) {
  std::error_code code;
  if (!folder.empty() &&
      (!fs::exists(folder, code) || holdsReproducer(folder) ||
       (fs::is_directory(folder, code) && fs::is_empty(folder, code))))
    return std::nullopt;
  return record::Error{"will not write to '" + folder.string() +
                       "': it is not empty, and holds no earlier reproducer"};
}

static Status writeReproducer(const Bisection &bisection,
                              const fs::path &folder) {
  std::error_code code;
  fs::create_directories(folder, code);
  for (unsigned index = 0; fs::remove(
           folder / kInputs / ("arg" + std::to_string(index) + ".npy"), code);)
    ++index;
  if (Status status = save(folder / kSummary,
                           [&](raw_ostream &os) { printJson(bisection, os); }))
    return status;
  for (const auto &[from, name] :
       {std::pair(bisection.getStage(bisection.good), "before.mlir"),
        {bisection.getStage(*bisection.bad), "after.mlir"},
        {bisection.tools.scratch / kInputs, kInputs}}) {
    fs::copy(from, folder / name,
             fs::copy_options::overwrite_existing | fs::copy_options::recursive,
             code);
    if (code)
      return record::Error{"cannot write '" + (folder / name).string() +
                           "': " + code.message()};
  }
  return std::nullopt;
}

ExitStatus sonde::runBisect(const BisectOptions &options, raw_ostream &out,
                            raw_ostream &err) {
  Bisection bisection;
  for (const Status &status :
       {bisect::splitPipeline(options.pipeline, bisection.passes),
        bisection.tolerances.parse(options.rtol, options.atol, {}),
        findTools(options, bisection.tools), checkIsWritable(options.folder)})
    if (status)
      return fail(*status, err);
  SmallString<128> scratch;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("sonde-bisect", scratch))
    return fail({"cannot create a temporary folder: " + code.message()}, err);
  auto remover = compat::onScopeExit([&] {
    std::error_code ignored;
    fs::remove_all(scratch.c_str(), ignored);
  });
  bisection.tools.scratch = scratch.c_str();

  if (failed(writeProgram(options, bisection, err)))
    return ExitStatus::Failure;
  if (Status status = bisection.search())
    return fail(*status, err);
  if (options.format == ReportFormat::Json)
    printJson(bisection, out);
  else
    printText(bisection, out);
  if (!bisection.bad)
    return bisection.isPreserved() ? ExitStatus::Clean : ExitStatus::Failure;
  if (Status status = writeReproducer(bisection, options.folder))
    return fail(*status, err);
  if (options.format == ReportFormat::Text)
    out << "Wrote before.mlir, after.mlir and the inputs to "
        << printable(options.folder) << '\n';
  return ExitStatus::Finding;
}
