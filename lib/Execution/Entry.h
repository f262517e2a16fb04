//===- Entry.h - The function that a run calls ------------------*- C++ -*-===//

#ifndef SONDE_EXECUTION_ENTRY_H
#define SONDE_EXECUTION_ENTRY_H

#include "Record/Array.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace sonde {

/// Returns the function called `name`, or with no name the one that the module
/// is there for. Makes the others private, so that they can be dropped. Returns
/// null after emitting a diagnostic.
mlir::func::FuncOp selectEntry(mlir::ModuleOp module, llvm::StringRef name);

/// An argument or a result: an array, or a number as one of rank 0.
struct Port {
  /// Returns text such as `f32[?, 3]`.
  std::string describe() const;

  std::string name;
  /// Its place in a trace's collection, such as `cotangent_0`, or nothing.
  std::string role;
  mlir::Location loc;
  mlir::Type type;
  const record::ElementType *elementType;
  /// Missing if the rank is unknown.
  std::optional<llvm::SmallVector<int64_t>> shape;
};

struct EntryPorts {
  /// Drops what `entry` does not need, and lowers the traces. Fails for a type
  /// that no array file can hold. `sources` has the names of the arguments in
  /// MLIR text.
  static mlir::FailureOr<EntryPorts>
  lower(mlir::func::FuncOp entry, int64_t seed, llvm::SourceMgr &sources);

  std::vector<Port> arguments, results;
};

} // namespace sonde

#endif // SONDE_EXECUTION_ENTRY_H
