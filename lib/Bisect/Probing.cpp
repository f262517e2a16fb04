//===- Probing.cpp - Names the op at which two stages part ----------------===//

#include "Bisect/Probing.h"

using namespace sonde;
using namespace sonde::bisect;
using llvm::ArrayRef;
using record::Status;
namespace fs = std::filesystem;

namespace {
/// A program, and the passes that take it to each side of a change.
struct Subject {
  /// Probes that go through the passes name the ops as the user wrote them.
  Status probeBeforePasses(Probing &probing) const;
  Status diffPrograms(const fs::path &before, const fs::path &after,
                      Probing &probing) const;

  const Workbench &bench;
  const Interface &interface;
  const Input &input;
  fs::path program;
  ArrayRef<PassCall> right, wrong;
};
} // namespace

Status Subject::diffPrograms(const fs::path &before, const fs::path &after,
                             Probing &probing) const {
  const fs::path &scratch = bench.tools.scratch;
  fs::path inputs = scratch / "probed-inputs";
  SONDE_RETURN_IF_FAILED(writeInput(input, inputs));
  fs::path first = scratch / "before", second = scratch / "after";
  for (const auto &[file, folder] :
       {std::pair(before, first), {after, second}}) {
    // Without the bounds, each turn of a loop would leave a file for each op.
    std::vector<std::string> words = bench.tools.run;
    words.insert(words.end(),
                 {file, "-o", folder, "--entry=" + interface.entry,
                  "--probe=dump", "--max-hits=32", "--dump-hits=1-32"});
    if (!input.arrays.empty())
      words.push_back("--input=" + inputs.string());
    SONDE_RETURN_IF_FAILED(bench.tools.execute(words));
  }
  return bench.comparer.compareRuns(first, second, probing.divergence);
}

Status Subject::probeBeforePasses(Probing &probing) const {
  const fs::path &scratch = bench.tools.scratch;
  fs::path probed = scratch / "probed.mlir",
           before = scratch / "probed-right.mlir",
           after = scratch / "probed-wrong.mlir";
  // The user's tool need not know Sonde's passes.
  SONDE_RETURN_IF_FAILED(bench.tools.execute(
      {bench.tools.run[0], "opt", "--allow-unregistered-dialect",
       "--mlir-print-debuginfo", "--trace-insert-debug", program, "-o",
       probed}));
  SONDE_RETURN_IF_FAILED(bench.tools.applyPasses(right, probed, before));
  SONDE_RETURN_IF_FAILED(bench.tools.applyPasses(wrong, probed, after));
  Baseline baseline(*bench.jit, bench.comparer, interface);
  std::optional<Change> change;
  SONDE_RETURN_IF_FAILED(baseline.establish(before, {input}));
  SONDE_RETURN_IF_FAILED(baseline.findChange(after, change));
  probing.vanishes = !change;
  return change ? diffPrograms(before, after, probing) : Status::success();
}

void Probing::run(const Workbench &bench, const Bisection &bisection,
                  const Interface &interface, const Sample *sample) {
  bench.showProgress("probing");
  const Stage &good = bisection.getGood(), &bad = bisection.getBad();
  Subject subject{
      bench,
      sample ? sample->interface : interface,
      sample ? sample->change.input : bisection.change->input,
      good.file,
      {},
      ArrayRef(bad.recipe).take_back(bisection.getSuspects().size())};
  fs::path before = good.file, after = bad.file;
  auto probe = [&]() -> Status {
    if (sample) {
      subject.program = bench.tools.scratch / "sample.mlir";
      subject.right = sample->right;
      subject.wrong = sample->wrong;
      before = bench.tools.scratch / "right.mlir";
      after = bench.tools.scratch / "wrong.mlir";
      SONDE_RETURN_IF_FAILED(
          Workbench::write(*sample->module, subject.program));
      SONDE_RETURN_IF_FAILED(
          bench.tools.applyPasses(subject.right, subject.program, before));
      SONDE_RETURN_IF_FAILED(
          bench.tools.applyPasses(subject.wrong, subject.program, after));
    }
    if (succeeded(subject.probeBeforePasses(*this)) && divergence)
      return Status::success();
    // Probes that come after the pass cannot get in its way.
    return subject.diffPrograms(before, after, *this);
  };
  if (Status status = probe(); failed(status))
    failure = status.getMessage();
  else if (!divergence)
    failure = "no op that is in both programs differs";
}
