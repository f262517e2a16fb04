//===- Progress.h - Shows that a long compile is alive ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_PROGRESS_H
#define SONDE_REFERENCE_EXECUTION_PROGRESS_H

#include "mlir/IR/Diagnostics.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace sonde::execution {

/// On a terminal, and after a second, keeps one line of standard error up to
/// date with the stage and the time. It leaves nothing behind.
class Progress {
public:
  /// It makes way for the diagnostics of `context`.
  explicit Progress(mlir::MLIRContext *context);
  ~Progress();

  void setStage(llvm::StringRef name);

private:
  void hide();
  void tick();

  std::mutex mutex;
  std::condition_variable stopped;
  std::string stage;
  bool isShown = false, isStopped = false;
  std::thread ticker;
  mlir::ScopedDiagnosticHandler interrupter;
};

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_PROGRESS_H
