//===- InputMaker.cpp - Makes inputs that find faults ---------------------===//

#include "Bisect/Judge/InputMaker.h"
#include "Bisect/Judge/DrawnArrays.h"
#include "Reference/Launch/MadeInputs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <unistd.h>

using namespace sonde;
using namespace sonde::bisect;
using record::Array;
using record::ElementType;

namespace {
struct InputKind {
  const char *name;
  Numbers numbers;
  /// Of the dynamic dimensions.
  int64_t size;
};
} // namespace

static constexpr InputKind kInputKinds[kNumInputKinds] = {
    {"random numbers", Numbers::Usual, 5},
    {"small numbers of both signs", Numbers::Signed, 8},
    {"numbers of all sizes", Numbers::Wide, 3},
    {"positive numbers", Numbers::Positive, 17},
    {"ties and zeros", Numbers::Ties, 4},
    {"extremes", Numbers::Extremes, 7},
    {"negative numbers", Numbers::Negative, 1},
    {"infinities and NaN", Numbers::NotFinite, 6},
    {"zeros", Numbers::Zeros, 2},
    {"small numbers of both signs", Numbers::Signed, 33},
    {"numbers of all sizes", Numbers::Wide, 16},
    {"extremes", Numbers::Extremes, 9},
};

struct InputMaker::Recipe {
  explicit Recipe(unsigned number)
      : number(number), size(kInputKinds[number % kNumInputKinds].size) {}

  unsigned number;
  int64_t size;
  /// Whether each dynamic dimension of an array is one longer than the last.
  bool isRagged = number % 2 == 1;
  /// Whether each argument's dynamic sizes are one less than the last one's.
  bool isStaggered = number % kNumInputKinds == 10;
  /// The integers of these arguments are of another kind.
  std::vector<size_t> tamed;
  Numbers tame = Numbers::Usual;
};

static std::vector<int64_t> chooseShape(const Port &port, int64_t size,
                                        bool isRagged) {
  std::vector<int64_t> shape = *port.shape;
  for (int64_t &dimension : shape)
    if (dimension == launch::kDynamic)
      dimension = isRagged ? size++ : size;
  return shape;
}

/// Each threshold has an input at it, and one on each side.
static constexpr double kThresholdOffsets[] = {0, -1, 1};
/// They are numbered apart, so that the others do not depend on the program.
static constexpr unsigned kFirstAtThreshold = kNumInputKinds << 24;

/// Returns the number that fills this input, if it is one at a threshold.
static std::optional<double> getThreshold(const Interface &interface,
                                          unsigned number) {
  if (number < kFirstAtThreshold)
    return std::nullopt;
  number -= kFirstAtThreshold;
  size_t which = number / std::size(kThresholdOffsets);
  if (which >= interface.thresholds.size())
    return std::nullopt;
  return interface.thresholds[which] +
         kThresholdOffsets[number % std::size(kThresholdOffsets)];
}

Input InputMaker::make(const Recipe &recipe) const {
  const InputKind &kind = kInputKinds[recipe.number % kNumInputKinds];
  Input input{varies() ? kind.name : "", given, recipe.number};
  std::optional<double> threshold = getThreshold(interface, recipe.number);
  if (threshold && varies())
    input.kind = "a number at or next to one that the program compares with";
  int64_t size = recipe.size;
  for (auto [index, array] : llvm::enumerate(input.arrays)) {
    if (array.type)
      continue;
    launch::Port port = interface.arguments[index];
    port.shape = chooseShape(interface.arguments[index], size, recipe.isRagged);
    if (recipe.isStaggered && !interface.arguments[index].hasStaticShape())
      size = std::max<int64_t>(size - 1, 1);
    bool isTamed = llvm::is_contained(recipe.tamed, index);
    if (threshold && !isTamed && port.elementType->name != "index" &&
        port.elementType->kind != ElementType::Boolean) {
      array = fillArray(port, *threshold);
      continue;
    }
    Numbers numbers = isTamed ? recipe.tame : kind.numbers;
    if (numbers == Numbers::Usual) {
      if (auto usual = launch::makeRandom(port, index, std::nullopt,
                                          seed + recipe.number)) {
        array = std::move(*usual);
        continue;
      }
    }

    array = drawArray(
        port, numbers, interface,
        {uint32_t(seed), uint32_t(seed >> 32), recipe.number, uint32_t(index)});
  }
  return input;
}

Input InputMaker::make(unsigned number) const { return make(Recipe(number)); }

std::vector<Input> InputMaker::makeAll(unsigned count) const {
  if (!varies())
    return {make(0)};
  std::vector<Input> inputs;
  inputs.reserve(count);
  for (unsigned number = 0; number < count; ++number)
    inputs.push_back(make(number));
  if (count >= kNumInputKinds)
    for (unsigned number = kFirstAtThreshold; getThreshold(interface, number);
         ++number)
      inputs.push_back(make(number));
  return inputs;
}

std::vector<Input> InputMaker::makeTamer(unsigned number) const {
  constexpr size_t kMaxChoices = 4;
  std::vector<size_t> integers;
  llvm::SetVector<int64_t> sizes;
  bool isDynamic = false;
  Recipe plain(number);
  sizes.insert(plain.size);
  for (auto [index, port] : llvm::enumerate(interface.arguments)) {
    bool isMade = !given[index].type;
    if (isMade && !port.elementType->number->isFloat())
      integers.push_back(index);
    isDynamic |= isMade && !port.hasStaticShape();
    for (int64_t size : isMade ? *port.shape : given[index].shape)
      if (size != launch::kDynamic)
        sizes.insert(size);
  }

  std::vector<Input> inputs;
  plain.isRagged = plain.isStaggered = false;
  if (isDynamic) {
    // A dynamic size often has to agree with another.
    for (int64_t size : sizes.getArrayRef().take_front(kMaxChoices)) {
      Recipe resized = plain;
      resized.size = size;
      inputs.push_back(make(resized));
    }
  }
  auto tame = [&](std::vector<size_t> tamed, Numbers numbers) {
    plain.tamed = std::move(tamed);
    plain.tame = numbers;
    inputs.push_back(make(plain));
  };
  if (integers.size() > 1)
    for (size_t index : llvm::ArrayRef(integers).take_back(kMaxChoices))
      for (Numbers numbers : {Numbers::Positive, Numbers::Usual})
        tame({index}, numbers);
  if (!integers.empty())
    for (Numbers numbers :
         {Numbers::Positive, Numbers::Usual, Numbers::Ones, Numbers::Zeros})
      tame(integers, numbers);
  return inputs;
}

bool InputMaker::varies() const {
  return llvm::any_of(given, [](const Array &array) { return !array.type; });
}

record::Status InputMaker::check() const {
  constexpr int64_t kLargestSize = 40;
  for (auto [port, array] : llvm::zip_equal(interface.arguments, given)) {
    if (array.type)
      continue;
    std::string start = "argument '" + port.name + "' is " + port.describe();
    if (!port.shape)
      return record::Error{start + ", so only a file can give its sizes"};
    std::optional<int64_t> bytes = record::countBytes(
        *port.elementType, chooseShape(port, kLargestSize, false));
    if (!bytes || *bytes / getpagesize() > sysconf(_SC_PHYS_PAGES))
      return record::Error{start +
                           ", which is more than this machine's memory"};
  }
  return record::Status::success();
}
