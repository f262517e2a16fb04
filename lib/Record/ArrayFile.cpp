//===- ArrayFile.cpp - Reads files of one array or many -------------------===//

#include "Record/ArrayFile.h"
#include "Record/Npy.h"
#include "Record/Npz.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

using namespace sonde;
using namespace sonde::record;
using Bytes = std::shared_ptr<const std::string>;
using Entries = std::vector<ArrayFile::Entry>;
namespace fs = std::filesystem;

static Status readFile(const fs::path &path, std::string &bytes) {
  std::ifstream file(path, std::ios::binary);
  if (file)
    bytes = readAll([&](char *chunk, size_t size) {
      return file.read(chunk, static_cast<std::streamsize>(size)).gcount();
    });
  return file.eof() ? Status::success() : Error{std::strerror(errno)};
}

static Status listFolder(const fs::path &folder, Entries &entries) {
  std::error_code code;
  std::vector<fs::path> paths(fs::directory_iterator(folder, code), {});
  std::sort(paths.begin(), paths.end());
  for (const fs::path &path : paths)
    if (path.extension() == ".npy")
      entries.push_back({path.stem(),
                         [path](Array &array) {
                           std::string bytes;
                           SONDE_RETURN_IF_FAILED(readFile(path, bytes));
                           return parseNpy(bytes, array);
                         },
                         path});
  return code ? Error{code.message()} : Status::success();
}

static Status readSafetensor(const nlohmann::json &entry, std::string_view data,
                             Array &array) {
  auto hasSizes = [&](const char *key) {
    auto list = entry.find(key);
    return list != entry.end() && list->is_array() &&
           std::all_of(list->begin(), list->end(), [](const auto &size) {
             return size.is_number_unsigned();
           });
  };
  if (!entry.contains("dtype") || !entry["dtype"].is_string() ||
      !hasSizes("shape") || !hasSizes("data_offsets") ||
      entry["data_offsets"].size() != 2)
    return Error{"its entry lacks a valid 'dtype', 'shape' or 'data_offsets'"};
  std::string dtype = entry["dtype"];
  array.type = ElementType::fromSafetensors(dtype);
  if (!array.type)
    return Error{"its dtype '" + dtype + "' is not supported"};
  array.shape = entry["shape"].get<std::vector<int64_t>>();
  size_t begin = entry["data_offsets"][0], end = entry["data_offsets"][1];
  if (begin > end || end > data.size())
    return Error{"its data lies outside the file; is that cut short?"};
  if (countBytes(*array.type, array.shape) != static_cast<int64_t>(end - begin))
    return Error{"its shape does not fit the size of its data"};
  array.data.assign(data.begin() + begin, data.begin() + end);
  return Status::success();
}

/// The file is the header's length in 8 bytes, the header, and the data.
static Status listSafetensors(const Bytes &bytes, Entries &entries) {
  uint64_t length = 0;
  for (size_t index = 8; index-- > 0;)
    length = length << 8 | static_cast<uint8_t>((*bytes)[index]);
  std::string_view rest = std::string_view(*bytes).substr(8);
  // It is shared, as a copy would recurse as deep as the text nests.
  auto header = std::make_shared<const nlohmann::json>(nlohmann::json::parse(
      rest.substr(0, length), nullptr, /*allow_exceptions=*/false));
  if (length > rest.size() || !header->is_object())
    return Error{
        "its safetensors header is not a JSON object; is it cut short?"};
  for (const auto &item : header->items())
    if (item.key() != "__metadata__")
      entries.push_back(
          {item.key(),
           [bytes, header, entry = &item.value(), data = rest.substr(length)](
               Array &array) { return readSafetensor(*entry, data, array); }});
  return Status::success();
}

static Status listFile(const fs::path &path, Entries &entries,
                       bool &isOrdered) {
  auto bytes = std::make_shared<std::string>();
  SONDE_RETURN_IF_FAILED(readFile(path, *bytes));
  if (isNpy(*bytes)) {
    entries.push_back(
        {"", [bytes](Array &array) { return parseNpy(*bytes, array); }});
    return Status::success();
  }
  if (bytes->size() > 8 && (*bytes)[8] == '{' && (*bytes)[7] == 0 &&
      (*bytes)[4] == 0) {
    isOrdered = false;
    return listSafetensors(bytes, entries);
  }
  if (bytes->compare(0, 2, "PK") == 0)
    return listNpz(bytes, entries);
  return Error{bytes->empty() ? "it is empty"
                              : "it is not a .npy, .npz or safetensors file"};
}

Status ArrayFile::open(const fs::path &path) {
  if (std::error_code code; fs::is_directory(path, code)) {
    isOrdered = false;
    return listFolder(path, entries);
  }
  Status status = listFile(path, entries, isOrdered);
  for (Entry &entry : entries)
    entry.path = path;
  return status;
}
