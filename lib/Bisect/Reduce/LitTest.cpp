//===- LitTest.cpp - Writes a sample as a test for stock tools ------------===//

#include "Bisect/Reduce/LitTest.h"
#include "Bisect/Reduce/PrintingMain.h"
#include "Bisect/Run/Child.h"
#include "Bisect/Run/Lowering.h"
#include "Reference/Execution/Leftovers.h"
#include "Reference/Execution/Libraries.h"
#include "Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;
using record::Status;
namespace fs = std::filesystem;

/// With this, the C library spoils memory that is new or freed.
static constexpr const char *kSpoilHeap =
    "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165";

namespace {
class TestWriter {
public:
  TestWriter(const Workbench &bench, const Sample &sample)
      : bench(bench), sample(sample), passes(sample.wrong),
        source(bench.tools.scratch / "closed.mlir"),
        wrong(bench.tools.scratch / "closed-wrong.mlir") {}

  Status write(const Stage &bad, LitTest &test);

private:
  Status findExpectedLines();
  Status chooseLowering();
  /// Fails if the stock tools cannot be run, or cannot lower the program.
  Status runStockTools(const fs::path &program, bool &passesTest) const;
  std::string findDoubt(bool &hidesFault) const;
  void printCommands(raw_ostream &os) const;

  const Workbench &bench;
  const Sample &sample;
  std::vector<PassCall> passes;
  /// The test's program, before and after the passes.
  fs::path source, wrong;
  std::vector<std::string> expected;
  StockLowering lowering;
  std::vector<std::string> libraries = {"mlir_c_runner_utils"};
  bool spoilsHeap = false;
};
} // namespace

/// FileCheck takes any run of spaces for one.
static std::vector<std::string> splitLines(StringRef text) {
  std::vector<std::string> lines;
  for (StringRef line : llvm::split(text, '\n')) {
    SmallVector<StringRef> words;
    llvm::SplitString(line, words);
    lines.push_back(llvm::join(words, " "));
  }
  return lines;
}

/// They are those that are the same whatever the garbage, and hold no address.
Status TestWriter::findExpectedLines() {
  Interface interface;
  interface.entry = "main";
  Input nothing;
  std::vector<Outcome> outcomes;
  SONDE_RETURN_IF_FAILED(bench.jit->run(source, interface,
                                        {{&nothing, 0xFF}, {&nothing, 0x7B}},
                                        AfterFailure::SkipAll, outcomes));
  if (!outcomes[1].failure.empty())
    return record::Error{outcomes[1].failure};
  for (auto [first, second] : llvm::zip(splitLines(outcomes[0].printed),
                                        splitLines(outcomes[1].printed)))
    if (first == second && !first.empty() &&
        !StringRef(first).contains("base@"))
      expected.push_back(first);
  return Status::success();
}

Status TestWriter::chooseLowering() {
  lowering.verifies = sample.change.kind == Change::Failure;
  for (const fs::path &file : {source, wrong}) {
    OwningOpRef<ModuleOp> module = bench.read(file);
    if (!module)
      return record::Error{"Sonde cannot read what the pass makes of it"};
    execution::eraseSchedules(*module);
    // A pass may crash or hang, so a child goes first. If one fails, the stock
    // tools will say so.
    auto lower = [&] { return failed(lowering.add(*module)); };
    Child child;
    child.output = child.errors = "/dev/null";
    child.timeoutSeconds = bench.tools.timeoutSeconds;
    child.run(lower);
    if (child.status < 0)
      return record::Error{"cannot lower it: " + child.failure};
    lower();
  }
  std::string text = readWhole(wrong);
  spoilsHeap = StringRef(text).contains("alloc");
  if (StringRef(text).contains("printMemref"))
    libraries.emplace_back("mlir_runner_utils");
  if (StringRef(text).contains_insensitive("async"))
    libraries.emplace_back("mlir_async_runtime");
  return Status::success();
}

static std::string findStockTool(const std::string &name) {
  for (const std::string &spelling :
       {name + '-' + std::to_string(LLVM_VERSION_MAJOR), name})
    if (llvm::ErrorOr<std::string> path =
            llvm::sys::findProgramByName(spelling))
      return *path;
  return "";
}

Status TestWriter::runStockTools(const fs::path &program,
                                 bool &passesTest) const {
  std::string opt = findStockTool("mlir-opt"),
              runner = findStockTool("mlir-runner");
  if (opt.empty() || runner.empty())
    return record::Error{"mlir-opt or mlir-runner is not on the path"};
  fs::path lowered = bench.tools.scratch / "closed-lowered.mlir";
  SONDE_RETURN_IF_FAILED(bench.tools.execute(
      {opt, "-p", lowering.getPipeline(), program, "-o", lowered}));
  std::string printed;
  passesTest = succeeded(bench.tools.execute(
      {"/usr/bin/env", spoilsHeap ? kSpoilHeap : "--", runner,
       "--entry-point-result=void",
       "--shared-libs=" +
           llvm::join(llvm::map_range(libraries, execution::findMlirLibrary),
                      ","),
       lowered},
      &printed));
  ArrayRef<std::string> missing = expected;
  for (const std::string &line : splitLines(printed))
    if (!missing.empty() && line == missing.front())
      missing = missing.drop_front();
  passesTest &= missing.empty();
  return Status::success();
}

std::string TestWriter::findDoubt(bool &hidesFault) const {
  if (Status status = runStockTools(wrong, hidesFault); failed(status))
    return status.getMessage();
  if (hidesFault)
    return "it passes there, so the fault needs Sonde's checks or your runner";
  bool passesTest = false;
  if (Status status = runStockTools(source, passesTest); failed(status))
    return status.getMessage();
  return passesTest ? "" : "it fails there without the pass too";
}

/// Quotes for lit and its shell.
static std::string quoteWord(StringRef word) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("-_./=").contains(c);
  };
  if (llvm::all_of(word, isPlain))
    return word.str();
  std::string quoted = "'";
  for (char c : word) {
    if (c == '\'')
      quoted += "'\"'\"'";
    else if (c == '%')
      quoted += "%%";
    else
      quoted += llvm::isSpace(c) ? ' ' : c;
  }
  return quoted + "'";
}

void TestWriter::printCommands(raw_ostream &os) const {
  ArrayRef<std::string> opt = bench.tools.opt;
  std::string pipeline = joinPipeline(passes);
  os << "// RUN: ";
  if (opt.size() < 2 || opt[1] != "opt") {
    os << quoteWord(fs::path(opt[0]).filename().string());
  } else {
    os << (StringRef(pipeline).contains("trace-") ? "sonde-opt" : "mlir-opt");
    opt = opt.drop_front();
  }
  for (const std::string &word : opt.drop_front())
    os << ' ' << quoteWord(word);
  os << " %s -p " << quoteWord(pipeline) << " \\\n// RUN: | mlir-opt -p "
     << quoteWord(lowering.getPipeline()) << " \\\n// RUN: | ";
  if (spoilsHeap)
    os << "env " << kSpoilHeap << " \\\n// RUN:   ";
  os << "mlir-runner --entry-point-result=void --shared-libs=%"
     << llvm::join(libraries, ",%");
  if (!expected.empty())
    os << " \\\n// RUN: | FileCheck %s --match-full-lines";
  os << "\n\n";
  for (const std::string &line : expected)
    os << (StringRef(line).contains("[[") || StringRef(line).contains("{{")
               ? "// CHECK{LITERAL}: "
               : "// CHECK: ")
       << line << '\n';
}

Status TestWriter::write(const Stage &bad, LitTest &test) {
  Silence silence(bench.context);
  OwningOpRef<ModuleOp> module = addPrintingMain(sample);
  if (!module)
    return record::Error{"cannot add a 'main'"};
  SONDE_RETURN_IF_FAILED(Workbench::write(*module, source));
  SONDE_RETURN_IF_FAILED(findExpectedLines());
  SONDE_RETURN_IF_FAILED(bench.tools.applyPasses(passes, source, wrong));
  SONDE_RETURN_IF_FAILED(chooseLowering());
  test.doubt = findDoubt(test.hidesFault);

  if (OwningOpRef<ModuleOp> schedule =
          bad.transform ? bench.read(bad.schedule) : nullptr) {
    module->push_back(schedule.release());
    passes.back().setup.clear();
    std::string eraser = "test-transform-dialect-erase-schedule";
    passes.push_back({eraser, eraser, "", {}});
  }
  llvm::raw_string_ostream os(test.text);
  printCommands(os);
  os << '\n' << *module << '\n';
  return Status::success();
}

Status LitTest::make(const Workbench &bench, const Sample &sample,
                     const Stage &bad) {
  return TestWriter(bench, sample).write(bad, *this);
}
