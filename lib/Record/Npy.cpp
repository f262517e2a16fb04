//===- Npy.cpp - NumPy's array files --------------------------------------===//

#include "Record/Npy.h"
#include "Support/ReplaceFile.h"

#include <algorithm>
#include <charconv>
#include <fstream>

using namespace sonde;
using namespace sonde::record;

static constexpr std::string_view kMagic = "\x93NUMPY";
static constexpr size_t kMaxPreamble = 12;
static constexpr char kByteOrder =
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

bool sonde::record::isNpy(std::string_view bytes) {
  return bytes.substr(0, kMagic.size()) == kMagic;
}

static bool consume(std::string_view &text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.empty() || characters.find(text[0]) == std::string_view::npos)
    return false;
  text.remove_prefix(1);
  return true;
}

/// Returns what follows a key in the header, which is a Python dict.
static std::string_view findValue(std::string_view header,
                                  std::string_view key) {
  size_t position = header.find(key);
  if (position == std::string_view::npos)
    return {};
  header.remove_prefix(position + key.size());
  return consume(header, "'\"") && consume(header, ":") ? header : "";
}

static bool parseShape(std::string_view text, std::vector<int64_t> &shape) {
  if (!consume(text, "("))
    return false;
  while (!consume(text, ")")) {
    auto [end, code] = std::from_chars(text.data(), text.data() + text.size(),
                                       shape.emplace_back());
    if (code != std::errc())
      return false;
    text.remove_prefix(end - text.data());
    // Python 2 marked long integers.
    consume(text, "L");
    consume(text, ",");
  }
  return true;
}

static size_t getByte(std::string_view bytes, size_t index) {
  return index < bytes.size() ? static_cast<uint8_t>(bytes[index]) : 0;
}

/// Returns where the header starts, and its length.
static std::pair<size_t, size_t> findHeader(std::string_view bytes) {
  size_t start = getByte(bytes, kMagic.size()) == 1 ? 10 : kMaxPreamble,
         length = 0;
  for (size_t index = start; index-- > kMagic.size() + 2;)
    length = length << 8 | getByte(bytes, index);
  return {start, length};
}

Status sonde::record::parseNpy(std::string_view bytes, Array &array) {
  if (!isNpy(bytes))
    return Error{"it is not a .npy file"};
  if (size_t version = getByte(bytes, kMagic.size()); version > 3)
    return Error{"it has version " + std::to_string(version) +
                 " of the .npy format, and Sonde reads up to 3"};
  auto [start, length] = findHeader(bytes);
  if (bytes.size() < start + length)
    return Error{"it ends in its header; is it cut short?"};
  std::string_view header = bytes.substr(start, length);
  bytes.remove_prefix(start + length);

  ArrayView view;
  std::string_view order = findValue(header, "fortran_order");
  bool isColumnMajor = consume(order, "T");
  std::string_view descriptor = findValue(header, "descr");
  if (descriptor.empty() || (!isColumnMajor && !consume(order, "F")) ||
      !parseShape(findValue(header, "shape"), view.shape))
    return Error{
        "its header lacks a valid 'descr', 'fortran_order' or 'shape'"};
  if (!consume(descriptor, "'\""))
    return Error{"it holds records, and not numbers"};
  descriptor = descriptor.substr(0, descriptor.find_first_of("'\""));
  bool isSwapped = consume(descriptor, kByteOrder == '<' ? ">" : "<");
  consume(descriptor, "<>|=");
  // The types of ml_dtypes are saved as raw bytes.
  std::string name(descriptor);
  std::replace(name.begin(), name.end(), 'V', 'u');
  // Only one of them is saved as a float.
  view.type =
      name == "f1" ? &ElementType::get("f8E5M2") : ElementType::fromNumpy(name);
  if (!view.type)
    return Error{"its dtype '" + std::string(descriptor) +
                 "' is not supported"};

  std::optional<int64_t> size = countBytes(*view.type, view.shape);
  if (!size || static_cast<size_t>(*size) != bytes.size())
    return Error{
        "its header describes " + (size ? std::to_string(*size) : "too many") +
        " bytes of data, but it holds " + std::to_string(bytes.size())};
  view.data = bytes.data();
  view.strides = view.shape;
  int64_t stride = view.type->bytes;
  for (size_t step = 0, rank = view.shape.size(); step < rank; ++step) {
    size_t dim = isColumnMajor ? step : rank - 1 - step;
    view.strides[dim] = stride;
    stride *= view.shape[dim];
  }
  array = Array::copy(view);
  int64_t width = view.type->number->bytes;
  for (auto number = array.data.begin();
       isSwapped && number != array.data.end(); number += width)
    std::reverse(number, number + width);
  return Status::success();
}

Status sonde::record::findNpyData(const std::filesystem::path &path,
                                  int64_t bytes, int64_t &offset) {
  std::error_code code;
  auto size = static_cast<int64_t>(std::filesystem::file_size(path, code));
  if (code)
    return Error{"cannot read '" + path.string() + "': " + code.message()};
  std::string head(kMaxPreamble, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), kMaxPreamble);
  auto [start, length] = findHeader(head);
  offset = static_cast<int64_t>(start + length);
  if (!isNpy(head) || bytes < 0 || size - offset != bytes)
    return Error{"'" + path.string() +
                 "' is not a .npy file of the recorded size"};
  return Status::success();
}

Status sonde::record::writeNpy(const std::filesystem::path &path,
                               const ArrayView &array) {
  std::string header = "{'descr': '";
  header += array.type->bytes == 1 ? '|' : kByteOrder;
  header +=
      std::string(array.type->numpy) + "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  // The data starts at a multiple of 64 bytes.
  header.resize((header.size() + 11 + 63) / 64 * 64 - 11, ' ');
  header += '\n';

  std::error_code code = replaceFile(path, [&](std::ostream &file) {
    file << kMagic << '\1' << '\0' << static_cast<char>(header.size())
         << static_cast<char>(header.size() >> 8) << header;
    int64_t bytes = array.type->bytes;
    array.forEachRun([&](const char *first, int64_t count, int64_t stride) {
      if (stride == bytes)
        file.write(first, count * bytes);
      else
        for (int64_t index = 0; index < count; ++index)
          file.write(first + index * stride, bytes);
    });
  });
  if (code)
    return Error{"cannot write '" + path.string() + "': " + code.message()};
  return Status::success();
}
