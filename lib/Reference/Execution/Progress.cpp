//===- Progress.cpp - Shows that a long compile is alive ------------------===//

#include "Reference/Execution/Progress.h"
#include "llvm/Support/Process.h"

#include <cstdio>

using namespace sonde;
using namespace std::chrono_literals;
using namespace sonde::execution;

static constexpr const char *kClearLine = "\r\033[K";

Progress::Progress(mlir::MLIRContext *context)
    : interrupter(context, [this](mlir::Diagnostic &) {
        hide();
        return mlir::failure();
      }) {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    ticker = std::thread([this] { tick(); });
}

Progress::~Progress() {
  {
    std::scoped_lock lock(mutex);
    isStopped = true;
  }
  stopped.notify_one();
  if (ticker.joinable())
    ticker.join();
  hide();
}

void Progress::tick() {
  std::unique_lock lock(mutex);
  for (int seconds = 1; !stopped.wait_for(lock, 1s, [&] { return isStopped; });
       ++seconds) {
    std::fprintf(stderr, "%scompiling, %d s: %s", kClearLine, seconds,
                 stage.c_str());
    isShown = true;
  }
}

void Progress::setStage(llvm::StringRef name) {
  std::scoped_lock lock(mutex);
  stage = name;
}

void Progress::hide() {
  std::scoped_lock lock(mutex);
  if (std::exchange(isShown, false))
    std::fputs(kClearLine, stderr);
}
