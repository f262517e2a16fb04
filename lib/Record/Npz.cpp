//===- Npz.cpp - NumPy's archives -----------------------------------------===//
//
// libzip is loaded at the first archive, so that a compiled program also starts
// on a machine without it.
//
//===----------------------------------------------------------------------===//

#include "Record/Npz.h"
#include "Record/Npy.h"

#include <dlfcn.h>
#include <zip.h>

using namespace sonde;
using namespace sonde::record;
namespace fs = std::filesystem;

static void *loadLibzip() {
  static void *library = dlopen(SONDE_LIBZIP, RTLD_NOW);
  return library;
}

#define SONDE_FIND(name)                                                       \
  reinterpret_cast<decltype(&(name))>(dlsym(loadLibzip(), #name))

Status sonde::record::listNpz(const std::shared_ptr<const std::string> &bytes,
                              std::vector<ArrayFile::Entry> &entries) {
  if (!loadLibzip())
    return Error{"a .npz file needs " SONDE_LIBZIP "; install that, or unzip "
                 "the file into a folder"};
  zip_error_t error;
  SONDE_FIND(zip_error_init)(&error);
  zip_source_t *source = SONDE_FIND(zip_source_buffer_create)(
      bytes->data(), bytes->size(), 0, &error);
  zip_t *opened =
      source ? SONDE_FIND(zip_open_from_source)(source, ZIP_RDONLY, &error)
             : nullptr;
  if (!opened) {
    Error failure{std::string("it is not a whole .npz file: ") +
                  SONDE_FIND(zip_error_strerror)(&error)};
    SONDE_FIND(zip_source_free)(source);
    SONDE_FIND(zip_error_fini)(&error);
    return failure;
  }
  std::shared_ptr<zip_t> archive(
      opened, [bytes](zip_t *zip) { SONDE_FIND(zip_discard)(zip); });

  for (int64_t index = 0; index < SONDE_FIND(zip_get_num_entries)(opened, 0);
       ++index) {
    const char *stored = SONDE_FIND(zip_get_name)(opened, index, 0);
    std::string name = stored ? stored : "";
    if (fs::path(name).extension() != ".npy")
      return Error{"it holds '" + name +
                   "', which is not a .npy file; PyTorch's "
                   "own files have to be saved as .npz or safetensors"};
    name.resize(name.rfind('.'));
    entries.push_back(
        {name, [archive, index](Array &array) -> Status {
           std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file(
               SONDE_FIND(zip_fopen_index)(archive.get(), index, 0),
               SONDE_FIND(zip_fclose));
           if (!file)
             return Error{SONDE_FIND(zip_strerror)(archive.get())};
           std::string npy = readAll([&](char *chunk, size_t size) {
             return SONDE_FIND(zip_fread)(file.get(), chunk, size);
           });
           if (SONDE_FIND(zip_error_code_zip)(
                   SONDE_FIND(zip_file_get_error)(file.get())) != ZIP_ER_OK)
             return Error{SONDE_FIND(zip_file_strerror)(file.get())};
           return parseNpy(npy, array);
         }});
  }
  return Status::success();
}
