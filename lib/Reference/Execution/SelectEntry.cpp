//===- SelectEntry.cpp - Chooses the function that a run calls ------------===//

#include "Reference/Execution/Entry.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::execution;
using func::FuncOp;

/// Narrows the functions down, as long as that leaves any, until one is left.
static SmallVector<FuncOp> guessEntries(ModuleOp module,
                                        SmallVector<FuncOp> functions) {
  trace::TraceDialect::ForwardAttrHelper forward(module.getContext());
  DenseSet<StringRef> called;
  module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
  auto prefer = [&](function_ref<bool(FuncOp)> isLikely) {
    if (llvm::any_of(functions, isLikely))
      llvm::erase_if(functions, std::not_fn(isLikely));
  };
  prefer([](FuncOp op) { return op.getName() == "main"; });
  prefer([](FuncOp op) { return op.isPublic(); });
  prefer([&](FuncOp op) {
    return !called.contains(op.getName()) && !forward.isAttrPresent(op) &&
           !op.getName().starts_with("prologue") &&
           !op.getName().starts_with("epilogue");
  });
  return functions;
}

FuncOp execution::selectEntry(ModuleOp module, StringRef name) {
  SmallVector<FuncOp> functions = llvm::filter_to_vector(
      module.getOps<FuncOp>(), [](FuncOp op) { return !op.isExternal(); });
  name.consume_front("@");
  SmallVector<FuncOp> matches =
      name.empty() ? guessEntries(module, functions)
                   : llvm::filter_to_vector(functions, [&](FuncOp op) {
                       return op.getName() == name;
                     });
  if (matches.size() != 1) {
    InFlightDiagnostic diag = emitError(UnknownLoc::get(module.getContext()));
    if (functions.empty())
      diag << "the program has no 'func.func' to run";
    else if (name.empty())
      diag << "the program has several functions; choose one with --entry";
    else
      diag << "the program has no function '" << name << "'";
    for (FuncOp function :
         ArrayRef(name.empty() ? matches : functions).take_front(8))
      diag.attachNote(function.getLoc())
          << "it has '" << function.getName() << "'";
    return nullptr;
  }

  FuncOp entry = matches[0];
  trace::TraceDialect::ForwardAttrHelper forward(module.getContext());
  for (FuncOp function : functions) {
    FlatSymbolRefAttr link = forward.getAttr(function);
    bool isOurBackward = link && link.getValue() == entry.getName();
    function.setVisibility(function == entry || isOurBackward
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
    if (link && !isOurBackward)
      forward.removeAttr(function);
  }
  return entry;
}
