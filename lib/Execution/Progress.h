//===- Progress.h - Shows that a long compile is alive ----------*- C++ -*-===//

#ifndef SONDE_EXECUTION_PROGRESS_H
#define SONDE_EXECUTION_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace sonde {

/// On a terminal, and after a second, keeps one line of standard error up to
/// date with the stage and the time. It leaves nothing behind.
class Progress {
public:
  Progress();
  ~Progress();

  void setStage(llvm::StringRef name);
  /// Clears the line, for other output.
  void hide();

private:
  void tick();

  std::mutex mutex;
  std::condition_variable stopped;
  std::string stage;
  bool isShown = false, isStopped = false;
  std::thread ticker;
};

} // namespace sonde

#endif // SONDE_EXECUTION_PROGRESS_H
