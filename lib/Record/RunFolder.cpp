//===- RunFolder.cpp - What a run leaves on disk --------------------------===//

#include "Record/RunFolder.h"
#include "Record/Npy.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

using namespace sonde::record;
using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

static constexpr const char *kFormatName = "sonde-run";
static constexpr const char *kManifestFile = "run.json";
static constexpr const char *kProbesFile = "probes.jsonl";
static constexpr const char *kHitsFile = "hits.jsonl";

static std::string quote(const fs::path &path) {
  return "'" + path.string() + "'";
}

/// Checks that `folder` holds a run that this version understands.
static Status readManifest(const fs::path &folder, Json &manifest) {
  fs::path path = folder / kManifestFile;
  std::error_code code;
  if (!fs::is_regular_file(path, code))
    return Error{quote(folder) + " is not a run folder: " +
                 (fs::exists(folder, code) ? "it has no run.json"
                                           : "it does not exist")};
  manifest = Json::parse(std::ifstream(path), nullptr,
                         /*allow_exceptions=*/false);
  if (!manifest.is_object() || manifest["format"] != kFormatName ||
      !manifest["format_version"].is_number_unsigned())
    return Error{"this is not the manifest of a Sonde run", path.string(), 1};
  if (manifest["format_version"] > kFormatVersion)
    return Error{"the run has format version " +
                     manifest["format_version"].dump() +
                     ", but this Sonde reads up to version " +
                     std::to_string(kFormatVersion) + "; upgrade Sonde",
                 path.string(), 1};
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

static bool writeLine(std::FILE *file, const Json &json) {
  // A header is whatever bytes a callback returned.
  std::string line =
      json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  return std::fwrite(line.data(), 1, line.size(), file) == line.size();
}

static Error describeWriteError(const fs::path &folder) {
  return Error{"cannot write to the run folder " + quote(folder) + ": " +
               std::strerror(errno)};
}

static Status replaceManifest(const fs::path &folder, const Json &manifest) {
  // Renaming makes sure that a reader never sees half a manifest.
  fs::path path = folder / kManifestFile;
  std::string draft = path.string() + ".tmp";
  std::FILE *file = std::fopen(draft.c_str(), "we");
  bool isWritten = file && writeLine(file, manifest);
  if (file && std::fclose(file) == 0 && isWritten &&
      std::rename(draft.c_str(), path.c_str()) == 0)
    return std::nullopt;
  return describeWriteError(folder);
}

Status RunWriter::check(bool succeeded) {
  if (!succeeded && !status)
    status = describeWriteError(folder);
  return status;
}

Status RunWriter::writeManifest(bool complete) {
  Json manifest = {{"format", kFormatName},
                   {"format_version", kFormatVersion},
                   {"complete", complete}};
  if (complete)
    manifest["lines"] = {{kProbesFile, numProbes}, {kHitsFile, numHits}};
  return status = replaceManifest(folder, manifest);
}

Status sonde::record::checkIsWritable(const fs::path &folder) {
  std::error_code code;
  if (!fs::exists(folder, code))
    return std::nullopt;
  if (!fs::is_directory(folder, code))
    return Error{"cannot create the run folder " + quote(folder) +
                 ": a file has that name"};
  Json manifest;
  if (!fs::is_empty(folder, code) && readManifest(folder, manifest))
    return Error{"will not write to " + quote(folder) +
                 ": it is not empty, and holds no run of this Sonde"};
  return std::nullopt;
}

/// Removes the arrays of the run in `folder`, and nothing that a user put
/// there.
static void removeResults(const fs::path &folder) {
  Json manifest;
  if (readManifest(folder, manifest))
    return;
  std::error_code ignored;
  for (Json &array : manifest["arrays"])
    if (array.is_object() && array["file"].is_string())
      fs::remove(folder / fs::path(array["file"].get<std::string>()).filename(),
                 ignored);
}

Status sonde::record::addResults(const fs::path &folder,
                                 const Results &results) {
  Json manifest;
  if (Status status = readManifest(folder, manifest))
    return status;
  manifest["seconds"] = {{"compile", results.compileSeconds},
                         {"run", results.runSeconds}};
  manifest["peak_bytes"] = results.peakBytes;
  Json &arrays = manifest["arrays"] = Json::array();
  std::set<std::string> taken;
  for (const auto &[name, array] : results.arrays) {
    // A name is the program's text, and need not be a file's.
    std::string stem = name;
    std::replace_if(
        stem.begin(), stem.end(), [](char c) { return c == '/' || c == 0; },
        '_');
    while (!taken.insert(stem).second)
      stem += '_';
    arrays.push_back({{"name", name},
                      {"file", stem + ".npy"},
                      {"dtype", array.type->name},
                      {"shape", array.shape}});
  }

  // The files are listed first, so that the next run finds any that are left.
  Json pending = manifest;
  pending["complete"] = false;
  Status status = replaceManifest(folder, pending);
  for (size_t index = 0; !status && index < arrays.size(); ++index)
    status = writeNpy(folder / arrays[index]["file"].get<std::string>(),
                      results.arrays[index].second.getView());
  return status ? status : replaceManifest(folder, manifest);
}

Status RunWriter::open(const fs::path &path) {
  if ((status = checkIsWritable(path)))
    return status;
  // The program may change its directory before the run is closed.
  std::error_code code;
  folder = fs::absolute(path, code);
  if (!code)
    fs::create_directories(folder, code);
  if (code)
    return status = Error{"cannot create the run folder " + quote(path) + ": " +
                          code.message()};
  removeResults(folder);
  if (writeManifest(/*complete=*/false))
    return status;
  probes.reset(std::fopen((folder / kProbesFile).c_str(), "we"));
  hits.reset(std::fopen((folder / kHitsFile).c_str(), "we"));
  return check(probes && hits);
}

size_t RunWriter::addProbe(size_t module, const ProbeInfo &probe) {
  if (status)
    return numProbes;
  Json values = Json::array();
  for (const ValueInfo &value : probe.values) {
    values.push_back({{"type", value.type}});
    if (!value.variable.empty())
      values.back()["variable"] = value.variable;
  }
  check(writeLine(probes.get(), {{"id", numProbes},
                                 {"module", module},
                                 {"name", probe.name},
                                 {"op", probe.op},
                                 {"phase", probe.isPost ? "post" : "pre"},
                                 {"file", probe.file},
                                 {"line", probe.line},
                                 {"column", probe.column},
                                 {"results", probe.numResults},
                                 {"values", values}}));
  return numProbes++;
}

void RunWriter::addHit(size_t probe, uint64_t hit, const char *header) {
  if (status)
    return;
  ++numHits;
  Json line = {{"probe", probe}, {"hit", hit}};
  if (header)
    line["header"] = header;
  check(writeLine(hits.get(), line));
}

void RunWriter::flush() {
  if (!status)
    check(std::fflush(probes.get()) == 0 && std::fflush(hits.get()) == 0);
}

Status RunWriter::close() {
  if (status || check(std::fclose(probes.release()) == 0 &&
                      std::fclose(hits.release()) == 0))
    return status;
  return writeManifest(/*complete=*/true);
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// Calls `read` on each line, which returns what is wrong with it, or null.
static Status readLines(const fs::path &path, Json &manifest,
                        const std::function<const char *(Json &)> &read) {
  std::ifstream file(path);
  if (!file)
    return Error{"cannot read " + quote(path) + ": " + std::strerror(errno)};
  bool isComplete = manifest["complete"] == true;
  size_t count = 0;
  std::string text;
  for (unsigned line = 1; std::getline(file, text); ++line) {
    if (text.find_first_not_of(" \t\r") == std::string::npos)
      continue;
    Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    // A program that dies may leave half a line.
    if (json.is_discarded() && file.eof() && !isComplete)
      break;
    if (const char *fault =
            json.is_object() ? read(json) : "expected a JSON object")
      return Error{fault, path.string(), line};
    ++count;
  }
  Json::json_pointer expected("/lines/" + path.filename().string());
  if (isComplete &&
      (!manifest.contains(expected) || manifest[expected] != count))
    return Error{
        "the file has " + std::to_string(count) +
            " lines, which is not what run.json says; is it cut short?",
        path.string(), 1};
  return std::nullopt;
}

Status sonde::record::readRun(const fs::path &folder, Run &run) {
  Json manifest;
  if (Status status = readManifest(folder, manifest))
    return status;
  run = {manifest["complete"] == true, {}};

  auto readProbe = [&](Json &json) -> const char * {
    if (json["id"] != run.probes.size())
      return "expected the probes' ids to count up from 0";
    if (!json["name"].is_string() || !json["op"].is_string() ||
        !json["file"].is_string() || !json["module"].is_number_unsigned() ||
        !json["line"].is_number_unsigned())
      return "expected a probe to have a 'module', 'name', 'op', 'file' and "
             "'line'";
    std::vector<std::string> types;
    for (Json &value : json["values"]) {
      if (!value.is_object() || !value["type"].is_string())
        return "expected each value to have a 'type'";
      types.push_back(value["type"]);
    }
    run.probes.push_back({json["module"], json["name"], json["op"],
                          json["file"], json["line"], types, std::nullopt, 0});
    return nullptr;
  };
  auto readHit = [&](Json &json) -> const char * {
    if (!json["probe"].is_number_unsigned() ||
        json["probe"] >= run.probes.size())
      return "expected 'probe' to be the id of a probe";
    if (!json["hit"].is_number_unsigned())
      return "expected 'hit' to be a number";
    if (json["header"].is_null())
      return nullptr;
    if (!json["header"].is_string())
      return "expected 'header' to be a string";
    // Threads can record their hits out of order.
    RecordedProbe &probe = run.probes[json["probe"].get<size_t>()];
    if (json["hit"] >= probe.headerHit) {
      probe.headerHit = json["hit"];
      probe.header = json["header"].get<std::string>();
    }
    return nullptr;
  };
  if (Status status = readLines(folder / kProbesFile, manifest, readProbe))
    return status;
  return readLines(folder / kHitsFile, manifest, readHit);
}
