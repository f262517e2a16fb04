//===- Exhaustion.cpp - Running out of stack or memory is an error --------===//

#include "Support/Exhaustion.h"
#include "Support/ExitStatus.h"
#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <pthread.h>
#include <unistd.h>

/// How far past the end of the stack one frame may reach.
static constexpr uintptr_t kLargestFrame = 1 << 20;

static uintptr_t stackEnd;
static struct sigaction crashAction;

[[noreturn]] static void fail(llvm::StringRef message) {
  [[maybe_unused]] ssize_t written =
      write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(sonde::ExitStatus::Failure));
}

static void handleFault(int number, siginfo_t *info, void *) {
  auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  if (address < stackEnd + kLargestFrame && stackEnd < address + kLargestFrame)
    fail("error: out of stack: the input nests, or the program recurses, too "
         "deeply\n");
  // Any other fault is a crash. The signal is delivered on return.
  sigaction(number, &crashAction, nullptr);
  raise(number);
}

void sonde::reportExhaustion() {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { ::fail("error: out of memory\n"); });

  // A write past a limit on files then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);

  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return;
  void *lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stackEnd = reinterpret_cast<uintptr_t>(lowest);

  struct sigaction action = {};
  action.sa_sigaction = handleFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &crashAction);
}
