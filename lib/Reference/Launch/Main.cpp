//===- Main.cpp - The command line of a compiled program ------------------===//

#include "Reference/Launch/Main.h"
#include "Record/FolderClaim.h"
#include "Record/RunReader.h"
#include "Reference/Launch/Heap.h"
#include "Reference/Launch/Inputs.h"
#include "Support/Printable.h"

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

static Status parseFlags(int argc, char **argv, RunOptions &options,
                         bool &wantsHelp) {
  const std::vector<Flag> &flags = listFlags();
  std::vector<option> names;
  names.reserve(flags.size() + 2);
  for (const Flag &flag : flags)
    names.push_back({flag.name,
                     flag.valueName ? required_argument : optional_argument,
                     nullptr, 0});
  names.push_back({"help", no_argument, nullptr, 'h'});
  names.push_back({});

  while (true) {
    int index = 0;
    int letter = getopt_long(argc, argv, "o:h", names.data(), &index);
    if (letter == -1)
      break;
    if (letter == '?')
      return Error{"see --help"};
    if (letter == 'h')
      wantsHelp = true;
    else if (letter == 'o')
      options.folder = optarg;
    else
      SONDE_RETURN_IF_FAILED(flags[index].apply(optarg ? optarg : "", options));
  }
  if (optind < argc)
    return Error{"'" + std::string(argv[optind]) + "' needs --input before it"};
  if (options.folder.empty() && !wantsHelp)
    return Error{"-o needs a folder"};
  return Status::success();
}

static void printHelp(const char *name, const Signature &signature) {
  std::cout
      << "usage: " << name << " [FLAG]... -o FOLDER\n\n"
      << "Runs a program that Sonde has compiled, and writes a run folder.\n\n";
  for (const Flag &flag : listFlags()) {
    std::cout << (flag.name[1] == '\0' ? "  -" : "  --") << flag.name;
    if (flag.valueName)
      std::cout << " <" << flag.valueName << '>';
    std::cout << "\n      " << flag.help << '\n';
  }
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

static Status runAndStore(const Program &program, const Inputs &inputs,
                          const RunOptions &options, Runner runner,
                          record::Results &results, record::Run &run) {
  record::FolderClaim claim;
  SONDE_RETURN_IF_FAILED(claim.take(options.folder, inputs.files));
  SONDE_RETURN_IF_FAILED(
      runner(program, inputs.arrays, options, claim.getLaunch(), results));
  SONDE_RETURN_IF_FAILED(
      program.store(results, options.folder, claim.getLaunch()));
  return record::readRun(record::Rank::get().getPart(options.folder), run);
}

int launch::runMain(int argc, char **argv, Runner runner) {
  auto fail = [](const Error &error) {
    std::cerr << "error: " << printable(error.message) << '\n';
    return 2;
  };
  Program program{Signature::decode(sondeSignature), sondeProgram};
  RunOptions options;
  bool wantsHelp = false;
  if (Status status = parseFlags(argc, argv, options, wantsHelp);
      failed(status))
    return fail(status.getError());
  if (wantsHelp) {
    printHelp(argv[0], program.signature);
    return 0;
  }

  Inputs inputs = loadInputs(program.signature.arguments, options.inputs);
  for (const InputProblem &problem : inputs.problems)
    std::cerr << (problem.isError ? "error: " : "warning: ")
              << printable(problem.message) << '\n';
  if (inputs.hasErrors())
    return 2;

  const std::string &folder = options.folder;
  record::Results results;
  record::Run run;
  if (Status status =
          runAndStore(program, inputs, options, runner, results, run);
      failed(status))
    return fail(status.getError());
  if (run.hasNan())
    std::cout << "found a NaN; see 'sonde report " << printable(folder)
              << "'\n";
  printSummary(results, folder);
  if (!std::cout.flush())
    return fail({"cannot write to standard output"});
  return run.hasNan() ? 1 : 0;
}
