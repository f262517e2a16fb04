//===- Workbench.h - What each part of a bisection works with ---*- C++ -*-===//

#ifndef SONDE_BISECT_WORKBENCH_H
#define SONDE_BISECT_WORKBENCH_H

#include "Bisect/Judge/Comparer.h"
#include "Bisect/Run/Runner.h"
#include "Bisect/Tools.h"
#include "mlir/IR/BuiltinOps.h"

#include <functional>

namespace sonde::bisect {

struct Workbench {
  explicit Workbench(mlir::MLIRContext &context) : context(context) {}

  /// Returns null, and emits nothing, if the file cannot be read.
  mlir::OwningOpRef<mlir::ModuleOp>
  read(const std::filesystem::path &file) const;
  /// Keeps the locations.
  static record::Status write(mlir::ModuleOp module,
                              const std::filesystem::path &file);

  /// It has no threads, as processes are forked from this one.
  mlir::MLIRContext &context;
  Tools tools;
  Comparer comparer;
  std::unique_ptr<Runner> jit;
  /// The user's own, which takes its place.
  std::unique_ptr<Runner> command;
  int64_t seed = 0;
  std::function<void(const std::string &)> showProgress;

  const Runner &getRunner() const { return command ? *command : *jit; }
};

/// Drops a context's diagnostics for as long as it lives.
class Silence : public mlir::ScopedDiagnosticHandler {
public:
  explicit Silence(mlir::MLIRContext &context)
      : ScopedDiagnosticHandler(&context, [](mlir::Diagnostic &) {}) {}
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_WORKBENCH_H
