//===- Probes.cpp - Times the built-in probes beside their references -----===//

#include "Conversion/DebugToCalls/Abi.h"
#include "Record/Scans/Scans.h"
#include "Record/Scans/Summarize.h"
#include "sonde/Runtime/Runtime.h"

#include <benchmark/benchmark.h>
#include <cstring>
#include <filesystem>
#include <random>
#include <unistd.h>

using namespace sonde;

extern "C" void sonde_hit_v1(void **state, const char *plan, int64_t probe,
                             const debug_to_calls::UnrankedMemRef *values);

/// Far more than any cache holds.
static const std::vector<float> &getNumbers() {
  static const std::vector<float> numbers = [] {
    std::vector<float> drawn((size_t(256) << 20) / sizeof(float));
    std::minstd_rand generator(std::random_device{}());
    std::uniform_real_distribution<float> draw(-1, 1);
    for (float &number : drawn)
      number = draw(generator);
    return drawn;
  }();
  return numbers;
}

/// The reference: enough vector sums at once that only memory limits it.
[[gnu::target_clones("avx2", "default")]] static float
addUp(const std::vector<float> &numbers) {
  using Vector [[gnu::vector_size(32)]] = float;
  Vector sums[4] = {};
  const float *next = numbers.data(), *end = next + numbers.size();
  while (next < end) {
    for (Vector &sum : sums) {
      Vector loaded;
      std::memcpy(&loaded, next, sizeof loaded);
      sum += loaded;
      next += sizeof loaded / sizeof(float);
    }
  }
  Vector total = sums[0] + sums[1] + sums[2] + sums[3];
  float scalar = 0;
  for (size_t lane = 0; lane < sizeof total / sizeof(float); ++lane)
    scalar += total[lane];
  return scalar;
}

static scans::Moments takeMoments(const std::vector<float> &numbers) {
  scans::Moments moments;
  scans::addMoments(numbers.data(), numbers.size(), moments);
  return moments;
}

static record::Summary takeStatistics(const std::vector<float> &numbers) {
  return scans::summarize(record::ArrayView::getRowMajor(
      record::ElementType::get("f32"),
      reinterpret_cast<const char *>(numbers.data()),
      {static_cast<int64_t>(numbers.size())}));
}

template <auto Scan>
static void scan(benchmark::State &state) {
  const std::vector<float> &numbers = getNumbers();
  while (state.KeepRunning())
    benchmark::DoNotOptimize(Scan(numbers));
  state.SetBytesProcessed(state.iterations() * numbers.size() * sizeof(float));
}

/// Calls the runtime as a compiled probe of a `tensor<4xf32>` does.
static void hit(benchmark::State &state, const char *selected) {
  const char *plan =
      R"([{"name": "probe", "op": "", "phase": "post", "file": "",
    "line": 0, "column": 0, "results": 1, "values": [{"type": "", "written": true,
    "element": "f32", "bytes": 4, "slot": 4}]}])";

  const float elements[4] = {1, 2, 3, 4};
  struct {
    const float *allocated, *aligned;
    int64_t offset, size, stride;
  } descriptor{elements, elements, 0, 4, 1};
  debug_to_calls::UnrankedMemRef value{1, &descriptor};

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() /
      ("sonde-benchmark-" + std::to_string(getpid()));
  sondeSetOption("probes", "nan");
  sondeSetOption("select", selected);
  if (const char *error = sondeStartRun(folder.c_str()))
    return state.SkipWithError(error);
  void *module = nullptr;
  while (state.KeepRunning())
    sonde_hit_v1(&module, plan, 0, &value);
  sondeFinishRun();
  std::filesystem::remove_all(folder);
}

BENCHMARK(scan<addUp>)->Name("256 MB: vector sum");
BENCHMARK(scan<takeMoments>)->Name("256 MB: counts and moments");
BENCHMARK(scan<takeStatistics>)->Name("256 MB: those and the hash");
BENCHMARK_CAPTURE(hit, on, "probe")->Name("a hit: NaN check of 4 elements");
BENCHMARK_CAPTURE(hit, off, "other")->Name("a hit: switched off");
