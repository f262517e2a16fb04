//===- Inputs.cpp - Finds a value for each argument -----------------------===//

#include "Execution/Inputs.h"
#include "Conversion/Signature.h"
#include "Execution/MadeInputs.h"
#include "Record/ArrayFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using namespace mlir;
using namespace sonde;
using record::Array;
using record::ArrayFile;

namespace {
class InputLoader {
public:
  InputLoader(ArrayRef<Port> arguments, const InputOptions &options,
              MLIRContext *context);

  FailureOr<std::vector<Array>> run();

private:
  /// An array of a file, or a number or `random` as it was typed.
  struct Source {
    std::string text;
    std::optional<ArrayFile::Entry> entry;
  };

  void addSource(StringRef text);
  void addFile(StringRef path, const ArrayFile &file);
  void assign(size_t index, Source source);
  std::optional<size_t> findArgument(StringRef name) const;
  std::optional<Array> read(const Port &argument, const Source &source);
  std::optional<Array> make(const Port &argument, StringRef text);
  std::optional<Array> fillRandomly(const Port &argument);

  InFlightDiagnostic error(std::optional<Location> loc = std::nullopt) {
    hasFailed = true;
    return emitError(loc.value_or(UnknownLoc::get(context)));
  }

  ArrayRef<Port> arguments;
  const InputOptions &options;
  MLIRContext *context;
  llvm::StringMap<size_t> byName;
  std::vector<std::optional<Source>> assigned;
  std::vector<Source> unnamed, unmatched;
  bool hasFailed = false;
};
} // namespace

InputLoader::InputLoader(ArrayRef<Port> arguments, const InputOptions &options,
                         MLIRContext *context)
    : arguments(arguments), options(options), context(context),
      assigned(arguments.size()) {
  for (auto [index, argument] : llvm::enumerate(arguments))
    byName.try_emplace(argument.name, index);
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!argument.role.empty())
      byName.try_emplace(argument.role, index);
    byName.try_emplace("arg" + std::to_string(index), index);
  }
}

std::optional<size_t> InputLoader::findArgument(StringRef name) const {
  // Thunder calls the parameter `layers.0.bias` `t_layers_0_bias`.
  std::string parameter = "t_" + name.str();
  llvm::replace(parameter, '.', '_');
  StringRef bare = name;
  if (!bare.consume_front("arg_"))
    bare.consume_front("%");
  for (StringRef candidate : {name, bare, StringRef(parameter)})
    if (auto entry = byName.find(candidate); entry != byName.end())
      return entry->second;
  return std::nullopt;
}

void InputLoader::assign(size_t index, Source source) {
  // A later input may replace one array of an archive or a folder.
  if (const std::optional<Source> &old = assigned[index];
      old && (!old->entry || old->entry->name.empty()))
    error(arguments[index].loc)
        << "argument '" << arguments[index].name << "' is given twice";
  assigned[index] = std::move(source);
}

void InputLoader::addFile(StringRef path, const ArrayFile &file) {
  bool hasMatch = false;
  for (const ArrayFile::Entry &entry : file.entries) {
    if (std::optional<size_t> index = findArgument(entry.name)) {
      assign(*index, {path.str(), entry});
      hasMatch = true;
    }
  }
  if (hasMatch) {
    for (const ArrayFile::Entry &entry : file.entries)
      if (!findArgument(entry.name))
        unmatched.push_back({path.str(), entry});
    return;
  }
  if (file.entries.empty() || (!file.isOrdered && file.entries.size() > 1)) {
    error() << "no array in '" << path << "' has the name of an argument";
    return;
  }
  for (const ArrayFile::Entry &entry : file.entries)
    unnamed.push_back({path.str(), entry});
}

static bool isMade(StringRef text) {
  double number = 0;
  return text.split(':').first == "random" || !text.getAsDouble(number) ||
         text.equals_insensitive("true") || text.equals_insensitive("false");
}

void InputLoader::addSource(StringRef text) {
  std::optional<size_t> index;
  StringRef name;
  if (text.contains('=') && !llvm::sys::fs::exists(text)) {
    std::tie(name, text) = text.split('=');
    if (!(index = findArgument(name))) {
      error() << "there is no argument '" << name << "'; the arguments are: "
              << llvm::join(
                     llvm::map_range(arguments, std::mem_fn(&Port::name)),
                     ", ");
      return;
    }
  }
  if (isMade(text) && !llvm::sys::fs::exists(text)) {
    Source source{text.str(), std::nullopt};
    return index ? assign(*index, source) : unnamed.push_back(source);
  }

  ArrayFile file;
  if (record::Status status = file.open(text.str())) {
    error() << "cannot read the input '" << text << "': " << status->message;
    return;
  }
  if (!index)
    return addFile(text, file);
  for (const ArrayFile::Entry &entry : file.entries)
    if (file.entries.size() == 1 || findArgument(entry.name) == index)
      return assign(*index, {text.str(), entry});
  error() << "'" << text << "' holds " << file.entries.size()
          << " arrays, and none is called '" << name << "'";
}

static bool fits(const Array &array, const Port &argument) {
  const record::ElementType &wanted = *argument.elementType;
  bool holdsBits = wanted.isStoredAsBits() &&
                   array.type->bytes == wanted.bytes &&
                   llvm::is_contained({'i', 'u'}, array.type->name[0]) &&
                   array.type->name != "i1";
  bool isSameType =
      array.type == &wanted ||
      (!wanted.isStoredAsBits() && !array.type->isStoredAsBits() &&
       array.type->numpy == wanted.numpy);
  return (holdsBits || isSameType) &&
         (!argument.shape || llvm::equal(*argument.shape, array.shape,
                                         [](int64_t want, int64_t size) {
                                           return ShapedType::isDynamic(want) ||
                                                  want == size;
                                         }));
}

std::optional<Array> InputLoader::read(const Port &argument,
                                       const Source &source) {
  std::string origin = "'" + source.text + "'";
  if (!source.entry->name.empty())
    origin = "'" + source.entry->name + "' in " + origin;
  Array array;
  if (record::Status status = source.entry->read(array)) {
    error(argument.loc) << "cannot read argument '" << argument.name
                        << "' from " << origin << ": " << status->message;
    return std::nullopt;
  }
  if (!fits(array, argument)) {
    error(argument.loc) << "argument '" << argument.name << "' is "
                        << argument.describe() << ", but " << origin
                        << " holds " << array.describe();
    return std::nullopt;
  }
  array.type = argument.elementType;
  if (array.type->name == "i1")
    for (char &byte : array.data)
      byte = static_cast<char>(byte != 0);
  return array;
}

std::optional<Array> InputLoader::make(const Port &argument, StringRef text) {
  auto refuse = [&](const Twine &reason) {
    error(argument.loc) << "argument '" << argument.name << "' is "
                        << argument.describe() << ", " << reason;
    return std::nullopt;
  };
  if (!argument.shape || ShapedType::isDynamicShape(*argument.shape))
    return refuse("so only a file can give its sizes");
  std::optional<int64_t> bytes = record::countBytes(
      *argument.elementType, {argument.shape->begin(), argument.shape->end()});
  if (!bytes || *bytes / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES))
    return refuse("which is more than this machine's memory");

  if (auto [word, suffix] = text.split(':'); word == "random") {
    double scale = 0;
    if (!suffix.empty() && (suffix.getAsDouble(scale) || std::isnan(scale) ||
                            scale <= 0 || scale >= 0x1p63))
      return refuse("and 'random:' has to end in a positive number");
    return makeRandom(argument, &argument - arguments.begin(),
                      suffix.empty() ? std::nullopt : std::optional(scale),
                      options.seed);
  }
  std::optional<Array> constant = makeConstant(argument, text);
  return constant ? constant : refuse("which cannot hold '" + text + "'");
}

/// An array that went unused may be this argument's, under a wrong name.
std::optional<Array> InputLoader::fillRandomly(const Port &argument) {
  if (!unmatched.empty())
    emitWarning(argument.loc)
        << "argument '" << argument.name << "' is random, while '"
        << unmatched[0].entry->name << "' in '" << unmatched[0].text
        << "' is the name of no argument";
  unmatched.clear();
  return make(argument, "random");
}

FailureOr<std::vector<Array>> InputLoader::run() {
  for (const std::string &source : options.sources)
    addSource(source);
  if (hasFailed)
    return failure();
  ArrayRef<Source> rest = unnamed;
  for (std::optional<Source> &source : assigned)
    if (!source && !rest.empty())
      source = rest.consume_front();
  if (!rest.empty())
    return error() << "the program takes " << arguments.size()
                   << (arguments.size() == 1 ? " input" : " inputs") << ", so '"
                   << rest.front().text << "' is one too many";

  std::vector<Array> arrays;
  for (auto [argument, source] : llvm::zip_equal(arguments, assigned)) {
    std::optional<Array> array;
    if (source)
      array = source->entry ? read(argument, *source)
                            : make(argument, source->text);
    else if (StringRef(argument.role).starts_with(kCotangentRole))
      array = make(argument, "1");
    else if (options.fillsRandomly)
      array = fillRandomly(argument);
    else
      error(argument.loc) << "argument '" << argument.name << "' is "
                          << argument.describe()
                          << ", but has no input; pass --input "
                          << argument.name << "=FILE, or --random-inputs";
    arrays.push_back(std::move(array).value_or(Array()));
  }
  if (hasFailed)
    return failure();
  return arrays;
}

FailureOr<std::vector<Array>> sonde::loadInputs(ArrayRef<Port> arguments,
                                                const InputOptions &options,
                                                MLIRContext *context) {
  return InputLoader(arguments, options, context).run();
}
