//===- Bisect.cpp - The bisect command ------------------------------------===//

#include "Commands/Bisect.h"
#include "Bisect/BisectReport.h"
#include "Commands/LoadProgram.h"
#include "Record/Npy.h"
#include "Record/RunFolder.h"
#include "Reference/Execution/Entry.h"
#include "Support/MlirVersions.h"
#include "Support/ReplaceFile.h"
#include "Support/Signature.h"
#include "Support/TextFile.h"
#include "Verdict/Report/TerminalText.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::report;
using namespace sonde::execution;
using namespace sonde::commands;
using bisect::Bisection;
using record::Status;
namespace fs = std::filesystem;

static constexpr const char *kInputs = "inputs", *kSummary = "bisect.json";

static Status save(const fs::path &path,
                   function_ref<void(raw_ostream &)> print) {
  if (std::error_code code = writeFile(path.string(), print))
    return record::Error{"cannot write '" + path.string() +
                         "': " + code.message()};
  return Status::success();
}

/// Returns the files of the reproducer in `folder`.
static std::vector<fs::path> listReproducer(const fs::path &folder) {
  std::vector<fs::path> files;
  for (std::error_code code;;) {
    fs::path input = folder / kInputs / record::getOperandFile(files.size());
    if (!fs::exists(input, code))
      break;
    files.push_back(input);
  }
  for (const char *name : {"before.mlir", "after.mlir", kSummary})
    files.push_back(folder / name);
  return files;
}

static Status findTools(const BisectOptions &options, bisect::Tools &tools) {
  tools.opt = {options.self, "opt"};
  if (!options.opt.empty()) {
    llvm::ErrorOr<std::string> opt = llvm::sys::findProgramByName(options.opt);
    if (!opt || !llvm::sys::fs::can_execute(*opt))
      return record::Error{"cannot find the program '" + options.opt + "'"};
    tools.opt = {*opt};
  }
  for (const std::string &plugin : options.dialectPlugins)
    tools.opt.push_back("--load-dialect-plugin=" + plugin);
  for (const std::string &plugin : options.passPlugins)
    tools.opt.push_back("--load-pass-plugin=" + plugin);
  tools.run = {options.self, "run",
               "--seed=" + std::to_string(options.inputs.seed)};
  for (const std::string &library : options.libraries)
    tools.run.push_back("--shared-libs=" + library);
  tools.timeoutSeconds = options.timeoutSeconds;
  return Status::success();
}

/// They are named by position, as passes lose the arguments' names.
static Status writeInputs(func::FuncOp entry, const launch::Signature &ports,
                          ArrayRef<record::Array> inputs,
                          Bisection &bisection) {
  fs::path folder = bisection.tools.scratch / kInputs;
  std::error_code ignored;
  fs::create_directory(folder, ignored);
  for (auto [index, port, input] : llvm::enumerate(ports.arguments, inputs)) {
    std::string name = "arg" + std::to_string(index);
    SONDE_RETURN_IF_FAILED(
        record::writeNpy(folder / (name + ".npy"), input.getView()));
    if (!port.isBuffer)
      continue;
    record::RecordedResult &buffer = bisection.buffers.emplace_back();
    StringAttr given = entry.getArgAttrOfType<StringAttr>(index, kNameAttrName);
    if (given)
      buffer.name = "after_" + given.str();
    else if (isa<NameLoc>(entry.getArgument(index).getLoc()))
      buffer.name = "after_" + port.name;
    else
      buffer.name = "after_" + name;
    buffer.stored.type = input.type;
    buffer.stored.shape = input.shape;
    buffer.stored.file = fs::absolute(folder / (name + ".npy"), ignored);
  }
  bisection.tools.run.push_back("--entry=" + entry.getName().str());
  if (!inputs.empty())
    bisection.tools.run.push_back("--input=" + folder.string());
  return Status::success();
}

/// Writes the program as stage 0, and its inputs.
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
  typeInputs(entry, options.inputs);
  FailureOr<launch::Signature> ports =
      lowerEntry(entry, options.inputs.seed, workspace.sources);
  if (failed(ports))
    return failure();
  FailureOr<launch::Inputs> inputs = loadInputs(entry, *ports, options.inputs);
  if (failed(inputs))
    return failure();
  if (succeeded(status))
    status = record::checkKeepsInputs(listReproducer(options.folder),
                                      options.listFiles(*inputs));
  if (succeeded(status))
    status = writeInputs(entry, *ports, inputs->arrays, bisection);
  if (failed(status))
    return emitError(UnknownLoc::get(&workspace.context), status.getMessage());
  return success();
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
    return Status::success();
  return record::Error{"will not write to '" + folder.string() +
                       "': it is not empty, and holds no earlier reproducer"};
}

static Status copyFile(const fs::path &from, const fs::path &to) {
  std::error_code code = replaceWithDraft(to, [&](const fs::path &draft) {
    std::error_code failure;
    fs::copy_file(from, draft, failure);
    return failure;
  });
  if (code)
    return record::Error{"cannot write '" + to.string() +
                         "': " + code.message()};
  return Status::success();
}

static Status writeReproducer(const Bisection &bisection,
                              const fs::path &folder) {
  std::error_code code;
  fs::create_directories(folder / kInputs, code);
  for (const fs::path &file : listReproducer(folder))
    if (file.extension() == ".npy")
      fs::remove(file, code);
  SONDE_RETURN_IF_FAILED(save(
      folder / kSummary, [&](raw_ostream &os) { printJson(bisection, os); }));
  SONDE_RETURN_IF_FAILED(
      copyFile(bisection.getStage(bisection.good), folder / "before.mlir"));
  SONDE_RETURN_IF_FAILED(
      copyFile(bisection.getStage(*bisection.bad), folder / "after.mlir"));
  for (const fs::path &input :
       fs::directory_iterator(bisection.tools.scratch / kInputs, code))
    SONDE_RETURN_IF_FAILED(
        copyFile(input, folder / kInputs / input.filename()));
  return Status::success();
}

ExitStatus commands::runBisect(const BisectOptions &options, raw_ostream &out,
                               raw_ostream &err) {
  Bisection bisection;
  for (const Status &status :
       {bisect::splitPipeline(options.pipeline, bisection.passes),
        bisection.tolerances.parse(options.rtol, options.atol, {}),
        findTools(options, bisection.tools), checkIsWritable(options.folder)})
    if (failed(status))
      return fail(status.getError(), err);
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
  if (Status status = bisection.search(); failed(status))
    return fail(status.getError(), err);
  if (options.format == ReportFormat::Json)
    printJson(bisection, out);
  else
    printText(bisection, out);
  if (!bisection.bad)
    return bisection.isPreserved() ? ExitStatus::Clean : ExitStatus::Failure;
  if (Status status = writeReproducer(bisection, options.folder);
      failed(status))
    return fail(status.getError(), err);
  if (options.format == ReportFormat::Text)
    out << "Wrote before.mlir, after.mlir and the inputs to "
        << printable(options.folder) << '\n';
  return ExitStatus::Finding;
}
