//===- Child.cpp - Does some work in a process of its own -----------------===//

#include "Bisect/Run/Child.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace sonde;
using bisect::Child;

std::string bisect::readWhole(const std::filesystem::path &path) {
  auto file = llvm::MemoryBuffer::getFile(path.string());
  return file ? (*file)->getBuffer().str() : "";
}

/// Returns the first error in a tool's output, or else its first line.
static std::string findComplaint(llvm::StringRef text) {
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.contains("error: "))
      return line.str();
  return text.ltrim().split('\n').first.str();
}

static void redirect(int stream, const char *path, int flags) {
  int file = open(path, flags, S_IRUSR | S_IWUSR);
  dup2(file, stream);
  close(file);
}

static void enter(const Child &child) {
  setpgid(0, 0);
  // A group of its own does not get the terminal's interrupt.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // LLVM's handlers would print a stack trace, which takes seconds.
  for (int number = 1; number < SIGRTMIN; ++number)
    std::signal(number, SIG_DFL);
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, child.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDERR_FILENO, child.errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC);
  rlimit none = {0, 0};
  setrlimit(RLIMIT_CORE, &none);
  alarm(child.timeoutSeconds);
  itimerval limit = {};
  limit.it_value = {
      static_cast<time_t>(child.cpuLimit),
      static_cast<suseconds_t>(std::fmod(child.cpuLimit, 1) * 1e6)};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

static std::string describeFailure(const Child &child) {
  if (child.status == -SIGALRM)
    return llvm::formatv("it did not end in {0} s", child.timeoutSeconds);
  if (child.status == -SIGPROF)
    return llvm::formatv("it did not end in {0:f1} s of processor time",
                         child.cpuLimit);
  if (child.status == -SIGXFSZ)
    return "it prints without end";
  if (child.status < 0)
    return std::string("it crashed: ") + strsignal(-child.status);
  std::string complaint = findComplaint(bisect::readWhole(child.errors));
  return complaint.empty()
             ? "it exited with status " + std::to_string(child.status)
             : complaint;
}

void Child::run(llvm::function_ref<int()> work) {
  pid_t id = fork();
  if (id < 0) {
    status = 1;
    failure = std::string("cannot start a process: ") + std::strerror(errno);
    return;
  }
  if (id == 0) {
    enter(*this);
    int result = work();
    std::fflush(nullptr);
    _exit(result);
  }

  // Until the child is reaped, no other group can have its number.
  siginfo_t info = {};
  while (waitid(P_PID, id, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR)
    continue;
  kill(-id, SIGKILL);
  rusage usage = {};
  wait4(id, nullptr, 0, &usage);
  cpuSeconds = 0;
  for (timeval time : {usage.ru_utime, usage.ru_stime})
    cpuSeconds += time.tv_sec + time.tv_usec * 1e-6;
  status = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
  failure = status == 0 ? "" : describeFailure(*this);
}

void Child::execute(const std::vector<std::string> &words) {
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string &word : words)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);
  run([&] {
    execv(arguments[0], arguments.data());
    std::perror(arguments[0]);
    return 127;
  });
}
