//===- Flags.cpp - The flags of a run -------------------------------------===//

#include "Reference/Launch/Flags.h"
#include "Reference/Launch/MadeInputs.h"

#include <climits>

using namespace sonde;
using namespace sonde::launch;

static bool parseSeed(const std::string &text, RunOptions &options) {
  std::optional<int64_t> seed = parseInteger(text);
  options.inputs.seed = seed.value_or(0);
  return seed.has_value();
}

static bool parseInput(const std::string &text, RunOptions &options) {
  options.inputs.sources.push_back(text);
  return true;
}

static bool parseRandomInputs(const std::string &text, RunOptions &options) {
  int64_t choice = text.empty() ? 1 : parseInteger(text).value_or(-1);
  options.inputs.fillsRandomly = choice == 1;
  return choice == 0 || choice == 1;
}

static bool parseFolder(const std::string &text, RunOptions &options) {
  options.folder = text;
  return !text.empty();
}

static bool parseCount(const std::string &text, unsigned &count) {
  int64_t number = parseInteger(text).value_or(-1);
  count = number;
  return number >= 0 && number < INT_MAX;
}

static bool parseRepeats(const std::string &text, RunOptions &options) {
  return parseCount(text, options.numRepeats) && options.numRepeats > 0;
}

static bool parseThreads(const std::string &text, RunOptions &options) {
  return parseCount(text, options.numThreads);
}

const std::vector<Flag> &launch::listFlags() {
  static const std::vector<Flag> flags = {
      {Flag::Compiling, "seed", "number",
       "The seed of random inputs and ops (default: 0)", "a whole number",
       parseSeed},
      {Flag::Inputs, "input", "[name=]source",
       "A .npy, .npz or safetensors file, a folder, a number or random[:scale]",
       "a source", parseInput},
      {Flag::Inputs, "random-inputs", nullptr,
       "Give random values to arguments with no input", "true or false",
       parseRandomInputs},
      {Flag::Running, "o", "folder", "The run folder", "a folder", parseFolder},
      {Flag::Running, "repeat", "count",
       "How often to run, for timing (default: 1)", "a count of 1 or more",
       parseRepeats},
      {Flag::Running, "threads", "count",
       "How many threads (default: one a core)", "a count", parseThreads},
  };
  return flags;
}

record::Status Flag::apply(const std::string &text, RunOptions &options) const {
  if (parse(text, options))
    return record::Status::success();
  std::string dashes = name[1] == '\0' ? "-" : "--";
  return record::Error{dashes + name + " needs " + expected + ", but got '" +
                       text + "'"};
}
