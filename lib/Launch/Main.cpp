//===- Main.cpp - The command line of a compiled program ------------------===//

#include "Launch/Main.h"
#include "Launch/Heap.h"
#include "Launch/Inputs.h"
#include "Launch/MadeInputs.h"
#include "Record/FolderClaim.h"
#include "Record/RunReader.h"
#include "Support/Printable.h"

#include <climits>
#include <getopt.h>
#include <iostream>

using namespace sonde;
using namespace sonde::launch;
using record::Error;
using record::Status;

extern "C" {
launch::Function sondeProgram;
extern const char sondeSignature[];

void *sondeAllocate(size_t bytes) { return heap::allocate(bytes); }
void sondeRelease(void *pointer) { heap::release(pointer); }
}

namespace {
struct Flags {
  Status parse(int argc, char **argv);

  InputOptions inputs;
  RunSettings settings;
  bool wantsHelp = false;
};
} // namespace

Status Flags::parse(int argc, char **argv) {
  constexpr option kOptions[] = {{"input", required_argument, nullptr, 'i'},
                                 {"random-inputs", no_argument, nullptr, 'r'},
                                 {"seed", required_argument, nullptr, 's'},
                                 {"repeat", required_argument, nullptr, 'n'},
                                 {"threads", required_argument, nullptr, 't'},
                                 {"help", no_argument, nullptr, 'h'},
                                 {}};
  for (int flag;
       (flag = getopt_long(argc, argv, "o:h", kOptions, nullptr)) != -1;) {
    std::string text = optarg ? optarg : "";
    std::optional<int64_t> number = parseInteger(text);
    if (flag == 'i')
      inputs.sources.push_back(text);
    else if (flag == 'r')
      inputs.fillsRandomly = true;
    else if (flag == 'o')
      settings.folder = text;
    else if (flag == 'h')
      wantsHelp = true;
    else if (flag == 's' && number)
      inputs.seed = *number;
    else if (flag == 'n' && number > 0 && number < INT_MAX)
      settings.numRepeats = *number;
    else if (flag == 't' && number >= 0 && number < INT_MAX)
      settings.numThreads = *number;
    else
      return Error{flag == '?'
                       ? "see --help"
                       : "'" + text + "' is not a number that its flag takes"};
  }
  if (optind < argc)
    return Error{"'" + std::string(argv[optind]) + "' needs --input before it"};
  return settings.folder.empty() && !wantsHelp ? Error{"-o needs a folder"}
                                               : Status();
}

static void printHelp(const char *name, const Signature &signature) {
  std::cout
      << "usage: " << name
      << " [--input [NAME=]SOURCE]... [--random-inputs] [--seed N]\n"
         "       [--repeat N] [--threads N] -o FOLDER\n\n"
         "Runs a program that Sonde has compiled, and writes a run folder.\n"
         "A source is a .npy, .npz or safetensors file, a folder, a number or "
         "random[:SCALE].\n";
  for (auto [title, ports] : {std::pair("Arguments", &signature.arguments),
                              {"Results", &signature.results}}) {
    std::cout << '\n' << title << ":\n";
    for (const Port &port : *ports)
      std::cout << "  " << printable(port.name) << ": " << port.describe()
                << '\n';
  }
}

static void printSummary(const record::Results &results,
                         const std::string &folder) {
  std::cout << listArrays(results);
  if (const std::optional<record::DeviceTraffic> &traffic = results.traffic)
    std::cout << "launches " << traffic->launches << ", uploads "
              << traffic->uploads << ", downloads " << traffic->downloads
              << ", host syncs " << traffic->syncs << '\n';
  std::cout.precision(3);
  std::cout << "ran in " << std::fixed << results.runSeconds * 1e3
            << " ms, wrote " << printable(folder) << '\n';
}

int launch::runMain(int argc, char **argv, Runner runner) {
  auto fail = [](const Error &error) {
    std::cerr << "error: " << printable(error.message) << '\n';
    return 2;
  };
  Program program{Signature::decode(sondeSignature), sondeProgram};
  Flags flags;
  if (Status status = flags.parse(argc, argv))
    return fail(*status);
  if (flags.wantsHelp) {
    printHelp(argv[0], program.signature);
    return 0;
  }

  Inputs inputs = loadInputs(program.signature.arguments, flags.inputs);
  for (const InputProblem &problem : inputs.problems)
    std::cerr << (problem.isError ? "error: " : "warning: ")
              << printable(problem.message) << '\n';
  if (inputs.hasErrors())
    return 2;

  const std::string &folder = flags.settings.folder;
  record::Results results;
  record::Run run;
  record::FolderClaim claim;
  Status status = claim.take(folder, inputs.files);
  flags.settings.launch = claim.getLaunch();
  if (status ||
      (status = runner(program, inputs.arrays, flags.settings, results)) ||
      (status = program.store(results, folder, claim.getLaunch())) ||
      (status = record::readRun(record::Rank::get().getPart(folder), run)))
    return fail(*status);
  if (run.hasNan())
    std::cout << "found a NaN; see 'sonde report " << printable(folder)
              << "'\n";
  printSummary(results, folder);
  if (!std::cout.flush())
    return fail({"cannot write to standard output"});
  return run.hasNan() ? 1 : 0;
}
