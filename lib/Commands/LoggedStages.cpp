//===- LoggedStages.cpp - The stages in a log or tree of dumps ------------===//

#include "Commands/LoggedStages.h"
#include "Bisect/Run/Child.h"
#include "Bisect/Workbench.h"
#include "Commands/LoadProgram.h"
#include "Commands/PastedMlir.h"
#include "Support/TextFile.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace sonde;
using namespace sonde::commands;
using record::Status;

/// A file's name starts with a count of passes for each op around its own.
static std::string joinTree(const std::filesystem::path &folder) {
  using Counts = std::vector<int32_t>;
  std::map<std::pair<Counts, std::filesystem::path>, std::string> dumps;
  std::error_code code;
  for (const std::filesystem::path &file :
       std::filesystem::recursive_directory_iterator(folder, code)) {
    std::string name = file.filename();
    Counts counts;
    uint32_t count = 0;
    // Before an op's first pass, its count is one below 0.
    for (llvm::StringRef rest = name;
         !rest.consumeInteger(10, count) && rest.consume_front("_");)
      counts.push_back(static_cast<int32_t>(count));
    if (!counts.empty() && file.extension() == ".mlir")
      dumps[{counts, file}] = bisect::readWhole(file) + '\n';
  }
  return llvm::join(llvm::make_second_range(dumps), "");
}

Status LoggedStages::open(const std::filesystem::path &path,
                          mlir::MLIRContext *context) {
  std::error_code code;
  if (!std::filesystem::exists(path, code))
    return record::Error{"cannot find '" + path.string() + "'"};
  std::string saved = std::filesystem::is_directory(path, code)
                          ? joinTree(path)
                          : bisect::readWhole(path);
  llvm::FailureOr<llvm::StringRef> decoded =
      decodeText({saved, path.native()}, context);
  llvm::FailureOr<std::string> unwrapped = llvm::failure();
  if (succeeded(decoded))
    unwrapped = unwrapMlir({*decoded, path.native()}, context);
  if (failed(unwrapped))
    return record::Error{"cannot read the stages in '" + path.string() + "'"};
  text = std::move(*unwrapped);
  dumps = findDumps(text);
  llvm::erase_if(dumps, [](const Dump &dump) {
    return !dump.title.starts_with("After ");
  });
  if (dumps.empty())
    return record::Error{"'" + path.string() +
                         "' has no dump of --mlir-print-ir-after-all"};
  return Status::success();
}

std::vector<bisect::PassCall> LoggedStages::listPasses() const {
  std::vector<bisect::PassCall> passes;
  for (const Dump &dump : dumps) {
    // As in `After CSE (cse) ('func.func' operation: @main)`.
    auto [title, place] = dump.title.split(" ('");
    llvm::StringRef name = title.rsplit(" (").second.rtrim(')');
    if (name.empty())
      name = title.split(' ').second;
    llvm::StringRef anchor = dump.part.empty()
                                 ? place.split('\'').first
                                 : llvm::StringRef(dump.part).split(' ').first;
    bool isNested = anchor.contains('.') && anchor != "builtin.module";
    passes.push_back({name.str(),
                      isNested ? (anchor + "(" + name + ")").str() : name.str(),
                      "",
                      {}});
  }
  return passes;
}

Status LoggedStages::write(size_t number, const std::filesystem::path &file) {
  const Dump &dump = dumps[number - 1];
  if (dump.title.contains(" Failed"))
    return record::Error{"the pass failed"};
  std::error_code code = writeFile(file.string(), [&](llvm::raw_ostream &os) {
    if (dump.part.empty())
      os << dump.program.text.ltrim().split('\n').second;
    else
      os << "// -----// IR Dump After the last stage //----- //\n"
         << llvm::StringRef(bisect::readWhole(previous)).trim() << "\n\n"
         << dump.program.text;
  });
  if (code)
    return record::Error{"cannot write a stage: " + code.message()};
  if (!dump.part.empty()) {
    std::string errors;
    llvm::raw_string_ostream os(errors);
    Workspace workspace(os, mlir::MLIRContext::Threading::DISABLED);
    mlir::OwningOpRef<mlir::ModuleOp> whole =
        loadProgram(file.string(), workspace);
    if (!whole) {
      std::filesystem::remove(file, code);
      return record::Error{llvm::StringRef(errors)
                               .split("error: ")
                               .second.split('\n')
                               .first.str() +
                           "; print the log with --mlir-print-ir-module-scope"};
    }
    SONDE_RETURN_IF_FAILED(bisect::Workbench::write(*whole, file));
  }
  previous = file;
  return Status::success();
}
