//===- Executable.h - A program compiled for its inputs ---------*- C++ -*-===//

#ifndef SONDE_EXECUTION_EXECUTABLE_H
#define SONDE_EXECUTION_EXECUTABLE_H

#include "Execution/Entry.h"
#include "Execution/Jit.h"
#include "Record/RunWriter.h"

namespace sonde {

class Progress;

class Executable {
public:
  /// Compiles `entry`, which is in upstream dialects, for arrays of the shapes
  /// of `inputs`. Uses up its module. Emits a diagnostic if that fails.
  static mlir::FailureOr<Executable>
  compile(mlir::func::FuncOp entry, const EntryPorts &ports,
          llvm::ArrayRef<record::Array> inputs,
          llvm::ArrayRef<std::string> libraries, Progress &progress);

  /// Leaves `inputs` as they are, so each run does the same. The arrays are the
  /// results, and then each buffer among the arguments that has changed.
  record::Results run(llvm::ArrayRef<record::Array> inputs) const;

private:
  EntryPorts ports;
  std::unique_ptr<Jit> jit;
};

} // namespace sonde

#endif // SONDE_EXECUTION_EXECUTABLE_H
