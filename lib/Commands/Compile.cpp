//===- Compile.cpp - The compile command ----------------------------------===//

#include "Commands/Compile.h"
#include "Commands/DefaultProbes.h"
#include "Commands/LoadProgram.h"
#include "Record/RunFolder.h"
#include "Reference/Execution/Progress.h"
#include "sonde/Runtime/Runtime.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::execution;
using namespace sonde::commands;

static record::Status checkOptions(const CompileOptions &options) {
  const ExecutableOptions &executable = options.executable;
  if (const char *error =
          sondeSetOption("probes", llvm::join(options.probes, ",").c_str()))
    return record::Error{error};
  for (const std::string &probe : options.probes)
    if (executable.target == ExecutableTarget::Cuda && probe != "nan" &&
        probe != "stats")
      return record::Error{"a GPU has the probes nan and stats; '" + probe +
                           "' would make the host wait at each op"};
  if (executable.target == ExecutableTarget::Cpu &&
      (executable.ptxVersion != 0 || !executable.toolkit.empty()))
    return record::Error{"--ptx and --toolkit need --target cuda"};
  std::vector<std::filesystem::path> inputs;
  llvm::append_range(inputs, options.programs);
  llvm::append_range(inputs, options.libraries);
  return record::checkKeepsInputs({executable.path}, inputs);
}

static LogicalResult compile(const CompileOptions &options, raw_ostream &err) {
  Workspace workspace(err, MLIRContext::Threading::DISABLED);
  Progress progress(&workspace.context);

  progress.setStage("reading");
  OwningOpRef<ModuleOp> module = loadPrograms(options.programs, workspace);
  if (!module || (!options.probes.empty() &&
                  failed(addDefaultProbes(*module, options.probes))))
    return failure();
  func::FuncOp entry = selectEntry(*module, options.entry);
  if (!entry)
    return failure();
  progress.setStage("lowering traces");
  FailureOr<launch::Signature> signature =
      lowerEntry(entry, options.seed, workspace.sources,
                 options.executable.target == ExecutableTarget::Cuda
                     ? DebugLowering::Results
                     : DebugLowering::Calls);
  if (failed(signature))
    return failure();
  signature->builtins = llvm::join(options.probes, ",");
  return writeExecutable(entry, *signature, options.executable,
                         options.libraries, progress);
}

ExitStatus commands::runCompile(const CompileOptions &options,
                                raw_ostream &err) {
  if (record::Status status = checkOptions(options); failed(status))
    return fail(status.getError(), err);
  return succeeded(compile(options, err)) ? ExitStatus::Clean
                                          : ExitStatus::Failure;
}
