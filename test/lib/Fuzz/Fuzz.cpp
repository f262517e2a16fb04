//===- Fuzz.cpp - Runs a target, with libFuzzer or on files ---------------===//

#include "Fuzz.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <fstream>

using namespace sonde;
namespace fs = std::filesystem;

namespace {
struct Scratch {
  Scratch() {
    llvm::SmallString<128> made;
    fuzz::require(!llvm::sys::fs::createUniqueDirectory("sonde-fuzz", made),
                  "cannot make a folder");
    path = made.c_str();
  }
  ~Scratch() {
    fuzz::require(!llvm::sys::fs::remove_directories(path.c_str()),
                  "cannot remove a folder");
  }

  fs::path path;
};
} // namespace

fs::path fuzz::writeFiles(llvm::StringRef input,
                          llvm::ArrayRef<const char *> names) {
  static Scratch scratch;
  for (const fs::path &old : fs::directory_iterator(scratch.path))
    fs::remove_all(old);
  for (const char *name : names) {
    auto [part, rest] = input.split(kDivider);
    if (!part.empty())
      std::ofstream(scratch.path / name) << std::string_view(part);
    input = rest;
  }
  return scratch.path;
}

void fuzz::require(bool condition, const char *message) {
  if (condition)
    return;
  llvm::errs() << "error: " << message << '\n';
  std::abort();
}

#ifdef SONDE_LIBFUZZER
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // The parsers of text may count on the zero that ends a file's buffer.
  fuzz::run(std::string(data, size));
  return 0;
}
#else
int main(int argc, char **argv) {
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front()) {
    auto file = llvm::MemoryBuffer::getFile(path);
    fuzz::require(static_cast<bool>(file), "cannot read an input");
    llvm::outs() << (fuzz::run((*file)->getBuffer()) ? "accepted " : "refused ")
                 << path << '\n';
  }
}
#endif
