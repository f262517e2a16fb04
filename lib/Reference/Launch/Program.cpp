//===- Program.cpp - Calls compiled code, and stores its results ----------===//

#include "Reference/Launch/Program.h"
#include "Reference/Launch/Descriptors.h"
#include "Reference/Launch/Heap.h"
#include "Support/Printable.h"
#include "Verdict/Blame/TableRun.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <unistd.h>

using namespace sonde;
using namespace sonde::launch;
using record::Array;
using record::Results;
using record::Status;

static void reportCrash(int signal) {
  for (std::string_view part :
       {"error: the program crashed: ", sigdescr_np(signal), "\n"})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(2);
}

/// Returns the seconds that the call took.
static double callGuarded(Function *function, const Descriptors &arguments,
                          Descriptors &results) {
  // With a second stack, an overflow is reported too.
  std::vector<char> spare(size_t(1) << 16);
  stack_t stack = {spare.data(), 0, spare.size()}, previousStack;
  sigaltstack(&stack, &previousStack);
  constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  struct sigaction action = {};
  action.sa_handler = reportCrash;
  action.sa_flags = SA_ONSTACK;
  std::array<struct sigaction, kSignals.size()> previous;
  for (size_t index = 0; index < kSignals.size(); ++index)
    sigaction(kSignals[index], &action, &previous[index]);

  auto start = std::chrono::steady_clock::now();
  function(arguments.data(), results.data());
  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  for (size_t index = 0; index < kSignals.size(); ++index)
    sigaction(kSignals[index], &previous[index], nullptr);
  sigaltstack(&previousStack, nullptr);
  return time.count();
}

/// What a forward saves has not left the program, and nor has a NaN that an
/// argument held before.
static bool countsAsNan(const std::string &name, Array array,
                        const Signature &signature,
                        const std::vector<Array> &inputs) {
  if (name.rfind("saved_", 0) == 0)
    return false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (name != "after_" + signature.arguments[index].name ||
        inputs[index].data.size() != array.data.size())
      continue;
    Array before = inputs[index];
    canonicalize(before);
    size_t bytes = array.type->bytes;
    for (size_t start = 0; start < array.data.size(); start += bytes)
      if (std::memcmp(&array.data[start], &before.data[start], bytes) == 0)
        std::memset(&array.data[start], 0, bytes);
  }
  return canonicalize(array);
}

static Results runOnce(const Program &program,
                       const std::vector<Array> &inputs) {
  const Signature &signature = program.signature;
  Descriptors arguments, results = reserveResults(signature.results);
  std::vector<std::optional<Array>> buffers(inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index) {
    // The program may write to a buffer, so that gets a copy.
    const Array *argument = &inputs[index];
    if (signature.arguments[index].isBuffer)
      argument = &buffers[index].emplace(inputs[index]);
    Descriptors words = describe(*argument);
    arguments.insert(arguments.end(), words.begin(), words.end());
  }

  Results outcome;
  outcome.runSeconds = callGuarded(program.function, arguments, results);

  auto add = [&](const std::string &name, Array array) {
    bool hasNan = canonicalize(array);
    if (hasNan && countsAsNan(name, array, signature, inputs))
      outcome.withNan.insert(name);
    outcome.arrays.emplace_back(name, std::move(array));
  };
  const intptr_t *words = results.data();
  for (const Port &result : signature.results)
    add(result.name, takeResult(words, result));
  if (!signature.manifest.empty())
    outcome.table = signature.results.size() - 1;
  for (size_t index = 0; index < inputs.size(); ++index)
    if (buffers[index] && buffers[index]->data != inputs[index].data)
      add("after_" + signature.arguments[index].name,
          std::move(*buffers[index]));
  outcome.peakBytes = heap::reset();
  return outcome;
}

Results Program::run(const std::vector<Array> &inputs,
                     unsigned numRepeats) const {
  Results results;
  std::vector<double> seconds;
  for (unsigned repeat = 0; repeat < numRepeats; ++repeat) {
    results.arrays.clear();
    results = runOnce(*this, inputs);
    seconds.push_back(results.runSeconds);
  }
  std::sort(seconds.begin(), seconds.end());
  results.runSeconds =
      (seconds[numRepeats / 2] + seconds[(numRepeats - 1) / 2]) / 2;
  return results;
}

Status Program::store(const Results &results, const std::string &folder,
                      unsigned launch) const {
  if (results.table) {
    record::StoredManifest manifest;
    record::TableReader table(manifest);
    Status status = parseManifest(signature.manifest, manifest);
    if (succeeded(status))
      status = table.open(results.arrays[*results.table].second);
    if (failed(status))
      return record::Error{"cannot read the table of probes: " +
                           status.getMessage()};
    SONDE_RETURN_IF_FAILED(blame::writeRun(table, folder, launch));
  }
  return record::addResults(record::Rank::get().getPart(folder), results);
}

std::string launch::listArrays(const Results &results) {
  constexpr size_t kMaxListed = 10;
  std::string text;
  size_t count = results.arrays.size();
  for (size_t index = 0; index < std::min(count, kMaxListed); ++index)
    text += printable(results.arrays[index].first) + ": " +
            results.arrays[index].second.describe() + '\n';
  if (count > kMaxListed)
    text += "and " + std::to_string(count - kMaxListed) + " more\n";
  return text;
}
