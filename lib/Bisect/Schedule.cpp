//===- Schedule.cpp - Takes a transform schedule apart --------------------===//

#include "Bisect/Schedule.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace mlir;
using namespace sonde::bisect;
using transform::FailurePropagationMode;
using transform::NamedSequenceOp;

void Schedule::addSequences(ModuleOp from) {
  from.walk([&](NamedSequenceOp sequence) {
    auto known = library->lookupSymbol<NamedSequenceOp>(sequence.getName());
    if (known && !known.isExternal())
      return;
    if (known)
      known.erase();
    library->push_back(sequence.clone());
  });
}

/// Puts the body of `callee` in the place of `include`, and returns the first
/// op that is then there.
static Operation *inlineSequence(transform::IncludeOp include,
                                 NamedSequenceOp callee) {
  OpBuilder builder(include->getContext());
  builder.setInsertionPointAfter(include);
  IRMapping mapping;
  mapping.map(callee.getArguments(), include.getOperands());
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, mapping);
  for (auto [result, yielded] : llvm::zip_equal(
           include.getResults(), callee.front().back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(yielded));
  Operation *first = include->getNextNode();
  include.erase();
  return first;
}

void Schedule::addOps(Block &block, unsigned depth) {
  // A sequence may include itself.
  constexpr unsigned kMaxInlined = 1000;
  for (Operation *op = &block.front(); op != &block.back();) {
    auto include = dyn_cast<transform::IncludeOp>(op);
    auto callee =
        include ? library->lookupSymbol<NamedSequenceOp>(include.getTarget())
                : nullptr;
    if (callee && !callee.isExternal() && !callee->isAncestor(op) &&
        include.getFailurePropagationMode() ==
            FailurePropagationMode::Propagate &&
        depth++ < kMaxInlined) {
      op = inlineSequence(include, callee);
      continue;
    }
    if (isa<transform::SequenceOp>(op) && op->getNumResults() == 0)
      addOps(op->getRegion(0).front(), depth);
    else
      ops.push_back(op);
    op = op->getNextNode();
  }
}

static std::vector<std::string> listLibraries(const PassCall &interpreter) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string &preload : interpreter.setup) {
    StringRef paths = findOption(preload, "transform-library-paths");
    for (StringRef path : llvm::split(paths, ',')) {
      std::error_code isFile;
      fs::path whole = path.trim("{}\"' ").str();
      for (const fs::path &file : fs::directory_iterator(whole, isFile))
        if (file.extension() == ".mlir")
          files.push_back(file);
      if (isFile)
        files.push_back(whole);
    }
  }
  return files;
}

std::optional<Schedule> Schedule::find(ModuleOp program,
                                       const PassCall &interpreter) {
  MLIRContext *context = program.getContext();
  Schedule schedule;
  schedule.library = ModuleOp::create(UnknownLoc::get(context));
  schedule.library.get()->setAttr(
      transform::TransformDialect::kWithNamedSequenceAttrName,
      UnitAttr::get(context));
  schedule.addSequences(program);
  for (const std::string &file : listLibraries(interpreter)) {
    auto module = parseSourceFile<ModuleOp>(file, context);
    if (!module)
      return std::nullopt;
    schedule.addSequences(*module);
  }

  StringRef name = findOption(interpreter.text, "entry-point");
  auto entry = schedule.library->lookupSymbol<NamedSequenceOp>(
      name.empty()
          ? StringRef(
                transform::TransformDialect::kTransformEntryPointSymbolName)
          : name);
  if (!entry || entry.isExternal() || entry.getNumResults() > 0)
    return std::nullopt;
  schedule.addOps(entry.front(), 0);
  return schedule;
}

OwningOpRef<ModuleOp> Schedule::cutAfter(Operation *last) const {
  IRMapping mapping;
  OwningOpRef<ModuleOp> cut = cast<ModuleOp>(library.get()->clone(mapping));
  for (Operation *op = mapping.lookup(last); !isa<NamedSequenceOp>(op);
       op = op->getParentOp()) {
    Operation *terminator = op->getBlock()->getTerminator();
    while (terminator->getPrevNode() != op)
      terminator->getPrevNode()->erase();
  }
  return cut;
}
