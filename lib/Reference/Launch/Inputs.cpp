//===- Inputs.cpp - Finds an array for each argument ----------------------===//

#include "Reference/Launch/Inputs.h"
#include "Record/ArrayFile.h"
#include "Reference/Launch/MadeInputs.h"

#include <algorithm>
#include <deque>
#include <unistd.h>
#include <unordered_map>

using namespace sonde;
using namespace sonde::launch;
using record::Array;
using record::ArrayFile;

namespace {
class InputLoader {
public:
  InputLoader(const std::vector<Port> &arguments, const InputOptions &options);

  Inputs run();
  /// Returns the array of a file that is meant for an argument, of any type.
  std::optional<Array> peek(size_t index) const;

private:
  /// An array of a file, or a number or `random` as it was typed.
  struct Source {
    std::string text;
    std::optional<ArrayFile::Entry> entry;
  };

  void assignSources();
  void addSource(std::string text);
  void addFile(const std::string &path, const ArrayFile &file);
  void assign(size_t index, Source source);
  std::optional<size_t> findArgument(const std::string &name) const;
  Array read(size_t index, const Source &source);
  Array make(size_t index, const std::string &text);
  Array fillRandomly(size_t index);
  Array load(size_t index);

  Array fail(std::string message, std::optional<size_t> index = std::nullopt) {
    inputs.problems.push_back({std::move(message), index});
    return {};
  }
  /// Says what the argument is, and then `reason`.
  Array refuse(size_t index, const std::string &reason) {
    return fail("argument '" + arguments[index].name + "' is " +
                    arguments[index].describe() + ", " + reason,
                index);
  }

  const std::vector<Port> &arguments;
  const InputOptions &options;
  std::unordered_map<std::string, size_t> byName;
  std::vector<std::optional<Source>> assigned;
  std::deque<Source> unnamed, unmatched;
  Inputs inputs;
};
} // namespace

bool Inputs::hasErrors() const {
  return std::any_of(problems.begin(), problems.end(),
                     std::mem_fn(&InputProblem::isError));
}

InputLoader::InputLoader(const std::vector<Port> &arguments,
                         const InputOptions &options)
    : arguments(arguments), options(options), assigned(arguments.size()) {
  for (size_t index = 0; index < arguments.size(); ++index)
    byName.try_emplace(arguments[index].name, index);
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (!arguments[index].role.empty())
      byName.try_emplace(arguments[index].role, index);
    byName.try_emplace("arg" + std::to_string(index), index);
  }
  assignSources();
}

static bool startsWith(const std::string &text, std::string_view prefix) {
  return text.compare(0, prefix.size(), prefix) == 0;
}

std::optional<size_t> InputLoader::findArgument(const std::string &name) const {
  // Thunder calls the parameter `layers.0.bias` `t_layers_0_bias`.
  std::string parameter = "t_" + name;
  std::replace(parameter.begin(), parameter.end(), '.', '_');
  std::string bare =
      name.substr(startsWith(name, "arg_") ? 4 : startsWith(name, "%"));
  for (const std::string &candidate : {name, bare, parameter})
    if (auto entry = byName.find(candidate); entry != byName.end())
      return entry->second;
  // DataParallel and torch.compile put these before the keys of a state dict.
  for (std::string_view wrapper : {"module.", "_orig_mod."})
    if (startsWith(name, wrapper))
      return findArgument(name.substr(wrapper.size()));
  return std::nullopt;
}

void InputLoader::assign(size_t index, Source source) {
  // A later input may replace one array of an archive or a folder.
  if (const std::optional<Source> &old = assigned[index];
      old && (!old->entry || old->entry->name.empty()))
    fail("argument '" + arguments[index].name + "' is given twice", index);
  assigned[index] = std::move(source);
}

void InputLoader::addFile(const std::string &path, const ArrayFile &file) {
  std::vector<Source> others;
  for (const ArrayFile::Entry &entry : file.entries) {
    if (std::optional<size_t> index = findArgument(entry.name))
      assign(*index, {path, entry});
    else
      others.push_back({path, entry});
  }
  if (others.size() < file.entries.size()) {
    unmatched.insert(unmatched.end(), others.begin(), others.end());
    return;
  }
  std::string mismatch =
      "no array in '" + path + "' has the name of an argument";
  if (others.empty() || (!file.isOrdered && others.size() > 1)) {
    fail(mismatch);
    return;
  }
  // A state dict's order is not the order of Thunder's arguments.
  if (others.size() > 1 && !startsWith(others[0].entry->name, "arr_"))
    inputs.problems.push_back({mismatch + ", so they are taken in order",
                               std::nullopt, /*isError=*/false});
  unnamed.insert(unnamed.end(), others.begin(), others.end());
}

static bool isRandom(const std::string &text) {
  return text == "random" || startsWith(text, "random:");
}

static bool exists(const std::string &path) {
  return access(path.c_str(), F_OK) == 0;
}

void InputLoader::addSource(std::string text) {
  std::optional<size_t> index;
  std::string name;
  if (size_t sign = text.find('=');
      sign != std::string::npos && !exists(text)) {
    name = text.substr(0, sign);
    text.erase(0, sign + 1);
    if (!(index = findArgument(name))) {
      std::string names;
      for (const Port &argument : arguments)
        names += (names.empty() ? "" : ", ") + argument.name;
      fail("there is no argument '" + name + "'; the arguments are: " + names);
      return;
    }
  }
  if ((isRandom(text) || parseReal(text) || parseInteger(text)) &&
      !exists(text)) {
    Source source{text, std::nullopt};
    return index ? assign(*index, source) : unnamed.push_back(source);
  }

  ArrayFile file;
  if (record::Status status = file.open(text); failed(status)) {
    fail("cannot read the input '" + text + "': " + status.getMessage());
    return;
  }
  if (!index)
    return addFile(text, file);
  for (const ArrayFile::Entry &entry : file.entries)
    if (file.entries.size() == 1 || findArgument(entry.name) == index)
      return assign(*index, {text, entry});
  fail("'" + text + "' holds " + std::to_string(file.entries.size()) +
       " arrays, and none is called '" + name + "'");
}

static bool fits(const Array &array, const Port &argument) {
  const record::ElementType &wanted = *argument.elementType,
                            &given = *array.type;
  bool holdsBits = wanted.isStoredAsBits() && given.bytes == wanted.bytes &&
                   given.isInteger();
  bool isSameType = &given == &wanted ||
                    (!wanted.isStoredAsBits() && !given.isStoredAsBits() &&
                     given.numpy == wanted.numpy);
  return (holdsBits || isSameType) &&
         (!argument.shape ||
          std::equal(argument.shape->begin(), argument.shape->end(),
                     array.shape.begin(), array.shape.end(),
                     [](int64_t want, int64_t size) {
                       return want == kDynamic || want == size;
                     }));
}

Array InputLoader::read(size_t index, const Source &source) {
  const Port &argument = arguments[index];
  std::string origin = "'" + source.text + "'";
  if (!source.entry->name.empty())
    origin = "'" + source.entry->name + "' in " + origin;

  inputs.files.push_back(source.entry->path);
  Array array;
  if (record::Status status = source.entry->read(array); failed(status))
    return fail("cannot read argument '" + argument.name + "' from " + origin +
                    ": " + status.getMessage(),
                index);
  if (!fits(array, argument))
    return refuse(index, "but " + origin + " holds " + array.describe());
  array.type = argument.elementType;
  if (array.type->kind == record::ElementType::Boolean)
    for (char &byte : array.data)
      byte = static_cast<char>(byte != 0);
  return array;
}

Array InputLoader::make(size_t index, const std::string &text) {
  const Port &argument = arguments[index];
  if (!argument.hasStaticShape())
    return refuse(index, "so only a file can give its sizes");
  std::optional<int64_t> bytes =
      record::countBytes(*argument.elementType, *argument.shape);
  if (!bytes || *bytes / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES))
    return refuse(index, "which is more than this machine's memory");

  if (!isRandom(text)) {
    std::optional<Array> constant = makeConstant(argument, text);
    return constant ? std::move(*constant)
                    : refuse(index, "which cannot hold '" + text + "'");
  }
  std::string suffix = text.substr(std::min(text.size(), sizeof "random"));
  std::optional<double> scale = parseReal(suffix);
  bool isUsable = scale > 0 && scale < 0x1p63;
  if (text != "random" && !isUsable)
    return refuse(index, "and 'random:' has to end in a positive number");
  std::optional<Array> random =
      makeRandom(argument, index, scale, options.seed);
  return random
             ? std::move(*random)
             : refuse(index, "which cannot hold the numbers of '" + text + "'");
}

/// An array that went unused may be this argument's, under a wrong name.
Array InputLoader::fillRandomly(size_t index) {
  if (!unmatched.empty())
    inputs.problems.push_back(
        {"argument '" + arguments[index].name + "' is random, while '" +
             unmatched[0].entry->name + "' in '" + unmatched[0].text +
             "' is the name of no argument",
         index, /*isError=*/false});
  unmatched.clear();
  return options.leavesRandomOpen ? Array() : make(index, "random");
}

Array InputLoader::load(size_t index) {
  if (const std::optional<Source> &source = assigned[index])
    return source->entry ? read(index, *source) : make(index, source->text);
  if (arguments[index].isCotangent)
    return make(index, "1");
  if (options.fillsRandomly)
    return fillRandomly(index);
  return refuse(index, "but has no input; pass --input " +
                           arguments[index].name + "=FILE, or --random-inputs");
}

void InputLoader::assignSources() {
  for (const std::string &source : options.sources)
    addSource(source);
  for (std::optional<Source> &source : assigned) {
    if (!source && !unnamed.empty()) {
      source = unnamed.front();
      unnamed.pop_front();
    }
  }
}

std::optional<Array> InputLoader::peek(size_t index) const {
  const std::optional<Source> &source = assigned[index];
  if (Array array;
      source && source->entry && succeeded(source->entry->read(array)))
    return array;
  return std::nullopt;
}

Inputs InputLoader::run() {
  if (!inputs.hasErrors() && !unnamed.empty())
    fail("the program takes " + std::to_string(arguments.size()) +
         (arguments.size() == 1 ? " input" : " inputs") + ", so '" +
         unnamed.front().text + "' is one too many");
  if (!inputs.hasErrors())
    for (size_t index = 0; index < arguments.size(); ++index)
      inputs.arrays.push_back(load(index));
  return std::move(inputs);
}

Inputs launch::loadInputs(const std::vector<Port> &arguments,
                          const InputOptions &options) {
  return InputLoader(arguments, options).run();
}

void launch::takeTypesFromInputs(std::vector<Port> &arguments,
                                 const InputOptions &options) {
  InputLoader loader(arguments, options);
  for (size_t index = 0; index < arguments.size(); ++index) {
    std::optional<Array> array =
        arguments[index].elementType ? std::nullopt : loader.peek(index);
    if (!array)
      continue;
    // That is how bf16 is saved, and traces this old have no ui16.
    arguments[index].elementType =
        array->type == &record::ElementType::get("ui16")
            ? &record::ElementType::get("bf16")
            : array->type;
    arguments[index].shape = array->shape;
  }
}
