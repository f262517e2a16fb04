// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{dump} = sonde run %s --input 0 --probe dump -o out
// DEFINE: %{list} = %python -c "import glob, numpy; print(sorted(int(numpy.load(f)[0]) for f in glob.glob('out/dumps/*')))"

// Each hit has a file, also past the limit on stored hits.
// RUN: %{dump} --max-hits 2 && %{list} | FileCheck %s --check-prefix=ALL
// ALL: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]

// RUN: %{dump} --dump-hits 2,5-/3 > said && %{list} >> said && FileCheck %s < said --check-prefix=HITS
// HITS: Dumped 3 values, 48 bytes; left out 7 by the filter on hits
// HITS: [2, 5, 8]

// RUN: %{dump} --dump-bytes 16K && sonde report out > said
// RUN: %{list} >> said && FileCheck %s < said --check-prefix=BUDGET
// BUDGET: Dumped 4 values, 64 bytes; left out 6 over the budget
// BUDGET: [1, 2, 3, 4]

// RUN: %exits 2 %{dump} --dump-bytes lots 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: dump_bytes must be a number of bytes, such as 4096 or 500M, but is 'lots'

func.func @count(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 10 : index
  %one = arith.constant dense<1.0> : tensor<4xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<4xf32> {
    %next = arith.addf %a, %one : tensor<4xf32>
    trace.debug post "../../a name" of "arith.addf" results(%next) : tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
